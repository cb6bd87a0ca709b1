#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "droves/env.hpp"
#include "python/bindings.hpp"
#include "scene/scene.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

/// The function must not refer to the Env but weakly, as Python cannot see a cycle that runs through C++.
void set_term(Env& env, std::string_view name, nb::callable function) {
  env.set_term(name, [function = std::move(function)](const Array& values) {
    const nb::gil_scoped_acquire gil;
    function(Array(values));
  });
}

}  // namespace

void bind_env(nb::module_& module) {
  using scene::CustomTerm;
  nb::class_<CustomTerm>(module, "CustomTerm")
      .def_ro("name", &CustomTerm::name)
      .def_prop_ro("role", &CustomTerm::role_name)
      .def_ro("file", &CustomTerm::file)
      .def_ro("function", &CustomTerm::function)
      .def_ro("arguments", &CustomTerm::arguments);
  nb::class_<Env::Clip>(module, "Clip")
      .def_ro("name", &Env::Clip::name)
      .def_ro("q", &Env::Clip::q)
      .def_ro("v", &Env::Clip::v);
  nb::class_<Env>(module, "Env")
      .def(nb::init<const Config&, const Options&>(), "config"_a, "options"_a, without_gil)
      .def("simulator", &Env::simulator, nb::rv_policy::reference_internal)
      .def_prop_ro("action_size", &Env::action_size, without_gil)
      .def_prop_ro("step_duration", &Env::step_duration, without_gil)
      .def_prop_ro("max_episode_steps", &Env::max_episode_steps, without_gil)
      .def_prop_ro("group_names", &Env::group_names, without_gil)
      .def_prop_ro("command_names", &Env::command_names, without_gil)
      .def_prop_ro("reward_names", &Env::reward_names, without_gil)
      .def_prop_ro("termination_names", &Env::termination_names, without_gil)
      .def("customs", [](Env& env) { return env.simulator().config().scene().task->customs; })
      .def("clips", &Env::clips, without_gil)
      .def("describe", &Env::describe, without_gil)
      .def("set_term", &set_term, "name"_a, "function"_a)
      .def("change", &Env::change, "overrides"_a, without_gil)
      .def("step", &Env::step, "actions"_a, without_gil)
      .def("observe", &Env::observe, without_gil)
      .def("observations", &Env::observations, "group"_a, without_gil)
      .def("final_observations", &Env::final_observations, "group"_a, without_gil)
      .def("reward", &Env::reward)
      .def("terminated", &Env::terminated)
      .def("truncated", &Env::truncated)
      .def("done", &Env::done)
      .def("failure", &Env::failure)
      .def("reward_terms", &Env::reward_terms)
      .def("termination_terms", &Env::termination_terms)
      .def("last_returns", &Env::last_returns)
      .def("last_episode_steps", &Env::last_episode_steps)
      .def("last_successes", &Env::last_successes)
      .def("random", &Env::random)
      .def("commands", &Env::commands)
      .def("episode_steps", &Env::episode_steps)
      .def("terrain_level", &Env::terrain_level);
}

}  // namespace droves::python
