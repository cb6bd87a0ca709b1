#include <tinyxml2.h>

#include <cmath>
#include <map>
#include <numbers>
#include <span>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/numbers.hpp"
#include "formats/mesh/formats.hpp"
#include "formats/xml.hpp"

// The file's <up_axis> is passed over, as RViz and Pinocchio do. F is the file's frame, and N a node's.
namespace droves::scene {
namespace {

class Collada {
 public:
  using Element = tinyxml2::XMLElement;
  using Indices = std::vector<std::size_t>;

  Collada(const Element& root, std::string subject) : subject_(std::move(subject)) {
    note_ids(root);
    const Element* scene = root.FirstChildElement("scene");
    const Element* shown = scene != nullptr ? scene->FirstChildElement("instance_visual_scene") : nullptr;
    if (shown != nullptr) add_node(instance(*shown), Eigen::Affine3d(Eigen::Scaling(unit_of(root))), 0);
  }

  Points corners() && { return std::move(corners_); }

 private:
  [[noreturn]] void fail(const Element& element, const std::string& cause) const {
    refuse_line(subject_, element.GetLineNum(), "<" + std::string(element.Name()) + "> " + cause);
  }

  void note_ids(const Element& element) {
    if (const char* id = element.Attribute("id")) by_reference_.emplace(std::string("#") + id, &element);
    for (const Element* child : children(element)) note_ids(*child);
  }

  /// Exporters often give a mesh and its node one id, so the element must also be of one of these kinds. Some use the
  /// same ids within each mesh, so the innermost element that holds any match decides.
  [[nodiscard]] const Element& referred_to(const Element& element, const char* name, const Names& kinds) const {
    const std::string reference = attribute(element, name);
    const auto [first, last] = by_reference_.equal_range(reference);
    if (first == last) fail(element, "refers to " + quote(reference) + ", which is not in the file");
    for (const tinyxml2::XMLNode* scope = &element; scope != nullptr; scope = scope->Parent()) {
      const auto matches = [&](const auto& entry) {
        return contains(kinds, entry.second->Name()) && lies_in(entry.second, scope);
      };
      const auto found = std::find_if(first, last, matches);
      if (found == last) continue;
      if (std::any_of(std::next(found), last, matches)) expect_decoded(reference, subject_);
      return *found->second;
    }
    fail(element, "refers to a <" + std::string(first->second->Name()) + ">");
  }

  static bool lies_in(const tinyxml2::XMLNode* node, const tinyxml2::XMLNode* scope) {
    while (node != nullptr && node != scope) node = node->Parent();
    return node != nullptr;
  }

  /// The <x> of an <instance_x>.
  [[nodiscard]] const Element& instance(const Element& element) const {
    return referred_to(element, "url", {std::string(element.Name()).substr(sizeof("instance"))});
  }

  [[nodiscard]] const Element& child(const Element& element, const char* name) const {
    const Element* found = element.FirstChildElement(name);
    if (found == nullptr) fail(element, "has no <" + std::string(name) + ">");
    return *found;
  }

  [[nodiscard]] const Element& input(const Element& element, const char* semantic) const {
    for (const Element* found : children(element, "input")) {
      if (found->Attribute("semantic", semantic) != nullptr) return *found;
    }
    fail(element, "has no " + std::string(semantic) + " input");
  }

  static Words words_in(const Element* element) {
    return split_at_spaces(element != nullptr && element->GetText() != nullptr ? element->GetText() : "");
  }

  /// Rounded to f32, as in the other kinds of file.
  [[nodiscard]] std::vector<double> numbers(const Element& element, std::size_t count) const {
    std::vector<double> values;
    for (const std::string_view word : words_in(&element)) {
      const std::optional<double> number = parse_number(word);
      if (!number) fail(element, "holds " + quote(word) + ", not a number" + advice_on_number(word));
      values.push_back(static_cast<float>(*number));
    }
    if (values.size() != count)
      fail(element, "has " + std::to_string(values.size()) + " numbers, expected " + std::to_string(count));
    return values;
  }

  /// Some exporters write -1 for a corner without texture coordinates.
  [[nodiscard]] Indices whole_numbers(const Element* element) const {
    Indices values;
    for (const std::string_view word : words_in(element)) {
      const double number = word == "-1" ? 0 : parse_number(word).value_or(-1);
      if (!range::not_negative.holds(number) || number != std::floor(number))
        fail(*element, "holds " + quote(word) + ", not a whole number");
      values.push_back(static_cast<std::size_t>(number));
    }
    return values;
  }

