#pragma once

#include <exception>
#include <functional>
#include <vector>

#include "backend/threads.hpp"

namespace droves::analysis {

/// Each job is done whole by one thread, so no sum depends on how many there are.
inline void for_each_job(std::size_t jobs, int threads, const std::function<void(std::size_t)>& work) {
  std::vector<std::exception_ptr> errors(jobs);
  backend::share_among_threads(backend::thread_count(threads), std::ssize(errors), 1,
                               [&](std::int64_t job, int /*thread*/) {
                                 try {
                                   work(job);
                                 } catch (...) {
                                   errors[job] = std::current_exception();
                                 }
                               });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace droves::analysis
