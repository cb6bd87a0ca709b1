#include "formats/urdf/urdf.hpp"

#include <tinyxml2.h>

#include <algorithm>
#include <utility>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"
#include "base/numbers.hpp"
#include "droves/error.hpp"
#include "formats/xml.hpp"

namespace droves::scene {
namespace {

using tinyxml2::XMLElement;

/// Nothing unless all of `text` is numbers in that range.
std::vector<double> numbers_in(const std::string& text, Range range) {
  std::vector<double> numbers;
  for (const std::string_view word : split_at_spaces(text)) {
    const std::optional<double> number = parse_number(word);
    if (!number || !range.holds(*number)) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

/// A colour that cannot be read counts as none, since the shape is still worth drawing.
std::optional<Colour> colour_in(const XMLElement& material) {
  const XMLElement* element = material.FirstChildElement("color");
  if (element == nullptr) return {};
  const std::vector<double> parts = numbers_in(attribute(*element, "rgba"), range::fraction);
  if (parts.size() != 3 && parts.size() != 4) return {};
  Colour colour{0, 0, 0, 1};
  std::ranges::transform(parts, colour.begin(), [](double part) { return static_cast<float>(part); });
  return colour;
}

class Reader {
 public:
  Reader(const XMLElement& robot, std::string file) : file_(std::move(file)) {
    // A name may also be given its colour inside any visual; one at the top of the file comes first.
    note_materials(robot);
    for (const XMLElement* link : children(robot, "link")) {
      for (const XMLElement* visual : children(*link, "visual")) note_materials(*visual);
    }
  }

  [[nodiscard]] Visual read(const XMLElement& visual) const {
    const XMLElement* geometry = visual.FirstChildElement("geometry");
    if (geometry == nullptr || geometry->FirstChildElement() == nullptr) fail(visual, "has no shape in a <geometry>");
    Visual result{shape_of(*geometry->FirstChildElement()), colour_of(visual)};
    if (const XMLElement* origin = visual.FirstChildElement("origin")) result.source.shape.X_LS = pose_of(*origin);
    return result;
  }

 private:
  [[noreturn]] void fail(const XMLElement& element, const std::string& cause) const {
    refuse(place_in(file_, element.GetLineNum()), std::string("<") + element.Name() + "> " + cause);
  }

  void note_materials(const XMLElement& parent) {
    for (const XMLElement* material : children(parent, "material")) {
      if (const auto colour = colour_in(*material)) materials_.emplace(attribute(*material, "name"), *colour);
    }
  }

  [[nodiscard]] std::optional<Colour> colour_of(const XMLElement& visual) const {
    const XMLElement* material = visual.FirstChildElement("material");
    if (material == nullptr) return {};
    if (const auto own = colour_in(*material)) return own;
    const auto named = materials_.find(attribute(*material, "name"));
    return named != materials_.end() && !named->first.empty() ? std::optional(named->second) : std::nullopt;
  }

  [[nodiscard]] std::vector<double> numbers(const XMLElement& element, const char* name, std::size_t count,
                                            Range range) const {
    const std::string text = attribute(element, name);
    std::vector<double> values = numbers_in(text, range);
    if (values.size() != count) {
      const std::string each = count == 1 ? "" : std::to_string(count) + " numbers, each ";
      fail(element, std::string(name) + " is " + quote(text) + ", expected " + each + std::string(range.description));
    }
    return values;
  }

  [[nodiscard]] double length(const XMLElement& element, const char* name) const {
    return numbers(element, name, 1, range::not_negative)[0];
  }

  [[nodiscard]] Eigen::Vector3d vector(const XMLElement& element, const char* name, double fallback) const {
    if (element.Attribute(name) == nullptr) return Eigen::Vector3d::Constant(fallback);
    return Eigen::Vector3d(numbers(element, name, 3, range::finite).data());
  }

  [[nodiscard]] Eigen::Isometry3d pose_of(const XMLElement& origin) const {
    if (origin.Attribute("quat_xyzw") != nullptr) {
      const Eigen::Quaterniond turn(numbers(origin, "quat_xyzw", 4, range::finite).data());
      return Eigen::Translation3d(vector(origin, "xyz", 0)) * turn.normalized();
    }
    const Eigen::Vector3d rpy = vector(origin, "rpy", 0);
    return Eigen::Translation3d(vector(origin, "xyz", 0)) * Eigen::AngleAxisd(rpy.z(), Eigen::Vector3d::UnitZ()) *
           Eigen::AngleAxisd(rpy.y(), Eigen::Vector3d::UnitY()) * Eigen::AngleAxisd(rpy.x(), Eigen::Vector3d::UnitX());
  }

  [[nodiscard]] ShapeSource shape_of(const XMLElement& shape) const {
    const std::string kind = shape.Name();
    if (kind == "sphere") return {{ShapeKind::sphere, {length(shape, "radius"), 0, 0}}};
    if (kind == "box")
      return {{ShapeKind::box, Eigen::Vector3d(numbers(shape, "size", 3, range::not_negative).data())}};
    if (kind == "cylinder" || kind == "capsule") {
      const Eigen::Vector3d size{length(shape, "radius"), length(shape, "length"), 0};
      return {{kind == "capsule" ? ShapeKind::capsule : ShapeKind::cylinder, size}};
    }
    if (kind != "mesh") fail(shape, "is not a shape; expected sphere, box, capsule, cylinder or mesh");
    const std::string address = attribute(shape, "filename");
    if (address.empty()) fail(shape, "has no filename");
    return {{.kind = ShapeKind::hull}, address, vector(shape, "scale", 1), place_in(file_, shape.GetLineNum())};
  }

  std::string file_;
  std::map<std::string, Colour> materials_;
};

}  // namespace

std::map<std::string, LinkVisuals> read_urdf_visuals(const VisualFiles& files) {
  const std::string text = files.expanded.empty() ? decode_xml(read_file(files.file, {})) : files.expanded;
  tinyxml2::XMLDocument document;
  if (document.Parse(text.data(), text.size()) != tinyxml2::XML_SUCCESS || document.RootElement() == nullptr) {
    refuse(files.name, "it has changed since it was loaded, and is not valid XML");
  }
  const Reader reader(*document.RootElement(), files.name);
  std::map<std::string, LinkVisuals> links;
  for (const XMLElement* link : children(*document.RootElement(), "link")) {
    const std::string name = attribute(*link, "name");
    try {
      for (const XMLElement* visual : children(*link, "visual")) links[name].visuals.push_back(reader.read(*visual));
    } catch (const InputError& error) {
      links[name] = {.visuals = {}, .fault = error.what()};
    }
  }
  return links;
}

}  // namespace droves::scene
