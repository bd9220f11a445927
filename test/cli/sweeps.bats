#!/usr/bin/env bats
load common

tall() {
    cat <<'YAML'
name: tall
op: Qr
sweep: {M: [6, 9], T: [float16, float32]}
inputs:
  x: {shape: [M, 2*M - 10], dtype: $T}
YAML
}

@test "a sweep runs the product of its axes, with stable ids and folders" {
    tall >a.yaml
    exits 0 run a.yaml --json
    assert_json '[.cases[].id][:3]' '["tall[M=6,T=float16]","tall[M=6,T=float32]","tall[M=9,T=float16]"]'
    assert_json '.cases[2].outputs[0] | [.dtype, .shape, .file]' '["float16",[9,8],"tall-M9-Tfloat16/q.npy"]'
    exits 0 run a.yaml --json --filter 'tall[M=9,T=float32]'
    assert_json '.cases | length' 1
}

@test "--set replaces or adds an axis in the cases that use it" {
    tall >a.yaml
    echo '{op: Qr, shape: [K, -1]}' >b.yaml
    exits 0 run a.yaml b.yaml --set M=7 --set T=half --set K=1,2 --set s0=3 --json
    assert_json '[.cases[].id]' '["tall[M=7,T=half]","b[K=1,s0=3]","b[K=2,s0=3]"]'
    exits 2 run a.yaml --set Z=1
    assert_stderr 'no case uses Z'
    exits 2 run a.yaml --set M
}

@test "an axis that nothing uses is pointed out" {
    tall | sed 's/, dtype: .T//' >a.yaml
    exits 0 infer a.yaml --json
    assert_json '[.cases[].notes | length]' '[1,1,1,1]'
    assert_output --partial 'nothing uses the sweep axis T'
    echo '{op: Neg, inputs: [$''X], sweep: {X: [{shape: [N]}], N: [2]}}' >b.yaml
    exits 0 run b.yaml
    refute_output --partial 'nothing uses'
}

@test "a mode label is not a symbol" {
    echo '{op: Permutation, shape: [2], attrs: {modeA: [N], modeD: [N]}}' >a.yaml
    exits 2 run a.yaml --set N=1
}

@test "a value may be a whole shape" {
    echo '{op: Qr, shape: S}' >a.yaml
    exits 0 infer a.yaml --set 'S=[2,3],[4,4,N]' --json
    assert_json '[.cases[] | .id, .outputs[1].shape]' '["a[S=[2,3]]",[2,3],"a[S=[4,4,N]]",[4,"min(N, 4)","N"]]'
}

@test "a false binding costs only its own case, and names the numbers" {
    exits 2 infer "$ROOT/examples/symbolic.yaml" --set S=1,3,4 --filter 'add*' --json
    assert_json '[.cases[].status]' '["ok","invalid","ok"]'
    assert_stderr 'c [4] does not broadcast with a [3]'
}

@test "infer prints shapes and conditions, and writes nothing" {
    exits 0 infer "$ROOT/examples/symbolic.yaml"
    assert_output --partial 'q float32[B, M, min(M, N)], r float32[B, min(M, N), N]'
    assert_output --partial 'where S == 1 or S == 4'
    assert [ ! -e opsrun-out ]
}

@test "bad sweeps are refused" {
    tall >a.yaml
    exits 2 infer a.yaml --set "M=$(seq -s, 1001)" --set "T=$(seq -s, 100)"
    assert_stderr '100,000'
    exits 2 infer a.yaml --set M=6,6
    assert_stderr 'repeat no sweep value'
    tall | grep -v sweep >b.yaml
    exits 2 infer b.yaml
    assert_stderr 'T has no value'
}

@test "a file that a sweep names is safe from writes" {
    small_case >a.yaml
    exits 0 run a.yaml
    cat >b.yaml <<'YAML'
{op: Qr, sweep: {F: [opsrun-out/a/q.npy]}, inputs: [$F]}
YAML
    exits 2 run a.yaml b.yaml
    assert_stderr 'would replace a file'
}

@test "a range stands for its whole numbers, alone, in a list and in --set" {
    echo '{op: Abs, shape: [N], sweep: {N: 1..257}}' >a.yaml
    exits 0 infer a.yaml --json
    assert_json '[.cases[].inputs[0].shape[0]] == [range(1; 258)]' true
    exits 0 infer a.yaml --json --set N=0..1,9,4..4
    assert_json '[.cases[].id]' '["a[N=0]","a[N=1]","a[N=9]","a[N=4]"]'
    echo "{op: torch.softmax, shape: [2, 3], attrs: {dim: \$D}, sweep: {D: [-2..-0, 1]}}" >b.yaml
    exits 0 infer b.yaml --json
    assert_json '[.cases[].id]' '["b[D=-2]","b[D=-1]","b[D=0]","b[D=1]"]'
}

@test "a range in quotes is text, and a backward or huge one is refused" {
    echo '{op: Abs, shape: [2], sweep: {N: ["1..3", ../x.npy, 1..3.npy]}}' >a.yaml
    exits 0 infer a.yaml --json
    assert_json '[.cases[].id]' '["a[N=1..3]","a[N=../x.npy]","a[N=1..3.npy]"]'
    exits 2 infer a.yaml --set N=9..1
    assert_stderr 'the range 9..1 runs backward'
    exits 2 infer a.yaml --set N=1..9000000000000
    assert_stderr 'has 9000000000000 values'
    echo '{op: Abs, shape: [M, N], sweep: {M: 1..99999, N: 1..99999}}' >b.yaml
    exits 2 infer b.yaml --json
    assert_json '.cases[0].error | test("over the limit of 100,000 cases")' true
}
