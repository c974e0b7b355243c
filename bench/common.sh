# shellcheck shell=bash
# Defines the functions that the benchmarks share. The working directory must be the root of the repository.

scripts/setup bench
scripts/build > /dev/null
work_directory=$(mktemp -d)
trap 'rm -rf "$work_directory"' EXIT

# Compiles the benchmark model MODEL at size N, and sets the array `project_arguments` to the arguments that open it.
# Usage: prepare_model MODEL N
prepare_model() {
  sed "s/@N@/$2/" "bench/models/$1/search.cord.in" > "$work_directory/size.cord"
  project_arguments=("bench/models/$1" -D "N=$2" --script "$work_directory/size.cord" --script bench/models/machines.cord)
  build/cordon lint "${project_arguments[@]}" --quiet
}

# Runs a command RUNS times. Sets `seconds` to the minimum wall time, and `kilobytes` and `output` to the peak memory
# and the standard output of the last run.
measure_command() {
  local run start elapsed min_elapsed=
  for ((run = 0; run < ${RUNS:-3}; ++run)); do
    start=$(date +%s%N)
    output=$(command time -q -f %M -o "$work_directory/peak" "$@") || return
    elapsed=$(($(date +%s%N) - start))
    [[ -n $min_elapsed && $min_elapsed -le $elapsed ]] || min_elapsed=$elapsed
  done
  # shellcheck disable=SC2034
  seconds=$(format_ratio "$min_elapsed" 1e9 %.3f) kilobytes=$(< "$work_directory/peak")
}

# Prints the first number with the key $1 in the JSON summary that `output` holds.
get_summary_field() { grep -o "\"$1\":[0-9]*" <<< "$output" | head -1 | cut -d: -f2; }

# Prints $1 divided by $2, in the printf format $3.
format_ratio() { awk -v a="$1" -v b="$2" -v format="${3:-%.1f}" 'BEGIN { printf format, a / b }'; }
