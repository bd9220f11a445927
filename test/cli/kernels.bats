#!/usr/bin/env bats
# The user's own kernel, through --kernel, --exec and --got.
load common

library() {
    "${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -Werror -shared -fPIC -I"$ROOT/include" -o "$BATS_FILE_TMPDIR/$1" "${@:2}"
}

setup_file() {
    library add.so "$ROOT/examples/add_kernel.c"
    library tail.so "$ROOT/examples/add_kernel.c" -DFORGET_TAIL
    library faulty.so "$ROOT/test/cli/kernels/faulty.c"
    library future.so "$ROOT/test/cli/kernels/faulty.c" -DVERSION=99
    library nameless.so "$ROOT/test/cli/kernels/faulty.c" -Dopsrun_library=other
    "${CC:-cc}" -std=gnu11 -O2 -Wall -Wextra -Werror -o "$BATS_FILE_TMPDIR/add_program" "$ROOT/examples/add_program.c"
}

setup() {
    cd "$BATS_TEST_TMPDIR" || return
    cp "$BATS_FILE_TMPDIR"/{*.so,add_program} "$ROOT"/examples/{add.yaml,add_exec.sh} "$ROOT/test/cli/kernels/faulty.bash" .
    echo '{name: sum, op: ElementwiseBinary, shape: [N], sweep: {N: [8, 13, 16]}}' >three.yaml
    mkdir temporary
    export TMPDIR=$PWD/temporary
}

KERNEL=(--kernel faulty.so)
EXEC=(--exec './faulty.bash ./add_exec.sh add_program')

# A process that has ended but that init has not yet reaped has no command line.
has_ended() {
    for _ in {1..50}; do
        grep -qsa . "/proc/$1/cmdline" || return 0
        sleep 0.05
    done
    fail "process $1 is still running"
}

assert_nothing_left() {
    assert_equal "$(ls -A temporary)" ""
    [[ ! -e pid ]] || has_ended "$(<pid)"
}

assert_error() {
    local error
    error=$(jq -r ".cases[$1].error" <<<"$output")
    [[ $error =~ $2 ]] || fail "the error does not match '$2': $error"
}

# FAULT PATTERN COMMAND OPTIONS...: the fault fails the second of three cases, with that error, and costs nothing else.
fails_alone() {
    FAULT=$1 exits 1 "$3" three.yaml --json "${@:4}"
    assert_json '[.cases[].status]' '["ok","failed","ok"]'
    assert_error 1 "$2"
    assert_nothing_left
}

@test "both examples pass check" {
    exits 0 check add.yaml --kernel add.so --set N=0,1,7,8,9,126 --json
    assert_json '[.cases[] | [.status, .solution]] | unique' '[["ok","blocked-add"]]'
    exits 0 check add.yaml --exec './add_exec.sh add_program' --set N=0,1,7,8,9,126
    assert_nothing_left
}

@test "run saves what each example computed" {
    exits 0 run add.yaml --set N=126 --solution reference --out reference
    exits 0 run add.yaml --set N=126 --kernel add.so --out library
    exits 0 run add.yaml --set N=126 --exec './add_exec.sh add_program' --out program
    exits 0 compare library/*/d.npy reference/*/d.npy
    exits 0 compare program/*/d.npy reference/*/d.npy
    assert_nothing_left
}

@test "bench times both examples and says whose clock it was" {
    exits 0 bench add.yaml --kernel add.so --time 0.02 --json
    assert_json '[.cases[].timing | [.measured_on, .median_ns > 0]] | unique' '[["host-cpu",true]]'
    exits 0 bench add.yaml --exec './add_exec.sh add_program' --json
    assert_json '[.cases[].timing | [.measured_on, (.samples_ns | length)]] | unique' '[["external",20]]'
    FAULT=known-times exits 0 bench three.yaml "${EXEC[@]}" --json
    assert_json '.cases[1].timing | [.median_ns, .min_ns]' '[200,100]'
    assert_nothing_left
}

