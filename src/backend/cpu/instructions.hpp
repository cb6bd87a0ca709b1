#pragma once

#include <string>

namespace droves::backend {

/// The f32 step is compiled for each of these, and one is chosen at run time. They may round differently, so each is a
/// kind of device of its own.
enum class Instructions {
  baseline,  ///< SSE2 or NEON
  avx2,      ///< with fused multiply-adds
  avx512,
};

/// The best that this processor has, up to the one that the variable DROVES_CPU names. Throws InputError if it names
/// none.
Instructions best_instructions();

std::string name_of(Instructions instructions);

}  // namespace droves::backend
