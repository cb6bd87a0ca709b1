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
  hooks.make_controller = controller_factory(nb::borrow(controller));
  hooks.given_controller = controller_name;
  return hooks;
}

std::string run(const fs::path& file, const std::optional<std::string>& text, const std::vector<std::string>& overrides,
                const Options& options, const fs::path& out, bool resume, bool overwrite,
                std::optional<std::int64_t> chunk, std::optional<std::pair<std::int64_t, std::int64_t>> shard,
                nb::handle controller, const std::string& controller_name, nb::handle warn) {
  using study::IfUsed;
  const IfUsed if_used = resume ? IfUsed::resume : overwrite ? IfUsed::overwrite : IfUsed::refuse;
  study::RunSettings settings{{file, text, overrides}, options, out, if_used, chunk};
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

/// Paths, since those carry bytes that are not UTF-8.
int execute(const std::vector<fs::path>& words, const std::vector<fs::path>& arguments) {
  const cli::Program program{
      {words.begin(), words.end()}, {arguments.begin(), arguments.end()}, controller_factory(nb::none())};
  const nb::gil_scoped_release released;
  return cli::execute(program);
}

}  // namespace

void bind_run(nb::module_& module) {
  module.def("run", &run, "file"_a, "text"_a.none(), "overrides"_a, "options"_a, "out"_a, "resume"_a, "overwrite"_a,
             "chunk"_a.none(), "shard"_a.none(), "controller"_a.none(), "controller_name"_a, "warn"_a);
  module.def("replay", &replay, "folder"_a, "world"_a, "out"_a, "overwrite"_a, "device"_a, "controller"_a.none(),
             "controller_name"_a, "warn"_a);
  module.def("execute", &execute, "words"_a, "arguments"_a);
}

}  // namespace droves::python
