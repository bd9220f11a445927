#!/usr/bin/env bats
load common

# Eleven cases, whose order is neither alphabetical nor a multiple of any shard count used here.
write_suite() {
    mkdir suite
    echo '{name: z, op: Qr, shape: [M, 4], sweep: {M: [9, 5, 12, 4, 7, 30, 6]}}' >suite/1.yaml
    echo '{name: a, op: Qr, shape: [M, 2], sweep: {M: [8, 3, 20, 2]}}' >suite/2.yaml
}

ids() {
    jq -r '.cases[] | "\(.id) \(.arch) \(.status)"' "$@"
}

# Splits the given command three ways; the parts must merge into what it gives whole.
assert_parts_make_the_whole() {
    write_suite
    opsrun "$@" suite --json >whole.json
    for k in 1 2 3; do
        opsrun "$@" suite --json --shard "$k/3" >"part$k.json"
        [[ -n $(ids "part$k.json") ]] || fail "part $k is empty"
    done
    assert_equal "$(ids part?.json | sort)" "$(ids whole.json | sort)"
    exits 0 report part3.json part1.json part2.json --format json
    assert_equal "$(ids <<<"$output")" "$(ids whole.json)"
    assert_json .incomplete null
}

@test "shards of run are disjoint and complete" {
    assert_parts_make_the_whole run
    assert [ -f opsrun-out/report-2-of-3.json ]
}

@test "shards of check are disjoint and complete" {
    assert_parts_make_the_whole check
    assert [ -f opsrun-out/check-2-of-3.json ]
}

@test "shards of bench are disjoint and complete" {
    assert_parts_make_the_whole bench --time 0.001
    assert [ -f opsrun-out/bench-2-of-3.json ]
}

@test "shards of infer are disjoint and complete" {
    assert_parts_make_the_whole infer
}

@test "shards of explain are disjoint and complete" {
    assert_parts_make_the_whole explain
}

@test "shards divide what a filter selects" {
    assert_parts_make_the_whole infer --filter 'a*'
}

@test "a file that cannot be parsed is reported by exactly one shard" {
    write_suite
    echo '{op: [' >suite/3.yaml
    for k in 1 2 3; do
        run opsrun run suite --shard "$k/3"
    done
    assert_equal "$(ids opsrun-out/report-?-of-3.json | grep -c invalid)" 1
}

@test "an empty part is no error" {
    small_case >one.yaml
    for command in run check bench infer explain; do
        exits 0 "$command" one.yaml --shard 2/2 --json
        assert_json '[.shard, .cases]' '["2/2",[]]'
    done
}

@test "a filter that selects nothing is still an error in a shard" {
    small_case >one.yaml
    exits 2 run one.yaml --shard 1/2 --filter nothing
}

@test "a shard that does not exist is bad usage" {
    small_case >one.yaml
    for shard in 0/2 3/2 1/0 1 1/2/3 a/b -1/2; do
        exits 2 run one.yaml --shard "$shard"
        assert_stderr --shard
    done
}

@test "a missing shard marks the merged report, and a repeated one is refused" {
    write_suite
    exits 0 run suite --shard 1/2
    run --separate-stderr opsrun report opsrun-out/report-1-of-2.json --format json
    assert_json '.incomplete | type' '"string"'
    exits 2 report opsrun-out/report-1-of-2.json opsrun-out/report-1-of-2.json --format json
}

@test "the manual's GNU parallel recipe spreads a suite and merges it in order" {
    write_suite
    sed -n '/^parallel opsrun/,/^```/p' "$ROOT/docs/sharing.md" | sed '$d' >recipe.sh
    HOME=$PWD run -0 bash -e recipe.sh
    opsrun check suite --json >whole.json
    assert_equal "$(ids merged.json)" "$(ids whole.json)"
    assert_equal "$(jq '.cases | length' merged.json)" 11
}

@test "a run marks the reports of another split, whose tensors it replaces" {
    write_suite
    exits 0 run suite --bundle
    exits 0 run suite --shard 1/2 --seed 1
    exits 0 run suite --shard 2/2 --seed 1
    run jq -c '[.incomplete != null, (.cases | length)]' opsrun-out/report{,-1-of-2,-2-of-2}.json
    assert_output $'[true,11]\n[false,6]\n[false,5]'
    exits 0 run suite
    run jq '.incomplete != null' opsrun-out/report{,-1-of-2,-2-of-2}.json
    assert_output $'false\ntrue\ntrue'
}
