#include <csignal>
#include <iomanip>
#include <iostream>
#include <optional>

#include "base/names.hpp"
#include "base/shell.hpp"
#include "bench/report.hpp"
#include "cli/commands.hpp"
#include "cli/notes.hpp"
#include "cli/progress_bar.hpp"
#include "study/ranks.hpp"

namespace droves::cli {
namespace {

volatile std::sig_atomic_t caught_signal = 0;

/// From now on Ctrl-C, or a scheduler's SIGTERM, asks the work to stop. A second one ends the process at once.
void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM}) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    if (action.sa_handler == SIG_IGN) continue;
    action.sa_handler = [](int number) { caught_signal = number; };
    action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
    sigaction(signal, &action, nullptr);
  }
}

/// Lends hooks to a command, and shows what they are told. `advice` follows a failure once the work has started.
study::Outcome attend(const std::function<study::Outcome(const study::Hooks&)>& command, bool quiet,
                      const std::string& device, const std::string& advice, const Program& program) {
  std::optional<ProgressBar> bar;
  study::Hooks hooks = plain_hooks(program);
  hooks.started = [&](const std::string& taken) {
    const bool speaks = !quiet && study::speaks_for_ranks();
    catch_signals();
    if (speaks) note_device(taken, device);
    bar.emplace(speaks);
  };
  hooks.progress = [&](double share) {
    if (caught_signal != 0) throw Interrupted(caught_signal, "interrupted" + advice);
    if (bar) bar->show(share);
  };
  hooks.warn = [&](const std::string& message) {
    if (bar) bar->erase();
    note_warning(message);
  };
  try {
    return command(hooks);
  } catch (const InputError&) {
    throw;
  } catch (const Interrupted&) {
    throw;
  } catch (const std::runtime_error& error) {
    if (!bar) throw;
    throw std::runtime_error(error.what() + advice);
  }
}

std::string resume_command(const Program& program) {
  std::vector<std::string> words = program.arguments;
  std::erase_if(words, [](const std::string& word) { return word == "--overwrite" || word == "--resume"; });
  return "droves " + shell_command(words) + (std::ranges::count(words, "--grow") > 0 ? "" : " --resume");
}

void show_work(const study::Outcome& outcome, double seconds) {
  const std::int64_t kept = outcome.worlds - outcome.simulated;
  const double steps = static_cast<double>(outcome.simulated) * static_cast<double>(outcome.steps);
  if (outcome.simulated == 0) {
    std::cout << "All " << kept << " worlds were already done";
    return;
  }
  std::cout << outcome.simulated << " worlds x " << outcome.steps << " steps in " << std::fixed << std::setprecision(2)
            << seconds << " s (" << bench::rate_text(steps / seconds) << " steps/s)";
  if (kept > 0) std::cout << ", and " << kept << " from before";
}

void show_results(const study::Outcome& outcome, const std::filesystem::path& folder) {
  std::cout << "; results are in " << folder.string() << '\n' << outcome.headline;
  if (!outcome.headline.empty() && !outcome.headline.ends_with('\n')) std::cout << '\n';
}

}  // namespace

study::Hooks plain_hooks(const Program& program) {
  study::Hooks hooks;
  hooks.warn = note_warning;
  hooks.plugins = program.plugins;
  if (!program.plugins.make_controller)
    hooks.needs_python = [&program] { become_python(program, "the controller", "."); };
  return hooks;
}

void run(const study::RunSettings& settings, bool quiet, const Program& program) {
  const std::string advice = "\nThe chunks that were finished are kept. To go on:\n  " + resume_command(program);
  const auto command = [&](const study::Hooks& hooks) { return study::run(settings, hooks); };
  const study::Outcome outcome = attend(command, quiet, settings.options.device, advice, program);
  if (quiet || !study::speaks_for_ranks()) return;
  show_work(outcome, program.since_start.seconds());
  if (!outcome.summary.empty()) return show_results(outcome, settings.folder);
  std::cout << "; this shard is in " << settings.folder.string() << ". Once all are done, `droves merge` joins them.\n";
}

void merge(const study::MergeSettings& settings, bool quiet, const Program& program) {
  const auto command = [&](const study::Hooks& hooks) { return study::merge(settings, hooks); };
  const study::Outcome outcome = attend(command, quiet, "", "", program);
  if (quiet) return;
  std::cout << "Merged " << outcome.worlds << " worlds";
  show_results(outcome, settings.folder);
}

void compare(const study::CompareSettings& settings, bool quiet, const Program& program) {
  const study::Outcome outcome = study::compare(settings, plain_hooks(program));
  if (quiet) return;
  std::cout << "Compared " << outcome.worlds << " worlds";
  show_results(outcome, settings.folder);
}

void replay(const study::ReplaySettings& settings, const std::filesystem::path& video, bool quiet,
            const Program& program) {
  if (!video.empty() && lower_case(video.extension().string()) != ".mp4")
    throw InputError(video.string() + ": the name of a video must end in .mp4");
  if (!video.empty() && !settings.overwrite && std::filesystem::exists(video))
    throw InputError(video.string() + " exists; pass --overwrite to replace it, or name another file");
  const auto command = [&](const study::Hooks& hooks) { return study::replay(settings, hooks); };
  const study::Outcome outcome = attend(command, quiet, settings.device, "", program);
  if (!quiet) {
    std::cout << "World " << settings.world << " ended in the same state as in the study";
    show_results(outcome, settings.folder);
    std::cout << "To watch it:\n  " << shell_command({"droves", "view", settings.folder}) << '\n' << std::flush;
  }
  if (video.empty()) return;
  Program filming = program;
  filming.arguments = {"view", std::filesystem::absolute(settings.folder), "--video=" + video.string(), "--device",
                       settings.device};
  if (settings.overwrite) filming.arguments.emplace_back("--overwrite");
  if (quiet) filming.arguments.emplace_back("--quiet");
  become_python(filming, "the video", "'.[video]'");
}

}  // namespace droves::cli
