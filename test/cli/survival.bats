#!/usr/bin/env bats
# Trouble around a run: no room, no permission, no reader, a kill, or another run.
load common

# Root may write anywhere, unless it gives up that right.
unprivileged() {
    if ((EUID == 0)); then
        setpriv --bounding-set -dac_override,-dac_read_search "$@"
    else
        "$@"
    fi
}

await() {
    for _ in {1..3000}; do
        "$@" && return
        sleep 0.02
    done
    fail "still not true: $*"
}

# A kernel whose result for Neg on one float32 is 0.
zero_kernel() {
    cat >zero <<<$'#!/bin/sh\n'"${1-}"$'\nhead -c 4 /dev/zero >"$1/out/y.bin"'
    chmod +x zero
}

@test "with no room, every command that writes says so and leaves the old files alone" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    zero_kernel
    mkdir wrong && head -c 4 /dev/zero >wrong/y.bin
    commands=('run a.yaml --bundle' 'bench a.yaml --time 0.01' 'check a.yaml --got wrong')
    exits 0 run a.yaml --bundle
    exits 0 bench a.yaml --time 0.01
    exits 1 check a.yaml --got wrong
    exits 0 report opsrun-out/bench.json -o opsrun-out/page.html
    cp -r opsrun-out before
    for command in "${commands[@]/%/ --seed 1}" 'run a.yaml --exec ./zero' \
        'report opsrun-out/check.json -o opsrun-out/page.html'; do
        run -2 bash -c "ulimit -f 0; exec opsrun $command"
        assert_output --partial 'cannot write'
        diff -r before opsrun-out
    done
}

@test "a bundle whose last file does not fit saves none" {
    echo '{op: Histogram, shape: [9000], attrs: {bins: 4}}' >a.yaml
    exits 0 run a.yaml --bundle
    run -2 bash -c 'ulimit -f 8; exec opsrun run a.yaml --bundle --seed 1'
    assert_output --partial 'cannot write opsrun-out/a/inputs/x.npy'
    assert [ ! -e opsrun-out/a ]
}

@test "every command reports a standard output that is full, closed or a pipe with no reader" {
    small_case >a.yaml
    exits 0 bench a.yaml --time 0.01 --out old
    mkfifo pipe
    for command in 'run a.yaml' 'run a.yaml --json' 'check a.yaml' 'infer a.yaml' \
        'explain a.yaml' 'compare opsrun-out/a/q.npy opsrun-out/a/q.npy' 'diff old/bench.json old/bench.json' \
        'report old/bench.json --format html' 'list ops' --help; do
        for redirection in '>/dev/full' '>&-' '8<>pipe >pipe 8<&-'; do
            run -2 bash -c "exec opsrun $command $redirection"
            assert_output --partial 'cannot write to standard output'
        done
    done
    run jq -r '.cases[0].status' opsrun-out/{report,check}.json
    assert_output $'ok\nok'
}

@test "a standard error that is full or closed costs no result" {
    printf -- '- %s\n' '{op: Typo}' "$(small_case)" >a.yaml
    for redirection in '2>/dev/full' '2>&-'; do
        run -2 bash -c "exec opsrun run a.yaml --json $redirection"
        assert_json '[.cases[].status]' '["invalid","ok"]'
        assert_equal "$output" "$(<opsrun-out/report.json)"
    done
}

@test "a read-only folder costs only what would be written there" {
    unprivileged true || skip 'root cannot give up its rights here'
    printf -- '- %s\n' "$(small_case)" "$(small_case)" >a.yaml
    exits 0 run a.yaml
    cp -r opsrun-out/a-1 before
    chmod a-w opsrun-out/a-1
    run -2 --separate-stderr unprivileged opsrun run a.yaml --seed 1 --json
    chmod u+w opsrun-out/a-1
    assert_stderr 'cannot write opsrun-out/a-1/q.npy: Permission denied'
    assert_json '[.cases[].status]' '["invalid","ok"]'
    diff -r before opsrun-out/a-1

    mkdir -m 555 locked
    for out in locked locked/below; do
        run -2 unprivileged opsrun run a.yaml --out $out
        assert_output --partial "cannot write $out/report.json: Permission denied"
    done
}

