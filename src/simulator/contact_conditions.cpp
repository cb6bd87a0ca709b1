#include "simulator/contact_conditions.hpp"

#include "base/messages.hpp"
#include "model/compile.hpp"

namespace droves {

void expect_possible_contacts(const scene::Scene& scene) {
  const scene::Task& task = scene.study.task;
  std::optional<model::FlatModel<float>> flat;
  const auto is_possible = [&](const kernels::Item& item) {
    const auto [kind, link, part, other] = item.value;
    if (kind != kernels::SignalKind::touching && kind != kernels::SignalKind::contact_force) return true;
    if (!flat) flat = model::compile<float>(scene, 1);
    const auto is_moving_shape = [&, link = link](const kernels::ShapeInfo& shape) {
      return shape.link == link && flat->bodies[shape.body].depth > 0;
    };
    if (scene.ground && other < 0 && std::ranges::any_of(flat->shapes, is_moving_shape)) return true;
    return std::ranges::any_of(flat->all_pairs(), [&, link = link, other = other](kernels::ShapePair pair) {
      const int a = flat->shapes[pair.a].link;
      const int b = flat->shapes[pair.b].link;
      return (a == link || b == link) && (other == kernels::anything || other == (a == link ? b : a));
    });
  };
  for (int c = 0; c < task.settings.terminations; ++c) {
    const kernels::Term& term = task.terms[c];
    if (std::ranges::any_of(std::span(task.items).subspan(term.first_item + 1, term.items - 1), is_possible)) continue;
    refuse(
        scene.study.condition_places[c],
        quote(task.termination_names[c]) +
            " is about a contact that can never happen, as nothing collides with its links in that way; see `ground`, "
            "`self_collision` and `collisions`");
  }
}

}  // namespace droves
