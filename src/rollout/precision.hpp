#pragma once

#include <string>

#include "droves/simulator.hpp"

namespace droves::rollout {

inline std::string precision_name(Precision precision) { return precision == Precision::f32 ? "f32" : "f64"; }

inline Precision parse_precision(const std::string& name) {
  for (const Precision precision : {Precision::f32, Precision::f64}) {
    if (name == precision_name(precision)) return precision;
  }
  throw InputError("precision is \"" + name + "\", expected f32 or f64");
}

}  // namespace droves::rollout
