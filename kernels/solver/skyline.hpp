#pragma once

#include "kernels/core/table.hpp"
#include "kernels/core/team.hpp"

namespace droves::kernels {

/// A positive definite matrix that is the identity and more, which a team factorises in place as L L^T. Each row of its
/// lower triangle is stored from its first entry that is not zero, as the factor has none before that either. The teams
/// in step may have different sizes. All its functions return synced.
template <class Real>
struct Skyline {
  struct alignas(16) Line {
    int first;   ///< the row's first column
    int offset;  ///< where its column 0 would be
    int last;    ///< the last row that reaches this column
    Real inverse_pivot;
  };

  Line* lines;
  Real* entries;
  int size;

  [[nodiscard]] DROVES_INLINE Real& operator()(int row, int column) const {
    return entries[lines[row].offset + column];
  }

  /// Completes the lines from their `first`, and returns the number of entries.
  template <class Team>
  [[nodiscard]] DROVES_INLINE int lay_out(Team team) const {
    int count = 0;
    for_each_together(team, size, team.most(size), [&](int i, bool mine) {
      const int place = team.claim(mine ? i + 1 - lines[i].first : 0, count);
      if (mine) lines[i].offset = place - lines[i].first;
    });
    if (team.lane() == 0) {
      int last = size - 1;
      for (int k = size - 1; k >= 0; --k) {
        while (lines[last].first > k) --last;
        lines[k].last = last;
      }
    }
    team.sync();
    return count;
  }

  template <class Team>
  DROVES_INLINE void factorize(Team team) const {
    DROVES_DO_NOT_UNROLL
    for (int k = 0, turns = team.most(size); k < turns; ++k) {
      if (k < size) eliminate(team, k);
      team.sync();
    }
  }

  /// Replaces x by the solution for that right-hand side.
  template <class Team>
  DROVES_INLINE void solve(Team team, Real* x) const {
    const int turns = team.most(size);
    DROVES_DO_NOT_UNROLL
    for (int k = 0; k < turns; ++k) {
      const Line column = k < size ? fetch(lines[k]) : Line{};
      const Real solved = k < size ? x[k] * column.inverse_pivot : 0;
      for_each(team, column.last - k, [&](int below) {
        const Line row = fetch(lines[k + 1 + below]);
        if (row.first <= k) x[k + 1 + below] -= entries[row.offset + k] * solved;
      });
      team.sync();
    }
    divide_by_pivots(team, x);
    DROVES_DO_NOT_UNROLL
    for (int k = turns - 1; k >= 0; --k) {
      const Line row = k < size ? fetch(lines[k]) : Line{k, 0, 0, 0};
      const Real solved = k < size ? x[k] * row.inverse_pivot : 0;
      for_each(team, k - row.first, [&](int j) { x[row.first + j] -= entries[row.offset + row.first + j] * solved; });
      team.sync();
    }
    divide_by_pivots(team, x);
  }

 private:
  template <class Team>
  DROVES_INLINE void divide_by_pivots(Team team, Real* x) const {
    for_each(team, size, [&](int k) { x[k] *= lines[k].inverse_pivot; });
    team.sync();
  }

  /// Column k of L, from the columns before it. Every lane works out the pivot, which saves a sync.
  template <class Team>
  DROVES_INLINE void eliminate(Team team, int k) const {
    const Real* own = entries + lines[k].offset;
    const int first = lines[k].first;
    const auto less_product = [&](const Real* row, int from) {
      Real sum = row[k];
      DROVES_UNROLL_BY_4
      for (int j = from; j < k; ++j) sum -= row[j] * own[j];
      return sum;
    };
    // A pivot below 1 is rounding.
    const Real inverse_pivot = inverse_sqrt(larger(less_product(own, first), 1 + 8 * epsilon<Real> * own[k]));
    for_each(team, lines[k].last - k, [&](int below) {
      const Line row = fetch(lines[k + 1 + below]);
      if (row.first <= k)
        entries[row.offset + k] = less_product(entries + row.offset, larger(first, row.first)) * inverse_pivot;
    });
    if (team.lane() == 0) lines[k].inverse_pivot = inverse_pivot;
  }
};

}  // namespace droves::kernels
