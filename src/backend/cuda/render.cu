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
/// They lie in a row, so the warps of a block have about as much to do.
constexpr int tiles_of_a_warp = 8;
constexpr int tiles_of_a_block = warps * tiles_of_a_warp;
/// A ray waits for memory at each box, and more resident warps hide that.
template <kernels::ImageKind Kind, class Real>
constexpr int least_blocks = std::is_same_v<Real, float>&& Kind != kernels::ImageKind::color ? 8 : 4;

template <class Real>
__global__ void __launch_bounds__(block_threads) set_up_views(const __grid_constant__ kernels::Shot<Real> shot) {
  const int world = blockIdx.x * warps + threadIdx.x / Warp::lanes;
  if (world < shot.worlds) kernels::set_up_view(Warp{}, shot, world);
}

template <kernels::ImageKind Kind, class Real>
__global__ void __launch_bounds__(block_threads, least_blocks<Kind, Real>)
    paint_tiles(const __grid_constant__ kernels::Shot<Real> shot, int tiles) {
  // The same part of every world's image comes at once, as those meet the same meshes.
  const int world = blockIdx.x % shot.worlds;
  if (shot.views[world].is_due == 0) return;
  const int first = blockIdx.x / shot.worlds * tiles_of_a_block + threadIdx.x / Warp::lanes * tiles_of_a_warp;
  DROVES_DO_NOT_UNROLL
  for (int tile = first; tile < min(first + tiles_of_a_warp, tiles); ++tile)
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
    paint_tiles<decltype(kind)::value><<<blocks, block_threads, 0, stream_of(device)>>>(shot, tiles);
  });
  check(cudaGetLastError(), "make the images");
}

template void render(const kernels::Shot<float>&, int);
template void render(const kernels::Shot<double>&, int);

}  // namespace droves::backend::cuda
