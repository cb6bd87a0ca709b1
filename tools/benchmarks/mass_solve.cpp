// Times Simulator::solve_mass, which builds, factorises and solves, against cuSOLVER's batched dense Cholesky
// factorisation and solve of the same matrices, in f32 with one right-hand side.
//
//   mass_solve_benchmark CONFIG [WORLDS]...

#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <functional>
#include <iostream>
#include <memory>
#include <random>
#include <span>
#include <utility>

#include "droves/simulator.hpp"

namespace {

using droves::Array;
using droves::Simulator;

constexpr int steps_before = 100;  // by then, control has taken each world to a state of its own
constexpr int warm_ups = 5;
constexpr int repeats = 31;
constexpr double tolerance = 1e-3;  // both solutions are f32, and mass matrices are not well conditioned

void check(cudaError_t error) {
  if (error != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(error));
}

void check(cusolverStatus_t status) {
  if (status != CUSOLVER_STATUS_SUCCESS) throw std::runtime_error("cuSOLVER: status " + std::to_string(status));
}

using Event = std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)>;

Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreate(&event));
  return {event, cudaEventDestroy};
}

/// The median time of `work` on the default stream [us]. `prepare` runs before each, off the clock.
double median_microseconds(const std::function<void()>& prepare, const std::function<void()>& work) {
  const Event start = make_event();
  const Event stop = make_event();
  std::vector<float> milliseconds(warm_ups + repeats);
  for (float& elapsed : milliseconds) {
    prepare();
    check(cudaDeviceSynchronize());
    check(cudaEventRecord(start.get()));
    work();
    check(cudaEventRecord(stop.get()));
    check(cudaEventSynchronize(stop.get()));
    check(cudaEventElapsedTime(&elapsed, start.get(), stop.get()));
  }
  std::sort(milliseconds.begin() + warm_ups, milliseconds.end());
  return 1000.0 * milliseconds[warm_ups + repeats / 2];
}

/// The address of each world's part of `batch`, on its device, as cuSOLVER wants them.
Array pointers_into(const Array& batch) {
  const std::int64_t worlds = batch.shape().front();
  std::vector<float*> pointers;
  for (std::int64_t world = 0; world < worlds; ++world) {
    pointers.push_back(static_cast<float*>(batch.rows(world, 1).data()));
  }
  Array table = Array::zeros(droves::DataType::u8, {worlds, sizeof(float*)}, batch.device());
  check(cudaMemcpy(table.data(), pointers.data(), table.bytes(), cudaMemcpyHostToDevice));
  return table;
}

/// cuSOLVER works in place, on copies of the matrices and right-hand sides.
class DenseSolver {
 public:
  DenseSolver(const Array& matrices, const Array& b)
      : factors_(matrices.copy_to(b.device())),
        x_(b.copy_to(b.device())),
        factor_pointers_(pointers_into(factors_)),
        x_pointers_(pointers_into(x_)),
        reports_(Array::zeros(droves::DataType::u32, {b.shape().front() + 1}, b.device())) {
    cusolverDnHandle_t handle = nullptr;
    check(cusolverDnCreate(&handle));
    handle_.reset(handle);
  }

  void load(const Array& matrices, const Array& b) const {
    factors_.copy_from(matrices);
    x_.copy_from(b);
  }

  /// The matrices are symmetric, so it does not matter that cuSOLVER reads them by columns.
  void solve(cublasFillMode_t triangle) const {
    const int worlds = static_cast<int>(x_.shape()[0]);
    const int size = static_cast<int>(x_.shape()[1]);
    auto* const factors = static_cast<float**>(factor_pointers_.data());
    auto* const reports = static_cast<int*>(reports_.data());
    check(cusolverDnSpotrfBatched(handle_.get(), triangle, size, factors, size, reports, worlds));
    check(cusolverDnSpotrsBatched(handle_.get(), triangle, size, 1, factors, size,
                                  static_cast<float**>(x_pointers_.data()), size, reports + worlds, worlds));
  }

