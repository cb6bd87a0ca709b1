#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

const std::string base_config = R"(gravity: [1, 2, 3]
robots:
- urdf: robot.urdf
  joints: {knee: {kp: 1}, "*": {kp: 2, kd: 3}}
  links: {foot: {friction: 0.9}, trunk: {com: [1, 1, 1]}}
objects:
- &ball {name: left, sphere: 0.1, position: [0, 0, 1]}
- {<<: *ball, name: right}
randomize:
  objects.left.mass: {uniform: [1, 2]}
  objects.*.mass: {uniform: [3, 4]}
)";

Scene with(const Strings& overrides) { return Workspace().load(base_config, overrides); }

std::string error_with(const std::string& argument) { return Workspace().error(base_config, {argument}); }

}  // namespace

TEST_CASE("overrides replace values and create keys, the last one winning") {
  const Scene scene =
      with({"worlds=5", "worlds=7", "solver.iterations=3", "ground.friction=0.2", "control={type: random}"});
  CHECK((scene.worlds == 7 && scene.iterations == 3 && scene.control.type == Control::Type::random));
  CHECK(scene.worlds_origin == "--set worlds=7");
  CHECK(scene.ground.value().friction == 0.2);
  CHECK_FALSE(with({"ground={}", "ground=false"}).ground.has_value());
  CHECK(with({"ground=true", "ground.friction=0.2"}).ground.value().friction == 0.2);
}

TEST_CASE("an override can set one part of a vector, given or default") {
  const Scene scene = with({"gravity.y=0", "robots.bot.position.z=2", "robots.bot.links.trunk.com.x=5",
                            "robots.bot.links.trunk.inertia.zz=0.75"});
  CHECK(scene.gravity == Eigen::Vector3d(1, 0, 3));
  CHECK(scene.trees[0].position == Eigen::Vector3d(0, 0, 2));
  CHECK(scene.trees[0].links[0].com == Eigen::Vector3d(5, 1, 1));
  CHECK(scene.trees[0].links[0].inertia.diagonal() == Eigen::Vector3d(0.5, 0.5, 0.75));
  CHECK(Workspace().load(with_robot(""), {"gravity.x=1"}).gravity == Eigen::Vector3d(1, 0, -9.81));
  CHECK(with({"gravity.y=0", "gravity=[4, 5, 6]"}).gravity == Eigen::Vector3d(4, 5, 6));
}

TEST_CASE("an override wins over every pattern in the file") {
  const Tree tree = with({"robots.bot.joints.knee.kp=9", "robots.*.friction=0.1"}).trees[0];
  CHECK(std::vector{tree.joints[0].kp, tree.joints[1].kp, tree.joints[1].kd} == std::vector<double>{2, 9, 3});
  CHECK(tree.links[3].surface.friction == 0.1);
}

TEST_CASE("an override reaches only the entries that it names, aliases or not") {
  const Scene scene = with({"objects.left.position.z=5", "objects.*.sphere=0.3"});
  CHECK((scene.trees[1].position.z() == 5 && scene.trees[2].position.z() == 1));
  CHECK((scene.trees[1].links[0].shapes[0].size[0] == 0.3 && scene.trees[2].links[0].shapes[0].size[0] == 0.3));
  const Tree replaced = with({"objects.right={box: [1, 1, 1]}"}).trees[2];
  CHECK((replaced.name == "right" && replaced.links[0].shapes[0].kind == ShapeKind::box));
  CHECK(Workspace().error("robots: [{urdf: lost.urdf}]", {"robots.*.urdf=robot.urdf"}) == "no error");
}

TEST_CASE("overrides add, change and remove draws") {
  CHECK(with({"randomize.gravity.z={uniform: [-10, -9]}"}).draws.back().name == "gravity.z");
  const Draw changed =
      with({GENERATE("randomize.objects.left.mass.uniform=[1, 9]", R"(randomize."objects.left.mass".uniform.high=9)")})
          .draws.back();
  CHECK((changed.name == "objects.left.mass" && changed.first == 1 && changed.second == 9));
  CHECK(with({"randomize.objects.left.mass=null"}).draws.size() == 1);
  CHECK(with({"randomize={}"}).draws.empty());
  CHECK(with({"control.type=random", "randomize.control.scale.uniform=[0, 1]"}).draws.back().name == "control.scale");
}

TEST_CASE("an override that a draw would hide gets a warning") {
  CHECK(with({"objects.left.mass=2"}).warnings ==
        Strings{"--set objects.left.mass=2: this has no effect on objects.left.mass, which `randomize` draws"});
  CHECK(with({"objects.left.sphere=2"}).warnings.empty());
  CHECK(with({"gravity.z=-2", "parameters=[gravity]"}).warnings.empty());
}

TEST_CASE("a faulty override is named in the message") {
  const auto [argument, cause] = GENERATE(table<std::string, std::string>({
      {"worlds", "expected KEY=VALUE"},
      {"timestep=-1", "timestep is -1, expected a positive number"},
      {"timestep=", "timestep is empty"},
      {"wrolds=1", R"(unknown key "wrolds"; the nearest is "worlds")"},
      {"gravity.w=1", R"(unknown key "w" in gravity)"},
      {"gravity=[1,", "not valid YAML"},
      {"a..b=1", R"(the path "a..b" has an empty key)"},
      {"robots.\"bot.base=fixed", R"(in the path "robots."bot.base", quotes must enclose one whole key)"},
      {"robots.bat.base=fixed", R"("bat" matches no robot; the nearest is "bot")"},
      {"robots.bot.joints.kne.kp=1", R"("kne" matches no moving joint of "bot"; the nearest is "knee")"},
      {"robots.bot.orientation.w=0", "robots[0].orientation is zero"},
      {"objects.left.sphere.x=1", R"(sphere is a single value, without a "x")"},
  }));
  CHECK_STARTS(error_with(argument), "--set " + argument + ": " + cause);
}

}  // namespace droves::test
