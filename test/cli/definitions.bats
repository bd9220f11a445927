#!/usr/bin/env bats
# A Python function as the operator, with the user's own kernel and with `list`.
load common

setup_file() {
    "${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -I"$ROOT/include" -o "$BATS_FILE_TMPDIR/mine.so" \
        "$ROOT/test/cli/kernels/definitions.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR/mine.so" .
    cat >ops.py <<'END'
import torch

def scaled(x, factor, shift=0.5, label=None):
    """Scales and shifts."""
    assert label == "010" and isinstance(factor, int)
    y, negated = x * factor + shift, -x
    return y, negated

def head(x, count):
    return x[:count.item()]

def place(x, index):
    return torch.zeros_like(x).scatter(0, index, x)
END
    echo "{name: a, op: 'ops.py:scaled', shape: [33], attrs: {factor: \$K, label: '010'}, sweep: {K: [2, 3]}}" >scaled.yaml
}

@test "a kernel is found by the function's name, and gets its attributes with their defaults" {
    for command in run check 'bench --time 0.01'; do
        # shellcheck disable=SC2086
        exits 0 $command scaled.yaml --kernel mine.so --json
        assert_json '[.cases[] | [.op, .solution]] | unique' '[["scaled","mine"]]'
    done
    sed -i 's/x \* factor + shift/x * factor - shift/' ops.py
    exits 1 check scaled.yaml --kernel mine.so
}

@test "a kernel serves a function in define, and a library's" {
    printf 'shape: [5]\ncases:\n- {op: neg, define: "def neg(x): return -x"}\n- {op: torch.neg}\n' >neg.yaml
    exits 0 check neg.yaml --kernel mine.so --json
    assert_json '[.cases[].solution]' '["mine","mine"]'
}

@test "a definition is read once, even for a sweep in child processes" {
    sed -i 's/ops.py/pipe/' scaled.yaml
    mkfifo pipe
    cat ops.py >pipe &
    run -0 timeout 20 opsrun check scaled.yaml --kernel mine.so
}

@test "other data leaves alone the inputs that steer the trace, and indices" {
    cat >integers.yaml <<'END'
- {op: 'ops.py:head', inputs: [{shape: [100]}, {shape: [], dtype: int64}]}
- {op: 'ops.py:place', inputs: [{shape: [40]}, {shape: [40], dtype: int64, fill: arange}]}
END
    exits 0 check integers.yaml --kernel mine.so
}

@test "a bundle, a dump and a command use the function's names" {
    exits 0 run scaled.yaml --set K=2 --bundle --out golden
    assert_equal "$(cd golden/a-K2 && find . -name '*.bin' | sort | xargs)" "./inputs/x.bin ./negated.bin ./y.bin"
    exits 0 check scaled.yaml --set K=2 --got golden
    exits 1 check scaled.yaml --set K=2 --seed 1 --got golden
    cat >device.sh <<'END'
#!/bin/sh
jq -c '[.op, .attrs]' "$1/case.json" >seen && cmp "$1/in/x.bin" golden/a-K2/inputs/x.bin && cp golden/a-K2/*.bin "$1/out"
END
    chmod +x device.sh
    exits 0 check scaled.yaml --set K=2 --exec ./device.sh
    assert_equal "$(<seen)" '["scaled",{"factor":2,"shift":0.5,"label":"010"}]'
}

@test "a definition's file is never overwritten" {
    mkdir -p out/a-K2
    cp ops.py out/a-K2/y.npy
    sed -i 's|ops.py|out/a-K2/y.npy|' scaled.yaml
    exits 2 run scaled.yaml --out out
    cmp ops.py out/a-K2/y.npy
}

@test "list ops shows a function's parameters" {
    exits 0 list ops ops.py:scaled --json
    assert_json '[.ops[0].summary, (.parameters[] | "\(.parameter)=\(.default)")]' \
        '["Scales and shifts.","x=required","factor=required","shift=0.5","label=null"]'
    exits 0 list ops F.gelu
    assert_output --partial approximate
    exits 2 list ops ops.py:absent
}
