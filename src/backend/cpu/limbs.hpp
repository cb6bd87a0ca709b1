#pragma once

#include <algorithm>
#include <cstring>

#include "backend/cpu/steps.hpp"
#include "kernels/limbs/job.hpp"
#include "kernels/limbs/vector_pack.hpp"

// Each file that includes this is compiled for other instructions. All of its code is local or inlined, or the linker
// might give its copy of a function to the others.
namespace droves::backend {
namespace {

template <class Real, int width, int size>
struct LimbCode {
  struct Pack : kernels::VectorPack<Real, width, kernels::limb_sizes[size].limbs> {};
  using Robot = kernels::LimbRobot<Pack, size>;
  static constexpr std::size_t alignment = alignof(typename Robot::Scratch);  // which follows the fast scratch
  static constexpr std::size_t fast_bytes =
      (sizeof(typename Robot::FastScratch) + alignment - 1) / alignment * alignment;

  [[gnu::flatten]] static void prepare(const Context<Real>& context, std::byte* scratch) {
    Robot(Pack{{0, context.model.limbs, scratch, scratch + fast_bytes}}, context.model, context.batch).copy_constants();
  }

  [[gnu::flatten]] static void step(const Context<Real>& context, int first_world, const PackTools<Real>& tools,
                                    const kernels::StepJob<Real>& job) {
    const Pack pack{{first_world, context.model.limbs, tools.scratch, tools.scratch + fast_bytes}};
    if (DROVES_CHECKS) {  // NaNs
      std::memset(tools.scratch, 0xFF, sizeof(kernels::LimbFastScratch<Pack, Robot::joints>));
      std::memset(tools.scratch + fast_bytes, 0xFF, sizeof(typename Robot::Scratch));
    }
    for (int done = 0;;) {
      const int before = done;
      const typename Pack::Mask hard =
          kernels::step_limbs<size, /*with_narrow_phase=*/true>(pack, context.model, context.batch, job, done);
      const bool is_watched = done > before && job.watched.has(done);
      if (!anywhere(hard) && !is_watched) return;
      pack.each(hard && pack.is_among(1), [&](int k) {
        tools.team_step(context, pack.world(k), tools.team_scratch, kernels::handed_step<Real>());
      });
      for (int k = 0; is_watched && k < width; k += Pack::limbs)
        tools.watch(context, first_world + k / Pack::limbs, job.watched, done);
    }
  }
};

/// For registers of `width` lanes. A world with more limbs takes several.
template <class Real, int width, int candidate = 0>
LimbKernel<Real> limb_kernel(int size) {
  if constexpr (candidate == kernels::limb_size_count) {
    return {};
  } else {
    constexpr int limbs = kernels::limb_sizes[candidate].limbs;
    constexpr int lanes = std::max(width, limbs);
    using Code = LimbCode<Real, lanes, candidate>;

    if (size == candidate)
      return {Code::prepare, Code::step, lanes / limbs, Code::fast_bytes + sizeof(typename Code::Robot::Scratch)};
    return limb_kernel<Real, width, candidate + 1>(size);
  }
}

}  // namespace
}  // namespace droves::backend
