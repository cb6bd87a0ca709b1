#include "formats/mesh/read.hpp"
#include "made_meshes.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

using Numbers = std::vector<double>;

const Numbers wedge{0, 0, 0, 0.5, 1, 1.5, 0.125};

Numbers measure(const std::string& name, const std::string& content, const std::string& scale = "1") {
  Workspace workspace;
  workspace.write(name, content);
  const scene::Scene scene = workspace.load("objects: [{name: a, mesh: " + name + ", scale: " + scale + "}]");
  const scene::Shape& shape = scene.trees[0].links[0].shapes.at(0);
  check_is_sound(*shape.hull);
  return measures_of(shape);
}

std::string cause(const std::string& name, const std::string& content) {
  Workspace workspace;
  workspace.write(name, content);
  return replaced(workspace.error("objects: [{name: a, mesh: " + name + "}]"),
                  R"(scene.yaml:1: object "a": mesh ")" + name + "\": ", "");
}

}  // namespace

TEST_CASE("every format gives the same hull, however it was saved") {
  CHECK(measure("a.STL", wedge_binary_stl()) == wedge);
  CHECK(measure("a.stl", wedge_binary_stl("") + "\r\n") == wedge);
  CHECK(measure("a.stl", replaced(wedge_text_stl(), "vertex ", "\tVERTEX  +")) == wedge);
  CHECK(measure("a.obj", "mtllib lost.mtl # in C:\\\n" + replaced(wedge_obj(), "f 2 3 4", "f -3//1 \\\n3/2 4")) ==
        wedge);
  const auto [name, text] = GENERATE(
      table<std::string, std::string>({{"a.Obj", wedge_obj()}, {"a.stl", wedge_text_stl()}, {"a.DAE", wedge_dae()}}));
  CHECK(measure(name, text) == wedge);
  CHECK(measure(name, "\xEF\xBB\xBF" + replaced(text, "\n", "\r\n")) == wedge);
}

TEST_CASE("a scale stretches and mirrors") {
  CHECK(measure("a.obj", wedge_obj(), "2") == Numbers{0, 0, 0, 1, 2, 3, 1});
  CHECK(measure("a.obj", wedge_obj(), "[2, -1, 1]") == Numbers{0, -1, 0, 1, 0, 1.5, 0.25});
}

TEST_CASE("a DAE file's unit and nodes count, and its up axis does not") {
  const std::string up = "<up_axis>" + std::string(GENERATE("X_UP", "Y_UP", "Z_UP")) + "</up_axis>";
  CHECK(measure("a.dae", wedge_dae(up)) == wedge);
  const std::string nodes =
      "<node><translate>10 0 0</translate><node><rotate>0 0 1 90</rotate><scale>2 2 2</scale>"
      "<instance_geometry url='#wedge'/></node></node>";
  CHECK(measure("a.dae", wedge_dae(up + "<unit meter='0.1'/>", nodes)) == Numbers{0.8, 0, 0, 1, 0.1, 0.3, 0.001});
}

TEST_CASE("a DAE node is instanced by its id, wherever it stands") {
  const std::string shifted = "<node name='inner'><translate>1 0 0</translate><instance_node url='#inner'/></node>";
  const std::string library =
      "<library_nodes><node id='outer'><node id='inner'><instance_geometry "
      "url='#wedge'/></node></node></library_nodes>";
  const std::string file =
      replaced(wedge_dae("", shifted), "<library_visual_scenes>", library + "<library_visual_scenes>");
  CHECK(measure("a.dae", file) == Numbers{1, 0, 0, 1.5, 1, 1.5, 0.125});
}

TEST_CASE("a DAE node may look at a point") {
  const std::string nodes = "<node><lookat>1 0 0  1 0 -2  -1 0 0</lookat><instance_geometry url='#wedge'/></node>";
  CHECK(measure("a.dae", wedge_dae("", nodes)) == Numbers{0, 0, 0, 1, 0.5, 1.5, 0.125});
}

TEST_CASE("the meshes of a DAE file may use the same ids within") {
  const std::string file = wedge_dae("");
  const std::size_t start = file.find("<geometry");
  const std::string geometry = file.substr(start, file.find("</library_geometries>") - start);
  const std::string other = replaced(replaced(geometry, "'wedge'", "'other'"), "1.5", "9");
  CHECK(measure("a.dae", replaced(file, "<geometry", other + "<geometry")) == wedge);
}

