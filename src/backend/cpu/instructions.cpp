#include "backend/cpu/instructions.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>

#include "droves/error.hpp"

namespace droves::backend {

namespace {

constexpr std::array instruction_names{"baseline", "avx2", "avx512"};

Instructions supported() {
#ifdef DROVES_WITH_AVX
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma") || !__builtin_cpu_supports("bmi2"))
    return Instructions::baseline;
  const bool wide =
      __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vl");
  return wide ? Instructions::avx512 : Instructions::avx2;
#else
  return Instructions::baseline;
#endif
}

}  // namespace

Instructions best_instructions() {
  const char* const asked = std::getenv("DROVES_CPU");
  if (asked == nullptr || *asked == '\0') return supported();
  const auto* const found = std::ranges::find(instruction_names, std::string(asked));
  if (found == instruction_names.end())
    throw InputError("DROVES_CPU is \"" + std::string(asked) + "\", expected baseline, avx2 or avx512");
  return std::min(supported(), static_cast<Instructions>(found - instruction_names.begin()));
}

std::string name_of(Instructions instructions) { return instruction_names.at(static_cast<std::size_t>(instructions)); }

}  // namespace droves::backend
