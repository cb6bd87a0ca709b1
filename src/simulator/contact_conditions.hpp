#pragma once

#include "scene/scene.hpp"

namespace droves {

/// Throws InputError if a condition of the scene's study is about contacts that its model can never have.
void expect_possible_contacts(const scene::Scene& scene);

}  // namespace droves
