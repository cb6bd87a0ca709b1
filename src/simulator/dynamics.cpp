#include <algorithm>
#include <cmath>
#include <limits>

#include "base/names.hpp"
#include "simulator/parts.hpp"

namespace droves {
namespace {

/// A robot's or an object's index, or none for the whole scene.
int find_tree(const scene::Scene& scene, std::string_view name) {
  return name.empty() ? kernels::none : index_of(name, names_of(scene.trees), "robot or object");
}

/// Refuses a task whose inertia would be singular in every pose.
void check_task(const TaskSpace& task, const std::vector<int>& links, const AnyEngine& engine, std::int64_t nv) {
  constexpr std::size_t most = kernels::TaskFactorJob<float>::most_links;
  if (links.empty() || links.size() > most) {
    throw InputError("the task has " + std::to_string(links.size()) + " links, expected 1 to " + std::to_string(most));
  }
  if (!std::isfinite(task.damping) || task.damping < 0) throw InputError("damping must be finite and not negative");
  if (task.damping > 0) return;

  const int rows = task.position_only ? 3 : 6;
  const auto check = [&](const std::string& subject, std::int64_t needed, std::int64_t dofs) {
    if (needed <= dofs) return;
    throw InputError(subject + " " + std::to_string(dofs) + " degrees of freedom, too few for " +
                     std::to_string(needed) + " rows of inertia; give some damping" +
                     (task.position_only ? "" : ", or ask for position only"));
  };
  for (std::size_t i = 0; i < links.size(); ++i) {
    const int depth = std::visit([&](const auto& typed) { return typed.depth_of(links[i]); }, engine);
    check("link \"" + task.links[i] + "\" has", rows, depth);
  }
  check("the scene has", rows * std::ssize(links), nv);
}

/// Grows `room` if it must. It is kept between calls, so a control loop allocates nothing.
void reserve(Array& room, const Array& like, std::int64_t size) {
  if (room.shape()[0] < size) room = Array::zeros(like.type(), {size}, like.device());
}

}  // namespace

Array Simulator::mass_matrix(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array M = parts_->result(out, {parts_->nv(), parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::MassMatrixJob<Real>{reals<Real>(M), false}; });
  return M;
}

Array Simulator::mass_cholesky(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array L = parts_->result(out, {parts_->nv(), parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::MassMatrixJob<Real>{reals<Real>(L), true}; });
  return L;
}

Array Simulator::solve_mass(const Array& b, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array::Shape axes{parts_->nv()};
  if (b.shape().size() == 3) axes.push_back(b.shape()[2]);
  const Array given = parts_->argument(b, "b", axes);
  if (given.size() / worlds() > std::numeric_limits<int>::max()) throw InputError("b has too many columns");
  const int columns = axes.size() == 2 ? static_cast<int>(axes[1]) : 1;
  Array x = parts_->result(out, axes);
  if (columns == 0) return x;
  parts_->run([&]<class Real>(Real) {
    return kernels::SolveJob<Real>{reals<Real>(given), reals<Real>(x), columns, false};
  });
  return x;
}

Array Simulator::forward_dynamics(const Array& tau, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  const Array given = parts_->argument(tau, "tau", {parts_->nv()});
  Array a = parts_->result(out, {parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::SolveJob<Real>{reals<Real>(given), reals<Real>(a), 1, true}; });
  return a;
}

Array Simulator::bias_forces(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array bias = parts_->result(out, {parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::InverseDynamicsJob<Real>{nullptr, reals<Real>(bias)}; });
  return bias;
}

Array Simulator::passive_forces(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array tau = parts_->result(out, {parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::JointForcesJob<Real>{reals<Real>(tau), false}; });
  return tau;
}

Array Simulator::drive_forces(const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  Array tau = parts_->result(out, {parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::JointForcesJob<Real>{reals<Real>(tau), true}; });
  return tau;
}

Array Simulator::inverse_dynamics(const Array& a, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  const Array given = parts_->argument(a, "a", {parts_->nv()});
  Array tau = parts_->result(out, {parts_->nv()});
  parts_->run([&]<class Real>(Real) {
    return kernels::InverseDynamicsJob<Real>{reals<Real>(given), reals<Real>(tau)};
  });
  return tau;
}

Array Simulator::jacobian(std::string_view link, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  const int index = link_index(link);
  Array J = parts_->result(out, {6, parts_->nv()});
  parts_->run([&]<class Real>(Real) { return kernels::JacobianJob<Real>{reals<Real>(J), index}; });
  return J;
}

Array Simulator::center_of_mass(std::string_view of, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  const int tree = find_tree(config().scene(), of);
  Array centers = parts_->result(out, {3});
  parts_->run([&]<class Real>(Real) { return kernels::MomentumJob<Real>{reals<Real>(centers), nullptr, tree}; });
  return centers;
}

Array Simulator::momentum(std::string_view of, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  const int tree = find_tree(config().scene(), of);
  Array momenta = parts_->result(out, {6});
  parts_->run([&]<class Real>(Real) { return kernels::MomentumJob<Real>{nullptr, reals<Real>(momenta), tree}; });
  return momenta;
}

Array Simulator::operational_space_inertia(const TaskSpace& task, const std::optional<Array>& out) {
  const auto turn = parts_->take_turn();
  std::vector<int> links;
  std::ranges::transform(task.links, std::back_inserter(links), [&](const auto& name) { return link_index(name); });
  check_task(task, links, parts_->engine, parts_->nv());
  if (parts_->nv() == 0) throw InputError("nothing in the scene can move");
  const int halves = task.position_only ? 1 : 2;
  const int rows = 3 * halves * static_cast<int>(links.size());
  Array inertia = parts_->result(out, {rows, rows});

  constexpr int group = backend::GramProducts<float>::group;
  const std::int64_t padded = (worlds() + group - 1) / group * group;
  reserve(parts_->task_factors, inertia, padded * rows * parts_->nv());
  reserve(parts_->task_products, inertia, padded * rows * rows);
  std::visit(
      [&]<class Real>(Engine<Real>& engine) {
        kernels::TaskFactorJob<Real> factors{
            reals<Real>(parts_->task_factors), static_cast<int>(links.size()), halves, {}};
        std::ranges::copy(links, std::begin(factors.listed_links));
        Real* products = reals<Real>(parts_->task_products);
        engine.run(factors);
        engine.backend().multiply(
            {factors.factors, products, static_cast<int>(worlds()), rows, static_cast<int>(parts_->nv())});
        engine.backend().run(
            kernels::InvertJob<Real>{products, reals<Real>(inertia), rows, static_cast<Real>(task.damping)});
      },
      parts_->engine);
  return inertia;
}

}  // namespace droves
