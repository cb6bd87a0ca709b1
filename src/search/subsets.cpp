#include "search/subsets.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace droves::search {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr int chain_length = 5;  // its start included; as many times fewer worlds reach the next level
constexpr std::int64_t fewest_chains = 10;
constexpr double common = 0.1;          // a fraction of failures that ends the search
constexpr double plainly_found = 0.01;  // and one from which plain sampling is the better way
constexpr double planned_for = 1e-9;    // the rate for which the budget lasts while no failure is in sight
constexpr double given_up_at = 1e-13;
constexpr double wanted_acceptance = 0.4;
constexpr double share_of_new_keys = 0.25;

class SubsetSimulation {
 public:
  SubsetSimulation(Worlds& worlds, std::int64_t most_worlds)
      : worlds_(worlds),
        result_(worlds.result),
        most_worlds_(most_worlds),
        bounds_(worlds.problem.margins, infinity),
        members_(worlds.count()),
        weight_(1 / static_cast<double>(worlds.count())) {
    std::iota(members_.begin(), members_.end(), 0);
    std::vector<double> margins(members_.size());
    for (int m = 0; m < worlds.problem.margins; ++m) {
      std::ranges::transform(members_, margins.begin(), [&](std::uint32_t world) { return worlds.margin(world, m); });
      const auto median = margins.begin() + std::ssize(margins) / 2;
      std::ranges::nth_element(margins, median);
      usual_margins_.push_back(*median);
    }
  }

  Subsets run() {
    result_.probabilities = {1};
    std::vector<std::uint32_t> nearest = tighten();
    for (const double bound : bounds_) result_.is_usable.push_back(bound > -infinity);
    if (failing_share() >= plainly_found || nearest.empty() || chains_for(levels_ahead()) < fewest_chains) return {};
    while (descend(nearest)) nearest = tighten();
    std::map<std::uint32_t, double> last;
    for (const std::uint32_t world : members_) {
      weights_[world] += weight_;
      last[world] += weight_;
    }
    return {{weights_.begin(), weights_.end()}, {last.begin(), last.end()}, has_near_misses()};
  }

 private:
  [[nodiscard]] bool is_within(std::uint32_t world, const std::vector<double>& bounds) const {
    for (int m = 0; m < worlds_.problem.margins; ++m) {
      if (worlds_.margin(world, m) <= bounds[m]) return true;
    }
    return worlds_.has_failed(world);
  }
  [[nodiscard]] double failing_share() const {
    return static_cast<double>(
               std::ranges::count_if(members_, [&](std::uint32_t world) { return worlds_.has_failed(world); })) /
           static_cast<double>(members_.size());
  }

  /// Lowers the bounds so that about a fifth of the members stay within, and returns those; none if the margins do not
  /// tell them apart. Each margin keeps equally many, so that neither its unit nor its shape lets it crowd out another.
  std::vector<std::uint32_t> tighten() {
    std::vector<std::vector<double>> sorted(worlds_.problem.margins);
    for (int m = 0; m < worlds_.problem.margins; ++m) {
      for (const std::uint32_t world : members_) {
        if (!worlds_.has_failed(world) && worlds_.margin(world, m) <= bounds_[m])
          sorted[m].push_back(worlds_.margin(world, m));
      }
      std::ranges::sort(sorted[m]);
    }
    // Equal margins stay or go together.
    const auto bounds_keeping = [&](std::size_t count) {
      std::vector<double> bounds;
      for (const std::vector<double>& values : sorted) {
        const auto end = std::ranges::lower_bound(values, count < values.size() ? values[count] : infinity);
        bounds.push_back(end == values.begin() ? -infinity : end[-1]);
      }
      return bounds;
    };
    const auto within = [&](const std::vector<double>& bounds) {
      std::vector<std::uint32_t> kept;
      std::ranges::copy_if(members_, std::back_inserter(kept),
                           [&](std::uint32_t world) { return is_within(world, bounds); });
      return kept;
    };
    const auto is_finite = [](double bound) { return bound > -infinity; };
    std::size_t count = 1;
    for (std::size_t too_many = members_.size() / chain_length + 1; too_many - count > 1;) {
      const std::size_t middle = (count + too_many) / 2;
      (within(bounds_keeping(middle)).size() * chain_length <= members_.size() ? count : too_many) = middle;
    }
    std::vector<double> bounds = bounds_keeping(count);
    // A margin with few values may have to keep more.
    if (std::ranges::none_of(bounds, is_finite)) bounds = bounds_keeping(members_.size() * 4 / 5);
    std::vector<std::uint32_t> kept = within(bounds);
    const bool advances = std::ranges::any_of(bounds, is_finite) && kept.size() * 10 <= members_.size() * 9;
    if (advances || result_.probabilities.size() == 1)
      bounds_ = advances ? bounds : std::vector(bounds.size(), -infinity);
    return advances ? kept : std::vector<std::uint32_t>();
  }

