#!/usr/bin/env bats
load common

@test "the committed operator reference is what the records say (run make docs)" {
    opsrun list reference >reference.md
    diff -u "$ROOT/docs/operators/reference.md" reference.md
}

@test "the reference has a section for every operator" {
    exits 0 list ops --json
    names=$(jq -r '.ops[].op' <<<"$output")
    assert_equal "$(opsrun list reference | sed -n 's/^## //p')" "$names"
}

@test "one operator's section stands alone, with markup in its text escaped" {
    exits 0 list reference elementwisebinary
    assert_line --index 0 '## ElementwiseBinary'
    assert_output --partial ' \* '
    refute_output --partial ' * '
    refute_output --partial '## Qr'
}

@test "the reference is not JSON" {
    exits 2 list reference --json
    assert_stderr 'use list ops OP --json'
}
