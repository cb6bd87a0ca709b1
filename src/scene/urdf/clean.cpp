#include "scene/urdf/clean.hpp"

#include <algorithm>
#include <limits>

#include "scene/urdf/formats.hpp"
#include "scene/urdf/grammar.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

const std::string run_xacro = "; expand the file first: xacro FILE > robot.urdf";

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

/// Old xacro files leave out the prefix.
bool is_xacro(const XMLElement& element) {
  const std::string name = element.Name();
  const bool declares_xacro = element.GetDocument()->RootElement()->Attribute("xmlns:xacro") != nullptr;
  return name.starts_with("xacro:") || (declares_xacro && contains({"include", "macro", "if", "unless"}, name));
}

class Cleaner {
 public:
  explicit Cleaner(std::string file) : file_(std::move(file)) {}

  void clean(XMLElement& element) {
    const grammar::Element& rule = grammar::elements.at(element.Name());
    // <robot> carries only namespaces and other things for XML tools.
    if (element.Parent()->ToElement() != nullptr) check_unknown_attributes(element, rule);
    for (const grammar::Attribute& attribute : rule.attributes) clean_attribute(element, attribute);
    clean_children(element, rule);
    for (const std::string& name : rule.required_children) {
      if (element.FirstChildElement(name.c_str()) == nullptr)
        fail(element, tag(element.Name()) + " has no " + tag(name));
    }
    if (element.Name() == std::string("geometry")) check_one_shape(element);
  }

  void report_ignored(Warnings& warnings) const {
    if (ignored_.empty()) return;
    warn(warnings, place_in(file_, first_ignored_line_), "ignored, as not part of URDF: " + join(ignored_));
  }

 private:
  [[noreturn]] void fail(const XMLElement& element, const std::string& cause) const {
    refuse(place_in(file_, element.GetLineNum()), owner_of(element) + cause);
  }

  void note_ignored(const XMLElement& element, const std::string& what) {
    if (ignored_.empty()) first_ignored_line_ = element.GetLineNum();
    if (!contains(ignored_, what)) ignored_.push_back(what);
  }

  void clean_children(XMLElement& element, const grammar::Element& rule) {
    for (tinyxml2::XMLNode *node = element.FirstChild(), *next = nullptr; node != nullptr; node = next) {
      next = node->NextSibling();
      XMLElement* child = node->ToElement();
      if (child != nullptr && contains(rule.children, child->Name())) {
        check_not_repeated(*child);
        clean(*child);
      } else {
        if (child != nullptr) check_unknown_element(*child, element, rule);
        element.DeleteChild(node);
      }
    }
  }

  void check_not_repeated(const XMLElement& element) const {
    if (contains(grammar::repeatable_elements, element.Name())) return;
    if (const XMLElement* first = element.PreviousSiblingElement(element.Name())) {
      fail(element, "a second " + tag(element.Name()) + " follows the one on line " +
                        std::to_string(first->GetLineNum()) + "; keep one");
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
    if (is_xacro(element)) fail(element, tag(name) + " is xacro, not URDF" + run_xacro);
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
      const std::string unknown = tag(element.Name()) + " has an unknown attribute " + quote(name);
      // Whatever else stands in an <origin> is another way to give the pose, so ignoring it would move things.
      if (element.Name() == std::string("origin")) fail(element, unknown + "; give the pose as xyz and rpy");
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
      fail(element, what + ", a xacro expression" + run_xacro);
    }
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
  Names ignored_;
  int first_ignored_line_ = 0;
};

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
  Cleaner cleaner(file);
  cleaner.clean(*robot);
  cleaner.report_ignored(warnings);
  return *robot;
}

}  // namespace droves::scene
