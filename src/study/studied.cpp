#include "study/studied.hpp"

#include <span>

#include "base/numbers.hpp"
#include "scene/scene.hpp"

namespace droves::study {
namespace {

std::string lines(std::span<const std::string> texts) {
  std::string all;
  for (const std::string& text : texts) all += (all.empty() ? "" : "\n") + text;
  return all;
}

std::string period_text(int steps, const scene::Scene& scene) {
  return steps == 1 ? "every step"
                    : "every " + std::to_string(steps) + " steps (" + short_text(steps * scene.timestep) + " s)";
}

std::string control_text(const scene::Scene& scene, const std::string& given_controller) {
  using Type = scene::Control::Type;
  const scene::Control& control = scene.control;
  const std::string file = control.file.filename();
  const std::string often =
      ", " + period_text(control.acts() ? scene.study.task.settings.steps_per_action : control.every, scene);
  const std::string arguments = control.arguments == "{}" ? "" : " with " + control.arguments;
  switch (control.type) {
    case Type::hold:
      return "none; the targets stay at rest";
    case Type::random:
      return "random targets within " + short_text(control.scale) + " of rest" + often;
    case Type::trajectory:
      return "the trajectory " + file + often;
    case Type::policy:
      return "the policy " + file + (control.mixed_precision ? " in mixed precision" : "") + often;
    case Type::library:
      return "the library " + file + arguments + often;
    default:
      if (!given_controller.empty()) return "the Python controller " + given_controller + arguments + often;
      return (control.class_name.empty() ? "the class" : control.class_name) + " in " + file + arguments + often;
  }
}

}  // namespace

Studied describe_in_words(const Config& config, const std::string& given_controller,
                          const std::vector<std::string>& overrides) {
  const scene::Scene& scene = config.scene();
  const scene::Study& study = scene.study;
  const std::span conditions(study.condition_texts);
  const std::string replicates =
      scene.sampling.replicates > 1 ? ", " + std::to_string(scene.sampling.replicates) + " replicates" : "";
  Studied studied{
      {"duration", short_text(scene.duration) + " s, in steps of " + short_text(scene.timestep) + " s"},
      {"controller", control_text(scene, given_controller)},
      {"failure", lines(conditions.first(study.failures))},
      {"success", lines(conditions.subspan(study.failures))},
      {"early_stop",
       study.early_stop
           ? "a world is stopped once its outcome is settled, so its metrics and final state are those of that moment"
           : ""},
      {"measured", study.gauges.empty() ? "" : period_text(study.measure_every, scene)},
      {"sampling", scene.sampling.name() + replicates + ", seed " + std::to_string(scene.seed)},
      {"set", lines(overrides)}};
  std::erase_if(studied, [](const auto& entry) { return entry.second.empty(); });
  return studied;
}

Json studied_json(const Studied& studied) {
  Json json = Json::object();
  for (const auto& [heading, text] : studied) json[heading] = text;
  return json;
}

}  // namespace droves::study
