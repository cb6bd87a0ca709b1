#include "formats/urdf/clean.hpp"

#include <algorithm>
#include <limits>

#include "droves/error.hpp"
#include "formats/urdf/formats.hpp"
#include "formats/urdf/grammar.hpp"
#include "formats/urdf/xacro.hpp"
#include "formats/xml.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

std::string tag(const std::string& name) { return "<" + name + ">"; }

Names attribute_names(const XMLElement& element) {
  Names names;
  for (const auto* at = element.FirstAttribute(); at != nullptr; at = at->Next()) names.emplace_back(at->Name());
  return names;
}

/// `link "arm": ` for an element in that link, and likewise for a joint.
std::string owner_of(const XMLElement& element) {
  for (const XMLElement* at = &element; at != nullptr; at = at->Parent()->ToElement()) {
    const std::string kind = at->Name();
    const char* name = at->Attribute("name");
    if ((kind == "link" || kind == "joint") && name != nullptr) return kind + " " + quote(name) + ": ";
  }
  return "";
}

std::string printed(const XMLElement& element) {
  tinyxml2::XMLPrinter printer(nullptr, /*compact=*/true);
  element.Accept(&printer);
  return printer.CStr();
}

class Cleaner {
 public:
  Cleaner(std::string file, Warnings& warnings) : file_(std::move(file)), warnings_(warnings) {}

  void clean(XMLElement& element) {
    const grammar::Element& rule = grammar::elements.at(element.Name());
    // <robot> carries only namespaces and other things for XML tools.
    if (element.Parent()->ToElement() != nullptr) check_unknown_attributes(element, rule);
    for (const grammar::Attribute& known : rule.attributes) {
      known.name == "scale" ? clean_scale(element, known) : clean_attribute(element, known);
    }
    if (element.Attribute("quat_xyzw") != nullptr) check_quaternion(element);
    clean_children(element, rule);
    for (const std::string& name : rule.required_children) {
      if (element.FirstChildElement(name.c_str()) == nullptr)
        fail(element, tag(element.Name()) + " has no " + tag(name));
    }
    if (element.Name() == std::string("geometry")) check_one_shape(element);
  }

  void report_ignored() const {
    if (has_planners_limits_) warn(warnings_, file_, "limits on acceleration, deceleration and jerk are not enforced");
    if (ignored_.empty()) return;
    warn(warnings_, place_in(file_, first_ignored_line_), "ignored, as not part of URDF: " + join(ignored_));
  }

 private:
  [[noreturn]] void fail(const XMLElement& element, const std::string& cause) const {
    refuse(place_in(file_, element.GetLineNum()), owner_of(element) + cause);
  }

  void note_ignored(const XMLElement& element, const std::string& what) {
    if (ignored_.empty()) first_ignored_line_ = element.GetLineNum();
    if (!contains(ignored_, what)) ignored_.push_back(what);
  }

  void doubt(const XMLElement& element, const std::string& cause) const {
    warn(warnings_, place_in(file_, element.GetLineNum()), owner_of(element) + cause);
  }

  void clean_children(XMLElement& element, const grammar::Element& rule) {
    // Nothing is changed until all are judged: a macro's call needs its definition, and a repeat its original.
    std::vector<const XMLElement*> kept;
    for (const XMLElement* child : children(element)) {
      if (!contains(rule.children, child->Name())) {
        check_unknown_element(*child, element, rule);
      } else if (!is_repeated(*child)) {
        kept.push_back(child);
      }
    }
    auto next_kept = kept.begin();
    std::vector<tinyxml2::XMLNode*> dropped;
    for (tinyxml2::XMLNode* node = element.FirstChild(); node != nullptr; node = node->NextSibling()) {
      if (next_kept != kept.end() && node == *next_kept) {
        clean(*node->ToElement());
        ++next_kept;
      } else {
        dropped.push_back(node);
      }
    }
    for (tinyxml2::XMLNode* node : dropped) element.DeleteChild(node);
  }

  /// Refuses a repeat that says something else, but for an <inertial>, of which all readers of URDF take the first.
  [[nodiscard]] bool is_repeated(const XMLElement& element) const {
    const XMLElement& first = *element.Parent()->FirstChildElement(element.Name());
    if (&first == &element || contains(grammar::repeatable_elements, element.Name())) return false;
    if (printed(first) == printed(element)) return true;
    const std::string cause =
        "a second " + tag(element.Name()) + " follows the one on line " + std::to_string(first.GetLineNum());
    if (element.Name() != std::string("inertial")) fail(element, cause + "; keep one");
    doubt(element, cause + "; the first is used");
    return true;
  }

