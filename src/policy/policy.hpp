#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/turns.hpp"
#include "droves/array.hpp"
#include "policy/evaluator.hpp"

namespace droves::policy {

struct PolicyOptions {
  std::string device = "auto";  ///< `auto`, `cpu`, `cuda` or `cuda:N`
  DataType type = DataType::f32;
  int threads = 0;               ///< on the CPU; 0 leaves the choice to OpenMP
  bool mixed_precision = false;  ///< layers in f32 on a GPU may round their factors to TF32
};

/// An ONNX file that is ready to run on a device.
class Policy {
 public:
  /// `place` is where the file was asked for. Throws InputError.
  Policy(const std::filesystem::path& file, const std::string& place, const PolicyOptions& options);

  [[nodiscard]] const PolicyOptions& options() const { return options_; }
  [[nodiscard]] Device device() const { return device_; }
  /// The files beside its own that hold its weights.
  [[nodiscard]] const std::vector<std::filesystem::path>& data_files() const { return data_files_; }
  [[nodiscard]] int observation_size() const { return observation_size_; }
  [[nodiscard]] int action_size() const { return action_size_; }
  /// The numbers that a recurrent policy keeps for each world.
  [[nodiscard]] int memory_size() const { return memory_size_; }
  /// The observations are these, side by side.
  [[nodiscard]] const std::vector<std::string>& inputs() const { return inputs_; }
  [[nodiscard]] const std::map<std::string, std::string>& metadata() const { return metadata_; }

  /// Fills (worlds, action_size) from (worlds, observation_size), both on its device; on a GPU, on the current stream.
  /// It moves (worlds, memory_size) on, which starts as zeros.
  void act(const Array& observations, const Array& memory, std::int64_t first_world, const Array& actions);
  /// Zeroes the rows of a memory that a mask of bytes chooses.
  void forget(const Array& memory, const Array& mask);

 private:
  PolicyOptions options_;
  Device device_;
  std::vector<std::filesystem::path> data_files_;
  std::unique_ptr<Turns> turns_ = std::make_unique<Turns>();  ///< the evaluator has one workspace
  int observation_size_ = 0;
  int action_size_ = 0;
  int memory_size_ = 0;
  std::vector<std::string> inputs_;
  std::map<std::string, std::string> metadata_;
  std::unique_ptr<Evaluator> evaluator_;
};

}  // namespace droves::policy
