#pragma once

#include "backend/cuda/hand_over.cuh"
#include "backend/cuda/pinned.cuh"
#include "backend/cuda/watch.cuh"
#include "kernels/limbs/job.hpp"
#include "kernels/limbs/warp_pack.cuh"

namespace droves::backend::cuda {
// In code that is linked, the compiler reads the zeros of a record from memory unless its user is local to the file.
namespace {

constexpr int limb_block_threads = 256;

template <class Real, int size>
struct LimbTypes {
  struct Pack : kernels::WarpPack<Real, kernels::limb_sizes[size].limbs> {};
  using Robot = kernels::LimbRobot<Pack, size>;
  /// In f64 not every card has the shared memory for a warp, so the fast scratch follows the other.
  static constexpr bool in_shared = std::is_same_v<Real, float>;
  static constexpr std::size_t fast_bytes = sizeof(typename Robot::FastScratch);
  static constexpr std::size_t warp_bytes = sizeof(typename Robot::Scratch) + (in_shared ? 0 : fast_bytes);
};

/// The whole block copies a table to shared memory, and gets its end there.
template <class Record>
__device__ __forceinline__ std::byte* copy_to_shared(const kernels::Table<Record>& table, std::byte* place) {
  const int pieces = table.size * static_cast<int>(sizeof(Record) / 16);
  DROVES_UNROLL_BY_4
  for (int i = threadIdx.x; i < pieces; i += blockDim.x) {
    reinterpret_cast<float4*>(place)[i] = __ldg(reinterpret_cast<const float4*>(table.data) + i);
  }
  return place + 16 * pieces;
}

/// Each warp is resident for the whole launch, and takes pack after pack.
template <class Real, int size, bool with_narrow_phase>
__global__ void __launch_bounds__(limb_block_threads, 1)
    run_limbs(const __grid_constant__ Context<Real> context, const TeamMemory memory,
              const __grid_constant__ kernels::StepJob<Real> job) {
  using Types = LimbTypes<Real, size>;
  using Pack = typename Types::Pack;
  extern __shared__ __align__(16) std::byte shared[];
  std::byte* const probes = copy_to_shared(context.model.limbs.bodies, shared);
  std::byte* const shared_scratch = copy_to_shared(context.model.limbs.probes, probes);
  __shared__ unsigned pace_word;
  const kernels::Pace pace(&pace_word);

  // The first packs go to different SMs.
  const int warp = threadIdx.x / 32 * gridDim.x + blockIdx.x;
  const int warps = gridDim.x * blockDim.x / 32;
  const int lane_offset = 16 * (threadIdx.x % 32);
  const int limb = pinned(Pack::Team::lane());
  std::byte* const scratch = memory.lanes + Types::warp_bytes * warp + lane_offset;
  const kernels::LaneMemory<Real> own{
      reinterpret_cast<const kernels::LimbBody<Real>*>(
          pinned_as_shared(shared + limb * sizeof(kernels::LimbBody<Real>))),
      reinterpret_cast<const kernels::GroundProbe<Real>*>(
          pinned_as_shared(probes + limb * sizeof(kernels::GroundProbe<Real>))),
      Types::in_shared ? pinned_as_shared(shared_scratch + Types::fast_bytes * (threadIdx.x / 32) + lane_offset)
                       : scratch + sizeof(typename Types::Robot::Scratch),
      scratch};
  int done = 0;
  for (int first = warp * Pack::worlds_in_warp; Pack::any_in_step(first < context.batch.worlds);) {
    const int before = done;
    const bool hard = kernels::step_limbs<size, with_narrow_phase>(Pack{{first, limb, own, pace}}, context.model,
                                                                   context.batch, job, done);
    const unsigned worlds = __ballot_sync(Pack::whole_warp, hard && limb == 0);
    if (worlds != 0) {
      pace.leave();
      hand_over(context, memory, first, worlds);
      pace.join();
    }
    if (Pack::any_in_step(done > before && job.watched.has(done))) {
      watch_worlds(context, job.watched, done, first, Pack::worlds_in_warp);
    } else if (worlds == 0) {
      first += warps * Pack::worlds_in_warp;
      done = 0;
    }
  }
  pace.leave();
}

template <class Real, int size = 0>
Kernel limb_kernel(const kernels::LimbTables<Real>& tables) {
  if constexpr (size + 1 < kernels::limb_size_count) {
    if (tables.size != size) return limb_kernel<Real, size + 1>(tables);
  }
  using Types = LimbTypes<Real, size>;
  constexpr bool in_f64 = std::is_same_v<Real, double>;  // which is not worth a second kernel
  const auto function = tables.has_narrow_phase ? &run_limbs<Real, size, true> : &run_limbs<Real, size, in_f64>;
  return {.function = reinterpret_cast<const void*>(function),
          .world_lanes = Types::Pack::limbs,
          .team_lanes = narrowest_team,
          .fast_scratch = FastScratch::device,
          .keeps_together = true,
          .most_block_threads = limb_block_threads,
          .warp_bytes = Types::warp_bytes,
          .warp_shared_bytes = Types::in_shared ? Types::fast_bytes : 0,
          .block_shared_bytes = tables.bodies.size * sizeof(kernels::LimbBody<Real>) +
                                tables.probes.size * sizeof(kernels::GroundProbe<Real>)};
}

}  // namespace
}  // namespace droves::backend::cuda
