#!/usr/bin/env bash
# Installs what is missing, builds everything, and runs the C++ and the Python tests. Arguments go to pytest.
source "$(dirname "$0")/environment.sh"

install_packages catch2 git pkg-config "${mpi_packages[@]}" # rsl_rl cannot be imported without git
install_python_group test
python -m pip install --quiet --no-deps --group model-files
install_browser
configure build -DDROVES_CUDA=ON -DDROVES_THIS_CPU=OFF "${development_options[@]}"
build build
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error
DROVES_REQUIRE_MPI=1 PYTHONPATH="$PWD/build/python" python -m pytest "$@"
