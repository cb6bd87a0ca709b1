#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "cli/program.hpp"
#include "python/bind_controller.hpp"
#include "python/bindings.hpp"
#include "study/run.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

namespace fs = std::filesystem;

/// `warn` must outlive them.
study::Hooks hooks_for(nb::handle controller, const std::string& controller_name, nb::handle warn) {
  study::Hooks hooks;
  // Python handles Ctrl-C only when asked to.
  hooks.progress = [](double /*share*/) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  hooks.warn = [warn](const std::string& message) {
    const nb::gil_scoped_acquire gil;
    warn(nb::bytes(message.data(), message.size()));
  };
  hooks.plugins = {controller_factory(nb::borrow(controller)), make_functions};
  hooks.given_controller = controller_name;
  return hooks;
}

std::string run(const fs::path& file, const std::optional<std::string>& text, const std::vector<std::string>& overrides,
                const Options& options, const fs::path& out, study::IfUsed if_used,
                const std::optional<std::string>& until, std::optional<std::int64_t> most_worlds,
                std::optional<std::int64_t> chunk, std::optional<std::pair<std::int64_t, std::int64_t>> shard,
                nb::handle controller, const std::string& controller_name, nb::handle warn) {
  study::RunSettings settings{{file, text, overrides}, options, out, if_used, chunk};
  if (until) settings.until = study::Precise::parse(*until, "until");
  settings.most_worlds = most_worlds.value_or(settings.most_worlds);
  if (shard) settings.shard = {shard->first, shard->second};
  const study::Hooks hooks = hooks_for(controller, controller_name, warn);
  const nb::gil_scoped_release released;
  return study::run(settings, hooks).summary;
}

std::string replay(const fs::path& folder, std::int64_t world, const fs::path& out, bool overwrite,
                   const std::string& device, nb::handle controller, const std::string& controller_name,
                   nb::handle warn) {
  const study::Hooks hooks = hooks_for(controller, controller_name, warn);
  const nb::gil_scoped_release released;
  return study::replay({folder, world, out, overwrite, device}, hooks).summary;
}

std::string compare(const fs::path& a, const fs::path& b, const fs::path& out, bool overwrite, int threads,
                    nb::handle warn) {
  const study::Hooks hooks = hooks_for(nb::none(), "", warn);
  const nb::gil_scoped_release released;
  return study::compare({a, b, out, overwrite, threads}, hooks).summary;
}

/// Paths, since those carry bytes that are not UTF-8.
int execute(const std::vector<fs::path>& words, const std::vector<fs::path>& arguments) {
  const cli::Program program{{words.begin(), words.end()},
                             {arguments.begin(), arguments.end()},
                             {controller_factory(nb::none()), make_functions}};
  const nb::gil_scoped_release released;
  return cli::execute(program);
}

}  // namespace

void bind_run(nb::module_& module) {
  nb::enum_<study::IfUsed>(module, "IfUsed")
      .value("refuse", study::IfUsed::refuse)
      .value("resume", study::IfUsed::resume)
      .value("overwrite", study::IfUsed::overwrite)
      .value("grow", study::IfUsed::grow);
  module.def("compare", &compare, "a"_a, "b"_a, "out"_a, "overwrite"_a, "threads"_a, "warn"_a);
  module.def("run", &run, "file"_a, "text"_a.none(), "overrides"_a, "options"_a, "out"_a, "if_used"_a, "until"_a.none(),
             "most_worlds"_a.none(), "chunk"_a.none(), "shard"_a.none(), "controller"_a.none(), "controller_name"_a,
             "warn"_a);
  module.def("replay", &replay, "folder"_a, "world"_a, "out"_a, "overwrite"_a, "device"_a, "controller"_a.none(),
             "controller_name"_a, "warn"_a);
  module.def("execute", &execute, "words"_a, "arguments"_a);
}

}  // namespace droves::python
