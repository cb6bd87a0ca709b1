#include "model/overlaps.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "kernels/collision/gjk.hpp"
#include "model/poses.hpp"

namespace droves::model {
namespace {

// Depths of overlap.
constexpr double pressed_depth = 2e-3;      // more, at the start, is not two links that rest on each other [m]
constexpr double crossing_depth = 5e-3;     // more, between two limbs, is one passing into the other [m]
constexpr double share_of_thickness = 0.4;  // more of the thinner shape is not the filled hollow of a hull

/// The joints between two bodies of a tree.
struct Kinship {
  bool in_one_limb = false;  ///< one body carries the other
  int freedoms = 0;          ///< a mimic and its leader count as one
};

template <class Real>
class OverlapFinder {
 public:
  explicit OverlapFinder(const kernels::Derivation<Real>& nominal)
      : nominal_(nominal),
        model_(nominal.model),
        start_(starting_solids(nominal)),
        zero_(solids_at(nominal, [&](int j) {
          return std::clamp(Real(0), nominal.parameters.joints[j].lower.nominal,
                            nominal.parameters.joints[j].upper.nominal);
        })) {}

  bool is_modelled(std::span<const kernels::ShapePair> shapes) {
    const auto touches = [&](const Solids& pose) {
      return std::ranges::any_of(shapes, [&](kernels::ShapePair pair) { return touch(pose[pair.a], pose[pair.b]); });
    };
    const kernels::ShapeInfo& first = model_.shapes[shapes.front().a];
    const bool at_start = touches(start_);
    // A sampled pose would tear a loop open.
    if (model_.couplings[first.tree].loops() > 0) return at_start;
    const auto has_hull = [&](kernels::ShapePair pair) { return is_hull(pair.a) || is_hull(pair.b); };
    const bool at_zero = touches(zero_);
    if (!at_start && !at_zero && std::ranges::none_of(shapes, has_hull)) return false;

    const Kinship kin = kinship(first.body, model_.shapes[shapes.front().b].body);
    const auto starts_deep = [&](kernels::ShapePair pair) { return overlap_by(start_, pair, pressed_depth); };
    if (at_start && (kin.in_one_limb || std::ranges::any_of(shapes, starts_deep))) return true;
    // The samples find the deepest overlap only of links with few joints between them.
    if (!at_start && kin.freedoms > 2) return false;

    const auto crosses = [&](const Solids& pose) {
      return std::ranges::any_of(shapes, [&](kernels::ShapePair pair) {
        const double depth = share_of_thickness * std::min(thickness(pair.a), thickness(pair.b));
        return overlap_by(pose, pair, kin.in_one_limb ? depth : std::min(depth, crossing_depth));
      });
    };
    // Within a limb, such as a wrist, links may brush each other on the way round.
    if (kin.in_one_limb) {
      return std::ranges::none_of(samples(), crosses) && (at_zero || std::ranges::any_of(samples(), touches));
    }
    // The bars of a linkage overlap as it was drawn. Fingers that are closed can open, and would cross.
    return at_zero && (std::ranges::none_of(samples(), crosses) || std::ranges::all_of(samples(), touches));
  }

 private:
  using Solids = std::vector<kernels::Convex<Real>>;

  [[nodiscard]] bool is_hull(int shape) const { return start_[shape].form == kernels::Convex<Real>::Form::hull; }

  [[nodiscard]] double thickness(int shape) const {
    const kernels::Convex<Real>& solid = start_[shape];
    return 2 * (std::min({solid.half_sizes.x, solid.half_sizes.y, solid.half_sizes.z}) + solid.radius);
  }

  [[nodiscard]] bool touch(const kernels::Convex<Real>& a, const kernels::Convex<Real>& b) const {
    constexpr auto rounding = Real(1e-4);  // of the numbers in a file [m]
    return norm(a.centre - b.centre) < a.reach() + b.reach() && kernels::overlap(model_.hulls, a, b, rounding);
  }

  /// Whether they still touch after a shift by `depth` towards any face, edge or corner of either's box.
  [[nodiscard]] bool overlap_by(const Solids& pose, kernels::ShapePair pair, double depth) const {
    const kernels::Convex<Real>& a = pose[pair.a];
    const kernels::Convex<Real>& b = pose[pair.b];
    if (!touch(a, b)) return false;
    for (int i = 0; i < 27; ++i) {
      const std::array parts{i % 3 - 1, i / 3 % 3 - 1, i / 9 - 1};
      const kernels::Vec3<Real> direction{Real(parts[0]), Real(parts[1]), Real(parts[2])};
      if (parts == std::array{0, 0, 0}) continue;
      for (const kernels::Mat3<Real>& R : {a.R, b.R}) {
        kernels::Convex<Real> shifted = a;
        shifted.centre = a.centre + R * direction * static_cast<Real>(depth / norm(direction));
        if (!touch(shifted, b)) return false;
      }
    }
    return true;
  }

  [[nodiscard]] Kinship kinship(int first, int second) const {
    std::set<int> leaders;
    int low = first;
    int high = second;
    while (low != high) {
      if (model_.bodies[low].depth < model_.bodies[high].depth) std::swap(low, high);
      const int mimic = nominal_.parameters.joints[low].mimic;
      leaders.insert(mimic == kernels::none ? low : model_.mimics[mimic].leader);
      low = model_.bodies[low].parent;
    }
    return {low == first || low == second, static_cast<int>(leaders.size())};
  }

  /// Poses from all over the joints' ranges, and their ends. They are the same in every run.
  const std::vector<Solids>& samples() {
    constexpr std::uint32_t count = 256;
    constexpr double spread = 1.1;  // so that some lie at the limits
    for (auto sample = static_cast<std::uint32_t>(samples_.size()); sample < count; ++sample) {
      samples_.push_back(solids_at(nominal_, [&](int j) {
        const kernels::JointParameters<Real>& joint = nominal_.parameters.joints[j];
        const double start = nominal_.start_of_joint(j).position;
        const double farthest = model_.frames[j].slides != 0 ? 1 : 2 * kernels::pi<double>;  // [m or rad]
        const double lower = std::max<double>(joint.lower.nominal, start - farthest);
        const double upper = std::min<double>(joint.upper.nominal, start + farthest);
        const double uniform = kernels::uniform(kernels::random_bits({}, kernels::Purpose::draw, sample, j).first);
        return static_cast<Real>(lower + (upper - lower) * std::clamp(0.5 + spread * (uniform - 0.5), 0.0, 1.0));
      }));
    }
    return samples_;
  }

  const kernels::Derivation<Real>& nominal_;
  const kernels::Model<Real>& model_;
  Solids start_;
  Solids zero_;  ///< with each joint at 0, or at its nearer limit
  std::vector<Solids> samples_;
};

}  // namespace

template <class Real>
IndexPairs modelled_overlaps(const kernels::Derivation<Real>& nominal, const ShapesOfLinks& links) {
  OverlapFinder<Real> finder(nominal);
  IndexPairs pairs;
  for (const auto& [pair, shapes] : links) {
    if (finder.is_modelled(shapes)) pairs.insert(pair);
  }
  return pairs;
}

template IndexPairs modelled_overlaps(const kernels::Derivation<float>&, const ShapesOfLinks&);
template IndexPairs modelled_overlaps(const kernels::Derivation<double>&, const ShapesOfLinks&);

}  // namespace droves::model
