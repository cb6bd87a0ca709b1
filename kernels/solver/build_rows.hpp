#pragma once

#include "kernels/solver/contact_row.hpp"
#include "kernels/solver/equalities.hpp"
#include "kernels/solver/joint_row.hpp"
#include "kernels/solver/path.hpp"
#include "kernels/solver/spin_row.hpp"
#include "kernels/solver/tolerance.hpp"
#include "kernels/solver/warm_start.hpp"

namespace droves::kernels {

/// The dofs that two bodies have in common on their ways to the world.
template <class Real>
DROVES_INLINE int shared_dofs(const Model<Real>& model, int first, int second) {
  if (model.bodies[first].tree != model.bodies[second].tree) return 0;
  const Coupling& tree = model.couplings[model.bodies[first].tree];
  if (tree.equalities > 0)
    return smaller(entries_towards(model.bodies[first], tree), entries_towards(model.bodies[second], tree));
  while (first != second) {
    int& deeper = model.bodies[first].depth > model.bodies[second].depth ? first : second;
    deeper = model.bodies[deeper].parent;
  }
  return model.bodies[first].depth;
}

template <class Real>
DROVES_INLINE int count_entries(const Model<Real>& model, int body, int other_body) {
  const auto towards = [&](int b) { return entries_towards(model.bodies[b], model.couplings[model.bodies[b].tree]); };
  return towards(body) + (other_body == none ? 0 : towards(other_body) - shared_dofs(model, body, other_body));
}

/// Writes the entries of a row. The first body is pushed along the axes, and the other against them. The dofs that
/// they share are the last of the first body's, and get one entry for both.
template <class Real>
DROVES_INLINE Response<Real> write_paths(const Model<Real>& model, const World<Real>& world, const Row<Real>& row,
                                         const Mat3<Real>& axes, Vec3<Real> point, Vec3<Real> other_shift,
                                         Real torque) {
  Entry<Real>* const entries = world.entries(row.core.first_entry, row.core.entries);
  const int first_tree = model.bodies[row.body].tree;
  const int first_count = count_entries(model, row.body, none);
  Response<Real> response{};
  DROVES_DO_NOT_UNROLL
  for (int side = 0; side < (row.other_body == none ? 1 : 2); ++side) {
    const int body = side == 0 ? row.body : row.other_body;
    const BodyInfo info = model.bodies[body];
    if (info.depth == 0) continue;
    const Coupling tree = model.couplings[info.tree];
    const bool dense = tree.equalities > 0;
    const int start = side == 0 ? 0 : first_count;
    const int own = side == 0 ? first_count : row.core.entries - first_count;
    Entry<Real>* const block = entries + (own > 0 ? start : 0);
    for (int i = 0; i < (dense ? own : 0); ++i) block[i] = {{}, tree.dof_at(i)};

    const Vec3<Real> shift = other_shift + world.between_origins(info.tree, first_tree);
    const Real sign = side == 0 ? 1 : -1;
    const UnitImpulses<Real> impulses = row.core.kind == RowKind::spin
                                            ? impulses_about(axes, sign)
                                            : impulses_at<Real>(side == 0 ? point : point + shift, axes, sign);
    int passed = 0;
    carry_to_root<Real>(model, world, body, torque, impulses, [&](int dof, Vec3<Real> y) {
      const bool is_new = !dense && passed < own;
      Entry<Real>& entry =
          dense ? block[tree.place_of(dof)] : entries[(is_new ? start : first_count - info.depth) + passed];
      entry = {is_new ? y : fetch(entry).y + y, dof};
      ++passed;
    });
    const bool more_to_come = side == 0 && row.other_body != none && model.bodies[row.other_body].tree == first_tree &&
                              model.bodies[row.other_body].depth > 0;
    if (dense && !more_to_come) project_entries(world, tree, block, response);
  }
  for (int e = 0; e < row.core.entries; ++e) response.A = add_square(response.A, fetch(entries[e]).y);
  return response;
}

/// A contact's row, as far as its bodies and its place go.
template <class Real>
DROVES_INLINE Row<Real> open_row(const Contact<Real>& contact) {
  Row<Real> row{};
  row.core.kind = contact.id.is_contact() ? RowKind::contact : RowKind::spin;
  row.place = {contact.at.point, {}, contact.at.normal, {0, 0}};
  row.body = static_cast<std::int16_t>(contact.body);
  row.other_body = static_cast<std::int16_t>(contact.other_body);
  row.id = contact.id;
  return row;
}

template <class Real>
DROVES_INLINE void complete_contact_row(const Model<Real>& model, const Contact<Real>& contact,
                                        const Landing<Real>& landing, const Response<Real>& response,
                                        const WarmStart<Real>& warm, Real least_mobility, Real allowance,
                                        Row<Real>& row) {
  const Vec3<Real> velocity = contact.at.velocity + response.offset - Vec3<Real>{landing.parting_speed, 0, 0};
  row.core.contact = contact_terms(model, velocity, contact.at.friction, warm.slip, response.A, least_mobility);
  row.core.impulse = first_impulse(row.core.contact, axes_along(contact.at.normal) * warm.impulse);
  row.place.slip[0] = warm.slip[0];
  row.place.slip[1] = warm.slip[1];
  if (landing.impact < boundless<Real>) {
    row.core.event = RowEvent::bounce;
    row.place.impact = landing.impact;
  } else if (landing.overlap > 0) {
    row.place.overlap =
        recover(model, landing.overlap, row.core.impulse.x * response.A.xx, allowance, row.core.contact);
    if (row.place.overlap > 0) row.core.event = RowEvent::overlap;
  }
}

template <class Real>
DROVES_INLINE void complete_joint_row(const Model<Real>& model, const Response<Real>& response,
                                      const WarmStart<Real>& warm, Real allowance, Row<Real>& row) {
  JointTerms<Real>& terms = row.core.joint;
  terms.velocity += response.offset.x;
  terms.drive_impulse -= terms.drive_gain * response.offset.x;
  set_mobility(response.A.xx > response.noise ? response.A.xx : 0, terms, row.range);
  row.core.impulse = first_impulse(terms, warm.impulse);
  if (row.range.overlap != 0) recover(model, terms, warm.impulse.z * terms.mobility, allowance, row.range);
  if (row.range.overlap != 0) row.core.event = RowEvent::overlap;
}

/// `contact` means nothing for a joint's row.
template <class Real>
DROVES_INLINE void build_row(const Model<Real>& model, const World<Real>& world, const Contact<Real>& contact,
                             int warm_starts, Real allowance, Row<Real>& row) {
  const bool is_contact = row.core.kind != RowKind::joint;
  const WarmStart<Real> warm = recall(world, warm_starts, row.id);
  const Mat3<Real> axes = is_contact ? axes_along(row.place.normal) : Mat3<Real>{};
  const Response<Real> response =
      write_paths<Real>(model, world, row, axes, contact.at.point, contact.other_shift, is_contact ? 0 : 1);
  if (is_contact) {
    const auto least_mobility = [&](int body) { return model.trees[model.bodies[body].tree].least_mobility; };
    const Real least = response.noise + smaller(least_mobility(row.body),
                                                least_mobility(row.other_body == none ? row.body : row.other_body));
    if (row.core.kind == RowKind::spin) {
      complete_spin_row(contact, response, axes, warm, least, row);
    } else {
      const Landing<Real> landing =
          landing_of(model, contact.at, world.value(model.values.environment).gravity, contact.falling);
      complete_contact_row(model, contact, landing, response, warm, least, allowance, row);
    }
  } else {
    complete_joint_row(model, response, warm, allowance, row);
  }
  row.core.earlier_impulse = row.core.impulse;
}

template <class Real>
struct BuiltRows {
  int first_short_contact;  ///< from here on all are contacts, and short
  Activity<Real> activity;
  bool overlaps;  ///< some row has that event
};

/// Completes the first rows, which are the joints', and makes the others of the listed contacts, a lane for each. Reads
/// the factor; overwrites the bodies' scratch. Returns synced.
template <class Team, class Real>
DROVES_INLINE BuiltRows<Real> build_rows(Team team, const Model<Real>& model, const World<Real>& world, int joint_rows,
                                         int rows, int warm_starts) {
  int used_entries = 0;
  int first_short_contact = 0;
  Activity<Real> activity;
  bool overlaps = false;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    const Contact<Real> contact = mine && i >= joint_rows ? fetch(world.contact(i)) : Contact<Real>{};
    Row<Real> row = mine && i < joint_rows ? fetch(world.row(i)) : open_row(contact);
    const int entries = mine ? count_entries(model, row.body, row.other_body) : 0;
    row.core.first_entry = team.claim(entries, used_entries);
    row.core.entries = static_cast<std::uint16_t>(entries);
    if (!mine) return;
    if (row.core.kind != RowKind::contact || entries > short_row_length) first_short_contact = i + 1;
    Activity<Real> own = Activity<Real>::of_bodies(model, world, row);
    build_row(model, world, contact, warm_starts, own.parting_allowance(model, world, row, warm_starts > 0), row);
    world.row(i) = row;
    own.include_speeds(row);
    activity.include(own);
    overlaps |= row.core.event == RowEvent::overlap;
  });
  team.sync();
  return {team.largest(first_short_contact), activity.of_all_lanes(team), team.any(overlaps)};
}

}  // namespace droves::kernels