@test "the guide's forgotten tail is located, and its tensors are saved" {
    exits 1 check add.yaml --kernel tail.so --json
    assert_json '[.cases[].status]' '["failed","ok"]'
    assert_json '.cases[0].outputs[0].comparison | [.mismatches, .first]' '[6,[120]]'
    assert_error 0 'last 6 of 126'
    ls opsrun-out/*/failed/inputs/{a,c}.npy
    exits 1 compare opsrun-out/*/failed/{got,want}/d.npy --json
    assert_json .mismatches 6
}

@test "the reproduce command repeats that one failure" {
    mv tail.so "it's a tail.so"
    exits 1 check add.yaml --kernel "it's a tail.so" --set N=8,21,22 --seed 5 --arch DAV_3510 --json
    local failure='{id, seed, arch, error, outputs}' expected command
    expected=$(jq -c "[.cases[1] | $failure]" <<<"$output")
    command=$(jq -r '.cases[1].reproduce' <<<"$output")
    assert_stderr "$command"
    run -1 --separate-stderr bash -c "$command --json"
    assert_json "[.cases[] | $failure]" "$expected"
}

@test "an unwritten tail fails check and bench" {
    fails_alone tail 'last 5 of 13' check "${KERNEL[@]}"
    fails_alone tail 'last 5 of 13' bench "${KERNEL[@]}" --time 0.02
}

@test "a write past the end fails" {
    fails_alone overrun 'past the end' check "${KERNEL[@]}"
    fails_alone overrun 'past the end' run "${KERNEL[@]}"
    fails_alone workspace-overrun 'past the end.*workspace' check "${KERNEL[@]}"
}

@test "a changed input fails" {
    fails_alone input 'changed.*input' check "${KERNEL[@]}"
}

@test "a crash, an exit or an error fails that case alone" {
    fails_alone crash 'Illegal instruction' check "${KERNEL[@]}"
    fails_alone crash 'Illegal instruction' run "${KERNEL[@]}"
    fails_alone crash 'Illegal instruction' bench "${KERNEL[@]}" --time 0.02
    fails_alone crash-in-planning 'Aborted' check "${KERNEL[@]}"
    fails_alone exit 'ended its process' check "${KERNEL[@]}"
    fails_alone error 'the queue is full' check "${KERNEL[@]}"
}

@test "a hang is ended at the time-out" {
    fails_alone hang '--timeout' check "${KERNEL[@]}" --timeout 1
    rm pid
    fails_alone hang '--timeout' check "${EXEC[@]}" --timeout 1
    rm pid
}

@test "ending opsrun ends the user's code too" {
    for option in --kernel=faulty.so "--exec=${EXEC[1]}"; do
        FAULT=hang opsrun check three.yaml "$option" >log 2>&1 3>&- &
        timeout 10 sh -c 'until [ -s pid ]; do sleep 0.05; done'
        kill $!
        wait $! || true
        assert_nothing_left
        rm pid
    done
}

@test "bench catches a kernel that goes wrong after many calls" {
    FAULT=late-wrong exits 0 check three.yaml "${KERNEL[@]}"
    fails_alone late-wrong '1 of 13' bench "${KERNEL[@]}" --time 0.05
    fails_alone late-idle '13 of 13' bench "${KERNEL[@]}" --time 0.05
    assert_json '.cases[1].timing' null
}

@test "what a kernel prints goes to standard error" {
    FAULT=chatter exits 0 check three.yaml "${KERNEL[@]}" --json
    assert_json '.cases | length' 3
    assert_stderr 'chatter from the kernel'
}

@test "a missing library, symbol or program, or a wrong version, is invalid" {
    exits 2 check three.yaml --kernel absent.so
    assert_regex "$output${stderr?}" 'absent.so is not a file'
    exits 2 check three.yaml --kernel nameless.so
    assert_regex "$output${stderr?}" 'nameless.so.*opsrun_library'
    exits 2 check three.yaml --kernel future.so
    assert_regex "$output${stderr?}" 'version 99'
    exits 2 check three.yaml --exec ./absent
    assert_regex "$output${stderr?}" 'no program ./absent'
    assert_nothing_left
}

