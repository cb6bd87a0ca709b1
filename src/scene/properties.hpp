#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "base/names.hpp"
#include "base/numbers.hpp"
#include "kernels/episode/parameters.hpp"
#include "scene/scene.hpp"

// The numbers that can be randomised. One table declares them. The config's parser, `randomize`, `parameters`, the
// model, saved states and the schema all follow it.
namespace droves::scene {

/// Where in a config a number stands.
enum class Section {
  scene,
  ground,
  control,
  pushes,
  placement,  ///< of a robot or an object
  turn,       ///< of either too, but only as a draw
  sensor,
  camera,
  light,
  object,
  size,  ///< of an object that is one primitive, under the name of its kind
  link,
  surface,  ///< of a link, of all links of a robot, or of an object
  joint,
  command,  ///< of a joint, or of all joints of a robot
  nowhere,  ///< it can only be drawn
};

/// Bits for the model's per-world tables.
namespace derived {
enum : unsigned { nothing = 0, environment = 1, placements = 2, inertias = 4, settings = 8, shapes = 16, bounds = 32 };
}

/// The records that hold the numbers of one link or joint, in a description.
struct Described {
  Scene& scene;
  Tree* tree = nullptr;
  Link* link = nullptr;
  Joint* joint = nullptr;
  Sensor* sensor = nullptr;
};

/// The same in a model.
template <class Real>
struct Modelled {
  kernels::SceneParameters<Real>& scene;
  kernels::TreeParameters<Real>* tree = nullptr;
  kernels::LinkParameters<Real>* link = nullptr;
  kernels::JointParameters<Real>* joint = nullptr;
  kernels::Number<Real>* size = nullptr;
};

/// A number in a description. All are null if a description does not hold it.
struct Slot {
  double* number = nullptr;
  double* mirror = nullptr;  ///< its twin in a symmetric matrix
  std::optional<double>* optional = nullptr;
};

/// Finds one part of a property. A model's number is null if it does not hold it.
struct Access {
  Slot (*described)(const Described&, int part);
  std::tuple<kernels::Number<float>* (*)(const Modelled<float>&, int),
             kernels::Number<double>* (*)(const Modelled<double>&, int)>
      in_model;

  template <class Real>
  [[nodiscard]] kernels::Number<Real>* modelled(const Modelled<Real>& records, int part) const {
    return std::get < std::is_same_v<Real, float> ? 0 : 1 > (in_model)(records, part);
  }
};

struct Property {
  Section section;
  std::string name;  ///< its key
  Access access;
  Range range;
  unsigned reaches;         ///< the tables that are derived from it
  std::string description;  ///< for the schema
  Field field = Field::unnamed;
  Names parts{};        ///< of a vector; none for a scalar
  double if_unset = 0;  ///< what a draw starts from, if the description leaves it open
};

using Properties = std::vector<Property>;

const Properties& all_properties();
Properties properties_in(std::initializer_list<Section> sections);
const Property& property_of(Field field);
/// It must exist.
Field field_named(Section section, std::string_view name);

/// The value that the config gives a quantity, or that it has by default.
double nominal_value(const Scene& scene, const Quantity& quantity);
void set_value(Scene& scene, const Quantity& quantity, double value);

}  // namespace droves::scene
