#include <clocale>
#include <cstdlib>
#include <locale>

#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

/// Gives the whole process a decimal comma, in C and in C++, while it lives.
class CommaLocale {
 public:
  CommaLocale() {
    const std::string sources = (source_folder() / "tests/scene/comma_locale").string();
    const std::string command = "localedef --quiet --force -f '" + sources + "/charmap' -i '" + sources +
                                "/definition' '" + folder_.path().string() + "/comma'";
    // Its status also counts the categories that the definition leaves out, so the comma is the proof.
    REQUIRE(std::system(command.c_str()) != -1);
    std::locale::global(std::locale(std::locale::classic(), "comma", std::locale::numeric));
    REQUIRE(std::localeconv()->decimal_point == std::string(","));
  }
  CommaLocale(const CommaLocale&) = delete;
  CommaLocale& operator=(const CommaLocale&) = delete;
  ~CommaLocale() { std::locale::global(before_); }

 private:
  std::locale before_;
  Folder folder_;
  Variable search_path_{"LOCPATH", folder_.path().string()};
};

}  // namespace

TEST_CASE("configs, URDFs and meshes read the same under a decimal comma") {
  const CommaLocale comma;
  Workspace workspace(robot({link("a", inertial("2.5") + collision("<mesh filename='a.obj' scale='0.2 0.2 0.2'/>") +
                                           collision("<mesh filename='a.stl' scale='0.2 0.2 0.2'/>") +
                                           collision("<mesh filename='a.dae'/>"))}));
  workspace.write("a.obj", wedge_obj());
  workspace.write("a.stl", wedge_text_stl());
  workspace.write("a.dae", wedge_dae("<unit meter='0.4'/>",
                                     "<node><scale>0.5 0.5 0.5</scale><instance_geometry url='#wedge'/></node>"));
  const scene::Tree tree = workspace.load(with_robot("position: [0, 0, 1.5]")).trees[0];
  CHECK((tree.position.z() == 1.5 && tree.links[0].mass == 2.5));
  REQUIRE(tree.links[0].shapes.size() == 3);
  for (const scene::Shape& shape : tree.links[0].shapes) {
    CHECK(measures_of(shape) == std::vector<double>{0, 0, 0, 0.1, 0.2, 0.3, 0.001});
  }
}

}  // namespace droves::test
