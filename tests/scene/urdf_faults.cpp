#include "workspace.hpp"

namespace droves::test {
namespace {

std::string error_of(const Strings& pieces) { return Workspace(robot(pieces)).error(); }

std::string link_error(const std::string& body) { return error_of({link("a", body)}); }

std::string joint_error(const std::string& type, const std::string& body) {
  return error_of({link("a"), link("b"), joint("j", "a", "b", type, body)});
}

}  // namespace

TEST_CASE("a file that is not a URDF is refused") {
  CHECK(Workspace("").error() == "robot.urdf: not valid XML: the file is empty");
  CHECK_STARTS(Workspace("<robot>\n<link name='a'>\n</robot>").error(), "robot.urdf:2: not valid XML");
  CHECK(Workspace("<html/>").error() == "robot.urdf:1: not a URDF: the top element is <html>, expected <robot>");
  CHECK(error_of({}) == "robot.urdf:1: <robot> has no <link>");
  CHECK(Workspace().error("robots:\n- urdf: lost.urdf") == R"(scene.yaml:2: cannot read "lost.urdf": no such file)");
  CHECK_STARTS(error_of({link("a"), "<xacro:leg/>"}),
               "robot.urdf:3: <xacro:leg> is xacro, not URDF; to have it expanded");
}

TEST_CASE("other robot formats are recognised") {
  using namespace std::string_literals;
  CHECK_STARTS(Workspace("<mujoco model='a'/>").error(), "robot.urdf:1: this is an MJCF (MuJoCo) file");
  CHECK_STARTS(Workspace("<?xml version='1.0'?>\n<sdf/>").error(), "robot.urdf:2: this is an SDF (Gazebo) file");
  CHECK_STARTS(Workspace("#usda 1.0\n").error(), "robot.urdf: this is a USD file");
  CHECK_STARTS(Workspace("PXR-USDC\0\10\0"s).error(), "robot.urdf: this is a USD file");
  Workspace archive;
  archive.write("a.usdz", "PK\3\4\0"s);
  CHECK_STARTS(archive.error("robots: [{urdf: a.usdz}]"), "a.usdz: this is a USD file");
}

TEST_CASE("bad numbers in a link are refused") {
  const std::string mass = R"(robot.urdf:2: link "a": <mass> value is )";
  CHECK(link_error(inertial("2,5")) ==
        mass + R"("2,5", expected a number; write decimals with a point, and no commas)");
  CHECK(link_error(inertial("-2")) == mass + R"("-2", expected zero or a positive number)");
  CHECK(link_error(inertial("nan")) == mass + R"("nan", expected zero or a positive number)");
  CHECK_STARTS(link_error(inertial("${m}")), mass + R"("${m}", a xacro expression; to have it expanded)");
  CHECK(link_error(collision("<box size='1 2'/>")) ==
        R"(robot.urdf:2: link "a": <box> size is "1 2", expected 3 numbers)");
  CHECK_STARTS(link_error(collision("<sphere radius='-1'/>")), R"(robot.urdf:2: link "a": <sphere> radius is "-1")");
}

TEST_CASE("what urdfdom would drop is refused") {
  const std::string start = R"(robot.urdf:2: link "a": )";
  CHECK(link_error("<inertial><mass value='1'/></inertial>") == start + "<inertial> has no <inertia>");
  CHECK(joint_error("fixed", "<origin xyz='1 0 0'/><origin xyz='2 0 0'/>")
            .ends_with("a second <origin> follows the one on line 4; keep one"));
  CHECK(link_error("<colision/>") == start + "unknown element <colision>; did you mean <collision>?");
  CHECK_STARTS(link_error(collision("<cone/>")), start + "<geometry> has no sphere, box");
  CHECK_STARTS(link_error(collision("<sphere radius='1'/><box size='1 1 1'/>")), start + "<geometry> holds a second");
  CHECK_STARTS(joint_error("fixed", "<origin quat='1 0 0 0'/>"),
               R"(robot.urdf:4: joint "j": <origin> has an unknown attribute "quat")");
  CHECK(
      joint_error("fixed", "<origin rpy='0 0 1' quat_xyzw='1 0 0 0'/>").ends_with("both rpy and quat_xyzw; keep one"));
  CHECK_STARTS(joint_error("fixed", "<origin quat_xyzw='0 0 0 0'/>"),
               R"(robot.urdf:4: joint "j": <origin> quat_xyzw is zero)");
  CHECK(joint_error("continuous", "<dynamics dampng='1'/>") ==
        R"(robot.urdf:4: joint "j": <dynamics> has an unknown attribute "dampng"; did you mean "damping"?)");
}

TEST_CASE("joints that cannot be simulated are refused") {
  const std::string start = R"(robot.urdf:4: joint "j": )";
  CHECK_STARTS(joint_error("continuous", "<axis xyz='0.0 -0 0e3'/>"), start + "the axis is zero");
  CHECK_STARTS(joint_error("continuous", "<axis/>"), start + "the axis is zero");
  CHECK_STARTS(joint_error("revolute", ""), start + "it has no <limit>");
  CHECK(joint_error("prismatic", "<limit lower='1' upper='-1'/>") ==
        start + "the lower limit 1 is above the upper limit -1; swap them");
  CHECK_STARTS(joint_error("spherical", ""), start + R"(type is "spherical", expected revolute)");
  CHECK(joint_error("fixed", "<axis xyz='0 0 0'/><mimic joint='k'/><limit/>") == "no error");
}

TEST_CASE("whatever is not one tree is refused") {
  CHECK(error_of({link("a"), link("a")}) == R"(robot.urdf:3: link "a" is already defined on line 2; rename one)");
  CHECK_STARTS(error_of({link("a"), link("b")}), R"(robot.urdf:3: links "a" and "b" have no parent)");
  CHECK(error_of({link("base"), link("b"), joint("j", "bsae", "b")}) ==
        R"(robot.urdf:4: joint "j": its parent "bsae" is not a link; the nearest is "base")");
  CHECK_STARTS(error_of({link("a"), link("b"), link("c"), joint("j", "a", "c"), joint("k", "b", "c")}),
               R"(robot.urdf:6: link "c" has two parents: "a" through joint "j" on line 5, and "b" through joint "k")");
  CHECK_STARTS(error_of({link("root"), link("a"), link("b"), joint("j", "a", "b"), joint("k", "b", "a")}),
               R"(robot.urdf:5: a cycle runs through links "b" and "a" by joints "j" and "k")");
  CHECK_STARTS(error_of({link("a"), joint("j", "a", "a")}), R"(robot.urdf:3: a cycle runs through link "a")");
}

}  // namespace droves::test
