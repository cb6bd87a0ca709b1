#include <numbers>

#include "base/names.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

TEST_CASE("every key has a default") {
  const Scene scene = Workspace().load();
  CHECK((scene.worlds == 1 && scene.seed == 0 && scene.duration == 1 && scene.timestep == 0.005));
  CHECK(scene.gravity == Eigen::Vector3d(0, 0, -9.81));
  CHECK_FALSE(scene.ground.has_value());
  CHECK_FALSE(scene.control.type == Control::Type::random);
  CHECK(scene.trees[0].name == "bot");
  CHECK(scene.trees[0].joints[1].position == 0.5);
  CHECK_FALSE(scene.trees[0].joints[1].rest.has_value());
  CHECK(scene.warnings.empty());
}

TEST_CASE("the settings are read") {
  const Config config = Config::from_text(R"(version: 1
worlds: 1e3
seed: 18446744073709551615
duration: 2.5
timestep: 1e-3
gravity: [1, 2, 3]
solver: {type: pgs, iterations: 20}
ground: {friction: .5}
friction_combine: average
control: {type: random, every: 3, scale: 0.1}
objects: [{name: ball, sphere: 1}])");
  CHECK(config.worlds() == 1000);
  CHECK(config.seed() == 18446744073709551615U);
  CHECK((config.duration() == 2.5 && config.timestep() == 0.001 && config.control_period() == 3));
  const Scene& scene = config.scene();
  CHECK(scene.worlds_origin == "<config>:2");
  CHECK(scene.gravity == Eigen::Vector3d(1, 2, 3));
  CHECK(scene.iterations == 20);
  CHECK(scene.ground.value().friction == 0.5);
  CHECK_FALSE(scene.ground.value().restitution.has_value());
  CHECK(scene.friction_combine == FrictionCombine::average);
  CHECK((scene.control.type == Control::Type::random && scene.control.scale == 0.1));
}

TEST_CASE("an empty ground is a ground") {
  const std::string ground = GENERATE("ground:\n", "ground: null\n", "ground: {}\n", "ground: true\n");
  CHECK(Workspace().load(ground + with_robot("")).ground.has_value());
}

TEST_CASE("JSON is read, with paths relative to the given folder") {
  const Workspace workspace;
  const Config config = Config::from_text(
      R"({"robots": [{"urdf": "robot.urdf", "joints": {"knee": {"effort": Infinity}}}], "ground": null})",
      workspace.path());
  CHECK(config.scene().trees[0].joints[1].effort == unlimited);
}

TEST_CASE("later patterns override earlier ones key by key") {
  const Tree tree = Workspace()
                        .load(with_robot(R"(joints: {
    hip: {kp: 1, rest: 0.2}, "*": {kp: 25, kd: 0.5}, "bot/k*": {kp: 40, position: 1}})"))
                        .trees[0];
  const Joint& hip = tree.joints[0];
  const Joint& knee = tree.joints[1];
  CHECK(std::vector{hip.kp, hip.kd, hip.position, hip.rest.value()} == std::vector<double>{25, 0.5, 0, 0.2});
  CHECK(std::vector{knee.kp, knee.kd, knee.position, knee.effort} == std::vector<double>{40, 0.5, 1, 10});
}

TEST_CASE("a literal name wins over its reading as a pattern") {
  Workspace workspace(robot({link("a"), link("b"), link("c"), link("d"), link("e"), joint("j[0]", "a", "b"),
                             joint("j0", "a", "c"), joint("j.1", "a", "d"), joint("007", "a", "e")}));
  const Tree tree = workspace
                        .load(with_robot(R"(joints: {"j[0]": {kp: 1}, j.1: {kp: 2}, 007: {kp: 3}})"),
                              {R"(robots.bot.joints."j.1".kd=4)", "robots.bot.joints.007.kd=5"})
                        .trees[0];
  std::vector<double> gains;
  for (const Joint& each : tree.joints) gains.insert(gains.end(), {each.kp, each.kd});
  CHECK(gains == std::vector<double>{1, 0, 0, 0, 2, 4, 3, 5});
}

