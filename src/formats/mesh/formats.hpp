#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "base/names.hpp"
#include "formats/mesh/polytope.hpp"

// The readers of each kind of mesh file, and what they share. A reader takes a file's bytes, and returns the corners of
// its triangles, three by three. `subject` starts its messages.
//
// A hull is made of whatever vertices are read, so a vertex that is skipped or a count that is trusted would silently
// change the physics. The importers made for graphics do both, and crash on some damaged files.
namespace droves::scene {

Points read_stl(const std::string& bytes, const std::string& subject);
Points read_obj(const std::string& bytes, const std::string& subject);
Points read_dae(const std::string& bytes, const std::string& subject);

/// Refuses too many vertices or corners.
void check_vertex_count(std::size_t count, const std::string& subject);
/// Appends the triangles of a face, which may be concave.
void append_face(Points face, Points& corners);

using Words = std::vector<std::string_view>;

/// Calls `visit(line number, words)` for each line that has words before any `#`.
template <class Visit>
void for_each_line(std::string_view text, Visit visit) {
  for (int number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    const Words words = split_at_spaces(line.substr(0, line.find('#')));
    if (!words.empty()) visit(number, words);
  }
}

[[noreturn]] void refuse_line(const std::string& subject, int line, const std::string& cause);
/// The three numbers after a line's first word. They are rounded to f32, as a binary file would have them.
Eigen::Vector3d vertex_in(const Words& words, int line, const std::string& subject);

}  // namespace droves::scene
