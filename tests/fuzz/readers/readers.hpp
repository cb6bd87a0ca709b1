#pragma once

#include <string>
#include <vector>

#include "droves/env.hpp"
#include "support/files.hpp"

// Each of droves' readers as a function of bytes. What is read is also used, as most faults show only then.
namespace droves::test {

struct Reader {
  std::string name;
  /// May throw InputError, and nothing else.
  void (*read)(const std::string& bytes);
  /// Inputs that it accepts.
  std::vector<std::string> (*samples)();
};

const std::vector<Reader>& readers();
/// False if the input is refused.
bool accepts(const Reader& reader, const std::string& bytes);

/// A copy of the checkout's models, with the files that the sample configs name.
Folder& playground();
/// Has every kind of part in its state.
Env& saved_env();

std::vector<std::string> urdf_samples();
std::vector<std::string> model_samples();
std::vector<std::string> config_samples();
std::vector<std::string> csv_samples();
std::vector<std::string> mesh_samples();
std::vector<std::string> heights_samples();
std::vector<std::string> onnx_samples();
std::vector<std::string> state_samples();
std::vector<std::string> old_state_samples();
std::vector<std::string> results_samples();

}  // namespace droves::test
