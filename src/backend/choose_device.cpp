#include "backend/choose_device.hpp"

#include <charconv>

#include "backend/cuda/runtime.hpp"
#include "droves/simulator.hpp"

namespace droves {
namespace {

std::optional<int> gpu_index(std::string_view name) {
  constexpr std::string_view prefix = "cuda:";
  if (name == "cuda") return 0;
  if (!name.starts_with(prefix)) return std::nullopt;
  int index = 0;
  const auto [end, error] = std::from_chars(name.begin() + prefix.size(), name.end(), index);
  if (error != std::errc{} || end != name.end() || index < 0) return std::nullopt;
  return index;
}

}  // namespace

std::optional<std::string> why_no_gpu() { return backend::cuda::why_unusable(0); }

std::string describe_device(Device device) {
  return device.kind == Device::Kind::cpu ? "cpu" : "cuda:" + std::to_string(device.index);
}

Device choose_device(const std::string& name) {
  if (name == "cpu") return {};
  // The child of a fork must not pass for a machine without a GPU.
  if (name == "auto" && !backend::cuda::is_lost_to_fork())
    return why_no_gpu() ? Device{} : Device{Device::Kind::cuda, 0};
  const std::optional<int> index = name == "auto" ? 0 : gpu_index(name);
  if (!index) throw InputError("device is \"" + name + "\", expected auto, cpu, cuda or cuda:N");
  if (const auto reason = backend::cuda::why_unusable(*index)) {
    throw InputError("device \"" + name + "\" cannot be used: " + *reason);
  }
  return {Device::Kind::cuda, *index};
}

}  // namespace droves
