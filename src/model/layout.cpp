#include "model/layout.hpp"

#include <algorithm>

#include "kernels/collision/terrain.hpp"
#include "kernels/dynamics/substeps.hpp"
#include "kernels/solver/admm.hpp"
#include "kernels/solver/parallel_rows.hpp"
#include "kernels/solver/path.hpp"

namespace droves::model {
namespace {

struct RowCount {
  std::size_t rows = 0;
  std::size_t entries = 0;
  std::size_t without_pairs = 0;
  int longest = 0;

  void add(int count, int length) {
    rows += count;
    entries += static_cast<std::size_t>(count) * length;
    longest = std::max(longest, length);
  }
};

template <class Real>
RowCount possible_rows(const FlatModel<Real>& flat) {
  const auto entries = [&](int body) {
    const kernels::Coupling& tree = flat.couplings[flat.bodies[body].tree];
    return kernels::entries_towards(flat.bodies[body], tree);
  };
  RowCount count;
  for (int j = 0; j < flat.constants.joints; ++j) count.add(1, entries(j));
  const int rows_a_contact = flat.constants.spin_friction ? 2 : 1;
  for (int s = 0; s < flat.constants.ground_shapes; ++s) {
    int features = 1;
    while (!flat.always(s, [&](kernels::ShapeKind kind) { return kernels::most_features(kind) <= features; }))
      ++features;
    if (flat.terrain.grid.exists()) features = kernels::TerrainContacts<Real>::most;
    count.add(features * rows_a_contact, entries(flat.shapes[s].body));
  }
  count.without_pairs = count.rows;
  for (const auto [a, b, surface] : flat.meshes.pairs)
    count.add(kernels::TerrainContacts<Real>::most * rows_a_contact,
              entries(flat.shapes[a].body) + entries(flat.shapes[b].body));
  for (const auto [a, b, surface] : flat.pairs) {
    const auto is_sphere = [](kernels::ShapeKind kind) { return kind == kernels::ShapeKind::sphere; };
    const int features =
        flat.always(a, is_sphere) || flat.always(b, is_sphere) ? 2 : kernels::ContactPatch<Real>::most_features;
    count.add(features * rows_a_contact, entries(flat.shapes[a].body) + entries(flat.shapes[b].body));
  }
  return count;
}

/// A few contacts for each free tree, a row for each joint with friction, and a share of the other joints.
template <class Real>
int usual_rows(const FlatModel<Real>& flat) {
  const auto rubbing = std::ranges::count_if(flat.joint_parameters, [](const kernels::JointParameters<Real>& joint) {
    return joint.friction.nominal > 0 || joint.friction.draw != kernels::none;
  });
  const auto free_trees = std::ranges::count_if(flat.trees, &kernels::TreeInfo<Real>::free);
  return static_cast<int>(1 + (flat.constants.obstacles ? 6 : 4) * free_trees +
                          std::max<std::ptrdiff_t>(rubbing, flat.constants.joints * 2 / 5));
}

class Cursor {
 public:
  /// Reserves `count` values of T, and returns their offset.
  template <class T>
  int take(std::size_t count) {
    const int offset = (end_ + alignment - 1) / alignment * alignment;
    end_ = offset + static_cast<int>(count * sizeof(T));
    return offset;
  }
  /// The same for one small value, with no gap before it.
  template <class T>
  int append() {
    static_assert(alignof(T) == 1);
    end_ += static_cast<int>(sizeof(T));
    return end_ - static_cast<int>(sizeof(T));
  }
  /// The offset of whatever comes next.
  int mark() { return take<std::byte>(0); }

