#include "backend/array_checks.hpp"
#include "simulator/parts.hpp"

namespace droves {

Array Simulator::Parts::result(const std::optional<Array>& out, Array::Shape axes) const {
  const Array& q = arrays().q;
  axes.insert(axes.begin(), settings.worlds);
  if (!out) return Array::zeros(q.type(), axes, q.device());
  expect_array(*out, "out", q.type(), axes, q.device());
  return *out;
}

Array Simulator::Parts::argument(const Array& given, const std::string& role, Array::Shape axes) const {
  const Array& q = arrays().q;
  axes.insert(axes.begin(), settings.worlds);
  expect_array(given, role, q.type(), axes);
  return given.device() == q.device() ? given : given.copy_to(q.device());
}

Array Simulator::link_poses(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array poses = parts_->result(out, {std::ssize(link_names()), 7});
  parts_->run([&]<class Real>(Real) { return kernels::LinkPosesJob<Real>{reals<Real>(poses)}; });
  return poses;
}

Array Simulator::contact_forces(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array forces = parts_->result(out, {std::ssize(link_names()), 3});
  parts_->run([&]<class Real>(Real) { return kernels::ContactForcesJob<Real>{reals<Real>(forces)}; });
  return forces;
}

std::vector<double> Simulator::ground_height(std::span<const double> points) const {
  const auto turn = parts_->take_turn();
  if (points.size() % 2 != 0)
    throw InputError("points has " + std::to_string(points.size()) + " numbers, expected an x and a y for each");
  const scene::Terrain* described = config().scene().terrain.get();
  if (!parts_->terrain)
    parts_->terrain = described != nullptr ? model::flatten<double>(*described) : model::FlatTerrain<double>{};
  const kernels::Terrain<double> terrain = parts_->terrain->view(model::in_place);
  std::vector<double> heights(points.size() / 2);
  for (std::size_t i = 0; i < heights.size(); ++i) heights[i] = terrain.height_at(points[2 * i], points[2 * i + 1]);
  return heights;
}

}  // namespace droves
