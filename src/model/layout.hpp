#pragma once

#include <optional>

#include "kernels/core/scratch.hpp"
#include "model/flat_model.hpp"

namespace droves::model {

/// Lays out a team's scratch. The fast part holds the usual number of rows, or `fast_rows` of them; the spill space
/// holds every row that the model can ever have.
template <class Real>
kernels::ScratchLayout lay_out_scratch(const FlatModel<Real>& flat, std::optional<int> fast_rows = {});

/// How many warm starts to keep room for in each world.
template <class Real>
int warm_capacity(const FlatModel<Real>& flat);

}  // namespace droves::model
