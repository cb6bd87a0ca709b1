#!/usr/bin/env bash
# Checks that `pip install .` gives a working module and command in a fresh environment. Arguments go to pip.
source "$(dirname "$0")/environment.sh"

install_packages "${build_packages[@]}" python3-dev python3-venv
checkout=$PWD
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

python3 -m venv "$folder/environment"
"$folder/environment/bin/pip" install --quiet . "$@"

cd "$folder"
unset PYTHONPATH
PATH="$folder/environment/bin:$PATH"
droves run "$checkout/configs/quadruped.yaml" --out results --worlds 8
python - "$checkout/configs/quadruped.yaml" <<'PYTHON'
import importlib.metadata
import sys

import droves

sim = droves.Simulator(sys.argv[1], worlds=8)
sim.step(4)
assert sim.q.shape == (8, 19) and not any(sim.status)
assert importlib.metadata.version("droves") == droves.__version__
print("installed:", sim)
PYTHON
