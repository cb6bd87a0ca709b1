#include "cli/arguments.hpp"

#include <CLI/CLI.hpp>
#include <charconv>
#include <limits>

#include "base/messages.hpp"
#include "cli/commands.hpp"
#include "droves/simulator.hpp"

namespace droves::cli {
namespace {

/// CLI11's own conversion reads `010` as eight, and lets `-1` wrap around in an unsigned type.
template <class Integer>
Integer whole_number(const std::string& flag, const std::string& text, Integer lowest) {
  Integer value = 0;
  const char* const end = text.data() + text.size();
  const auto [stop, error] = std::from_chars(text.data(), end, value);
  if (error == std::errc{} && stop == end && value >= lowest) return value;
  const std::string range = error == std::errc::result_out_of_range
                                ? "at most " + std::to_string(std::numeric_limits<Integer>::max())
                                : "at least " + std::to_string(lowest);
  throw InputError(flag + " is \"" + text + "\", expected a whole number of " + range);
}

template <class Integer, class Destination>
CLI::Option* add_whole_number(CLI::App& command, const std::string& flag, Destination& destination, Integer lowest,
                              const std::string& help) {
  const auto store = [flag, lowest, &destination](const std::string& text) {
    destination = whole_number(flag, text, lowest);
  };
  return command.add_option_function<std::string>(flag, store, help)->type_name("N");
}

void add_simulation_arguments(CLI::App& command, study::ConfigSource& source, Options& options) {
  const auto store_precision = [&options](const std::string& name) { options.precision = parse_precision(name); };
  command.add_option("CONFIG", source.file, "The YAML file that describes the scene")->required()->type_name("");
  command.add_option("--set", source.overrides, "Change a value of the config; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false);
  add_whole_number<std::uint64_t>(command, "--seed", options.seed, 0, "The random seed (default: the config's)");
  command.add_option("--device", options.device, "auto (default: the GPU if there is one), cpu, cuda or cuda:N")
      ->type_name("NAME");
  command.add_option_function<std::string>("--precision", store_precision, "f32 (default) or f64")->type_name("NAME");
  add_whole_number(command, "--threads", options.threads, 0, "CPU threads (default: all cores, or OMP_NUM_THREADS)");
}

study::Shard parse_shard(const std::string& text) {
  const std::size_t slash = text.find('/');
  if (slash == std::string::npos) throw InputError("--shard is \"" + text + "\", expected I/N, as in 0/4");
  const study::Shard shard{whole_number<std::int64_t>("I in --shard I/N", text.substr(0, slash), 0),
                           whole_number<std::int64_t>("N in --shard I/N", text.substr(slash + 1), 1)};
  if (shard.index < shard.count) return shard;
  throw InputError("--shard is \"" + text + "\", but shards count from 0, so the last is " +
                   std::to_string(shard.count - 1));
}

CLI::Option* add_out(CLI::App& command, std::filesystem::path& folder, bool& quiet, const std::string& help) {
  command.add_flag("--quiet", quiet, "Print only warnings and errors");
  return command.add_option("--out", folder, help)->type_name("DIR");
}

constexpr const char* overwrite_help = "Replace results that the folder already holds";

CLI::App* add_run(CLI::App& app, study::RunSettings& settings, bool& quiet) {
  CLI::App& command =
      *app.add_subcommand("run", "Simulate a config and write worlds.csv, summary.json and report.html");
  add_out(command, settings.folder, quiet, "The folder for the results")->required();
  add_whole_number<std::int64_t>(command, "--worlds", settings.options.worlds, 1,
                                 "The number of worlds (default: the config's)");
  add_simulation_arguments(command, settings.source, settings.options);
  CLI::Option* const overwrite = command.add_flag_callback(
      "--overwrite", [&settings] { settings.if_used = study::IfUsed::overwrite; }, overwrite_help);
  command
      .add_flag_callback(
          "--resume", [&settings] { settings.if_used = study::IfUsed::resume; },
          "Finish the study that the folder holds, or start it if there is none")
      ->excludes(overwrite);
  command
      .add_flag_callback(
          "--grow", [&settings] { settings.if_used = study::IfUsed::grow; },
          "As --resume, but also add worlds to a finished study, up to --worlds")
      ->excludes(overwrite);
  CLI::Option* const until =
      command
          .add_option_function<std::string>(
              "--until",
              [&settings](const std::string& text) { settings.until = study::Precise::parse(text, "--until"); },
              "Add worlds until the failure rate's interval is so narrow: 0.01, or 20% of the rate")
          ->type_name("WIDTH");
  add_whole_number<std::int64_t>(command, "--most-worlds", settings.most_worlds, 1,
                                 "Where --until gives up (default: " + std::to_string(settings.most_worlds) + ")")
      ->needs(until);
  add_whole_number<std::int64_t>(command, "--chunk", settings.chunk, 1,
                                 "Worlds that are simulated and saved at a time (default: sized to the device)");
  command
      .add_option_function<std::string>(
          "--shard", [&settings](const std::string& text) { settings.shard = parse_shard(text); },
          "Do only part I of N, counted from 0, for `droves merge`")
      ->type_name("I/N");
  return &command;
}

CLI::App* add_merge(CLI::App& app, study::MergeSettings& settings, bool& quiet) {
  CLI::App& command = *app.add_subcommand("merge", "Make the results of a study from its shards");
  command.add_option("DIR", settings.shards, "The folders of the shards, or the one that they share")
      ->required()
      ->type_name("");
  const CLI::Option* const out =
      add_out(command, settings.folder, quiet, "The folder for the results (default: the only DIR)");
  command.add_flag("--overwrite", settings.overwrite, overwrite_help);
  add_whole_number(command, "--threads", settings.threads, 0, "CPU threads (default: all cores, or OMP_NUM_THREADS)");
  command.callback([&settings, out] {
    if (out->count() > 0) return;
    if (settings.shards.size() > 1) throw InputError("several folders need --out, the folder for the results");
    settings.folder = settings.shards.front();
  });
  return &command;
}

CLI::App* add_compare(CLI::App& app, study::CompareSettings& settings, bool& quiet) {
  CLI::App& command = *app.add_subcommand("compare", "Hold two studies on the same draws against each other");
  command.add_option("DIR_A", settings.a, "The folder of a finished study")->required()->type_name("");
  command.add_option("DIR_B", settings.b, "That of the other; a difference is B less A")->required()->type_name("");
  add_out(command, settings.folder, quiet, "The folder for summary.json, report.html and differences.csv")->required();
  command.add_flag("--overwrite", settings.overwrite, overwrite_help);
  add_whole_number(command, "--threads", settings.threads, 0, "CPU threads (default: all cores, or OMP_NUM_THREADS)");
  return &command;
}

CLI::App* add_replay(CLI::App& app, study::ReplaySettings& settings, std::filesystem::path& video, bool& quiet) {
  CLI::App& command = *app.add_subcommand("replay", "Simulate one world of a study again, and record every step");
  command.add_option("DIR", settings.run, "The folder of a finished study")->required()->type_name("");
  add_whole_number<std::int64_t>(command, "--world", settings.world, 0, "Its index in worlds.csv")->required();
  add_out(command, settings.folder, quiet, "The folder for its results and its trajectory")->required();
  command.add_flag("--overwrite", settings.overwrite, overwrite_help);
  command.add_option("--device", settings.device, "auto (default: the study's kind), cpu, cuda or cuda:N")
      ->type_name("NAME");
  command.add_option("--video", video, "Also film it, into this new file")->type_name("FILE.mp4");
  return &command;
}

void add_scaling_arguments(CLI::App& command, BenchArguments& arguments) {
  CLI::Option* const scaling =
      command.add_flag("--scaling", arguments.scaling, "Measure the speed-up over threads, ranks and batch sizes");
  command.add_option("--over", arguments.over, "Only some of threads,ranks,batch")
      ->delimiter(',')
      ->check(CLI::IsMember({"threads", "ranks", "batch"}).description(""))
      ->type_name("LIST")
      ->allow_extra_args(false)
      ->needs(scaling);
  add_whole_number(command, "--seconds", arguments.seconds, 1,
                   "Size the batches to take about so long in all (default: " + std::to_string(arguments.seconds) + ")")
      ->needs(scaling);
  command.add_option("--launcher", arguments.launcher, "Starts ranks when it is given -n N (default: mpirun)")
      ->type_name("COMMAND")
      ->needs(scaling);
  command.add_flag("--as-rank", arguments.as_rank)->group("")->needs(scaling);
}

CLI::App* add_bench(CLI::App& app, BenchArguments& arguments) {
  CLI::App& command = *app.add_subcommand("bench", "Measure how many physics steps a second a config makes");
  const auto store_counts = [&arguments](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      arguments.world_counts.push_back(whole_number<std::int64_t>("--worlds", text, 1));
    }
  };
  command
      .add_option_function<std::vector<std::string>>("--worlds", store_counts,
                                                     "A number of worlds; may be repeated (default: the config's)")
      ->type_name("N")
      ->allow_extra_args(false);
  add_simulation_arguments(command, arguments.source, arguments.options);
  add_whole_number(command, "--repeats", arguments.repeats, 1,
                   "Timed runs after the warm-up (default: 5; with --scaling, 1)");
  command.add_flag("--json", arguments.json, "Print JSON instead of a table");
  add_scaling_arguments(command, arguments);
  return &command;
}

void add_choice(CLI::App& command, const std::string& flag, std::optional<std::string>& destination,
                const std::vector<std::string>& choices, const std::string& help) {
  const auto store = [=, &destination](const std::string& text) {
    if (std::ranges::count(choices, text) == 0)
      throw InputError(flag + " is \"" + text + "\", expected " + join(choices, "or"));
    destination = text;
  };
  std::string form;
  for (const std::string& choice : choices) form += (form.empty() ? "" : "|") + choice;
  command.add_option_function<std::string>(flag, store, help)->type_name(form);
}

template <class Map>
void add_pairs(CLI::App& command, const std::string& flag, const std::string& form, Map& pairs,
               const std::string& help) {
  const auto store = [=, &pairs](const std::vector<std::string>& texts) {
    for (const std::string& text : texts) {
      const std::size_t equals = text.find('=');
      if (equals == 0 || equals == std::string::npos || equals + 1 == text.size())
        throw InputError((flag + " is \"").append(text).append("\", expected ").append(form));
      pairs[text.substr(0, equals)] = text.substr(equals + 1);
    }
  };
  command.add_option_function<std::vector<std::string>>(flag, store, help + "; may be repeated")
      ->type_name(form)
      ->allow_extra_args(false);
}

void add_model_options(CLI::App& command, ModelOptions& options) {
  add_choice(command, "--base", options.base, {"floating", "fixed"}, "Whether the root link is free to move");
  add_choice(command, "--meshes", options.meshes, {"auto", "hull", "parts", "skip"},
             "What becomes of collision meshes (default: auto, or skip with a warning if they cannot be loaded)");
  add_pairs(command, "--package", "NAME=DIR", options.packages, "The folder of package://NAME");
  add_pairs(command, "--argument", "NAME=VALUE", options.arguments, "An argument of a xacro file");
  command.add_option("--without", options.without, "A feature of an MJCF to go on without; may be repeated")
      ->type_name("FEATURE")
      ->allow_extra_args(false);
}

CLI::App* add_convert(CLI::App& app, InitArguments& arguments) {
  CLI::App& command = *app.add_subcommand("convert", "Write a config and its models as files that load without Python");
  command.add_option("FILE", arguments.model.file, "A config, or a URDF, xacro or MJCF file")
      ->required()
      ->type_name("");
  command.add_option("--out", arguments.out, "The folder for config.yaml and its files")->required()->type_name("DIR");
  add_model_options(command, arguments.model.options);
  command.add_flag("--overwrite", arguments.overwrite, "Replace files of those names");
  return &command;
}

CLI::App* add_inspect(CLI::App& app, InspectArguments& arguments) {
  CLI::App& command = *app.add_subcommand("inspect", "Show how a robot loads: tree, masses, limits, shapes, warnings");
  command.add_option("FILE", arguments.model.file, "A URDF, xacro or MJCF file, or a config")
      ->required()
      ->type_name("");
  add_model_options(command, arguments.model.options);
  command.add_flag("--json", arguments.json, "Print JSON instead of tables");
  return &command;
}

CLI::App* add_init(CLI::App& app, InitArguments& arguments) {
  CLI::App& command = *app.add_subcommand("init", "Write a first config for a robot");
  command.add_option("MODEL", arguments.model.file, "A URDF, xacro or MJCF file")->required()->type_name("");
  command.add_option("--out", arguments.out, "The file to write, or - to print it (default: NAME.yaml for NAME.urdf)")
      ->type_name("FILE");
  add_model_options(command, arguments.model.options);
  command.add_flag("--overwrite", arguments.overwrite, "Replace the file if it exists");
  return &command;
}

CLI::App* add_examples(CLI::App& app, ExamplesArguments& arguments) {
  CLI::App& command = *app.add_subcommand("examples", "Write the example configs, robots and programs to a folder");
  command.add_option("DIR", arguments.folder, "Gets configs, models and tools (default: the working folder)")
      ->type_name("");
  command.add_flag("--overwrite", arguments.overwrite, "Replace files of those names that differ");
  return &command;
}

CLI::App* add_info(CLI::App& app, bool& json) {
  CLI::App& command =
      *app.add_subcommand("info", "Show the version, the build and the devices, and why a GPU cannot be used");
  command.add_flag("--json", json, "Print JSON instead of a table");
  return &command;
}

}  // namespace

void dispatch(const Program& program) {
  const std::vector<std::string>& words = program.arguments;
  if (!words.empty() && words.front() == "view") become_python(program, "the viewer", "'.[view]'");
  if (!words.empty() && words.front() == "train") become_python(program, "training", "'.[train]'");
  if (!words.empty() && words.front() == "fit") become_python(program, "fitting", "'.[fit]'");

  CLI::App app("Simulates thousands of rigid-body worlds at once, on a GPU or the CPU.", "droves");
  app.set_version_flag("--version", "droves " + version());
  app.require_subcommand(0, 1);
  bool quiet = false;
  study::RunSettings run_settings;
  study::ReplaySettings replay_settings;
  std::filesystem::path video;
  study::MergeSettings merge_settings;
  study::CompareSettings compare_settings;
  BenchArguments bench_arguments;
  InspectArguments inspect_arguments;
  InitArguments init_arguments;
  InitArguments convert_arguments;
  ExamplesArguments examples_arguments;
  bool info_as_json = false;
  const CLI::App* const run_command = add_run(app, run_settings, quiet);
  const CLI::App* const replay_command = add_replay(app, replay_settings, video, quiet);
  const CLI::App* const compare_command = add_compare(app, compare_settings, quiet);
  const CLI::App* const merge_command = add_merge(app, merge_settings, quiet);
  const CLI::App* const bench_command = add_bench(app, bench_arguments);
  const CLI::App* const inspect_command = add_inspect(app, inspect_arguments);
  const CLI::App* const init_command = add_init(app, init_arguments);
  const CLI::App* const convert_command = add_convert(app, convert_arguments);
  const CLI::App* const examples_command = add_examples(app, examples_arguments);
  const CLI::App* const info_command = add_info(app, info_as_json);
  app.add_subcommand("fit", "Find the numbers with which a model follows a recording of the real thing");
  app.add_subcommand("train", "Train a policy for a task, or a gait for a legged robot");
  app.add_subcommand("view", "Show a config, a recorded trajectory or a policy in the browser");

  try {
    app.parse(std::vector(words.rbegin(), words.rend()));
  } catch (const CLI::Success& help_or_version) {
    app.exit(help_or_version);
    return;
  } catch (const CLI::ParseError& error) {
    throw InputError(std::string(error.what()) + "\nRun with --help for the usage.");
  }

  if (run_command->parsed()) return run(run_settings, quiet, program);
  if (replay_command->parsed()) return replay(replay_settings, video, quiet, program);
  if (compare_command->parsed()) return compare(compare_settings, quiet, program);
  if (merge_command->parsed()) return merge(merge_settings, quiet, program);
  if (bench_command->parsed()) return bench(bench_arguments, program);
  if (inspect_command->parsed()) return inspect(inspect_arguments);
  if (init_command->parsed()) return init(init_arguments);
  if (convert_command->parsed()) return convert(convert_arguments);
  if (examples_command->parsed()) return examples(examples_arguments);
  if (info_command->parsed()) return info(info_as_json);
  throw InputError("no command was given\n\n" + app.help());
}

}  // namespace droves::cli
