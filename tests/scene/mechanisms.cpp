#include "workspace.hpp"

namespace droves::test {
namespace {

using scene::LinkIndex;

const std::string arm_and_hand = R"(robots:
- {name: arm, urdf: robot.urdf, base: fixed, gravity_compensation: true, loops: [{link: thigh, to: hand/shin}]}
- {name: hand, urdf: robot.urdf, attach: {to: arm/foot, position: [0, 0, 0.1]}, joints: {hip: {kp: 3}}}
objects: [{name: ball, sphere: 1}]
)";

std::string with_loop(const std::string& keys) {
  return with_robot("base: fixed, position: [0, 0, 1], joints: {knee: {position: 1.5707963267948966}}, loops: [{" +
                    keys + "}]");
}

}  // namespace

TEST_CASE("an attached robot joins its host's tree") {
  const scene::Scene scene = Workspace().load(arm_and_hand, {"robots.hand.joints.knee.kd=2"});
  REQUIRE(scene.trees.size() == 2);
  const scene::Tree& arm = scene.trees[0];
  REQUIRE((arm.links.size() == 8 && arm.joints.size() == 4));
  CHECK((arm.links[4].parent == 3 && arm.links[4].joint == -1 && arm.links[4].X_PL.translation().z() == 0.1));
  CHECK((arm.links[6].parent == 5 && arm.links[6].joint == 3 && arm.links[6].owner == "hand"));
  CHECK((arm.joints[0].kp == 0 && arm.joints[2].kp == 3 && arm.joints[3].kd == 2 && arm.gravity_compensation == 1));
  CHECK((arm.loops.at(0).link == 1 && arm.loops.at(0).other_link == 6));
}

TEST_CASE("draws tell an attached robot from its host") {
  Workspace workspace;
  const auto draws = [&](const std::string& path) {
    return workspace.load(arm_and_hand + "randomize: {" + path + ": {uniform: [0.1, 0.2]}}").draws;
  };
  const std::vector<scene::Draw> gains = draws("robots.hand.joints.hip.kp");
  REQUIRE(gains.size() == 1);
  CHECK((gains[0].name == "robots.hand.joints.hip.kp" && gains[0].quantity.item == 2));
  CHECK(draws("robots.arm.friction").size() == 2);
  CHECK(draws("robots.*.position.x").size() == 1);
  CHECK(refusal([&] { draws("robots.hand.position"); }).find("an attached robot has no pose") != std::string::npos);
}

TEST_CASE("faulty attachments and compensation are refused") {
  Workspace workspace;
  CHECK(workspace.error(with_robot("attach: {to: foot}")).ends_with("a robot that stands earlier in the list"));
  CHECK(workspace.error(arm_and_hand, {"robots.hand.position.z=1"}).ends_with("inside `attach`"));
  CHECK(workspace.error(arm_and_hand, {"robots.hand.attach.to=arm/*"})
            .ends_with("fits 4 links; name one, as `robot/link`"));
  CHECK(workspace.error(arm_and_hand, {"objects.ball.name=hand"}).find("already taken") != std::string::npos);
  CHECK(workspace.error(with_robot("gravity_compensation: 0.5"))
            .ends_with("is only for a fixed robot; set `base: fixed`"));
}

TEST_CASE("a hinge is two points that are shut in the starting pose") {
  const std::vector<scene::Loop> loops =
      Workspace().load(with_loop("link: foot, point: [0, 1, 0], to: world, axis: [0, 2, 0]")).trees[0].loops;
  REQUIRE(loops.size() == 2);
  CHECK((loops[0].link == 3 && loops[0].other_link == -1));
  CHECK(loops[0].other_point.isApprox(Eigen::Vector3d(0, 0, 2)));
  CHECK(loops[1].point.isApprox(Eigen::Vector3d(0, 1.1, 0)));
  CHECK(loops[1].other_point.isApprox(Eigen::Vector3d(0, 0, 2.1)));
}

