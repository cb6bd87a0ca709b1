#include <numbers>

#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

TEST_CASE("a config replaces a link's shapes, and leaves its inertia") {
  Workspace workspace;
  workspace.write("a.obj", wedge_obj());
  const Tree tree =
      workspace
          .load(with_robot("meshes: skip, links: {'*': {shapes: []}, trunk: {shapes: [{mesh: a.obj, scale: 2}, "
                           "{cylinder: [0.1, 0.4], position: [1, 2, 3], orientation: [1, 0, 0, 0]}]}}"))
          .trees[0];
  const std::vector<Shape>& shapes = tree.links[0].shapes;
  REQUIRE(shapes.size() == 2);
  CHECK(measures_of(shapes[0]).back() == 1);
  CHECK((shapes[1].kind == ShapeKind::cylinder && shapes[1].size == Eigen::Vector3d(0.1, 0.4, 0)));
  CHECK(shapes[1].X_LS * Eigen::Vector3d(0, 0, 1) == Eigen::Vector3d(1, 2, 2));
  CHECK(tree.links[0].inertia(0, 0) == 0.5);
  CHECK(tree.links[3].shapes.empty());
  CHECK(workspace.load(with_robot(""), {"robots.bot.links.foot.shapes=[]"}).trees[0].links[3].shapes.empty());
}

TEST_CASE("faulty shapes are refused") {
  const auto cause = [](const std::string& shapes) {
    return replaced(Workspace().error(with_robot("links: {foot: {shapes: " + shapes + "}}")),
                    "scene.yaml:1: robots[0].links.foot.shapes", "");
  };
  CHECK_STARTS(cause("null"), " is empty");
  CHECK_STARTS(cause("{sphere: 1}"), " is a map, expected a list");
  CHECK_STARTS(cause("[{position: [0, 0, 0]}]"), "[0] has no shape");
  CHECK_STARTS(cause("[{sphere: 1, scale: 2}]"), "[0].scale is only for a mesh");
  CHECK(cause("[{sphere: -1}]") == "[0].sphere is -1, expected a positive number");
}

TEST_CASE("a mass alone takes its inertia from the link's shapes") {
  Workspace workspace;
  const auto foot = [&](const std::string& keys) {
    return workspace.load(with_robot("links: {foot: {mass: 3, " + keys + "}}")).trees[0].links[3];
  };
  CHECK(foot("").inertia.isApprox(0.012 * Eigen::Matrix3d::Identity()));
  const Link boxed = foot("shapes: [{box: [1, 2, 2], position: [0, 0, 1]}]");
  CHECK(boxed.com.isApprox(Eigen::Vector3d::UnitZ()));
  CHECK(boxed.inertia.diagonal().isApprox(Eigen::Vector3d(2, 1.25, 1.25)));
  CHECK(foot("com: [1, 0, 0]").com == Eigen::Vector3d::UnitX());
  CHECK(foot("shapes: [], inertia: [0, 0, 0]").inertia.isZero(0));
  CHECK_STARTS(refusal([&] { foot("shapes: []"); }).substr(workspace.path().string().size()),
               R"(/scene.yaml:1: link "foot": there is a mass, but neither an inertia nor collision shapes)");
}

TEST_CASE("cylinder and mesh objects are solid") {
  Workspace workspace;
  workspace.write("a.obj", wedge_obj());
  const std::string objects = "objects: [{name: can, cylinder: [0.1, 0.2]}, {name: rock, mesh: a.obj}]\n";
  const Scene scene = workspace.load(objects + "randomize: {objects.*.cylinder.radius: {uniform: [0.1, 0.2]}}");
  CHECK_THAT(scene.trees[0].links[0].mass, WithinAbs(2 * std::numbers::pi, 1e-12));
  CHECK(scene.draws.size() == 1);
  CHECK_THAT(scene.trees[1].links[0].mass, WithinAbs(125, 1e-10));

  // For a corner of a box with sides a, b and c: Ixx = 3 m (b^2 + c^2) / 80 and Ixy = m a b / 80.
  const Link rock = workspace.load(objects, {"objects.rock.mass=80"}).trees[1].links[0];
  CHECK(rock.com.isApprox(Eigen::Vector3d(0.5, 1, 1.5) / 4));
  CHECK_THAT(rock.inertia(0, 0), WithinAbs(9.75, 1e-12));
  CHECK_THAT(rock.inertia(0, 1), WithinAbs(0.5, 1e-12));
  const std::string drawn = objects + "randomize: {objects.rock.scale: {uniform: [1, 2]}}";
  CHECK(workspace.load(drawn).draws.size() == 1);
  CHECK(workspace.error(drawn, {"objects.rock.scale=0.001"}) ==
        "scene.yaml:2: objects.rock.scale is given for a mesh, so a draw can only multiply it, as in {scale: {uniform: "
        "[0.8, 1.2]}}");
}

}  // namespace droves::test
