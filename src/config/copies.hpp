#pragma once

#include <string>

#include "config/value.hpp"

// Objects with a `count`.
namespace droves::scene {

/// Replaces each entry of `objects` that has a `count` by so many entries with numbered names.
void expand_copies(Value& config);

/// Whether `pattern` fits no entry of `objects` as it stands, so that it can only mean some of the copies.
bool names_only_copies(const std::string& pattern, const Value& config);

}  // namespace droves::scene
