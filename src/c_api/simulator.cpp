#include "base/names.hpp"
#include "c_api/arrays.hpp"
#include "c_api/handles.hpp"

namespace droves::c_api {
namespace {

static_assert(DROVES_STATUS_BAD_STATE == status::bad_state && DROVES_STATUS_BAD_COMMAND == status::bad_command &&
              DROVES_STATUS_DIVERGED == status::diverged && DROVES_STATUS_CROWDED == status::crowded &&
              DROVES_STATUS_BAD_PARAMETER == status::bad_parameter);

std::vector<std::string> listed_names(const Simulator& simulator, int list) {
  switch (list) {
    case DROVES_JOINT_NAMES:
      return simulator.joint_names();
    case DROVES_LINK_NAMES:
      return simulator.link_names();
    case DROVES_FREE_BODY_NAMES:
      return names_of(simulator.free_bodies());
    case DROVES_SENSOR_NAMES:
      return simulator.sensor_names();
    case DROVES_SAMPLE_NAMES:
      return simulator.sample_names();
    case DROVES_PARAMETER_NAMES:
      return simulator.parameter_names();
    default:
      refuse_constant("list", list, "a simulator's, such as DROVES_JOINT_NAMES");
  }
}

Array live_array(Simulator& simulator, int array) {
  switch (array) {
    case DROVES_Q:
      return simulator.q();
    case DROVES_V:
      return simulator.v();
    case DROVES_TARGET:
      return simulator.target();
    case DROVES_VELOCITY_TARGET:
      return simulator.velocity_target();
    case DROVES_FORCE:
      return simulator.force();
    case DROVES_EXTERNAL_FORCE:
      return simulator.external_force();
    case DROVES_STATUS:
      return simulator.status();
    case DROVES_RESIDUAL:
      return simulator.residual();
    case DROVES_SAMPLES:
      return simulator.samples();
    case DROVES_UNSETTLED_STEPS:
      return simulator.unsettled_steps();
    default:
      refuse_constant("array", array, "a simulator's, such as DROVES_Q");
  }
}

Rollout::Command read_command(int command) {
  switch (command) {
    case DROVES_ROLLOUT_TARGET:
      return Rollout::Command::target;
    case DROVES_ROLLOUT_VELOCITY_TARGET:
      return Rollout::Command::velocity_target;
    case DROVES_ROLLOUT_FORCE:
      return Rollout::Command::force;
    default:
      refuse_constant("how.command", command, "one such as DROVES_ROLLOUT_TARGET");
  }
}

DrovesResult query(DrovesSimulator* handle, const DrovesArray* out,
                   Array (Simulator::*fill)(const std::optional<Array>&)) {
  return guarded([&] {
    Simulator& simulator = unwrap(handle);
    const Output output(borrow(out, "out"), simulator.device());
    (simulator.*fill)(output.on_device());
    output.deliver();
  });
}

}  // namespace

Options read_options(const DrovesOptions* options) {
  const DrovesOptions given = read_growable(options, "options");
  if (given.precision != DROVES_F32 && given.precision != DROVES_F64) {
    refuse_constant("options.precision", given.precision, "DROVES_F32 or DROVES_F64");
  }
  Options read{.precision = given.precision == DROVES_F32 ? Precision::f32 : Precision::f64,
               .threads = given.threads,
               .first_world = given.first_world};
  if (given.worlds != 0) read.worlds = given.worlds;
  if (given.seed != nullptr) read.seed = *given.seed;
  if (given.device != nullptr) read.device = given.device;
  return read;
}

}  // namespace droves::c_api

using namespace droves::c_api;
using droves::Simulator;

DrovesResult droves_simulator_create(const DrovesConfig* config, const DrovesOptions* options,
                                     DrovesSimulator** simulator) {
  return create(simulator, "simulator",
                [&] { return Simulator(need(config, "config").config, read_options(options)); });
}

void droves_simulator_destroy(DrovesSimulator* simulator) {
  if (simulator != nullptr && simulator->owned) delete simulator;
}

DrovesResult droves_info(const DrovesSimulator* simulator, DrovesInfo* info) {
  return guarded([&] {
    const Simulator& source = unwrap(simulator);
    write_growable(info, "info",
                   {.size = 0,
                    .worlds = source.worlds(),
                    .seed = source.seed(),
                    .timestep = source.config().timestep(),
                    .duration = source.config().duration(),
                    .control_period = source.config().control_period(),
                    .precision = source.precision() == droves::Precision::f32 ? DROVES_F32 : DROVES_F64,
                    .device = describe(source.device()),
                    .device_name = simulator->device_name.c_str()});
  });
}

