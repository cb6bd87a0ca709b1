#include "study/result_folder.hpp"

#include <algorithm>
#include <limits>
#include <system_error>

#include "base/messages.hpp"
#include "base/pending_file.hpp"
#include "load/resolved.hpp"
#include "study/chunks.hpp"
#include "study/folder_turn.hpp"

namespace droves::study {
namespace {

namespace fs = std::filesystem;

constexpr WorldRange all_worlds{0, std::numeric_limits<std::int64_t>::max() - 1};

bool is_there(const fs::path& file) {
  std::error_code absent;
  return fs::exists(fs::symlink_status(file, absent));
}

fs::path created(fs::path folder) {
  if (folder.empty()) throw InputError("the name of the result folder is empty");
  std::error_code error;
  fs::create_directories(folder, error);
  if (!error) return folder;
  const std::string message = folder.string() + ": cannot be the result folder: " + error.message();
  if (error == std::errc::no_space_on_device) throw std::runtime_error(message);
  throw InputError(message);
}

[[noreturn]] void refuse_in_use(const fs::path& folder) {
  refuse(folder.string(), "another droves is writing to it; wait for that one, or choose another folder");
}

void check_replaceable(const fs::path& file, const Inputs& inputs) {
  std::error_code absent;
  if (fs::is_directory(fs::symlink_status(file, absent))) {
    refuse(file.string(), "is a folder, so results cannot take its name");
  }
  const auto is_it = [&](const InputFile& input) { return fs::equivalent(file, input.path, absent); };
  if (is_it(inputs.config_file) || std::ranges::any_of(inputs.files, is_it)) {
    refuse(file.string(), "is an input of this study, and results would replace it; choose another folder");
  }
}

/// They are the user's to delete, as each is a whole result folder.
void warn_of_replays(const fs::path& folder, const Hooks& hooks) {
  std::vector<std::string> names;
  std::error_code unreadable;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, unreadable)) {
    std::string name = entry.path().filename().string();
    if (name.starts_with(file_name::replay_prefix) && is_there(entry.path() / file_name::manifest)) {
      names.push_back(std::move(name));
    }
  }
  if (names.empty()) return;
  hooks.warn(folder.string() + ": replays of an earlier study are left in it: " + std::ranges::min(names) +
             (names.size() > 1 ? " and " + std::to_string(names.size() - 1) + " more" : ""));
}

std::optional<Manifest> readable_manifest(const fs::path& folder) {
  try {
    return manifest_in(folder);
  } catch (const InputError&) {
    return std::nullopt;
  }
}

/// Those that not every study has.
std::vector<std::string_view> optional_names(const Manifest& manifest) {
  std::vector<std::string_view> names;
  if (!manifest.trajectory_names.empty()) names.push_back(file_name::trajectories);
  if (manifest.is_search()) names.push_back(file_name::lineage);
  return names;
}

}  // namespace

Manifest manifest_in(const fs::path& folder) {
  if (!is_there(folder)) refuse(folder.string(), "there is no such folder");
  if (!is_there(folder / file_name::manifest)) {
    refuse(folder.string(), "has no " + std::string(file_name::manifest) + ", so it is not the folder of a study");
  }
  return read_manifest(folder / file_name::manifest);
}

bool is_finished(const fs::path& folder) { return is_there(folder / file_name::summary); }

fs::path newest_in(const fs::path& folder) {
  return is_there(folder / file_name::next / file_name::manifest) ? folder / file_name::next : folder;
}

ResultFolder::ResultFolder(fs::path path, Manifest wanted, IfUsed if_used, std::optional<WorldRange> shard,
                           const Hooks& hooks)
    : home_(created(std::move(path))), path_(home_), manifest_(std::move(wanted)), lock_(home_) {
  const FolderTurn turn(home_);
  if (!lock_.claim(shard.value_or(all_worlds))) refuse_in_use(home_);
  if (!lock_.works() && !shard)
    hooks.warn(home_.string() + ": its file system has no locks, so let only one study write to it");

  move_home();
  if (needs_next(if_used, shard.has_value())) {
    for (const std::string_view name : result_names(readable_manifest(home_)))
      check_replaceable(home_ / name, manifest_.inputs);
    if (!grows_from_) {
      for (const std::string_view name : {file_name::config, file_name::manifest})
        check_replaceable(home_ / name, manifest_.inputs);
      warn_of_replays(home_, hooks);
    }
    path_ = created(home_ / file_name::next);
    if (const auto begun = readable_manifest(path_); grows_from_ && (!begun || difference(*begun, manifest_)))
      if_used = IfUsed::overwrite;
  }
  if (if_used == IfUsed::grow) if_used = IfUsed::resume;
  const std::optional<Manifest> stored = stored_manifest(if_used);
  const std::vector<std::string_view> names = result_names(stored);
  const auto found = std::ranges::find_if(names, [&](std::string_view name) { return is_there(path_ / name); });
  const bool has_results = found != names.end();
  const bool has_chunks = !ChunkStore::list(path_).empty();
  const std::optional<std::string> cause = stored ? difference(*stored, manifest_) : std::nullopt;

  if (stored && if_used == IfUsed::resume) {
    resume(*stored);
  } else if (stored && shard && !cause && !has_results) {
    join(*stored, if_used, *shard);
  } else if (if_used == IfUsed::overwrite || !(has_results || has_chunks)) {
    warn_of_replays(path_, hooks);  // first, as a warning may be thrown
    start(stored);
  } else if (stored && !is_finished(path_) && !stored->replayed_world) {
    refuse(path_.string(), (cause ? "holds another unfinished study (" + *cause + "); pass"
                                  : "holds an unfinished study; pass --resume to finish it, or") +
                               " --overwrite to start anew");
  } else {
    refuse(path_.string(), "already holds results (" + std::string(has_results ? *found : "chunks") +
                               "); pass --overwrite to replace them, or choose another folder");
  }

  if (!is_there(path_ / file_name::config)) {
    write_whole_file(path_ / file_name::config,
                     scene::folder_line(manifest_.inputs.exact_folder) + manifest_.inputs.config);
  }
}

