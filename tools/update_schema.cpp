// Writes the numbers that can be randomised into the config's schema: update_schema [--check]
// configs/droves.schema.json With --check it only says whether that would change the file.

#include <fstream>
#include <iostream>

#include "base/file.hpp"
#include "base/json.hpp"
#include "scene/properties.hpp"

namespace {

using droves::Json;
using droves::scene::Property;
using droves::scene::Section;

Json entry_for(const Property& property) {
  const droves::Range& range = property.range;
  const std::size_t parts = property.parts.size();
  const std::string type = parts == 3           ? (range.highest == 1 ? "colour" : "vector")
                           : parts == 4         ? "quaternion"
                           : parts == 6         ? "tensor"
                           : range.highest == 1 ? "fraction"
                           : range.lowest > 0   ? "positive"
                           : range.lowest == 0  ? "not_negative"
                                                : "";
  Json entry = Json::object();
  if (!property.description.empty()) entry["description"] = property.description;
  entry[type.empty() ? "type" : "$ref"] = type.empty() ? "number" : "#/$defs/" + type;
  return entry;
}

void update(Json& schema) {
  const auto fill = [&](const std::string& map, std::initializer_list<Section> sections) {
    Json& keys = schema.at(Json::json_pointer(map + "/properties"));
    for (const Property& property : droves::scene::properties_in(sections)) keys[property.name] = entry_for(property);
  };
  fill("", {Section::scene});
  fill("/properties/ground/anyOf/1", {Section::ground});
  fill("/properties/light", {Section::light});
  fill("/$defs/sensor", {Section::camera});
  fill("/$defs/control", {Section::control});
  fill("/$defs/task/properties/pushes/anyOf/0", {Section::pushes});
  fill("/$defs/joint", {Section::joint, Section::command});
  fill("/$defs/link", {Section::link, Section::surface});
  fill("/$defs/robot", {Section::placement, Section::command, Section::surface});
  fill("/$defs/object", {Section::placement, Section::surface});
}

/// On one line if it fits the `room` that is left there, and else with a line for each entry.
std::string laid_out(const Json& json, const std::string& indent, std::size_t room) {
  if (!json.is_structured()) return json.dump();
  constexpr std::size_t width = 119;
  std::string line;
  std::string lines;
  for (const auto& [key, value] : json.items()) {
    const std::string label = json.is_object() ? Json(key).dump() + ": " : "";
    line += (line.empty() ? "" : ", ") + label + laid_out(value, "", std::string::npos);
    if (room == std::string::npos) continue;
    const std::string deeper = indent + "  ";
    const std::string start = deeper + label;
    lines.append(lines.empty() ? "\n" : ",\n").append(start).append(laid_out(value, deeper, width - start.size()));
  }
  const std::string inside = line.size() + 2 <= room ? line : lines + "\n" + indent;
  return json.is_object() ? "{" + inside + "}" : "[" + inside + "]";
}

}  // namespace

int main(int count, char** arguments) try {
  const bool only_checks = count == 3 && arguments[1] == std::string("--check");
  if (count != 2 && !only_checks) throw std::invalid_argument("usage: update_schema [--check] SCHEMA");
  const std::string file = arguments[count - 1];
  const Json before = Json::parse(droves::read_text_file(file));
  Json schema = before;
  update(schema);
  if (only_checks && schema != before) throw std::runtime_error(file + " is out of date; run update_schema on it");
  if (!only_checks && !(std::ofstream(file) << laid_out(schema, "", 0) << std::endl))
    throw std::runtime_error(file + " cannot be written");
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