DrovesResult droves_names(DrovesSimulator* simulator, int32_t list, DrovesStrings* names) {
  return guarded([&] {
    const std::vector<std::string> listed = listed_names(unwrap(simulator), list);
    need(names, "names") = simulator->strings.keep(listed);
  });
}

DrovesResult droves_joint(const DrovesSimulator* simulator, const char* name, DrovesJoint* joint) {
  return guarded([&] {
    const droves::JointInfo found = unwrap(simulator).joint(need_text(name, "name"));
    need(joint, "joint") = {found.q_index, found.v_index, found.target_index,  found.lower,
                            found.upper,   found.effort,  found.velocity_limit};
  });
}

DrovesResult droves_link_index(const DrovesSimulator* simulator, const char* name, int64_t* index) {
  return guarded([&] { need(index, "index") = unwrap(simulator).link_index(need_text(name, "name")); });
}

DrovesResult droves_free_body(const DrovesSimulator* simulator, const char* name, DrovesFreeBody* body) {
  return guarded([&] {
    const std::vector<droves::FreeBodyInfo>& bodies = unwrap(simulator).free_bodies();
    const int index = droves::index_of(need_text(name, "name"), droves::names_of(bodies), "free body");
    need(body, "body") = {bodies[index].q_index, bodies[index].v_index};
  });
}

DrovesResult droves_view(DrovesSimulator* simulator, int32_t array, DrovesArray* view) {
  return guarded([&] { need(view, "view") = describe(live_array(unwrap(simulator), array)); });
}

DrovesResult droves_sensor(const DrovesSimulator* simulator, const char* name, DrovesArray* view) {
  return guarded([&] { need(view, "view") = describe(unwrap(simulator).sensor(need_text(name, "name"))); });
}

DrovesResult droves_intrinsics(const DrovesSimulator* simulator, const char* camera, DrovesArray* view) {
  return guarded([&] { need(view, "view") = describe(unwrap(simulator).intrinsics(need_text(camera, "camera"))); });
}

DrovesResult droves_camera_pose(const DrovesSimulator* simulator, const char* camera, DrovesArray* view) {
  return guarded([&] { need(view, "view") = describe(unwrap(simulator).camera_pose(need_text(camera, "camera"))); });
}

DrovesResult droves_render(DrovesSimulator* simulator) {
  return guarded([&] { unwrap(simulator).render(); });
}

DrovesResult droves_parameter(const DrovesSimulator* simulator, const char* name, DrovesArray* view) {
  return guarded([&] { need(view, "view") = describe(unwrap(simulator).parameter(need_text(name, "name"))); });
}

DrovesResult droves_parameter_columns(DrovesSimulator* simulator, const char* name, DrovesStrings* columns) {
  return guarded([&] {
    const std::vector<std::string> paths = unwrap(simulator).parameter_columns(need_text(name, "name"));
    need(columns, "columns") = simulator->strings.keep(paths);
  });
}

DrovesResult droves_step(DrovesSimulator* simulator, int32_t steps) {
  return guarded([&] { unwrap(simulator).step(steps); });
}

DrovesResult droves_step_with_control(DrovesSimulator* simulator, int32_t steps) {
  return guarded([&] { unwrap(simulator).step_with_control(steps); });
}

DrovesResult droves_reset(DrovesSimulator* simulator, const DrovesArray* mask) {
  return guarded([&] { mask == nullptr ? unwrap(simulator).reset() : unwrap(simulator).reset(borrow(mask, "mask")); });
}

DrovesResult droves_reseed(DrovesSimulator* simulator, uint64_t seed) {
  return guarded([&] { unwrap(simulator).reseed(seed); });
}

DrovesResult droves_synchronize(const DrovesSimulator* simulator) {
  return guarded([&] { unwrap(simulator).synchronize(); });
}

DrovesResult droves_link_poses(DrovesSimulator* simulator, const DrovesArray* out) {
  return query(simulator, out, &Simulator::link_poses);
}

DrovesResult droves_contact_forces(DrovesSimulator* simulator, const DrovesArray* out) {
  return query(simulator, out, &Simulator::contact_forces);
}

DrovesResult droves_rollout(DrovesSimulator* simulator, const DrovesArray* actions, const DrovesRollout* how) {
  return guarded([&] {
    Simulator& stepped = unwrap(simulator);
    const DrovesRollout given = read_growable(how, "how");
    const Output q(borrow_optional(given.q, "how.q"), stepped.device());
    const Output v(borrow_optional(given.v, "how.v"), stepped.device());
    stepped.rollout(borrow(actions, "actions"),
                    {.steps_per_action = given.steps_per_action == 0 ? 1 : given.steps_per_action,
                     .command = read_command(given.command),
                     .q = q.on_device(),
                     .v = v.on_device()});
    q.deliver();
    v.deliver();
  });
}
