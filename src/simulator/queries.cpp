#include "simulator/array_checks.hpp"
#include "simulator/parts.hpp"

namespace droves {

Array Simulator::Parts::result(const std::optional<Array>& out, Array::Shape axes) const {
  const Array& q = arrays().q;
  axes.insert(axes.begin(), settings.worlds);
  if (!out) return Array::zeros(q.type(), axes, q.device());
  expect_array(*out, "out", q.type(), axes, q.device());
  return *out;
}

Array Simulator::link_poses(const std::optional<Array>& out) {
  Array poses = parts_->result(out, {std::ssize(link_names()), 7});
  parts_->run([&]<class Real>(Real) { return kernels::LinkPosesJob<Real>{static_cast<Real*>(poses.data())}; });
  return poses;
}

Array Simulator::contact_forces(const std::optional<Array>& out) {
  Array forces = parts_->result(out, {std::ssize(link_names()), 3});
  parts_->run([&]<class Real>(Real) { return kernels::ContactForcesJob<Real>{static_cast<Real*>(forces.data())}; });
  return forces;
}

}  // namespace droves
