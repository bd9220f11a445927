#!/usr/bin/env bats
load common

@test "SoC names select their architecture" {
    small_case >a.yaml
    for pair in Ascend910B2:2201 ascend910b:2201 ASCEND910B4-1:2201 Ascend910_9391:2201 ascend910:1001 \
        ascend310p:2002 Ascend310B4:3002 ascend610lite:3102 Ascend950PR_9599:3510 Ascend910_95:3510 dav_3510:3510; do
        exits 0 explain a.yaml --json --arch "${pair%:*}"
        assert_json '.cases[0].arch' "\"DAV_${pair#*:}\""
    done
}

@test "the ambiguous Ascend910B is refused with both readings" {
    small_case 'arch: Ascend910B' >a.yaml
    exits 2 explain a.yaml
    assert_stderr 'say DAV_1001 or DAV_2201'
    exits 0 explain a.yaml --arch DAV_1001
}

@test "explain gives the rule, its source and the way to AI Core, and writes nothing" {
    echo '{op: Histogram, shape: [9], dtype: float64}' >a.yaml
    exits 0 explain a.yaml
    assert_output --partial 'x is float64'
    assert_output --partial 'histogram.cpp'
    assert_output --partial 'cast x to float32 (lossy)'
    assert [ ! -e opsrun-out ]
}

@test "explain --arch all gives one entry per architecture" {
    echo '{op: Histogram, shape: [9]}' >a.yaml
    exits 0 explain a.yaml --arch all --json
    assert_json '[.cases[].core]' '["aicpu","aicore","aicore","aicpu","aicpu","aicore"]'
    assert_json '.cases[0].suggestion' '"run on DAV_2002, DAV_2201, DAV_3510"'
}

@test "a forced core is used, or the case is unsupported" {
    echo '{op: Histogram, shape: [9], core: aicore}' >h.yaml
    exits 0 explain h.yaml --core aicpu --json
    assert_json '.cases[0] | [.core, .kernel]' '["aicpu","Histogram"]'
    exits 3 explain h.yaml --arch DAV_1001
    small_case >q.yaml
    exits 3 run q.yaml --core aicore
    assert_stderr 'Qr has no AI Core kernel'
    echo '{op: ElementwiseBinary, shape: [9]}' >e.yaml
    exits 3 run e.yaml --core aicpu
}