@test "a case file, folder or tensor that cannot be read is named" {
    unprivileged true || skip 'root cannot give up its rights here'
    mkdir -p cases/shut
    small_case | tee cases/open.yaml >cases/private.yaml
    echo '{op: Neg, inputs: [{file: x.bin, shape: [0], dtype: float32}]}' >cases/tensor.yaml
    touch cases/x.bin
    chmod 0 cases/{private.yaml,shut,x.bin}
    run -2 --separate-stderr unprivileged opsrun run cases --json
    chmod 700 cases/shut
    assert_json '[.cases[].error | . and test("Permission denied")]' '[false,true,true,true]'
}

@test "a missing --out is made, and a missing case folder or working folder is named" {
    small_case >a.yaml
    exits 0 run a.yaml --out new/deep/out
    assert [ -s new/deep/out/a/q.npy ]
    exits 2 run nowhere/
    assert_stderr 'nowhere/:1:1: cannot read the file: No such file'
    mkdir gone && cd gone && rmdir ../gone
    exits 2 run "$BATS_TEST_TMPDIR/a.yaml"
    assert_stderr 'cannot write opsrun-out/report.json'
}

@test "an empty --out is refused, as an unset shell variable gives it" {
    small_case >a.yaml
    exits 2 run a.yaml --out ''
    assert_equal "$(find . -name '*.npy' -o -name '*.json')" ''
}

@test "a second run on one --out waits for the first, so the report describes the files" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    zero_kernel 'touch started; until [ -e go ]; do sleep 0.02; done'
    opsrun run a.yaml --exec ./zero >/dev/null 3>&- &
    first=$!
    await test -e started
    opsrun run a.yaml --seed 2 >/dev/null 2>second.log 3>&- &
    second=$!
    await grep -q 'waiting for another run that writes to opsrun-out' second.log
    touch go
    wait $first
    wait $second
    exits 0 run a.yaml --seed 2 --out alone
    cmp {alone,opsrun-out}/a/y.npy
    assert_equal "$(jq '.cases[0].seed' opsrun-out/report.json)" 2
}

@test "shards on one --out do not wait for each other" {
    printf -- '- {op: Neg, shape: [1]}\n%.0s' 1 2 >a.yaml
    zero_kernel 'touch started; until [ -e go ]; do sleep 0.02; done'
    opsrun run a.yaml --exec ./zero --shard 1/2 >/dev/null 3>&- &
    first=$!
    await test -e started
    exits 0 run a.yaml --shard 2/2
    touch go
    wait $first
}

@test "--bundle does not replace the inputs of an earlier bundle that a case reads" {
    echo '{name: a, op: Neg, shape: [3]}' >a.yaml
    exits 0 run a.yaml --bundle
    cp -r opsrun-out/a before
    for input in inputs/x.npy 'inputs/x.bin, shape: [3], dtype: float32' 'y.bin, shape: [3], dtype: float32'; do
        echo "{name: a, op: Abs, inputs: [{file: opsrun-out/a/$input}]}" >b.yaml
        exits 2 run b.yaml --bundle
        assert_stderr 'would replace a file that a selected case reads'
        diff -r before opsrun-out/a
    done
}

@test "check does not replace the tensors of a failure that a case or --got reads" {
    echo '{name: a, op: Neg, shape: [1]}' >a.yaml
    zero_kernel
    exits 1 check a.yaml --exec ./zero
    cp -r opsrun-out/a before
    echo '{name: a, op: Abs, inputs: [opsrun-out/a/failed/want/y.npy]}' >b.yaml
    exits 2 check b.yaml --exec ./zero
    assert_stderr 'would replace a file'
    exits 2 check a.yaml --seed 1 --got opsrun-out/a/failed/want
    assert_stderr 'which --got reads'
    diff -r before opsrun-out/a
    exits 1 check a.yaml --got opsrun-out/a/failed/got
    diff -r before opsrun-out/a
}

