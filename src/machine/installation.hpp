#pragma once

#include <filesystem>
#include <optional>
#include <string>

// The files that come with droves: in a build tree, under an installation's prefix, or in the Python package.
namespace droves {

/// Each is empty if there is none.
std::filesystem::path mpi_plugin_file();
std::filesystem::path examples_folder();

/// Why ranks cannot be used, or nothing if they can.
std::optional<std::string> why_no_mpi();

}  // namespace droves
