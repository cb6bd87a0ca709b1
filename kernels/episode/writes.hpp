#pragma once

#include "droves/status.hpp"
#include "kernels/episode/derive.hpp"
#include "kernels/episode/state.hpp"

// Nothing tells us when a user writes a parameter, so it is compared with its sample before each use.
namespace droves::kernels {

/// Makes samples of the parameters that were written, and derives the tables of those worlds anew. A value that is out
/// of range stays where it is, and fails its world each time until it is mended.
template <class Real>
struct TakeWritesJob {
  Parameters<Real> parameters;

  template <class Team>
  DROVES_INLINE void operator()(Team team, const Model<Real>& model, const World<Real>& world) const {
    Real* samples = world.slice(world.batch().samples, parameters.draws.size);
    bool changed = false;
    bool refused = false;
    for_each(team, world.present() ? parameters.writables.size : 0, [&](int i) {
      const Writable<Real>& writable = parameters.writables[i];
      Real& value = *writable.column.of(world.index());
      if (value == samples[writable.draw]) return;
      if (value >= writable.lowest && value <= writable.highest) {
        samples[writable.draw] = value = smaller(value, boundless<Real>);
        world.slice(parameters.written, parameters.writables.size)[i] = 1;
        changed = true;
      } else {
        refused = true;
      }
    });
    team.sync();
    const Derivation<Real> derive = derivation_for(model, parameters, world);
    for_each(team, world.present() ? model.trees.size : 0, [&](int t) { refused |= !derive.has_orientation(t); });
    if (team.any(refused) && team.lane() == 0) world.batch().status[world.index()] |= status::bad_parameter;
    if (!team.any(changed)) return;
    derive.write_tables(team, world);
    forget_flights(team, model, world);
  }
};

/// Gives a world a newly drawn sample, unless a user's value has taken its place.
template <class Real>
DROVES_INLINE void set_sample(const Parameters<Real>& parameters, const World<Real>& world, int draw, Real value) {
  Real& sample = world.slice(world.batch().samples, parameters.draws.size)[draw];
  if (const int writable = parameters.draws[draw].writable; writable != none) {
    Real& shown = *parameters.writables[writable].column.of(world.index());
    if (shown != sample || world.slice(parameters.written, parameters.writables.size)[writable] != 0) return;
    shown = value;
  }
  sample = value;
}

}  // namespace droves::kernels
