#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include "droves/simulator.hpp"
#include "python/bind_controller.hpp"
#include "python/bindings.hpp"
#include "simulator/study_batch.hpp"

namespace nb = nanobind;
using namespace nb::literals;

namespace droves::python {
namespace {

void bind_config(nb::module_& module) {
  nb::class_<Config>(module, "Config")
      .def_static("from_file", &Config::from_file, "file"_a, "overrides"_a)
      .def_static("from_text", &Config::from_text, "text"_a, "folder"_a, "overrides"_a)
      .def("as_study", &Config::as_study)
      .def_prop_ro("worlds", &Config::worlds)
      .def("json",
           [](const Config& config) {
             const std::string text = config.json();  // a name in it need not be UTF-8
             return nb::bytes(text.data(), text.size());
           })
      .def_prop_ro("folder", &Config::folder)
      .def_prop_ro("seed", &Config::seed)
      .def_prop_ro("duration", &Config::duration)
      .def_prop_ro("timestep", &Config::timestep)
      .def_prop_ro("control_period", &Config::control_period)
      .def_prop_ro("warnings", &Config::warnings);
}

void bind_descriptions(nb::module_& module) {
  nb::class_<JointInfo>(module, "Joint", "A joint with one degree of freedom. A limit that is absent is infinite.")
      .def_ro("name", &JointInfo::name)
      .def_ro("q_index", &JointInfo::q_index)
      .def_ro("v_index", &JointInfo::v_index)
      .def_ro("target_index", &JointInfo::target_index)
      .def_ro("lower", &JointInfo::lower)
      .def_ro("upper", &JointInfo::upper)
      .def_ro("effort", &JointInfo::effort)
      .def_ro("velocity_limit", &JointInfo::velocity_limit)
      .def("__repr__", [](const JointInfo& joint) {
        return nb::str(
                   "Joint(name={!r}, q_index={}, v_index={}, target_index={}, lower={}, upper={}, effort={}, "
                   "velocity_limit={})")
            .format(joint.name, joint.q_index, joint.v_index, joint.target_index, joint.lower, joint.upper,
                    joint.effort, joint.velocity_limit);
      });
  nb::class_<FreeBodyInfo>(module, "FreeBody", "A floating base or an object: 7 entries of q and 6 of v.")
      .def_ro("name", &FreeBodyInfo::name)
      .def_ro("q_index", &FreeBodyInfo::q_index)
      .def_ro("v_index", &FreeBodyInfo::v_index)
      .def("__repr__", [](const FreeBodyInfo& body) {
        return nb::str("FreeBody(name={!r}, q_index={}, v_index={})").format(body.name, body.q_index, body.v_index);
      });
}

void construct_options(Options* place, std::optional<std::int64_t> worlds, std::optional<std::uint64_t> seed,
                       const std::string& device, const std::string& precision, int threads, std::int64_t first_world) {
  new (place) Options{worlds, seed, device, parse_precision(precision), threads, first_world};
}

void roll_out(Simulator& simulator, const Array& actions, int steps_per_action, int command,
              const std::optional<Array>& q, const std::optional<Array>& v) {
  simulator.rollout(actions, {steps_per_action, static_cast<Rollout::Command>(command), q, v});
}

/// Python handles Ctrl-C only when asked to, so it is asked between launches.
void advance(Simulator& simulator, std::int64_t steps, bool with_control) {
  if (with_control) set_plugins(simulator, {make_configured_controller, make_functions});
  simulator.advance(steps, with_control, [](std::int64_t /*steps_done*/) {
    const nb::gil_scoped_acquire gil;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  });
}

std::string short_device_name(const Simulator& simulator) {
  const Device device = simulator.device();
  return device.kind == Device::Kind::cpu ? "cpu" : "cuda:" + std::to_string(device.index);
}

std::vector<double> ground_height(const Simulator& simulator, const Array& points) {
  return simulator.ground_height(points.values());
}

void bind_facts(nb::class_<Simulator>& type) {
  type.def_prop_ro("config", [](const Simulator& simulator) { return simulator.config(); })
      .def_prop_ro("worlds", &Simulator::worlds)
      .def_prop_ro("seed", &Simulator::seed)
      .def_prop_ro("precision", [](const Simulator& simulator) { return precision_name(simulator.precision()); })
      .def_prop_ro("device", &short_device_name)
      .def_prop_ro("device_name", &Simulator::device_name)
      .def_prop_ro("bytes_per_world", &Simulator::bytes_per_world, without_gil)
      .def_prop_ro("joint_names", &Simulator::joint_names)
      .def_prop_ro("link_names", &Simulator::link_names)
      .def_prop_ro("sample_names", &Simulator::sample_names)
      .def_prop_ro("sensor_names", &Simulator::sensor_names)
      .def_prop_ro("camera_names", &Simulator::camera_names)
      .def_prop_ro("parameter_names", &Simulator::parameter_names)
      .def_prop_ro("free_bodies", &Simulator::free_bodies, nb::rv_policy::copy)
      .def("ground_height", &ground_height, "points"_a, without_gil)
      .def("joint", &Simulator::joint, "name"_a)
      .def("link_index", &Simulator::link_index, "name"_a);
}

void bind_live_state(nb::class_<Simulator>& type) {
  type.def("q", &Simulator::q)
      .def("v", &Simulator::v)
      .def("target", &Simulator::target)
      .def("force", &Simulator::force)
      .def("velocity_target", &Simulator::velocity_target)
      .def("external_force", &Simulator::external_force, without_gil)
      .def("status", &Simulator::status)
      .def("residual", &Simulator::residual)
      .def("unsettled_steps", &Simulator::unsettled_steps)
      .def("sensor", &Simulator::sensor, "name"_a)
      .def("intrinsics", &Simulator::intrinsics, "camera"_a)
      .def("camera_pose", &Simulator::camera_pose, "camera"_a)
      .def("render", &Simulator::render, without_gil)
      .def("samples", &Simulator::samples)
      .def("parameter", &Simulator::parameter, "name"_a)
      .def("parameter_columns", &Simulator::parameter_columns, "name"_a, without_gil)
      .def("rollout", &roll_out, "actions"_a, "steps_per_action"_a, "command"_a, "q"_a.none(), "v"_a.none(),
           without_gil)
      .def("reseed", nb::overload_cast<std::uint64_t>(&Simulator::reseed), "seed"_a, without_gil)
      .def(
          "reseed_each",
          [](Simulator& simulator, const std::vector<std::optional<std::uint64_t>>& seeds) { simulator.reseed(seeds); },
          "seeds"_a, without_gil)
      .def("advance", &advance, "steps"_a, "with_control"_a, without_gil)
      .def("reset", nb::overload_cast<>(&Simulator::reset), without_gil)
      .def("reset", nb::overload_cast<const Array&>(&Simulator::reset), "mask"_a, without_gil)
      .def("synchronize", &Simulator::synchronize, without_gil);
}

void bind_saving(nb::class_<Simulator>& type) {
  using Worlds = std::optional<std::vector<std::int64_t>>;
  const auto save = [](Simulator& simulator, const Worlds& worlds, const std::optional<State>& out) {
    return worlds ? simulator.save(*worlds, out) : simulator.save(out);
  };
  const auto restore = [](Simulator& simulator, const State& state, const Worlds& worlds) {
    return worlds ? simulator.restore(state, *worlds) : simulator.restore(state);
  };
  type.def("save", save, "worlds"_a.none(), "out"_a.none(), without_gil)
      .def("restore", restore, "state"_a, "worlds"_a.none(), without_gil)
      .def("restore_masked", nb::overload_cast<const State&, const Array&>(&Simulator::restore), "state"_a, "mask"_a,
           without_gil)
      .def("copy_world", &Simulator::copy_world, "world"_a, "mask"_a.none(), without_gil);
}

Array operational_space_inertia(Simulator& simulator, std::vector<std::string> links, bool position_only,
                                double damping, const std::optional<Array>& out) {
  return simulator.operational_space_inertia({std::move(links), position_only, damping}, out);
}

void bind_queries(nb::class_<Simulator>& type) {
  const auto out = "out"_a.none();
  type.def("link_poses", &Simulator::link_poses, out, without_gil)
      .def("contact_forces", &Simulator::contact_forces, out, without_gil)
      .def("mass_matrix", &Simulator::mass_matrix, out, without_gil)
      .def("mass_cholesky", &Simulator::mass_cholesky, out, without_gil)
      .def("solve_mass", &Simulator::solve_mass, "b"_a, out, without_gil)
      .def("bias_forces", &Simulator::bias_forces, out, without_gil)
      .def("passive_forces", &Simulator::passive_forces, out, without_gil)
      .def("drive_forces", &Simulator::drive_forces, out, without_gil)
      .def("inverse_dynamics", &Simulator::inverse_dynamics, "a"_a, out, without_gil)
      .def("forward_dynamics", &Simulator::forward_dynamics, "tau"_a, out, without_gil)
      .def("jacobian", &Simulator::jacobian, "link"_a, out, without_gil)
      .def("center_of_mass", &Simulator::center_of_mass, "of"_a, out, without_gil)
      .def("momentum", &Simulator::momentum, "of"_a, out, without_gil)
      .def("operational_space_inertia", &operational_space_inertia, "links"_a, "position_only"_a, "damping"_a, out,
           without_gil);
}

}  // namespace

void bind_simulator(nb::module_& module) {
  bind_config(module);
  bind_descriptions(module);
  nb::class_<Options>(module, "Options")
      .def("__init__", &construct_options, "worlds"_a.none(), "seed"_a.none(), "device"_a, "precision"_a, "threads"_a,
           "first_world"_a);
  nb::class_<Simulator> type(module, "Simulator");
  type.def(nb::init<const Config&, const Options&>(), "config"_a, "options"_a, without_gil);
  bind_facts(type);
  bind_live_state(type);
  bind_saving(type);
  bind_queries(type);
}

}  // namespace droves::python