 private:
  static constexpr int alignment = 16;
  int end_ = 0;
};

template <class Real>
void lay_out_spill(const FlatModel<Real>& flat, const RowCount& possible, kernels::ScratchLayout& layout) {
  using kernels::Workspace;
  const std::size_t nv = flat.constants.nv;
  const std::size_t trees = flat.trees.size();
  layout.spilt_entries = Workspace::bytes_for<kernels::Row<Real>>(possible.rows);
  layout.shifts = layout.spilt_entries + Workspace::bytes_for<kernels::Entry<Real>>(possible.entries);
  layout.surges = layout.shifts + Workspace::bytes_for<Real>(nv);
  layout.body_surges = layout.surges + Workspace::bytes_for<Real>(nv);
  layout.set_aside_rows = layout.body_surges + Workspace::bytes_for<kernels::Spatial<Real>>(flat.bodies.size());
  layout.workspace = layout.set_aside_rows + Workspace::bytes_for<kernels::Row<Real>>(possible.rows);
  // The order of parallel rows takes less than the search for islands.
  const std::size_t for_solver =
      kernels::IslandSearch<Real>::bytes(trees, possible.rows) + kernels::Admm<Real>::bytes(nv, possible.rows);
  layout.spill_bytes =
      layout.workspace + std::max(for_solver, kernels::Tracks<Real>::bytes(flat.constants.joints, trees));
}

}  // namespace

template <class Real>
kernels::ScratchLayout lay_out_scratch(const FlatModel<Real>& flat, std::optional<int> fast_rows) {
  using Entry = kernels::Entry<Real>;
  const kernels::ModelConstants<Real>& sizes = flat.constants;
  const RowCount possible = possible_rows(flat);
  kernels::ScratchLayout layout{.joints = sizes.joints,
                                .trees = static_cast<int>(flat.trees.size()),
                                .chains = sizes.chains,
                                .shapes = static_cast<int>(flat.shapes.size()),
                                .loops = static_cast<int>(flat.loops.size()),
                                .most_rows = static_cast<int>(possible.rows)};
  layout.fast_rows = std::max(1, fast_rows.value_or(std::min<std::size_t>(usual_rows(flat), possible.rows)));

  Cursor cursor;
  layout.joint_states = cursor.take<kernels::JointState<Real>>(sizes.joints);
  layout.root_states = cursor.take<kernels::RootState<Real>>(flat.trees.size());
  layout.joint_roundoffs = cursor.take<kernels::JointState<Real>>(sizes.joints);
  layout.root_roundoffs = cursor.take<kernels::RootState<Real>>(flat.trees.size());
  layout.watches = cursor.take<kernels::JointWatch<Real>>(sizes.joints);
  layout.surged = cursor.append<bool>();
  layout.factors = cursor.take<kernels::JointFactor<Real>>(sizes.joints);
  layout.root_factors = cursor.take<kernels::RootFactor<Real>>(flat.trees.size());
  layout.pivots = cursor.take<Real>(sizes.joints);
  layout.by_dof = cursor.take<kernels::FourDofs<Real>>((sizes.nv + 3) / 4);
  layout.basis = cursor.take<Real>(flat.basis_size());
  layout.colours = cursor.take<std::uint64_t>(sizes.obstacles ? flat.trees.size() : 0);
  layout.colour_starts = cursor.take<int>(sizes.parallel_rows ? kernels::last_colour + 2 : 0);
  layout.closures = cursor.take<kernels::Closure<Real>>(flat.loops.size());
  layout.rows = cursor.take<kernels::Row<Real>>(layout.fast_rows);

  Cursor overlay = cursor;
  layout.bodies = cursor.take<kernels::BodyScratch<Real>>(flat.bodies.size());
  Cursor collision = cursor;
  layout.articulated_chains = cursor.take<kernels::ArticulatedBody<Real>>(sizes.chains);
  const bool terrain = flat.terrain.grid.exists();
  layout.candidates = collision.take<std::uint16_t>(sizes.ground_shapes);
  layout.balls = collision.take<kernels::Ball<Real>>(flat.pairs.empty() ? 0 : flat.shapes.size());
  const bool meshes = !flat.meshes.pairs.empty();
  const int queues = meshes ? 2 : terrain || flat.has_pairs() ? 1 : 0;
  layout.queue = collision.take<int>(queues * kernels::ScratchLayout::queue_length);
  layout.posted =
      collision.take<kernels::PostedPoint<Real>>(terrain || meshes ? kernels::ScratchLayout::posted_points : 0);
  layout.earlier_w = overlay.take<kernels::FourDofs<Real>>((sizes.nv + 3) / 4);
  // Entries get all the room that the bodies leave behind, and at least enough for rows of a limb's length.
  constexpr int limb = 10;
  layout.entries = overlay.take<Entry>(static_cast<std::size_t>(layout.fast_rows) * std::min(possible.longest, limb));
  // Where bodies can lie on each other the second stage is common, and takes what the entries leave.
  constexpr int numbers_a_dof = 16;
  overlay.take<Real>(sizes.moving_trees > 2 ? numbers_a_dof * sizes.nv : 0);
  const int end = std::max({cursor.mark(), collision.mark(), overlay.mark()});
  layout.fast_entries = (end - layout.entries) / static_cast<int>(sizeof(Entry));
  if (fast_rows) layout.fast_entries = std::min(layout.fast_entries, *fast_rows * possible.longest);

  // The teams of a warp start a quarter of the 128 bytes of banks apart.
  layout.fast_bytes = (end + 31) / 64 * 64 + 32;
  lay_out_spill(flat, possible, layout);
  return layout;
}

template <class Real>
int warm_capacity(const FlatModel<Real>& flat) {
  // Pairs grow with the square of the shapes, but only a few neighbours can touch each.
  const RowCount possible = possible_rows(flat);
  const std::size_t touching = std::max<std::size_t>(1024, 16 * flat.shapes.size());
  return static_cast<int>(std::min(possible.rows, possible.without_pairs + touching));
}

template kernels::ScratchLayout lay_out_scratch(const FlatModel<float>&, std::optional<int>);
template kernels::ScratchLayout lay_out_scratch(const FlatModel<double>&, std::optional<int>);
template int warm_capacity(const FlatModel<float>&);
template int warm_capacity(const FlatModel<double>&);

}  // namespace droves::model
