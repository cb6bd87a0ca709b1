#pragma once

#include "kernels/dynamics/cholesky.hpp"
#include "kernels/solver/islands.hpp"
#include "kernels/solver/load_sharing.hpp"
#include "kernels/solver/penalty.hpp"
#include "kernels/solver/skyline.hpp"

// ADMM on the rows and the cone of Gauss-Seidel. Each row gets a penalty D, a mass. With K = I + sum Y D Y^T:
//
//   impulse' = the row's relaxation, as if its mass were D          (all rows at once)
//   w' = w + K^-1 (w0 - w + sum Y (2 impulse' - impulse))           (w0 is w with no impulses)
//
// K ties an island's bodies together at once, so a light one passes a heavy one's load on in one iteration. The first
// iteration takes impulse' only once and then forgets it, which makes it a Newton step: where the same rows go on
// holding, it is all that is needed. Only changes are summed, since a light body's w is a small difference of large
// impulses.
namespace droves::kernels {

template <class Real>
struct AdmmTask {
  int rows;        ///< 0 if the team has nothing to do
  int iterations;  ///< at most; with `islands.all`, exactly
  IslandChoice<Real> islands;
};

struct AdmmProgress {
  bool settled = true;
  bool stale = false;  ///< a row that is not settled has a penalty far from the one that now fits it
};

template <class Real>
class Admm {
 public:
  static DROVES_INLINE std::size_t bytes(std::size_t nv, std::size_t rows) {
    return Workspace::bytes_for<int>(nv) + Workspace::bytes_for<Line>(nv) + 3 * Workspace::bytes_for<Real>(nv) +
           Workspace::bytes_for<RowState>(rows) + Workspace::bytes_for<Real>(nv * (nv + 1) / 2);
  }

  /// Returns synced.
  template <class Team>
  DROVES_INLINE Admm(Team team, const World<Real>& world, const Islands<Real>& islands, int nv, int rows,
                     Workspace space)
      : world_(world),
        islands_(islands),
        rows_(rows),
        nv_(rows > 0 ? nv : 0),
        places_(space.take<int>(nv_)),
        K_{space.take<Line>(nv_), nullptr, 0} {
    number_dofs(team);
    entry_count_ = K_.lay_out(team);
    x_ = space.take<Real>(K_.size);
    lack_ = space.take<Real>(K_.size);
    swept_w_ = space.take<Real>(nv_);
    K_.entries = space.take<Real>(entry_count_);
    states_ = space.take<RowState>(rows);
    for_each(team, K_.size, [&](int i) { lack_[i] = 0; });
    for_each(team, nv_, [&](int dof) { swept_w_[dof] = world.w()[dof]; });
    for_each(team, rows, [&](int i) { world.row(i).core.earlier_impulse = world.row(i).core.impulse; });
    team.sync();
  }

  /// Chooses the penalties from the present impulses, and factorises K. Returns synced.
  template <class Team>
  DROVES_INLINE void renew_penalties(Team team, bool wanted, bool first) const {
    for_each(team, wanted ? islands_.row_count : 0, [&](int k) {
      const auto [i, tolerance] = islands_.rows[k];
      const RowCore<Real> core = fetch(world_.row(i).core);
      const Vec3<Real> change = velocity_change(world_, core);
      RowState& state = states_[i];
      state.greatest_load = greatest_load_beside(i);
      Penalty<Real> D = penalty_of(core, world_.row(i).range, core.impulse, change, state.greatest_load,
                                   LoadOver<Real>::for_tolerance(tolerance));
      if (!first) D = D.near(state.penalty);
      state.expected = first ? Vec3<Real>{} : state.expected - state.penalty * change + D * change;
      state.penalty = D;
    });
    for_each(team, wanted ? entry_count_ : 0, [&](int e) { K_.entries[e] = 0; });
    team.sync();
    for_each(team, wanted ? K_.size : 0, [&](int i) { K_(i, i) = 1; });
    team.sync();
    for_each_group(team, wanted, [&](RowGroup group) { add_to_matrix(team, group); });
    Skyline<Real>{K_.lines, K_.entries, wanted ? K_.size : 0}.factorize(team);
  }

