#include <cmath>
#include <thread>

#include "base/names.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

Tree load(const Strings& pieces) { return Workspace(robot(pieces)).load().trees[0]; }

Joint load_joint(const std::string& type, const std::string& body) {
  return load({link("a"), link("b"), joint("j", "a", "b", type, body)}).joints[0];
}

}  // namespace

TEST_CASE("links are depth first, in the order of their joints in the file") {
  const Tree tree = load({joint("z", "root", "right"), joint("a", "root", "left"), joint("m", "toe", "nail"),
                          joint("weld", "right", "toe", "fixed"), link("left"), link("nail"), link("toe"),
                          link("right"), link("root")});
  CHECK(names_of(tree.links) == Strings{"root", "right", "toe", "nail", "left"});
  CHECK(names_of(tree.joints) == Strings{"z", "m", "a"});
  std::vector<int> parents;
  std::vector<int> joints;
  for (const Link& each : tree.links) {
    parents.push_back(each.parent);
    joints.push_back(each.joint);
  }
  CHECK(parents == std::vector{-1, 0, 1, 2, 0});
  CHECK(joints == std::vector{-1, 0, -1, 1, 2});
  CHECK(tree.links[0].line == 10);
  CHECK(tree.joints[1].line == 4);
}

TEST_CASE("an origin turns by roll, then pitch, then yaw, about fixed axes") {
  const Tree tree =
      load({link("a"), link("b"), joint("j", "a", "b", "fixed", "<origin xyz='1 2\n\t3 ' rpy='.1 .2 .3'/>")});
  const auto turn = [](double angle, int axis) { return Eigen::AngleAxisd(angle, Eigen::Vector3d::Unit(axis)); };
  const Eigen::Matrix3d R_PL = (turn(0.3, 2) * turn(0.2, 1) * turn(0.1, 0)).toRotationMatrix();
  CHECK((tree.links[1].X_PL.linear() - R_PL).norm() < 1e-15);
  CHECK(tree.links[1].X_PL.translation() == Eigen::Vector3d(1, 2, 3));
}

TEST_CASE("an inertia is turned into its link's axes") {
  const Link body = load({link("a",
                               "<inertial><origin xyz='0 0 1' rpy='0 0 0.7853981633974483'/><mass value='2 '/>"
                               "<inertia ixx='3' iyy='1' izz='3' ixy='0' ixz='0' iyz='0'/></inertial>")})
                        .links[0];
  CHECK(body.mass == 2);
  CHECK(body.com == Eigen::Vector3d(0, 0, 1));
  CHECK_THAT(body.inertia(0, 0), WithinAbs(2, 1e-14));
  CHECK_THAT(body.inertia(0, 1), WithinAbs(1, 1e-14));
}

TEST_CASE("joints keep their limits and dynamics, and start inside the limits") {
  const Joint slider = load_joint("prismatic",
                                  "<axis xyz='0 3 4'/><dynamics damping='0.5' friction='0.25'/>"
                                  "<limit lower='-2' upper='-1' effort='7' velocity='3'/>");
  CHECK(slider.kind == JointKind::prismatic);
  CHECK(slider.axis == Eigen::Vector3d(0, 0.6, 0.8));
  CHECK(std::vector{slider.lower, slider.upper, slider.position, slider.effort, slider.velocity_limit, slider.damping,
                    slider.friction} == std::vector<double>{-2, -1, -1, 7, 3, 0.5, 0.25});

  const Joint wheel = load_joint("continuous", "<dynamics/><limit lower='0' upper='0' effort='5' velocity='inf'/>");
  CHECK(wheel.axis == Eigen::Vector3d::UnitX());
  CHECK(std::vector{wheel.lower, wheel.upper, wheel.effort, wheel.velocity_limit} ==
        std::vector<double>{-unlimited, unlimited, 5, unlimited});
  CHECK(load_joint("revolute", "<limit lower='-inf' upper='1e300' effort='1' velocity='1'/>").upper == unlimited);
}

