// Ordinary worlds lie around the origin of the search's normal numbers, and a way to fail is a direction from there.

#include <Eigen/Core>
#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/jobs.hpp"
#include "analysis/rare.hpp"
#include "kernels/episode/sampling.hpp"

namespace droves::analysis {
namespace {

using Members = std::vector<int>;

/// Some of the worlds that failed, each picked by its weight.
class Cloud {
 public:
  Cloud(const Study& study, const std::vector<std::int64_t>& failed) {
    constexpr double most = 4000;
    const Search& search = *study.search;
    double total = 0;
    for (const std::int64_t row : failed) total += search.weights[row];
    double reached = 0;
    for (const std::int64_t row : failed) {
      reached += search.weights[row] / total * most;
      while (static_cast<double>(rows.size()) + 0.5 < reached) rows.push_back(row);
    }
    for (const std::int64_t row : rows) roots_.push_back(search.roots[row]);
    points.resize(std::ssize(search.dimensions), std::ssize(rows));
    for_each_job(rows.size(), study.threads, [&](std::size_t i) {
      std::ranges::copy(search.point_of(static_cast<std::uint32_t>(rows[i])),
                        points.col(static_cast<Eigen::Index>(i)).begin());
    });
  }

  std::vector<std::int64_t> rows;
  Eigen::MatrixXd points;  ///< (dimensions, rows)

  [[nodiscard]] Eigen::VectorXd centre(const Members& members) const {
    return points(Eigen::all, members).rowwise().mean();
  }

  /// As many independent worlds as would tell as much.
  [[nodiscard]] double worth(const Members& members) const {
    std::map<std::uint32_t, double> counts;
    for (const int member : members) ++counts[roots_[member]];
    double squares = 0;
    for (const auto& [root, count] : counts) squares += count * count;
    return std::pow(members.size(), 2) / squares;
  }

  /// Into two whose directions are clearly apart, or else into nothing. A mere spread along a number without an effect
  /// parts them by far less. The second starts from the world that is least like the first.
  [[nodiscard]] std::vector<Members> split(const Members& members) const {
    constexpr double largest_cosine = 0.5;
    constexpr double least_distance = 2;  // of a centre from the origin [standard deviations]
    const Eigen::MatrixXd own = points(Eigen::all, members);
    Eigen::Index index = 0;
    (centre(members).transpose() * own).minCoeff(&index);
    std::array<Eigen::VectorXd, 2> centres{centre(members), own.col(index)};
    std::vector<Members> parts;
    for (int round = 0; round < 20; ++round) {
      const Eigen::RowVectorXd leaning = (centres[1].normalized() - centres[0].normalized()).transpose() * own;
      parts.assign(2, {});
      for (int i = 0; i < leaning.size(); ++i) parts[leaning[i] > 0 ? 1 : 0].push_back(members[i]);
      if (parts[0].empty() || parts[1].empty()) return {};
      centres = {centre(parts[0]), centre(parts[1])};
    }
    // Few worlds in many dimensions have a centre far from the origin by chance.
    const auto stands_out = [&](std::size_t part) {
      const double count = worth(parts[part]);
      return count >= 3 &&
             centres.at(part).squaredNorm() - static_cast<double>(points.rows()) / count >
                 least_distance * least_distance &&
             parts[part].size() * 100 >= rows.size();
    };
    const bool are_apart = centres[0].normalized().dot(centres[1].normalized()) < largest_cosine;
    return are_apart && stands_out(0) && stands_out(1) ? parts : std::vector<Members>();
  }

 private:
  std::vector<std::uint32_t> roots_;
};

std::vector<Members> cluster(const Cloud& cloud) {
  constexpr std::size_t most_ways = 8;
  std::vector<Members> ways{Members(cloud.rows.size())};
  std::iota(ways[0].begin(), ways[0].end(), 0);
  for (std::size_t next = 0; next < ways.size() && ways.size() < most_ways;) {
    std::vector<Members> parts = cloud.split(ways[next]);
    if (parts.empty()) {
      ++next;
    } else {
      ways[next] = std::move(parts[0]);
      ways.push_back(std::move(parts[1]));
    }
  }
  std::ranges::stable_sort(ways, std::greater(), &Members::size);
  return ways;
}

Way describe(const Study& study, const Cloud& cloud, const Members& members) {
  const double notable = std::max(0.5, 2.5 / std::sqrt(cloud.worth(members)));  // [standard deviations]
  constexpr std::size_t most_causes = 8;
  Way way{.share = static_cast<double>(members.size()) / static_cast<double>(cloud.rows.size())};
  const Eigen::VectorXd centre = cloud.centre(members);
  Eigen::Index nearest = 0;
  (cloud.points(Eigen::all, members).colwise() - centre).colwise().squaredNorm().minCoeff(&nearest);
  way.typical_row = cloud.rows[members[nearest]];
  for (Eigen::Index d = 0; d < centre.size(); ++d) {
    if (std::abs(centre[d]) > notable)
      way.causes.push_back({study.search->dimensions[d], centre[d], kernels::normal_probability(centre[d])});
  }
  std::ranges::stable_sort(way.causes, std::greater(),
                           [](const Way::Cause& cause) { return std::abs(cause.deviations); });
  way.causes.resize(std::min(way.causes.size(), most_causes));
  for (const int column : columns_with(study, ResultColumn::Role::condition)) {
    const auto holds = [&](int member) { return study.rows.columns[column][cloud.rows[member]] == 1; };
    if (10 * std::ranges::count_if(members, holds) >= std::ssize(members)) way.conditions.push_back(column);
  }
  return way;
}

}  // namespace

std::vector<Way> ways_to_fail(const Study& study, const std::vector<std::int64_t>& rows) {
  const Cloud cloud(study, rows);
  std::vector<Way> ways;
  for (const Members& members : cluster(cloud)) ways.push_back(describe(study, cloud, members));
  return ways;
}

}  // namespace droves::analysis
