#include "scene/text/file.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

Config load_urdf(const std::filesystem::path& file) {
  return Config::from_text("ground:\nrobots: [{urdf: '" + file.string() +
                           "', base: fixed, meshes: skip, cylinders: capsule}]");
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

TEST_CASE("makers' robots load, unless they have mimic joints") {
  NEEDS_SHARED_FOLDER();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_folder() / "robots")) {
    if (entry.path().extension() != ".urdf") continue;
    const std::string message = refusal([&] { load_urdf(entry.path()); });
    const bool has_mimic = read_text_file(entry.path()).find("<mimic") != std::string::npos;
    INFO(entry.path() << ": " << message);
    CHECK(message.find(has_mimic ? "mimic joints are not supported yet" : "no error") != std::string::npos);
  }
}

TEST_CASE("every awkward URDF loads, or is refused with its line") {
  NEEDS_SHARED_FOLDER();
  for (const auto& entry : std::filesystem::recursive_directory_iterator(shared_folder() / "urdf-cases")) {
    if (entry.path().extension() != ".urdf") continue;
    const std::string message = refusal([&] { load_urdf(entry.path()); });
    const std::string file = entry.path().string() + ":";
    INFO(message);
    CHECK((message == "no error" || (message.starts_with(file) && message.at(file.size()) != ' ')));
  }
}

}  // namespace droves::test
