#pragma once

#include <cstddef>
#include <deque>
#include <future>

namespace droves {

/// Calls `make(index)` for each index below `count`, on so many threads at once, and hands the results to `use`, in
/// order and on this thread. What either throws comes out here, once the threads have ended.
template <class Make, class Use>
void in_order(std::size_t count, int threads, const Make& make, const Use& use) {
  std::deque<std::future<decltype(make(count))>> running;
  for (std::size_t next = 0; next < count || !running.empty(); running.pop_front()) {
    while (next < count && std::ssize(running) <= threads)
      running.push_back(std::async(std::launch::async, make, next++));
    use(running.front().get());
  }
}

}  // namespace droves
