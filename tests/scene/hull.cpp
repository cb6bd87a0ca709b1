#include "formats/mesh/hull.hpp"

#include <algorithm>
#include <numbers>
#include <random>

#include "made_meshes.hpp"
#include "robot/solid.hpp"
#include "workspace.hpp"

namespace droves::test {
using namespace scene;

namespace {

Points directions(int count) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  Points points;
  for (int i = 0; i < count; ++i) {
    points.push_back(Eigen::Vector3d{normal(random), normal(random), normal(random)}.normalized());
  }
  return points;
}

Points scaled(Points points, const Eigen::Vector3d& scale) {
  for (Eigen::Vector3d& point : points) point.array() *= scale.array();
  return points;
}

/// A cube from -1 to 1, with points on its edges and faces too.
Points grid() {
  Points points;
  for (int i = 0; i < 125; ++i) {
    const Eigen::Vector3i steps(i % 5, i / 5 % 5, i / 25);
    points.emplace_back(steps.cast<double>().array() / 2 - 1);
  }
  return points;
}

double reach(const Points& points, const Eigen::Vector3d& direction) {
  double farthest = -unlimited;
  for (const Eigen::Vector3d& point : points) farthest = std::max(farthest, point.dot(direction));
  return farthest;
}

Hull hull_of(const Points& points) {
  Warnings warnings;
  Hull hull = reduced_hull(points, "mesh", warnings);
  CHECK(warnings.empty());
  check_is_sound(hull);
  return hull;
}

}  // namespace

TEST_CASE("a box has eight corners and six faces, also when it is turned and stored in single precision") {
  const double thickness = GENERATE(0.3, 1e-4);
  Points points = scaled(grid(), {0.1, 0.2, thickness});
  const Eigen::AngleAxisd turn(GENERATE(0.0, 0.7), Eigen::Vector3d(1, 2, 3).normalized());
  for (Eigen::Vector3d& point : points) point = (turn * point).cast<float>().cast<double>();
  const Hull hull = hull_of(points);
  CHECK(hull.vertices.size() == 8);
  CHECK(hull.faces.size() == 6);
  CHECK(hull.error < 1e-6);
}

TEST_CASE("a needle that is narrower than the error still becomes a solid") {
  Points points = scaled(grid(), {0.1, 1e-4, 5e-5});
  const Eigen::AngleAxisd turn(GENERATE(0.0, 0.3, 0.6, 0.9, 1.2, 1.5), Eigen::Vector3d(1, 2, 3).normalized());
  for (Eigen::Vector3d& point : points) point = turn * point;
  CHECK(hull_of(points).vertices.size() >= 4);
}

TEST_CASE("a hull falls short of its mesh by no more than it says") {
  const double size = GENERATE(0.01, 0.12);
  const Points points = scaled(directions(600), size * Eigen::Vector3d(1, 0.4, 0.2));
  const Hull hull = hull_of(points);
  CHECK(hull.error <= std::min(0.005 * 2 * size, 1e-3));
  CHECK(hull.vertices.size() < points.size() / 3);
  double shortfall = 0;
  for (const Eigen::Vector3d& direction : directions(200)) {
    shortfall = std::max(shortfall, reach(points, direction) - reach(hull.vertices, direction));
  }
  CHECK(shortfall <= hull.error);
  CHECK(shortfall > hull.error / 3);
}

TEST_CASE("a sole with a rounded rim stays one level face") {
  Points points;
  for (int around = 0; around < 90; ++around) {
    for (int up = 0; up < 8; ++up) {
      const double angle = around * std::numbers::pi / 45;
      const double radius = 0.05 + 0.0005 * std::sin(0.4 * up);
      points.emplace_back(radius * std::cos(angle), radius * std::sin(angle), 0.0005 * (1 - std::cos(0.4 * up)));
    }
  }
  points.emplace_back(0, 0, 0.1);
  const Hull hull = hull_of(points);
  const auto down = [&](const std::vector<int>& face) { return area_vector(hull.vertices, face).z(); };
  const auto sole = std::min_element(hull.faces.begin(), hull.faces.end(),
                                     [&](const auto& a, const auto& b) { return down(a) < down(b); });
  for (const int corner : *sole) CHECK_THAT(hull.vertices[corner].z(), WithinAbs(0, 1e-15));
  CHECK(-down(*sole) > 0.98 * std::numbers::pi * 0.05 * 0.05);
}

TEST_CASE("a hull that needs too many vertices is cut short with a warning") {
  Warnings warnings;
  const Hull hull = reduced_hull(directions(1000), "ball", warnings);
  check_is_sound(hull);
  CHECK(hull.vertices.size() == Hull::most_vertices);
  CHECK(hull.error > 1e-3);
  REQUIRE(warnings.size() == 1);
  CHECK_STARTS(warnings[0], "ball: a hull has at most 256 vertices");
}

TEST_CASE("a flat mesh is thickened, and a thinner one refused") {
  Warnings warnings;
  const Hull plate = reduced_hull(scaled(grid(), {0.5, 0.2, 0}), "plate", warnings);
  check_is_sound(plate);
  CHECK(plate.faces.size() == 6);
  CHECK(warnings == Strings{"plate: it is flat, and is given a thickness of 0.2 mm"});
  CHECK_STARTS(refusal([] { hull_of(scaled(grid(), {1, 0, 0})); }), "mesh: its vertices all lie on one line");
  CHECK_STARTS(refusal([] { hull_of(scaled(grid(), {0, 0, 0})); }), "mesh: its vertices all lie in one point");
}

TEST_CASE("solids have their textbook inertias") {
  const auto inertia = [](const std::vector<Shape>& shapes) { return solid_of(shapes).inertia_per_mass; };
  const auto diagonal = [](double x, double y, double z) {
    return Eigen::Vector3d(x, y, z).asDiagonal().toDenseMatrix();
  };
  CHECK(inertia({{ShapeKind::sphere, {2, 0, 0}}}).isApprox(diagonal(1.6, 1.6, 1.6)));
  CHECK(inertia({{ShapeKind::cylinder, {2, 6, 0}}}).isApprox(diagonal(4, 4, 2)));
  // The cylinder is 0.6 of the mass, and the caps are 0.4.
  const double across = 0.6 * 7 / 12 + 0.4 * (0.4 + 1 + 0.75);
  CHECK(inertia({{ShapeKind::capsule, {1, 2, 0}}}).isApprox(diagonal(across, across, 0.6 * 0.5 + 0.4 * 0.4)));

  const Eigen::Isometry3d X_LB = Eigen::Translation3d(1, 2, 3) * Eigen::AngleAxisd(1, Eigen::Vector3d::UnitY());
  Points corners = scaled(grid(), {0.5, 1, 1.5});
  for (Eigen::Vector3d& corner : corners) corner = X_LB * corner;
  const Shape hull{.kind = ShapeKind::hull, .hull = std::make_shared<Hull>(hull_of(corners))};
  const Shape left{ShapeKind::box, {0.5, 2, 3}, X_LB * Eigen::Translation3d(-0.25, 0, 0)};
  const Shape right{ShapeKind::box, {0.5, 2, 3}, X_LB * Eigen::Translation3d(0.25, 0, 0)};
  for (const Solid& box : {solid_of({hull}), solid_of({left, right})}) {
    CHECK_THAT(box.volume, WithinAbs(6, 1e-12));
    CHECK(box.centre.isApprox(X_LB.translation()));
    CHECK(box.inertia_per_mass.isApprox(X_LB.linear() * diagonal(13, 10, 5) * X_LB.linear().transpose() / 12));
  }
}

}  // namespace droves::test