  [[nodiscard]] std::vector<double> solution() const {
    if (std::ranges::any_of(reports_.values(), [](double report) { return report != 0; })) {
      throw std::runtime_error("cuSOLVER could not factorise or solve every system");
    }
    return x_.values();
  }

 private:
  Array factors_;
  Array x_;
  Array factor_pointers_;
  Array x_pointers_;
  Array reports_;  ///< one for each factorisation, and one for the solve
  std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> handle_{nullptr, cusolverDnDestroy};
};

Array random_like(const Array& model) {
  std::mt19937 generator(1);
  std::uniform_real_distribution<double> uniform(-1, 1);
  std::vector<double> values(model.size());
  for (double& value : values) value = uniform(generator);
  Array array = Array::zeros(model.type(), model.shape(), model.device());
  array.assign(values);
  return array;
}

/// The largest |x - y| / |y| of any world, or NaN if there is one.
double worst_difference(const std::vector<double>& x, const std::vector<double>& y, std::size_t size) {
  double worst = 0;
  for (std::size_t first = 0; first < x.size(); first += size) {
    double difference = 0;
    double length = 0;
    for (std::size_t i = first; i < first + size; ++i) {
      difference += (x[i] - y[i]) * (x[i] - y[i]);
      length += y[i] * y[i];
    }
    const double relative = std::sqrt(difference / length);
    if (std::isnan(relative)) return relative;
    worst = std::max(worst, relative);
  }
  return worst;
}

/// Prints a row of the table, and says whether the solutions agree.
bool compare(Simulator& simulator) {
  simulator.step_with_control(steps_before);
  const Array matrices = simulator.mass_matrix();
  const Array b = random_like(simulator.v());
  const Array x = Array::zeros(b.type(), b.shape(), b.device());
  const double ours = median_microseconds([] {}, [&] { simulator.solve_mass(b, x); });

  // cuSOLVER's speed depends on the triangle that it uses, and it gets the better one.
  const DenseSolver dense(matrices, b);
  const auto time_with = [&](cublasFillMode_t triangle) {
    return median_microseconds([&] { dense.load(matrices, b); }, [&] { dense.solve(triangle); });
  };
  const double theirs = std::min(time_with(CUBLAS_FILL_MODE_LOWER), time_with(CUBLAS_FILL_MODE_UPPER));

  const double difference = worst_difference(x.values(), dense.solution(), b.shape().back());
  std::printf("%8lld %5d %12.1f %14.1f %7.3f %11.1e\n", static_cast<long long>(simulator.worlds()),
              static_cast<int>(b.shape().back()), ours, theirs, ours / theirs, difference);
  return difference <= tolerance;
}

std::vector<int> world_counts(std::span<char*> arguments) {
  if (arguments.empty()) return {4096, 65536};
  std::vector<int> counts;
  for (const std::string_view text : arguments) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), counts.emplace_back());
    if (error != std::errc{} || end != text.data() + text.size()) {
      throw droves::InputError("\"" + std::string(text) + "\" is not a number of worlds");
    }
  }
  return counts;
}

void run(std::span<char*> arguments) {
  if (arguments.empty()) throw droves::InputError("usage: mass_solve_benchmark CONFIG [WORLDS]...");
  const droves::Config config = droves::Config::from_file(arguments.front());
  bool agree = true;
  bool first = true;
  for (const int worlds : world_counts(arguments.subspan(1))) {
    Simulator simulator(config, {.worlds = worlds, .device = "cuda"});
    if (std::exchange(first, false)) {
      std::printf("%s, f32, median of %d\n", simulator.device_name().c_str(), repeats);
      std::printf("  worlds  dofs  droves [us]  cuSOLVER [us]   ratio  difference\n");
    }
    agree = compare(simulator) && agree;
  }
  if (!agree) throw std::runtime_error("the solutions differ by more than " + std::to_string(tolerance));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    run({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << '\n';
    return dynamic_cast<const droves::InputError*>(&error) != nullptr ? 2 : 1;
  }
}
