//! The names of the API that are not functions: callbacks, and the types of what goes in and comes out.

use std::sync::LazyLock;

use super::{Entry, action, audio, describe, physics, pool, test};
use crate::animation::ClipOptions;
use crate::data::{Field, Node, Reader, RecordInfo};
use crate::frame::{Emitter, Environment, Sound, ui};
use crate::scene::{Fields, Manifest, ModManifest, Settings};

/// What a script may define. Each gets the script's `self` first.
pub const CALLBACKS: &[Entry] = describe! {
    /// Once, when every entity of the scene exists, or before `spawn` or `get` returns. It may wait.
    "init": "() -> ()", "";
    /// Every tick, before actions and physics.
    "update": "(dt: number) -> ()", "";
    /// Every tick, after actions and physics: the place for a camera that follows.
    "late_update": "(dt: number) -> ()", "";
    /// Last in every tick, even while the game is paused. Widgets can be added only here.
    "ui": "() -> ()", "";
    /// A click hit this entity's collider. The scene's script hears every click, hit or miss. It may wait.
    "on_click": "(click: Click) -> ()", "";
    /// A trigger and a solid began to overlap. Both hear it. It may wait.
    "on_enter": "(other: Entity) -> ()", "";
    /// They parted, or one was destroyed. There is exactly one for each `on_enter`. It may wait.
    "on_exit": "(other: Entity) -> ()", "";
    /// A body or a `move` began to touch a solid. Both hear it. It may wait.
    "on_collide": "(other: Entity, contact: Contact) -> ()", "";
    /// The script's file was edited, and the edit has taken effect. It may wait.
    "on_reload": "() -> ()", "";
    /// The entity was destroyed or released, or the scene is ending, as it also does when the player quits.
    "on_destroy": "() -> ()", "";
    /// Before `init`, and in `coracle check`, with only the props on `self`. Return a message to reject them.
    "validate": "() -> string?", "";
};

/// Each type's name, its definition, and what it is.
pub const RESULTS: &[(&str, &str, &str)] = &[
    (
        "Color",
        "string | vector | { number }",
        "A CSS name, \"#rrggbb\", \"#rrggbbaa\", or three or four numbers from 0 to 1, in sRGB.",
    ),
    ("Action", "{ __action: true }", "A reusable description of a change over time."),
    (
        "Outcome",
        r#""finished" | "cancelled" | "replaced" | "destroyed""#,
        "How a run ended. A newer run that moves the same field replaces an older one.",
    ),
    (
        "Click",
        r#"{ entity: Entity?, point: vector?, normal: vector?, origin: vector, direction: vector, button: "left" | "right" | "middle" }"#,
        "A click, followed to the nearest solid collider as it was drawn. On a miss the first three are nil.",
    ),
    (
        "Hit",
        "{ entity: Entity, point: vector, normal: vector, distance: number }",
        "Where a ray or a move met a collider.",
    ),
    (
        "Contact",
        "{ point: vector, normal: vector, speed: number }",
        "The normal points from the other entity to this one. `speed` is how fast they were closing.",
    ),
    ("Listing", "{ name: string, title: string }", "A scene, for a menu."),
    ("PoolStats", "{ live: number, free: number, created: number }", "A pool's accounts."),
    ("WidgetInfo", "{ kind: string, id: string?, text: string, enabled: boolean }", "A widget, for a test."),
];

type Describe = fn(&mut Vec<RecordInfo>) -> String;

fn records(roots: &[Describe]) -> Vec<RecordInfo> {
    let mut records = Vec::new();
    for root in roots {
        let first = records.len();
        root(&mut records);
        // A record is listed after those that it holds, but reads better before them.
        let own = usize::from(records.len() > first);
        records[first..].rotate_right(own);
    }
    records
}

const SCENE: [Describe; 3] = [Settings::luau, Environment::luau, Fields::luau];

/// The records of scene files, which Lua shares.
pub fn scene_records() -> Vec<RecordInfo> {
    records(&SCENE)
}

pub fn manifest_records() -> Vec<RecordInfo> {
    records(&[Manifest::luau, ModManifest::luau])
}

type Read = fn(&Node, &mut Reader);

const fn table<T: Field + Default>() -> (Describe, Read) {
    (T::luau, |node, reader| reader.read("", &mut T::default(), node))
}

/// The tables of options that only Lua has.
const OPTIONS: &[(Describe, Read)] = &[
    table::<action::MoveOptions>(),
    table::<action::Tweened>(),
    table::<action::FollowOptions>(),
    table::<action::LoopOptions>(),
    table::<ClipOptions>(),
    table::<physics::QueryOptions>(),
    table::<physics::PathOptions>(),
    table::<pool::PoolOptions>(),
    table::<ui::Panel>(),
    table::<ui::TextStyle>(),
    table::<ui::ButtonOptions>(),
    table::<ui::ControlOptions>(),
    table::<ui::SliderOptions>(),
    table::<ui::ProgressOptions>(),
    table::<ui::BarOptions>(),
    table::<ui::ImageOptions>(),
    table::<Sound>(),
    table::<audio::MusicOptions>(),
    table::<audio::Volumes>(),
    table::<test::LoadOptions>(),
];

pub fn option_records() -> Vec<RecordInfo> {
    records(&OPTIONS.iter().map(|(describe, _)| *describe).collect::<Vec<_>>())
}

/// Reads a table of options by the name of its type, for the problems alone. Other types pass.
pub fn read_options(luau: &str, node: &Node, reader: &mut Reader) {
    static READERS: LazyLock<Vec<(String, Read)>> = LazyLock::new(|| {
        let tables = OPTIONS.iter().copied().chain([table::<Emitter>()]);
        tables.map(|(describe, read)| (describe(&mut Vec::new()), read)).collect()
    });
    READERS.iter().filter(|(name, _)| name == luau).for_each(|(_, read)| read(node, reader));
}
