#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "cli/program.hpp"
#include "droves/inspect.hpp"
#include "droves/simulator.hpp"
#include "study/run.hpp"

namespace droves::cli {

struct BenchArguments {
  study::ConfigSource source;
  Options options;
  std::vector<std::int64_t> world_counts;  ///< empty for the config's
  std::optional<int> repeats;
  bool json = false;

  bool scaling = false;
  std::vector<std::string> over;  ///< empty for all that can be measured
  int seconds = 30;
  std::string launcher = "mpirun";
  bool as_rank = false;  ///< this is one of the ranks that `scaling` starts
};

/// What the commands that take a model are told.
struct ModelArguments {
  std::filesystem::path file;
  ModelOptions options;
};

struct InspectArguments {
  ModelArguments model;
  bool json = false;
};

struct InitArguments {
  ModelArguments model;
  std::filesystem::path out;  ///< empty for the model's name in the working folder, `-` for standard output
  bool overwrite = false;
};

struct ExamplesArguments {
  std::filesystem::path folder = ".";
  bool overwrite = false;
};

void info(bool json);
void examples(const ExamplesArguments& arguments);
void inspect(const InspectArguments& arguments);
void init(const InitArguments& arguments);
/// `out` is a folder.
void convert(const InitArguments& arguments);
void run(const study::RunSettings& settings, bool quiet, const Program& program);
void merge(const study::MergeSettings& settings, bool quiet, const Program& program);
void compare(const study::CompareSettings& settings, bool quiet, const Program& program);
/// `video` may be empty.
void replay(const study::ReplaySettings& settings, const std::filesystem::path& video, bool quiet,
            const Program& program);
void bench(const BenchArguments& arguments, const Program& program);

/// Becomes `python -m droves` with the same arguments. `needer` is what needs that, and `package` what pip should
/// install.
[[noreturn]] void become_python(const Program& program, const std::string& needer, const std::string& package);
/// Hooks that print warnings, and provide for controllers in Python.
study::Hooks plain_hooks(const Program& program);

}  // namespace droves::cli
