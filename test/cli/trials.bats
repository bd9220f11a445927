#!/usr/bin/env bats
# What a kernel cannot get away with: unwritten output, a remembered answer, a byte that is no bool, an unmet `expect`.
load common

library() {
    "${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -I"$ROOT/include" -o "$BATS_FILE_TMPDIR/$1" \
        "$ROOT/test/cli/kernels/$2" "${@:3}"
}

setup_file() {
    library sums.so sums.c
    library careless.so careless.c -lm
    library rival.so sums.c -DFAULT_VARIABLE='"RIVAL_FAULT"'
    library constant.so constant.c "-DOPERATORS=$(opsrun list ops --json | jq -j '.ops[] | "SOLUTION(\"\(.op)\")"')"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/*.so .
    sums '{shape: [1000, 8], dtype: float32}' '{shape: [1000, 8], dtype: int32}' >sums.yaml
}

SUMS=(--kernel sums.so --json)
BRIEFLY=(--time 0.02 --fail-on none)

# A case for each input.
sums() {
    printf -- '- {op: ReduceSum, inputs: {x: %s}, attrs: {axes: [1]}}\n' "$@"
}

assert_all_fail() {
    assert_json "[.cases[] | select(.status != \"failed\" or (.error | test(\"$1\") | not)) | [.id, .error]]" '[]'
}

@test "no operator passes an idle library, or one that writes a constant" {
    local options=("$ROOT/test/unit/every_operator" --set F=uniform --kernel constant.so --json)
    local failed='[.cases[] | select(.status == "failed") | .op] | unique' operators
    operators=$(opsrun list ops --json | jq -c '[.ops[].op] | sort')
    exits 1 run "${options[@]}" --set T=bool,uint16,int32,float16,float32
    assert_json "$failed" "$operators"
    assert_json '[.cases[] | select(.status == "ok") | .id]' '[]'
    BYTE=0x46 exits 1 check "${options[@]}" --set T=uint8,float32
    assert_json '[.cases[] | select(.status == "ok" and .outputs[0].dtype != "bool") | .id]' '[]'
}

@test "an idle kernel fails where the right value is the poison, a NaN or true" {
    cat >idle.yaml <<'CASES'
- {op: NotEqual, shape: [126]}
- {op: Sqrt, inputs: [{value: [-1, -4]}]}
- {op: Abs, inputs: [{value: [253, 127], dtype: uint8}]}
- {op: Abs, inputs: [{value: [32765], dtype: int16}]}
- {op: Neg, inputs: [{value: [111], dtype: int16}]}
- {op: Qr, inputs: [{value: [[nan, 1], [2, 3]]}]}
CASES
    exits 1 run idle.yaml --kernel constant.so --json
    assert_all_fail 'never wrote.*everywhere'
    exits 1 check idle.yaml --kernel constant.so --json
    assert_all_fail 'never wrote.*everywhere'
    exits 1 bench idle.yaml --kernel constant.so --json "${BRIEFLY[@]}"
    assert_all_fail 'never wrote.*everywhere'
}

@test "a right value that equals a poison passes" {
    sums '{value: [[2147319805], [-111], [111]], dtype: int32}' '{value: [[nan], [-111], [111]]}' >poison.yaml
    exits 0 check poison.yaml "${SUMS[@]}"
}

@test "one unwritten element fails under every rule, and is saved" {
    for rule in strict exact mixed mere-mare close; do
        FAULT=skip exits 1 check sums.yaml "${SUMS[@]}" --rule "$rule"
        assert_all_fail 'never wrote 1 of 1000 elements of y.*first at .5.'
    done
    assert_json '[.cases[].outputs[0].comparison.first]' '[[5],[5]]'
    assert_equal "$(find opsrun-out -path '*/failed/got/y.npy' | wc -l)" 2
}

@test "a kernel that reads its output first fails" {
    FAULT=accumulate exits 1 run sums.yaml "${SUMS[@]}"
    assert_all_fail 'before reading it'
    sed -i s/ReduceSum/ReduceMax/ sums.yaml
    exits 0 check sums.yaml "${SUMS[@]}"
    FAULT=accumulate exits 1 check sums.yaml "${SUMS[@]}"
    assert_all_fail 'before reading it'
}

@test "a write outside an output fails, even of what lies outside an input" {
    echo '{op: Add, shape: [126]}' >add.yaml
    exits 0 check add.yaml --kernel careless.so
    for fault in after in-place; do
        FAULT=$fault exits 1 run add.yaml --kernel careless.so --json
        assert_all_fail 'past the end of y'
    done
    for type in uint8:1 float16:2 float32:4 int64:8; do
        echo "{op: Reshape, inputs: [{shape: [3], dtype: ${type%:*}}], attrs: {shape: [1, 3]}}" >copy.yaml
        SIZE=${type#*:} exits 0 check copy.yaml --kernel careless.so
        for fault in 'before:before the start' 'after:past the end'; do
            SIZE=${type#*:} FAULT=${fault%:*} exits 1 check copy.yaml --kernel careless.so --json
            assert_all_fail "${fault#*:} of y"
        done
    done
}

@test "a running maximum or minimum that reads its workspace first, or past its input, fails" {
    for range in '-9, -5' '1e6, 2e6' '-2e6, -1e6'; do
        printf -- "- {op: %s, inputs: {x: {shape: [126], range: [$range]}}, attrs: {axes: [0]}}\n" ReduceMax ReduceMin
    done >extremes.yaml
    exits 0 check extremes.yaml --kernel careless.so
    for fault in workspace overread; do
        FAULT=$fault exits 1 check extremes.yaml --kernel careless.so --json
        assert_all_fail 'second call'
    done
}

@test "the second call is held against expect too" {
    echo '{op: ReduceSum, inputs: {x: {value: [[1, 2]], dtype: float32}}, attrs: {axes: [1]},
           outputs: {y: {expect: [3]}}}' >a.yaml
    FAULT=race exits 0 run a.yaml "${SUMS[@]}"
    FAULT=second exits 1 run a.yaml "${SUMS[@]}"
    assert_all_fail 'on a second call.*not as expected'
}

@test "a kernel that does nothing after its first call fails" {
    FAULT=once exits 1 run sums.yaml "${SUMS[@]}"
    assert_all_fail 'on every call'
    FAULT=once exits 1 bench sums.yaml "${SUMS[@]}" "${BRIEFLY[@]}"
    assert_all_fail 'on every call'
}

@test "both calls are judged, and may round differently" {
    FAULT=race exits 0 check sums.yaml "${SUMS[@]}"
    for fault in first second; do
        FAULT=$fault exits 1 check sums.yaml "${SUMS[@]}"
        assert_json '[.cases[].outputs[0].comparison.mismatches]' '[1,1]'
    done
}

@test "large tensors, of which a trial keeps no copy, show the same faults" {
    sums '{shape: [524288, 1]}' >large.yaml
    FAULT=race exits 0 check large.yaml "${SUMS[@]}" --rtol 1e-6
    for fault in 'skip:never wrote 1 of' 'first:y is not' 'second:on a second call' 'input:changed its input x'; do
        FAULT=${fault%:*} exits 1 check large.yaml "${SUMS[@]}"
        assert_all_fail "${fault#*:}"
    done
    echo '{op: Reshape, inputs: [{shape: [524288]}], attrs: {shape: [1, -1]}}' >copy.yaml
    exits 0 check copy.yaml --kernel careless.so
    for fault in 'before:before the start' 'after:past the end'; do
        FAULT=${fault%:*} exits 1 check copy.yaml --kernel careless.so --json
        assert_all_fail "${fault#*:} of y"
    done
}

@test "a passing check needs memory for its tensors once, and a failing one fails without more" {
    echo '{op: Add, shape: [4194304]}' >add.yaml
    local limit=(--max-memory 56M --threads 2)
    exits 0 check add.yaml "${limit[@]}"
    exits 0 check add.yaml --kernel careless.so "${limit[@]}"
    exits 0 run add.yaml --out right
    exits 0 check add.yaml --got right "${limit[@]}"
    exits 1 check add.yaml --got right --seed 1 "${limit[@]}"
    assert_stderr 'the check fails, and to show how, the case needs'
}

@test "a remembered answer fails, wherever the inputs come from" {
    echo '{op: Abs, shape: [1, 64]}' >file.yaml
    exits 0 run file.yaml --out made
    sums '{shape: [9, 8]}' '{shape: [1, 1], dtype: int32, range: [0, 1]}' '{shape: [1, 8], fill: arange}' \
        '{value: [[1, 2]]}' made/file/y.npy '{value: [1, 2, 3, 4], view: {shape: [2, 2], strides: [1, 2]}}' \
        '{value: [1, 2], view: {shape: [2, 2], strides: [0, 1]}}' >sources.yaml
    exits 0 check sources.yaml "${SUMS[@]}"
    FAULT=address exits 1 check sources.yaml "${SUMS[@]}"
    assert_all_fail 'other data in the same buffers'
}

@test "bench gives no time to a kernel that remembers, nor against one" {
    exits 0 bench sums.yaml "${SUMS[@]}" --vs rival.so "${BRIEFLY[@]}"
    for fault in address count already; do
        FAULT=$fault exits 1 bench sums.yaml "${SUMS[@]}" --vs rival.so --time 0.1
        assert_all_fail 'right at first, but after timing'
        assert_json '[.cases[] | .timing, .versus] | unique' '[null]'
    done
    for fault in address already; do
        RIVAL_FAULT=$fault exits 1 bench sums.yaml --json --vs rival.so "${BRIEFLY[@]}"
        assert_all_fail 'in the --vs kernel.*other data'
    done
}

@test "failed/ holds the other data if that is what failed" {
    sums '{shape: [9, 8]}' >one.yaml
    exits 0 run one.yaml --bundle --out own
    for fault in address crash; do
        FAULT=$fault exits 1 check one.yaml "${SUMS[@]}" --out "$fault"
        assert_all_fail 'other data'
        exits 1 compare "$fault"/*/failed/inputs/x.npy own/*/inputs/x.npy
        sums "$(echo "$fault"/*/failed/inputs/x.npy)" >again.yaml
        exits 0 run again.yaml --solution reference --out again
        exits 0 compare "$fault"/*/failed/want/y.npy again/*/y.npy --rule exact
    done
    exits 0 compare address/*/failed/got/y.npy own/*/y.npy
}

@test "other data that has no result is not held against a kernel" {
    for seed in {1..12}; do
        echo "- {op: Bincount, seed: $seed, inputs: [{shape: [2], dtype: int32, range: [-1, 2]}], attrs: {size: 3}}"
    done >counts.yaml
    run --separate-stderr opsrun run counts.yaml --json
    local statuses
    statuses=$(jq -c '[.cases[].status]' <<<"$output")
    assert_regex "$statuses" ok
    run --separate-stderr opsrun check counts.yaml "${SUMS[@]}"
    assert_json '[.cases[].status]' "$statuses"
}

@test "a write to the copy of a view fails, and so does one to an input during timing" {
    sums '{shape: [12], view: {shape: [3, 4], strides: [1, 3]}}' >view.yaml
    FAULT=input exits 1 check view.yaml "${SUMS[@]}"
    assert_all_fail 'changed its input x'
    FAULT=timed-input exits 1 bench sums.yaml "${SUMS[@]}" --time 0.1
    assert_all_fail 'changed its input x'
}

@test "a bool above 1 fails from a library, a program or a dump, but is true in an input" {
    echo '{op: NotEqual, shape: [1000]}' >differ.yaml
    exits 0 check differ.yaml "${SUMS[@]}"
    FAULT=mask exits 1 check differ.yaml "${SUMS[@]}" --rule mixed
    assert_all_fail 'the byte 255'
    mkdir dump
    head -c 1000 /dev/zero | tr '\0' '\2' >dump/y.bin
    exits 1 check differ.yaml --got dump --json
    assert_all_fail 'the byte 2'
    # shellcheck disable=SC2016
    exits 1 run differ.yaml --exec 'sh -c '\''cp dump/y.bin "$0/out"'\' --json
    assert_all_fail 'the byte 2'
    echo '{op: ReduceSum, inputs: {x: {file: dump/y.bin, dtype: bool, shape: [1000]}}, attrs: {axes: [0]},
           outputs: {y: {expect: 1000}}}' >count.yaml
    exits 0 run count.yaml
}

@test "expect holds under every command, whoever computes" {
    mkdir dump
    printf '\3\0\0\0\7\0\0\0' >dump/y.bin
    echo '{"samples_ns": [1]}' >dump/timing.json
    # shellcheck disable=SC2016
    local program='--exec=sh -c '\''cp dump/* "$0/out"'\' expected source
    for expected in 7:0 8:1; do
        echo "{op: ReduceSum, inputs: {x: {value: [[1, 2], [3, 4]], dtype: int32}}, attrs: {axes: [1]},
               outputs: {y: {expect: [3, ${expected%:*}]}}}" >a.yaml
        local code=${expected#*:}
        for source in --threads=1 --kernel=sums.so "$program"; do
            exits "$code" run a.yaml "$source"
            exits "$code" check a.yaml "$source"
            exits "$code" bench a.yaml "$source" "${BRIEFLY[@]}"
        done
        exits "$code" bench a.yaml --vs reference "${BRIEFLY[@]}"
        exits "$code" check a.yaml --got dump
    done
    assert_stderr 'not as expected'
}

@test "rows that are gathered from a small table and summed are never all in memory" {
    echo '{op: MoeFinalizeRouting, inputs: {expanded_permuted_rows: {shape: [64, 1024], dtype: float16},
        expanded_src_to_dst_row: {shape: [8192], dtype: int32, range: [0, 63]}, bias: {shape: [16, 1024], dtype: float16},
        scales: {shape: [1024, 8], dtype: float16}, expert_for_source_row: {shape: [1024, 8], dtype: int32}}}' >rows.yaml
    exits 0 check rows.yaml --max-memory 24M --threads 2
}
