#include "backend/cuda/calls.hpp"
#include "backend/render.hpp"
#include "kernels/camera/pixels.hpp"
#include "kernels/camera/view.hpp"
#include "kernels/core/warp_team.cuh"

namespace droves::backend::cuda {
namespace {

using Warp = kernels::WarpTeam<32>;

constexpr int warps = 4;
constexpr int block_threads = warps * Warp::lanes;
/// With fewer, launching the blocks of images that are not due would take longer than a step.
constexpr int tiles_of_a_block = 16;

template <class Real>
__global__ void __launch_bounds__(block_threads) set_up_views(const __grid_constant__ kernels::Shot<Real> shot) {
  const int world = blockIdx.x * warps + threadIdx.x / Warp::lanes;
  if (world < shot.worlds) kernels::set_up_view(Warp{}, shot, world);
}

template <kernels::ImageKind Kind, class Real>
__global__ void __launch_bounds__(block_threads)
    paint_tiles(const __grid_constant__ kernels::Shot<Real> shot, int tiles, int patches) {
  const int world = blockIdx.x / patches;
  if (shot.views[world].is_due == 0) return;
  const int first = blockIdx.x % patches * tiles_of_a_block;
  DROVES_DO_NOT_UNROLL
  for (int tile = first + threadIdx.x / Warp::lanes; tile < min(first + tiles_of_a_block, tiles); tile += warps)
    kernels::TilePainter<Kind, Warp, Real>({}, shot, world, tile).paint();
}

}  // namespace

template <class Real>
void render(const kernels::Shot<Real>& shot, int device) {
  const OnDevice on(device);
  const int tiles = kernels::PixelTile::count(shot.lens.width, shot.lens.height);
  const int patches = (tiles + tiles_of_a_block - 1) / tiles_of_a_block;
  const unsigned blocks = static_cast<unsigned>(shot.worlds) * patches;
  set_up_views<<<(shot.worlds + warps - 1) / warps, block_threads, 0, stream_of(device)>>>(shot);
  kernels::with_image_kind(shot.lens.kind, [&](auto kind) {
    paint_tiles<decltype(kind)::value><<<blocks, block_threads, 0, stream_of(device)>>>(shot, tiles, patches);
  });
  check(cudaGetLastError(), "make the images");
}

template void render(const kernels::Shot<float>&, int);
template void render(const kernels::Shot<double>&, int);

}  // namespace droves::backend::cuda
