#include "kernels/core/lanes.hpp"
#include "helpers.hpp"

namespace droves::test {
namespace {

TEST_CASE("the sine and cosine of vector lanes are as good as a float allows") {
  using Real = kernels::Lanes<float, 4>;
  double worst = 0;
  for (int i = -60'000; i < 60'000; ++i) {
    const float x = 1e-4F * static_cast<float>(i);
    const Real angles(Real::Vector{x, 11 * x, 680 * x, x * x});
    const auto [sin, cos] = kernels::sin_cos(angles);
    for (int k = 0; k < 4; ++k) {
      const double angle = angles.parts[k];
      worst = std::max({worst, std::abs(sin.parts[k] - std::sin(angle)), std::abs(cos.parts[k] - std::cos(angle))});
    }
  }
  CHECK(worst < 1.2e-7);
}

}  // namespace
}  // namespace droves::test
