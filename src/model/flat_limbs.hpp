#pragma once

#include <vector>

#include "kernels/core/limb_tables.hpp"

namespace droves::model {

/// The limb mapping's tables on the host.
template <class Real>
struct FlatLimbs {
  kernels::LimbTables<Real> numbers;  ///< all but its tables
  std::vector<kernels::LimbBody<Real>> bodies;
  std::vector<kernels::GroundProbe<Real>> probes;
  std::vector<kernels::LimbBound<Real>> solids;
  std::vector<kernels::BodyPairTest> tests;
  std::vector<kernels::TableRange> tested_pairs;
  std::vector<kernels::ShapePair> pairs;
  std::vector<kernels::LimbPlace> places;

  /// `place` is as for FlatModel::model.
  template <class Place>
  [[nodiscard]] kernels::LimbTables<Real> view(Place place) const {
    kernels::LimbTables<Real> tables = numbers;
    tables.bodies = place(bodies);
    tables.probes = place(probes);
    tables.solids = place(solids);
    tables.tests = place(tests);
    tables.tested_pairs = place(tested_pairs);
    tables.pairs = place(pairs);
    tables.places = place(places);
    return tables;
  }
};

}  // namespace droves::model
