#include <cstdint>
#include <cstring>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "formats/mesh/formats.hpp"

namespace droves::scene {
namespace {

// A binary file has a title, a count, and for each triangle a normal, three corners and two spare bytes.
constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_triangle_bytes = 50;

Points read_binary_stl(const std::string& bytes, std::size_t triangles, const std::string& subject) {
  check_vertex_count(3 * triangles, subject);
  Points corners;
  for (std::size_t triangle = 0; triangle < triangles; ++triangle) {
    Eigen::Matrix<float, 3, 4> vectors;
    std::memcpy(vectors.data(), &bytes[stl_header_bytes + triangle * stl_triangle_bytes], 12 * sizeof(float));
    for (int corner = 1; corner <= 3; ++corner) corners.emplace_back(vectors.col(corner).cast<double>());
  }
  return corners;
}

Points read_text_stl(const std::string& text, const std::string& subject) {
  Points corners;
  bool has_ended = false;
  for_each_line(text, [&](int line, const Words& words) {
    static const Names passed_over{"solid", "facet", "outer", "endloop", "endfacet", "color"};
    if (words[0] == "vertex") {
      if (words.size() > 4) refuse_line(subject, line, "a vertex has more than three numbers");
      corners.push_back(vertex_in(words, line, subject));
      check_vertex_count(corners.size(), subject);
      has_ended = false;
    } else if (words[0] == "endsolid" || words[0] == "end") {
      has_ended = true;
    } else if (!contains(passed_over, words[0])) {
      refuse_line(subject, line, quote(words[0]) + " has no meaning in an STL file");
    }
  });
  if (!has_ended || corners.size() % 3 != 0)
    refuse(subject, "it is cut short: `endsolid` or a triangle's corner is missing");
  return corners;
}

}  // namespace

Points read_stl(const std::string& bytes, const std::string& subject) {
  // Many binary files begin with "solid" too, so the size decides. Some writers pad the end.
  std::uint32_t triangles = 0;
  if (bytes.size() >= stl_header_bytes) std::memcpy(&triangles, &bytes[stl_header_bytes - 4], sizeof(triangles));
  const std::size_t size = stl_header_bytes + stl_triangle_bytes * triangles;
  if (bytes.size() >= size && bytes.size() < size + stl_triangle_bytes)
    return read_binary_stl(bytes, triangles, subject);
  const std::string text = decode_text(bytes);
  if (text.find('\0') == std::string::npos) return read_text_stl(lower_case(text), subject);
  refuse(subject, "it has " + std::to_string(bytes.size()) + " bytes, but a binary STL file with its header has " +
                      std::to_string(size) + "; it is damaged or cut short");
}

}  // namespace droves::scene
