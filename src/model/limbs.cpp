#include "model/limbs.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "kernels/collision/capsules.hpp"
#include "kernels/collision/features.hpp"
#include "kernels/episode/derive.hpp"
#include "model/limb_plan.hpp"
#include "scene/properties.hpp"

namespace droves::model {
namespace {

using kernels::none;
using kernels::Vec3;

template <class Real>
class LimbCompiler {
 public:
  LimbCompiler(const LimbPlan& plan, FlatModel<Real>& flat)
      : plan_(plan),
        size_(kernels::limb_sizes[plan.size]),
        flat_(flat),
        limbs_(flat.limbs),
        shapes_of_(flat.bodies.size()) {
    const kernels::Model<Real> model = flat.model(in_place);
    const kernels::Parameters<Real> parameters = flat.parameters(in_place);
    const kernels::Derivation<Real> nominal{model, parameters, nullptr};
    for (int b = 0; b < model.bodies.size; ++b) inertias_.push_back(nominal.inertia(b));
    for (int j = 0; j < model.joints; ++j) settings_.push_back(nominal.settings(j));
    for (int s = 0; s < model.shapes.size; ++s) {
      geometries_.push_back(nominal.geometry(s));
      const kernels::ShapeBound<Real> bound = nominal.bound(s);
      bounds_.push_back({bound.from, bound.radius, bound.to, static_cast<Real>(s)});
      shapes_of_[flat.shapes[s].body].push_back(s);
    }
  }

  void compile() {
    kernels::LimbTables<Real>& numbers = limbs_.numbers;
    numbers.size = plan_.size;

    numbers.floating = flat_.trees[0].free();
    numbers.role = flat_.joint_couplings[0].role;
    numbers.least_mobility = flat_.trees[0].least_mobility;
    numbers.weight_share = flat_.trees[0].weight_share;
    numbers.trunk_limb = plan_.trunk_limb;
    for (const int body : plan_.attachments) numbers.branchings |= 1U << body;

    limbs_.places.resize(flat_.shapes.size());
    for (int body = 0; body <= size_.spine + size_.length; ++body) {
      for (int limb = 0; limb < size_.limbs; ++limb) add_body(limb, body);
      add_ground_shapes(body);
    }
    add_pair_tests();
    numbers.has_narrow_phase = !limbs_.solids.empty() || !limbs_.tests.empty();
  }

 private:
  using Bound = kernels::LimbBound<Real>;
  static constexpr Bound no_bound{{}, -kernels::boundless<Real>, {}, none};

  [[nodiscard]] std::vector<int> shapes_at(int limb, int body) const {
    return plan_.bodies[limb][body] == none ? std::vector<int>{} : shapes_of_[plan_.bodies[limb][body]];
  }

  /// A body that weighs nothing, on a joint that cannot move.
  static kernels::LimbBody<Real> padding() {
    constexpr Real far = kernels::boundless<Real>;
    kernels::LimbBody<Real> body{};
    body.frame.at_zero.w = 1;
    body.settings.velocity_limit = body.settings.upper = body.coupling.safe_turn = far;
    body.settings.lower = -far;
    body.settings.armature = 1;
    return body;
  }

  /// The last body with so many shapes that they usually have more contacts than a box, or none.
  [[nodiscard]] int sole_of(int limb) const {
    constexpr std::size_t many = 5;
    if (!kernels::has_soles(size_) || !flat_.trees[0].free()) return none;
    for (int body = size_.spine + size_.length; body > size_.spine; --body) {
      if (shapes_at(limb, body).size() >= many) return body;
    }
    return none;
  }

  void add_body(int limb, int body) {
    const int index = plan_.bodies[limb][body];
    kernels::LimbBody<Real> own = padding();
    own.coupling.index = index;
    own.coupling.attachment = plan_.attachments[limb];
    own.coupling.sole = sole_of(limb);
    own.bound = limb > 0 && body <= size_.spine ? limbs_.bodies.back().bound : bound_around(shapes_at(limb, body));
    if (index != none) own.inertia = inertias_[index];
    if (index != none && body > 0) {
      own.frame = flat_.frames[index];
      own.settings = settings_[index];
      own.coupling.hanging = flat_.joint_couplings[index].hanging;
      own.coupling.safe_turn = flat_.joint_couplings[index].safe_turn;
    }
    limbs_.bodies.push_back(own);
    for (const int s : shapes_at(limb, body)) limbs_.places[s] = {body <= size_.spine ? plan_.trunk_limb : limb, body};
  }

  /// A capsule around the shapes' own. Its axis is the best of the lines between the ends of those.
  [[nodiscard]] Bound bound_around(const std::vector<int>& shapes) const {
    constexpr std::size_t most_tried = 32;
    std::vector<kernels::Ball<Real>> ends;
    for (const int s : shapes)
      ends.insert(ends.end(), {{bounds_[s].from, bounds_[s].radius}, {bounds_[s].to, bounds_[s].radius}});
    Bound best = no_bound;
    Real least_volume = kernels::boundless<Real>;
    const std::size_t stride = 1 + ends.size() / most_tried;
    for (std::size_t a = 0; a < ends.size(); a += stride) {
      for (std::size_t b = 0; b < ends.size(); ++b) {
        const Vec3<Real> middle = (ends[a].centre + ends[b].centre) * Real(0.5);
        const Vec3<Real> half = ends[b].centre - middle;
        Real radius = 0;
        for (const auto& end : ends)
          radius = std::max(radius, norm(kernels::segment_gap<Real>(end.centre - middle, {}, half).away) + end.radius);
        const Real volume = radius * radius * (2 * radius + 3 * norm(half));
        if (volume < least_volume) best = {ends[a].centre, radius, ends[b].centre, none};
        least_volume = std::min(least_volume, volume);
      }
    }
    return best;
  }

