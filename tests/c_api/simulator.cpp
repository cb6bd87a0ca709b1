#include "c_api/helpers.hpp"

namespace droves::test {

TEST_CASE("a config comes from text, with its folder, overrides and warnings") {
  Folder folder;
  folder.write("odd.urdf", R"(<robot name="odd"><link name="body"><inertial><mass value="1"/>
    <inertia ixx="1" iyy="1" izz="5" ixy="0" ixz="0" iyz="0"/></inertial></link></robot>)");
  const char* const text = "{worlds: 2, robots: [{name: odd, urdf: odd.urdf}]}";
  const std::vector<const char*> overrides{"worlds=4", "seed=9", nullptr};
  DrovesConfig* config = nullptr;
  REFUSED(droves_config_from_text(text, nullptr, nullptr, &config), "odd.urdf");
  OK(droves_config_from_text(text, folder.path().c_str(), overrides.data(), &config));
  DrovesStrings warnings;
  OK(droves_config_warnings(config, &warnings));
  CHECK(warnings.count > 0);
  CHECK(listed(warnings) == Config::from_text(text, folder.path()).warnings());

  DrovesSimulator* simulator = nullptr;
  OK(droves_simulator_create(config, nullptr, &simulator));
  droves_config_destroy(config);
  auto info = sized<DrovesInfo>();
  OK(droves_info(simulator, &info));
  CHECK(info.worlds == 4);
  CHECK(info.seed == 9);
  CHECK(info.precision == DROVES_F32);
  droves_simulator_destroy(simulator);
}

TEST_CASE("options reach the simulator") {
  ON_EACH_DEVICE(device);
  const Owned<DrovesConfig> config = c_config("quadruped", {"seed=5"});
  const std::uint64_t seed = 0;
  DrovesOptions options = c_options(device);
  options.seed = &seed;
  options.precision = DROVES_F64;
  options.threads = 3;
  options.first_world = 10;
  DrovesSimulator* simulator = nullptr;
  OK(droves_simulator_create(config.get(), &options, &simulator));
  const Owned<DrovesSimulator> owner(simulator, droves_simulator_destroy);
  const Simulator expected(load_ours("quadruped"), {.worlds = twin_worlds,
                                                    .seed = 0,
                                                    .device = device,
                                                    .precision = Precision::f64,
                                                    .threads = 3,
                                                    .first_world = 10});

  auto info = sized<DrovesInfo>();
  OK(droves_info(simulator, &info));
  CHECK(info.worlds == twin_worlds);
  CHECK(info.seed == 0);
  CHECK(info.timestep == expected.config().timestep());
  CHECK(info.duration == expected.config().duration());
  CHECK(info.control_period == expected.config().control_period());
  CHECK(info.precision == DROVES_F64);
  CHECK(info.device.kind == (device == "cpu" ? DROVES_DEVICE_CPU : DROVES_DEVICE_CUDA));
  CHECK(info.device_name == expected.device_name());
  DrovesArray samples;
  OK(droves_view(simulator, DROVES_SAMPLES, &samples));
  CHECK(shows(samples, expected.samples()));

  options.device = "tpu";
  REFUSED(droves_simulator_create(config.get(), &options, &simulator), "tpu");
  options.worlds = -1;
  REFUSED(droves_simulator_create(config.get(), &options, &simulator), "worlds is -1");
  options.precision = DROVES_U8;
  REFUSED(droves_simulator_create(config.get(), &options, &simulator), "options.precision is 3");
}

TEST_CASE("names are listed and looked up") {
  const Twins twins("cpu");
  const std::vector<std::pair<int, Names>> lists{{DROVES_JOINT_NAMES, twins.cxx.joint_names()},
                                                 {DROVES_LINK_NAMES, twins.cxx.link_names()},
                                                 {DROVES_FREE_BODY_NAMES, {"dog"}},
                                                 {DROVES_SENSOR_NAMES, {"imu"}},
                                                 {DROVES_SAMPLE_NAMES, twins.cxx.sample_names()},
                                                 {DROVES_PARAMETER_NAMES, {"grip"}}};
  DrovesStrings first;
  DrovesStrings names;
  OK(droves_names(twins.c, DROVES_JOINT_NAMES, &first));
  for (const auto& [list, expected] : lists) {
    OK(droves_names(twins.c, list, &names));
    CHECK(listed(names) == expected);
  }
  CHECK(listed(first) == twins.cxx.joint_names());

  DrovesJoint joint;
  OK(droves_joint(twins.c, first.items[4], &joint));
  const JointInfo expected = twins.cxx.joint(first.items[4]);
  CHECK(std::vector{joint.q_index, joint.v_index, joint.target_index} == std::vector<std::int64_t>{11, 10, 4});
  CHECK(Values{joint.lower, joint.upper, joint.effort, joint.velocity_limit} ==
        Values{expected.lower, expected.upper, expected.effort, expected.velocity_limit});
  std::int64_t index = 0;
  OK(droves_link_index(twins.c, twins.cxx.link_names()[5].c_str(), &index));
  CHECK(index == 5);

  REFUSED(droves_names(twins.c, DROVES_ENV_GROUP_NAMES, &names), "list is 100");
  REFUSED(droves_joint(twins.c, "elbow", &joint), "elbow");
  REFUSED(droves_link_index(twins.c, "trunc", &index), "trunk");
}

TEST_CASE("free bodies are looked up") {
  DrovesConfig* config = nullptr;
  OK(droves_config_from_text("objects: [{name: a, sphere: 1}, {name: b, sphere: 1, position: [5, 0, 0]}]", nullptr,
                             nullptr, &config));
  const Owned<DrovesConfig> config_owner(config, droves_config_destroy);
  DrovesSimulator* simulator = nullptr;
  OK(droves_simulator_create(config, nullptr, &simulator));
  const Owned<DrovesSimulator> owner(simulator, droves_simulator_destroy);
  DrovesFreeBody body;
  OK(droves_free_body(simulator, "b", &body));
  CHECK(body.q_index == 7);
  CHECK(body.v_index == 6);
  REFUSED(droves_free_body(simulator, "crate", &body), "crate");
}

TEST_CASE("views are of the live arrays") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  Simulator& cxx = twins.cxx;
  const std::vector<std::pair<int, Array>> arrays{{DROVES_TARGET, cxx.target()},
                                                  {DROVES_VELOCITY_TARGET, cxx.velocity_target()},
                                                  {DROVES_FORCE, cxx.force()},
                                                  {DROVES_EXTERNAL_FORCE, cxx.external_force()},
                                                  {DROVES_V, cxx.v()},
                                                  {DROVES_Q, cxx.q()},
                                                  {DROVES_STATUS, cxx.status()},
                                                  {DROVES_RESIDUAL, cxx.residual()},
                                                  {DROVES_UNSETTLED_STEPS, cxx.unsettled_steps()},
                                                  {DROVES_SAMPLES, cxx.samples()}};
  constexpr std::size_t written = 5;
  std::vector<DrovesArray> views(arrays.size());
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    const auto& [constant, array] = arrays[i];
    OK(droves_view(twins.c, constant, &views[i]));
    if (i >= written) continue;
    const Values values(array.size(), 0.1 * static_cast<double>(i + 1));
    array.assign(values);
    OK(droves_write(&views[i], values.data(), values.size()));
  }
  DrovesArray imu;
  OK(droves_sensor(twins.c, "imu", &imu));

  OK(droves_step(twins.c, 50));
  OK(droves_synchronize(twins.c));
  cxx.step(50);
  for (std::size_t i = 0; i < arrays.size(); ++i) CHECK(shows(views[i], arrays[i].second));
  CHECK(shows(imu, cxx.sensor("imu")));

  REFUSED(droves_view(twins.c, DROVES_ENV_REWARD, &imu), "array is 100");
  REFUSED(droves_sensor(twins.c, "lidar", &imu), "lidar");
  REFUSED(droves_step(twins.c, -1), "steps");
}

