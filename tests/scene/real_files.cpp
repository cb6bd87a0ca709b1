#include <set>

#include "base/file.hpp"
#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

std::string urdf_of(const std::string& robot) {
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_folder() / "robots" / robot)) {
    if (entry.path().extension() == ".urdf") return entry.path().string();
  }
  return "";
}

Scene load_robot(const std::string& robot, const std::string& keys = "") {
  return Config::from_text("robots: [{urdf: '" + urdf_of(robot) + "', base: fixed, " + keys + "}]").scene();
}

}  // namespace

TEST_CASE("the example in the config reference loads") {
  const std::string page = read_text_file(source_folder() / "docs/config.md");
  const std::size_t start = page.find('\n', page.find("```yaml"));
  const Config config =
      Config::from_text(page.substr(start, page.find("```", start) - start), source_folder() / "configs");
  CHECK(config.scene().trees.size() == 2);
  CHECK_FALSE(config.scene().draws.empty());
}

TEST_CASE("the benchmark scenes load without a warning") {
  NEEDS_SHARED_FOLDER();
  const auto [file, joints, shapes, mass] = GENERATE(table<std::string, std::size_t, std::size_t, double>(
      {{"go2.yaml", 12, 27, 16.087}, {"g1.yaml", 29, 12, 33.341}}));
  const Config config = Config::from_file(shared_folder() / "scenes" / file);
  const Tree& tree = config.scene().trees.at(0);
  double total_mass = 0;
  std::size_t total_shapes = 0;
  for (const Link& each : tree.links) {
    total_mass += each.mass;
    total_shapes += each.shapes.size();
  }
  CHECK(config.warnings().empty());
  CHECK(tree.joints.size() == joints);
  CHECK(total_shapes == shapes);
  CHECK_THAT(total_mass, WithinAbs(mass, 1e-3));
}

TEST_CASE("makers' robots load with all their joints and shapes, and sound hulls") {
  NEEDS_SHARED_FOLDER();
  const auto [robot, joints, shapes] = GENERATE(table<std::string, std::size_t, std::size_t>({{"go2", 12, 27},
                                                                                              {"h1", 19, 23},
                                                                                              {"anymal_c", 12, 45},
                                                                                              {"cassie", 12, 3},
                                                                                              {"solo12", 12, 17},
                                                                                              {"panda", 9, 17},
                                                                                              {"ur5", 6, 8},
                                                                                              {"robotiq_2f140", 6, 11},
                                                                                              {"allegro", 16, 23},
                                                                                              {"leap", 16, 71},
                                                                                              {"jackal", 4, 5},
                                                                                              {"cartpole", 2, 2}}));
  INFO(robot);
  const Scene scene = load_robot(robot);
  std::size_t total_shapes = 0;
  std::set<const Hull*> hulls;
  for (const Link& each : scene.trees[0].links) {
    total_shapes += each.shapes.size();
    for (const Shape& shape : each.shapes) {
      if (shape.hull) hulls.insert(shape.hull.get());
    }
  }
  CHECK(scene.trees[0].joints.size() == joints);
  CHECK(total_shapes == shapes);
  CHECK(scene.warnings.size() <= 1);
  for (const Hull* hull : hulls) {
    check_is_sound(*hull);
    CHECK(hull->error <= 1e-3);
  }
}

TEST_CASE("a gripper without inertias is refused with advice, and loads with masses alone") {
  NEEDS_SHARED_FOLDER();
  CHECK(refusal([] { load_robot("robotiq_2f85"); }).find(R"(`links: {"left_outer_knuckle": {mass: 0.1}}`)") !=
        std::string::npos);
  const Scene scene = load_robot("robotiq_2f85", "links: {'*': {mass: 0.02}}");
  REQUIRE(scene.warnings.size() == 1);
  CHECK(scene.warnings[0].find(R"("left_inner_finger_joint" and "right_inner_finger_joint")") != std::string::npos);

  // The DAE meshes say Y_UP. Left unturned, each reaches the next joint, and the finger its pad.
  const std::vector<Link>& links = scene.trees[0].links;
  for (const Link& child : links) {
    if (child.parent <= 0) continue;
    Eigen::AlignedBox3d bounds;
    const Shape& shape = links[child.parent].shapes.at(0);
    for (const Eigen::Vector3d& vertex : shape.hull->vertices) bounds.extend(shape.X_LS * vertex);
    INFO(child.name);
    CHECK(bounds.exteriorDistance(child.X_PL.translation()) < 0.004);
  }
}

}  // namespace droves::test
