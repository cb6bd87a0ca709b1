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

Array Simulator::Parts::argument(const Array& given, const std::string& role, Array::Shape axes) const {
  const Array& q = arrays().q;
  axes.insert(axes.begin(), settings.worlds);
  expect_array(given, role, q.type(), axes);
  return given.device() == q.device() ? given : given.copy_to(q.device());
}

Array Simulator::link_poses(const std::optional<Array>& out) {
  Array poses = parts_->result(out, {std::ssize(link_names()), 7});
  parts_->run([&]<class Real>(Real) { return kernels::LinkPosesJob<Real>{reals<Real>(poses)}; });
  return poses;
}

Array Simulator::contact_forces(const std::optional<Array>& out) {
  Array forces = parts_->result(out, {std::ssize(link_names()), 3});
  parts_->run([&]<class Real>(Real) { return kernels::ContactForcesJob<Real>{reals<Real>(forces)}; });
  return forces;
}

}  // namespace droves
