#!/usr/bin/env bash
# Runs the C++ tests under AddressSanitizer and UBSan, and the threaded team under ThreadSanitizer.
source "$(dirname "$0")/environment.sh"

install_packages catch2

# Under sanitizers GCC warns falsely of uninitialised values in its own library.
configure build-address -DDROVES_SANITIZE=address,undefined "${sanitized_options[@]}" \
  -DCMAKE_CXX_FLAGS_NONE=-Wno-maybe-uninitialized
build build-address
LSAN_OPTIONS="suppressions=$PWD/tests/leak_suppressions.txt" \
  with_fixed_addresses ctest --test-dir build-address --parallel "$(nproc)" --output-on-failure --no-tests=error

configure build -DDROVES_TESTS=ON
build build --target race_tests
# Version 2 of Catch2 counts a filter that matches nothing as a success.
[[ $(with_fixed_addresses build/race_tests --list-tags) == *"[threaded]"* ]] || fail "no test is tagged [threaded]"
TSAN_OPTIONS="halt_on_error=1 ${TSAN_OPTIONS:-}" with_fixed_addresses build/race_tests "[threaded]"
