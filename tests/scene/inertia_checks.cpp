#include "workspace.hpp"

namespace droves::test {

TEST_CASE("a joint that moves nothing is refused, until the config gives it something") {
  Workspace workspace(
      robot({link("a"), link("b", ""), link("c", ""), joint("j", "a", "b"), joint("w", "b", "c", "fixed")}));
  CHECK_STARTS(
      workspace.error(),
      R"(robot.urdf:3: there is no mass or inertia in links "b" and "c", moved by joint "j"; add an <inertial>)");
  CHECK(workspace.error(with_robot("links: {c: {mass: 1, inertia: [1, 1, 1]}}")) == "no error");
}

TEST_CASE("a floating base needs inertia, of its own or welded on") {
  Workspace frame(robot({link("a", "")}));
  CHECK_STARTS(frame.error(), R"(robot.urdf:2: there is no mass or inertia in link "a", moved by the floating base)");
  CHECK(frame.error(with_robot("base: fixed")) == "no error");
  CHECK(Workspace(robot({link("a", ""), link("b"), joint("w", "a", "b", "fixed")})).error() == "no error");

  const std::string singular = R"(robot.urdf:2: the floating base, link "a", meets no inertia in some direction)";
  CHECK_STARTS(Workspace(robot({link("a", inertial("1", "0"))})).error(), singular);
  CHECK_STARTS(Workspace(robot({link("a", ""), link("b"), joint("j", "a", "b")})).error(), singular);
}

TEST_CASE("a massless link may sit between crossed joints, but not between coaxial ones") {
  const auto gimbal = [](const std::string& axis) {
    return robot({link("world", ""), link("ring", ""), link("top"), joint("outer", "world", "ring"),
                  joint("inner", "ring", "top", "continuous", "<axis xyz='" + axis + "'/>")});
  };
  CHECK(Workspace(gimbal("0 1 0")).error() == "no error");
  Workspace coaxial(gimbal("1 0 0"));
  CHECK_STARTS(coaxial.error(), R"(robot.urdf:5: joint "outer" meets no inertia when it moves links "ring" and "top")");
  CHECK(coaxial.error(with_robot("joints: {outer: {armature: 0.01}}")) == "no error");
}

TEST_CASE("a point mass turns only on a lever") {
  Workspace workspace(robot({link("world", ""), link("bob", inertial("1", "0")), joint("j", "world", "bob")}));
  CHECK(workspace.error(with_robot("links: {bob: {com: [0, 0, -1]}}")) == "no error");
  CHECK_STARTS(workspace.error(with_robot("links: {bob: {com: [1, 0, 0]}}")),
               R"(robot.urdf:4: joint "j" meets no inertia)");
}

TEST_CASE("a long chain of light links is not mistaken for a singular one") {
  Strings pieces{link("0", inertial("1e-3", "1e-9"))};
  for (int i = 1; i <= 1000; ++i) {
    const std::string name = std::to_string(i);
    pieces.push_back(link(name, inertial("1e-3", "1e-9")));
    pieces.push_back(joint(name, std::to_string(i - 1), name, "continuous", "<origin xyz='0 0 0.1'/>"));
  }
  CHECK(Workspace(robot(pieces)).load().trees[0].joints.size() == 1000);
}

TEST_CASE("impossible tensors are kept with a warning, unless a whole body's moment is negative") {
  Workspace workspace;
  const std::string lopsided = with_robot("links: {shin: {inertia: [1, 2, 5]}}");
  CHECK(workspace.load(lopsided).trees[0].links[2].inertia(2, 2) == 5);
  CHECK_STARTS(workspace.warnings(lopsided).at(0),
               R"(scene.yaml:1: link "shin": one principal moment of inertia exceeds)");
  CHECK_STARTS(
      workspace.error(with_robot("links: {foot: {inertia: [-1, 2, 3]}}")),
      R"(scene.yaml:1: link "foot": the principal moments of inertia are -1, 2 and 3 kg m^2, but none can be)");
  CHECK(workspace.warnings(with_robot("links: {foot: {inertia: [-1e-3, 2e-3, 3e-3]}}")).size() == 1);
}

}  // namespace droves::test
