#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

std::string limit(const std::string& lower, const std::string& upper) {
  return "<limit lower='" + lower + "' upper='" + upper + "' effort='1' velocity='1'/>";
}

std::string mimic(const std::string& leader, const std::string& multiplier = "1", const std::string& offset = "0") {
  return "<mimic joint='" + leader + "' multiplier='" + multiplier + "' offset='" + offset + "'/>";
}

/// Joints i, j and k on lines 2 to 4, side by side. One with a <limit> is revolute.
std::string fingers(const std::string& i, const std::string& j, const std::string& k = "",
                    const std::string& type_of_k = "continuous") {
  const auto type = [](const std::string& body) { return body.starts_with("<limit") ? "revolute" : "continuous"; };
  return robot({joint("i", "palm", "a", type(i), i), joint("j", "palm", "b", type(j), j),
                joint("k", "palm", "c", type_of_k, k), link("palm"), link("a"), link("b"), link("c")});
}

}  // namespace

TEST_CASE("a chain of mimics leads to its first leader") {
  Workspace workspace(fingers(mimic("j", "2", "0.5"), mimic("k", "-3", "0.25")));
  const Tree tree = workspace.load(with_robot("joints: {k: {position: 1}}")).trees[0];
  const Mimic first = tree.joints[0].mimic.value();
  CHECK((first.leader == 2 && first.multiplier == -6 && first.offset == 1));
  CHECK((tree.joints[0].position == -5 && tree.joints[1].position == -2.75));
  CHECK_FALSE(tree.joints[2].mimic);
  const Mimic plain = Workspace(fingers("", "<mimic joint='i'/>")).load().trees[0].joints[1].mimic.value();
  CHECK((plain.multiplier == 1 && plain.offset == 0));
}

TEST_CASE("mimics that lead nowhere are refused") {
  CHECK_STARTS(Workspace(fingers("", mimic("j"))).error(), R"(robot.urdf:3: joint "j": it mimics itself)");
  CHECK_STARTS(
      Workspace(fingers("", mimic("kk"))).error(),
      R"(robot.urdf:3: joint "j": it mimics "kk", which is not a joint; correct the name (the nearest is "k")");
  CHECK_STARTS(Workspace(fingers(mimic("j"), mimic("k"), mimic("j"))).error(),
               R"(robot.urdf:3: joint "j": joints "j" and "k" mimic each other in a cycle)");
  CHECK_STARTS(Workspace(fingers("", mimic("k"), "", "planar")).error(),
               R"(robot.urdf:3: joint "j": it mimics "k", but "k" is planar)");
}

TEST_CASE("a fixed joint neither follows nor leads") {
  Workspace workspace(fingers("", mimic("k", "2", "0.5"), mimic("i"), "fixed"));
  const Joint held = workspace.load().trees[0].joints[1];
  CHECK((!held.mimic && held.lower == 0.5 && held.upper == 0.5 && held.position == 0.5));
  CHECK(workspace.warnings() ==
        Strings{R"(robot.urdf:4: joint "k": <mimic> has no effect on a fixed joint)",
                R"(robot.urdf:3: joint "j": <mimic> follows a fixed joint, which locks the follower at its offset)"});
}

TEST_CASE("a follower's limits move the leader's start, or are dropped if they leave it no room") {
  Workspace narrowed(fingers(limit("-1", "1"), limit("-3", "-1") + mimic("i", "-2")));
  CHECK(narrowed.load().trees[0].joints[0].position == 0.5);
  CHECK(narrowed.warnings().empty());
  CHECK(narrowed.warnings(with_robot("joints: {i: {position: 0.25}}")) ==
        Strings{R"(scene.yaml:1: joint "j" starts at -0.5, outside its limits -3 to -1)"});

  Workspace contradicted(
      fingers(limit("0", "1"), GENERATE(limit("0", "1") + mimic("i", "-1"), limit("0", "0") + mimic("i"),
                                        limit("0", "1") + mimic("i", "0", "2"))));
  CHECK(contradicted.load().trees[0].joints[1].upper == unlimited);
  REQUIRE(contradicted.warnings().size() == 1);
  CHECK_STARTS(contradicted.warnings()[0], R"(robot.urdf:3: joint "j": the limits contradict <mimic>)");
}

TEST_CASE("a wildcard gives a follower neither gains nor a position") {
  Workspace workspace(fingers("", mimic("i", "2")));
  const Joint follower =
      workspace.load(with_robot("joints: {'*': {kp: 5, kd: 1, armature: 3, position: 1}}")).trees[0].joints[1];
  CHECK(std::vector{follower.kp, follower.kd, follower.armature, follower.position} == std::vector<double>{0, 0, 3, 2});
  CHECK(workspace.load(with_robot("joints: {bot/j: {kp: 5}, '*': {kp: 9}}")).trees[0].joints[1].kp == 5);
  CHECK_STARTS(workspace.error(with_robot("joints: {j: {position: 1}}")),
               R"(scene.yaml:1: robots[0].joints.j.position cannot be set: joint "j" mimics "i")");

  const auto drawing = [](const std::string& path) {
    return with_robot("") + "randomize: {robots.bot.joints." + path + ": {uniform: [1, 2]}}";
  };
  CHECK(workspace.load(drawing("*.kp")).draws.size() == 2);
  CHECK(workspace.load(drawing("*.position")).draws.size() == 2);
  CHECK(workspace.load(drawing("j.kp")).draws.size() == 1);
  CHECK(workspace.error(drawing("j.position")).ends_with("set that joint's position instead"));
}

}  // namespace droves::test
