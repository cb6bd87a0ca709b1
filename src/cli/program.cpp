#include "cli/program.hpp"

#include <csignal>
#include <exception>
#include <iostream>

#include "cli/arguments.hpp"
#include "cli/notes.hpp"
#include "droves/error.hpp"
#include "study/ranks.hpp"

namespace droves::cli {
namespace {

enum ExitCode { done = 0, failure = 1, bad_input = 2 };

ExitCode fail(ExitCode code, const char* message) {
  if (study::speaks_for_ranks()) std::cerr << "error: " + std::string(message) + '\n';
  return code;
}

}  // namespace

int execute(const Program& program) {
  std::signal(SIGXFSZ, SIG_IGN);  // so that a limit on the size of files is an error like a full disk
  try {
    dispatch(program);
  } catch (const Interrupted& stop) {
    fail(failure, stop.what());
    // A shell stops its own loop only if the signal is what ends the process.
    std::signal(stop.signal, SIG_DFL);
    std::raise(stop.signal);
    return failure;
  } catch (const InputError& error) {
    return fail(bad_input, error.what());
  } catch (const std::bad_alloc&) {
    return fail(failure, "out of memory");
  } catch (const std::exception& error) {
    return fail(failure, error.what());
  }
  return std::cout.flush() ? done : fail(failure, "cannot write to standard output");
}

}  // namespace droves::cli