bool ResultFolder::needs_next(IfUsed if_used, bool is_shard) {
  if (!is_finished(home_)) return false;
  if (if_used == IfUsed::overwrite) return true;
  if (if_used == IfUsed::grow) {
    Manifest finished = manifest_in(home_);
    const auto fail = [&](const std::string& cause) { refuse(home_.string(), "cannot grow: " + cause); };
    if (const auto cause = difference_but_for_worlds(finished, manifest_)) fail(*cause);
    if (finished.worlds > manifest_.worlds)
      fail("it has " + std::to_string(finished.worlds) + " worlds already, which is more than " +
           std::to_string(manifest_.worlds));
    if (finished.worlds == manifest_.worlds) return false;
    grows_from_ = std::move(finished);
    return true;
  }
  const std::optional<Manifest> begun = readable_manifest(home_ / file_name::next);
  return (if_used == IfUsed::resume || is_shard) && begun && !difference(*begun, manifest_);
}

void ResultFolder::move_home() const {
  using namespace file_name;
  const fs::path from = home_ / next;
  if (!is_finished(from)) return;
  fs::remove(home_ / summary);
  const std::optional<Manifest> before = readable_manifest(home_);
  if (const std::optional<Manifest> after = readable_manifest(from); before && after) {
    for (const std::string_view name : optional_names(*before)) {
      if (std::ranges::count(optional_names(*after), name) == 0) fs::remove(home_ / name);
    }
  }
  for (const std::string_view name :
       {worlds, hashes, trajectories, lineage, report, config, file_name::manifest, summary}) {
    if (is_there(from / name)) fs::rename(from / name, home_ / name);
  }
  fs::remove_all(from);
}

void ResultFolder::remove_chunks() const {
  ChunkStore::remove(path_, all_worlds, /*and_folder=*/true);
  // And what a process that was killed left of other files.
  using namespace file_name;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
    for (const std::string_view name :
         {file_name::manifest, config, worlds, hashes, trajectories, lineage, report, summary}) {
      if (PendingFile::is_pending(entry.path().filename().string(), name)) fs::remove(entry.path());
    }
  }
}

std::optional<Manifest> ResultFolder::stored_manifest(IfUsed if_used) const {
  if (!is_there(path_ / file_name::manifest)) return std::nullopt;
  try {
    return manifest_in(path_);
  } catch (const InputError& error) {
    if (if_used == IfUsed::overwrite) return std::nullopt;
    throw InputError(std::string(error.what()) + "; pass --overwrite to start anew, or choose another folder");
  }
}

std::vector<std::string_view> ResultFolder::result_names(const std::optional<Manifest>& stored) const {
  std::vector names{file_name::summary, file_name::worlds, file_name::report, file_name::hashes};
  std::ranges::copy(optional_names(manifest_), std::back_inserter(names));
  if (stored) std::ranges::copy(optional_names(*stored), std::back_inserter(names));
  if (!stored) names.push_back(file_name::config);  // then it is somebody else's
  return names;
}

void ResultFolder::resume(const Manifest& stored) {
  if (const auto cause = difference(stored, manifest_)) {
    refuse(path_.string(),
           "cannot be resumed: " + *cause + ". Run it as before (its config is kept as " +
               (path_ / file_name::config).string() + "), or start anew with --overwrite" +
               (is_finished(path_) && stored.worlds < manifest_.worlds && !difference_but_for_worlds(stored, manifest_)
                    ? ". To add worlds to it, pass --grow"
                    : ""));
  }
  manifest_ = stored;
}

void ResultFolder::join(const Manifest& stored, IfUsed if_used, WorldRange shard) {
  const auto is_own = [&](WorldRange chunk) { return shard.count > 0 && chunk.overlaps(shard); };
  if (std::ranges::any_of(ChunkStore::list(path_), is_own)) {
    if (if_used != IfUsed::overwrite) {
      refuse(path_.string(), "already holds results of this shard; pass --resume to keep them, or --overwrite");
    }
    ChunkStore::remove(path_, shard, /*and_folder=*/false);
  }
  manifest_ = stored;
}

void ResultFolder::start(const std::optional<Manifest>& stored) {
  if (lock_.is_shared()) refuse_in_use(home_);
  std::vector<std::string_view> names = result_names(stored);
  names.insert(names.end(), {file_name::config, file_name::manifest});
  for (const std::string_view name : names) check_replaceable(path_ / name, manifest_.inputs);

  remove_chunks();
  for (const std::string_view name : names) fs::remove(path_ / name);
  write_whole_file(path_ / file_name::manifest, manifest_text(manifest_));
}

}  // namespace droves::study
