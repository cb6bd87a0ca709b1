#include "search/search.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "backend/threads.hpp"
#include "kernels/core/random.hpp"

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

class Search {
 public:
  Search(const Problem& problem, const Simulate& simulate)
      : problem_(problem), simulate_(simulate), bounds_(problem.margins, infinity) {}

  Result run() && {
    result_.probabilities = {1};
    draw_plainly(std::max(problem_.most_worlds / 10, std::min<std::int64_t>(problem_.most_worlds, 200)));
    std::vector<std::uint32_t> nearest = tighten();
    for (const double bound : bounds_) result_.is_usable.push_back(bound > -infinity);
    if (failing_share() >= plainly_found || nearest.empty() || chains_for(levels_ahead()) < fewest_chains) {
      draw_plainly(worlds_left());
    } else {
      while (descend(nearest)) nearest = tighten();
    }
    for (const std::uint32_t world : members_) result_.weights[world] += weight_;
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::int64_t worlds() const { return std::ssize(result_.origins); }
  [[nodiscard]] std::int64_t worlds_left() const { return problem_.most_worlds - worlds(); }
  [[nodiscard]] bool has_failed(std::uint32_t world) const {
    return scores_[std::size_t{world} * (1 + problem_.margins)] == 1;
  }
  [[nodiscard]] double margin(std::uint32_t world, int m) const {
    const double value = scores_[std::size_t{world} * (1 + problem_.margins) + 1 + m];
    return std::isnan(value) ? infinity : value;
  }
  [[nodiscard]] bool is_within(std::uint32_t world, const std::vector<double>& bounds) const {
    for (int m = 0; m < problem_.margins; ++m) {
      if (margin(world, m) <= bounds[m]) return true;
    }
    return has_failed(world);
  }
  [[nodiscard]] double failing_share() const {
    return static_cast<double>(
               std::ranges::count_if(members_, [&](std::uint32_t world) { return has_failed(world); })) /
           static_cast<double>(members_.size());
  }
  /// Uniform in (0, 1), for a choice that is made for a world before it exists.
  [[nodiscard]] double chance(std::int64_t world, std::uint32_t choice) const {
    return kernels::uniform(
        kernels::random_bits({problem_.seed, static_cast<std::uint32_t>(world), 0}, kernels::Purpose::design, 1, choice)
            .first);
  }
  [[nodiscard]] std::vector<double> point(std::uint32_t world) const {
    return point_of(world, problem_.seed, problem_.dimensions,
                    [&](std::uint32_t member) { return result_.origins[member]; });
  }

  template <class Work>
  void for_each(std::int64_t count, Work work) const {
    backend::share_among_threads(backend::thread_count(problem_.threads), count, 256,
                                 [&](std::int64_t i, int /*thread*/) { work(i); });
  }

  /// The worlds from `first` on, whose origins are known. `point_at(i)` is that of world `first + i`.
  template <class PointAt>
  void simulate(std::int64_t first, PointAt point_at) {
    const auto numbers = [&](std::int64_t from, std::int64_t count) {
      std::vector<double> all(count * problem_.dimensions);
      for_each(count, [&](std::int64_t i) {
        const std::span row = std::span(all).subspan(i * problem_.dimensions, problem_.dimensions);
        std::ranges::copy(point_at(from + i - first), row.begin());
        to_uniform(row);
      });
      return all;
    };
    const std::vector<double> scores = simulate_({first, std::span(result_.origins).subspan(first), numbers});
    scores_.insert(scores_.end(), scores.begin(), scores.end());
    result_.levels.resize(worlds(), static_cast<int>(result_.probabilities.size()) - 1);
    result_.weights.resize(worlds());
  }

  void draw_plainly(std::int64_t count) {
    const std::int64_t first = worlds();
    for (std::int64_t i = first; i < first + count; ++i) {
      const auto world = static_cast<std::uint32_t>(i);
      result_.origins.push_back({world, world, 1});
      members_.push_back(world);
    }
    if (count > 0) simulate(first, [&](std::int64_t i) { return point(static_cast<std::uint32_t>(first + i)); });
    weight_ = 1 / static_cast<double>(members_.size());
  }

  /// Lowers the bounds so that about a fifth of the members stay within, and returns those; none if the margins do not
  /// tell them apart. Each margin keeps equally many, so that neither its unit nor its shape lets it crowd out another.
  std::vector<std::uint32_t> tighten() {
    std::vector<std::vector<double>> sorted(problem_.margins);
    for (int m = 0; m < problem_.margins; ++m) {
      for (const std::uint32_t world : members_) {
        if (!has_failed(world) && margin(world, m) <= bounds_[m]) sorted[m].push_back(margin(world, m));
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

  /// That are likely to be needed. Half of one is a reserve.
  [[nodiscard]] double levels_ahead() const {
    const double share = failing_share();
    const auto levels_for = [](double factor) { return std::ceil(std::log(factor) / std::log(chain_length)); };
    if (share * static_cast<double>(members_.size()) >= 3) return levels_for(common / share) + 0.5;
    return std::max(levels_for(common * result_.probabilities.back() / planned_for),
                    levels_for(common * static_cast<double>(members_.size())) + 1);
  }
  [[nodiscard]] std::int64_t chains_for(double levels) const {
    return static_cast<std::int64_t>(static_cast<double>(worlds_left()) / levels / (chain_length - 1));
  }

  /// Makes the next level from the `nearest` members. If there are none, what is left of the budget goes into this
  /// level. Returns whether the search goes on.
  bool descend(std::vector<std::uint32_t> nearest) {
    const bool stalls = result_.has_stalled = nearest.empty();
    if (stalls) nearest = members_;
    const std::int64_t chains = chains_for(stalls ? 1 : levels_ahead());
    if (chains < fewest_chains) return false;
    for (const std::uint32_t world : members_) result_.weights[world] += is_within(world, bounds_) ? 0 : weight_;
    result_.probabilities.push_back(weight_ * static_cast<double>(nearest.size()));
    weight_ = result_.probabilities.back() / static_cast<double>(chains * chain_length);

    // Systematic resampling. Relatives stand together, so each family gets close to its share.
    std::vector<std::uint32_t> heads(chains);
    const double offset = chance(worlds(), 0);
    for (std::int64_t c = 0; c < chains; ++c) {
      const auto place = static_cast<std::size_t>((static_cast<double>(c) + offset) *
                                                  static_cast<double>(nearest.size()) / static_cast<double>(chains));
      heads[c] = nearest[std::min(place, nearest.size() - 1)];
    }
    std::vector<std::vector<double>> points(chains);
    for_each(chains, [&](std::int64_t c) { points[c] = point(heads[c]); });
    members_.resize(chains * chain_length);
    for (int link = 0; link < chain_length; ++link) {
      if (link > 0) move_chains(heads, points);
      for (std::int64_t c = 0; c < chains; ++c) members_[c * chain_length + link] = heads[c];
    }
    return !stalls && failing_share() < common && result_.probabilities.back() > given_up_at;
  }

  /// A move is accepted if it stays within the bounds. Some also take a new key, which renews noise that has no
  /// dimension.
  void move_chains(std::vector<std::uint32_t>& heads, std::vector<std::vector<double>>& points) {
    const std::int64_t first = worlds();
    for (const std::uint32_t head : heads) {
      const auto world = static_cast<std::uint32_t>(worlds());
      const auto step = static_cast<float>(std::min(step_ * (0.5 + chance(world, 1)), 1.0));
      result_.origins.push_back({head, chance(world, 2) < share_of_new_keys ? world : result_.origins[head].key, step});
    }
    std::vector<std::vector<double>> moved = points;
    for_each(std::ssize(heads), [&](std::int64_t c) {
      move(moved[c], problem_.seed, static_cast<std::uint32_t>(first + c), result_.origins[first + c].step);
    });
    simulate(first, [&](std::int64_t c) -> const std::vector<double>& { return moved[c]; });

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

  const Problem& problem_;
  const Simulate& simulate_;
  Result result_;
  std::vector<double> scores_;  ///< of all worlds
  std::vector<double> bounds_;  ///< (margins): a world is in the level if it failed, or any margin is at most its bound
  std::vector<std::uint32_t> members_;  ///< of the level; a chain that stays where it is repeats a world
  double weight_ = 1;                   ///< of each member
  double step_ = 0.7;
};

}  // namespace

Result search(const Problem& problem, const Simulate& simulate) { return Search(problem, simulate).run(); }

}  // namespace droves::search
