#pragma once

#include "kernels/core/batch.hpp"
#include "kernels/core/model.hpp"
#include "kernels/core/row.hpp"
#include "kernels/core/scratch.hpp"
#include "kernels/core/team.hpp"

namespace droves::kernels {

/// What is known of the place of rows and their entries.
enum class Lying { fast, anywhere };

/// One world of a batch, and the scratch that its team lends it.
template <class Real>
class World {
 public:
  /// A team past the end of the batch goes through the motions on the last world, and writes nothing to it.
  DROVES_INLINE World(const Batch<Real>& batch, int index, const ScratchLayout& layout, TeamScratch scratch)
      : batch_(batch),
        layout_(layout),
        scratch_(scratch),
        index_(smaller(index, batch.worlds - 1)),
        present_(index < batch.worlds) {}

  [[nodiscard]] DROVES_INLINE const Batch<Real>& batch() const { return batch_; }
  [[nodiscard]] DROVES_INLINE int index() const { return index_; }
  [[nodiscard]] DROVES_INLINE bool present() const { return present_; }

  /// The one way to read what may vary by world.
  template <class T>
  [[nodiscard]] DROVES_INLINE const T& value(const WorldTable<T>& table, int i = 0) const {
    return table.of(index_)[i];
  }
  /// This world's part of an array that has `width` entries for each.
  template <class T>
  [[nodiscard]] DROVES_INLINE T* slice(T* array, int width) const {
    return array + std::int64_t{index_} * width;
  }
  [[nodiscard]] DROVES_INLINE Counters& counters() const { return batch_.counters[index_]; }
  [[nodiscard]] DROVES_INLINE WarmStart<Real>* warm() const { return slice(batch_.warm, batch_.warm_capacity); }
  [[nodiscard]] DROVES_INLINE RandomKey& random_key() const { return batch_.keys[index_]; }
  /// Its index among all worlds, of which the batch may be a part.
  [[nodiscard]] DROVES_INLINE std::uint32_t number() const {
    return batch_.first_world + static_cast<std::uint32_t>(index_);
  }

