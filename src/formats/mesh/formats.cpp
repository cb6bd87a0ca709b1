#include "formats/mesh/formats.hpp"

#include "base/messages.hpp"
#include "base/numbers.hpp"

namespace droves::scene {
namespace {

using Eigen::Vector3d;

/// Whether the triangle at a corner lies inside the face, so that it can be cut off.
bool is_ear(const Points& face, std::size_t corner, const Vector3d& normal) {
  const Vector3d& a = face[(corner + face.size() - 1) % face.size()];
  const Vector3d& b = face[corner];
  const Vector3d& c = face[(corner + 1) % face.size()];
  const auto turn = [&](const Vector3d& from, const Vector3d& to, const Vector3d& point) {
    return (to - from).cross(point - from).dot(normal);
  };
  const auto is_inside = [&](const Vector3d& p) {
    return p != a && p != b && p != c && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0;
  };
  return turn(a, b, c) > 0 && std::ranges::none_of(face, is_inside);
}

}  // namespace

void check_vertex_count(std::size_t count, const std::string& subject) {
  constexpr std::size_t most = 20'000'000;
  if (count <= most) return;
  refuse(subject, "it has more than " + std::to_string(most) + " vertices or corners of faces; simplify it");
}

void append_face(Points face, Points& corners) {
  constexpr std::size_t most_clipped = 2000;  // the cost is quadratic or worse
  Vector3d normal = Vector3d::Zero();
  for (std::size_t i = 2; i < face.size(); ++i) normal += (face[i - 1] - face[0]).cross(face[i] - face[0]);
  for (std::size_t at = 1, tried = 0; face.size() > 3 && face.size() <= most_clipped && tried < face.size();) {
    if (is_ear(face, at, normal)) {
      corners.insert(corners.end(),
                     {face[(at + face.size() - 1) % face.size()], face[at], face[(at + 1) % face.size()]});
      face.erase(face.begin() + static_cast<std::ptrdiff_t>(at));
      tried = 0;
    } else {
      ++at;
      ++tried;
    }
    at %= face.size();
  }
  // One triangle is left, unless the face has no area or crosses itself.
  for (std::size_t i = 2; i < face.size(); ++i) corners.insert(corners.end(), {face[0], face[i - 1], face[i]});
}

void refuse_line(const std::string& subject, int line, const std::string& cause) {
  refuse(subject, "line " + std::to_string(line) + ": " + cause);
}

Vector3d vertex_in(const Words& words, int line, const std::string& subject) {
  if (words.size() < 4) refuse_line(subject, line, "a vertex needs three numbers");
  Vector3d vertex;
  for (int i = 0; i < 3; ++i) {
    const std::string_view word = words[i + 1];
    const std::optional<double> number = parse_number(word);
    if (!number || !range::finite.holds(*number))
      refuse_line(subject, line, quote(word) + " is not a finite number" + advice_on_number(word));
    vertex[i] = static_cast<float>(*number);
  }
  return vertex;
}

}  // namespace droves::scene
