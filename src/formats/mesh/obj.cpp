#include <charconv>
#include <cstdint>

#include "base/file.hpp"
#include "base/messages.hpp"
#include "formats/mesh/formats.hpp"

namespace droves::scene {
namespace {

/// A corner of an OBJ face as an index from 1. A negative one counts back from the latest vertex.
std::int64_t corner_index(std::string_view word, std::int64_t vertices, int line, const std::string& subject) {
  word = word.substr(0, word.find('/'));
  std::int64_t index = 0;
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), index);
  if (index < 0) index += vertices + 1;
  if (error != std::errc() || stop != word.data() + word.size() || index < 1) {
    refuse_line(subject, line, quote(word) + " is not the number of a vertex");
  }
  return index;
}

std::string without_continuations(std::string text) {
  for (std::size_t at = text.find("\\\n"); at != std::string::npos; at = text.find("\\\n", at)) {
    const std::size_t line_start = text.rfind('\n', at) + 1;
    // A comment may end with a Windows folder.
    if (std::string_view(text).substr(line_start, at - line_start).find('#') == std::string_view::npos) {
      text[at] = text[at + 1] = ' ';
    }
    at += 2;
  }
  return text;
}

}  // namespace

Points read_obj(const std::string& bytes, const std::string& subject) {
  Points vertices;
  std::vector<std::vector<std::int64_t>> faces;  // they may come before their vertices
  std::size_t indices = 0;
  for_each_line(without_continuations(decode_text(bytes)), [&](int line, const Words& words) {
    if (words[0] == "v") {
      vertices.push_back(vertex_in(words, line, subject));
      check_vertex_count(vertices.size(), subject);
    } else if (words[0] == "f") {
      if (words.size() < 4) refuse_line(subject, line, "a face needs three corners");
      check_vertex_count(indices += words.size() - 1, subject);
      std::vector<std::int64_t>& face = faces.emplace_back();
      for (std::size_t i = 1; i < words.size(); ++i)
        face.push_back(corner_index(words[i], std::ssize(vertices), line, subject));
    }
  });
  if (faces.empty()) refuse(subject, "it has no faces; it is cut short, or not an OBJ file");
  Points corners;
  for (const std::vector<std::int64_t>& face : faces) {
    Points points;
    for (const std::int64_t index : face) {
      if (index > std::ssize(vertices))
        refuse(subject,
               "a face uses vertex " + std::to_string(index) + ", but there are " + std::to_string(vertices.size()));
      points.push_back(vertices[index - 1]);
    }
    append_face(std::move(points), corners);
  }
  return corners;
}

}  // namespace droves::scene
