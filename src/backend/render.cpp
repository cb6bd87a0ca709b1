#include "backend/render.hpp"

#include "backend/threads.hpp"
#include "kernels/camera/pixels.hpp"
#include "kernels/camera/view.hpp"

namespace droves::backend {

template <class Real>
void render(const kernels::Shot<Real>& shot, Device device, int threads) {
  if (device.kind == Device::Kind::cuda) return cuda::render(shot, device.index);
  threads = thread_count(threads);
  constexpr kernels::SerialTeam team;
  share_among_threads(threads, shot.worlds, 16, [&](std::int64_t world, int /*thread*/) {
    kernels::set_up_view(team, shot, static_cast<int>(world));
  });

  constexpr int tiles_at_once = 32;
  const int tiles = kernels::PixelTile::count(shot.lens.width, shot.lens.height);
  const std::int64_t patches = (tiles + tiles_at_once - 1) / tiles_at_once;
  kernels::with_image_kind(shot.lens.kind, [&]<class Kind>(Kind) {
    share_among_threads(threads, shot.worlds * patches, 1, [&](std::int64_t index, int /*thread*/) {
      const auto world = static_cast<int>(index / patches);
      const auto first = static_cast<int>(index % patches) * tiles_at_once;
      const int end = shot.views[world].is_due != 0 ? std::min(first + tiles_at_once, tiles) : 0;
      for (int tile = first; tile < end; ++tile)
        kernels::TilePainter<Kind::value, kernels::SerialTeam, Real>(team, shot, world, tile).paint();
    });
  });
}

template void render(const kernels::Shot<float>&, Device, int);
template void render(const kernels::Shot<double>&, Device, int);

}  // namespace droves::backend
