#pragma once

#include <array>
#include <cstdint>

namespace droves::scene {

/// How the worlds' draws relate to each other.
struct Sampling {
  enum class Method : int { random, latin_hypercube, sobol, rare };
  static constexpr std::array method_names{"random", "latin_hypercube", "sobol", "rare"};

  Method method = Method::random;
  /// Independent designs. World k belongs to number k mod this.
  int replicates = 1;
  /// Some draws are not random: they come from a grid, or from the user's rows.
  bool has_fixed_cases = false;
  std::int64_t cases = 1;  ///< the combinations of those; world k has number k mod this

  [[nodiscard]] const char* name() const { return method_names.at(static_cast<std::size_t>(method)); }
};

}  // namespace droves::scene