  /// The first line above. Returns synced, with the same result in all lanes.
  template <class Team>
  DROVES_INLINE AdmmProgress relax(Team team, bool wanted, bool first) const {
    AdmmProgress worst{};
    for_each(team, wanted ? islands_.row_count : 0, [&](int k) {
      const auto [i, tolerance] = islands_.rows[k];
      const RowCore<Real> core = fetch(world_.row(i).core);
      const Vec3<Real> change = velocity_change(world_, core);
      RowState& state = states_[i];
      const Penalty<Real> D = state.penalty;
      state.next = relax_with_penalty(world_, i, core, change, D);
      const Vec3<Real> step = along_directions(core.kind, state.next - core.impulse);
      const Vec3<Real> surplus = step - state.expected + D * change;
      const Penalty<Real> fitting = penalty_of(core, world_.row(i).range, state.next, change, state.greatest_load,
                                               LoadOver<Real>::for_tolerance(tolerance));
      // The error of its velocity, and the one that its impulse would cause if w followed it.
      const Real error = larger(D.speed_of(lasting_part(core, step, state.greatest_load)), fitting.speed_of(surplus));
      if (!(error <= tolerance)) worst = {false, worst.stale || D.is_far_from(fitting)};
      state.step = step;
      state.expected = step + D * change;
    });
    team.sync();
    for_each(team, wanted && !first ? islands_.row_count : 0,
             [&](int k) { world_.row(islands_.rows[k].index).core.impulse = states_[islands_.rows[k].index].next; });
    for_each(team, wanted ? K_.size : 0, [&](int i) { x_[i] = 0; });
    team.sync();
    return {!team.any(!worst.settled), team.any(worst.stale)};
  }

  /// The second line above. Returns synced.
  template <class Team>
  DROVES_INLINE void update_velocities(Team team, bool wanted, bool first) const {
    add_steps(team, wanted);
    for_each(team, wanted && !first ? K_.size : 0, [&](int i) {
      lack_[i] += x_[i];
      x_[i] += lack_[i];
    });
    team.sync();
    Skyline<Real>{K_.lines, K_.entries, wanted ? K_.size : 0}.solve(team, x_);
    for_each(team, wanted ? nv_ : 0, [&](int dof) {
      const int place = places_[dof];
      if (place == none) return;
      world_.w()[dof] += x_[place];
      lack_[place] -= x_[place];
    });
    team.sync();
  }

  /// Where friction wedges a body, the rows have no solution, or only one that throws it out at any speed. The
  /// penalties grow towards that one, and the sweeps do not. So the iterations are taken back if they fling some dof,
  /// and end with more kinetic energy than the sweeps did, and than their drives alone would give. Returns whether they
  /// were, synced.
  template <class Team>
  DROVES_INLINE bool undo_if_flung(Team team, const Model<Real>& model, bool wanted) const {
    constexpr Real clearly_more = Real(1.1);
    constexpr Real fling = Real(0.1);  // far more than leaving an overlap, which adds energy too [m or rad a step]
    Real swept = 0;
    Real now = 0;
    Real fastest = 0;
    for_each(team, wanted ? nv_ : 0, [&](int dof) {
      if (places_[dof] == none) return;
      const WeightedDof<Real> before = weigh_velocity(model, world_, dof);
      const Real after_sweeps = before.velocity + swept_w_[dof];
      const Real after = before.velocity + world_.w()[dof];
      x_[places_[dof]] = after_sweeps;
      swept += after_sweeps * after_sweeps;
      now += after * after;
      fastest = larger(fastest, abs(after - after_sweeps) * before.inverse_pivot);
    });
    now = team.sum(now);
    swept = team.sum(swept);
    const bool suspect = team.largest(fastest) * model.h > fling && now > clearly_more * swept;
    if (!team.any_in_step(suspect)) [[likely]]
      return false;

    for_each(team, suspect ? islands_.row_count : 0, [&](int k) {
      const RowCore<Real>& core = world_.row(islands_.rows[k].index).core;
      const Vec3<Real> drive{core.kind == RowKind::joint ? core.impulse.x : 0, 0, 0};
      states_[islands_.rows[k].index].step = along_directions(core.kind, drive - core.earlier_impulse);
    });
    team.sync();
    add_steps(team, suspect);
    Real driven = 0;
    for_each(team, suspect ? K_.size : 0, [&](int i) { driven += x_[i] * x_[i]; });
    const bool grew = now > clearly_more * team.sum(driven) && suspect;
    for_each(team, grew ? nv_ : 0, [&](int dof) { world_.w()[dof] = swept_w_[dof]; });
    for_each(team, grew ? rows_ : 0, [&](int i) { world_.row(i).core.impulse = world_.row(i).core.earlier_impulse; });
    team.sync();
    return grew;
  }

