//! Lists the callbacks that a script may define, and the Luau types that the API's functions take and return.
//!
//! The reference pages and the type definitions are generated from these lists, and `coracle check` checks scripts
//! against them. The kernel does not use them to call scripts.
//!
//! A *record* is a struct that is declared with `record!`, such as a table of options. A `RecordInfo` describes one:
//! its name, and the type, default and summary of each field.

use std::sync::LazyLock;

use super::data::NO_FIELD_NAME;
use super::{Entry, action, audio, describe, physics, pool, test};
use crate::animation::ClipOptions;
use crate::data::{Field, Node, Reader, RecordInfo};
use crate::frame::{Emitter, Environment, Sound, ui};
use crate::scene::{Fields, Manifest, ModManifest, Settings};

/// The callbacks that a script may define. Each gets the script's `self` as its first argument.
///
/// Each entry is `"name": "Luau type", "example";`, under its text for the reference. The examples here are all empty.
pub const CALLBACKS: &[Entry] = describe! {
    /// Once, when every entity of the scene exists, or before `spawn` or `get` returns. It may wait.
    "init": "() -> ()", "";
    /// Every tick, before actions and physics.
    "update": "(dt: number) -> ()", "";
    /// Every tick, after actions and physics: the place for a camera that follows.
    "late_update": "(dt: number) -> ()", "";
    /// Last in every tick, even while the game is paused. Widgets can be added only here.
    "ui": "() -> ()", "";
    /// A click hit this entity's collider. The scene's script gets it for every click, hit or miss. It may wait.
    "on_click": "(click: Click) -> ()", "";
    /// A trigger and a solid began to overlap. Both scripts get the call. It may wait.
    "on_enter": "(other: Entity) -> ()", "";
    /// The trigger and the solid stopped overlapping, or one was destroyed. There is exactly one for each `on_enter`.
    /// It may wait.
    "on_exit": "(other: Entity) -> ()", "";
    /// A body or a `move` began to touch a solid. Both scripts get the call. It may wait.
    "on_collide": "(other: Entity, contact: Contact) -> ()", "";
    /// The script's file was edited, and the edit has taken effect. It may wait.
    "on_reload": "() -> ()", "";
    /// The entity was destroyed or released, or the scene is ending, as it also does when the player quits.
    "on_destroy": "() -> ()", "";
    /// Before `init`, and in `coracle check`, with only the props on `self`. Return a message to reject them.
    "validate": "() -> string?", "";
};

/// A Luau type that is written out here, because no `record!` declares it.
pub struct TypeAlias {
    pub name: &'static str,
    /// The Luau type that the name stands for.
    pub definition: &'static str,
    /// Its line in the reference.
    pub summary: &'static str,
}

/// The API's types that are not records. Most are tables that its functions return.
pub const TYPE_ALIASES: &[TypeAlias] = &[
    TypeAlias {
        name: "Color",
        definition: "string | vector | { number }",
        summary: "A CSS name, \"#rrggbb\", \"#rrggbbaa\", or three or four numbers from 0 to 1, in sRGB.",
    },
    TypeAlias {
        name: "Action",
        definition: "{ __action: true }",
        summary: "A reusable description of a change over time.",
    },
    TypeAlias {
        name: "Outcome",
        definition: r#""finished" | "cancelled" | "replaced" | "destroyed""#,
        summary: "How a run ended. A newer run that moves the same field replaces an older one.",
    },
    TypeAlias {
        name: "Click",
        definition: concat!(
            "{ entity: Entity?, point: vector?, normal: vector?, origin: vector, direction: vector, ",
            r#"button: "left" | "right" | "middle" }"#,
        ),
        summary: "A click, followed to the nearest solid collider as it was drawn. On a miss the first three are nil.",
    },
    TypeAlias {
        name: "Hit",
        definition: "{ entity: Entity, point: vector, normal: vector, distance: number }",
        summary: "Where a ray or a move met a collider.",
    },
    TypeAlias {
        name: "Contact",
        definition: "{ point: vector, normal: vector, speed: number }",
        summary: "The normal points from the other entity to this one. `speed` is how fast they were closing.",
    },
    TypeAlias { name: "Listing", definition: "{ name: string, title: string }", summary: "A scene, for a menu." },
    TypeAlias {
        name: "PoolStats",
        definition: "{ live: number, free: number, created: number }",
        summary: "The counts of a pool's entities.",
    },
    TypeAlias {
        name: "WidgetInfo",
        definition: "{ kind: string, id: string?, text: string, enabled: boolean }",
        summary: "A widget, for a test.",
    },
];

