#pragma once

#include <array>
#include <filesystem>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "base/messages.hpp"
#include "formats/mesh/polytope.hpp"
#include "robot/description.hpp"

namespace droves::scene {

/// What a mesh is a part of, which decides how it collides if it is concave.
enum class MeshUse {
  hull,           ///< the config asks for one hull
  parts,          ///< the config asks for convex parts
  link,           ///< one hull, unless the file is in convex parts
  touching_link,  ///< one that can touch a moving object
  fixed_link,     ///< one that cannot move, and that something else can touch
  moving_object,
  fixed_object,
};

/// The meshes of one scene. A file is read once, and worked on once for each scale.
class MeshLibrary {
 public:
  std::filesystem::path parts_folder;  ///< where convex parts are looked for first; may be empty

  /// The shapes that stand for a source's mesh, which is in `file` unless the source holds it. Messages start with
  /// `subject`.
  std::vector<Shape> shapes_of(const ShapeSource& source, const std::filesystem::path& file, MeshUse use,
                               const std::string& subject, Warnings& warnings);
  /// The same for a shape that it gave as one hull, once more is known of its use. Any other shape stays as it is.
  std::vector<Shape> shapes_of(const Shape& shape, MeshUse use, Warnings& warnings);

 private:
  using Hulls = std::vector<std::shared_ptr<const Hull>>;

  /// A mesh at one scale, with what has been worked out so far.
  struct Scaled {
    std::shared_ptr<const Points> corners;  ///< before the scale
    Eigen::Vector3d scale;
    std::string name;
    std::string subject;
    std::shared_ptr<const Hull> hull{};
    std::optional<Hulls> own_parts{};
    std::optional<Hulls> cut_parts{};
    std::optional<Shape> as_triangles{};

    [[nodiscard]] Points scaled(std::span<const Eigen::Vector3d> points) const;
    [[nodiscard]] std::shared_ptr<const Hull> hull_of(std::span<const Eigen::Vector3d> points, int part,
                                                      Warnings& warnings) const;
    const Hull& whole_hull(Warnings& warnings);
    /// Empty unless the file has several parts, and all are convex.
    const Hulls& parts_in_file();
    [[nodiscard]] bool is_convex() const;
    bool has_cavity(MeshUse use, Warnings& warnings);
  };

  std::vector<Shape> shapes_for(Scaled& mesh, Shape placed, MeshUse use, Warnings& warnings);
  const Hulls& cut(Scaled& mesh, Warnings& warnings) const;
  static Shape with_triangles(Scaled& mesh, Shape placed);

  std::map<std::filesystem::path, std::shared_ptr<const Points>> files_;
  std::map<std::pair<const Points*, std::array<double, 3>>, Scaled> meshes_;
};

}  // namespace droves::scene
