#include "formats/mesh/hierarchy.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "kernels/sensors/ray_mesh.hpp"

namespace droves::scene {
namespace {

using Box = Eigen::AlignedBox3f;

constexpr float least_spread = 1e-20F;

struct Item {
  Box box;
  int triangle;
};

float area_of(const Box& box) {
  const Eigen::Vector3f sizes = box.sizes();
  return sizes.x() * sizes.y() + sizes.y() * sizes.z() + sizes.z() * sizes.x();
}

/// Each split puts some items first, and returns how many.
std::size_t split_by_count(std::span<Item> items, int axis) {
  const std::size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {}, [&](const Item& item) {
    return std::pair(item.box.min()[axis] + item.box.max()[axis], item.triangle);
  });
  return half;
}

/// Slices of equal width across one axis of the items' centres.
struct Bins {
  static constexpr int count = 12;

  int axis;
  float start, scale;

  [[nodiscard]] int of(const Item& item) const {
    return std::min(static_cast<int>((item.box.center()[axis] - start) * scale), count - 1);
  }
};

/// The bin before which a split costs the least by the surface area heuristic (Wald, 2007), after that cost.
std::pair<float, int> best_border(std::span<const Item> items, const Bins& bins) {
  std::array<Box, Bins::count> boxes;
  std::array<float, Bins::count> counts{};
  for (const Item& item : items) {
    const int bin = bins.of(item);
    boxes[bin].extend(item.box);
    ++counts[bin];
  }
  std::array<float, Bins::count> costs{};  // the first and the last bin are never empty
  for (const bool upwards : {true, false}) {
    Box box;
    float count = 0;
    for (int step = 0; step + 1 < Bins::count; ++step) {
      const int bin = upwards ? step : Bins::count - 1 - step;
      count += counts[bin];
      costs[upwards ? bin + 1 : bin] += count * area_of(box.extend(boxes[bin]));
    }
  }
  const auto* const least = std::min_element(costs.begin() + 1, costs.end());
  return {*least, static_cast<int>(least - costs.begin())};
}

/// The centres must be spread along some axis.
std::size_t split_by_area(std::span<Item> items, const Box& centres) {
  std::pair best(std::numeric_limits<float>::infinity(), 0);
  Bins chosen{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!(centres.sizes()[axis] > least_spread)) continue;
    const Bins bins{axis, centres.min()[axis], Bins::count / centres.sizes()[axis]};
    if (const auto border = best_border(items, bins); border < best) std::tie(best, chosen) = std::pair(border, bins);
  }
  const auto is_first = [&](const Item& item) { return chosen.of(item) < best.second; };
  return static_cast<std::size_t>(std::partition(items.begin(), items.end(), is_first) - items.begin());
}

/// Fills in the node `own`, which has its `after`, and adds those below it.
void add_nodes(std::span<Item> items, int own, Split split, int depth, Hierarchy& result) {
  Box box;
  Box centres;
  for (const Item& item : items) {
    box.extend(item.box);
    centres.extend(item.box.center());
  }
  const float rounding = 2e-7F * (box.center().norm() + box.sizes().norm());
  const Eigen::Vector3f centre = box.center();
  const Eigen::Vector3f half_sizes = box.sizes().array() / 2 + rounding;
  const int after = result.nodes[own].after;
  const auto child = static_cast<int>(result.nodes.size());
  result.nodes[own] = {kernels::Vec3<float>::load(centre.data()), after, kernels::Vec3<float>::load(half_sizes.data()),
                       items.size() == 1 ? static_cast<int>(result.order.size()) : -child};
  if (items.size() == 1) {
    result.order.push_back(items.front().triangle);
  } else {
    int axis = 0;
    const bool is_spread = centres.sizes().maxCoeff(&axis) > least_spread;
    const bool has_room = depth + static_cast<int>(std::bit_width(items.size())) < kernels::deepest_mesh;
    const bool by_area = split == Split::by_area && is_spread && has_room && items.size() > 4;
    const std::size_t first = by_area ? split_by_area(items, centres) : split_by_count(items, axis);
    for (const int next : {child + 1, after}) result.nodes.push_back({{}, next, {}, 0});
    add_nodes(items.first(first), child, split, depth + 1, result);
    add_nodes(items.subspan(first), child + 1, split, depth + 1, result);
  }
}

}  // namespace

Hierarchy hierarchy_of(const std::vector<kernels::MeshTriangle<float>>& triangles, Split split) {
  std::vector<Item> items;
  items.reserve(triangles.size());
  for (const kernels::MeshTriangle<float>& triangle : triangles) {
    Item& item = items.emplace_back(Item{{}, static_cast<int>(items.size())});
    for (const auto& [x, y, z] : triangle.corner) item.box.extend(Eigen::Vector3f(x, y, z));
  }
  Hierarchy result;
  result.order.reserve(items.size());
  result.nodes.reserve(2 * items.size());
  result.nodes.resize(2, {{}, kernels::none, {}, 0});  // the root's sibling only keeps the others aligned
  add_nodes(items, 0, split, 0, result);
  return result;
}

}  // namespace droves::scene
