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

struct Item {
  Box box;
  int triangle;
};

float area_of(const Box& box) {
  const Eigen::Vector3f sizes = box.sizes();
  return sizes.x() * sizes.y() + sizes.y() * sizes.z() + sizes.z() * sizes.x();
}

/// Each split puts some items first, along the axis on which their centres are spread the most, and returns how many.
std::size_t split_by_count(std::span<Item> items, int axis) {
  const std::size_t half = items.size() / 2;
  std::ranges::nth_element(items, items.begin() + static_cast<std::ptrdiff_t>(half), {}, [&](const Item& item) {
    return std::pair(item.box.min()[axis] + item.box.max()[axis], item.triangle);
  });
  return half;
}

/// The surface area heuristic, tried at the borders of a few bins (Wald, 2007). The centres must differ.
std::size_t split_by_area(std::span<Item> items, int axis, const Box& centres) {
  constexpr int bins = 12;
  const float scale = bins / centres.sizes()[axis];
  const auto bin_of = [&](const Item& item) {
    return std::min(static_cast<int>((item.box.center()[axis] - centres.min()[axis]) * scale), bins - 1);
  };
  std::array<Box, bins> boxes;
  std::array<float, bins> counts{};
  for (const Item& item : items) {
    boxes[bin_of(item)].extend(item.box);
    ++counts[bin_of(item)];
  }
  std::array<float, bins> costs{};  // of a split before each bin; the first and the last bin are never empty
  for (const bool upwards : {true, false}) {
    Box box;
    float count = 0;
    for (int step = 0; step + 1 < bins; ++step) {
      const int bin = upwards ? step : bins - 1 - step;
      count += counts[bin];
      costs[upwards ? bin + 1 : bin] += count * area_of(box.extend(boxes[bin]));
    }
  }
  const auto border = std::min_element(costs.begin() + 1, costs.end()) - costs.begin();
  return items.size() - std::ranges::partition(items, [&](const Item& item) { return bin_of(item) < border; }).size();
}

void add_nodes(std::span<Item> items, Split split, int depth, Hierarchy& result) {
  Box box;
  Box centres;
  for (const Item& item : items) {
    box.extend(item.box);
    centres.extend(item.box.center());
  }
  const float rounding = 2e-7F * (box.center().norm() + box.sizes().norm());
  const Eigen::Vector3f centre = box.center();
  const Eigen::Vector3f half_sizes = box.sizes().array() / 2 + rounding;
  const auto own = static_cast<int>(result.nodes.size());
  result.nodes.push_back({kernels::Vec3<float>::load(centre.data()), 0, kernels::Vec3<float>::load(half_sizes.data()),
                          static_cast<int>(result.order.size())});
  if (items.size() == 1) {
    result.order.push_back(items.front().triangle);
  } else {
    int axis = 0;
    const bool is_spread = centres.sizes().maxCoeff(&axis) > 1e-20F;
    const bool has_room = depth + static_cast<int>(std::bit_width(items.size())) < kernels::deepest_mesh;
    const bool by_area = split == Split::by_area && is_spread && has_room && items.size() > 2;
    const std::size_t first = by_area ? split_by_area(items, axis, centres) : split_by_count(items, axis);
    add_nodes(items.first(first), split, depth + 1, result);
    result.nodes[own].triangle = own - static_cast<int>(result.nodes.size());
    add_nodes(items.subspan(first), split, depth + 1, result);
  }
  result.nodes[own].after = static_cast<int>(result.nodes.size());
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
  add_nodes(items, split, 0, result);
  return result;
}

}  // namespace droves::scene