  /// Appends a list for each limb to a table, side by side.
  template <class Record>
  kernels::TableRange interleave(const std::vector<std::vector<Record>>& lists, const Record& padding,
                                 std::vector<Record>& table) const {
    const std::size_t longest = std::ranges::max(lists, {}, &std::vector<Record>::size).size();
    const kernels::TableRange span{static_cast<int>(table.size()) / size_.limbs, static_cast<int>(longest)};
    for (std::size_t i = 0; i < longest; ++i) {
      for (const std::vector<Record>& list : lists) table.push_back(i < list.size() ? list[i] : padding);
    }
    return span;
  }

  void add_ground_shapes(int body) {
    std::vector<std::vector<kernels::GroundProbe<Real>>> probes(size_.limbs);
    std::vector<std::vector<Bound>> solids(size_.limbs);
    for (int limb = 0; limb < size_.limbs; ++limb) {
      int dealt = 0;
      for (const int s : shapes_at(limb, body)) {
        const kernels::ShapeGeometry<Real>& shape = geometries_[s];
        if (s >= flat_.constants.ground_shapes) continue;
        const auto listed = static_cast<int>(limbs_.probes.size() / size_.limbs + probes[limb].size());
        if (flat_.terrain.grid.exists() || shape.kind > kernels::ShapeKind::box ||
            listed + kernels::corner_count(shape.kind) > kernels::most_ground_probes) {
          if (body > size_.spine || dealt++ % size_.limbs == limb) solids[limb].push_back(bounds_[s]);
          continue;
        }
        for (int feature = 0; feature < kernels::corner_count(shape.kind); ++feature) {
          probes[limb].push_back({shape.X_BS * kernels::corner(shape.half_sizes, feature), shape.radius,
                                  static_cast<Real>(s), static_cast<Real>(feature), shape.against_ground.friction,
                                  shape.against_ground.restitution});
        }
      }
    }
    limbs_.numbers.probes_of[body] = interleave(probes, {{}, -kernels::boundless<Real>, 0, 0, 0, 0}, limbs_.probes);
    limbs_.numbers.solids_of[body] = interleave(solids, no_bound, limbs_.solids);
  }

  /// Pairs whose bodies have the same numbers in their lanes, and lie equally far apart, share a test.
  void add_pair_tests() {
    std::map<std::tuple<int, int, int>, std::map<int, std::vector<kernels::ShapePair>>> by_test;
    for (const kernels::ShapePair pair : flat_.pairs) {
      const auto [own, other] =
          std::minmax(limbs_.places[pair.a], limbs_.places[pair.b], [](kernels::LimbPlace a, kernels::LimbPlace b) {
            return std::tie(a.body, a.limb) < std::tie(b.body, b.limb);
          });
      const int limb = own.body <= size_.spine ? other.limb : own.limb;
      by_test[{limb ^ other.limb, own.body, other.body}][limb].push_back(pair);
    }
    for (auto& [key, by_limb] : by_test) {
      const auto [flip, body, other_body] = key;
      kernels::BodyPairTest test{body, other_body, flip, 0};
      for (int limb = 0; limb < size_.limbs; ++limb) {
        const std::vector<kernels::ShapePair>& pairs = by_limb[limb];
        if (!pairs.empty()) test.limbs |= 1U << limb;
        limbs_.tested_pairs.push_back({static_cast<int>(limbs_.pairs.size()), static_cast<int>(pairs.size())});
        limbs_.pairs.insert(limbs_.pairs.end(), pairs.begin(), pairs.end());
      }
      limbs_.tests.push_back(test);
    }
  }

  const LimbPlan& plan_;
  kernels::LimbSize size_;
  const FlatModel<Real>& flat_;
  FlatLimbs<Real>& limbs_;
  std::vector<std::vector<int>> shapes_of_;  ///< by the model's body
  std::vector<kernels::ShapeGeometry<Real>> geometries_;
  std::vector<Bound> bounds_;
  std::vector<kernels::BodyInertia<Real>> inertias_;
  std::vector<kernels::JointSettings<Real>> settings_;
};

}  // namespace

template <class Real>
void add_limbs(FlatModel<Real>& flat) {
  const kernels::ModelConstants<Real>& constants = flat.constants;
  // Fixed trees that nothing can touch, such as markers, take no part in a step.
  const auto is_with_another = [&](kernels::ShapePair pair) { return flat.shapes[pair.b].tree != 0; };
  if (flat.couplings[0].dofs != constants.nv || !flat.meshes.pairs.empty() ||
      std::ranges::any_of(flat.pairs, is_with_another))
    return;
  if (constants.equalities > 0 || constants.spin_friction || constants.solver == kernels::Solver::admm ||
      (flat.varying & scene::derived::bounds) != 0)
    return;
  const std::vector own_bodies(flat.bodies.begin(), flat.bodies.begin() + constants.joints + 1);
  if (const std::optional<LimbPlan> plan = plan_limbs(own_bodies)) LimbCompiler<Real>(*plan, flat).compile();
}

template void add_limbs(FlatModel<float>&);
template void add_limbs(FlatModel<double>&);

}  // namespace droves::model
