#include "formats/mesh/cavity.hpp"
#include "formats/mesh/formats.hpp"
#include "formats/mesh/hull.hpp"
#include "workspace.hpp"

namespace droves::test {
namespace {

using scene::Field;

scene::Tree object(const std::string& keys) { return Workspace().load("objects: [{name: a, " + keys + "}]").trees[0]; }

std::string fault(const std::string& keys) { return Workspace().error("objects: [{name: a, " + keys + "}]"); }

/// Vertices 1 to 8 are those of a cube of side 1, and 9 to 16 those of a hollow that opens at its top.
std::string cube_obj(const std::string& faces) {
  std::string text;
  for (const double half : {0.5, 0.45}) {
    for (int i = 0; i < 8; ++i) {
      const auto side = [&](int bit) { return std::to_string((i & bit) != 0 ? half : -half) + " "; };
      text += "v " + side(1) + side(2) + ((i & 4) != 0 ? "0.5" : side(4)) + "\n";
    }
  }
  return text + faces;
}

const std::string walls = "f 1 2 6 5\nf 2 4 8 6\nf 4 3 7 8\nf 3 1 5 7\n";
const std::string floor_face = "f 1 3 4 2\n";
const std::string lining = "f 13 14 10 9\nf 14 16 12 10\nf 16 15 11 12\nf 15 13 9 11\nf 9 10 12 11\n";
const std::string rim = "f 5 6 14 13\nf 6 8 16 14\nf 8 7 15 16\nf 7 5 13 15\n";

scene::Cavity cavity_in(const std::string& faces) {
  const scene::Points corners = scene::read_obj(cube_obj(faces), "a.obj");
  Warnings warnings;
  return scene::cavity_of(scene::reduced_hull(corners, "a.obj", warnings), corners);
}

}  // namespace

TEST_CASE("a compound object has the inertia of its solids") {
  const scene::Tree bar = object("shapes: [{box: [1, 1, 1]}, {box: [1, 1, 1], position: [1, 0, 0]}], mass: 12");
  CHECK(bar.links[0].shapes.size() == 2);
  CHECK(bar.links[0].com.isApprox(Eigen::Vector3d(0.5, 0, 0)));
  CHECK(bar.links[0].inertia.diagonal().isApprox(Eigen::Vector3d(2, 5, 5)));
  CHECK(!bar.mass_from_size);
  CHECK(!object("sphere: 1, fixed: true").floating);
}

TEST_CASE("an object's numbers are those for a scale of 1") {
  const scene::Tree cube = object("box: [1, 1, 1], scale: 2");
  CHECK((cube.scale == 2 && cube.mass_from_size && cube.links[0].mass == 1000));
  CHECK(cube.links[0].shapes[0].size == Eigen::Vector3d::Ones());
  const scene::Scene drawn =
      Workspace().load("objects: [{name: a, sphere: 1}]",
                       {"randomize.objects.a.scale={uniform: [1, 2]}", "randomize.objects.a.mass={uniform: [1, 2]}"});
  CHECK((drawn.draws[0].name == "objects.a.scale" && drawn.draws[0].quantity.field == Field::scale));
  CHECK(!drawn.trees[0].mass_from_size);
}

TEST_CASE("variants have masses of their own and the object's surface") {
  const scene::Tree part =
      object("variants: [{box: [1, 1, 1]}, {shapes: [{sphere: 1}], mass: 5}], friction: 0.3, scale: 2");
  REQUIRE(part.variants.size() == 2);
  CHECK((part.links[0].mass == 8000 && part.variants[0].mass == 8000 && !part.mass_from_size));
  CHECK_THAT(part.variants[1].inertia(0, 0), WithinRel(2.0, 1e-12));
  CHECK((part.variants[1].surface.friction == 0.3 && part.links[0].surface.friction == 0.3));
}

TEST_CASE("copies draw their variants independently, at start-up unless told otherwise") {
  const scene::Scene scene = Workspace().load(
      "objects: [{name: p, count: 2, variants: [{sphere: 1}, {sphere: 2}]}]\nrandomize: {objects.p1.variant: {when: "
      "reset}}");
  REQUIRE(scene.draws.size() == 2);
  CHECK((scene.draws[0].name == "objects.p0.variant" && !scene.draws[0].at_reset && scene.draws[1].at_reset));
  CHECK(scene.draws[0].stream != scene.draws[1].stream);
  CHECK((scene.draws[0].second == 2 && static_cast<float>(scene.draws[0].highest) < 2));
}

TEST_CASE("overrides reach all copies or one") {
  const scene::Scene scene = Workspace().load("objects: [{name: p, count: 2, sphere: 1}]",
                                              {"objects.p.count=3", "objects.p.mass=2", "objects.p1.mass=5"});
  REQUIRE(scene.trees.size() == 3);
  CHECK((scene.trees[2].name == "p2" && scene.trees[2].links[0].name == "p2"));
  CHECK((scene.trees[1].links[0].mass == 5 && scene.trees[2].links[0].mass == 2));
}

TEST_CASE("a cup has a cavity, and a damaged solid has none") {
  const scene::Cavity cup = cavity_in(walls + floor_face + lining + rim);
  CHECK(std::abs(cup.empty - 0.9 * 0.9 * 0.95) < 0.02);
  CHECK(cup.walled > 0.6);
  CHECK(cavity_in(walls + floor_face + lining).empty > 0.4);
  CHECK(cavity_in("f 5 6 2 1\nf 6 8 4 2\nf 4 3 7 8\nf 3 1 5 7\nf 2 4 3 1\nf 5 6 8 7\n").empty == 0);
}

TEST_CASE("contradictory objects are refused") {
  CHECK(fault("sphere: 1, shapes: [{sphere: 1}]") ==
        "scene.yaml:1: objects.a.sphere stands beside shapes; give only one of them");
  CHECK(fault("variants: []") == "scene.yaml:1: objects.a.variants is empty, but an object needs a shape");
  CHECK(fault("sphere: 1, fixed: true, velocity: [1, 0, 0]") ==
        "scene.yaml:1: objects.a.velocity is not zero, but the object is fixed");
  CHECK(fault("sphere: 1, count: 0") == "scene.yaml:1: objects.a.count is 0, expected a whole number, at least 1");
  CHECK(fault("sphere: 1, scale: 0") == "scene.yaml:1: objects.a.scale is 0, expected a positive number");
}

}  // namespace droves::test
