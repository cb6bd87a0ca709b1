#include "scene/urdf/joints.hpp"

#include <algorithm>

#include "scene/text/names.hpp"
#include "scene/text/numbers.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

double number_or_zero(const XMLElement& element, const char* attribute) {
  const char* text = element.Attribute(attribute);
  return text == nullptr ? 0 : parse_number(text).value_or(0);
}

/// Joints that share a doubt, and so share a warning.
struct Doubted {
  Names joints;
  int first_line = 0;

  void add(const XMLElement& joint, const XMLElement& limit) {
    if (joints.empty()) first_line = limit.GetLineNum();
    joints.emplace_back(joint.Attribute("name"));
  }

  void report(const std::string& file, const std::string& doubt, Warnings& warnings) const {
    if (!joints.empty()) warn(warnings, place_in(file, first_line), name_all("joint", joints) + ": " + doubt);
  }
};

class JointChecker {
 public:
  explicit JointChecker(std::string file) : file_(std::move(file)) {}

  void check(const XMLElement& joint, bool is_only_joint_of_root) {
    const std::string type = joint.Attribute("type");
    if (type == "fixed" || (type == "floating" && is_only_joint_of_root)) return;
    check_moving_type(joint, type);
    if (const XMLElement* mimic = joint.FirstChildElement("mimic")) {
      fail(joint, *mimic, "mimic joints are not supported yet; remove <mimic> to drive this joint on its own");
    }
    check_axis(joint);
    const XMLElement* limit = joint.FirstChildElement("limit");
    if (type != "continuous") check_travel(joint, limit);
    if (limit != nullptr && std::min(number_or_zero(*limit, "effort"), number_or_zero(*limit, "velocity")) <= 0) {
      unspecified_.add(joint, *limit);
    }
  }

  void report(Warnings& warnings) const {
    unspecified_.report(file_,
                        "an effort or velocity of 0 (or less, or none) is read as no limit; "
                        "`effort` and `velocity_limit` in the config set one",
                        warnings);
    locked_.report(file_, "lower and upper limits are equal or missing, which locks a joint", warnings);
  }

 private:
  [[noreturn]] void fail(const XMLElement& joint, const XMLElement& where, const std::string& cause) const {
    refuse(place_in(file_, where.GetLineNum()), "joint " + quote(joint.Attribute("name")) + ": " + cause);
  }

  void check_moving_type(const XMLElement& joint, const std::string& type) const {
    if (type == "planar") {
      fail(joint, joint, "planar joints are not supported yet; write two prismatic joints and a continuous one");
    }
    if (type == "floating") {
      fail(joint, joint,
           "a floating joint is supported only as the root link's one joint; "
           "give the floating part a URDF of its own, with `base: floating`");
    }
    if (!contains({"revolute", "continuous", "prismatic"}, type)) {
      fail(joint, joint, "type is " + quote(type) + ", expected revolute, continuous, prismatic, fixed or floating");
    }
  }

  void check_axis(const XMLElement& joint) const {
    const XMLElement* axis = joint.FirstChildElement("axis");
    if (axis == nullptr) return;
    const char* xyz = axis->Attribute("xyz");
    // Cleaning has spelt every zero as 0 or -0.
    if (xyz == nullptr || std::string_view(xyz).find_first_not_of("-0 ") == std::string_view::npos) {
      fail(joint, *axis, "the axis is zero; give it a direction, such as xyz=\"0 0 1\", or make the joint fixed");
    }
  }

  void check_travel(const XMLElement& joint, const XMLElement* limit) {
    if (limit == nullptr) {
      fail(joint, joint, "it has no <limit>; add one, or use type \"continuous\" for a joint that turns without end");
    }
    const double lower = number_or_zero(*limit, "lower");
    const double upper = number_or_zero(*limit, "upper");
    if (lower > upper) {
      fail(joint, *limit, "the lower limit " + short_text(lower) + " is above the upper limit " + short_text(upper));
    }
    if (lower > range::largest || upper < -range::largest) fail(joint, *limit, "the limits leave no finite position");
    if (lower == upper) locked_.add(joint, *limit);
  }

  std::string file_;
  Doubted unspecified_;
  Doubted locked_;
};

}  // namespace

void check_joints(const std::vector<OutlineEntry>& outline, const std::string& file, Warnings& warnings) {
  const auto root_joints =
      std::count_if(outline.begin(), outline.end(), [](const OutlineEntry& entry) { return entry.parent == 0; });
  JointChecker checker(file);
  for (const OutlineEntry& entry : outline) {
    if (entry.joint != nullptr) checker.check(*entry.joint, entry.parent == 0 && root_joints == 1);
  }
  checker.report(warnings);
}

}  // namespace droves::scene
