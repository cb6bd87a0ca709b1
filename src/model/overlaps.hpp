#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "kernels/episode/derive.hpp"

namespace droves::model {

/// Each has its lower index first.
using IndexPairs = std::set<std::pair<int, int>>;

/// Pairs of links of one tree, each with its pairs of shapes.
using ShapesOfLinks = std::map<std::pair<int, int>, std::vector<kernels::ShapePair>>;

/// Those of the links whose shapes overlap by the way they were modelled. A contact between them would jam a joint.
template <class Real>
IndexPairs modelled_overlaps(const kernels::Derivation<Real>& nominal, const ShapesOfLinks& links);

}  // namespace droves::model
