#pragma once

#include "droves/state.hpp"

// A state may have its parts in another order than a simulator, lack some, and have room for other warm starts.
namespace droves {

bool has_external_force(const State::Layout& layout);

/// Throws InputError unless a state with the layout `theirs` can be given the parts of `ours`. The external forces do
/// not count: a state or a simulator without them has zeros.
void expect_alike(const State::Layout& theirs, const State::Layout& ours);

/// The layout in which a simulator takes the state: its own, but with the state's external forces or none.
State::Layout layout_to_restore(const State::Layout& theirs, const State::Layout& ours);

/// A copy of a state on the host in a layout that is alike. Warm starts for which that has no room are left out.
State rearranged(const State& state, const State::Layout& layout);

}  // namespace droves
