#include "model/compile.hpp"

#include <limits>
#include <utility>

#include "droves/error.hpp"
#include "model/convert.hpp"
#include "model/joint_couplings.hpp"
#include "model/limbs.hpp"
#include "model/numbering.hpp"
#include "model/pairs.hpp"
#include "model/parameters.hpp"
#include "model/schedule.hpp"
#include "model/shapes.hpp"

namespace droves::model {
namespace {

using kernels::none;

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
          .solver = scene.solver,
          .iterations = scene.iterations,
          .h = to_real<Real>(scene.timestep),
          .inverse_h = to_real<Real>(1 / scene.timestep),
          .contact_margin = to_real<Real>(margin),
          .friction_combine = scene.friction_combine,
          .random_control = scene.control.type == scene::Control::Type::random,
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
    flat.links.push_back(
        {to_pose<Real>(weld.X_BL), weld.body, link.hidden ? none : static_cast<int>(flat.listed_links.size()), none});
    if (!link.hidden) flat.listed_links.push_back(static_cast<int>(flat.links.size()) - 1);
  }
  flat.trees.push_back({.q_index = tree.floating ? start.q : none,
                        .v_index = start.v,
                        .first_dof = flat.constants.joints + (start.v - start.joint),
                        .first_branch = 0,
                        .branches = 0,
                        .least_mobility = to_real<Real>(1e-6 / mass),
                        .weight_share = to_real<Real>(1 - tree.gravity_compensation),
                        .anchored = std::ranges::count(tree.loops, none, &scene::Loop::other_link) > 0});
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

int anchor_of(const scene::Loop& loop, const scene::Tree& own, const scene::Scene& scene) {
  if (loop.anchor.empty()) return none;
  const auto found = std::ranges::find_if(scene.trees, [&](const scene::Tree& tree) {
    return tree.is_from_mjcf && !tree.floating && tree.links.front().name == loop.anchor;
  });
  if (found != scene.trees.end()) return static_cast<int>(found - scene.trees.begin());
  throw InputError(own.file + ": an equality ties \"" + own.name + "\" to \"" + loop.anchor +
                   "\", which must therefore stay a fixed object");
}

template <class Real>
void add_equalities(const scene::Scene& scene, const scene::Tree& tree, const TreeStart& start,
                    const std::vector<Weld>& welds, FlatModel<Real>& flat) {
  const int joints = static_cast<int>(tree.joints.size());
  const int first = static_cast<int>(flat.mimics.size());
  for (int j = 0; j < joints; ++j) {
    const std::optional<scene::Mimic>& mimic = tree.joints[j].mimic;
    if (!mimic) continue;
    flat.mimics.push_back(
        {start.joint + j, start.joint + mimic->leader, to_real<Real>(mimic->multiplier), to_real<Real>(mimic->offset)});
  }
  const int mimics = static_cast<int>(flat.mimics.size()) - first;
  const int first_loop = static_cast<int>(flat.loops.size());
  for (const scene::Loop& loop : tree.loops) {
    const Weld& weld = welds[start.link + loop.link];
    const Weld other =
        loop.other_link == none ? Weld{none, Eigen::Isometry3d::Identity()} : welds[start.link + loop.other_link];
    flat.loops.push_back({weld.body, other.body, to_vector<Real>(weld.X_BL * loop.point),
                          to_vector<Real>(other.X_BL * loop.other_point), anchor_of(loop, tree, scene)});
  }
  const int equalities = mimics + 3 * static_cast<int>(tree.loops.size());
  flat.constants.equalities += equalities;
  flat.couplings.push_back({.first_joint = start.joint,
                            .joints = joints,
                            .first_root_dof = flat.trees.back().first_dof,
                            .dofs = joints + (tree.floating ? 6 : 0),
                            .first_mimic = first,
                            .mimics = mimics,
                            .first_loop = first_loop,
                            .equalities = equalities,
                            .first_number = flat.basis_size()});
}

}  // namespace

template <class Real>
FlatModel<Real> compile(const scene::Scene& scene, int schedule_width, bool with_limbs) {
  check_size(scene);
  const std::vector<TreeStart> starts = number_trees(scene);
  FlatModel<Real> flat;
  flat.constants = constants_of<Real>(scene, starts.back());
  flat.bodies.resize(flat.constants.joints + scene.trees.size());
  flat.frames.resize(flat.constants.joints);

  std::vector<Weld> welds;
  for (std::size_t t = 0; t < scene.trees.size(); ++t) {
    add_tree(scene.trees[t], starts[t], flat, welds);
    add_equalities(scene, scene.trees[t], starts[t], welds, flat);
  }
  flat.first_link.assign(flat.bodies.size(), none);
  for (int l = static_cast<int>(flat.links.size()) - 1; l >= 0; --l) {
    flat.links[l].next_in_body = std::exchange(flat.first_link[flat.links[l].body], l);
  }
  add_schedule(schedule_width, flat);
  const Geoms geoms = add_shapes(scene, welds, flat);
  add_parameters(scene, flat);
  add_pairs(scene, geoms, flat);
  add_joint_couplings(scene, flat);
  if (scene.terrain) flat.terrain = flatten<Real>(*scene.terrain);
  const auto tile = std::ranges::find(scene.draws, scene::Quantity{scene::Field::tile}, &scene::Draw::quantity);
  if (tile != scene.draws.end()) flat.terrain.grid.tile_draw = static_cast<int>(tile - scene.draws.begin());
  // With fewer trees than this, the rows of a colour would leave most lanes idle.
  constexpr int many_trees = 8;
  flat.constants.moving_trees = static_cast<int>(
      std::ranges::count_if(flat.couplings, [](const kernels::Coupling& tree) { return tree.dofs > 0; }));
  flat.constants.parallel_rows = flat.constants.moving_trees >= many_trees;
  flat.constants.obstacles = flat.constants.parallel_rows || flat.has_pairs() || scene.terrain;
  if (with_limbs) add_limbs(flat);
  return flat;
}

template FlatModel<float> compile(const scene::Scene&, int, bool);
template FlatModel<double> compile(const scene::Scene&, int, bool);

}  // namespace droves::model
