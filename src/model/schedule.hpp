#pragma once

#include <vector>

#include "kernels/core/model.hpp"

namespace droves::model {

struct Branches {
  int first = 0;
  int count = 0;
};

struct TreeSchedule {
  std::vector<kernels::Visit> visits;  ///< (ticks, width)
  std::vector<Branches> branches;      ///< (bodies): the chains that hang from each
  int chains = 0;
};

/// Cuts the trees into chains, and deals them to `width` lanes so that a pass takes few ticks. The chains, and so the
/// order of every sum, do not depend on the width.
TreeSchedule schedule_trees(const std::vector<kernels::BodyInfo>& bodies, int joints, int width);

}  // namespace droves::model