  [[nodiscard]] double unit_of(const Element& root) const {
    const Element* asset = root.FirstChildElement("asset");
    const Element* unit = asset != nullptr ? asset->FirstChildElement("unit") : nullptr;
    if (unit == nullptr || unit->Attribute("meter") == nullptr) return 1;
    const std::string text = attribute(*unit, "meter");
    const Words words = split_at_spaces(text);
    const double metres = words.size() == 1 ? parse_number(words[0]).value_or(0) : 0;
    if (!range::positive.holds(metres))
      fail(*unit, "has meter=" + quote(text) + ", expected a positive number" + advice_on_number(text));
    return metres;
  }

  /// The identity for an element that is no transform.
  [[nodiscard]] Eigen::Affine3d transform(const Element& element) const {
    const std::string kind = element.Name();
    Eigen::Affine3d X = Eigen::Affine3d::Identity();
    if (kind == "skew") fail(element, unreadable);
    if (kind == "lookat") {
      const Eigen::Matrix3d eye_target_up(numbers(element, 9).data());
      const Eigen::Vector3d back = (eye_target_up.col(0) - eye_target_up.col(1)).normalized();
      const Eigen::Vector3d right = eye_target_up.col(2).cross(back).normalized();
      X.affine() << right, back.cross(right), back, eye_target_up.col(0);
    }
    if (kind == "matrix") X.affine() = Eigen::Matrix4d(numbers(element, 16).data()).transpose().topRows<3>();
    if (kind == "translate") X.translate(Eigen::Vector3d(numbers(element, 3).data()));
    if (kind == "scale") X.scale(Eigen::Vector3d(numbers(element, 3).data()));
    if (kind != "rotate") return X;
    const Eigen::Vector4d turn(numbers(element, 4).data());
    if (turn[3] == 0) return X;
    if (!range::positive.holds(turn.head<3>().norm())) fail(element, "has no axis");
    return X.rotate(Eigen::AngleAxisd(turn[3] * std::numbers::pi / 180, turn.head<3>().normalized()));
  }

  /// `X_FN` comes as the pose of the node's parent.
  void add_node(const Element& node, Eigen::Affine3d X_FN, int depth) {
    const std::vector<const Element*> parts = children(node);
    if (depth > 200 || (visits_ += parts.size()) > 2'000'000) fail(node, "is nested without end");

    for (const Element* part : parts) X_FN = X_FN * transform(*part);
    for (const Element* part : parts) {
      const std::string kind = part->Name();
      if (kind == "node") add_node(*part, X_FN, depth + 1);
      if (kind == "instance_node") add_node(instance(*part), X_FN, depth + 1);
      if (kind == "instance_geometry") add_geometry(instance(*part), X_FN);
      if (kind == "instance_controller") add_geometry(controlled(instance(*part)), X_FN);
    }
  }

  /// The geometry under a skin or a morph, which is taken undeformed.
  [[nodiscard]] const Element& controlled(const Element& controller,
                                          const Names& kinds = {"geometry", "controller"}) const {
    const Element& way = child(controller, controller.FirstChildElement("morph") != nullptr ? "morph" : "skin");
    const Element& source = referred_to(way, "source", kinds);
    return source.Name() == std::string("geometry") ? source : controlled(source, {"geometry"});
  }

  void add_geometry(const Element& geometry, const Eigen::Affine3d& X_FN) {
    const auto [known, is_new] = geometries_.try_emplace(&geometry);
    if (const Element* mesh = geometry.FirstChildElement("mesh"); is_new && mesh != nullptr) {
      for (const Element* faces : children(*mesh)) {
        if (contains({"triangles", "polylist", "polygons", "tristrips", "trifans"}, faces->Name()))
          add_faces(*faces, known->second);
      }
    }
    check_vertex_count(corners_.size() + known->second.size(), subject_);
    for (const Eigen::Vector3d& corner : known->second) corners_.emplace_back(X_FN * corner);
  }

