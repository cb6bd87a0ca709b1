#pragma once

#include "kernels/query/common.hpp"

namespace droves::kernels {

/// M^-1 b for each column of b, or forward dynamics: M^-1 (b - bias forces), for one column.
template <class Real>
struct SolveJob {
  const Real* right_sides;  ///< (worlds, nv, columns)
  Real* solutions;          ///< the same shape; may be the same array
  int columns;
  bool less_bias;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    const Real* b = world.slice(right_sides, model.nv * columns);
    Real* x = world.slice(solutions, model.nv * columns);
    current_motions(team, model, world);
    // The first column rides along with the factorisation.
    factorize_mass<Team, Real>(team, model, world, less_bias ? 1 : 0,
                               [&](int v_index) { return b[v_index * columns]; });
    for (int column = 0; column < columns; ++column) {
      if (column > 0) {
        for_each_dof(team, model, [&](int dof, int v_index) {
          world.right_side()[dof] = world.present() ? b[v_index * columns + column] : 0;
        });
        team.sync();
        forward_substitute(team, model, world);
      }
      back_substitute(team, model, world);
      for_each_dof(team, model, [&](int dof, int v_index) {
        if (world.present()) x[v_index * columns + column] = world.dv()[dof];
      });
    }
  }
};

}  // namespace droves::kernels
