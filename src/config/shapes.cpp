#include "config/shapes.hpp"

#include <map>

#include "config/properties.hpp"
#include "droves/error.hpp"

namespace droves::scene {
namespace {

const std::map<std::string, ShapeKind> kinds{{"box", ShapeKind::box},
                                             {"sphere", ShapeKind::sphere},
                                             {"capsule", ShapeKind::capsule},
                                             {"cylinder", ShapeKind::cylinder},
                                             {"mesh", ShapeKind::hull}};

std::filesystem::path existing_folder(const Value& value, const std::filesystem::path& base) {
  std::filesystem::path folder = base / value.as_text();
  std::error_code ignored;
  if (!std::filesystem::is_directory(folder, ignored)) value.fail("is " + quote(folder.string()) + ", not a folder");
  return folder;
}

const Value& find_shape(const Value& entry) {
  const Value* shape = nullptr;
  for (const Value& value : entry.entries) {
    if (!kinds.contains(value.key)) continue;
    if (shape != nullptr) value.fail("is a second shape, beside " + shape->key + "; an entry has one");
    shape = &value;
  }
  if (shape == nullptr) {
    entry.fail(
        "has no shape; add `box: [x, y, z]`, `sphere: radius`, `capsule: [radius, length]`, "
        "`cylinder: [radius, length]` or `mesh: path`");
  }
  return *shape;
}

Eigen::Vector3d read_size(const Value& value, ShapeKind kind) {
  const Property property = size_property(kind);
  if (property.parts.empty()) return {value.as_number(property.range), 0, 0};
  if (value.kind == Value::Kind::map && value.entries.size() != property.parts.size()) {
    value.fail("needs " + join(property.parts));
  }
  Eigen::Vector3d size = Eigen::Vector3d::Zero();
  value.read_vector(property.parts, property.range, {size.data(), 3});
  return size;
}

Eigen::Vector3d read_scale(const Value& value) {
  if (value.kind == Value::Kind::scalar) return Eigen::Vector3d::Constant(value.as_number(range::finite));
  Eigen::Vector3d scale = Eigen::Vector3d::Ones();
  value.read_vector({"x", "y", "z"}, range::finite, {scale.data(), 3});
  return scale;
}

}  // namespace

Packages read_packages(const Value& owner, const Assets& assets) {
  Packages packages = assets.packages;
  const Value* given = owner.find("packages");
  if (given == nullptr) return packages;
  Paths folders;
  if (given->kind == Value::Kind::scalar) folders.push_back(existing_folder(*given, assets.folder));
  for (const Value& item : given->items) folders.push_back(existing_folder(item, assets.folder));
  packages.to_search.insert(packages.to_search.begin(), folders.begin(), folders.end());
  for (const Value& entry : given->entries) packages.by_name[entry.key] = existing_folder(entry, assets.folder);
  return packages;
}

Eigen::Vector3d read_point(const Value& entry, std::string_view key) {
  Eigen::Vector3d point = Eigen::Vector3d::Zero();
  if (const Value* value = entry.find(key)) value->read_vector({"x", "y", "z"}, range::finite, {point.data(), 3});
  return point;
}

Eigen::Isometry3d read_pose(const Value& entry, Warnings& warnings) {
  const Eigen::Vector3d position = read_point(entry, "position");
  Eigen::Quaterniond orientation = Eigen::Quaterniond::Identity();
  if (const Value* value = entry.find("orientation")) {
    value->read_vector({"x", "y", "z", "w"}, range::finite, {orientation.coeffs().data(), 4});
  }
  normalize_orientation(entry, orientation, warnings);
  return Eigen::Translation3d(position) * orientation;
}

Names shape_keys() { return {"box", "sphere", "capsule", "cylinder", "mesh", "scale"}; }

ShapeSource read_shape(const Value& entry) {
  const Value& value = find_shape(entry);
  ShapeSource source{.shape = {.kind = kinds.at(value.key)}, .place = value.place};
  const Value* scale = entry.find("scale");
  if (source.shape.kind == ShapeKind::hull) {
    source.mesh = value.as_text();
    if (scale != nullptr) source.scale = read_scale(*scale);
  } else {
    source.shape.size = read_size(value, source.shape.kind);
  }
  return source;
}

void check_only_meshes_scale(const Value& entry) {
  const Value* scale = entry.find("scale");
  if (scale == nullptr || entry.find("mesh") != nullptr) return;
  const std::string shape =
      entry.find("shapes") != nullptr ? "shapes the sizes that they" : find_shape(entry).key + " the size that it";
  scale->fail("is only for a mesh; give the " + shape + " should have");
}

ShapeSources read_shape_list(const Value& list, Warnings& warnings) {
  if (list.kind == Value::Kind::empty) list.fail("is empty; list some shapes, or write [] for none");
  if (list.kind == Value::Kind::list && !list.entries.empty()) list.entries.front().fail("cannot be set; set the list");
  Names keys = shape_keys();
  keys.insert(keys.end(), {"position", "orientation"});
  ShapeSources sources;
  for (const Value& entry : list.as_list()) {
    entry.allow_keys(keys);
    sources.push_back(read_shape(entry));
    check_only_meshes_scale(entry);
    sources.back().shape.X_LS = read_pose(entry, warnings);
  }
  return sources;
}

Assets read_assets(const Value& config, const std::filesystem::path& folder) {
  Assets assets{folder};
  assets.packages = read_packages(config, assets);
  if (const Value* choice = config.find("meshes")) assets.mesh_choice = choice->as_choice({"auto", "hull", "parts"});
  if (const Value* parts = config.find("convex_parts")) assets.meshes.parts_folder = existing_folder(*parts, folder);
  return assets;
}

MeshUse mesh_use_of(const Value& entry, MeshUse automatic, const Assets& assets) {
  const Value* own = entry.find("meshes");
  const bool has_model = entry.find("urdf") != nullptr || entry.find("mjcf") != nullptr;
  const std::string choice = own == nullptr ? assets.mesh_choice
                                            : own->as_choice(has_model ? Names{"auto", "hull", "parts", "skip"}
                                                                       : Names{"auto", "hull", "parts"});
  return choice == "hull" ? MeshUse::hull : choice == "parts" ? MeshUse::parts : automatic;
}

std::vector<Shape> load_shapes(const ShapeSources& sources, const std::string& owner, MeshUse use, MeshLocator& locator,
                               MeshLibrary& meshes, Warnings& warnings) {
  std::vector<Shape> shapes;
  for (const ShapeSource& source : sources) {
    if (source.shape.kind != ShapeKind::hull) {
      shapes.push_back(source.shape);
      continue;
    }
    if (!source.fault.empty()) throw InputError(source.fault);
    const std::string subject = source.place + ": " + owner + ": mesh " + quote(source.mesh);
    const std::filesystem::path file = source.corners ? std::filesystem::path() : locator.locate(source.mesh, subject);
    std::ranges::copy(meshes.shapes_of(source, file, use, subject, warnings), std::back_inserter(shapes));
  }
  return shapes;
}

}  // namespace droves::scene
