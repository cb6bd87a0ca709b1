#pragma once

#include <functional>

#include "analysis/analysis.hpp"
#include "analysis/effects.hpp"

namespace droves::analysis {

/// What two parameters explain together, beyond what each does by itself.
struct Interaction {
  std::array<int, 2> parameters{};  ///< their columns
  double share = 0;                 ///< of the response's variance
  bool is_only_together = false;    ///< neither has a clear effect by itself
  std::array<Interval, 2> where;    ///< the response is highest
  double response = 0;              ///< there
};

/// The parameters of some worlds, ready to be held against one response after another.
class Parameters {
 public:
  using Values = std::function<std::vector<double>(int column)>;

  Parameters(const Study& study, Values values);

  [[nodiscard]] const std::vector<int>& columns() const { return columns_; }
  [[nodiscard]] const Grouping& grouping(std::size_t index) const { return groupings_[index]; }

  /// The clear ones first, and then the strongest.
  [[nodiscard]] std::vector<Effect> effects(const Response& response) const;
  /// Only the clear ones, the strongest first. `responses` is how many share the time that this may take.
  [[nodiscard]] std::vector<Interaction> interactions(const Response& response, const std::vector<Effect>& effects,
                                                      std::size_t responses) const;

 private:
  const Study& study_;
  Values values_;
  std::vector<int> columns_;
  std::vector<Grouping> groupings_;
};

void sort_effects(std::vector<Effect>& effects);

}  // namespace droves::analysis
