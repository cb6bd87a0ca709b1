#include "model/limb_plan.hpp"

#include <algorithm>
#include <numeric>

namespace droves::model {
namespace {

using kernels::none;
using Children = std::vector<std::vector<int>>;

/// The bodies from `first` on, or nothing if they branch.
std::optional<std::vector<int>> chain_from(int first, const Children& children) {
  std::vector<int> chain{first};
  while (children[chain.back()].size() == 1) chain.push_back(children[chain.back()].front());
  if (!children[chain.back()].empty()) return std::nullopt;
  return chain;
}

/// `trunk` goes from the root to a body that has children.
std::optional<LimbPlan> plan_with(const std::vector<int>& trunk, const Children& children, int size_index) {
  const kernels::LimbSize size = kernels::limb_sizes[size_index];
  if (std::ssize(trunk) > 1 + size.spine) return std::nullopt;
  LimbPlan plan{size_index, {}, {}, 0};
  const auto add_lane = [&](int attachment, const std::vector<int>& limb) {
    std::vector<int>& own = plan.bodies.emplace_back(trunk);
    own.resize(1 + size.spine, none);
    own.insert(own.end(), limb.begin(), limb.end());
    own.resize(1 + size.spine + size.length, none);
    plan.attachments.push_back(attachment);
  };
  for (int level = 0; level < std::ssize(trunk); ++level) {
    for (const int child : children[trunk[level]]) {
      if (level + 1 < std::ssize(trunk) && child == trunk[level + 1]) continue;
      const std::optional<std::vector<int>> limb = chain_from(child, children);
      if (!limb || std::ssize(*limb) > size.length || std::ssize(plan.bodies) == size.limbs) return std::nullopt;
      add_lane(level, *limb);
    }
  }
  plan.trunk_limb = static_cast<int>(plan.bodies.size()) - 1;
  while (std::ssize(plan.bodies) < size.limbs) add_lane(plan.attachments.back(), {});
  return plan;
}

}  // namespace

std::optional<LimbPlan> plan_limbs(const std::vector<kernels::BodyInfo>& bodies) {
  Children children(bodies.size());
  for (int body = 0; body + 1 < std::ssize(bodies); ++body) children[bodies[body].parent].push_back(body);
  std::vector<int> by_depth(bodies.size());
  std::iota(by_depth.begin(), by_depth.end(), 0);
  std::ranges::stable_sort(by_depth, {}, [&](int body) { return bodies[body].depth; });

  for (int size = 0; size < kernels::limb_size_count; ++size) {
    for (const int last : by_depth) {
      if (bodies[last].depth - bodies.back().depth > kernels::limb_sizes[size].spine) break;
      if (children[last].empty()) continue;
      std::vector<int> trunk;
      for (int body = last; body != none; body = bodies[body].parent) trunk.insert(trunk.begin(), body);
      if (std::optional<LimbPlan> plan = plan_with(trunk, children, size)) return plan;
    }
  }
  return std::nullopt;
}

}  // namespace droves::model
