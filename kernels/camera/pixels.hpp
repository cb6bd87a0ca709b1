#pragma once

#include "kernels/camera/trace.hpp"
#include "kernels/core/team.hpp"
#include "kernels/sensors/errors.hpp"

// The second of a camera's two launches. A team, which is a whole warp or a single lane, takes a tile of pixels.
namespace droves::kernels {

struct PixelTile {
  static constexpr int width = 8, height = 4, pixels = width * height;

  int left, top;

  static DROVES_INLINE int count(int image_width, int image_height) {
    return (image_width + width - 1) / width * ((image_height + height - 1) / height);
  }
  static DROVES_INLINE PixelTile number(int index, int image_width) {
    const int across = (image_width + width - 1) / width;
    return {index % across * width, index / across * height};
  }
  [[nodiscard]] DROVES_INLINE int x(int pixel) const { return left + pixel % width; }
  [[nodiscard]] DROVES_INLINE int y(int pixel) const { return top + pixel / width; }
};

/// Of up to 32 covers, a bit for each that overlaps the tile, but not for the translucent ones `to_pass`. All lanes
/// call it.
template <class Team, class Real>
DROVES_INLINE std::uint32_t covers_over(Team team, PixelTile tile, const Cover* covers, int count,
                                        const Drawable<Real>* to_pass) {
  std::uint32_t bits = 0;
  for_each(team, smaller(count, 32), [&](int i) {
    const Cover cover = fetch(covers[i]);
    const bool overlaps = cover.left < tile.left + PixelTile::width && cover.right >= tile.left &&
                          cover.top < tile.top + PixelTile::height && cover.bottom >= tile.top;
    const bool is_passed = to_pass != nullptr && to_pass[cover.drawable].is_translucent;
    bits |= overlaps && !is_passed ? 1U << static_cast<unsigned>(i) : 0;
  });
#ifdef __CUDA_ARCH__
  return __ballot_sync(~0U, bits != 0);
#else
  return bits;
#endif
}

/// Draws a tile of one world's image. `Kind` is the lens's.
template <ImageKind Kind, class Team, class Real>
class TilePainter {
 public:
  DROVES_INLINE TilePainter(Team team, const Shot<Real>& shot, int world, int tile)
      : team_(team), shot_(shot), sight_(shot, world), world_(world), tile_(PixelTile::number(tile, shot.lens.width)) {}

  DROVES_INLINE void paint() const {
    if constexpr (Kind == ImageKind::color) {
      paint_colours();
    } else {
      PixelHit<Real> hits[own];
      trace(Real(0.5), Real(0.5), /*passes=*/false, hits);
      for_each_pixel([&](int k, int pixel, std::int64_t place) {
        const int drawable = hits[k].drawable;
        if constexpr (Kind == ImageKind::depth)
          static_cast<Real*>(shot_.images)[place] = measured(hits[k], pixel);
        else
          static_cast<std::int32_t*>(shot_.images)[place] = drawable < 0 ? drawable : shot_.drawables[drawable].link;
      });
    }
  }

 private:
  static constexpr int own = PixelTile::pixels / Team::lanes;  ///< the pixels of a lane

  [[nodiscard]] DROVES_INLINE int x_of(int k) const { return tile_.x(team_.lane() + k * Team::lanes); }
  [[nodiscard]] DROVES_INLINE int y_of(int k) const { return tile_.y(team_.lane() + k * Team::lanes); }
  [[nodiscard]] DROVES_INLINE Vec3<Real> direction_of(int k, Real right, Real down) const {
    return sight_.direction(Real(x_of(k)) + right, Real(y_of(k)) + down);
  }

  /// Calls `work(k, index in the image, index in all images)` for this lane's pixels that lie in the image.
  template <class Work>
  DROVES_INLINE void for_each_pixel(Work work) const {
    const Lens<Real>& lens = shot_.lens;
    for (int k = 0; k < own; ++k) {
      const int pixel = y_of(k) * lens.width + x_of(k);
      if (x_of(k) < lens.width && y_of(k) < lens.height)
        work(k, pixel, std::int64_t{world_} * lens.width * lens.height + pixel);
    }
  }

  /// Of the covers over the tile, each lane takes only those that its own ray may hit, so that lanes seldom idle.
  DROVES_INLINE void meet(const Cover* covers, std::uint32_t over_tile, int k, Vec3<Real> direction,
                          PixelHit<Real>& hit) const {
    std::uint32_t bits = 0;
    for (; over_tile != 0; over_tile &= over_tile - 1) {
      const Cover cover = fetch(covers[lowest_bit(over_tile)]);
      const bool is_covered =
          x_of(k) >= cover.left && x_of(k) <= cover.right && y_of(k) >= cover.top && y_of(k) <= cover.bottom;
      if (is_covered && sight_.may_hit(cover.drawable, direction, hit.depth)) bits |= over_tile & (0U - over_tile);
    }
    while (team_.any(bits != 0)) {
      if (bits == 0) continue;
      const Cover cover = fetch(covers[lowest_bit(bits)]);
      const bool is_hidden = hit.depth <= cover.nearest;  // and so are all that follow
      bits = is_hidden ? 0 : bits & (bits - 1);
      if (is_hidden) continue;
      const MeshHit<Real> found = sight_.hit_drawable(cover.drawable, {{}, direction}, hit.depth);
      if (found.distance < hit.depth) hit = {found.distance, cover.drawable, found.triangle, {}};
    }
  }

