#pragma once

#include <cstdint>
#include <memory>

#include "droves/array.hpp"

namespace droves::policy {

struct Network;

/// Runs a network on batches. A row's result depends on its observations, its memory and its world's index, and on
/// nothing else.
class Evaluator {
 public:
  Evaluator() = default;
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  virtual ~Evaluator() = default;

  /// The arrays have the network's sizes, and the evaluator's type and device. The memory is read and then overwritten.
  /// It allocates and waits for nothing.
  virtual void run(const Array& observations, const Array& memory, std::int64_t first_world, const Array& actions) = 0;
  /// Zeroes the rows of the memory that the mask chooses. Both are on the evaluator's device.
  virtual void forget(const Array& memory, const std::uint8_t* mask) = 0;
};

/// 0 threads leave the choice to OpenMP.
std::unique_ptr<Evaluator> make_cpu_evaluator(const Network& network, DataType type, int threads);
/// Only in a build with CUDA.
std::unique_ptr<Evaluator> make_gpu_evaluator(const Network& network, DataType type, int gpu, bool mixed_precision);

}  // namespace droves::policy