  /// Where a margin leads to failure, many worlds miss that narrowly: by less than a fifth of the usual margin. A robot
  /// that either walks well or falls leaves a gap instead.
  [[nodiscard]] bool has_near_misses() const {
    constexpr double narrowly = 0.2;
    constexpr double fewest_for_each_failure = 0.2;
    std::vector<double> bounds = usual_margins_;
    for (double& bound : bounds) bound = bound < infinity ? narrowly * bound : -infinity;
    const double failing = failing_share() * static_cast<double>(members_.size());
    const auto near = std::ranges::count_if(members_, [&](std::uint32_t world) { return is_within(world, bounds); });
    return failing > 0 && static_cast<double>(near) >= (1 + fewest_for_each_failure) * failing;
  }

  /// That are likely to be needed. Half of one is a reserve.
  [[nodiscard]] double levels_ahead() const {
    const double share = failing_share();
    const auto levels_for = [](double factor) { return std::ceil(std::log(factor) / std::log(chain_length)); };
    if (share * static_cast<double>(members_.size()) >= 3) return levels_for(common / share) + 0.5;
    return std::max(levels_for(common * result_.probabilities.back() / planned_for),
                    levels_for(common * static_cast<double>(members_.size())) + 1);
  }
  [[nodiscard]] std::int64_t chains_for(double levels) const {
    return static_cast<std::int64_t>(static_cast<double>(most_worlds_ - worlds_.count()) / levels / (chain_length - 1));
  }

  /// Makes the next level from the `nearest` members. Returns whether there is to be another.
  bool descend(const std::vector<std::uint32_t>& nearest) {
    const std::int64_t chains = chains_for(levels_ahead());
    if (nearest.empty() || chains < fewest_chains) return false;
    for (const std::uint32_t world : members_) {
      if (!is_within(world, bounds_)) weights_[world] += weight_;
    }
    result_.probabilities.push_back(weight_ * static_cast<double>(nearest.size()));
    weight_ = result_.probabilities.back() / static_cast<double>(chains * chain_length);

    // Systematic resampling. Relatives stand together, so each family gets close to its share.
    std::vector<std::uint32_t> heads(chains);
    const double offset = result_.space.chance(worlds_.count(), 0);
    for (std::int64_t c = 0; c < chains; ++c) {
      const auto place = static_cast<std::size_t>((static_cast<double>(c) + offset) *
                                                  static_cast<double>(nearest.size()) / static_cast<double>(chains));
      heads[c] = nearest[std::min(place, nearest.size() - 1)];
    }
    std::vector<std::vector<double>> points(chains);
    worlds_.for_each(chains, [&](std::int64_t c) { points[c] = result_.point_of(heads[c]); });
    members_.resize(chains * chain_length);
    for (int link = 0; link < chain_length; ++link) {
      if (link > 0) move_chains(heads, points);
      for (std::int64_t c = 0; c < chains; ++c) members_[c * chain_length + link] = heads[c];
    }
    return failing_share() < common && result_.probabilities.back() > given_up_at;
  }

  /// A move is accepted if it stays within the bounds. Some also take a new key, which renews noise that has no
  /// dimension.
  void move_chains(std::vector<std::uint32_t>& heads, std::vector<std::vector<double>>& points) {
    const std::int64_t first = worlds_.count();
    std::vector<Origin> origins;
    for (const std::uint32_t head : heads) {
      const auto world = static_cast<std::uint32_t>(first + std::ssize(origins));
      const auto step = static_cast<float>(std::min(step_ * (0.5 + result_.space.chance(world, 1)), 1.0));
      origins.push_back(
          {head, result_.space.chance(world, 2) < share_of_new_keys ? world : result_.origins[head].key, step});
    }
    std::vector<std::vector<double>> moved = points;
    worlds_.for_each(std::ssize(heads), [&](std::int64_t c) {
      result_.space.move(moved[c], static_cast<std::uint32_t>(first + c), origins[c]);
    });
    worlds_.add(origins, static_cast<int>(result_.probabilities.size()) - 1, [&](std::int64_t c) { return moved[c]; });

    double tried = 1;
    double accepted = wanted_acceptance;
    for (std::size_t c = 0; c < heads.size(); ++c) {
      const auto world = static_cast<std::uint32_t>(first + c);
      const int counts = result_.origins[world].key != world ? 1 : 0;
      tried += counts;
      if (!is_within(world, bounds_)) continue;
      accepted += counts;
      heads[c] = world;
      points[c] = std::move(moved[c]);
    }
    step_ = std::clamp(step_ * std::exp(2 * (accepted / tried - wanted_acceptance)), 0.05, 1.5);
  }

  Worlds& worlds_;
  Result& result_;
  std::int64_t most_worlds_;
  std::vector<double> usual_margins_;
  std::vector<double> bounds_;  ///< (margins): a world is in the level if it failed, or any margin is at most its bound
  std::vector<std::uint32_t> members_;       ///< of the level; a chain that stays where it is repeats a world
  double weight_;                            ///< of each member
  std::map<std::uint32_t, double> weights_;  ///< of the worlds that were left behind
  double step_ = 0.7;
};

}  // namespace

Subsets simulate_subsets(Worlds& worlds, std::int64_t most_worlds) {
  return SubsetSimulation(worlds, most_worlds).run();
}

}  // namespace droves::search
