#pragma once

#include "kernels/core/team.hpp"

namespace droves::kernels {

/// A positive definite matrix that a team factorises in place as L D L^T. Its lower triangle is stored by columns, so
/// that the lanes read neighbouring numbers. All its functions return synced.
template <class Real>
struct DenseSystem {
  Real* entries;
  int size;

  [[nodiscard]] DROVES_INLINE Real& operator()(int row, int column) const { return entries[column * size + row]; }

  /// Leaves L D below the diagonal, and D on it. Columns that a pivot does not reach are skipped, so bodies that do not
  /// touch cost little.
  template <class Team>
  DROVES_INLINE void factorize(Team team) const {
    const DenseSystem& K = *this;
    for (int k = 0; k < size; ++k) {
      // K is the identity and more, so a pivot below 1 is rounding.
      const Real inverse = 1 / larger(K(k, k), Real(1));
      for (int j = k + 1; j < size; ++j) {
        const Real share = K(j, k) * inverse;
        if (share != 0) for_each(team, size - j, [&](int i) { K(j + i, j) -= K(j + i, k) * share; });
      }
      team.sync();
    }
  }

  /// Replaces x by K^-1 x.
  template <class Team>
  DROVES_INLINE void solve(Team team, Real* x) const {
    const DenseSystem& K = *this;
    for (int k = 0; k < size; ++k) {
      const Real share = x[k] / larger(K(k, k), Real(1));
      for_each(team, size - k - 1, [&](int i) { x[k + 1 + i] -= K(k + 1 + i, k) * share; });
      team.sync();
    }
    for (int k = size - 1; k >= 0; --k) {
      Real part = 0;
      for_each(team, size - k - 1, [&](int i) { part += K(k + 1 + i, k) * x[k + 1 + i]; });
      part = team.sum(part);
      if (team.lane() == 0) x[k] = (x[k] - part) / larger(K(k, k), Real(1));
      team.sync();
    }
  }
};

}  // namespace droves::kernels
