#pragma once

#include "kernels/solver/dense.hpp"
#include "kernels/solver/relax.hpp"

// ADMM on the rows and the cone of Gauss-Seidel. Each row gets a penalty D, a mass. With K = I + sum Y D Y^T:
//
//   impulse' = the row's relaxation, as if its mass were D          (all rows at once)
//   w' = w + K^-1 (w0 - w + sum Y (2 impulse' - impulse))           (w0 is w with no impulses)
//
// K ties all bodies together at once, so a light one passes a heavy one's load on in one iteration. D follows the load
// that a row bears: it is large where the row holds, and the row's own mass where it is open or slides.
namespace droves::kernels {

/// The penalty is the row's impulse over this speed [m/s].
template <class Real>
inline constexpr Real admm_stiffness_speed = Real(5e-3);

template <class Real>
struct Penalty {
  Real normal, tangent;
};

/// The workspace: K, w0, the right-hand side, and for each row its penalty.
template <class Real>
struct AdmmSpace {
  DenseSystem<Real> K;
  Real* free_w;
  Real* right_side;
  Penalty<Real>* penalties;

  DROVES_INLINE AdmmSpace(Real* memory, int nv)
      : K{memory, nv},
        free_w(memory + nv * nv),
        right_side(free_w + nv),
        penalties(reinterpret_cast<Penalty<Real>*>(right_side + nv)) {}
  static DROVES_INLINE std::size_t numbers(std::size_t nv, std::size_t rows) { return nv * (nv + 2) + 2 * rows; }
};

template <class Real>
DROVES_INLINE Penalty<Real> penalty_of(const RowCore<Real>& core, Vec3<Real> change) {
  // Beyond this many times its own mass, K would lose its identity to rounding.
  constexpr Real most = std::is_same_v<Real, float> ? Real(2e4) : Real(1e8);
  const auto for_load = [&](Real own_mass, Real load, Real speed) {
    return clamp(load / larger(admm_stiffness_speed<Real>, speed), own_mass / 2, most * own_mass);
  };
  const Vec3<Real> impulse = core.impulse;
  if (core.kind == RowKind::joint) {
    const Real inertia = core.joint.mobility > 0 ? 1 / core.joint.mobility : 0;
    const Real rubbing = abs(impulse.y) * admm_stiffness_speed<Real> /
                         larger(admm_stiffness_speed<Real>, abs(core.joint.velocity + change.x));
    return {for_load(inertia, abs(impulse.z) + rubbing, 0), 0};
  }
  if (core.kind == RowKind::spin) {
    const Vec3<Real> spin = core.spin.bias + change;
    return {for_load(core.spin.normal_inertia, abs(impulse.x), abs(spin.x)),
            for_load(core.spin.tangent_inertia, norm(Vec3<Real>{0, impulse.y, impulse.z}),
                     norm(Vec3<Real>{0, spin.y, spin.z}))};
  }
  const Vec3<Real> velocity = core.contact.bias + change;
  // A contact that slides has a soft normal too, or its load and its friction would chase each other for ever.
  const Real sliding = norm(Vec3<Real>{0, velocity.y, velocity.z});
  return {for_load(core.contact.normal_mass, impulse.x, larger(velocity.x, core.contact.friction * sliding)),
          for_load(core.contact.tangent_mass, core.contact.friction * impulse.x, 4 * sliding)};
}

/// Chooses the penalties from the present impulses, and factorises K. Returns synced.
template <class Team, class Real>
DROVES_INLINE void factorize_penalties(Team team, const World<Real>& world, const AdmmSpace<Real>& space, int rows,
                                       int turns, bool solved_once) {
  const int nv = space.K.size;
  for_each(team, nv * nv, [&](int e) { space.K.entries[e] = e % (nv + 1) == 0 ? 1 : 0; });
  for_each(team, rows, [&](int i) {
    const RowCore<Real> core = fetch(world.row(i).core);
    space.penalties[i] = penalty_of(core, solved_once ? velocity_change(world, core) : Vec3<Real>{});
  });
  team.sync();
  for (int i = 0; i < turns; ++i) {
    const int count = i < rows ? world.row(i).core.entries : 0;
    for_each(team, count * count, [&](int pair) {
      const Entry<Real>* entries = world.entries(world.row(i).core.first_entry, count);
      const Entry<Real> a = fetch(entries[pair % count]);
      const Entry<Real> b = fetch(entries[pair / count]);
      const Penalty<Real> D = space.penalties[i];
      if (a.dof >= b.dof)
        space.K(a.dof, b.dof) += D.normal * a.y.x * b.y.x + D.tangent * (a.y.y * b.y.y + a.y.z * b.y.z);
    });
    team.sync();
  }
  space.K.factorize(team);
}

template <class Real>
DROVES_INLINE Vec3<Real> relax_with_penalty(const World<Real>& world, int i, Penalty<Real> D) {
  RowCore<Real> core = fetch(world.row(i).core);
  const Vec3<Real> change = velocity_change(world, core);
  if (core.kind == RowKind::joint) {
    JointRange<Real> range = world.row(i).range;
    set_mobility(D.normal > 0 ? 1 / D.normal : 0, core.joint, range);
    return relax_joint(core.joint, range, core.impulse, change.x);
  }
  if (core.kind == RowKind::spin) {
    core.spin.normal_inertia = D.normal;
    core.spin.tangent_inertia = D.tangent;
    return relax_spin(core.spin, world.row(i - 1).core.earlier_impulse.x, core.impulse, change);
  }
  return relax_contact<Real>({core.contact.bias, core.contact.friction, D.normal, D.tangent, {0, 0}}, core.impulse,
                             change);
}

/// The second line above, and then `earlier_impulse` is the new impulse. Returns synced.
template <class Team, class Real>
DROVES_INLINE void update_velocities(Team team, const World<Real>& world, const AdmmSpace<Real>& space, int rows,
                                     int turns) {
  for_each(team, space.K.size, [&](int dof) { space.right_side[dof] = space.free_w[dof] - world.w()[dof]; });
  team.sync();
  for (int i = 0; i < turns; ++i) {
    if (i < rows) {
      const RowCore<Real>& core = world.row(i).core;
      const Vec3<Real> push = along_directions(core.kind, core.impulse * 2 - core.earlier_impulse);
      const Entry<Real>* entries = world.entries(core.first_entry, core.entries);
      for_each(team, core.entries, [&](int e) { space.right_side[entries[e].dof] += dot(entries[e].y, push); });
    }
    team.sync();
  }
  space.K.solve(team, space.right_side);
  for_each(team, rows > 0 ? space.K.size : 0, [&](int dof) { world.w()[dof] += space.right_side[dof]; });
  for_each(team, rows, [&](int i) { world.row(i).core.earlier_impulse = world.row(i).core.impulse; });
  team.sync();
}

/// Reads the built rows; updates their impulses and w. Returns synced.
template <class Team, class Real>
DROVES_INLINE void admm(Team team, const Model<Real>& model, const World<Real>& world, int rows) {
  constexpr int iterations_a_factor = 5;
  const int turns = team.most(rows);
  if (turns == 0) return;
  const AdmmSpace<Real> space(world.template workspace<Real>(), model.nv);
  // It starts from no change of velocity, which is right for whatever is at rest. Equalities are met whatever is added
  // along the rows, as the update brings back w0 in full along every direction that no row has.
  for_each(team, model.nv, [&](int dof) {
    space.free_w[dof] = world.w()[dof];
    if (rows > 0) world.w()[dof] = 0;
  });
  team.sync();
  DROVES_DO_NOT_UNROLL
  for (int iteration = 0; iteration < model.sweeps; ++iteration) {
    if (iteration % iterations_a_factor == 0) factorize_penalties(team, world, space, rows, turns, iteration > 0);
    if (iteration > 0) {
      for_each(team, rows,
               [&](int i) { world.row(i).core.impulse = relax_with_penalty(world, i, space.penalties[i]); });
      team.sync();
    }
    update_velocities(team, world, space, rows, turns);
  }
}

}  // namespace droves::kernels
