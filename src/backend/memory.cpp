#include "backend/memory.hpp"

#include <array>
#include <charconv>
#include <cstdlib>
#include <cstring>

#include "backend/cuda/runtime.hpp"
#include "backend/host_memory.hpp"
#include "droves/error.hpp"
#include "droves/stream.hpp"

namespace droves::backend {
namespace {

std::shared_ptr<void> allocate_on_host(std::size_t bytes) {
  // From calloc, so that pages which nothing writes, like most of the spill space, are never backed.
  constexpr std::size_t alignment = 128;  // as the limb mapping's scratch asks
  std::size_t space = bytes + alignment;
  void* start = std::calloc(space, 1);
  if (start == nullptr) return nullptr;
  const std::shared_ptr<void> owner(start, std::free);
  return {owner, std::align(alignment, bytes, start, space)};
}

/// CUDA would refuse too, but spoil the whole capture and not say what to do.
void refuse_in_capture(Device device, const std::string& action) {
  if (is_capturing(device)) throw InputError("a CUDA graph is being captured, in which a call cannot " + action);
}

}  // namespace

std::shared_ptr<void> allocate(Device device, std::size_t bytes) {
  const bool on_host = device.kind == Device::Kind::cpu;
  refuse_in_capture(device, "allocate memory; pass `out`, or make the same call once before the capture");
  std::shared_ptr<void> memory = on_host ? allocate_on_host(bytes) : cuda::allocate(device.index, bytes);
  if (memory == nullptr) {
    throw InputError("not enough " + std::string(on_host ? "" : "GPU ") + "memory for another " +
                     describe_bytes(static_cast<double>(bytes)) + "; use fewer worlds");
  }
  return memory;
}

void copy(void* to, Device to_device, const void* from, Device from_device, std::size_t bytes) {
  if (bytes == 0) return;
  const Device gpu = to_device.kind == Device::Kind::cuda ? to_device : from_device;
  if (gpu.kind == Device::Kind::cpu) {
    std::memmove(to, from, bytes);
  } else if (from_device == to_device) {
    cuda::copy(gpu.index, to, from, bytes);
  } else {
    for (const Device side : {from_device, to_device})
      refuse_in_capture(side, "copy to or from the host or another GPU; pass arrays that are on this one");
    // The copy keeps its place in one GPU's stream, and the other GPU must be done writing.
    if (from_device.kind == Device::Kind::cuda && from_device != gpu) cuda::synchronize(from_device.index);
    cuda::copy(gpu.index, to, from, bytes);
    cuda::synchronize(gpu.index);
  }
}

std::size_t available_bytes(Device device) {
  return device.kind == Device::Kind::cpu ? available_host_bytes() : cuda::free_bytes(device.index);
}

std::string describe_bytes(double bytes) {
  constexpr std::array units{" bytes", " KiB", " MiB", " GiB", " TiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  std::array<char, 32> text{};
  char* end = std::to_chars(text.begin(), text.end(), bytes, std::chars_format::fixed, unit == 0 ? 0 : 1).ptr;
  return std::string(text.begin(), end) + units.at(unit);
}

}  // namespace droves::backend
