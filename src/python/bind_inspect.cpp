#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/string.h>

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
}

}  // namespace droves::python
