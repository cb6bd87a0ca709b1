#include <ctime>
#include <filesystem>

#include "cli/program.hpp"

int main(int argc, char** argv) {
  std::error_code ignored;
  // The processor time spent so far stands for the loading of the program, which no clock of ours saw.
  return droves::cli::execute({.words = {std::filesystem::read_symlink("/proc/self/exe", ignored)},
                               .arguments = {argv + 1, argv + argc},
                               .since_start = droves::Stopwatch(static_cast<double>(std::clock()) / CLOCKS_PER_SEC)});
}
