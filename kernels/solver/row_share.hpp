#pragma once

#include "kernels/solver/entries.hpp"

namespace droves::kernels {

/// One lane's part of a row's Y, and of w. Its first entries stay in registers between the two uses. A row is
/// long if it has more than `short_row_length` entries.
template <class Team, class Real>
class RowShare {
 public:
  /// A lane that has no entry to hold reads `spare`, as loads without a condition go side by side. That meets a w of
  /// 0, so it must be finite.
  DROVES_INLINE RowShare(Team team, const Entry<Real>* entries, int count, const Entry<Real>* spare)
      : entries_(entries + team.lane()), count_(count - team.lane()) {
    DROVES_UNROLL
    for (int i = 0; i < held; ++i) held_[i] = fetch(*(i * Team::lanes < count_ ? entries_ + i * Team::lanes : spare));
  }

  /// Once the rows before this one have changed w.
  DROVES_INLINE void read_w(Real* w) {
    w_ = w;
    DROVES_UNROLL
    for (int i = 0; i < held; ++i) held_w_[i] = i * Team::lanes < count_ ? w_[held_[i].dof] : 0;
  }

  /// This lane's part of Y^T w.
  template <bool may_be_long>
  [[nodiscard]] DROVES_INLINE Vec3<Real> velocity_change() const {
    const auto [x, y, z] = held_[held - 1].y;
    const Real w = held_w_[held - 1];
    Vec3<Real> change{unfused_product(x, w), unfused_product(y, w), unfused_product(z, w)};
    DROVES_UNROLL
    for (int i = 0; i < held - 1; ++i) change = change + held_[i].y * held_w_[i];
    DROVES_DO_NOT_UNROLL
    for (int e = held * Team::lanes; may_have_more<may_be_long> && e < count_; e += Team::lanes) {
      change = change + entries_[e].y * w_[entries_[e].dof];
    }
    return change;
  }

  /// w += Y impulse.
  template <bool may_be_long>
  DROVES_INLINE void apply(Vec3<Real> impulse) const {
    DROVES_UNROLL
    for (int i = 0; i < held; ++i) {
      if (i * Team::lanes < count_) w_[held_[i].dof] = pushed(held_w_[i], held_[i], impulse);
    }
    DROVES_DO_NOT_UNROLL
    for (int e = held * Team::lanes; may_have_more<may_be_long> && e < count_; e += Team::lanes)
      w_[entries_[e].dof] = pushed(w_[entries_[e].dof], entries_[e], impulse);
  }

 private:
  /// A short row is read once.
  static constexpr int held = Team::lanes > short_row_length ? 1 : short_row_length / Team::lanes;
  template <bool may_be_long>
  static constexpr bool may_have_more = may_be_long || held* Team::lanes < short_row_length;

  const Entry<Real>* entries_;
  int count_;
  Real* w_ = nullptr;
  Entry<Real> held_[held];
  Real held_w_[held]{};
};

/// The only lane has it all.
template <class Real>
class RowShare<SerialTeam, Real> {
 public:
  DROVES_INLINE RowShare(SerialTeam /*team*/, const Entry<Real>* entries, int count, const Entry<Real>* /*spare*/)
      : entries_(entries), count_(count) {}

  DROVES_INLINE void read_w(Real* w) { w_ = w; }

  template <bool may_be_long>
  [[nodiscard]] DROVES_INLINE Vec3<Real> velocity_change() const {
    return kernels::velocity_change(entries_, count_, w_);
  }
  template <bool may_be_long>
  DROVES_INLINE void apply(Vec3<Real> impulse) const {
    if (impulse.x != 0 || impulse.y != 0 || impulse.z != 0) apply_push(entries_, count_, impulse, w_);
  }

 private:
  const Entry<Real>* entries_;
  int count_;
  Real* w_ = nullptr;
};

}  // namespace droves::kernels
