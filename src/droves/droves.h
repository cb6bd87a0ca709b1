// The C API of droves, in C99. docs/embedding.md is its manual, and the C++ headers beside it have the details.
//
// - A function that can fail returns a DrovesResult. If it fails, a handle that it was to make is null.
// - A pointer may be null only where a comment says so.
// - Strings and views that the library returns live as long as the handle that they came from.
// - Threads that share a simulator take turns, one call at a time. An environment and its simulator count as one.
// - Structs that begin with `size` can grow. Start one as `DrovesOptions options = {.size = sizeof options};`.
#ifndef DROVES_DROVES_H
#define DROVES_DROVES_H

#include <stddef.h>
#include <stdint.h>

/// Rises only when compiled programs would break; it is the number in the library's soname.
#define DROVES_ABI_VERSION 1
#define DROVES_MAX_RANK 6

#ifdef __cplusplus
extern "C" {
#endif
// NOLINTBEGIN(modernize-use-using): this is C

// Results

typedef int32_t DrovesResult;
enum {
  DROVES_OK = 0,
  DROVES_FAILURE = 1,     ///< anything but bad input, such as a full disk or a fault of the GPU
  DROVES_INPUT_ERROR = 2  ///< a config, a file or an argument cannot be used
};

/// The message of this thread's last failed call, or "". It lives until the next call on this thread fails.
const char* droves_last_error(void);
/// The DROVES_ABI_VERSION of the library that was loaded.
int32_t droves_abi_version(void);
/// The library's version, as `major.minor.patch`.
const char* droves_version(void);

typedef struct DrovesStrings {
  const char* const* items;
  size_t count;
} DrovesStrings;

// Devices and arrays

enum { DROVES_DEVICE_CPU = 0, DROVES_DEVICE_CUDA = 1 };
typedef struct DrovesDevice {
  int32_t kind;   ///< DROVES_DEVICE_*
  int32_t index;  ///< the CUDA device's number
} DrovesDevice;

/// Chooses the `cudaStream_t` on which this thread queues all later work for a GPU. Null is CUDA's default stream. The
/// stream must live for as long as it is chosen. It has no effect for the CPU.
DrovesResult droves_set_stream(DrovesDevice device, void* stream);
DrovesResult droves_current_stream(DrovesDevice device, void** stream);

/// DROVES_U8 is a flag, and DROVES_BYTE a level of colour.
enum { DROVES_F32 = 0, DROVES_F64 = 1, DROVES_U32 = 2, DROVES_U8 = 3, DROVES_I32 = 4, DROVES_BYTE = 5 };
/// Describes a dense row-major array, and owns nothing. One that you pass may be a view or your own memory, on the host
/// or on the simulator's device. Memory on a GPU must outlive the work that is queued on it.
typedef struct DrovesArray {
  void* data;  ///< a host pointer or a CUDA device pointer, as `device` says
  DrovesDevice device;
  int32_t type;  ///< one of the constants above
  int32_t rank;  ///< the number of axes
  int64_t shape[DROVES_MAX_RANK];
} DrovesArray;

/// Converts all `count` values of an array and copies them to the host. Waits for the work that writes them.
DrovesResult droves_read(const DrovesArray* array, double* values, size_t count);
/// Overwrites all `count` values of an array from the host.
DrovesResult droves_write(const DrovesArray* array, const double* values, size_t count);
/// Overwrites an array with one of the same type and shape, from any device.
DrovesResult droves_copy(const DrovesArray* to, const DrovesArray* from);

// Configs

/// A checked config with the robots that it names. What is made from it may outlive it.
typedef struct DrovesConfig DrovesConfig;

/// `overrides` is null, or a list of `KEY=VALUE` as for `--set` that ends with a null.
DrovesResult droves_config_from_file(const char* file, const char* const* overrides, DrovesConfig** config);
/// From YAML or JSON text. The paths in it are relative to `folder`, or to the working folder if that is null.
DrovesResult droves_config_from_text(const char* text, const char* folder, const char* const* overrides,
                                     DrovesConfig** config);
/// Like every `destroy`, it accepts null.
void droves_config_destroy(DrovesConfig* config);
/// What was accepted with a doubt.
DrovesResult droves_config_warnings(const DrovesConfig* config, DrovesStrings* warnings);

// Simulators

/// A batch of independent worlds. On a GPU, calls queue their work on the current stream and return at once.
typedef struct DrovesSimulator DrovesSimulator;

/// Zero is the default of every field but `size`.
typedef struct DrovesOptions {
  size_t size;
  int64_t worlds;        ///< 0: the config's
  const uint64_t* seed;  ///< null: the config's
  const char* device;    ///< `auto` or null, `cpu`, `cuda` or `cuda:N`
  int32_t precision;     ///< DROVES_F32 or DROVES_F64
  int32_t threads;       ///< CPU threads; 0 leaves the choice to OpenMP
  int64_t first_world;   ///< the index that keys the first world's random numbers, to run part of a batch
} DrovesOptions;

/// `options` may be null.
DrovesResult droves_simulator_create(const DrovesConfig* config, const DrovesOptions* options,
                                     DrovesSimulator** simulator);
void droves_simulator_destroy(DrovesSimulator* simulator);

typedef struct DrovesInfo {
  size_t size;
  int64_t worlds;
  uint64_t seed;
  double timestep;         ///< [s]
  double duration;         ///< [s]
  int32_t control_period;  ///< steps between two actions of the config's `control`
  int32_t precision;       ///< DROVES_F32 or DROVES_F64: the type of all arrays of real numbers
  DrovesDevice device;
  const char* device_name;  ///< for people
} DrovesInfo;

/// Fills all but `size`, which you set.
DrovesResult droves_info(const DrovesSimulator* simulator, DrovesInfo* info);

enum {
  DROVES_JOINT_NAMES = 0,
  DROVES_LINK_NAMES = 1,
  DROVES_FREE_BODY_NAMES = 2,
  DROVES_SENSOR_NAMES = 3,
  DROVES_SAMPLE_NAMES = 4,
  DROVES_PARAMETER_NAMES = 5
};
DrovesResult droves_names(DrovesSimulator* simulator, int32_t list, DrovesStrings* names);

/// A joint with one degree of freedom. Limits are the nominal ones, and infinite where there is none.
typedef struct DrovesJoint {
  int64_t q_index;
  int64_t v_index;
  int64_t target_index;   ///< its column in the targets and forces
  double lower;           ///< [rad or m]
  double upper;           ///< [rad or m]
  double effort;          ///< [N m or N]
  double velocity_limit;  ///< [rad/s or m/s]
} DrovesJoint;

/// A floating base or an object: 7 entries of q and 6 of v.
typedef struct DrovesFreeBody {
  int64_t q_index;
  int64_t v_index;
} DrovesFreeBody;

/// Joints and links may be written `robot/name`. A free body has the name of its robot or object.
DrovesResult droves_joint(const DrovesSimulator* simulator, const char* name, DrovesJoint* joint);
DrovesResult droves_link_index(const DrovesSimulator* simulator, const char* name, int64_t* index);
DrovesResult droves_free_body(const DrovesSimulator* simulator, const char* name, DrovesFreeBody* body);

enum {
  DROVES_Q = 0,                ///< (worlds, nq)
  DROVES_V = 1,                ///< (worlds, nv)
  DROVES_TARGET = 2,           ///< (worlds, joints): the drives' position targets
  DROVES_VELOCITY_TARGET = 3,  ///< (worlds, joints)
  DROVES_FORCE = 4,            ///< (worlds, joints): added joint torques or forces
  DROVES_EXTERNAL_FORCE = 5,   ///< (worlds, links, 6): a force at each link's origin, then a torque, in world axes
  DROVES_STATUS = 6,           ///< (worlds) of u32: 0, or DROVES_STATUS_* bits
  DROVES_RESIDUAL = 7,         ///< (worlds), for reading: the solver's largest error in the last step [m/s or rad/s]
  DROVES_SAMPLES = 8,          ///< (worlds, samples), for reading: what `randomize` drew
  DROVES_UNSETTLED_STEPS = 9   ///< (worlds) of u32, for reading: the episode's steps that the solver did not finish
};
enum {
  DROVES_STATUS_BAD_STATE = 1,
  DROVES_STATUS_BAD_COMMAND = 2,
  DROVES_STATUS_DIVERGED = 4,
  DROVES_STATUS_CROWDED = 8,
  DROVES_STATUS_BAD_PARAMETER = 16
};

/// A view of a live array, such as DROVES_Q. Its address never changes.
DrovesResult droves_view(DrovesSimulator* simulator, int32_t array, DrovesArray* view);
/// A view, for reading, of a sensor's readings after the last step or reset.
DrovesResult droves_sensor(const DrovesSimulator* simulator, const char* name, DrovesArray* view);
/// Views, for reading, of a camera's matrices, (worlds, 3, 3), and of the poses of its images, (worlds, 7).
DrovesResult droves_intrinsics(const DrovesSimulator* simulator, const char* camera, DrovesArray* view);
DrovesResult droves_camera_pose(const DrovesSimulator* simulator, const char* camera, DrovesArray* view);
/// Has every camera take an image of the state as it is now, without a step.
DrovesResult droves_render(DrovesSimulator* simulator);
/// A writable view, (worlds, columns), of an entry of the config's `parameters`. What is written outlasts resets.
DrovesResult droves_parameter(const DrovesSimulator* simulator, const char* name, DrovesArray* view);
/// The full path of each of its columns.
DrovesResult droves_parameter_columns(DrovesSimulator* simulator, const char* name, DrovesStrings* columns);

/// Advances all worlds, with targets and forces as they stand.
DrovesResult droves_step(DrovesSimulator* simulator, int32_t steps);
/// The same, but the config's `control` sets the targets.
DrovesResult droves_step_with_control(DrovesSimulator* simulator, int32_t steps);
/// Starts a new episode in the worlds where `mask`, (worlds) of u8, is not zero, or in all if it is null.
DrovesResult droves_reset(DrovesSimulator* simulator, const DrovesArray* mask);
/// Starts all worlds in their first episode, as if they had been made with this seed.
DrovesResult droves_reseed(DrovesSimulator* simulator, uint64_t seed);
/// Waits for the work on the current stream.
DrovesResult droves_synchronize(const DrovesSimulator* simulator);

/// Fills (worlds, links, 7) with each link's origin and its quaternion `x y z w`.
DrovesResult droves_link_poses(DrovesSimulator* simulator, const DrovesArray* out);
/// Fills (worlds, links, 3) with the net contact force on each link in the last step [N], in world axes.
DrovesResult droves_contact_forces(DrovesSimulator* simulator, const DrovesArray* out);

enum { DROVES_ROLLOUT_TARGET = 0, DROVES_ROLLOUT_VELOCITY_TARGET = 1, DROVES_ROLLOUT_FORCE = 2 };
/// Zero is the default of every field but `size`.
typedef struct DrovesRollout {
  size_t size;
  int32_t steps_per_action;  ///< 0: one
  int32_t command;           ///< DROVES_ROLLOUT_*: what the actions are
  const DrovesArray* q;      ///< null, or (worlds, actions, nq) that gets the state after each action
  const DrovesArray* v;      ///< null, or (worlds, actions, nv)
} DrovesRollout;

/// Takes a sequence of (worlds, actions, joints) in one launch. `how` may be null.
DrovesResult droves_rollout(DrovesSimulator* simulator, const DrovesArray* actions, const DrovesRollout* how);

// Saved states

/// All that decides the future of some worlds. It may outlive its simulator.
typedef struct DrovesState DrovesState;

/// Saves the `count` worlds that are listed, each once, or all if `worlds` is null and `count` is 0.
DrovesResult droves_save(DrovesSimulator* simulator, const int64_t* worlds, size_t count, DrovesState** state);
/// The same into the memory of an earlier state of as many worlds.
DrovesResult droves_save_into(DrovesSimulator* simulator, const int64_t* worlds, size_t count, DrovesState* state);
/// Restores worlds, listed as for droves_save. The state has a world for each of them, or one for all.
DrovesResult droves_restore(DrovesSimulator* simulator, const DrovesState* state, const int64_t* worlds, size_t count);
/// Restores the worlds of a mask, as for droves_reset. The state is of all worlds, or of one.
DrovesResult droves_restore_masked(DrovesSimulator* simulator, const DrovesState* state, const DrovesArray* mask);
/// Gives one world's state to the worlds of a mask, as for droves_reset.
DrovesResult droves_copy_world(DrovesSimulator* simulator, int64_t world, const DrovesArray* mask);

DrovesResult droves_state_from_file(const char* file, DrovesState** state);
DrovesResult droves_state_to_file(const DrovesState* state, const char* file);
DrovesResult droves_state_worlds(const DrovesState* state, int64_t* worlds);
void droves_state_destroy(DrovesState* state);

// Environments

/// A simulator with the `task` of its config: actions in; observations, rewards and resets out.
typedef struct DrovesEnv DrovesEnv;

/// `options` may be null.
DrovesResult droves_env_create(const DrovesConfig* config, const DrovesOptions* options, DrovesEnv** env);
void droves_env_destroy(DrovesEnv* env);
/// Its simulator, whose saved states include the task's. The environment owns it, and destroying it does nothing.
DrovesResult droves_env_simulator(DrovesEnv* env, DrovesSimulator** simulator);

typedef struct DrovesEnvInfo {
  size_t size;
  int32_t action_size;
  int32_t max_episode_steps;
  double step_duration;     ///< of one action [s]
  const char* description;  ///< JSON: joint order, gains, scales and the observations' layout
} DrovesEnvInfo;

/// Fills all but `size`, which you set.
DrovesResult droves_env_info(DrovesEnv* env, DrovesEnvInfo* info);

enum {
  DROVES_ENV_GROUP_NAMES = 100,
  DROVES_ENV_COMMAND_NAMES = 101,
  DROVES_ENV_REWARD_NAMES = 102,
  DROVES_ENV_TERMINATION_NAMES = 103,
  DROVES_ENV_CUSTOM_NAMES = 104
};
DrovesResult droves_env_names(DrovesEnv* env, int32_t list, DrovesStrings* names);

enum {
  DROVES_ENV_REWARD = 100,              ///< (worlds)
  DROVES_ENV_TERMINATED = 101,          ///< (worlds) of u8: a termination held, or the world failed
  DROVES_ENV_TRUNCATED = 102,           ///< (worlds) of u8: it ran out of time, and is not terminated
  DROVES_ENV_DONE = 103,                ///< (worlds) of u8: either
  DROVES_ENV_FAILURE = 104,             ///< (worlds) of u32: the status that the step left, before the reset
  DROVES_ENV_REWARD_TERMS = 105,        ///< (worlds, rewards): each one's part of the reward
  DROVES_ENV_TERMINATION_TERMS = 106,   ///< (worlds, terminations) of u8
  DROVES_ENV_LAST_RETURNS = 107,        ///< (worlds, rewards): their sums over the last finished episode
  DROVES_ENV_LAST_EPISODE_STEPS = 108,  ///< (worlds) of u32: its length
  DROVES_ENV_COMMANDS = 109,            ///< (worlds, commands), writable; they hold until they are next drawn
  DROVES_ENV_EPISODE_STEPS = 110,       ///< (worlds) of u32, writable: counts towards the time-out
  DROVES_ENV_TERRAIN_LEVEL = 111        ///< (worlds) of u32, writable: where a curriculum's next reset puts it
};
/// A view of an array that each step overwrites, such as DROVES_ENV_REWARD. Its address never changes.
DrovesResult droves_env_view(const DrovesEnv* env, int32_t array, DrovesArray* view);
/// The same for a group of observations, (worlds, size).
DrovesResult droves_env_observations(const DrovesEnv* env, const char* group, DrovesArray* view);
/// The same from before the reset. Only the rows of worlds that are done mean anything.
DrovesResult droves_env_final_observations(const DrovesEnv* env, const char* group, DrovesArray* view);

/// Applies (worlds, action_size) of actions and steps. Then come terminations, rewards, the reset of the worlds that
/// are done, and observations.
DrovesResult droves_env_step(DrovesEnv* env, const DrovesArray* actions);
/// Starts a new episode in the worlds of a mask, as for droves_reset.
DrovesResult droves_env_reset(DrovesEnv* env, const DrovesArray* mask);
/// Starts all worlds anew, as if they had been made with this seed.
DrovesResult droves_env_reseed(DrovesEnv* env, uint64_t seed);
/// Renews the newest observations, after the state or the commands were written.
DrovesResult droves_env_observe(DrovesEnv* env);
/// Changes numbers under `task` and `randomize`, with overrides as for a config.
DrovesResult droves_env_change(DrovesEnv* env, const char* const* overrides);

/// Fills the array of a `custom` term; on a GPU, by work on the current stream. Any result but DROVES_OK fails the call
/// that asked for it.
typedef DrovesResult (*DrovesTerm)(const DrovesArray* values, void* context);
/// Every custom term needs one before the first step. `context` is passed on, and may be null.
DrovesResult droves_env_set_term(DrovesEnv* env, const char* name, DrovesTerm term, void* context);

// NOLINTEND(modernize-use-using)
#ifdef __cplusplus
}
#endif

#endif
