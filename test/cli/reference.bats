#!/usr/bin/env bats
load common

@test "the committed operator reference is what the records say (run make docs)" {
    opsrun list reference >reference.md
    diff -u "$ROOT/docs/operators/reference.md" reference.md
    mkdir reference
    for family in $(opsrun list ops --json | jq -r '[.ops[].family] | unique[]'); do
        opsrun list reference "$family.md" >"reference/$family.md"
    done
    diff -ru "$ROOT/docs/operators/reference" reference
}

@test "the reference has a section for every operator" {
    exits 0 list ops --json
    names=$(jq -r '.ops[].op' <<<"$output" | sort)
    assert_equal "$(sed -n 's/^## //p' "$ROOT"/docs/operators/reference/*.md | sort)" "$names"
}

@test "a page that does not exist gets a suggestion" {
    exits 2 list reference nroms.md
    assert_stderr "did you mean 'norms.md'"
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
