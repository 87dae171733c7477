//! The limits that keep a game or a mod from exhausting the runtime's time or memory. Each constant is the most that is
//! allowed of what its comment names. `docs/mods.md` lists them for users.

use std::time::Duration;

const MIB: usize = 1 << 20;

/// Time for one tick, or for loading one scene.
pub const SCRIPT_TIME: Duration = Duration::from_secs(4);
/// Time for all the `on_destroy` calls when a scene ends. The game and each mod get this much apiece.
pub const SCENE_END_TIME: Duration = Duration::from_secs(12);
/// The Luau heap, in bytes.
pub const SCRIPT_MEMORY: usize = 512 * MIB;
/// Bytes in the props, shader params, names and tags of all entities and pools, as `world` counts them.
pub const ENTITY_DATA: usize = 1024 * MIB;
/// Bytes in all the snapshots that are kept for rewinding, unless the game's own state is over half of that.
pub const SNAPSHOTS: usize = 224 * MIB;
/// Bytes of a game's state that is still snapshotted as it plays. A larger one is snapshotted only as it is rewound.
pub const STATE_FOR_SNAPSHOTS: usize = 48 * MIB;
/// Entities at once.
pub const ENTITIES: usize = 1_000_000;
/// Tests of one collider against another in one step of physics.
pub const COLLIDER_TESTS: usize = 20_000_000;
/// Pairs of a trigger and a solid that overlap at once.
pub const OVERLAPS: usize = 2_000_000;
/// Tests of a box or an outline in the search for one path.
pub const PATH_TESTS: usize = 60_000_000;
/// Ancestors of one entity.
pub const HIERARCHY_DEPTH: usize = 1000;
/// Nesting of data, actions, widgets, `extends`, prefabs, and callbacks that start callbacks.
pub const NESTING: usize = 64;
/// Values in one table that a script hands to the runtime.
pub const DATA_VALUES: usize = 1_000_000;
/// Bytes in a name, a tag or a path.
pub const NAME_BYTES: usize = 256;
/// Tags on one entity.
pub const TAGS: usize = 64;
/// Steps in one action.
pub const ACTION_STEPS: usize = 100_000;
/// Steps in all running actions.
pub const RUNNING_STEPS: usize = 4_000_000;
/// Widgets in one tick.
pub const WIDGETS: usize = 200_000;
/// Bytes of UI text in one tick.
pub const UI_TEXT: usize = 8 * MIB;
/// Bytes that one tick prints.
pub const PRINTED: usize = 32 * MIB;
/// Sounds that one tick starts.
pub const SOUNDS_PER_TICK: usize = 256;
/// Bytes in one RON file.
pub const RON_FILE: usize = 32 * MIB;
/// Bytes in one script or shader.
pub const CODE_FILE: usize = 4 * MIB;
/// Bytes in any other file.
pub const ASSET_FILE: usize = 256 * MIB;
/// Bytes in all the files of one zip, and in all the text files of one folder.
pub const UNPACKED: usize = 1024 * MIB;
/// Files in one game or mod.
pub const FILES: usize = 50_000;
/// Pixels along either side of an image.
pub const IMAGE_SIDE: u32 = 8192;
/// Bytes of all decoded images, models and sounds together.
pub const DECODED: usize = 2000 * MIB;
/// Numbers in one model's meshes and clips, such as coordinates, indices and keyframe values.
pub const MODEL_NUMBERS: usize = 32_000_000;
/// Nodes in one model. The same limit applies separately to its placed meshes, joints, morph targets and clips.
pub const MODEL_NODES: usize = 20_000;
/// Objects in one model's JSON. A file counts as having at least one object for every ten values in it.
pub const MODEL_OBJECTS: usize = 600_000;
/// Samples in each channel of one sound: ten minutes at 48 kHz.
pub const SOUND_FRAMES: u64 = 28_800_000;
/// Bytes in one shader, without its comments.
pub const SHADER_CODE: usize = 64 << 10;
/// Operations in one shader function, counting those of the functions that it calls.
pub const SHADER_OPERATIONS: usize = 20_000;
/// Iterations of all of a shader's loops, for one pixel or vertex.
pub const SHADER_TURNS: usize = 1024;
/// Bytes in a shader's `Params`.
pub const SHADER_PARAMS: usize = 256;
/// Live particles.
pub const PARTICLES: usize = 200_000;
/// Bytes in each of the three shares of a game's save (see `stage::Room`).
pub const SAVE: usize = 4 * MIB;
/// Problems reported for one file or call.
pub const PROBLEMS: usize = 200;
