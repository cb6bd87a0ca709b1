#pragma once

#include <array>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "droves/array.hpp"
#include "droves/config.hpp"

namespace droves {

struct RendererSettings {
  int width = 640, height = 480;
  bool visuals = true;  ///< otherwise it draws the collision shapes, and opens no file
  std::string device = "auto";
  int threads = 0;  ///< of the CPU; 0 leaves the choice to OpenMP
};

/// A ball around what is worth looking at.
struct Subject {
  std::array<double, 3> centre{};
  double radius = 0;
};

/// Makes pictures of a scene for people, in colour and with a shadow, from link poses alone. Throws InputError.
class Renderer {
 public:
  explicit Renderer(const Config& config, const RendererSettings& settings = {});
  Renderer(Renderer&&) noexcept;
  Renderer& operator=(Renderer&&) noexcept;
  Renderer(const Renderer&) = delete;
  Renderer& operator=(const Renderer&) = delete;
  ~Renderer();

  /// The robots, with the free objects near any that is fixed; or else the objects. `poses` is one world's part of
  /// Simulator::link_poses, and `samples` its row of Simulator::samples.
  [[nodiscard]] Subject subject(std::span<const double> poses, std::span<const double> samples);
  /// (subjects, height, width, 3) on the host: one world at several instants, each with its `poses`.
  [[nodiscard]] Array render(std::span<const double> poses, std::span<const double> samples,
                             std::span<const Subject> subjects);

  /// Of visuals that cannot be read.
  [[nodiscard]] const std::vector<std::string>& warnings() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace droves
