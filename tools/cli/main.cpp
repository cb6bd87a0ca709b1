#include <ctime>
#include <exception>
#include <iostream>

#include "droves/error.hpp"
#include "tools/cli/arguments.hpp"

namespace {

enum ExitCode { done = 0, failure = 1, bad_input = 2 };

ExitCode fail(ExitCode code, const char* message) {
  std::cerr << "error: " << message << '\n';
  return code;
}

}  // namespace

int main(int argc, char** argv) {
  // The processor time spent so far stands for the loading of the program, which no clock of ours saw.
  const droves::rollout::Stopwatch since_process_start(static_cast<double>(std::clock()) / CLOCKS_PER_SEC);
  try {
    droves::cli::dispatch(argc, argv, since_process_start);
  } catch (const droves::InputError& error) {
    return fail(bad_input, error.what());
  } catch (const std::exception& error) {
    return fail(failure, error.what());
  }
  return std::cout.flush() ? done : fail(failure, "cannot write to standard output");
}
