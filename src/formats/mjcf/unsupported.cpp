#include "formats/mjcf/unsupported.hpp"

namespace droves::scene {
namespace {

struct Feature {
  std::string name;
  std::string what;
  std::string instead;
};

const std::vector<Feature>& features() {
  static const std::vector<Feature> all{
      {"ball_joints", "ball joints", "welds them"},
      {"tendons", "tendons, except fixed ones that drive joints which move as one", "drops them with their actuators"},
      {"muscles", "muscles", "drops them"},
      {"fluids", "fluids", "leaves a vacuum"},
      {"flexes", "flexes", "drops their stiffness and contacts"},
      {"actuators", "actuators that are no motor or servo of a joint, or have dynamics of their own", "drops them"},
      {"force_limits", "a servo's force limits that differ by direction, or among a joint's actuators",
       "takes one limit for the joint"},
      {"equalities", "equalities that are not linear, or that join separate moving trees", "drops them"},
      {"free_joint_damping", "damping, armature, friction or a spring on a free joint", "drops those"},
      {"nonlinear_springs", "springs and dampers that are not linear", "keeps their linear part"},
      {"gravcomp", "gravity compensation, except one fraction for a whole fixed robot", "drops it"},
      {"surface_effects", "adhesion and moving surfaces", "drops them"},
      {"plugins", "plugins", "drops them"}};
  return all;
}

}  // namespace

Names mjcf_features() { return names_of(features()); }

void check_features(const nlohmann::json& unsupported, const RobotFile& file) {
  std::string causes;
  std::string without;
  for (const Feature& feature : features()) {
    if (!unsupported.contains(feature.name)) continue;
    without += (without.empty() ? "" : ", ") + feature.name;
    if (contains(file.without, feature.name)) continue;
    Names names = unsupported.at(feature.name);
    for (std::string& name : names) name = quote(name);
    causes +=
        "\n  " + feature.what + ": " + join(names, "and", 6) + " (`" + feature.name + "` " + feature.instead + ")";
  }
  if (causes.empty()) return;
  refuse(file.path.string(), "it has what droves cannot simulate:" + causes +
                                 "\nTo go on without that, give the robot `without: [" + without +
                                 "]`, or pass each word to `--without`");
}

}  // namespace droves::scene
