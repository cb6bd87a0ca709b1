#include <algorithm>
#include <iostream>

#include "base/file.hpp"
#include "base/shell.hpp"
#include "cli/commands.hpp"
#include "droves/error.hpp"
#include "machine/installation.hpp"

namespace droves::cli {
namespace {

namespace fs = std::filesystem;

std::vector<fs::path> files_under(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    const bool is_cache = entry.path().parent_path().filename() == "__pycache__";  // pip compiles what it installs
    if (entry.is_regular_file() && !is_cache) files.push_back(entry.path().lexically_relative(folder));
  }
  std::ranges::sort(files);
  return files;
}

bool would_lose(const fs::path& file, const fs::path& replacement) {
  std::error_code absent;
  if (!fs::exists(file, absent)) return false;
  return fs::file_size(file, absent) != fs::file_size(replacement) || read_file(file, {}) != read_file(replacement, {});
}

void expect_folders_above(const fs::path& file) {
  std::error_code absent;
  for (fs::path above = file.parent_path(); above.has_relative_path(); above = above.parent_path()) {
    if (fs::exists(above, absent) && !fs::is_directory(above, absent))
      throw InputError(above.string() + " is not a folder");
  }
}

void copy_example(const fs::path& from, const fs::path& to) {
  std::error_code error;
  if (fs::equivalent(from, to, error)) return;
  fs::create_directories(to.parent_path(), error);
  if (!error) fs::copy_file(from, to, fs::copy_options::overwrite_existing, error);
  if (!error) fs::permissions(to, fs::perms::owner_write, fs::perm_options::add, error);
  if (error) throw std::runtime_error("cannot write " + to.string() + ": " + error.message());
}

}  // namespace

void examples(const ExamplesArguments& arguments) {
  const fs::path source = examples_folder();
  if (source.empty()) throw std::runtime_error("the examples are missing from this installation of droves");
  const fs::path& folder = arguments.folder;
  if (folder.empty()) throw InputError("the name of the folder is empty");

  const std::vector<fs::path> files = files_under(source);
  for (const fs::path& file : files) {
    expect_folders_above(folder / file);
    if (arguments.overwrite || !would_lose(folder / file, source / file)) continue;
    throw InputError((folder / file).lexically_normal().string() +
                     " differs from the example of that name; pass --overwrite to replace it, or name another folder");
  }
  for (const fs::path& file : files) copy_example(source / file, folder / file);
  const fs::path first = (folder / "configs/quadruped.yaml").lexically_normal();
  std::cout << "Wrote " << files.size() << " files under configs, models and tools. Start with:\n  droves run "
            << shell_word(first.string()) << " --out results\n";
}

}  // namespace droves::cli
