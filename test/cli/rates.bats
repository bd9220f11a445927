#!/usr/bin/env bats
load common

# Checks the bytes that one call of a case is said to read and write.
assert_bytes() {
    echo "$2" >a.yaml
    exits 0 run a.yaml --json
    assert_json '.cases[0].timing.bytes' "$1"
}

@test "a slice counts the elements that it takes, not all of x" {
    assert_bytes $((2 * 6 * 4 + 2 * 2 * 8)) \
        '{op: Slice, inputs: [{shape: [100, 100]}], attrs: {offsets: [5, 5], size: [2, 3]}}'
    assert_bytes $((2 * 10 * 4 + 3 * 8)) \
        '{op: StridedSlice, inputs: [{shape: [100]}], attrs: {begin: [0], end: [100], strides: [10]}}'
}

@test "elements that are repeated count as read once" {
    assert_bytes $((10 * 4 + 8 + 30 * 4)) '{op: Tile, inputs: [{shape: [10]}], attrs: {multiples: [3]}}'
}

@test "Shape counts only what it writes" {
    assert_bytes $((2 * 4)) '{op: Shape, inputs: [{shape: [100, 100]}]}'
}
