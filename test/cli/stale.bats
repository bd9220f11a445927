#!/usr/bin/env bats
# What an earlier run left under --out.
load common

assert_files() {
    assert_equal "$(find "$1" -type f -printf '%P\n' | LC_ALL=C sort | xargs)" "$2"
}

# A case whose result is -1, a dump that is wrong for it, and one that is right.
write_neg() {
    echo '{name: a, op: Neg, inputs: [{value: [1], dtype: float32}]}' >a.yaml
    mkdir wrong right
    printf '\0\0\0\0' >wrong/y.bin
    printf '\0\0\200\277' >right/y.bin
}

@test "a run over a bundle leaves only its own outputs and the user's files" {
    write_neg
    exits 0 run a.yaml --bundle
    cp opsrun-out/a/y.npy opsrun-out/a/mine.npy
    cp -p opsrun-out/a/y.bin opsrun-out/a/backup.bin
    touch opsrun-out/a/notes.txt
    exits 0 run a.yaml --seed 5
    assert_files opsrun-out/a 'backup.bin mine.npy notes.txt y.npy'
    assert [ ! -e opsrun-out/a/inputs ]
}

@test "a dump that was copied into a bundle stays, right or wrong, and is pointed out" {
    write_neg
    for dump in wrong right; do
        exits 0 run a.yaml --bundle
        cp $dump/y.bin opsrun-out/a
        exits 0 run a.yaml
        assert_output --partial "kept 'a/y.bin'"
        assert_files opsrun-out/a 'y.bin y.npy'
        cmp $dump/y.bin opsrun-out/a/y.bin
    done
}

@test "a file that the case reads stays" {
    write_neg
    exits 0 run a.yaml --bundle
    echo '{name: a, op: Abs, inputs: [opsrun-out/a/inputs/x.npy]}' >b.yaml
    exits 0 run b.yaml
    assert_files opsrun-out/a 'inputs/x.npy y.npy'
}

@test "outputs that a case no longer has go" {
    echo '{name: a, op: Split, inputs: {x: {shape: [8]}}, attrs: {split_dim: 0, num_split: 4}}' >a.yaml
    exits 0 run a.yaml
    assert_files opsrun-out/a 'y0.npy y1.npy y2.npy y3.npy'
    sed -i 's/num_split: 4/num_split: 2/' a.yaml
    exits 0 run a.yaml
    assert_files opsrun-out/a 'y0.npy y1.npy'
}

@test "a case that ends before it saves keeps no earlier output" {
    write_neg
    echo '{name: a, op: Neg, shape: [1], oops: 1}' >invalid.yaml
    for ending in '2 invalid.yaml' '3 a.yaml --max-memory 1' '1 a.yaml --exec false'; do
        exits 0 run a.yaml --bundle
        read -ra words <<<"$ending"
        exits "${words[0]}" run "${words[@]:1}"
        assert [ ! -e opsrun-out/a ]
    done
}

@test "a mistyped path, and another command, cost no output" {
    write_neg
    exits 0 run a.yaml
    exits 2 run typo/a.yaml
    exits 0 check a.yaml
    exits 0 bench a.yaml --time 0.001
    assert_files opsrun-out/a y.npy
}

@test "a bundle is known after a filtered run, and so is a copy of it" {
    printf -- '- {name: %s, op: Neg, shape: [3]}\n' a b >two.yaml
    exits 0 run two.yaml --bundle --out first
    cp -r first copy
    echo dump >copy/b/y.bin
    for out in first copy; do
        exits 0 run two.yaml --filter a --out $out
        assert_files $out/b 'case.yaml inputs/x.bin inputs/x.npy y.bin y.npy'
        exits 0 run two.yaml --filter b --out $out
        assert_files $out/a y.npy
    done
    assert_files first/b y.npy
    assert_files copy/b 'y.bin y.npy'
}

@test "nothing is removed through a link" {
    write_neg
    exits 0 run a.yaml --bundle
    mv opsrun-out/a/inputs elsewhere
    ln -s ../../elsewhere opsrun-out/a/inputs
    exits 0 run a.yaml
    assert_files elsewhere 'x.bin x.npy'
}

@test "failed/ goes when the case passes, and goldens stay" {
    write_neg
    exits 0 run a.yaml
    exits 1 check a.yaml --got wrong
    assert_files opsrun-out/a/failed 'case.yaml got/y.npy inputs/x.npy want/y.npy'
    exits 0 check a.yaml --got right
    assert [ ! -e opsrun-out/a/failed ]
    assert_files opsrun-out/a y.npy
}

@test "failed/ holds one failure" {
    write_neg
    echo '{name: a, op: Add, inputs: [{value: [1], dtype: float32}, {value: [1], dtype: float32}]}' >add.yaml
    exits 1 check add.yaml --exec "sh -c 'cp wrong/y.bin \"\$0/out\"'"
    assert_files opsrun-out/a/failed 'case.yaml got/y.npy inputs/x1.npy inputs/x2.npy want/y.npy'
    exits 1 check a.yaml --exec false
    assert_files opsrun-out/a/failed 'case.yaml inputs/x.npy want/y.npy'
}

@test "a --got folder inside failed/ outlasts a pass" {
    write_neg
    exits 1 check a.yaml --got wrong
    exits 0 check a.yaml --got opsrun-out/a/failed/want
    assert_files opsrun-out/a/failed want/y.npy
}
