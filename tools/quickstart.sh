#!/usr/bin/env bash
# Installs what is missing, builds build/droves and runs the quadruped. Arguments go to `droves run`.
source "$(dirname "$0")/environment.sh"

install_packages python3-dev python3-venv # for `pip install .`, which the README goes on with

# The step takes minutes to compile for each kind of processor and GPU, so a first build is for this machine alone.
options=()
if [[ ! -f build/CMakeCache.txt ]]; then
  options=(-DDROVES_THIS_CPU=ON -DDROVES_CUDA=OFF)
fi
if [[ -n ${CUDAARCHS:-} ]] || nvidia-smi --list-gpus &>/dev/null; then
  export CUDAARCHS=${CUDAARCHS:-native}
  options+=(-DDROVES_CUDA=ON)
else
  echo "No GPU is in sight. To build for one all the same, set CUDAARCHS, as to 90."
fi
configure build "${options[@]}"
build build --target droves_cli
build/droves run configs/quadruped.yaml --out results --overwrite "$@"
