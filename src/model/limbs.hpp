#pragma once

#include "model/flat_model.hpp"

namespace droves::model {

/// Fills the limb mapping's tables, if the model is one robot that it serves.
template <class Real>
void add_limbs(FlatModel<Real>& flat);

}  // namespace droves::model
