#pragma once

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <mutex>

#include "droves/error.hpp"

namespace droves {

/// Lets threads use one object in turn. The thread that has the turn may take it again.
class Turns {
 public:
  using Turn = std::unique_lock<std::recursive_timed_mutex>;

  /// Throws InputError in a process that was forked during another thread's turn, as that turn never ends.
  [[nodiscard]] Turn take() {
    Turn turn(mutex_, std::try_to_lock);
    while (!turn.owns_lock() && !turn.try_lock_until(std::chrono::system_clock::now() + std::chrono::seconds(1))) {
      if (process_ != getpid())
        throw InputError("this process was forked while another thread was using the object; make a new one");
    }
    process_ = getpid();
    return turn;
  }

 private:
  std::recursive_timed_mutex mutex_;
  std::atomic<pid_t> process_ = 0;  ///< in which the last turn was taken
};

}  // namespace droves
