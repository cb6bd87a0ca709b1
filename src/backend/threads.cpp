#include "backend/threads.hpp"

#include <omp.h>
#include <pthread.h>

#include <algorithm>

namespace droves::backend {
namespace {

using Clock = ThreadLedger::Clock;
using namespace std::chrono_literals;

constexpr Clock::duration most_at_stake = 50ms;  // savings that may be lost again, and the longest loop to run alone
constexpr Clock::duration borne_debt = 1ms;
constexpr int pause_per_debt = 16;  // so that trying threads again costs a sixteenth of the time

/// The child of a fork has none of OpenMP's threads, and would wait for them for ever. They are therefore ended before
/// a fork, and both processes start new ones when they need them.
[[maybe_unused]] const int ends_threads_before_forks =
    pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);

/// Goes on for as long as the whole loop looks like ending within `patience`. Returns how far it got.
std::int64_t run_alone(std::int64_t count, Clock::duration patience, const LoopBody& body) {
  const Clock::time_point start = Clock::now();
  std::int64_t done = 0;
  while (done < count) {
    body(done++, 0);
    if ((Clock::now() - start) * count > patience * done) break;
  }
  return done;
}

}  // namespace

Clock::duration ThreadLedger::patience(Clock::time_point now) const {
  return now < next_try_ ? last_loss_ : Clock::duration::zero();
}

void ThreadLedger::note(Clock::duration work, Clock::time_point start, Clock::time_point end) {
  const Clock::duration loss = end - start - work;
  balance_ = std::clamp(balance_ - loss, -most_at_stake, most_at_stake);
  if (balance_ >= -borne_debt) return;
  last_loss_ = std::min(loss, most_at_stake);
  next_try_ = end - balance_ * pause_per_debt;
  balance_ = {};
}

int thread_count(int asked) { return asked > 0 ? asked : omp_get_max_threads(); }

void share_among_threads(int threads, std::int64_t count, int piece, const LoopBody& body) {
  if (threads <= 1 || count <= piece) {
    for (std::int64_t index = 0; index < count; ++index) body(index, 0);
    return;
  }
  thread_local ThreadLedger ledger;  // as each calling thread has OpenMP threads of its own
  const Clock::duration patience = ledger.patience(Clock::now());
  const std::int64_t first = patience > Clock::duration::zero() ? run_alone(count, patience, body) : 0;
  if (first == count) return;

  const Clock::time_point start = Clock::now();
  Clock::rep work = 0;
#pragma omp parallel num_threads(threads) reduction(+ : work)
  {
    const int thread = omp_get_thread_num();
    const Clock::time_point joined = Clock::now();
#pragma omp for schedule(dynamic, piece) nowait
    for (std::int64_t index = first; index < count; ++index) body(index, thread);
    work += (Clock::now() - joined).count();
  }
  ledger.note(Clock::duration(work), start, Clock::now());
}

}  // namespace droves::backend