  const Points& positions(const Element& vertices) {
    const auto [known, is_new] = positions_.try_emplace(&vertices);
    if (!is_new) return known->second;
    const Element& source = referred_to(input(vertices, "POSITION"), "source", {"source"});
    const Element& accessor = child(child(source, "technique_common"), "accessor");
    const Element& array = referred_to(accessor, "source", {"float_array"});
    const std::vector<double> values = numbers(array, array.UnsignedAttribute("count"));
    const std::size_t offset = accessor.UnsignedAttribute("offset");
    const std::size_t stride = accessor.UnsignedAttribute("stride", 1);
    const std::size_t end = offset + stride * accessor.UnsignedAttribute("count");
    if (stride < 3 || end > values.size()) fail(accessor, "reads past the end of its array");
    Indices axes{0, 1, 2};
    const std::vector<const Element*> parameters = children(accessor, "param");
    for (std::size_t i = 0; i < std::min(parameters.size(), stride); ++i) {
      const std::string name = attribute(*parameters[i], "name");
      if (contains({"X", "Y", "Z"}, name)) axes[name[0] - 'X'] = i;
    }
    for (std::size_t at = offset; at < end; at += stride)
      known->second.emplace_back(values[at + axes[0]], values[at + axes[1]], values[at + axes[2]]);
    return known->second;
  }

  /// The points that a <p> lists, where each has an index for every input.
  Points listed(const Element& faces, const Element* list) {
    std::size_t inputs = 1;
    for (const Element* each : children(faces, "input"))
      inputs = std::max(inputs, std::size_t{each->UnsignedAttribute("offset")} + 1);
    const Indices indices = whole_numbers(list);
    if (indices.empty()) return {};
    if (indices.size() % inputs != 0)
      fail(*list, "has " + std::to_string(indices.size()) + " indices, which make no face");
    const Element& vertex = input(faces, "VERTEX");
    const Points& all = positions(referred_to(vertex, "source", {"vertices"}));
    Points points;
    for (std::size_t i = vertex.UnsignedAttribute("offset"); i < indices.size(); i += inputs) {
      if (indices[i] >= all.size())
        fail(*list, "uses vertex " + std::to_string(indices[i]) + ", but there are " + std::to_string(all.size()));
      points.push_back(all[indices[i]]);
    }
    return points;
  }

  void add_faces(const Element& faces, Points& corners) {
    const std::string kind = faces.Name();
    const std::vector<const Element*> lists = children(faces, "p");
    const std::size_t count = faces.UnsignedAttribute("count");
    if (const Element* holed = faces.FirstChildElement("ph")) fail(*holed, unreadable);
    if (kind == "triangles" || kind == "polylist") {
      if (lists.size() > 1) fail(faces, "has more than one <p>");
      const Points points = listed(faces, faces.FirstChildElement("p"));
      const Indices sizes = kind == "polylist" ? whole_numbers(faces.FirstChildElement("vcount"))
                                               : Indices(std::min(count, points.size() + 1), 3);
      const std::string misfit = "has " + std::to_string(points.size()) + " corners, which does not fit its count";
      std::span<const Eigen::Vector3d> left(points);
      for (const std::size_t size : sizes) {
        if (size > left.size()) fail(faces, misfit);
        append_face({left.begin(), left.first(size).end()}, corners);
        left = left.subspan(size);
      }
      if (!left.empty()) fail(faces, misfit);
      return;
    }
    for (const Element* list : lists) {
      const Points points = listed(faces, list);
      if (points.size() < 3) fail(*list, "has " + std::to_string(points.size()) + " corners, which make no face");
      if (kind == "polygons") append_face(points, corners);
      for (std::size_t i = 2; kind != "polygons" && i < points.size(); ++i) {
        const std::size_t first = kind == "trifans" ? 0 : i - 2;
        const bool flips = kind == "tristrips" && i % 2 == 1;
        corners.insert(corners.end(), {points[flips ? i - 1 : first], points[flips ? first : i - 1], points[i]});
      }
    }
    if (lists.size() != count)
      fail(faces, "has " + std::to_string(lists.size()) + " lists of indices, which does not fit its count");
  }

  static constexpr const char* unreadable = "cannot be read; export the mesh as triangles, with its transforms applied";

  std::string subject_;
  std::multimap<std::string, const Element*> by_reference_;
  std::map<const Element*, Points> positions_;
  std::map<const Element*, Points> geometries_;
  std::size_t visits_ = 0;
  Points corners_;
};

}  // namespace

Points read_dae(const std::string& bytes, const std::string& subject) {
  tinyxml2::XMLDocument document;
  if (document.Parse(decode_xml(bytes).c_str()) != tinyxml2::XML_SUCCESS)
    refuse_line(subject, document.ErrorLineNum(), "not valid XML, or cut short");
  const tinyxml2::XMLElement* root = document.RootElement();
  if (root == nullptr || root->Name() != std::string("COLLADA")) refuse(subject, "it has no <COLLADA> element");
  return Collada(*root, subject).corners();
}

}  // namespace droves::scene