 private:
  using Line = typename Skyline<Real>::Line;

  struct RowState {
    Penalty<Real> penalty;
    Real greatest_load;   ///< of any contact between its two bodies
    Vec3<Real> next;      ///< impulse'
    Vec3<Real> step;      ///< impulse' - impulse, along the row's directions
    Vec3<Real> expected;  ///< the next step that w' accounts for, if D times the row's velocity is taken off
  };

  [[nodiscard]] DROVES_INLINE const Entry<Real>* entries_of(int row) const {
    const RowCore<Real>& core = world_.row(row).core;
    return world_.entries(core.first_entry, core.entries);
  }

  /// Two bodies may have more contacts than they need, which disagree a little. The load then passes slowly from one to
  /// another, which changes no velocity. So a contact that lets go or slips counts by its part in their greatest load.
  static DROVES_INLINE Vec3<Real> lasting_part(const RowCore<Real>& core, Vec3<Real> step, Real greatest_load) {
    if (core.kind != RowKind::contact || core.impulse.x >= greatest_load) return step;
    const Real weight = larger(core.impulse.x / greatest_load, Real(0.02));
    return {step.x > 0 ? step.x : step.x * weight, step.y * weight, step.z * weight};
  }

  [[nodiscard]] DROVES_INLINE Real greatest_load_beside(int i) const {
    Real greatest = 0;
    for_each_contact_beside(world_, rows_, i,
                            [&](const Row<Real>& row) { greatest = larger(greatest, row.core.impulse.x); });
    return greatest;
  }

  /// Groups take turns, as they may share dofs. Returns synced.
  template <class Team, class Work>
  DROVES_INLINE void for_each_group(Team team, bool wanted, Work work) const {
    const int count = wanted ? islands_.group_count : 0;
    DROVES_DO_NOT_UNROLL
    for (int g = 0, turns = team.most(count); g < turns; ++g) {
      work(g < count ? islands_.groups[g] : RowGroup{0, 0});
      team.sync();
    }
  }

  /// x += sum Y step. Returns synced.
  template <class Team>
  DROVES_INLINE void add_steps(Team team, bool wanted) const {
    for_each_group(team, wanted, [&](RowGroup group) {
      for_each(team, dofs_of(group), [&](int e) {
        Real sum = 0;
        int dof = 0;
        for (int i = group.first_row; i < group.first_row + group.rows; ++i) {
          const Entry<Real> entry = fetch(entries_of(i)[e]);
          sum += dot(entry.y, states_[i].step);
          dof = entry.dof;
        }
        x_[places_[dof]] += sum;
      });
    });
  }

  [[nodiscard]] DROVES_INLINE int dofs_of(RowGroup group) const {
    return group.rows > 0 ? world_.row(group.first_row).core.entries : 0;
  }

