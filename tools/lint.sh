#!/usr/bin/env bash
# Checks the layout of the C, C++, CUDA and Python code, and runs clang-tidy, ruff, mypy and shellcheck.
source "$(dirname "$0")/environment.sh"

sources() {
  git ls-files -z --cached --others --exclude-standard "$@"
}

install_packages catch2 "clang-format-$llvm" "clang-tidy-$llvm" git "libomp-$llvm-dev" shellcheck "${mpi_packages[@]}"
install_python_group test
install_python_group lint

sources '*.c' '*.h' '*.cpp' '*.hpp' '*.cu' '*.cuh' | xargs -0 "clang-format-$llvm" --dry-run --Werror
sources '*.sh' .ci/run | xargs -0 shellcheck --external-sources --source-path=SCRIPTDIR
ruff check
ruff format --check
mypy

# Only configured, for its list of compile commands, of which Clang cannot read nvcc's. Each target's files are checked
# as one, since most of the time goes to the libraries' headers. The analyser follows such includes only under a path
# that has "UnifiedSource" in it.
folder=build-lint/UnifiedSource
configure "$folder" "${development_options[@]}"
sed -i -E 's/ -m(move-max|store-max|stringop-strategy)=[a-z_0-9]+//g' "$folder/compile_commands.json" # GCC's own
cp tests/.clang-tidy "$folder/tests/"
"run-clang-tidy-$llvm" -quiet -p "$folder" -extra-arg=-Wno-unknown-warning-option \
  "^$PWD/($folder/)?(src|tests|tools)/(?!.*(nanobind|usage_example)).*\.c(pp|xx)$"

# The examples are projects of their own, so they are not in that list.
"clang-tidy-$llvm" --quiet tools/examples/*/*.c -- -std=c99 -Isrc
"clang-tidy-$llvm" --quiet tools/examples/cpp/*.cpp -- -std=c++20 -Isrc
