#pragma once

#include <stdexcept>
#include <string>
#include <vector>

/// What the commands tell the user on standard error, which leaves standard output to results.
namespace droves::cli {

/// A signal has asked the process to stop.
struct Interrupted : std::runtime_error {
  Interrupted(int number, const std::string& message) : std::runtime_error(message), signal(number) {}
  int signal;
};

void note_warning(const std::string& warning);
void note_warnings(const std::vector<std::string>& warnings);
/// Says which device was taken, and why if `auto` was asked for and found no GPU.
void note_device(const std::string& taken, const std::string& asked);

}  // namespace droves::cli
