#pragma once

#include "kernels/query/contact_forces.hpp"
#include "kernels/sensors/tables.hpp"

// Sensors that read the contacts of the step just taken, from its warm starts.
namespace droves::kernels {

/// Records a step's force. The mean and the peak are those of the delayed forces, so they go to the delayed slot.
template <class Real>
DROVES_INLINE void tally_force(Vec3<Real> force, int substep, const SensorMemory<Real>& memory) {
  force.store(memory.newest);
  const Vec3<Real> shown = Vec3<Real>::load(memory.delayed);
  const Vec3<Real> sum = substep == 0 ? shown : Vec3<Real>::load(memory.tallies) + shown;
  const Real peak = larger(substep == 0 ? 0 : memory.tallies[3], norm(shown));
  sum.store(memory.tallies);
  memory.tallies[3] = peak;
  (sum * (1 / static_cast<Real>(substep + 1))).store(memory.delayed + 3);
  memory.delayed[6] = peak;
}

/// Counts the steps in the air, those in contact, and those of the last flight. Whole steps add up without rounding.
template <class Real>
DROVES_INLINE void tally_air_time(bool touching, bool stepped, Real h, const SensorMemory<Real>& memory) {
  Vec3<Real> steps{};
  if (stepped) {
    const auto [air, contact, flight] = Vec3<Real>::load(memory.tallies);
    steps = touching ? Vec3<Real>{0, contact + 1, air > 0 ? air : flight} : Vec3<Real>{air + 1, 0, flight};
  }
  steps.store(memory.tallies);
  (steps * h).store(memory.newest);
}

/// The columns of a contact list.
struct ListedContact {
  static constexpr int link = 0, other_link = 1, point = 2, normal = 5, force = 8, count = 11, columns = 12;
};

template <class Real>
DROVES_INLINE bool is_listed(const Model<Real>& model, const Sensors<Real>& sensors, const SensorInfo<Real>& sensor,
                             RowId id) {
  if (!id.is_contact()) return false;
  const TouchingLinks links = links_of(model, id);
  bool wanted = sensor.probes == 0;
  DROVES_DO_NOT_UNROLL
  for (int p = 0; p < sensor.probes; ++p) {
    const int link = sensors.probes[sensor.first_probe + p].subject;
    wanted = wanted || link == links.first || link == links.second;
  }
  return wanted;
}

/// That of warm start i.
template <class Real>
DROVES_INLINE void describe_contact(const Model<Real>& model, const World<Real>& world, int i, Real* out) {
  const WarmStart<Real> warm = fetch(world.warm()[i]);
  const ContactSite<Real> site = world.slice(world.batch().contact_sites, world.batch().warm_capacity)[i];
  const RowId id{warm.id};
  const TouchingLinks links = links_of(model, id);
  const RootState<Real>& root = world.root(model.shapes[id.shape()].tree);
  out[ListedContact::link] = static_cast<Real>(model.links[links.first].listed);
  out[ListedContact::other_link] = static_cast<Real>(links.second == none ? none : model.links[links.second].listed);
  (root.X_WB.position - root.velocity.linear * model.h + site.point).store(out + ListedContact::point);
  site.normal.store(out + ListedContact::normal);
  (warm.impulse * model.inverse_h).store(out + ListedContact::force);
}

/// Lists the contacts that push, in the order of their rows. All lanes call it. Does not sync.
template <class Team, class Real>
DROVES_INLINE void list_contacts(Team team, const Model<Real>& model, const World<Real>& world,
                                 const Sensors<Real>& sensors, const SensorInfo<Real>& sensor, StepReport report,
                                 Real* out) {
  constexpr int columns = ListedContact::columns;
  const int rows = report.advanced ? world.counters().warm_starts : 0;
  int count = 0;
  for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
    const bool listed = mine && is_listed(model, sensors, sensor, RowId{world.warm()[i].id});
    const int first = columns * team.claim_if(listed, count);
    if (listed && first < sensor.width) describe_contact(model, world, i, out + first);
  });
  for_each(team, report.advanced ? sensor.width : 0, [&](int i) {
    const int column = i % columns;
    if (column == ListedContact::count) {
      out[i] = static_cast<Real>(count);
    } else if (i / columns >= count) {
      out[i] = column < ListedContact::point ? none : 0;
    }
  });
}

}  // namespace droves::kernels