TEST_CASE("the length of a DAE rotation's axis does not count") {
  const std::string nodes = "<node><rotate>0 0 2 90</rotate><instance_geometry url='#wedge'/></node>";
  CHECK(measure("a.dae", wedge_dae("", nodes)) == Numbers{-1, 0, 0, 0, 0.5, 1.5, 0.125});
}

TEST_CASE("a concave face is not filled") {
  Folder folder;
  const auto file = folder.write("dart.obj", "v 2 0 0\nv 1 1 0\nv 2 2 0\nv 0 1 0\nf 1 2 3 4\n");
  const scene::Points corners = scene::read_triangles(file, "dart");
  REQUIRE(corners.size() == 6);
  double area = 0;
  for (const int i : {0, 3}) area += (corners[i + 1] - corners[i]).cross(corners[i + 2] - corners[i]).norm() / 2;
  CHECK(area == 1);
}

TEST_CASE("damaged STL and OBJ files are refused") {
  CHECK(cause("a.stl", "") == "the file is empty");
  CHECK(cause("a.stl", "version https://git-lfs.github.com/spec/v1\n") ==
        "it is a Git LFS pointer; run `git lfs pull`");
  CHECK_STARTS(cause("a.step", "ISO-10303-21;"), "only STL, OBJ and DAE files are read");
  CHECK_STARTS(cause("a.stl", wedge_binary_stl().substr(0, 200)), "it has 200 bytes, but");
  CHECK(cause("a.stl", wedge_binary_stl().replace(96, 4, 4, '\xFF')) == "a vertex is not finite");
  CHECK_STARTS(cause("a.stl", replaced(wedge_text_stl(), "endsolid wedge", "")), "it is cut short");
  CHECK_STARTS(cause("a.stl", replaced(wedge_text_stl(), "0.5", "0,5")), R"(line 6: "0,5" is not a finite number)");
  CHECK(cause("a.obj", replaced(wedge_obj(), "1.5", "nan")) == R"(line 4: "nan" is not a finite number)");
  CHECK(cause("a.obj", replaced(wedge_obj(), " 1.5", "")) == "line 4: a vertex needs three numbers");
  CHECK(cause("a.obj", wedge_obj() + "f 1 2 9") == "a face uses vertex 9, but there are 4");
  CHECK_STARTS(cause("a.obj", "v 0 0 0"), "it has no faces");
}

TEST_CASE("damaged DAE files are refused") {
  const auto changed = [](const std::string& from, const std::string& to) {
    return cause("a.dae", replaced(wedge_dae(), from, to));
  };
  CHECK(cause("a.dae", wedge_dae().substr(0, 300)).ends_with("not valid XML, or cut short"));
  CHECK_STARTS(cause("a.dae", wedge_dae("<unit meter='0,1'/>")), R"(line 2: <unit> has meter="0,1")");
  CHECK(cause("a.dae", wedge_dae("", "<node/>")) == "it has no triangles");
  CHECK(cause("a.dae", wedge_dae("", "<node id='n'><instance_node url='#n'/></node>")).ends_with("without end"));
  CHECK(changed(" 1.5<", "<") == "line 4: <float_array> has 11 numbers, expected 12");
  CHECK(changed("count='4' stride", "count='40' stride") == "line 5: <accessor> reads past the end of its array");
  CHECK(changed("<p>0", "<p>x") == R"(line 8: <p> holds "x", not a whole number)");
  CHECK(changed("<p>0", "<p>9") == "line 8: <p> uses vertex 9, but there are 4");
  CHECK(changed("url='#wedge'", "url='#lost'").ends_with("which is not in the file"));
  CHECK(changed("<instance_geometry", "<instance_controller").ends_with("refers to a <geometry>"));
  CHECK(changed("<node>", "<node><skew>45 0 1 0 1 0 0</skew>").ends_with("with its transforms applied"));
  CHECK(changed("<node>", "<node><rotate>0 0 0 90</rotate>").ends_with("<rotate> has no axis"));
  CHECK(changed("</p>", "</p><p>0 1</p>").ends_with("has more than one <p>"));
  CHECK(changed("triangles", "polygons").ends_with("has 1 lists of indices, which does not fit its count"));
  CHECK(cause("a.dae", replaced(replaced(wedge_dae(), "triangles", "polygons"), "<p>0", "<p>x"))
            .ends_with("whole number"));
}

}  // namespace droves::test