@test "a report never replaces a case file or the report that it is made from" {
    for pair in run:report check:check bench:bench bench:bench.prev; do
        small_case >"${pair#*:}.json"
        exits 2 "${pair%:*}" "${pair#*:}.json" --out .
        assert_stderr 'would replace a file'
        assert_equal "$(<"${pair#*:}.json")" "$(small_case)"
    done
    exits 0 run report.json
    ln -s opsrun-out link
    exits 2 report opsrun-out/report.json --format csv -o link/report.json
    assert_stderr 'would replace a report'
}

@test "links that were left in --out lead no write outside it" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    zero_kernel
    mkdir -p outside opsrun-out/a
    echo precious >outside/file
    ln -s ../outside/file opsrun-out/report.json
    ln outside/file opsrun-out/a/y.npy
    ln -s ../../outside opsrun-out/a/inputs
    ln -s ../../outside opsrun-out/a/failed
    exits 0 run a.yaml
    exits 2 run a.yaml --bundle
    assert_stderr 'symbolic link'
    exits 2 check a.yaml --exec ./zero
    assert_stderr 'symbolic link'
    assert_equal "$(ls -A outside) $(<outside/file)" 'file precious'
}

@test "report -o writes through a link, and keeps it" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    exits 0 run a.yaml
    ln -s published.html latest.html
    echo old >published.html
    exits 0 report opsrun-out/report.json -o latest.html
    assert [ -L latest.html ]
    grep -q Neg published.html
}

@test "a run of over 2 million cases is refused before any of them runs" {
    echo cases: >many.yaml
    for i in {1..21}; do
        echo "- {name: c$i, op: Neg, shape: [A, B], sweep: {A: [$(seq -s, 400)], B: [$(seq -s, 250)]}}"
    done >>many.yaml
    exits 2 run many.yaml
    assert_stderr 'many.yaml:22:3: this case takes the run over the limit of 2 million cases'
    assert [ ! -e opsrun-out/report.json ]
}

has_ended() {
    [[ $(ps -o stat= -p "$1") != [^Z]* ]]
}

# Starts opsrun, and kills it once the user's code has written the file `pids`. All of those must end, and the
# temporary folder must go.
kill_when_started() {
    rm -f pids
    mkdir tmp
    TMPDIR=$PWD/tmp opsrun "$@" >/dev/null 2>&1 3>&- &
    await test -s pids
    kill -KILL $!
    wait $! || true
    for pid in $(<pids); do
        await has_ended "$pid"
    done
    await rmdir tmp
}

@test "a kill ends all that the command started, and leaves a report that says so" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    # shellcheck disable=SC2016
    zero_kernel 'sleep 90 & near=$!; far=$(setsid sleep 90 >/dev/null & echo $!); echo $$ $near $far >pids; wait'
    for pair in run:report check:check bench:bench; do
        for shard in '' 1/2; do
            report=opsrun-out/${pair#*:}${shard:+-1-of-2}.json
            exits 0 "${pair%:*}" a.yaml ${shard:+--shard "$shard"}
            cp "$report" earlier.json
            kill_when_started "${pair%:*}" a.yaml --exec ./zero ${shard:+--shard "$shard"}
            assert_equal "$(jq -c '[.incomplete != null, .cases]' "$report")" '[true,[]]'
        done
    done
    kill_when_started bench a.yaml --exec ./zero --shard 1/2
    cmp earlier.json opsrun-out/bench-1-of-2.prev.json
}

@test "a kill ends all that a library started" {
    echo '{op: Neg, shape: [1]}' >a.yaml
    cc -shared -fPIC -x c - -o slow.so <<'END'
#include <stdlib.h>
__attribute__((constructor)) static void start(void) {
    exit(system("setsid sleep 90 & echo $PPID $$ $! >pids; wait"));
}
END
    kill_when_started check a.yaml --kernel ./slow.so
}
