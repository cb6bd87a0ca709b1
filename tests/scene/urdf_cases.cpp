#include <map>

#include "base/names.hpp"
#include "made_meshes.hpp"
#include "workspace.hpp"

// The shared folder's small URDFs, made after faults in other tools. Their dynamics are tested from Python.
namespace droves::test {
using namespace scene;

namespace {

std::filesystem::path folder() { return shared_folder() / "urdf-cases"; }

Scene load(const std::string& name) {
  return Config::from_text("robots: [{urdf: " + name + ".urdf}]", folder()).scene();
}

Link arm_of(const std::string& name) { return load(name).trees[0].links.at(1); }

enum class Outcome { loads, warns, refused };

struct Expectation {
  Outcome outcome = Outcome::loads;
  std::string words{};
};

const std::map<std::string, Expectation> parser_cases{
    {"axis_missing", {}},
    {"axis_without_xyz", {Outcome::refused, R"(joint "hinge": the axis is zero)"}},
    {"axis_zero", {Outcome::refused, R"(joint "hinge": the axis is zero)"}},
    {"bom", {}},
    {"comma_joint_origin", {Outcome::refused, R"("0,5 0 0", expected 3 numbers; write decimals with a point)"}},
    {"comma_mass", {Outcome::refused, R"(link "arm": <mass> value is "2,5")"}},
    {"detached_cycle", {Outcome::refused, R"(a cycle runs through links "p" and "q" by joints "qp" and "pq")"}},
    {"dynamics_armature", {Outcome::warns, "armature in <dynamics>"}},
    {"dynamics_empty", {}},
    {"limit_inf", {}},
    {"limit_missing", {Outcome::refused, "it has no <limit>"}},
    {"limit_no_bounds", {Outcome::warns, "locks a joint"}},
    {"limit_no_effort", {Outcome::warns, "is read as no limit"}},
    {"limit_reversed", {Outcome::refused, "the lower limit 1 is above the upper limit -1"}},
    {"mass_nan", {Outcome::refused, R"(<mass> value is "nan")"}},
    {"mass_only", {Outcome::refused, "<inertial> has no <inertia>"}},
    {"mass_trailing_space", {}},
    {"material_undefined", {}},
    {"mimic_self", {Outcome::refused, R"(joint "hinge": it mimics itself)"}},
    {"missing_ixy", {Outcome::refused, "<inertia> has no ixy"}},
    {"misspelt_tags", {Outcome::refused, "did you mean <inertial>?"}},
    {"negative_mass_and_inertia", {Outcome::refused, R"(<mass> value is "-2")"}},
    {"negative_radius", {Outcome::refused, R"(<sphere> radius is "-1")"}},
    {"newline_in_joint_origin", {}},
    {"origin_quat", {}},
    {"rgba_255", {}},
    {"safety_no_k_velocity", {}},
    {"scalar_mesh_scale", {Outcome::refused, R"(scale is "0.001", expected 3 numbers)"}},
    {"spherical", {Outcome::refused, "write a ball joint as three continuous ones"}},
    {"two_inertials", {Outcome::warns, "a second <inertial>"}},
    {"two_shapes_one_geometry", {Outcome::refused, "holds a second shape"}},
    {"undeclared_world", {Outcome::refused, R"(add <link name="world"/>)"}},
    {"unnamed_link", {Outcome::refused, "<link> has no name"}},
    {"version_1_1", {}},
    {"visual_capsule", {}},
    {"visual_no_geometry", {}},
    {"xacro_macro_call", {Outcome::refused, "xmlns:xacro"}},
};

}  // namespace

TEST_CASE("each parser case loads, warns or is refused with its line") {
  NEEDS_SHARED_FOLDER();
  for (const auto& [name, expected] : parser_cases) {
    INFO(name);
    const std::string path = "parser/" + name;
    const Strings messages =
        expected.outcome == Outcome::refused ? Strings{refusal([&] { load(path); })} : load(path).warnings;
    REQUIRE(messages.size() == (expected.outcome == Outcome::loads ? 0 : 1));
    for (const std::string& message : messages) {
      const std::string file = (folder() / path).string() + ".urdf:";
      INFO(message);
      CHECK((message.starts_with(file) && message.at(file.size()) != ' '));
      CHECK(message.find(expected.words) != std::string::npos);
    }
  }
  for (const char* name : {"rgba_255", "visual_capsule", "visual_no_geometry", "material_undefined"}) {
    CHECK(arm_of(std::string("parser/") + name).shapes.size() == 1);
  }
  CHECK(arm_of("parser/mass_trailing_space").mass == 2);
}

TEST_CASE("the cases' inertias are kept as written") {
  NEEDS_SHARED_FOLDER();
  CHECK(arm_of("locale_decimal_point").mass == 2.5);
  CHECK_THAT(arm_of("rotated_inertial").inertia(1, 2), WithinAbs(-0.0866025404, 1e-9));
  CHECK(arm_of("inertial_without_origin").com.isZero(0));
  CHECK(load("inertia_triangle").warnings.at(0).find(R"(link "arm")") != std::string::npos);
  CHECK(load("massless_root").trees[0].links[0].mass == 0);
  CHECK(load("duplicate_material").warnings.empty());
  CHECK(
      refusal([] { load("leftover_xacro"); })
          .ends_with(
              R"("${reach/2} 0 0", a xacro expression; to have it expanded, give <robot> the attribute xmlns:xacro)"));
}

TEST_CASE("the cases' joints keep their order and limits") {
  NEEDS_SHARED_FOLDER();
  CHECK(names_of(load("joint_order").trees[0].joints) == Strings{"right_hip", "right_ankle", "left_hip", "left_ankle"});
  CHECK(load("element_order").trees[0].links[0].name == "base");
  CHECK(load("floating_joint").trees[0].joints.size() == 1);
  const Scene placeholders = load("zero_effort_velocity");
  CHECK((placeholders.trees[0].joints[0].effort == unlimited && placeholders.warnings.size() == 1));
  const Joint wheel = load("continuous_with_limit").trees[0].joints[0];
  CHECK(std::vector{wheel.lower, wheel.upper, wheel.effort, wheel.velocity_limit} ==
        std::vector<double>{-unlimited, unlimited, 5, 30});
}

TEST_CASE("the cases' shapes all arrive") {
  NEEDS_SHARED_FOLDER();
  const std::vector<Shape> shapes = arm_of("capsule").shapes;
  REQUIRE(shapes.size() == 3);
  CHECK((shapes[1].kind == ShapeKind::capsule && shapes[1].size == Eigen::Vector3d(0.04, 0.3, 0)));
  CHECK(measures_of(arm_of("mirrored_mesh").shapes.at(0)) == std::vector<double>{0, -0.2, 0, 0.1, 0, 0.3, 0.001});
  const Shape wedge = arm_of("package_uri_upper_stl").shapes.at(0);
  CHECK(wedge.hull->faces.size() == 4);
  CHECK(measures_of(wedge).back() == 0.001);
}

}  // namespace droves::test
