#include "model/pairs.hpp"

#include "droves/error.hpp"
#include "model/numbering.hpp"
#include "model/overlaps.hpp"
#include "model/poses.hpp"

namespace droves::model {
namespace {

using kernels::none;

IndexPairs link_pairs(const std::vector<scene::LinkPair>& pairs, const std::vector<TreeStart>& starts) {
  IndexPairs numbered;
  for (const auto& [first, second] : pairs) {
    numbered.insert(std::minmax({starts[first.tree].link + first.link, starts[second.tree].link + second.link}));
  }
  return numbered;
}

/// Pairs of bodies that a joint or a loop ties together. Bodies without shapes in between, as in a hip, do not count.
template <class Real>
IndexPairs neighbours(const FlatModel<Real>& flat) {
  std::vector<bool> has_shapes(flat.bodies.size());
  for (const kernels::ShapeInfo& shape : flat.shapes) has_shapes[shape.body] = true;
  IndexPairs pairs;
  for (int body = 0; body < flat.constants.joints; ++body) {
    int parent = flat.bodies[body].parent;
    while (!has_shapes[parent] && flat.bodies[parent].parent != none) parent = flat.bodies[parent].parent;
    pairs.insert(std::minmax({body, parent}));
  }
  for (const kernels::Loop<Real>& loop : flat.loops) pairs.insert(std::minmax({loop.body, loop.other_body}));
  return pairs;
}

/// Calls `visit(a, b)` for the pairs of shapes on different bodies, of which the first can move.
template <class Real, class Visit>
void for_each_pair(const FlatModel<Real>& flat, Visit visit) {
  const int shapes = static_cast<int>(flat.shapes.size());
  for (int a = 0; a < shapes && flat.bodies[flat.shapes[a].body].depth > 0; ++a) {
    for (int b = a + 1; b < shapes; ++b) {
      if (flat.shapes[a].body != flat.shapes[b].body) visit(a, b);
    }
  }
}

/// A shape that is triangles in only some variants has its pairs in both lists.
template <class Real>
void part_mesh_pairs(FlatModel<Real>& flat) {
  std::ranges::copy_if(flat.pairs, std::back_inserter(flat.meshes.pairs),
                       [&](kernels::ShapePair pair) { return std::ranges::binary_search(flat.meshes.shapes, pair.b); });
  std::erase_if(flat.pairs, [&](kernels::ShapePair pair) {
    return flat.always(pair.b, [](kernels::ShapeKind kind) { return kind == kernels::ShapeKind::triangles; });
  });
}

}  // namespace

template <class Real>
void add_pairs(const scene::Scene& scene, const Geoms& geoms, FlatModel<Real>& flat) {
  const kernels::Model<Real> model = flat.model(in_place);
  const kernels::Parameters<Real> parameters = flat.parameters(in_place);
  const kernels::Derivation<Real> nominal{model, parameters, nullptr};
  const std::vector<kernels::Convex<Real>> solids = starting_solids(nominal);
  for (std::size_t s = 0; s < solids.size(); ++s) {
    const int t = flat.shapes[s].tree;
    kernels::TreeParameters<Real>& tree = flat.tree_parameters[t];
    const Real reach = std::hypot(solids[s].centre.x, solids[s].centre.y) + solids[s].reach();
    if (flat.trees[t].free()) tree.footprint = std::max(tree.footprint, reach / tree.scale.nominal);
  }

  const auto bodies_of = [&](int a, int b) { return std::minmax({flat.shapes[a].body, flat.shapes[b].body}); };
  const auto links_of = [&](int a, int b) { return std::minmax({flat.shapes[a].link, flat.shapes[b].link}); };
  const std::vector<TreeStart> starts = number_trees(scene);
  const IndexPairs tied = neighbours(flat);
  const IndexPairs added = link_pairs(scene.added_pairs, starts);
  const IndexPairs excluded = link_pairs(scene.excluded_pairs, starts);
  // Every pair is tested in every step, and has room for its rows.
  constexpr std::size_t most_pairs = 1'000'000;
  ShapesOfLinks own_links;
  for_each_pair(flat, [&](int a, int b) {
    const bool in_one_tree = flat.shapes[a].tree == flat.shapes[b].tree;
    const bool is_added = added.contains(links_of(a, b));
    const scene::GeomPair in_file(geoms[a], geoms[b], in_one_tree);
    if (excluded.contains(links_of(a, b)) || !(is_added || in_file.may_collide())) return;
    if (in_one_tree && !is_added) {
      if (!scene.trees[flat.shapes[a].tree].collides_with_itself()) return;
      if (tied.contains(bodies_of(a, b)) && !in_file.is_added()) return;
      if (!in_file.is_added()) own_links[links_of(a, b)].push_back({a, b});
    }
    flat.pairs.push_back({a, b});
    if (flat.pairs.size() <= most_pairs) return;
    throw InputError(scene.file + ": more than " + std::to_string(most_pairs) +
                     " pairs of shapes may collide in a world. Use fewer shapes, `collisions.exclude` or "
                     "`self_collision: false`");
  });
  const IndexPairs overlapping = modelled_overlaps(nominal, own_links);
  std::erase_if(flat.pairs, [&](kernels::ShapePair pair) {
    return overlapping.contains(links_of(pair.a, pair.b)) &&
           !scene::GeomPair(geoms[pair.a], geoms[pair.b], true).is_added();
  });
  for (auto& [a, b, unset_surface] : flat.pairs)
    unset_surface =
        flat.unset_surface(scene::GeomPair(geoms[a], geoms[b], flat.shapes[a].tree == flat.shapes[b].tree).friction());
  part_mesh_pairs(flat);
}

template void add_pairs(const scene::Scene&, const Geoms&, FlatModel<float>&);
template void add_pairs(const scene::Scene&, const Geoms&, FlatModel<double>&);

}  // namespace droves::model
