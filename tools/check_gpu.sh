#!/usr/bin/env bash
# On a machine with a GPU: runs the tests, compute-sanitizer and the benchmarks.
#
#   tools/check_gpu.sh [BUILD [PART]...]
#
# BUILD is a finished build with the tests and the Python module, which may come from another machine. Without it, one
# is made. The parts are `tests`, `memory`, `races` and `bench`; the default is all of them.
source "$(dirname "$0")/environment.sh"

folder=${1:-build}
if (($# == 0)); then
  install_packages catch2 git
  install_python_group test
  install_browser
  configure build "${development_options[@]}"
  build build
fi
parts=("${@:2}")
((${#parts[@]})) || parts=(tests memory races bench)

export DROVES_REQUIRE_GPU=1 DROVES_SOURCE=$PWD DROVES_SHARED=${DROVES_SHARED:-../shared}
export PYTHONPATH=$folder/python${PYTHONPATH:+:$PYTHONPATH}

part_tests() {
  "$folder/step_tests"
  "$folder/c_api_tests"
  python3 -m pytest -q
}

# The tests tagged [large] would take too long here, and the threaded team does not use the GPU.
part_memory() {
  compute-sanitizer --error-exitcode 1 --tool memcheck "$folder/step_tests" "~[large]~[threaded]"
}

# Those tagged [kernels] go through every kernel on a few worlds.
part_races() {
  local tool
  for tool in racecheck synccheck; do
    compute-sanitizer --error-exitcode 1 --tool "$tool" "$folder/step_tests" "[kernels]"
  done
}

part_bench() {
  local config
  for config in configs/{quadruped,humanoid,arm,rough,pick,stack}.yaml "$DROVES_SHARED"/scenes/*.yaml; do
    [[ -f $config ]] || continue
    echo "$config"
    "$folder/droves" bench "$config" --device cuda --set duration=1 --worlds 4096 --worlds 262144
  done
  echo configs/pile.yaml
  "$folder/droves" bench configs/pile.yaml --device cuda --set duration=1 --worlds 4096
  if [[ -f $DROVES_SHARED/scenes/g1.yaml ]]; then "$folder/mass_solve_benchmark" "$DROVES_SHARED/scenes/g1.yaml"; fi
}

for part in "${parts[@]}"; do
  declare -F "part_$part" >/dev/null || fail "there is no part \"$part\""
  "part_$part"
done
