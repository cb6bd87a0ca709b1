#include "model/compile.hpp"

#include <limits>

#include "droves/error.hpp"
#include "model/convert.hpp"
#include "model/numbering.hpp"
#include "model/parameters.hpp"
#include "model/schedule.hpp"

namespace droves::model {
namespace {

using kernels::none;

/// The body that a link is part of, and where it sits there.
struct Weld {
  int body;
  Eigen::Isometry3d X_BL;
};

void check_size(const scene::Scene& scene) {
  // Bodies and shapes are numbered with 16 bits.
  constexpr std::size_t most = std::numeric_limits<std::int16_t>::max();
  std::size_t links = 0;
  std::size_t shapes = 0;
  for (const scene::Tree& tree : scene.trees) {
    links += tree.links.size();
    for (const scene::Link& link : tree.links) shapes += link.shapes.size();
  }
  if (links > most || shapes > most) {
    throw InputError(scene.file + ": a world has " + std::to_string(links) + " links and " + std::to_string(shapes) +
                     " shapes; the limit for each is " + std::to_string(most));
  }
}

template <class Real>
kernels::ModelConstants<Real> constants_of(const scene::Scene& scene, const TreeStart& totals) {
  // How far a point at rest gets in one step if it is pushed hard: 160 m/s^2, and a millimetre to spare.
  const double margin = std::min(1e-3 + 160 * scene.timestep * scene.timestep, 0.02);
  return {.nq = totals.q,
          .nv = totals.v,
          .joints = totals.joint,
          .sweeps = scene.iterations,
          .h = to_real<Real>(scene.timestep),
          .inverse_h = to_real<Real>(1 / scene.timestep),
          .contact_margin = to_real<Real>(margin),
          .friction_combine = static_cast<kernels::FrictionCombine>(scene.friction_combine),
          .random_control = scene.control.random,
          .control_period = scene.control.every};
}

template <class Real>
kernels::JointFrame<Real> frame_of(const scene::Joint& joint, const Eigen::Isometry3d& X_PB, int v_index) {
  const Eigen::Quaterniond at_zero = Eigen::Quaterniond(X_PB.linear()).normalized();
  const Eigen::Quaterniond half_turn(0, joint.axis.x(), joint.axis.y(), joint.axis.z());
  return {.at_zero = to_quaternion<Real>(at_zero),
          .at_half_turn = to_quaternion<Real>(at_zero * half_turn),
          .p_PB = to_vector<Real>(X_PB.translation()),
          .slides = Real(joint.kind == scene::JointKind::prismatic ? 1 : 0),
          .axis = to_vector<Real>(joint.axis),
          .v_index = v_index};
}

/// Adds a tree's bodies and links, and appends its links to `welds`.
template <class Real>
void add_tree(const scene::Tree& tree, const TreeStart& start, FlatModel<Real>& flat, std::vector<Weld>& welds) {
  const int t = static_cast<int>(flat.trees.size());
  const int root = flat.constants.joints + t;
  flat.bodies[root] = {.parent = none, .tree = t, .depth = tree.floating ? 6 : 0, .q_index = none};

  double mass = 0;
  for (const scene::Link& link : tree.links) {
    mass += link.mass;
    Weld weld{root, Eigen::Isometry3d::Identity()};
    if (link.parent != none) {
      const Weld& parent = welds[start.link + link.parent];
      weld = {parent.body, parent.X_BL * link.X_PL};
    }
    if (link.joint != none) {
      const int body = start.joint + link.joint;
      flat.bodies[body] = {weld.body, t, flat.bodies[weld.body].depth + 1, start.joint_q + link.joint};
      flat.frames[body] = frame_of<Real>(tree.joints[link.joint], weld.X_BL, start.joint_v + link.joint);
      weld = {body, Eigen::Isometry3d::Identity()};
    }
    welds.push_back(weld);
    flat.links.push_back({to_pose<Real>(weld.X_BL), weld.body});
  }
  flat.trees.push_back({.q_index = tree.floating ? start.q : none,
                        .v_index = start.v,
                        .first_dof = flat.constants.joints + (start.v - start.joint),
                        .first_branch = 0,
                        .branches = 0,
                        .least_mobility = to_real<Real>(1e-6 / mass)});
}

template <class Real>
void add_schedule(int width, FlatModel<Real>& flat) {
  TreeSchedule schedule = schedule_trees(flat.bodies, flat.constants.joints, width);
  for (std::size_t t = 0; t < flat.trees.size(); ++t) {
    flat.trees[t].first_branch = schedule.branches[flat.constants.joints + t].first;
    flat.trees[t].branches = schedule.branches[flat.constants.joints + t].count;
  }
  flat.visits = std::move(schedule.visits);
  flat.schedule_width = width;
  flat.constants.chains = schedule.chains;
}

/// Adds the shapes of the bodies that can move, or of those that cannot.
template <class Real>
void add_shapes(const scene::Scene& scene, const std::vector<Weld>& welds, bool moving, FlatModel<Real>& flat) {
  int l = 0;
  for (const scene::Tree& tree : scene.trees) {
    for (const scene::Link& link : tree.links) {
      const Weld& weld = welds[l++];
      if ((flat.bodies[weld.body].depth > 0) != moving) continue;
      for (const scene::Shape& shape : link.shapes) {
        flat.shapes.push_back(
            {static_cast<kernels::ShapeKind>(shape.kind), weld.body, flat.bodies[weld.body].tree, l - 1});
        const auto [x, y, z] = to_vector<Real>(shape.size);
        flat.shape_parameters.push_back({to_pose<Real>(weld.X_BL * shape.X_LS), {{x}, {y}, {z}}});
      }
    }
  }
}

std::vector<kernels::ShapePair> sphere_pairs(const std::vector<kernels::ShapeInfo>& shapes, int moving_shapes) {
  std::vector<kernels::ShapePair> pairs;
  for (int a = 0; a < moving_shapes; ++a) {
    if (shapes[a].kind != kernels::ShapeKind::sphere) continue;
    for (int b = a + 1; b < static_cast<int>(shapes.size()); ++b) {
      if (shapes[b].kind == kernels::ShapeKind::sphere && shapes[a].tree != shapes[b].tree) pairs.push_back({a, b});
    }
  }
  return pairs;
}

}  // namespace

template <class Real>
FlatModel<Real> compile(const scene::Scene& scene, int schedule_width) {
  check_size(scene);
  const std::vector<TreeStart> starts = number_trees(scene);
  FlatModel<Real> flat;
  flat.constants = constants_of<Real>(scene, starts.back());
  flat.bodies.resize(flat.constants.joints + scene.trees.size());
  flat.frames.resize(flat.constants.joints);

  std::vector<Weld> welds;
  for (std::size_t t = 0; t < scene.trees.size(); ++t) add_tree(scene.trees[t], starts[t], flat, welds);
  add_schedule(schedule_width, flat);

  add_shapes(scene, welds, /*moving=*/true, flat);
  const int moving_shapes = static_cast<int>(flat.shapes.size());
  add_shapes(scene, welds, /*moving=*/false, flat);
  flat.constants.ground_shapes = scene.ground ? moving_shapes : 0;
  flat.pairs = sphere_pairs(flat.shapes, moving_shapes);

  add_parameters(scene, flat);
  return flat;
}

template FlatModel<float> compile(const scene::Scene&, int);
template FlatModel<double> compile(const scene::Scene&, int);

}  // namespace droves::model
