#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>

// What a model in the manner of MuJoCo says about the contacts of each shape, which it calls a geom.
namespace droves::scene {

struct Friction {
  double sliding = 1;
  double torsional = 0;  ///< [m]
  double rolling = 0;    ///< [m]

  auto operator<=>(const Friction&) const = default;  // NOLINT(modernize-use-nullptr): it sees the hidden 0
};

/// Of one file. Each pair has its lower number first.
struct NamedContacts {
  std::string file;
  std::map<std::pair<int, int>, Friction> added_geoms;
  std::set<std::pair<int, int>> excluded_bodies;
};

struct Geom {
  std::shared_ptr<const NamedContacts> named;
  int number = 0;
  int body = 0;
  int tree = 0;                ///< among those of the file
  std::uint32_t type = 1;      ///< `contype`
  std::uint32_t affinity = 1;  ///< `conaffinity`
  int priority = 0;
  int dimensions = 3;  ///< `condim`: 1 has no friction, 4 adds torsional and 6 rolling friction
  Friction friction{};
};

/// What the files say about two shapes, either of which may have no geom.
class GeomPair {
 public:
  /// Two copies of one tree of a file share none of its named contacts.
  GeomPair(const std::optional<Geom>& a, const std::optional<Geom>& b, bool in_one_tree);

  [[nodiscard]] bool is_added() const { return added_.has_value(); }
  [[nodiscard]] bool may_collide() const;
  /// Where the config sets none.
  [[nodiscard]] Friction friction() const;

 private:
  const Geom* a_;
  const Geom* b_;
  std::optional<Friction> added_;
  bool is_excluded_ = false;
};

}  // namespace droves::scene
