#!/usr/bin/env bash
# Runs the command it is given, then commits the fault named by $FAULT if the output has 13 elements.
set -euo pipefail
"$@"
out=${*: -1}/out
[[ $(stat -c %s "$out/d.bin") == 52 ]] || exit 0

case $FAULT in
missing) rm "$out/d.bin" ;;
short) truncate -s 32 "$out/d.bin" ;;
misshapen) rm "$out/d.bin" && cp misshapen.npy "$out/d.npy" ;;
untimed) rm "$out/timing.json" ;;
bad-times) echo '{"samples_ns": [-1, "soon"]}' >"$out/timing.json" ;;
known-times) echo '{"samples_ns": [300, 100, 200], "device": "NPU 0"}' >"$out/timing.json" ;;
status) exit 7 ;;
background | hang)
    sleep 30 &
    echo $! >pid
    [[ $FAULT == background ]] || wait
    ;;
esac
