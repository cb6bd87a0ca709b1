#pragma once

#include <nlohmann/json.hpp>
#include <string>

namespace droves {

using Json = nlohmann::ordered_json;

/// NaN becomes null. Bytes that are not UTF-8 are replaced, so that an odd name cannot cost a finished study.
inline std::string json_text(const Json& json) {
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace droves
