#!/usr/bin/env bash
# A command for --exec. It reads the case with jq, runs PROGRAM, and reports the times that PROGRAM prints.
#
#     cc -O2 examples/add_program.c -o add_program
#     opsrun check examples/add.yaml --exec 'examples/add_exec.sh add_program'
set -euo pipefail
program=$(realpath "${1:?usage: add_exec.sh PROGRAM FOLDER}")
cd "${2:?opsrun appends the folder}"

arguments=$(jq -r '"\(reduce .outputs[0].shape[] as $size (1; . * $size)) \(.attrs.alpha) \(.attrs.gamma)"' case.json)
read -r count alpha gamma <<<"$arguments"

"$program" "$count" "$alpha" "$gamma" | jq --slurp '{samples_ns: ., device: "example add"}' >out/timing.json
