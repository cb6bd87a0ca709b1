#!/usr/bin/env bash
# Fuzzes the readers of files with libFuzzer, under AddressSanitizer and UBSan.
#
#   tools/fuzz.sh [SECONDS [READER]...]
#
# The default is 600 seconds for each of all readers. Corpora, logs and the inputs that failed go to build-fuzz/READER.
source "$(dirname "$0")/environment.sh"

seconds=${1:-600}
readers=("${@:2}")
((${#readers[@]})) || readers=(urdf model config csv mesh heights onnx state old_state results)

install_packages catch2 "clang-$llvm" "libclang-rt-$llvm-dev" "libomp-$llvm-dev"
CXX=clang++-$llvm configure build-fuzz -DDROVES_SANITIZE=fuzzer-no-link,address,undefined "${sanitized_options[@]}"
build build-fuzz --target fuzz

fuzz() {
  local folder=build-fuzz/$1 verdict=clean
  mkdir -p "$folder/corpus"
  DROVES_READER=$1 LSAN_OPTIONS="suppressions=$PWD/tests/leak_suppressions.txt" \
    with_fixed_addresses build-fuzz/fuzz "$folder/corpus" "-max_total_time=$seconds" -timeout=60 -rss_limit_mb=6000 \
    -dict=tests/fuzz/words.dict "-artifact_prefix=$folder/" -print_final_stats=1 &>"$folder/log" ||
    verdict="FAILED, see $folder/log"
  echo "$1: $(sed -n 's/^stat::number_of_executed_units: *//p' "$folder/log") inputs, $verdict"
  [[ $verdict == clean ]]
}

export seconds
export -f fuzz with_fixed_addresses
# shellcheck disable=SC2016
printf '%s\n' "${readers[@]}" | xargs --max-procs "$(nproc)" --max-args 1 bash -c 'fuzz "$0"'
