#pragma once

#include <span>
#include <string>

#include "bench/benchmark.hpp"
#include "bench/scaling.hpp"

namespace droves::bench {

/// A JSON list with an entry for each batch.
std::string benchmark_json(std::span<const Benchmark> results);

/// The lines of a table for people.
std::string benchmark_heading();
std::string benchmark_line(const Benchmark& result);

std::string scaling_json(const Scaling& scaling);
std::string scaling_tables(const Scaling& scaling);

/// A rate for people, such as `1.25 M`.
std::string rate_text(double rate);

}  // namespace droves::bench
