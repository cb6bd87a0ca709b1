#include "base/names.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

std::string puck(const std::string& type, const std::string& body, const std::string& puck_body = inertial()) {
  return robot({link("world", ""), link("table"), link("puck", puck_body), link("flag", ""),
                joint("legs", "world", "table", "fixed"), joint("j", "table", "puck", type, body),
                joint("pole", "puck", "flag", "fixed")});
}

}  // namespace

TEST_CASE("a planar joint is two slides and a turn") {
  const Tree tree = Workspace(puck("planar", "<origin xyz='1 2 3'/><axis xyz='0 0 2'/><dynamics damping='4'/>",
                                   inertial() + collision("<sphere radius='1'/>")))
                        .load()
                        .trees[0];
  REQUIRE(names_of(tree.joints) == Strings{"j_x", "j_y", "j_rz"});
  for (int i = 0; i < 3; ++i) {
    const Joint& part = tree.joints[i];
    const Link& moved = tree.links.at(i + 2);
    CHECK((part.axis == Eigen::Vector3d::Unit(i) && part.damping == 4 && part.upper == unlimited));
    CHECK(part.kind == (i < 2 ? JointKind::prismatic : JointKind::revolute));
    CHECK((moved.parent == i + 1 && moved.joint == i && moved.hidden == (i < 2) && moved.shapes.empty() == (i < 2)));
    CHECK(moved.X_PL.translation().z() == (i == 0 ? 3 : 0));
  }
  CHECK(tree.links.at(5).parent == 4);
}

TEST_CASE("a slanted plane's slides lie in it") {
  const Tree tree = Workspace(puck("planar", "<axis xyz='1 -3 2'/>")).load().trees[0];
  REQUIRE(names_of(tree.joints) == Strings{"j_x", "j_z", "j_ry"});
  Eigen::Matrix3d axes;
  axes << tree.joints[0].axis, tree.joints[1].axis, tree.joints[2].axis;
  CHECK(axes.isUnitary());
  CHECK(axes.col(2).isApprox(Eigen::Vector3d(1, -3, 2).normalized()));
}

TEST_CASE("an inner floating joint is three slides and three turns") {
  const Tree tree = Workspace(puck("floating", "<axis xyz='0 0 0'/>")).load().trees[0];
  CHECK_FALSE(tree.floating);
  REQUIRE(names_of(tree.joints) == Strings{"j_x", "j_y", "j_z", "j_rx", "j_ry", "j_rz"});
  for (int i = 0; i < 6; ++i) CHECK(tree.joints[i].axis == Eigen::Vector3d::Unit(i % 3));
}

TEST_CASE("hidden links match no pattern and show in no message") {
  Workspace workspace(puck("planar", ""));
  const Tree tree = workspace.load(with_robot("links: {'*': {mass: 2, inertia: [1, 1, 1]}}")).trees[0];
  for (const Link& each : tree.links) CHECK(each.mass == (each.hidden ? 0 : 2));
  CHECK_STARTS(Workspace(puck("planar", "", "")).error(),
               R"(robot.urdf:4: there is no mass or inertia in links "puck" and "flag", moved by joints "j_y", "j_z")");
}

TEST_CASE("what a planar joint cannot have is named") {
  CHECK(Workspace(puck("planar", "<limit lower='-1' upper='1' effort='1' velocity='1'/>")).warnings() ==
        Strings{R"(robot.urdf:7: joint "j": lower and upper limits have no effect on a planar or floating joint)"});
  CHECK_STARTS(Workspace(puck("planar", "<axis xyz='0 0 0'/>")).error(),
               R"(robot.urdf:7: joint "j": the axis is zero)");
  CHECK(Workspace(robot({link("a"), link("b"), link("c"), joint("j", "a", "b", "planar"), joint("j_y", "b", "c")}))
            .error()
            .ends_with(R"(there is already a joint "j_y"; rename one)"));
}

}  // namespace droves::test
