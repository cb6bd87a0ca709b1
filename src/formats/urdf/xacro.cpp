#include "formats/urdf/xacro.hpp"

#include <algorithm>

#include "base/file.hpp"
#include "formats/urdf/grammar.hpp"
#include "formats/xml.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

std::string unprefixed(const std::string& name) { return name.substr(name.find(':') + 1); }

/// Whether the name of a macro or a file tells of things that droves passes over anyway.
bool sounds_harmless(const std::string& name) {
  const Names words{"gazebo", "transmission", "material", "color", "ros_control", "ros2_control", "plugin"};
  const std::string own_name = lower_case(name.substr(name.rfind('/') + 1));
  return std::ranges::any_of(words, [&](const std::string& word) { return own_name.find(word) != std::string::npos; });
}

class Expansion {
 public:
  explicit Expansion(std::filesystem::path file) : file_(std::move(file)) {}

  Bearing of(const XMLElement& element) {
    if (++visits_ > 10'000 || depth_ > 50) return Bearing::some;
    if (!is_xacro(element)) return grammar::elements.contains(element.Name()) ? Bearing::some : Bearing::none;
    const std::string kind = unprefixed(element.Name());
    if (contains({"property", "arg", "macro"}, kind)) return Bearing::none;  // each use is judged where it stands
    if (kind == "if" || kind == "unless") return of_children(element);
    if (kind == "include") return of_file(attribute(element, "filename"));
    std::vector<const XMLElement*> macros = children(*element.GetDocument()->RootElement());
    std::ranges::reverse(macros);  // the last definition counts
    for (const XMLElement* macro : macros) {
      if (unprefixed(macro->Name()) == "macro" && unprefixed(attribute(*macro, "name")) == kind)
        return of_children(*macro);
    }
    return sounds_harmless(kind) ? Bearing::unknown : Bearing::some;
  }

 private:
  Bearing of_children(const XMLElement& parent) {
    Bearing most = Bearing::none;
    ++depth_;
    for (const XMLElement* child : children(parent)) most = std::max(most, of(*child));
    --depth_;
    return most;
  }

  Bearing of_file(const std::string& name) {
    // Where `$(find package)` leads is not known, but such a file mostly lies beside this one.
    const std::filesystem::path included =
        file_.parent_path() / (name.starts_with('$') ? name.substr(name.rfind('/') + 1) : name);
    std::error_code absent;
    tinyxml2::XMLDocument document;
    if (std::filesystem::is_regular_file(included, absent)) document.Parse(decode_xml(read_file(included, {})).c_str());
    if (document.RootElement() != nullptr) return of_children(*document.RootElement());
    return file_.extension() == ".xacro" && !sounds_harmless(name) ? Bearing::some : Bearing::unknown;
  }

  std::filesystem::path file_;
  int visits_ = 0;
  int depth_ = 0;
};

}  // namespace

// Old xacro files leave out the prefix.
bool is_xacro(const XMLElement& element) {
  const std::string name = element.Name();
  const bool declares_xacro = element.GetDocument()->RootElement()->Attribute("xmlns:xacro") != nullptr;
  return name.starts_with("xacro:") || (declares_xacro && contains({"include", "macro", "if", "unless"}, name));
}

Bearing bearing_of(const XMLElement& element, const std::filesystem::path& file) { return Expansion(file).of(element); }

}  // namespace droves::scene
