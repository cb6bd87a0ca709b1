#pragma once

#include <tinyxml2.h>
#include <urdf_model/model.h>

#include <memory>
#include <string>

namespace droves::scene {

/// urdfdom's reading of a cleaned <robot>. Anything that urdfdom complains of is refused, since it may return a
/// damaged model. Capsules come back as cylinders, and `quat_xyzw` is left out, as older releases know neither. Safe to
/// call from several threads.
std::shared_ptr<const urdf::ModelInterface> read_with_urdfdom(const tinyxml2::XMLElement& robot,
                                                              const std::string& file);

}  // namespace droves::scene
