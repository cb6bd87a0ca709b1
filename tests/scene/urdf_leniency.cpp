// What makers leave in their files, and that must not keep a robot from loading.

#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

bool tells_of(const Strings& warnings, const std::string& words) {
  return warnings.size() == 1 && warnings[0].find(words) != std::string::npos;
}

std::string hinged(const std::string& body, const std::string& type = "continuous") {
  return robot({link("a"), link("b"), joint("j", "a", "b", type, body)});
}

}  // namespace

TEST_CASE("moments of inertia that are all roundoff load without a word") {
  Workspace workspace(robot({link("a", ""), link("tip", inertial("0.1", "-5e-20")), joint("j", "a", "tip", "fixed")}));
  CHECK(workspace.warnings(with_robot("base: fixed")).empty());
  workspace.write("robot.urdf", robot({link("a", inertial("0.1", "-5e-12"))}));
  CHECK(workspace.error().find("none can be negative") != std::string::npos);
}

TEST_CASE("a mesh's scale is refused only if the mesh is used") {
  const std::string scale = GENERATE("0.001", "", "1,0 1,0 1,0", "${size}");
  Workspace workspace(robot({link("a", inertial() + collision("<mesh filename='a.obj' scale='" + scale + "'/>"))}));
  workspace.write("a.obj", wedge_obj());
  CHECK_STARTS(workspace.error(), R"(robot.urdf:2: link "a": <mesh> )");
  CHECK(workspace.load(with_robot("meshes: skip")).trees[0].links[0].shapes.empty());
  CHECK(workspace.load(with_robot("links: {a: {shapes: [{sphere: 1}]}}")).trees[0].links[0].shapes.size() == 1);
}

TEST_CASE("xacro that has no bearing on links and joints is ignored") {
  const std::string stray =
      GENERATE("<xacro:property name='pi' value='3'/>", "<xacro:arg name='sim' default='0'/>",
               "<xacro:macro name='leg'><link name='x'/></xacro:macro>",
               "<xacro:if value='$(arg sim)'><gazebo><plugin/></gazebo></xacro:if>",
               "<xacro:macro name='m'><transmission><joint name='j'/></transmission></xacro:macro><xacro:m/>");
  Workspace workspace(robot({link("a"), stray}));
  CHECK(tells_of(workspace.warnings(), "ignored, as not part of URDF: <xacro:"));
}

TEST_CASE("xacro that would add links is refused, and xacro that might is warned of") {
  Workspace workspace(robot({link("a"), "<xacro:include filename='$(find bot)/urdf/more.xacro'/>"}));
  CHECK(tells_of(workspace.warnings(), "any links or joints that it would add are missing"));
  workspace.write("more.xacro", "<robot><material name='red'/></robot>");
  CHECK(tells_of(workspace.warnings(), "ignored, as not part of URDF"));
  workspace.write("more.xacro", robot({link("b")}));
  CHECK_STARTS(workspace.error(), "robot.urdf:3: <xacro:include> is xacro, not URDF");

  Workspace nested(robot({link("a"), "<xacro:include filename='parts/more.xacro'/>"}));
  nested.write("parts/more.xacro", robot({link("b")}));
  CHECK_STARTS(nested.error(), "robot.urdf:3: <xacro:include> is xacro, not URDF");

  const std::string bearing =
      GENERATE("<xacro:macro name='m'><link name='x'/></xacro:macro><xacro:m/>",
               "<xacro:macro name='m'/><xacro:macro name='m'><link name='x'/></xacro:macro><xacro:m/>",
               "<xacro:macro name='m'><xacro:m/></xacro:macro><xacro:m/>",
               "<xacro:unless value='0'><joint name='j'/></xacro:unless>");
  CHECK(Workspace(robot({link("a"), bearing})).error().ends_with("the attribute xmlns:xacro"));
}

TEST_CASE("of two inertials the first counts, and an exact repeat of anything is harmless") {
  Workspace workspace(robot({link("a", inertial("2") + inertial("3"))}));
  CHECK(workspace.load().trees[0].links[0].mass == 2);
  CHECK(tells_of(workspace.warnings(), "a second <inertial> follows the one on line 2; the first is used"));
  CHECK(Workspace(hinged("<axis xyz='0 1 0'/><axis xyz='0 1 0'/>")).warnings().empty());
}

TEST_CASE("NUL bytes may follow the last tag, but not stand within the file") {
  CHECK(Workspace(leg_robot() + std::string("\0\0\n\0", 4)).load().trees[0].links.size() == 4);
  CHECK(Workspace(leg_robot().insert(20, 1, '\0')).error() == "robot.urdf: it is not text; save it as UTF-8");
}

TEST_CASE("a quaternion gives the same pose as its angles") {
  const auto second_link = [](const std::string& turn) {
    const std::string origin = "<origin xyz='1 2 3' " + turn + "/>";
    const std::string body = "<inertial>" + origin +
                             "<mass value='1'/><inertia ixx='2' iyy='3' izz='4' ixy='0' ixz='0' iyz='0'/></inertial>" +
                             "<collision>" + origin + "<geometry><sphere radius='1'/></geometry></collision>";
    return Workspace(robot({link("a"), link("b", body), joint("j", "a", "b", "fixed", origin)}))
        .load()
        .trees[0]
        .links[1];
  };
  const scene::Link by_angles = second_link("rpy='1.5707963267948966 0 1.5707963267948966'");
  const scene::Link by_quaternion = second_link("quat_xyzw='0.5 0.5 0.5 0.5'");
  CHECK(by_quaternion.X_PL.isApprox(by_angles.X_PL));
  CHECK(by_quaternion.shapes[0].X_LS.isApprox(by_angles.shapes[0].X_LS));
  CHECK(by_quaternion.inertia.isApprox(Eigen::Vector3d(4, 2, 3).asDiagonal().toDenseMatrix()));
}

TEST_CASE("in URDF 1.2 a limit that is left out is none, and those for planners are not enforced") {
  Workspace workspace(replaced(hinged("<limit upper='2' acceleration='5' deceleration='4' jerk='90'/>", "revolute"),
                               "<robot", "<robot version='1.2'"));
  const scene::Joint hinge = workspace.load().trees[0].joints[0];
  CHECK((hinge.lower == -scene::unlimited && hinge.upper == 2 && hinge.effort == scene::unlimited));
  CHECK(tells_of(workspace.warnings(), "limits on acceleration, deceleration and jerk are not enforced"));
}

TEST_CASE("Latin-1 is harmless in a comment, and is refused with its cause in a name") {
  const std::string comment =
      "<!-- Gr\xF6\xDF"
      "e -->";
  Workspace workspace(robot({comment, link("a")}));
  CHECK(workspace
            .warnings("# 20 \xB0"
                      "C\n" +
                      with_robot(""))
            .empty());
  const auto says_so = [](const std::string& message) { return message.find("are not UTF-8") != std::string::npos; };
  CHECK(
      says_so(workspace.error(with_robot("name: k\xE4"
                                         "fer"))));
  CHECK(says_so(Workspace(robot({link("fu\xDF")})).error()));
  CHECK(says_so(Workspace(robot({link("a", inertial() + collision("<mesh filename='fu\xDF.obj'/>"))})).error()));
}

}  // namespace droves::test