TEST_CASE("zero efforts mean no limit, with one warning however often the file is used") {
  const std::string limit = "<limit effort='0' velocity='0'/>";
  Workspace workspace(robot({link("a"), link("b"), link("c"), joint("j", "a", "b", "continuous", limit),
                             joint("k", "b", "c", "continuous", limit)}));
  CHECK(workspace.load().trees[0].joints[1].effort == unlimited);
  const Strings warnings = workspace.warnings("robots: [{urdf: robot.urdf}, {urdf: robot.urdf, name: twin}]");
  REQUIRE(warnings.size() == 1);
  CHECK_STARTS(warnings[0], R"(robot.urdf:5: joints "j" and "k": an effort or velocity of 0)");
}

TEST_CASE("no shape is lost to a capsule, a mesh or a broken visual before it") {
  Workspace workspace(robot({link(
      "a", inertial() + "<visual><geometry/></visual>" + collision("<mesh filename='x.stl'/>") +
               collision("<capsule radius='0.1' length='0.2'/>") + collision("<cylinder radius='0.3' length='0.4'/>") +
               collision("<box size='1 2 3'/>") + collision("<sphere radius='0.5'/>"))}));
  const Scene scene = workspace.load("ground:\n" + with_robot("meshes: skip, cylinders: capsule"));
  const std::vector<Shape>& shapes = scene.trees[0].links[0].shapes;
  REQUIRE(shapes.size() == 4);
  CHECK((shapes[0].kind == ShapeKind::capsule && shapes[0].size == Eigen::Vector3d(0.1, 0.2, 0)));
  CHECK((shapes[1].kind == ShapeKind::capsule && shapes[1].size == Eigen::Vector3d(0.3, 0.4, 0)));
  CHECK((shapes[2].kind == ShapeKind::box && shapes[2].size == Eigen::Vector3d(1, 2, 3)));
  CHECK((shapes[3].kind == ShapeKind::sphere && shapes[3].size == Eigen::Vector3d(0.5, 0, 0)));
  CHECK(scene.warnings.empty());
  const Link exact = workspace.load(with_robot("meshes: skip")).trees[0].links[0];
  CHECK((exact.shapes[0].kind == ShapeKind::capsule && exact.shapes[1].kind == ShapeKind::cylinder));
}

TEST_CASE("the base floats unless the root link is the world") {
  CHECK(load({link("a")}).floating);
  Workspace workspace(robot({link("world", ""), link("a"), joint("j", "world", "a", "fixed")}));
  CHECK_FALSE(workspace.load().trees[0].floating);
  CHECK(workspace.load(with_robot("base: floating")).trees[0].floating);
}

TEST_CASE("a floating joint from the root is the floating base") {
  Workspace workspace(robot({link("world", ""), link("a"), link("b"), joint("j", "a", "b"),
                             joint("free", "world", "a", "floating", "<origin xyz='0 0 2' rpy='0 0 1'/>")}));
  const Tree tree = workspace.load(with_robot(GENERATE("", "base: floating", "base: fixed"))).trees[0];
  CHECK(tree.floating);
  CHECK(names_of(tree.links) == Strings{"a", "b"});
  CHECK(names_of(tree.joints) == Strings{"j"});
  CHECK((tree.links[0].parent == -1 && tree.links[1].parent == 0));
  CHECK(tree.links[0].X_PL.matrix().isIdentity(0));
  CHECK(tree.position.z() == 2);
  CHECK_THAT(tree.orientation.z(), WithinAbs(std::sin(0.5), 1e-15));
  CHECK(workspace.warnings(with_robot("base: fixed")).size() == 1);
}

TEST_CASE("what is not URDF is named in one warning") {
  Workspace workspace(robot({"<gazebo/>", link("a", inertial() + "<contact/>"), link("b"),
                             joint("j", "a", "b", "continuous", "<dynamics damping='1' armature='1'/>")}));
  CHECK(workspace.warnings() ==
        Strings{"robot.urdf:3: ignored, as not part of URDF: <contact> and armature in <dynamics>"});
}

TEST_CASE("several threads can load at once") {
  const Workspace workspace;
  Strings results(4);
  std::vector<std::thread> threads;
  threads.reserve(results.size());
  for (std::string& result : results) {
    threads.emplace_back([&] { result = refusal([&] { Config::from_text(with_robot(""), workspace.path()); }); });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(results == Strings(4, "no error"));
}

}  // namespace droves::test
