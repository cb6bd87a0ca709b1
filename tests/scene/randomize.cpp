#include <set>

#include "base/names.hpp"
#include "scene/properties.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

const std::string drawn_config = R"(ground: {restitution: 0.5}
control: {type: random}
robots: [{urdf: robot.urdf, joints: {"*": {kp: 20}}}, {name: post, urdf: robot.urdf, base: fixed}]
objects: [{name: crate, box: [1, 2, 3], mass: 5}, {name: pill, capsule: [1, 2]}]
randomize:
  )";

std::vector<Draw> draws(const std::string& entries) { return Workspace().load(drawn_config + entries).draws; }

std::size_t count_streams(const std::vector<Draw>& all) {
  std::set<std::uint32_t> streams;
  for (const Draw& draw : all) streams.insert(draw.stream);
  return streams.size();
}

Field field(Section section, const std::string& name) {
  const Properties properties = properties_in({section});
  return std::ranges::find(properties, name, &Property::name)->field;
}

}  // namespace

TEST_CASE("a draw keeps its operation, distribution and time") {
  const auto all = draws(R"(ground.friction: {uniform: [0.3, 1.2]}
  robots.bot.links.trunk.mass: {scale: {normal: [1, 0.1]}, when: startup}
  objects.crate.position.x: {add: {uniform: [-0.1, 0.1]}, when: reset})");
  REQUIRE(all.size() == 3);
  CHECK((all[0].operation == Draw::Operation::set && all[0].distribution == Draw::Distribution::uniform));
  CHECK((all[0].first == 0.3 && all[0].second == 1.2 && all[0].at_reset && all[0].lowest == 0.3));
  CHECK((all[1].operation == Draw::Operation::scale && all[1].distribution == Draw::Distribution::normal));
  CHECK((!all[1].at_reset && all[1].lowest > 0));
  CHECK((all[2].operation == Draw::Operation::add && all[2].at_reset));
}

TEST_CASE("every field can be drawn, from its nominal value") {
  const auto [path, quantity, nominal] = GENERATE(table<std::string, Quantity, double>({
      {"gravity.z", Quantity{field(Section::scene, "gravity"), 0, 0, 2}, -9.81},
      {"ground.friction", Quantity{field(Section::ground, "friction")}, 1},
      {"ground.restitution", Quantity{field(Section::ground, "restitution")}, 0.5},
      {"control.scale", Quantity{Field::control_scale}, 0.25},
      {"robots.post.position.y", Quantity{Field::position, 1, 0, 1}, 0},
      {"robots.bot.orientation.w", Quantity{Field::orientation, 0, 0, 3}, 1},
      {"objects.crate.velocity.x", Quantity{Field::velocity, 2}, 0},
      {"robots.bot.angular_velocity.z", Quantity{Field::angular_velocity, 0, 0, 2}, 0},
      {"objects.crate.mass", Quantity{Field::mass, 2}, 5},
      {"robots.bot.links.shin.com.y", Quantity{field(Section::link, "com"), 0, 2, 1}, 0},
      {"robots.bot.links.trunk.inertia.yy", Quantity{Field::inertia, 0, 0, 1}, 0.5},
      {"robots.bot.links.foot.friction", Quantity{field(Section::surface, "friction"), 0, 3}, 1},
      {"objects.pill.restitution", Quantity{field(Section::surface, "restitution"), 3}, 0},
      {"objects.crate.box.z", Quantity{Field::size, 2, 0, 2}, 3},
      {"objects.pill.capsule.length", Quantity{Field::size, 3, 0, 1}, 2},
      {"robots.bot.joints.knee.kp", Quantity{Field::kp, 0, 1}, 20},
      {"robots.bot.joints.knee.kd", Quantity{Field::kd, 0, 1}, 0},
      {"robots.bot.joints.knee.armature", Quantity{field(Section::joint, "armature"), 0, 1}, 0},
      {"robots.bot.joints.knee.damping", Quantity{field(Section::joint, "damping"), 0, 1}, 0},
      {"robots.bot.joints.knee.friction", Quantity{field(Section::joint, "friction"), 0, 1}, 0},
      {"robots.bot.joints.knee.effort", Quantity{field(Section::joint, "effort"), 0, 1}, 10},
      {"robots.bot.joints.knee.velocity_limit", Quantity{Field::velocity_limit, 0, 1}, 5},
      {"robots.bot.joints.knee.position", Quantity{Field::joint_position, 0, 1}, 0.5},
      {"robots.bot.joints.knee.rest", Quantity{Field::rest, 0, 1}, 0.5},
  }));
  const auto all = draws(path + ": {add: {uniform: [0, 0.1]}}");
  REQUIRE(names_of(all) == Strings{path});
  CHECK(all[0].quantity == quantity);
  CHECK(all[0].nominal == nominal);
}

TEST_CASE("patterns and vectors expand to independent draws, where they have an effect") {
  const auto all = draws(R"(robots.bot.links.*.mass: {uniform: [1, 2]}
  objects.*.box: {scale: {uniform: [1, 2]}}
  robots.*.velocity.x: {normal: [0, 1]})");
  CHECK(names_of(all) == Strings{"robots.bot.links.trunk.mass", "robots.bot.links.thigh.mass",
                                 "robots.bot.links.shin.mass", "objects.crate.box.x", "objects.crate.box.y",
                                 "objects.crate.box.z", "robots.bot.velocity.x"});
  CHECK(count_streams(all) == all.size());
}

