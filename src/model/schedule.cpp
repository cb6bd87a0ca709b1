#include "model/schedule.hpp"

#include <algorithm>

namespace droves::model {
namespace {

using kernels::none;

/// A chain goes on through the child with the longest way down; the other children start chains of their own.
struct Chains {
  std::vector<int> next;    ///< (bodies)
  std::vector<int> length;  ///< (bodies): of the chain from here down
  std::vector<int> heads;   ///< (chains), those of one parent side by side
};

Chains cut_into_chains(const std::vector<kernels::BodyInfo>& bodies, int joints) {
  Chains chains{std::vector<int>(bodies.size(), none), std::vector<int>(bodies.size(), 1), {}};
  for (int body = joints - 1; body >= 0; --body) {
    const int parent = bodies[body].parent;
    if (parent < joints && chains.length[body] + 1 >= chains.length[parent]) {
      chains.next[parent] = body;
      chains.length[parent] = chains.length[body] + 1;
    }
  }
  for (int body = 0; body < joints; ++body) {
    if (chains.next[bodies[body].parent] != body) chains.heads.push_back(body);
  }
  std::ranges::stable_sort(chains.heads, {}, [&](int body) { return bodies[body].parent; });
  return chains;
}

}  // namespace

TreeSchedule schedule_trees(const std::vector<kernels::BodyInfo>& bodies, int joints, int width) {
  const Chains chains = cut_into_chains(bodies, joints);
  TreeSchedule schedule{{}, std::vector<Branches>(bodies.size()), static_cast<int>(chains.heads.size())};
  std::vector<int> chain_at(bodies.size(), none);
  for (int chain = schedule.chains - 1; chain >= 0; --chain) {
    chain_at[chains.heads[chain]] = chain;
    Branches& branches = schedule.branches[bodies[chains.heads[chain]].parent];
    branches = {chain, branches.count + 1};
  }

  // Tick by tick, a free lane takes the longest chain whose parent is done.
  std::vector<int> ready;
  const auto release = [&](int body) {
    const Branches branches = schedule.branches[body];
    ready.insert(ready.end(), chains.heads.begin() + branches.first,
                 chains.heads.begin() + branches.first + branches.count);
  };
  for (int root = joints; root < static_cast<int>(bodies.size()); ++root) release(root);
  std::vector<int> at(width, none);
  for (int left = joints; left > 0;) {
    for (int& body : at) {
      if (body != none || ready.empty()) continue;
      const auto longest = std::ranges::max_element(ready, {}, [&](int head) { return chains.length[head]; });
      body = *longest;
      ready.erase(longest);
    }
    for (int& body : at) {
      const auto narrow = [](int value) { return static_cast<std::int16_t>(value); };
      if (body == none) {
        schedule.visits.push_back({none, none, 0, 0});
        continue;
      }
      const Branches branches = schedule.branches[body];
      schedule.visits.push_back({narrow(body), narrow(chain_at[body]), narrow(branches.first), narrow(branches.count)});
      release(body);
      body = chains.next[body];
      --left;
    }
  }
  return schedule;
}

}  // namespace droves::model
