#pragma once

#include "kernels/core/row.hpp"
#include "kernels/core/scratch.hpp"
#include "kernels/core/team.hpp"
#include "kernels/core/world_data.hpp"

namespace droves::kernels {

/// Where rows and their entries are known to be.
enum class Residence { fast, anywhere };

/// One world of a batch, and the scratch that its team lends it. Each quantity has a name of its own here;
/// ScratchLayout says which of them share their memory.
template <class Real>
class World : public WorldData<Real> {
 public:
  DROVES_INLINE World(const WorldData<Real>& data, const ScratchLayout& layout, TeamScratch scratch)
      : WorldData<Real>(data), layout_(layout), scratch_(scratch) {}

  // The state.
  [[nodiscard]] DROVES_INLINE JointState<Real>& joint(int i) const {
    return element<JointState<Real>>(layout_.joint_states, i, layout_.joints);
  }
  [[nodiscard]] DROVES_INLINE RootState<Real>& root(int i) const {
    return element<RootState<Real>>(layout_.root_states, i, layout_.trees);
  }
  /// What rounding has left out of `joint` and `root`.
  [[nodiscard]] DROVES_INLINE JointState<Real>& joint_roundoff(int i) const {
    return element<JointState<Real>>(layout_.joint_roundoffs, i, layout_.joints);
  }
  [[nodiscard]] DROVES_INLINE RootState<Real>& root_roundoff(int i) const {
    return element<RootState<Real>>(layout_.root_roundoffs, i, layout_.trees);
  }
  /// From one tree's origin to another's, as exact far from the world's origin as near it.
  [[nodiscard]] DROVES_INLINE Vec3<Real> between_origins(int from, int to) const {
    return (root(to).X_WB.position - root(from).X_WB.position) +
           (root_roundoff(to).X_WB.position - root_roundoff(from).X_WB.position);
  }

  // The dynamics.
  [[nodiscard]] DROVES_INLINE BodyScratch<Real>& body(int i) const {
    return element<BodyScratch<Real>>(layout_.bodies, i, layout_.joints + layout_.trees);
  }
  [[nodiscard]] DROVES_INLINE const BodyMotion<Real>& motion(int i) const { return body(i).motion; }
  [[nodiscard]] DROVES_INLINE JointFactor<Real>& factor(int i) const {
    return element<JointFactor<Real>>(layout_.factors, i, layout_.joints);
  }
  [[nodiscard]] DROVES_INLINE RootFactor<Real>& root_factor(int i) const {
    return element<RootFactor<Real>>(layout_.root_factors, i, layout_.trees);
  }
  [[nodiscard]] DROVES_INLINE ArticulatedBody<Real>& articulated_chain(int i) const {
    return element<ArticulatedBody<Real>>(layout_.articulated_chains, i, layout_.chains);
  }
  /// What a joint adds to the diagonal of M.
  [[nodiscard]] DROVES_INLINE Real& diagonal(int i) const { return element<Real>(layout_.pivots, i, layout_.joints); }
  [[nodiscard]] DROVES_INLINE Real& inverse_pivot(int i) const {
    return element<Real>(layout_.pivots, i, layout_.joints);
  }
  /// By dof: the right-hand side of a solve with M.
  [[nodiscard]] DROVES_INLINE Real* right_side() const { return at<Real>(layout_.by_dof); }
  /// By dof: w = L dv.
  [[nodiscard]] DROVES_INLINE Real* w() const { return at<Real>(layout_.by_dof); }
  /// By dof: the solution, which in a step is the change of velocity.
  [[nodiscard]] DROVES_INLINE Real* dv() const { return at<Real>(layout_.by_dof); }
  /// By dof: how much farther than by its new velocity it moves in this step. Few steps have any.
  [[nodiscard]] DROVES_INLINE Real* shift() const { return spilt<Real>(layout_.shifts); }

  // Collision detection.
  /// Whether an earlier attempt at this step found velocities that collision detection had not foreseen.
  [[nodiscard]] DROVES_INLINE bool& surged() const { return *at<bool>(layout_.surged); }
  /// If so, by dof, that attempt's dv; and the motion that this gives a body.
  [[nodiscard]] DROVES_INLINE Real* surge() const { return spilt<Real>(layout_.surges); }
  [[nodiscard]] DROVES_INLINE Spatial<Real>& body_surge(int b) const {
    return spilt<Spatial<Real>>(layout_.body_surges)[b];
  }
  /// The shapes that culling has left.
  [[nodiscard]] DROVES_INLINE std::uint16_t* candidates() const { return at<std::uint16_t>(layout_.candidates); }
  [[nodiscard]] DROVES_INLINE Ball<Real>& ball(int i) const {
    return element<Ball<Real>>(layout_.balls, i, layout_.shapes);
  }
  [[nodiscard]] DROVES_INLINE PostedPoint<Real>& posted(int i) const {
    return element<PostedPoint<Real>>(layout_.posted, i, ScratchLayout::posted_points);
  }
  /// The pairs, or the pieces of terrain, that wait for a closer look.
  [[nodiscard]] DROVES_INLINE int* queue() const { return at<int>(layout_.queue); }
  /// The list of contacts goes on from the joints' rows, and contact i becomes row i.
  [[nodiscard]] DROVES_INLINE Contact<Real>& contact(int i) const {
    static_assert(sizeof(Contact<Real>) <= sizeof(Row<Real>));
    return reinterpret_cast<Contact<Real>&>(row(i));
  }
  /// In a reset: whether a tree's start is to be drawn again.
  [[nodiscard]] DROVES_INLINE bool& redrawn(int i) const { return element<bool>(layout_.colours, i, layout_.trees); }

