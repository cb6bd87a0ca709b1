#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "base/load_log.hpp"
#include "droves/inspect.hpp"
#include "machine/installation.hpp"
#include "python/bindings.hpp"

namespace droves::python {

void bind_inspect(nanobind::module_& module) {
  using std::filesystem::path;
  module.def(
      "inspect", [](const path& file) { return inspect(file, ReportFormat::json); }, without_gil);
  module.def(
      "starter_config", [](const path& model) { return starter_config(model, std::nullopt).text; }, without_gil);
  module.def("examples_folder", &examples_folder);
  module.def("with_file_hashes", [](const nanobind::callable& load) {
    LoadLog log;  // NOLINT(misc-const-correctness): the readers write into it
    const nanobind::object loaded = load();
    std::vector<std::pair<path, std::uint64_t>> hashes;
    hashes.reserve(log.files.size());
    for (const InputFile& file : log.files) hashes.emplace_back(file.path, file.hash);
    return std::pair(loaded, hashes);
  });
}

}  // namespace droves::python