/// The function `Field::luau_type` of some type. It returns the type's name in Luau.
///
/// It also appends to its argument each record that the type uses and that is not listed yet. Nested records come
/// first, and the type's own record comes last.
type DescribeType = fn(&mut Vec<RecordInfo>) -> String;

/// The type of a table of options that a function of the API takes.
///
/// It holds function pointers in place of a type parameter, so that different types fit in one list.
#[derive(Clone, Copy)]
struct OptionsType {
    describe: DescribeType,
    /// Checks that a value is valid for this type. Any problems are added to the reader.
    check: fn(&Node, &mut Reader),
}

impl OptionsType {
    const fn of<T: Field + Default>() -> Self {
        Self { describe: T::luau_type, check: check_as::<T> }
    }

    fn luau_name(self) -> String {
        let mut unused_records = Vec::new();
        (self.describe)(&mut unused_records)
    }
}

/// Reads a value as a `T` and discards the result. The reader keeps the problems that it has found.
fn check_as<T: Field + Default>(node: &Node, reader: &mut Reader) {
    let mut discarded = T::default();
    reader.read(NO_FIELD_NAME, &mut discarded, node);
}

/// The tables of options that scripts use and scene files do not, in the order of the reference.
const OPTIONS: &[OptionsType] = &[
    OptionsType::of::<action::MoveOptions>(),
    OptionsType::of::<action::Tweened>(),
    OptionsType::of::<action::FollowOptions>(),
    OptionsType::of::<action::LoopOptions>(),
    OptionsType::of::<ClipOptions>(),
    OptionsType::of::<physics::QueryOptions>(),
    OptionsType::of::<physics::PathOptions>(),
    OptionsType::of::<pool::PoolOptions>(),
    OptionsType::of::<ui::Panel>(),
    OptionsType::of::<ui::TextStyle>(),
    OptionsType::of::<ui::ButtonOptions>(),
    OptionsType::of::<ui::ControlOptions>(),
    OptionsType::of::<ui::SliderOptions>(),
    OptionsType::of::<ui::ProgressOptions>(),
    OptionsType::of::<ui::BarOptions>(),
    OptionsType::of::<ui::ImageOptions>(),
    OptionsType::of::<Sound>(),
    OptionsType::of::<audio::MusicOptions>(),
    OptionsType::of::<audio::Volumes>(),
    OptionsType::of::<test::LoadOptions>(),
];

/// Returns the records of scene files. Scripts use these too, as in `scene.spawn` and `scene.set`.
pub fn scene_records() -> Vec<RecordInfo> {
    collect_records(&[Settings::luau_type, Environment::luau_type, Fields::luau_type])
}

/// Returns the records of a game's manifest and of a mod's.
pub fn manifest_records() -> Vec<RecordInfo> {
    collect_records(&[Manifest::luau_type, ModManifest::luau_type])
}

/// Returns the records of the types in `OPTIONS`.
pub fn option_records() -> Vec<RecordInfo> {
    let types: Vec<DescribeType> = OPTIONS.iter().map(|options| options.describe).collect();
    collect_records(&types)
}

/// Lists the record of each type, followed by the records that are nested in it. No record is listed twice.
fn collect_records(types: &[DescribeType]) -> Vec<RecordInfo> {
    let mut records = Vec::new();
    for describe in types {
        let count_before = records.len();
        describe(&mut records);

        // `describe` has put the type's own record last. The reference should show it before its nested records.
        let added = &mut records[count_before..];
        if !added.is_empty() {
            added.rotate_right(1);
        }
    }
    records
}

/// Checks a table of options against a type such as "MoveOptions", and adds any problems to the reader.
/// It does nothing if `type_name` is not a type of options.
pub fn check_options(type_name: &str, node: &Node, reader: &mut Reader) {
    static BY_NAME: LazyLock<Vec<(String, OptionsType)>> = LazyLock::new(|| {
        // `particles.burst` takes an `Emitter`, which is not in `OPTIONS` because scene files have it too.
        let types = OPTIONS.iter().copied().chain([OptionsType::of::<Emitter>()]);
        types.map(|options| (options.luau_name(), options)).collect()
    });

    for (name, options) in BY_NAME.iter() {
        if name == type_name {
            (options.check)(node, reader);
        }
    }
}
