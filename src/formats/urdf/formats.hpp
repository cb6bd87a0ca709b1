#pragma once

#include <filesystem>
#include <string>
#include <string_view>

// Robot descriptions that are often mistaken for URDF.
namespace droves::scene {

/// Refuses a USD file, text or binary, and says what to do with it.
void check_not_usd(const std::filesystem::path& file, std::string_view bytes);

/// Why a file with this top element is not a URDF, and what to do with it.
std::string advice_on_top_element(const std::string& name);

}  // namespace droves::scene