  // The solver.
  [[nodiscard]] DROVES_INLINE JointWatch<Real>& watch(int i) const {
    return element<JointWatch<Real>>(layout_.watches, i, layout_.joints);
  }
  [[nodiscard]] DROVES_INLINE Real* earlier_w() const { return at<Real>(layout_.earlier_w); }
  /// A tree's equality e, made orthonormal to those before it: its Y, and last its bias.
  [[nodiscard]] DROVES_INLINE Real* basis(const Coupling& tree, int e) const {
    DROVES_ASSERT(e >= 0 && e < tree.equalities);
    return at<Real>(layout_.basis) + tree.first_number + e * (tree.dofs + 1);
  }
  [[nodiscard]] DROVES_INLINE Closure<Real>& closure(int i) const {
    return element<Closure<Real>>(layout_.closures, i, layout_.loops);
  }
  /// A bit for each colour that a row of this tree has.
  [[nodiscard]] DROVES_INLINE std::uint64_t& colours(int i) const {
    return element<std::uint64_t>(layout_.colours, i, layout_.trees);
  }
  [[nodiscard]] DROVES_INLINE int* colour_starts() const { return at<int>(layout_.colour_starts); }
  /// The solved rows, while overlaps are pushed out.
  [[nodiscard]] DROVES_INLINE Row<Real>* set_aside_rows() const { return spilt<Row<Real>>(layout_.set_aside_rows); }
  /// Room in main memory.
  [[nodiscard]] DROVES_INLINE Workspace workspace() const {
    return {scratch_.entries, 0, spilt<std::byte>(layout_.workspace)};
  }
  /// The same, but first the fast scratch that the entries of so many built rows leave free.
  [[nodiscard]] DROVES_INLINE Workspace workspace_beside(int rows) const {
    const int end = rows == 0 ? 0 : row(rows - 1).core.first_entry + row(rows - 1).core.entries;
    const int used = smaller(end, layout_.fast_entries);
    return {scratch_.entries + used * sizeof(Entry<Real>), (layout_.fast_entries - used) * sizeof(Entry<Real>),
            workspace().slow};
  }

  // The same arithmetic serves a row wherever it lies, so spilling cannot change a result.
  template <Residence residence = Residence::anywhere>
  [[nodiscard]] DROVES_INLINE Row<Real>& row(int i) const {
    DROVES_ASSERT(i >= 0 && i < layout_.most_rows);
    if constexpr (residence == Residence::fast) return reinterpret_cast<Row<Real>*>(scratch_.shared_rows)[i];
    return reinterpret_cast<Row<Real>*>(i < layout_.fast_rows ? scratch_.rows : scratch_.spilt_rows)[unsigned(i)];
  }
  template <Residence residence = Residence::anywhere>
  [[nodiscard]] DROVES_INLINE Entry<Real>* entries(int first, int count) const {
    if constexpr (residence == Residence::fast) return reinterpret_cast<Entry<Real>*>(scratch_.shared_entries) + first;
    std::byte* pool = first + count <= layout_.fast_entries ? scratch_.entries : scratch_.spilt_entries;
    return reinterpret_cast<Entry<Real>*>(pool) + unsigned(first);
  }
  /// Whether any of so many built rows, or of their entries, lies outside the fast scratch.
  [[nodiscard]] DROVES_INLINE bool spills(int rows) const {
    if (rows == 0 || rows > layout_.fast_rows) return rows > 0;
    const RowCore<Real>& last = row<Residence::fast>(rows - 1).core;
    return last.first_entry + last.entries > layout_.fast_entries;
  }

  /// In builds that check, fills the scratch of the stages before with NaNs: all but the state `at_start` of a step,
  /// and otherwise the bodies and all that shares their memory. All lanes call it.
  template <class Team>
  DROVES_INLINE void poison(Team team, bool at_start) const {
    if constexpr (DROVES_CHECKS) {
      team.sync();
      const int first = at_start ? layout_.factors : layout_.bodies;
      for_each(team, layout_.fast_bytes - first, [&](int i) { scratch_.fast[first + i] = std::byte{0xFF}; });
      team.sync();
    }
  }

 private:
  template <class T>
  [[nodiscard]] DROVES_INLINE T* at(int offset) const {
    return reinterpret_cast<T*>(scratch_.fast + offset);
  }

  template <class T>
  [[nodiscard]] DROVES_INLINE T& element(int offset, int i, [[maybe_unused]] int count) const {
    DROVES_ASSERT(i >= 0 && i < count);
    return at<T>(offset)[i];
  }

  template <class T>
  [[nodiscard]] DROVES_INLINE T* spilt(std::size_t offset) const {
    return reinterpret_cast<T*>(scratch_.spilt_rows + offset);
  }

  const ScratchLayout& layout_;
  TeamScratch scratch_;
};

}  // namespace droves::kernels
