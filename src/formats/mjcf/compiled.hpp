#pragma once

#include <filesystem>
#include <memory>
#include <nlohmann/json.hpp>
#include <string_view>

namespace droves::scene {

/// What the helper `mjcf.py` makes of a file, or what a converted model holds. It is kept for as long as none of the
/// files that it came from changes. `place` is where the file was asked for, if anywhere.
std::shared_ptr<const nlohmann::json> compiled_mjcf(const std::filesystem::path& file, std::string_view place,
                                                    bool with_visuals);

}  // namespace droves::scene