  [[nodiscard]] DROVES_INLINE JointState<Real>& joint(int j) const {
    return at<JointState<Real>>(layout_.joint_states)[j];
  }
  [[nodiscard]] DROVES_INLINE RootState<Real>& root(int tree) const {
    return at<RootState<Real>>(layout_.root_states)[tree];
  }
  /// What rounding has left out of `joint` and `root`.
  [[nodiscard]] DROVES_INLINE JointState<Real>& joint_roundoff(int j) const {
    return at<JointState<Real>>(layout_.joint_roundoffs)[j];
  }
  [[nodiscard]] DROVES_INLINE RootState<Real>& root_roundoff(int tree) const {
    return at<RootState<Real>>(layout_.root_roundoffs)[tree];
  }
  /// From one tree's origin to another's, as exact far from the world's origin as near it.
  [[nodiscard]] DROVES_INLINE Vec3<Real> between_origins(int from, int to) const {
    return (root(to).X_WB.position - root(from).X_WB.position) +
           (root_roundoff(to).X_WB.position - root_roundoff(from).X_WB.position);
  }
  /// Whether an earlier attempt at this step found velocities that collision detection had not foreseen.
  [[nodiscard]] DROVES_INLINE bool& surged() const { return *at<bool>(layout_.surged); }
  /// If so, by dof, that attempt's dv; and the motion that this gives a body.
  [[nodiscard]] DROVES_INLINE Real* surge() const { return spilt<Real>(layout_.surges); }
  [[nodiscard]] DROVES_INLINE Spatial<Real>& body_surge(int b) const {
    return spilt<Spatial<Real>>(layout_.body_surges)[b];
  }
  [[nodiscard]] DROVES_INLINE Flight<Real>& flight(int tree, int trees) const {
    return slice(batch_.flights, trees)[tree];
  }
  /// By dof: how much farther than by its new velocity it moves in this step. Few steps have any.
  [[nodiscard]] DROVES_INLINE Real* shift() const { return spilt<Real>(layout_.shifts); }
  /// The solved rows, while overlaps are pushed out.
  [[nodiscard]] DROVES_INLINE Row<Real>* set_aside_rows() const { return spilt<Row<Real>>(layout_.set_aside_rows); }
  [[nodiscard]] DROVES_INLINE JointWatch& watch(int j) const { return at<JointWatch>(layout_.watches)[j]; }
  [[nodiscard]] DROVES_INLINE BodyScratch<Real>& body(int b) const { return at<BodyScratch<Real>>(layout_.bodies)[b]; }
  [[nodiscard]] DROVES_INLINE JointFactor<Real>& factor(int j) const {
    return at<JointFactor<Real>>(layout_.factors)[j];
  }
  [[nodiscard]] DROVES_INLINE RootFactor<Real>& root_factor(int tree) const {
    return at<RootFactor<Real>>(layout_.root_factors)[tree];
  }
  [[nodiscard]] DROVES_INLINE Remainder<Real>& remainder(int chain) const {
    return at<Remainder<Real>>(layout_.remainders)[chain];
  }
  /// Before the factorisation, what a joint adds to the diagonal of M; after it, the inverse of its pivot.
  [[nodiscard]] DROVES_INLINE Real& pivot(int j) const { return at<Real>(layout_.pivots)[j]; }
  /// By dof: first the applied impulse, then w = L dv, and last dv.
  [[nodiscard]] DROVES_INLINE Real* w() const { return at<Real>(layout_.w); }
  [[nodiscard]] DROVES_INLINE Real* earlier_w() const { return at<Real>(layout_.earlier_w); }
  /// A tree's equality e, made orthonormal to those before it: its Y, and last its bias.
  [[nodiscard]] DROVES_INLINE Real* basis(const Coupling& tree, int e) const {
    return at<Real>(layout_.basis) + tree.first_number + e * (tree.dofs + 1);
  }
  [[nodiscard]] DROVES_INLINE Closure<Real>& closure(int loop) const {
    return at<Closure<Real>>(layout_.closures)[loop];
  }
  [[nodiscard]] DROVES_INLINE Ball<Real>& ball(int shape) const { return at<Ball<Real>>(layout_.balls)[shape]; }
  [[nodiscard]] DROVES_INLINE PostedPoint<Real>& posted(int i) const {
    return at<PostedPoint<Real>>(layout_.posted)[i];
  }
  /// The pairs, or the pieces of terrain, that wait for a closer look.
  [[nodiscard]] DROVES_INLINE int* queue() const { return at<int>(layout_.queue); }
  /// A bit for each colour that a row of this tree has. In a reset, whether it is to be drawn again.
  [[nodiscard]] DROVES_INLINE std::uint64_t& colours(int tree) const {
    return at<std::uint64_t>(layout_.colours)[tree];
  }
  [[nodiscard]] DROVES_INLINE int* colour_starts() const { return at<int>(layout_.colour_starts); }
  /// Room in main memory.
  [[nodiscard]] DROVES_INLINE Workspace workspace() const {
    return {nullptr, 0, scratch_.spilt_rows + layout_.workspace};
  }
  /// The same, but first the fast scratch that the entries of so many built rows leave free.
  [[nodiscard]] DROVES_INLINE Workspace workspace_beside(int rows) const {
    const int end = rows == 0 ? 0 : row(rows - 1).core.first_entry + row(rows - 1).core.entries;
    const int used = smaller(end, layout_.fast_entries);
    return {scratch_.entries + used * sizeof(Entry<Real>), (layout_.fast_entries - used) * sizeof(Entry<Real>),
            scratch_.spilt_rows + layout_.workspace};
  }
  /// The shapes that culling has left.
  [[nodiscard]] DROVES_INLINE std::uint16_t* candidates() const { return at<std::uint16_t>(layout_.candidates); }

  // The same arithmetic serves a row wherever it lies, so spilling cannot change a result.
  template <Lying lying = Lying::anywhere>
  [[nodiscard]] DROVES_INLINE Row<Real>& row(int i) const {
    if constexpr (lying == Lying::fast) return reinterpret_cast<Row<Real>*>(scratch_.shared_rows)[i];
    return reinterpret_cast<Row<Real>*>(i < layout_.fast_rows ? scratch_.rows : scratch_.spilt_rows)[unsigned(i)];
  }
  template <Lying lying = Lying::anywhere>
  [[nodiscard]] DROVES_INLINE Entry<Real>* entries(int first, int count) const {
    if constexpr (lying == Lying::fast) return reinterpret_cast<Entry<Real>*>(scratch_.shared_entries) + first;
    std::byte* pool = first + count <= layout_.fast_entries ? scratch_.entries : scratch_.spilt_entries;
    return reinterpret_cast<Entry<Real>*>(pool) + unsigned(first);
  }
  /// Whether any of so many built rows, or of their entries, lies outside the fast scratch.
  [[nodiscard]] DROVES_INLINE bool spills(int rows) const {
    if (rows == 0 || rows > layout_.fast_rows) return rows > 0;
    const RowCore<Real>& last = row<Lying::fast>(rows - 1).core;
    return last.first_entry + last.entries > layout_.fast_entries;
  }

 private:
  template <class T>
  [[nodiscard]] DROVES_INLINE T* at(int offset) const {
    return reinterpret_cast<T*>(scratch_.fast + offset);
  }

  template <class T>
  [[nodiscard]] DROVES_INLINE T* spilt(std::size_t offset) const {
    return reinterpret_cast<T*>(scratch_.spilt_rows + offset);
  }

  const Batch<Real>& batch_;
  const ScratchLayout& layout_;
  TeamScratch scratch_;
  int index_;
  bool present_;
};

}  // namespace droves::kernels
