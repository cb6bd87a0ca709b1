#pragma once

#include <cstddef>
#include <cstdint>

namespace droves::backend::cuda {

/// The same value, from where the assembler cannot see through. It would otherwise save a register by working out an
/// address in shared memory afresh in every inner loop, from special registers that are slow to read.
template <class T>
__device__ __forceinline__ T pinned(T value) {
  return __shfl_sync(~0U, value, threadIdx.x % 32);
}

__device__ __forceinline__ std::byte* pinned(std::byte* pointer) {
  return reinterpret_cast<std::byte*>(pinned(reinterpret_cast<std::uintptr_t>(pointer)));
}

__device__ __forceinline__ std::byte* pinned_as_shared(std::byte* pointer) {
  return static_cast<std::byte*>(
      __cvta_shared_to_generic(pinned(static_cast<unsigned>(__cvta_generic_to_shared(pointer)))));
}

}  // namespace droves::backend::cuda