TEST_CASE("a robot's friction is one random number") {
  const auto all = draws("robots.bot.friction: {uniform: [0, 1]}");
  CHECK(names_of(all) == Strings{"robots.bot.links.trunk.friction", "robots.bot.links.foot.friction"});
  CHECK(count_streams(all) == 1);
}

TEST_CASE("the parts of a scaled inertia share a factor, and the bound on it") {
  const auto all = Workspace()
                       .load(drawn_config + "robots.bot.links.shin.inertia: {scale: {normal: [1, 2]}}",
                             {"robots.bot.links.shin.inertia=[2, 2, 2, -0.5, 0, 0]"})
                       .draws;
  REQUIRE(all.size() == 4);
  CHECK(count_streams(all) == 1);
  CHECK(all[0].lowest > 0);
  CHECK(all[3].highest / all[3].nominal == all[0].lowest / all[0].nominal);
}

TEST_CASE("a later entry replaces an earlier one, and no entry disturbs another's stream") {
  const auto all =
      draws("robots.bot.joints.*.kp: {uniform: [1, 2]}\n  robots.bot.joints.bot/hip.kp: {uniform: [3, 4]}");
  REQUIRE(names_of(all) == Strings{"robots.bot.joints.knee.kp", "robots.bot.joints.hip.kp"});
  CHECK(all[1].first == 3);
  CHECK(all[0].stream == draws("robots.bot.joints.knee.kp: {normal: [1, 2]}")[0].stream);
}

TEST_CASE("a name with a dot stands in quotes") {
  Workspace workspace(robot({link("a"), link("b"), joint("joint_0.0", "a", "b")}));
  const auto with_path = [](const std::string& name) {
    return with_robot("") + "randomize:\n  robots.bot.joints." + name + ".kp: {uniform: [1, 2]}";
  };
  CHECK(workspace.load(with_path(GENERATE("*", R"("joint_0.0")"))).draws.at(0).name ==
        R"(robots.bot.joints."joint_0.0".kp)");
  CHECK(workspace.error(with_path("joint_0.0")).ends_with("(in a path, a name with a dot needs quotes)"));
}

TEST_CASE("starting angles that can leave their limits get a warning") {
  CHECK(Workspace().warnings(drawn_config + "robots.bot.joints.*.position: {add: {uniform: [-0.1, 0.1]}}").at(0) ==
        "scene.yaml:6: robots.bot.joints.knee.position can be drawn outside the joint's limits");
}

TEST_CASE("draws that make no sense are refused") {
  const auto [entry, cause] = GENERATE(table<std::string, std::string>({
      {"timestep: {uniform: [1, 2]}", "timestep is the same for all worlds, so it cannot be randomised"},
      {"ground.fricton: {uniform: [1, 2]}", R"(unknown key "fricton" in ground; the nearest is "friction")"},
      {"ground: {uniform: [1, 2]}", "ground is not a number; go on with friction, restitution"},
      {"ground.friction.x: {uniform: [1, 2]}", "the path goes on past a single number in ground.friction"},
      {"robots.bot.links.trnk.mass: {uniform: [1, 2]}", R"(matches no link of "bot"; the nearest is "trunk")"},
      {"ground.friction: {uniform: [2, 1]}", "has its low end above its high end"},
      {"ground.friction: {normal: [1, -1]}", "has a negative standard deviation"},
      {"ground.friction: {when: reset}",
       "needs uniform, log_uniform, normal, truncated_normal, choice, grid, add or scale"},
      {"ground.friction: {uniform: [1, 2], normal: [1, 2]}", "stands beside uniform"},
      {"ground.friction: {uniform: [1, 2], when: never}", "expected reset or startup"},
      {"ground.friction: {add: {uniform: [-2, 0]}}",
       "ground.friction could be drawn as -1, expected zero or a positive"},
      {"ground.restitution: {normal: [2, 1]}", "would have the mean 2, expected a number from 0 to 1"},
      {"objects.crate.mass: {scale: {uniform: [0, 1]}}", "could be drawn as 0, expected a positive number"},
      {"robots.bot.links.shin.inertia: {uniform: [1, 2]}", "as a whole can only be drawn with `scale`"},
      {"robots.bot.links.shin.inertia.xy: {uniform: [0, 1]}", "could be drawn as 1, expected a product of inertia"},
      {"robots.bot.orientation: {scale: {uniform: [1, 2]}}", "is a unit quaternion"},
      {"robots.bot.joints.hip.effort: {scale: {uniform: [1, 2]}}", "would have no effect: it is unlimited"},
      {"robots.bot.joints.*.kd: {scale: {uniform: [1, 2]}}", "would have no effect: it is 0"},
      {"robots.post.velocity: {uniform: [1, 2]}", "would have no effect: the base is fixed"},
      {"robots.bot.links.foot.mass: {uniform: [1, 2]}", "would have no effect: the link has no mass"},
      {"robots.bot.links.shin.friction: {uniform: [1, 2]}", "would have no effect: the link has no collision shapes"},
  }));
  const std::string message = Workspace().error(drawn_config + entry);
  INFO(message);
  CHECK(message.starts_with("scene.yaml:6: "));
  CHECK(message.find(cause) != std::string::npos);
}

TEST_CASE("a draw needs the ground or the control that it belongs to") {
  Workspace workspace;
  CHECK(workspace.error(drawn_config + "ground.friction: {uniform: [1, 2]}", {"ground=false"}) ==
        "scene.yaml:6: the scene has no ground; add the key `ground`");
  CHECK(workspace.error(drawn_config + "control.scale: {uniform: [1, 2]}", {"control.type=hold"}) ==
        "scene.yaml:6: drawing control.scale would have no effect: control.type is not random");
}

}  // namespace droves::test