TEST_CASE("a parameter is written through its view") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  DrovesStrings columns;
  OK(droves_parameter_columns(twins.c, "grip", &columns));
  CHECK(listed(columns) == Names{"ground.friction"});
  DrovesArray grip;
  OK(droves_parameter(twins.c, "grip", &grip));
  const Values values{0, 0.1, 0.2};
  OK(droves_write(&grip, values.data(), values.size()));
  twins.cxx.parameter("grip").assign(values);

  OK(droves_step_with_control(twins.c, 60));
  twins.cxx.step_with_control(60);
  CHECK(twins.agree());
  REFUSED(droves_parameter(twins.c, "slip", &grip), "slip");
}

TEST_CASE("worlds are reset by a mask on either side, all at once, and with a new seed") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  for (const Device where : {Device{}, twins.cxx.device()}) {
    OK(droves_step(twins.c, 5));
    twins.cxx.step(5);
    const Array mask = filled(DataType::u8, {twin_worlds}, {0, 1, 0}, where);
    DrovesArray lent = lend(mask);
    OK(droves_reset(twins.c, &lent));
    CHECK_FALSE(twins.agree());
    twins.cxx.reset(mask);
    CHECK(twins.agree());
    lent.shape[0] = 2;
    REFUSED(droves_reset(twins.c, &lent), "mask");
  }
  OK(droves_reset(twins.c, nullptr));
  twins.cxx.reset();
  CHECK(twins.agree());
  OK(droves_reseed(twins.c, 77));
  twins.cxx.reseed(77);
  CHECK(twins.agree());
}

