"""The results, as a Markdown table or as JSON."""

import json
from dataclasses import asdict
from importlib import import_module

from .measure import Result, Settings

PEER_MODULES = ("torch", "numpy", "fast_histogram", "boost_histogram")
HEADER = [
    "| Workload | Best peer | Peer, ms | opsrun, ms | Ratio | Floor | Peak / limit, MiB | Verdict | Other peers, ms |",
    "|---|---|--:|--:|--:|--:|--:|---|---|",
]


def versions() -> dict[str, str]:
    return {name: str(import_module(name).__version__) for name in PEER_MODULES}


def verdict(result: Result) -> str:
    return ", ".join(result.faults()) or "ok"


def figure(value: float) -> str:
    return f"{value:.3g}" if value < 100 else f"{value:.0f}"


def cells(result: Result) -> list[str]:
    if result.error:
        return [result.name, *[""] * 6, result.error.replace("|", "\\|"), ""]
    others = [f"{name} {figure(ms)}" for name, ms in result.peers_ms.items() if name != result.best_peer]
    return [
        result.name,
        result.best_peer,
        figure(result.peers_ms[result.best_peer]),
        figure(result.opsrun_ms),
        figure(result.ratio),
        figure(result.floor) if result.floor else "",
        f"{result.peak_mib:.0f} / {result.limit_mib:.0f}",
        verdict(result),
        "; ".join(others),
    ]


def as_markdown(results: list[Result], settings: Settings) -> str:
    peers = ", ".join(f"{name} {version}" for name, version in versions().items())
    method = f"Host CPU times. Threads: {settings.threads}. Alternating rounds: {settings.rounds}. Peers: {peers}."
    return "\n".join([*HEADER, *(f"| {' | '.join(cells(result))} |" for result in results), "", method])


def as_json(results: list[Result], settings: Settings) -> str:
    method = {"measured_on": "host-cpu", "threads": settings.threads, "rounds": settings.rounds, "peers": versions()}
    return json.dumps({**method, "workloads": [{**asdict(r), "verdict": verdict(r)} for r in results]}, indent=2)
