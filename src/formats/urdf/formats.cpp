#include "formats/urdf/formats.hpp"

#include "base/file.hpp"
#include "base/messages.hpp"
#include "base/names.hpp"

namespace droves::scene {

void check_not_usd(const std::filesystem::path& file, std::string_view bytes) {
  const bool is_archive = bytes.starts_with("PK") && lower_case(file.extension().string()).starts_with(".usd");
  if (is_archive || bytes.starts_with("PXR-USDC") || decode_text(bytes.substr(0, 16)).starts_with("#usda")) {
    refuse(file.string(),
           "this is a USD file, and only URDF, xacro and MJCF are read; use the URDF that it was imported from, "
           "or export one with Isaac Sim's USD to URDF exporter");
  }
}

std::string advice_on_top_element(const std::string& name) {
  if (name == "mujoco" || name == "mujocoinclude") {
    return "this is an MJCF (MuJoCo) file; name it under `mjcf`, not under `urdf`";
  }
  if (name == "sdf" || name == "gazebo") {
    return "this is an SDF (Gazebo) file, and only URDF, xacro and MJCF are read; use the URDF in the robot's "
           "description package, "
           "or convert the file to URDF";
  }
  if (name.starts_with("xacro:")) return "this is a piece of xacro; name the file that includes it";
  return "not a URDF: the top element is <" + name + ">, expected <robot>";
}

}  // namespace droves::scene
