#include "formats/urdf/joints.hpp"

#include <algorithm>

#include "base/names.hpp"
#include "base/numbers.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

const Names types{"revolute", "continuous", "prismatic", "fixed", "planar", "floating"};

class JointChecker {
 public:
  explicit JointChecker(std::string file) : file_(std::move(file)) {}

  void check(const XMLElement& joint) {
    const std::string type = joint.Attribute("type");
    if (!contains(types, type)) refuse_type(joint, type);
    if (type == "fixed") return;
    if (type != "floating") check_axis(joint);
    const XMLElement* limit = joint.FirstChildElement("limit");
    if (type == "revolute" || type == "prismatic") {
      check_travel(joint, limit);
    } else if (limit != nullptr && type != "continuous" && number_in(*limit, "lower") != number_in(*limit, "upper")) {
      unbounded_.add(joint.Attribute("name"), limit->GetLineNum());
    }
    if (limit != nullptr && std::min(number_in(*limit, "effort"), number_in(*limit, "velocity")) <= 0) {
      unspecified_.add(joint.Attribute("name"), limit->GetLineNum());
    }
  }

  void report(Warnings& warnings) const {
    unspecified_.report(file_,
                        "an effort or velocity of 0 (or less, or none) is read as no limit; "
                        "`effort` and `velocity_limit` in the config set one",
                        warnings);
    locked_.report(file_, "lower and upper limits are equal or missing, which locks a joint", warnings);
    unbounded_.report(file_, "lower and upper limits have no effect on a planar or floating joint", warnings);
  }

 private:
  [[noreturn]] void fail(const XMLElement& joint, const XMLElement& where, const std::string& cause) const {
    refuse(place_in(file_, where.GetLineNum()), "joint " + quote(joint.Attribute("name")) + ": " + cause);
  }

  [[noreturn]] void refuse_type(const XMLElement& joint, const std::string& type) const {
    const bool is_ball = type == "spherical" || type == "ball";
    fail(joint, joint,
         "type is " + quote(type) + ", expected " + join(types, "or") +
             (is_ball ? "; write a ball joint as three continuous ones, with empty links between them" : ""));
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
    const double lower = number_in(*limit, "lower");
    const double upper = number_in(*limit, "upper");
    if (lower > upper) {
      fail(joint, *limit,
           "the lower limit " + short_text(lower) + " is above the upper limit " + short_text(upper) + "; swap them");
    }
    if (lower > range::largest || upper < -range::largest) fail(joint, *limit, "the limits leave no finite position");
    // Such limits on a follower contradict its <mimic>, and are warned of with that.
    if (lower == upper && joint.FirstChildElement("mimic") == nullptr) {
      locked_.add(joint.Attribute("name"), limit->GetLineNum());
    }
  }

  std::string file_;
  DoubtedJoints unspecified_;
  DoubtedJoints locked_;
  DoubtedJoints unbounded_;
};

}  // namespace

void DoubtedJoints::add(const std::string& name, int line) {
  if (names_.empty()) first_line_ = line;
  names_.push_back(name);
}

void DoubtedJoints::report(const std::string& file, const std::string& doubt, Warnings& warnings) const {
  if (!names_.empty()) warn(warnings, place_in(file, first_line_), name_all("joint", names_) + ": " + doubt);
}

double number_in(const XMLElement& element, const char* attribute, double if_absent) {
  const char* text = element.Attribute(attribute);
  return text == nullptr ? if_absent : parse_number(text).value_or(if_absent);
}

void check_joints(const std::vector<OutlineEntry>& outline, const std::string& file, Warnings& warnings) {
  JointChecker checker(file);
  for (const OutlineEntry& entry : outline) {
    if (entry.joint != nullptr) checker.check(*entry.joint);
  }
  checker.report(warnings);
}

}  // namespace droves::scene
