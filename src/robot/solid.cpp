#include "robot/solid.hpp"

#include <numbers>

namespace droves::scene {
namespace {

/// The integrals of 1, x and x x^T over a volume.
struct Moments {
  double volume = 0;
  Eigen::Vector3d first = Eigen::Vector3d::Zero();
  Eigen::Matrix3d second = Eigen::Matrix3d::Zero();

  /// Adds moments that were taken in a frame B, to these in a frame A.
  void add(const Moments& part_B, const Eigen::Isometry3d& X_AB) {
    const Eigen::Matrix3d R_AB = X_AB.linear();
    const Eigen::Vector3d p_AB = X_AB.translation();
    const Eigen::Vector3d turned = R_AB * part_B.first;
    const Eigen::Matrix3d mixed = (turned + part_B.volume / 2 * p_AB) * p_AB.transpose();
    volume += part_B.volume;
    first += turned + part_B.volume * p_AB;
    second += R_AB * part_B.second * R_AB.transpose() + mixed + mixed.transpose();
  }
};

Moments centred(double volume, const Eigen::Vector3d& mean_squares) {
  return {volume, Eigen::Vector3d::Zero(), (volume * mean_squares).asDiagonal()};
}

Moments cylinder_moments(double radius, double length) {
  const double square = radius * radius;
  return centred(std::numbers::pi * square * length, {square / 4, square / 4, length * length / 12});
}

/// A sphere is a capsule of length 0. A cap's centre of mass is 3/8 of the radius from its flat side.
Moments capsule_moments(double radius, double length) {
  const double across = radius * radius / 5;
  const double along = across + length * (3 * radius / 8 + length / 4);
  Moments moments = centred(4 * std::numbers::pi * radius * radius * radius / 3, {across, across, along});
  moments.add(cylinder_moments(radius, length), Eigen::Isometry3d::Identity());
  return moments;
}

/// Sums the tetrahedra between the origin and each triangle, with signed volumes.
Moments hull_moments(const Hull& hull) {
  Moments moments;
  for (const std::vector<int>& face : hull.faces) {
    for (std::size_t i = 2; i < face.size(); ++i) {
      Eigen::Matrix3d corners;
      corners << hull.vertices[face[0]], hull.vertices[face[i - 1]], hull.vertices[face[i]];
      const double volume = corners.determinant() / 6;
      const Eigen::Vector3d sum = corners.rowwise().sum();
      moments.volume += volume;
      moments.first += volume / 4 * sum;
      moments.second += volume / 20 * (corners * corners.transpose() + sum * sum.transpose());
    }
  }
  return moments;
}

Moments moments_of(const Shape& shape) {
  switch (shape.kind) {
    case ShapeKind::box:
      return centred(shape.size.prod(), shape.size.cwiseAbs2() / 12);
    case ShapeKind::ellipsoid:
      return centred(std::numbers::pi / 6 * shape.size.prod(), shape.size.cwiseAbs2() / 20);
    case ShapeKind::cylinder:
      return cylinder_moments(shape.size[0], shape.size[1]);
    case ShapeKind::hull:
      return hull_moments(*shape.hull);
    default:
      return capsule_moments(shape.size[0], shape.size[1]);
  }
}

}  // namespace

Solid solid_of(const std::vector<Shape>& shapes) {
  Moments total;
  for (const Shape& shape : shapes) total.add(moments_of(shape), shape.X_LS);
  if (total.volume <= 0) return {};
  const Eigen::Vector3d centre = total.first / total.volume;
  const Eigen::Matrix3d spread =
      (total.second + total.second.transpose()) / (2 * total.volume) - centre * centre.transpose();
  return {total.volume, centre, spread.trace() * Eigen::Matrix3d::Identity() - spread};
}

}  // namespace droves::scene