  void check_quaternion(const XMLElement& origin) const {
    if (origin.Attribute("rpy") != nullptr) fail(origin, "<origin> has both rpy and quat_xyzw; keep one");
    const double length = quaternion_in(origin).norm();
    if (length < 1e-9) fail(origin, "<origin> quat_xyzw is zero, expected a quaternion such as 0 0 0 1");
    if (std::abs(length - 1) > 0.01)
      doubt(origin, "<origin> quat_xyzw has length " + short_text(length) + ", and is scaled to 1");
  }

  [[noreturn]] void fail_on_xacro(const XMLElement& element, const std::string& cause) const {
    if (element.GetDocument()->RootElement()->Attribute("xmlns:xacro") == nullptr)
      fail(element, cause + "; to have it expanded, give <robot> the attribute xmlns:xacro");
    throw NeedsExpanding(place_in(file_, element.GetLineNum()) + ": " + owner_of(element) + cause);
  }

  void check_xacro(const XMLElement& element) {
    const Bearing bearing = bearing_of(element, file_);
    const bool has_links = element.GetDocument()->RootElement()->FirstChildElement("link") != nullptr;
    if (bearing == Bearing::some || !has_links) fail_on_xacro(element, tag(element.Name()) + " is xacro, not URDF");
    if (bearing == Bearing::none) return note_ignored(element, tag(element.Name()));
    doubt(element, tag(element.Name()) +
                       " is xacro, and is ignored, so any links or joints that it would add are missing; `arguments: "
                       "{}` expands the file");
  }

  /// A mesh may never be opened, so a fault in its scale is kept for when it is.
  void clean_scale(XMLElement& mesh, const grammar::Attribute& rule) const {
    try {
      clean_attribute(mesh, rule);
    } catch (const InputError& error) {
      mesh.DeleteAttribute("scale");
      mesh.SetAttribute("fault", error.what());
    }
  }

  void check_one_shape(const XMLElement& geometry) const {
    const XMLElement* shape = geometry.FirstChildElement();
    if (shape == nullptr) fail(geometry, "<geometry> has no " + join(grammar::elements.at("geometry").children, "or"));
    if (shape->NextSiblingElement() != nullptr) {
      fail(*shape->NextSiblingElement(), "<geometry> holds a second shape; give each its own <collision>");
    }
  }

  void check_unknown_element(const XMLElement& element, const XMLElement& parent, const grammar::Element& rule) {
    const std::string name = element.Name();
    if (is_xacro(element)) return check_xacro(element);
    if (contains(grammar::harmless_elements, name)) return;
    const std::string nearest = nearest_name(name, rule.children);
    if (!nearest.empty() && is_misspelling(name, nearest)) {
      fail(element, "unknown element " + tag(name) + "; did you mean " + tag(nearest) + "?");
    }
    if (grammar::elements.contains(name)) {
      note_ignored(element, tag(name) + " in " + tag(parent.Name()));
    } else {
      note_ignored(element, tag(name));
    }
  }

  void check_unknown_attributes(XMLElement& element, const grammar::Element& rule) {
    const Names known = names_of(rule.attributes);
    for (const std::string& name : attribute_names(element)) {
      if (contains(known, name) || contains(grammar::harmless_attributes, name) || name.starts_with("xmlns")) continue;
      if (element.Name() == std::string("limit") && contains(grammar::planners_limits, name)) {
        has_planners_limits_ = true;
        element.DeleteAttribute(name.c_str());
        continue;
      }
      const std::string unknown = tag(element.Name()) + " has an unknown attribute " + quote(name);
      // Whatever else stands in an <origin> is another way to give the pose, so ignoring it would move things.
      if (element.Name() == std::string("origin"))
        fail(element, unknown + "; give the pose as xyz and rpy, or xyz and quat_xyzw");
      const std::string nearest = nearest_name(name, known);
      if (!nearest.empty() && is_misspelling(name, nearest) && element.Attribute(nearest.c_str()) == nullptr) {
        fail(element, unknown + "; did you mean " + quote(nearest) + "?");
      }
      note_ignored(element, name + " in " + tag(element.Name()));
      element.DeleteAttribute(name.c_str());
    }
  }

  void clean_attribute(XMLElement& element, const grammar::Attribute& rule) const {
    const char* found = element.Attribute(rule.name.c_str());
    if (found == nullptr && !rule.required) return;
    if (found == nullptr || *found == '\0') fail(element, tag(element.Name()) + " has no " + rule.name);
    const std::string text = found;
    const std::string what = tag(element.Name()) + " " + rule.name + " is " + quote(text);
    const bool is_file_name = rule.name == "filename";  // left alone until the file is needed
    if (!is_file_name && (text.find("${") != std::string::npos || text.find("$(") != std::string::npos)) {
      fail_on_xacro(element, what + ", a xacro expression");
    }
    if (!is_file_name) expect_decoded(text, place_in(file_, element.GetLineNum()));
    if (rule.numbers > 0) element.SetAttribute(rule.name.c_str(), clean_numbers(element, rule, text, what).c_str());
  }

