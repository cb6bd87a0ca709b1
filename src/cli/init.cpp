#include <cerrno>
#include <cstring>
#include <fstream>
#include <iostream>

#include "base/shell.hpp"
#include "cli/commands.hpp"
#include "cli/notes.hpp"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

void check_destination(const fs::path& file, const InitArguments& arguments) {
  std::error_code ignored;
  if (fs::is_directory(file, ignored) || !file.has_filename()) {
    throw InputError(file.string() + " is a folder; --out takes the name of a file");
  }
  if (fs::equivalent(file, arguments.model.file, ignored)) throw InputError(file.string() + " is the model itself");
  if (!arguments.overwrite && fs::exists(file, ignored)) {
    throw InputError(file.string() + " already exists; pass --overwrite to replace it, or --out for another name");
  }
}

/// Of `arm.urdf.xacro` both endings go.
fs::path default_name(const fs::path& model) {
  const fs::path stem = model.stem();
  return (stem.extension() == ".urdf" ? stem.stem() : stem).string() + ".yaml";
}

void write_file(const fs::path& file, const std::string& text) {
  std::error_code reported_on_opening;
  fs::create_directories(file.parent_path(), reported_on_opening);
  std::ofstream stream(file);
  if (!stream) throw InputError("cannot write " + file.string() + ": " + std::strerror(errno));
  if (!(stream << text).flush())
    throw std::runtime_error("cannot write " + file.string() + ": " + std::strerror(errno));
}

}  // namespace

void init(const InitArguments& arguments) {
  const ModelArguments& model = arguments.model;
  const bool to_standard_output = arguments.out == "-";
  const fs::path file = arguments.out.empty() ? default_name(model.file) : arguments.out;
  const auto folder = to_standard_output ? std::nullopt : std::optional(fs::absolute(file).parent_path());
  const StarterConfig config = starter_config(model.file, folder, model.options);
  if (!to_standard_output) check_destination(file, arguments);
  note_warnings(config.warnings);
  if (to_standard_output) {
    std::cout << config.text;
    return;
  }
  write_file(file, config.text);
  std::cout << "Wrote " << file.string() << ". Run it with:\n  droves run " << shell_word(file.string())
            << " --out results\n";
}

void convert(const InitArguments& arguments) {
  note_warnings(droves::convert(arguments.model.file, arguments.out, arguments.overwrite, arguments.model.options));
  const std::string config = arguments.out / "config.yaml";
  std::cout << "Wrote " << config << " and its files. Run it with:\n  droves run " << shell_word(config)
            << " --out results\n";
}

}  // namespace droves::cli
