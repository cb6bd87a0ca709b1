#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "droves/simulator.hpp"

namespace droves {

/// A simulator with the `task` of its config: actions in; observations, rewards and resets out, all on its device.
/// The arrays are views that each step overwrites. Bad arguments throw InputError. Threads that share it take turns.
class Env {
 public:
  /// Fills the array of a `custom` term: (worlds) of u8 for a termination, (worlds) for a reward and (worlds, size) for
  /// an observation or a command. An action is given its (worlds, size), and an event (worlds) of u8 that say which
  /// worlds were reset. On a GPU it must queue its work on the current stream.
  using Term = std::function<void(const Array& values)>;

  /// Of the reference motion, on the host, with a row for each action. The columns are the robot's own of `q` and `v`.
  struct Clip {
    std::string name;
    Array q, v;
  };

  /// All worlds are in their first episode. Custom terms have no part in it until the next reset or step.
  explicit Env(const Config& config, const Options& options = {});
  Env(Env&&) noexcept;
  Env& operator=(Env&&) noexcept;
  Env(const Env&) = delete;
  Env& operator=(const Env&) = delete;
  ~Env();

  /// Its resets and saved states include the task's.
  [[nodiscard]] Simulator& simulator();

  [[nodiscard]] int action_size() const;
  [[nodiscard]] double step_duration() const;  ///< of one action [s]
  [[nodiscard]] int max_episode_steps() const;
  [[nodiscard]] std::vector<std::string> group_names() const;
  [[nodiscard]] std::vector<std::string> command_names() const;
  [[nodiscard]] std::vector<std::string> reward_names() const;
  [[nodiscard]] std::vector<std::string> termination_names() const;
  [[nodiscard]] std::vector<std::string> custom_names() const;
  [[nodiscard]] std::vector<Clip> clips() const;
  /// JSON with all that it takes to run a policy elsewhere: joint order, gains, scales and the observations' layout.
  [[nodiscard]] std::string describe() const;

  /// Every custom term needs one before the first step.
  void set_term(std::string_view name, Term term);
  /// Changes numbers under `task` and `randomize`, such as weights and ranges, with overrides as for Config. It cannot
  /// change what terms and draws there are.
  void change(const std::vector<std::string>& overrides);

  /// Applies (worlds, action_size) of actions and steps. Then come terminations, rewards, the reset of the worlds that
  /// are done, and observations. Actions on the host are copied to a GPU.
  void step(const Array& actions);
  /// Starts a new episode in all worlds, or in those where `mask`, as for Simulator::reset, is not zero.
  void reset();
  void reset(const Array& mask);
  /// Starts all worlds anew, as if they had been made with this seed.
  void reseed(std::uint64_t seed);
  /// Renews the sensors and the newest observations, after the state or the commands were written.
  void observe();

  [[nodiscard]] Array observations(std::string_view group) const;  ///< (worlds, size)
  /// The same from before the reset. Only the rows of worlds that are done mean anything.
  [[nodiscard]] Array final_observations(std::string_view group) const;
  [[nodiscard]] Array reward() const;      ///< (worlds)
  [[nodiscard]] Array terminated() const;  ///< (worlds) of u8: a termination held, or the world failed
  [[nodiscard]] Array truncated() const;   ///< (worlds) of u8: it ran out of time, and is not terminated
  [[nodiscard]] Array done() const;        ///< (worlds) of u8: either
  [[nodiscard]] Array failure() const;     ///< (worlds) of u32: the status that the step left, before the reset

  [[nodiscard]] Array reward_terms() const;        ///< (worlds, rewards): each one's part of `reward`
  [[nodiscard]] Array termination_terms() const;   ///< (worlds, terminations) of u8
  [[nodiscard]] Array last_returns() const;        ///< (worlds, rewards): their sums over the last finished episode
  [[nodiscard]] Array last_episode_steps() const;  ///< (worlds) of u32: its length
  [[nodiscard]] Array last_successes() const;      ///< (worlds) of u32: the goals that it reached, or 1 for a motion
  [[nodiscard]] Array random() const;  ///< (worlds, task.random): uniform in (0, 1), and new for each action

  // Writable.
  [[nodiscard]] Array commands() const;       ///< (worlds, commands); they hold until they are next drawn
  [[nodiscard]] Array episode_steps() const;  ///< (worlds) of u32: counts towards the time-out
  [[nodiscard]] Array terrain_level() const;  ///< (worlds) of u32: under a curriculum, where the next reset puts it

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace droves
