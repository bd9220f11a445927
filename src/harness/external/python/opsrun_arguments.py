"""Fits a case's inputs and attributes to the parameters of a user's function. request.c describes what arrives."""

from __future__ import annotations

import inspect
from typing import Any, Callable, NamedTuple, Sequence

from opsrun_errors import Refusal
from opsrun_tensors import Library

Parameter = inspect.Parameter
BY_POSITION = Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD


class Argument(NamedTuple):
    name: str
    role: str
    value: Any
    given: bool


class Call(NamedTuple):
    positional: list[Any]
    keywords: dict[str, Any]
    ignored: list[str]  # attributes that the case gives and the function does not take


def decode(encoded: list[Any], library: Library, tensors: Sequence[Any]) -> Any:
    kind, payload = encoded
    if kind in ("list", "tuple", "dict"):
        items = [decode(item, library, tensors) for item in payload]
        return dict(zip(items[::2], items[1::2])) if kind == "dict" else tuple(items) if kind == "tuple" else items
    readers: dict[str, Callable[[Any], Any]] = {
        "int": int, "float": float, "complex": complex, "dtype": library.dtype_argument,
        "tensor": tensors.__getitem__}
    return readers[kind](payload) if kind in readers else payload


def signature_of(function: Any) -> inspect.Signature:
    """One that cannot be inspected, as in C, takes just the inputs."""
    try:
        return inspect.signature(function.forward if hasattr(function, "named_parameters") else function)
    except (TypeError, ValueError):
        return inspect.Signature([Parameter("inputs", Parameter.VAR_POSITIONAL)])


def in_order(arguments: list[Argument], open_places: list[Parameter], takes_more: bool) -> list[Argument]:
    """The inputs, with a None for each absent one that the function has a place for."""
    last = max((i + 1 for i, argument in enumerate(arguments) if argument.value is not None), default=0)
    required = sum(place.default is Parameter.empty for place in open_places)
    if last > len(open_places) and not takes_more:
        return [argument for argument in arguments if argument.value is not None]
    return arguments[:max(last, required)]


def arrange(name: str, signature: inspect.Signature, arguments: list[Argument]) -> Call:
    """Attributes go to the parameters of their names, and inputs to the others, in order."""
    parameters = signature.parameters
    kinds = {parameter.kind: parameter.name for parameter in parameters.values()}
    named: dict[str, Any] = {}
    unnamed: list[Argument] = []
    spread: list[Any] = []
    for argument in arguments:
        parameter = parameters.get(argument.name) or parameters.get(argument.name + "_")
        kind = parameter.kind if parameter else None
        if parameter and (kind == Parameter.KEYWORD_ONLY or (argument.role == "attribute" and kind in BY_POSITION)):
            named[parameter.name] = argument.value
        elif argument.role == "attribute" and kind == Parameter.VAR_POSITIONAL and isinstance(argument.value, list):
            spread = argument.value
        elif argument.role == "inputs":
            unnamed += [argument._replace(value=item) for item in argument.value]
        else:
            unnamed.append(argument)

    places = [parameter for parameter in parameters.values() if parameter.kind in BY_POSITION]
    inputs = in_order([argument for argument in unnamed if argument.role != "attribute" or argument.value is None],
                      [place for place in places if place.name not in named], Parameter.VAR_POSITIONAL in kinds)
    waiting = [argument.value for argument in inputs] + spread
    positional = []
    for place in places:
        if place.name in named and (waiting or place.kind == Parameter.POSITIONAL_ONLY):
            positional.append(named.pop(place.name))
        elif waiting:
            positional.append(waiting.pop(0))
        else:
            break
    placed = {argument.name for argument in inputs}
    left = [argument for argument in unnamed if argument.role == "attribute" and argument.name not in placed]
    if Parameter.VAR_KEYWORD in kinds:
        named.update((argument.name, argument.value) for argument in left)
        left = []
    try:
        signature.bind(*positional, *waiting, **named)
    except TypeError as error:
        have = [", ".join(argument.name for argument in arguments if (argument.role == "attribute") == wanted) or "none"
                for wanted in (False, True)]
        raise Refusal("failed", f"{name}({', '.join(parameters)}) does not fit the case: {error}; it gets the inputs "
                                f"in order ({have[0]}), and the attributes by name ({have[1]})") from None
    return Call(positional + waiting, named, [argument.name for argument in left if argument.given])