  [[nodiscard]] std::string clean_numbers(const XMLElement& element, const grammar::Attribute& rule,
                                          const std::string& text, const std::string& what) const {
    const std::string expected = rule.numbers == 1 ? "a number" : std::to_string(rule.numbers) + " numbers";
    const std::string not_numbers = what + ", expected " + expected + advice_on_number(text);
    const std::vector<std::string_view> words = split_at_spaces(text);
    if (words.size() != rule.numbers) fail(element, not_numbers);
    std::string result;
    for (const std::string_view word : words) {
      const std::optional<double> number = parse_number(word);
      if (!number) fail(element, not_numbers);
      if (!rule.range.holds(*number)) fail(element, what + ", " + rule.range.expectation(*number));
      constexpr double largest = std::numeric_limits<float>::max();  // urdfdom cannot read an infinite limit
      result += (result.empty() ? "" : " ") + exact_text(std::clamp(*number, -largest, largest));
    }
    return result;
  }

  std::string file_;
  Warnings& warnings_;
  bool has_planners_limits_ = false;
  Names ignored_;
  int first_ignored_line_ = 0;
};

/// From URDF 1.2 on, a limit that is left out is none.
void fill_in_limits(XMLElement& robot) {
  for (XMLElement* joint = robot.FirstChildElement("joint"); joint != nullptr;
       joint = joint->NextSiblingElement("joint")) {
    XMLElement* const limit = joint->FirstChildElement("limit");
    const bool travels = contains({"revolute", "prismatic"}, joint->Attribute("type"));
    for (const std::string name : {"lower", "upper", "effort", "velocity"}) {
      if (limit == nullptr || limit->Attribute(name.c_str()) != nullptr ||
          (!travels && contains({"lower", "upper"}, name)))
        continue;
      limit->SetAttribute(name.c_str(), name == "lower" ? "-1e30" : "1e30");
    }
  }
}

std::string describe(tinyxml2::XMLError error) {
  switch (error) {
    case tinyxml2::XML_ERROR_EMPTY_DOCUMENT:
      return "the file is empty";
    case tinyxml2::XML_ERROR_MISMATCHED_ELEMENT:
      return "the element that opens here is closed by another's end tag";
    case tinyxml2::XML_ERROR_PARSING_ATTRIBUTE:
      return "an attribute is repeated, or is not of the form name=\"value\"";
    case tinyxml2::XML_ERROR_PARSING_COMMENT:
      return "a comment does not end";
    case tinyxml2::XML_ERROR_PARSING_DECLARATION:
      return "<?...?> is malformed, or is not at the top of the file";
    case tinyxml2::XML_ERROR_PARSING_TEXT:
      return "there is text outside any element, or the file is cut short";
    case tinyxml2::XML_ELEMENT_DEPTH_EXCEEDED:
      return "elements are nested too deeply";
    default:
      return "a tag is malformed, or its element is never closed";
  }
}

}  // namespace

Eigen::Quaterniond quaternion_in(const XMLElement& origin) {
  const std::vector<std::string_view> words = split_at_spaces(origin.Attribute("quat_xyzw"));
  Eigen::Quaterniond turn;
  for (int i = 0; i < 4; ++i) turn.coeffs()[i] = parse_number(words[i]).value_or(0);
  return turn;
}

XMLElement& parse_and_clean(const std::string& text, const std::string& file, tinyxml2::XMLDocument& document,
                            Warnings& warnings) {
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS) {
    refuse(place_in(file, document.ErrorLineNum()), "not valid XML: " + describe(document.ErrorID()));
  }
  XMLElement* robot = document.RootElement();
  if (robot == nullptr) refuse(file, "not a URDF: there is no <robot> element");
  if (robot->Name() != std::string("robot")) {
    refuse(place_in(file, robot->GetLineNum()), advice_on_top_element(robot->Name()));
  }
  if (const XMLElement* extra = robot->NextSiblingElement()) {
    refuse(place_in(file, extra->GetLineNum()), tag(extra->Name()) + " stands after the end of <robot>");
  }
  Cleaner cleaner(file, warnings);
  cleaner.clean(*robot);
  cleaner.report_ignored();
  if (parse_number(attribute(*robot, "version")).value_or(1) >= 1.2) fill_in_limits(*robot);
  return *robot;
}

}  // namespace droves::scene