  /// Gives each dof that a row has its place in K, and each line of K its first column. Returns synced.
  template <class Team>
  DROVES_INLINE void number_dofs(Team team) {
    for_each(team, nv_, [&](int dof) { places_[dof] = none; });
    team.sync();
    for_each_group(team, true, [&](RowGroup group) {
      const int count = dofs_of(group);
      int first = K_.size;
      for_each_together(team, count, team.most(count), [&](int e, bool mine) {
        int* place = mine ? places_ + entries_of(group.first_row)[e].dof : nullptr;
        const bool is_new = mine && *place == none;
        const int slot = team.claim_if(is_new, K_.size);
        if (is_new) *place = K_.lines[slot].first = slot;
        if (mine) first = smaller(first, *place);
      });
      first = -team.largest(-first);
      for_each(team, count, [&](int e) {
        Line& line = K_.lines[places_[entries_of(group.first_row)[e].dof]];
        line.first = smaller(line.first, first);
      });
    });
  }

  /// K += Y D Y^T. A lane takes the pairs of entries a and a + distance, around the ring of the group's dofs.
  template <class Team>
  DROVES_INLINE void add_to_matrix(Team team, RowGroup group) const {
    const int count = dofs_of(group);
    int a = team.lane();
    int distance = 0;
    for_each(team, count * (count + 1) / 2, [&](int /*pair*/) {
      for (; a >= count; a -= count) ++distance;
      const int b = a + distance < count ? a + distance : a + distance - count;
      Real sum = 0;
      Entry<Real> first{};
      Entry<Real> second{};
      for (int i = group.first_row; i < group.first_row + group.rows; ++i) {
        first = fetch(entries_of(i)[a]);
        second = fetch(entries_of(i)[b]);
        sum += dot(first.y, states_[i].penalty * second.y);
      }
      K_(larger(places_[first.dof], places_[second.dof]), smaller(places_[first.dof], places_[second.dof])) += sum;
      a += Team::lanes;
    });
  }

  const World<Real>& world_;
  Islands<Real> islands_;
  int rows_;
  int nv_;
  int* places_;  ///< by dof: its line of K, or none
  Skyline<Real> K_;
  int entry_count_ = 0;
  Real* x_ = nullptr;           ///< the right-hand side, and then the change of w
  Real* lack_ = nullptr;        ///< w0 - w + sum Y impulse
  Real* swept_w_ = nullptr;     ///< by dof: w as the sweeps left it. Their impulses are the rows' earlier ones
  RowState* states_ = nullptr;  ///< by row
};

/// Reads the built rows, with a w that holds their impulses, and updates both. `space` is free for it. Returns whether
/// they have settled. Returns synced.
template <class Team, class Real>
DROVES_LARGE bool admm(Team team, const Model<Real>& model, const World<Real>& world, Workspace space,
                       AdmmTask<Real> task) {
  const Islands<Real> islands = IslandSearch<Real>::choose(team, model, world, task.rows, task.islands, space);
  bool working = islands.row_count > 0;
  if (!team.any_in_step(working)) return true;
  const Admm<Real> solver(team, world, islands, model.nv, task.rows, space);
  AdmmProgress progress;
  int renewed = 0;
  DROVES_DO_NOT_UNROLL
  for (int iteration = 0; team.any_in_step(working); ++iteration) {
    const bool first = iteration == 0;
    // ADMM converges for penalties that stay, so they are renewed ever more seldom.
    const bool is_due = iteration - renewed >= (progress.stale ? 2 : 10) + iteration / 10;
    const bool renews = working && (first || (is_due && iteration < task.iterations));
    if (team.any_in_step(renews)) solver.renew_penalties(team, renews, first);
    if (renews) renewed = iteration;
    const AdmmProgress now = solver.relax(team, working, first);
    if (working) progress = {now.settled && !first, now.stale};
    working = working && iteration < task.iterations && (!progress.settled || task.islands.all);
    if (team.any_in_step(working)) solver.update_velocities(team, working, first);
  }
  // Without sweeps there is nothing to go back to, and pushing out is bounded by `push_out_time`.
  const bool follows_sweeps = !task.islands.all && task.islands.tolerance == 0;
  return !solver.undo_if_flung(team, model, follows_sweeps) && progress.settled;
}

}  // namespace droves::kernels