TEST_CASE("loops that are open or cannot act are reported") {
  Workspace workspace;
  CHECK_STARTS(workspace.warnings(with_loop("link: foot, to: trunk, to_point: [0.002, 0, 0]")).at(0),
               "scene.yaml:1: robots[0].loops[0] is open by 2 mm");
  CHECK(workspace.error(with_loop("link: foot, to: shin")).ends_with("already one rigid body"));
  CHECK(workspace.error(with_loop("link: trunk, to: world")).ends_with("already one rigid body"));
  CHECK(workspace.error(with_loop("link: foot, to: trunk, axis: [0, 0, 0]")).find("axis is zero") != std::string::npos);
  CHECK(workspace.error(arm_and_hand, {"robots.hand={urdf: robot.urdf}"}).find("another robot") != std::string::npos);
}

TEST_CASE("collision lists name links across the scene") {
  Workspace workspace;
  const scene::Scene scene =
      workspace.load(arm_and_hand + "collisions: {add: [[foot, foot]], exclude: [[ball, hand/t*]]}");
  REQUIRE((scene.added_pairs.size() == 1 && scene.excluded_pairs.size() == 2));
  CHECK((scene.added_pairs[0].first == LinkIndex{0, 3} && scene.added_pairs[0].second == LinkIndex{0, 7}));
  CHECK((scene.excluded_pairs[1].first == LinkIndex{0, 5} && scene.excluded_pairs[1].second == LinkIndex{1, 0}));
  CHECK(workspace.error(arm_and_hand + "collisions: {add: [[ball, hand/fot]]}") ==
        R"(scene.yaml:5: "hand/fot" matches no link or object; the nearest is "hand/foot")");
  CHECK_STARTS(workspace.error(arm_and_hand + "collisions: {add: [ball, foot]}"),
               "scene.yaml:5: collisions.add[0] is no pair");
}

TEST_CASE("a robot's delay is one number for its joints, with a tight bound") {
  Workspace workspace;
  const std::string config = with_robot("delay: 0.01, joints: {knee: {delay: 0.02}}");
  const scene::Scene scene = workspace.load(config + "randomize: {robots.bot.delay: {add: {uniform: [0, 0.01]}}}");
  REQUIRE(scene.draws.size() == 2);
  CHECK((scene.draws[0].stream == scene.draws[1].stream && scene.draws[0].highest == 0.02));
  CHECK_THAT(scene.draws[1].highest, WithinRel(0.03, 1e-12));
  CHECK(workspace.load(config + "randomize: {robots.bot.delay: {normal: [0.5, 0.125]}}").draws[0].highest == 1);
  CHECK(workspace.load(config, {"robots.bot.delay=1.28"}).trees[0].joints[1].delay == 1.28);
  CHECK(workspace.error(with_robot("delay: 2")).ends_with("delay is 2 s, expected from 0 to 256 times the timestep"));
  CHECK(
      workspace.error(config + "randomize: {robots.bot.delay: {uniform: [0, 2]}}").ends_with("256 times the timestep"));
}

TEST_CASE("a stall torque needs a velocity limit") {
  Workspace workspace;
  const std::string advice = R"(give joint "hip" a `velocity_limit`)";
  CHECK(workspace.load(with_robot("joints: {knee: {stall_torque: 30}}")).trees[0].joints[1].stall_torque == 30);
  CHECK(workspace.error(with_robot("joints: {'*': {stall_torque: 30}}")).ends_with(advice));
  CHECK(workspace.error(with_robot("") + "randomize: {robots.bot.joints.hip.stall_torque: {uniform: [1, 2]}}")
            .ends_with(advice));
}

TEST_CASE("solvers have their own defaults, and surfaces resist turning") {
  const scene::Scene scene = Workspace().load(with_robot("torsional_friction: 0.01") +
                                              "solver: {type: admm}\nground: {rolling_friction: 0.02}");
  CHECK((scene.solver == scene::Solver::admm && scene.iterations == 40));
  CHECK((scene.trees[0].links[3].surface.torsional_friction == 0.01 && scene.ground.value().rolling_friction == 0.02));
}

}  // namespace droves::test
