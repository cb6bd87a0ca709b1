#include "model/schedule.hpp"

#include <algorithm>
#include <random>
#include <utility>

#include "support/catch.hpp"

namespace droves::model {
namespace {

using kernels::none;

TEST_CASE("a schedule visits each body once, after its parent, and a chain without a break") {
  const int width = GENERATE(1, 3, 8);
  std::mt19937 random(GENERATE(1, 2, 3));
  constexpr int joints = 60;
  constexpr int roots = 3;
  std::vector<kernels::BodyInfo> bodies(joints + roots, {none, 0, 0, 0});
  for (int body = 0; body < joints; ++body) {
    const int pick = static_cast<int>(random() % (body + roots));
    bodies[body].parent = pick < body ? pick : joints + pick - body;
  }

  const TreeSchedule schedule = schedule_trees(bodies, joints, width);
  std::vector<int> tick_of(joints, none);
  for (int i = 0; i < std::ssize(schedule.visits); ++i) {
    const kernels::Visit visit = schedule.visits[i];
    if (visit.body == none) continue;
    const int parent = bodies[visit.body].parent;
    CHECK(std::exchange(tick_of[visit.body], i / width) == none);
    CHECK((parent >= joints || (tick_of[parent] != none && tick_of[parent] < i / width)));
    if (visit.chain == none) {
      CHECK(schedule.visits.at(i - width).body == parent);
    } else {
      CHECK(visit.chain >= schedule.branches[parent].first);
      CHECK(visit.chain < schedule.branches[parent].first + schedule.branches[parent].count);
    }
  }
  CHECK(std::ranges::count(tick_of, none) == 0);
}

}  // namespace
}  // namespace droves::model