  /// Casts a ray through the same point of each pixel. One that `passes` skips what is translucent.
  DROVES_INLINE void trace(Real right, Real down, bool passes, PixelHit<Real>* hits) const {
    for (int k = 0; k < own; ++k) hits[k] = {shot_.lens.range, Shot<Real>::nothing, none, {}};
    const int count = shot_.views[world_].covers;
    DROVES_DO_NOT_UNROLL
    for (int first = 0; first < count; first += 32) {
      const Cover* covers = shot_.covers.of(world_) + first;
      const std::uint32_t over_tile =
          covers_over(team_, tile_, covers, count - first, passes ? shot_.drawables.data : nullptr);
      for (int k = 0; k < own && over_tile != 0; ++k) meet(covers, over_tile, k, direction_of(k, right, down), hits[k]);
    }
    for (int k = 0; k < own; ++k) sight_.meet_ground(direction_of(k, right, down), hits[k]);
  }

  /// Stream 0 lasts for the episode, and each frame has three more.
  [[nodiscard]] DROVES_INLINE RandomBits bits_of(bool of_frame, int channel, int index) const {
    RandomKey key = shot_.keys[world_];
    key.seed += 0x9E3779B97F4A7C15U * static_cast<std::uint64_t>(shot_.lens.number);
    const std::uint32_t frame = Snapshot<Real>{shot_.snapshots.of(world_)}.frame();
    return random_bits(key, Purpose::image, of_frame ? 1 + 3 * frame + channel : 0, of_frame ? index : channel);
  }

  [[nodiscard]] DROVES_INLINE Real bias_of(int channel) const {
    return shot_.lens.bias == 0 ? 0 : shot_.lens.bias * coarse_normal<Real>(bits_of(false, channel, 0));
  }

  /// A pixel without a depth is 0.
  [[nodiscard]] DROVES_INLINE Real measured(const PixelHit<Real>& hit, int pixel) const {
    const Lens<Real>& lens = shot_.lens;
    if (hit.depth < lens.nearest) return 0;
    if (lens.noise + lens.noise_growth + lens.bias + lens.holes == 0) return hit.depth;
    const RandomBits bits = bits_of(true, 0, pixel);
    if ((coarse_symmetric<Real>(bits.first << 32U) + 1) / 2 < lens.holes) return 0;
    if (hit.drawable == Shot<Real>::nothing) return hit.depth;
    const Real deviation = lens.noise + lens.noise_growth * hit.depth * hit.depth;
    return clamp(hit.depth + deviation * coarse_normal<Real>(bits) + bias_of(0), Real(0), lens.range);
  }

  /// To antialias it takes two points of each pixel, and two more if those differ anywhere in the tile.
  DROVES_INLINE void paint_colours() const {
    const Lens<Real>& lens = shot_.lens;
    Vec3<Real> sums[own] = {};
    int points = 0;
    DROVES_DO_NOT_UNROLL
    for (bool goes_on = true; goes_on; ++points) {
      // A rotated grid, whose first two points are opposite.
      const Real side = !lens.antialias ? 0 : points % 2 == 0 ? Real(0.125) : Real(-0.125);
      const Real right = Real(0.5) + side * Real(points < 2 ? 3 : -1);
      const Real down = Real(0.5) + side * Real(points < 2 ? 1 : 3);
      PixelHit<Real> hits[own];
      trace(right, down, /*passes=*/points % 2 == 1, hits);
      bool differs = false;
      for (int k = 0; k < own; ++k) {
        const Vec3<Real> colour = sight_.colour(direction_of(k, right, down), hits[k]);
        differs = differs || !within(colour - sums[k], Real(0.02));
        sums[k] = sums[k] + colour;
      }
      goes_on = lens.antialias && (points == 1 ? team_.any(differs) : points < 3);
    }
    for_each_pixel([&](int k, int pixel, std::int64_t place) {
      Real colour[3];
      (sums[k] * (1 / Real(points))).store(colour);
      DROVES_UNROLL
      for (int c = 0; c < 3; ++c) {
        const Real noise = lens.noise == 0 ? 0 : lens.noise * coarse_normal<Real>(bits_of(true, c, pixel));
        const Real level = clamp(colour[c] + noise + bias_of(c), Real(0), Real(1)) * 255 + Real(0.5);
        static_cast<std::uint8_t*>(shot_.images)[3 * place + c] = level > 0 ? static_cast<std::uint8_t>(level) : 0;
      }
    });
  }

  Team team_;
  const Shot<Real>& shot_;
  Sight<Real> sight_;
  int world_;
  PixelTile tile_;
};

/// Calls `work(std::integral_constant<ImageKind, kind>{})`.
template <class Work>
void with_image_kind(ImageKind kind, Work work) {
  using enum ImageKind;
  if (kind == depth) work(std::integral_constant<ImageKind, depth>{});
  if (kind == segmentation) work(std::integral_constant<ImageKind, segmentation>{});
  if (kind == color) work(std::integral_constant<ImageKind, color>{});
}

}  // namespace droves::kernels
