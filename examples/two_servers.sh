#!/usr/bin/env bash
# Runs a service and two game servers, each a process of its own. Takes the folder of the programs.
set -euo pipefail

bin=${1:?Usage: two_servers.sh BIN}
scratch=$(mktemp -d)
mkfifo "$scratch/out"
"$bin/worldkeep" serve --data "$scratch/data" --listen 127.0.0.1:0 >"$scratch/out" 2>"$scratch/log" &
pids=($!)
trap 'kill "${pids[@]}" 2>/dev/null; wait; rm -r "$scratch"' EXIT
read -r serving <"$scratch/out" || { cat "$scratch/log" >&2 && exit 1; }

echo "Two game servers share one world, and a sheep grazes from one to the other:"
for side in west east; do
  "$bin/example-game-server" "${serving##* }" $side &
  pids+=($!)
done
wait "${pids[1]}"
wait "${pids[2]}"
pids=("${pids[0]}")
