#pragma once

#include "kernels/solver/relax.hpp"
#include "kernels/solver/tolerance.hpp"

// An island is a set of trees that rows tie together. The second stage of the solver takes only the islands that need
// it, and goes through each from neighbour to neighbour, which keeps its matrix narrow.
namespace droves::kernels {

/// Rows that follow each other and join the same two bodies, so that they have the same dofs.
struct RowGroup {
  int first_row;
  int rows;
};

template <class Real>
struct IslandRow {
  int index;
  Real tolerance;  ///< of its island [m/s or rad/s]
};

/// The chosen islands' rows.
template <class Real>
struct Islands {
  RowGroup* groups;
  IslandRow<Real>* rows;
  int group_count = 0;
  int row_count = 0;
};

template <class Real>
struct IslandChoice {
  bool all;        ///< otherwise those whose residual is over their tolerance
  Real tolerance;  ///< or 0 for what each one's activity allows [m/s or rad/s]
};

/// Finds the islands of one world.
template <class Real>
class IslandSearch {
 public:
  static DROVES_INLINE std::size_t bytes(std::size_t trees, std::size_t rows) {
    return Workspace::bytes_for<RowGroup>(rows) + Workspace::bytes_for<IslandRow<Real>>(rows) +
           2 * Workspace::bytes_for<int>(trees) + Workspace::bytes_for<Edge>(rows);
  }

  /// Reads the built rows and w. The result stays in `space`. Returns synced.
  template <class Team>
  static DROVES_INLINE Islands<Real> choose(Team team, const Model<Real>& model, const World<Real>& world, int rows,
                                            IslandChoice<Real> choice, Workspace& space) {
    const auto starts_group = [&](int i) {
      return i == 0 || world.row(i).body != world.row(i - 1).body ||
             world.row(i).other_body != world.row(i - 1).other_body;
    };
    Islands<Real> islands{space.take<RowGroup>(rows), space.take<IslandRow<Real>>(rows)};
    IslandSearch search(space, model.trees.size, rows);
    // For now the list holds each row's residual.
    for_each(team, rows, [&](int i) {
      islands.rows[i] = {i, residual_of(world, i, velocity_change(world, world.row(i).core))};
    });
    for_each(team, model.trees.size, [&](int t) { search.first_edge_[t] = none; });
    team.sync();
    int edges = 0;
    for_each_together(team, rows, team.most(rows), [&](int i, bool mine) {
      const bool starts = mine && starts_group(i);
      const int slot = team.claim_if(starts, edges);
      if (!starts) return;
      const BodyInfo first = model.bodies[world.row(i).body];
      const BodyInfo second = world.row(i).other_body == none ? first : model.bodies[world.row(i).other_body];
      const int other_tree = second.depth > 0 ? second.tree : first.tree;
      Edge edge{
          {i, 0}, {first.tree, other_tree}, {none, none}, Activity<Real>::of_bodies(model, world, world.row(i)), 0,
          false};
      do {
        edge.activity.include_speeds(world.row(i + edge.group.rows));
        edge.residual = larger(edge.residual, islands.rows[i + edge.group.rows++].tolerance);
      } while (i + edge.group.rows < rows && !starts_group(i + edge.group.rows));
      edge.activity.stacked_rows *= static_cast<Real>(edge.group.rows);
      search.edges_[slot] = edge;
    });
    team.sync();
    if (team.lane() == 0) search.collect(model, edges, choice, islands);
    team.sync();
    islands.group_count = team.largest(islands.group_count);
    islands.row_count = team.largest(islands.row_count);
    return islands;
  }

 private:
  /// A group, in the lists of its two trees. A body that cannot move joins nothing, so both may be the same.
  struct Edge {
    RowGroup group;
    int tree[2];
    int next[2];
    Activity<Real> activity;
    Real residual;
    bool taken;
  };

  DROVES_INLINE IslandSearch(Workspace space, int trees, int rows)
      : first_edge_(space.take<int>(trees)), queue_(space.take<int>(trees)), edges_(space.take<Edge>(rows)) {}

  DROVES_INLINE void collect(const Model<Real>& model, int edges, IslandChoice<Real> choice, Islands<Real>& islands) {
    for (int e = edges - 1; e >= 0; --e) {
      Edge& edge = edges_[e];
      for (int side = 0; side < (edge.tree[0] == edge.tree[1] ? 1 : 2); ++side) {
        edge.next[side] = first_edge_[edge.tree[side]];
        first_edge_[edge.tree[side]] = e;
      }
    }
    for (int t = 0; t < model.trees.size; ++t) {
      if (first_edge_[t] == none) continue;
      const int before = islands.group_count;
      Activity<Real> activity;
      const Real residual = add_island(t, islands, activity);
      const Real tolerance = choice.tolerance > 0 ? choice.tolerance : activity.tolerance();
      // A sweep measures a row before its neighbours move on, so one that is near its tolerance is taken too.
      if (!choice.all && residual <= tolerance / 2) islands.group_count = before;
      for (int g = before; g < islands.group_count; ++g) {
        const RowGroup group = islands.groups[g];
        for (int i = 0; i < group.rows; ++i) islands.rows[islands.row_count++] = {group.first_row + i, tolerance};
      }
    }
  }

  /// Adds the groups of a tree's island, breadth first, and returns its residual. The queue holds each tree's first
  /// edge and the side that it is of it; a tree that has been queued has none left.
  DROVES_INLINE Real add_island(int seed, Islands<Real>& islands, Activity<Real>& activity) {
    int queued = 0;
    const auto enqueue = [&](int tree) {
      const int e = first_edge_[tree];
      if (e != none) queue_[queued++] = 2 * e + (edges_[e].tree[0] == tree ? 0 : 1);
      first_edge_[tree] = none;
    };
    Real residual = 0;
    enqueue(seed);
    for (int done = 0; done < queued; ++done) {
      const int tree = edges_[queue_[done] / 2].tree[queue_[done] % 2];
      for (int e = queue_[done] / 2; e != none;) {
        Edge& edge = edges_[e];
        const int side = edge.tree[0] == tree ? 0 : 1;
        if (!edge.taken) {
          islands.groups[islands.group_count++] = edge.group;
          activity.include(edge.activity);
          residual = larger(residual, edge.residual);
          edge.taken = true;
        }
        enqueue(edge.tree[1 - side]);
        e = edge.next[side];
      }
    }
    return residual;
  }

  int* first_edge_;
  int* queue_;
  Edge* edges_;
};

}  // namespace droves::kernels
