#pragma once

#include <filesystem>
#include <string>

#include "config/shapes.hpp"
#include "config/value.hpp"
#include "formats/robot_file.hpp"
#include "scene/scene.hpp"

// The readers of a config's parts, in the order in which they run.
namespace droves::scene {

/// Checks the top-level keys, and reads those that have no reader below.
void read_settings(const Value& config, Scene& scene);
/// A file of heights is relative to `folder`.
void read_terrain(const Value& terrain, const std::filesystem::path& folder, Scene& scene);

/// Reads `robots` and `objects`, with the functions that follow.
void read_trees(const Value& config, const std::filesystem::path& folder, Scene& scene);
/// Appends one entry of `robots`. It `can_touch` something if the scene has a ground, or more than this robot.
void read_robot(const Value& entry, bool can_touch, Assets& assets, Scene& scene);
/// Appends a tree from a file, and applies an entry's keys to it.
void add_described_tree(const Value& entry, const RobotFile& file, RobotDescription described, bool can_touch,
                        Assets& assets, Scene& scene);
/// Applies an entry's `joints` to the newest robot.
void read_joints(const Value& entry, Scene& scene);
/// Applies an entry's `links`, surface and shape options to the newest robot, whose file gave its links these `shapes`.
void read_links(const Value& entry, std::vector<ShapeSources> shapes, MeshLocator in_file, bool can_touch,
                Assets& assets, Scene& scene);
/// The name that an entry of `robots` takes from its file; empty if it has none.
std::string default_robot_name(const Value& entry, const Value& config, const std::filesystem::path& folder);
/// Makes the newest robot a part of an earlier one's tree.
void attach_newest_robot(const Value& attach, Scene& scene);
/// Closes the `loops` of the robot with this name.
void read_loops(const Value& list, const std::string& robot, Scene& scene);

/// Appends one entry of `objects`.
void read_object(const Value& entry, Assets& assets, Scene& scene);
/// The same for one that is a body of an MJCF file.
void read_object_of_file(const Value& entry, Assets& assets, Scene& scene);

void read_collisions(const Value& collisions, Scene& scene);
void read_sensors(const Value& list, Scene& scene);

/// The CSV file that `name` gives, without the columns that match a pattern under `ignore`, which may be null.
CsvTable read_table_file(const Value& name, const Value* ignore, const std::filesystem::path& folder,
                         bool with_gaps = false);
void read_control(const Value& control, const std::filesystem::path& folder, Scene& scene);
/// Reads `sampling` and the file of `samples`.
void read_sampling(const Value& config, const std::filesystem::path& folder, Scene& scene);

/// Only checks `train`, whose defaults and meaning are those of the Python package.
void check_training(const Value& train);

/// Checks the form of `fit`, and opens no file.
void check_fit(const Value& fit);
/// Turns a finished scene into the one that `droves fit` simulates: its bodies alone, with the numbers to vary as one
/// parameter, and with the recordings read.
void make_for_fit(Scene& scene);

/// Gives each object with variants the draw that picks one, at start-up.
void add_variant_draws(Scene& scene);
/// Adds the draw that picks a tile, if the terrain has several and there is none yet.
void add_tile_draw(Scene& scene);
/// Fills in the draws of an otherwise finished scene.
void read_randomize(const Value& randomize, Scene& scene);
/// Gives the draws that it names their blends.
void read_correlations(const Value& list, Scene& scene);
/// Makes the samples' rows and the grids the axes of one table of cases, of which the earlier ones turn faster.
void arrange_cases(const Value& config, Scene& scene);
void read_parameters(const Value& parameters, Scene& scene);
/// Lets users write the pose of each mocap body, as `NAME.position` and `NAME.orientation`.
void add_mocap_parameters(Scene& scene);

}  // namespace droves::scene
