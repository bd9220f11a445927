# Each test runs in its own empty folder, with the built opsrun on PATH.
bats_require_minimum_version 1.5.0
bats_load_library bats-support
bats_load_library bats-assert

ROOT=$(realpath "$BATS_TEST_DIRNAME/../..")
PATH=$(cd "$ROOT" && realpath "${BUILD:-build}"):$PATH

setup() {
    cd "$BATS_TEST_TMPDIR" || return
}

# Runs opsrun, expecting the given exit code, and keeps its two streams apart.
exits() {
    run --separate-stderr "-$1" opsrun "${@:2}"
}

assert_stderr() {
    [[ ${stderr?} == *"$1"* ]] || fail "standard error lacks '$1': $stderr"
}

# Checks a jq filter's compact output on the last command's standard output.
assert_json() {
    assert_equal "$(jq -c "$1" <<<"${output?}")" "$2"
}

small_case() {
    echo "{op: Qr, shape: [6, 4]${1:+, $1}}"
}