TEST_CASE("queries fill memory on the host or the device") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  OK(droves_step(twins.c, 60));
  twins.cxx.step(60);
  const Array poses = twins.cxx.link_poses();
  const Array forces = twins.cxx.contact_forces();
  REQUIRE(forces.values() != Values(forces.size(), 0));
  for (const Device where : {Device{}, twins.cxx.device()}) {
    const Array got_poses = wavy(poses.shape(), where);
    const Array got_forces = wavy(forces.shape(), where);
    const DrovesArray lent_poses = lend(got_poses);
    const DrovesArray lent_forces = lend(got_forces);
    OK(droves_link_poses(twins.c, &lent_poses));
    OK(droves_contact_forces(twins.c, &lent_forces));
    CHECK(got_poses.values() == poses.values());
    CHECK(got_forces.values() == forces.values());
    REFUSED(droves_link_poses(twins.c, &lent_forces), "out is");
  }
}

TEST_CASE("a rollout takes each kind of command, and leaves its states on the host or the device") {
  ON_EACH_DEVICE(device);
  Twins twins(device);
  const Device own = twins.cxx.device();
  const Array actions = wavy({twin_worlds, 4, 12}, own);
  const DrovesArray lent_actions = lend(actions);
  OK(droves_rollout(twins.c, &lent_actions, nullptr));
  twins.cxx.rollout(actions);
  CHECK(twins.agree());

  const Array q = wavy({twin_worlds, 4, 19});
  const Array v = wavy({twin_worlds, 4, 18}, own);
  const DrovesArray lent_q = lend(q);
  const DrovesArray lent_v = lend(v);
  DrovesRollout how{sizeof how, 2, 0, &lent_q, &lent_v};
  Rollout expected{.steps_per_action = 2, .q = wavy(q.shape(), own), .v = wavy(v.shape(), own)};
  for (const auto& [constant, command] : {std::pair{DROVES_ROLLOUT_FORCE, Rollout::Command::force},
                                          {DROVES_ROLLOUT_VELOCITY_TARGET, Rollout::Command::velocity_target},
                                          {DROVES_ROLLOUT_TARGET, Rollout::Command::target}}) {
    how.command = constant;
    expected.command = command;
    OK(droves_rollout(twins.c, &lent_actions, &how));
    twins.cxx.rollout(actions, expected);
    CHECK(q.values() == expected.q->values());
    CHECK(v.values() == expected.v->values());
  }
  REFUSED(droves_rollout(twins.c, &lent_q, nullptr), "actions");
  how.command = 3;
  REFUSED(droves_rollout(twins.c, &lent_actions, &how), "how.command is 3");
}

}  // namespace droves::test
