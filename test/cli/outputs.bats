#!/usr/bin/env bats
load common

@test "the main job writes Q, R and a report whose time is the host's" {
    exits 0 run "$ROOT/cases/qr.yaml"
    assert_output --partial "Times are the host CPU's"
    assert [ -s opsrun-out/qr/q.npy ]
    run cat opsrun-out/report.json
    assert_json '.cases[0] | [.core, .outputs[1].shape, .outputs[1].file, .timing.measured_on]' \
        '["aicpu",[32,32],"qr/r.npy","host-cpu"]'
}

@test "every example case runs" {
    exits 0 run "$ROOT"/cases/*.yaml
}

@test "bench reports samples, an interval and the calls in a sample, and keeps the report it replaces" {
    small_case >a.yaml
    exits 0 bench a.yaml --time 0.05 --json
    assert_json '.cases[0].timing | [.min_ns <= .ci95_ns[0], .ci95_ns[0] <= .median_ns, .median_ns <= .ci95_ns[1],
        (.samples_ns | length >= 3), .calls_per_sample >= 1, .bytes]' '[true,true,true,true,true,256]'
    cp opsrun-out/bench.json first.json
    exits 0 bench a.yaml --time 0.01
    cmp first.json opsrun-out/bench.prev.json
    exits 2 bench typo.yaml
    exits 2 bench typo.yaml
    grep -q median_ns opsrun-out/bench.prev.json
}

@test "the built-in suite needs no files, and routes on every architecture" {
    exits 0 bench --arch DAV_2201 --time 0.01 --filter 'hist*' --json
    assert_json '.cases | length > 1' true
    exits 0 explain "$ROOT/cases/bench" --arch all
}

@test "a write onto a file that a selected case reads is refused, even if the reader is invalid" {
    small_case >first.yaml
    exits 0 run first.yaml
    cp opsrun-out/first/q.npy kept.npy
    ln -s opsrun-out/first link
    echo '{op: Qr, inputs: {x: link/q.npy}, oops: 1}' >second.yaml
    exits 2 run first.yaml second.yaml --seed 5
    assert_stderr 'would replace a file that a selected case reads'
    cmp kept.npy opsrun-out/first/q.npy
}

@test "no name leads outside --out, and distinct ids get distinct folders" {
    mkdir work && cd work
    for name in ../up /abs . .. 'a b' a/b a_b report.json 'a[M=1]' a-M1 "$(printf 'x%.0s' {1..300})"{1,2} 矩阵; do
        echo "- $(small_case "name: '$name'")"
    done >names.yaml
    exits 0 run names.yaml --out out
    assert_equal "$(find .. -name q.npy | grep -c '^../work/out/[^/]*/q.npy$')" 13
    assert_equal "$(find .. -name q.npy | wc -l)" 13
}

@test "a case folder that is a symbolic link is refused" {
    small_case >a.yaml
    mkdir opsrun-out elsewhere && ln -s ../elsewhere opsrun-out/a
    exits 2 run a.yaml
    assert [ ! -e elsewhere/q.npy ]
}

@test "a write that is cut short leaves no litter, and no old file to pass for the new" {
    echo '{op: Qr, shape: [4, 4000]}' >a.yaml
    exits 0 run a.yaml
    run -2 bash -c 'ulimit -f 8; opsrun run a.yaml --seed 1'
    assert_output --partial 'cannot write opsrun-out/a/r.npy'
    assert_equal "$(find opsrun-out -type f)" opsrun-out/report.json
}

@test "an unusable --out or standard output is a clear error" {
    small_case >a.yaml
    exits 2 run a.yaml --out a.yaml/below
    assert_stderr 'cannot write'
    run -2 bash -c 'opsrun run a.yaml >/dev/full'
    assert_output --partial 'standard output'
}

@test "a file named under attrs is protected too" {
    echo '{name: h, op: Histogram, shape: [3], attrs: {bins: 1}}' >first.yaml
    exits 0 run first.yaml
    echo '{name: h, op: HistogramV2, shape: [3], attrs: {min: 0, max: opsrun-out/h/y.npy}}' >second.yaml
    exits 2 run second.yaml
    assert_stderr 'would replace a file'
}

@test "the example and edge cases pass check" {
    exits 0 check "$ROOT"/cases/*.yaml "$ROOT/cases/edges"
}

@test "a message that is cut to length ends in a whole character" {
    for start in '' a ab; do
        echo "{op: $start$(printf '矩%.0s' {1..100})}" >a.yaml
        exits 2 run a.yaml --json
        assert_stderr 矩矩
        [[ $output${stderr?} != *$'\xef\xbf\xbd'* ]] || fail "a character is garbled: $stderr"
        iconv -f utf-8 -t utf-8 <<<"$output$stderr" >/dev/null
    done
}

@test "a missing library or program is refused before --out is touched" {
    small_case >a.yaml
    exits 0 run a.yaml --bundle
    exits 0 bench a.yaml --time 0.001
    cp -r opsrun-out before
    for option in --kernel=typo.so --kernel=before --exec=./typo --exec=opsrun-typo --exec=./a.yaml; do
        exits 2 run a.yaml "$option"
        assert_stderr "${option#*=}"
    done
    exits 2 bench a.yaml --vs typo.so
    diff -r before opsrun-out
}

@test "a case file that no longer parses keeps its outputs, and the report names none" {
    small_case >a.yaml
    exits 0 run a.yaml
    echo '{op: [' >a.yaml
    exits 2 run a.yaml
    assert [ -s opsrun-out/a/q.npy ]
    run -1 grep q.npy opsrun-out/report.json
}
