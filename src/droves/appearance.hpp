#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "droves/config.hpp"
#include "droves/error.hpp"

// What a scene looks like, as triangles that any renderer can draw. Links are numbered as in Simulator::link_names.
namespace droves {

/// Triangles of one colour.
struct Mesh {
  std::vector<std::array<float, 3>> vertices;           ///< [m]
  std::vector<std::array<std::uint32_t, 3>> triangles;  ///< anticlockwise from outside
  std::array<float, 4> colour{};                        ///< red, green, blue and opacity, from 0 to 1
  /// Shade each triangle by its own normal. Otherwise triangles share a vertex only where the surface is smooth.
  bool faceted = false;
};

/// An object, or a robot with all that is attached to it.
struct BodyInfo {
  std::string name;
  int first_link = 0;  ///< its root; the other links follow
  int links = 0;
  bool is_object = false;
  bool floating = false;
  double mass = 0;  ///< nominal [kg]
};

/// In the order of the config. This opens no files.
std::vector<BodyInfo> bodies(const Config& config);

/// The meshes of a scene. Making one reads the <visual> elements of the URDFs and their mesh files, which loading a
/// config does not. A link whose visuals cannot be read is drawn as its collision shapes, with a warning.
class Appearance {
 public:
  explicit Appearance(const Config& config);

  /// In the link's frame. `samples` is one world's row of Simulator::samples, or empty for the nominal values.
  [[nodiscard]] std::vector<Mesh> visual_meshes(int link, std::span<const double> samples = {}) const;
  /// The same for the shapes that collide.
  [[nodiscard]] std::vector<Mesh> collision_meshes(int link, std::span<const double> samples = {}) const;
  /// The samples on which a link's meshes depend: an object's size, scale and variant, and the link's colour.
  [[nodiscard]] std::vector<int> shaping_samples(int link) const;

  /// Whether the ground is the plane z = 0.
  [[nodiscard]] bool has_plane() const;
  /// In the world's frame, as a chequer of 1 m, with some of the level ground around it. Empty without terrain.
  [[nodiscard]] std::vector<Mesh> terrain_meshes() const;

  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  struct Parts;
  std::shared_ptr<const Parts> parts_;
};

}  // namespace droves