TEST_CASE("a new mass scales a link's inertia, unless the inertia is given too") {
  const Tree tree = Workspace()
                        .load(with_robot(R"(friction: 0.3, links: {
    thigh: {inertia: [2, 3, 4, 0.1, 0.2, 0.3]}, "t*": {mass: 8}, foot: {friction: 0.9, com: [1, 2, 3]}})"))
                        .trees[0];
  CHECK((tree.links[0].mass == 8 && tree.links[0].inertia(0, 0) == 1));
  Eigen::Matrix3d given;
  given << 2, 0.1, 0.2, 0.1, 3, 0.3, 0.2, 0.3, 4;
  CHECK((tree.links[1].mass == 8 && tree.links[1].inertia == given));
  CHECK(tree.links[3].com == Eigen::Vector3d(1, 2, 3));
  CHECK(tree.links[0].surface.friction == 0.3);
  CHECK(tree.links[3].surface.friction == 0.9);
}

TEST_CASE("objects follow the robots, and are as dense as water by default") {
  const Scene scene = Workspace().load(R"(objects:
- {name: crate, box: [0.1, 0.2, 0.3], position: [1, 2, 3], orientation: [0.707, 0, 0, 0.707], restitution: 0.5}
- {name: ball, sphere: 0.1, velocity: [4, 5, 6], angular_velocity: [7, 8, 9]}
- {name: pill, capsule: [0.1, 0.2]}
- {name: lead, sphere: 0.1, mass: 50}
)" + with_robot(""));
  REQUIRE(names_of(scene.trees) == Strings{"bot", "crate", "ball", "pill", "lead"});
  const auto mass = [&](int tree) { return scene.trees[tree].links[0].mass; };
  CHECK_THAT(mass(1), WithinRel(6, 1e-12));
  CHECK_THAT(mass(2), WithinRel(4 * std::numbers::pi / 3, 1e-12));
  CHECK_THAT(mass(3), WithinRel(mass(2) + 2 * std::numbers::pi, 1e-12));
  CHECK(mass(4) == 50);
  const Tree& crate = scene.trees[1];
  CHECK((crate.is_object && crate.links[0].name == "crate" && crate.links[0].surface.restitution == 0.5));
  CHECK_THAT(crate.orientation.x(), WithinAbs(std::sqrt(0.5), 1e-15));
  CHECK((scene.trees[2].velocity.y() == 5 && scene.trees[2].angular_velocity.z() == 9));
  CHECK(scene.warnings.empty());
}

TEST_CASE("anchors and merge keys work") {
  const Scene scene = Workspace().load(R"(robots:
- &first {name: a, urdf: robot.urdf, position: [1, 0, 0], joints: &gains {"*": &soft {kp: 5, kd: 1}}}
- name: b
  joints: {knee: {<<: [{kp: 7}, *soft], armature: 2}, <<: *gains}
  <<: *first
)");
  const Tree& second = scene.trees[1];
  CHECK((second.name == "b" && second.position.x() == 1));
  CHECK(std::vector{second.joints[0].kp, second.joints[1].kp, second.joints[1].kd} == std::vector<double>{5, 7, 1});
}

TEST_CASE("doubtful settings get a warning") {
  Workspace workspace;
  CHECK(workspace.warnings(with_robot("joints: {knee: {position: 3}}")) ==
        Strings{R"(scene.yaml:1: joint "knee" starts at 3, outside its limits 0.5 to 2)"});
  CHECK(workspace.warnings(with_robot("joints: {'*': {position: 3}, knee: {position: 1}}")).empty());
  CHECK(workspace.warnings(with_robot("orientation: [0, 0, 0, 2]")) ==
        Strings{"scene.yaml:1: robots[0].orientation has length 2, and is scaled to 1"});
  CHECK(workspace.warnings(with_robot("") + "control: {scale: 1}") ==
        Strings{"scene.yaml:2: control.scale has no effect without `type: random`"});
}

TEST_CASE("random targets that no joint follows get a warning") {
  Workspace workspace;
  const std::string random = "control: {type: random}\n";
  const std::string limp = with_robot("joints: {'*': {kd: 1}}") + random;
  CHECK(workspace.warnings(limp) ==
        Strings{"scene.yaml:2: random targets have no effect, as no joint has a kp; set it under a robot's `joints`"});
  CHECK(workspace.warnings(with_robot("joints: {knee: {kp: 5}}") + random).empty());
  CHECK(workspace.warnings("objects: [{name: ball, sphere: 1}]\n" + random).empty());
  CHECK(workspace.warnings(limp + "randomize: {robots.*.joints.*.kp: {uniform: [1, 2]}}").empty());
}

}  // namespace droves::test