@test "a case that no solution of the library takes is unsupported" {
    cat >others.yaml <<'CASES'
- {op: ElementwiseBinary, shape: [9], attrs: {opAC: mul}}
- {op: ElementwiseBinary, shape: [9], dtype: float16}
- {op: Qr, shape: [6, 4]}
- {op: ElementwiseBinary, shape: [9]}
CASES
    exits 3 check others.yaml --kernel add.so --json
    assert_json '[.cases[].status]' '["unsupported","unsupported","unsupported","ok"]'
    assert_error 0 'it only adds'
}

@test "a program's missing or misshapen output, or its exit status, fails that case alone" {
    fails_alone missing 'd\.npy' check "${EXEC[@]}"
    fails_alone missing 'd\.npy' run "${EXEC[@]}"
    fails_alone short 'd\.bin.*32' check "${EXEC[@]}"
    fails_alone status 'status 7' check "${EXEC[@]}"
    echo '{op: ElementwiseBinary, shape: [1, 13]}' >row.yaml
    exits 0 run row.yaml
    cp opsrun-out/row/d.npy misshapen.npy
    fails_alone misshapen '\[1, ?13\]' check "${EXEC[@]}"
}

@test "a program without sound times fails bench, and needs none for run" {
    fails_alone untimed 'timing\.json' bench "${EXEC[@]}"
    fails_alone bad-times 'timing\.json' bench "${EXEC[@]}"
    FAULT=untimed exits 0 run three.yaml "${EXEC[@]}" --json
    assert_json '.cases[1].timing' null
}

@test "a program's background child is ended with it" {
    FAULT=background exits 0 check three.yaml "${EXEC[@]}" --timeout 10
    assert [ -s pid ]
    assert_nothing_left
}

@test "a dump made from a bundle is judged by --got" {
    exits 0 run add.yaml --set N=126 --bundle --out golden
    mkdir in out
    cp golden/*/inputs/*.bin in
    ./add_program 126 2 -0.5
    exits 0 check add.yaml --set N=126 --got out
    truncate -s 480 out/d.bin
    truncate -s 504 out/d.bin
    exits 1 check add.yaml --set N=126 --got out --json
    assert_error 0 'last 6 of 126'
}

@test "a process that opsrun inherited is not taken for the kernel's" {
    small_case >a.yaml
    run -1 bash -c 'sleep 30 >/dev/null 2>&1 3>&- & echo $! >pid; exec opsrun check a.yaml --exec false'
    kill "$(cat pid)"
}

@test "a dump beside a golden of the same name is not passed over" {
    small_case >a.yaml
    exits 0 run a.yaml --bundle --out bundle
    exits 0 check a.yaml --got bundle
    head -c 64 /dev/zero >bundle/a/r.bin
    exits 1 check a.yaml --got bundle
    assert_stderr 'r.bin differ'
}

@test "a dump above a golden's folder is not passed over" {
    echo '{op: Neg, shape: [8]}' | tee a.yaml >b.yaml
    exits 0 run a.yaml b.yaml --bundle --out bundle
    head -c 32 /dev/zero >bundle/y.bin
    exits 2 check a.yaml --got bundle
    assert_stderr 'both bundle/y.bin and bundle/a/y.npy'
    exits 2 check a.yaml b.yaml --got bundle
    rm bundle/a/y.*
    exits 1 check a.yaml --got bundle --json
    assert_json '.cases[0].outputs[0].comparison.mismatches' 8
}

@test "--got says when it reads what opsrun wrote" {
    echo '{op: Neg, shape: [8]}' >a.yaml
    exits 0 run a.yaml --bundle --out bundle
    for folder in bundle bundle/a; do
        exits 0 check a.yaml --got $folder
        assert_output --partial 'y from a file that opsrun wrote'
    done
    cp bundle/a/y.bin dump.bin
    cp dump.bin bundle/a/y.bin
    exits 0 check a.yaml --got bundle
    refute_output --partial 'opsrun wrote'
}

@test "a kernel that writes another layout than the declared one is told which" {
    echo '{op: ElementwiseBinary, shape: [32, 64], dtype: float32, outputs: [{format: FRACTAL_NZ}]}' >blocked.yaml
    run -1 opsrun check blocked.yaml --kernel add.so
    [[ $output == *"would match if read as ND"* ]]
}
