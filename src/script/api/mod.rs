//! The Lua API. Each name is described once, as an [`Entry`] beside its code. The reference, the type definitions and
//! `coracle check` all read these entries.
//!
//! A *native* is a function of the API that is written in Rust. An entry with no native is written in the kernel. The
//! kernel also wraps some natives, when game code must run before the call returns.
//!
//! A *module* is a global table of functions, such as `scene`. A *handle* is an object that the API gives to scripts,
//! such as an `Entity` or a `Task`.

mod action;
mod arguments;
mod audio;
mod data;
mod entity;
mod events;
pub(crate) mod fields;
mod game;
mod input;
mod inspecting;
mod kernel_types;
mod loading;
mod physics;
mod pool;
mod props;
mod raising;
mod random;
pub mod reference;
mod save;
mod scene;
mod showing;
mod test;
mod types;
mod ui;

pub(super) use data::{SpareBuffers, persistent_data};
pub(super) use entity::entity_text;
pub(super) use raising::describe_error;
pub(super) use showing::log_emit;
pub use types::{CALLBACKS, TYPE_ALIASES, check_options};

use super::raw::Native;

/// One name of the API.
pub struct Entry {
    /// `module.name`, or `Handle.name` for a method or field of a handle.
    pub name: &'static str,
    /// Its Luau type. A method's leaves out `self`.
    pub signature: &'static str,
    /// What it does, in a sentence or two.
    pub summary: &'static str,
    /// A line of Lua that uses it. A test runs this with `entity`, `other`, `run`, `crates` and `t` in scope.
    pub example: &'static str,
    pub(super) native: Option<Native>,
    /// The native's own Luau type, if the kernel wraps or calls it. A method's includes `self`.
    pub(super) native_signature: Option<&'static str>,
}

impl Entry {
    /// Returns false for a field, such as `Entity.position`.
    pub fn is_function(&self) -> bool {
        self.signature.starts_with(['(', '<'])
    }

    /// Returns whether this is a method or a field of a handle, and not a member of a module.
    pub fn belongs_to_handle(&self) -> bool {
        is_handle(self.name)
    }

    /// Splits the name into its module or handle, which is empty for a global, and its member.
    pub fn parts(&self) -> (&'static str, &'static str) {
        self.name.split_once('.').unwrap_or(("", self.name))
    }
}

/// Returns whether a name is that of a kind of handle, such as `Entity`. Only those start with a capital.
pub(super) fn is_handle(name: &str) -> bool {
    name.as_bytes().first().is_some_and(u8::is_ascii_uppercase)
}

/// Lists public entries. Each is a doc comment and then
/// `"name": "signature" = native => "native signature", "example";`. For instance:
///
/// ```text
/// /// The saved keys, sorted.
/// "save.keys": "() -> { string }" = keys, "local count = #save.keys()";
/// ```
///
/// Leave out `= native` for a function that is written in the kernel. Give `=> "native signature"` only for a native
/// that the kernel wraps or calls. The first signature is the one that games see. The second is the one that the kernel
/// sees, and goes into the type `Wrapped` in `kernel/natives.luau`.
macro_rules! describe {
    ($(
        $(#[doc = $doc:literal])*
        $name:literal: $signature:literal $(= $native:expr $(=> $native_signature:literal)?)?, $example:literal;
    )*) => {
        &[$($crate::script::api::Entry {
            name: $name,
            signature: $signature,
            summary: concat!($($doc,)* "").trim_ascii(),
            example: $example,
            native: $crate::script::api::describe!(@optional $($native)?),
            native_signature: $crate::script::api::describe!(@optional $($($native_signature)?)?),
        },)*]
    };
    (@optional) => { None };
    (@optional $value:expr) => { Some($value) };
}

/// Lists the natives that only the kernel sees, as `host.name`. Each is a doc comment and then
/// `"name": "signature" = native;`. The kernel's `Host` type is generated from these, and keeps the line breaks of
/// each comment.
macro_rules! private {
    ($($(#[doc = $doc:literal])+ $name:literal: $signature:literal $(= $native:expr)?;)*) => {
        &[$($crate::script::api::Entry {
            name: concat!("host.", $name),
            signature: $signature,
            summary: concat!($($doc, "\n"),+).trim_ascii(),
            example: "",
            native: $crate::script::api::describe!(@optional $($native)?),
            native_signature: None,
        },)*]
    };
}
use {describe, private};

/// Returns the names that games see, in the order of the reference.
pub fn entries() -> impl Iterator<Item = &'static Entry> {
    let modules = [
        game::GLOBALS,
        scene::ENTRIES,
        fields::ENTRIES,
        entity::ENTRIES,
        action::ENTRIES,
        physics::ENTRIES,
        pool::ENTRIES,
        events::ENTRIES,
        ui::ENTRIES,
        input::ENTRIES,
        random::ENTRIES,
        game::ENTRIES,
        showing::ENTRIES,
        save::ENTRIES,
        audio::ENTRIES,
        test::ENTRIES,
    ];
    modules.into_iter().flatten()
}

/// The private functions that are not natives of the usual kind, because they call Lua or are on the hottest path.
/// They are C functions that `Stack::make_natives` makes, and these entries only give them their Luau types.
/// Each entry is `"name": "Luau type";`.
const RAW_FUNCTIONS: &[Entry] = private! {
    /// Calls a function as `pcall` does, but nothing inside can wait, and an error's frames are kept for its report.
    /// Returns `true` and the function's results, or `false, error`.
    "guarded": "<A..., R...>(fn: (A...) -> R..., A...) -> (boolean, R...)";
    /// Runs a function on a thread that is new or has finished. It returns:
    /// - `true` if the function has finished.
    /// - Nothing if the function is waiting.
    /// - `false, error` if the function has failed.
    "start": "<A...>(thread: thread, fn: (A...) -> ...unknown, A...) -> (boolean?, unknown)";
    /// Does what `start` does, for the handlers of an event, and adds the event to the overlay's log.
    "start_emit": "(thread: thread, fn: unknown, ...unknown) -> (boolean?, unknown)";
    /// Continues a waiting thread. Its results are those of `start`.
    "resume": "(thread: thread, ...unknown) -> (boolean?, unknown)";
    /// The `__index` of entities.
    "read_field": "(entity: Entity, key: unknown) -> unknown";
    /// The `__newindex` of entities.
    "write_field": "(entity: Entity, key: unknown, value: unknown) -> ()";
};

/// Returns the natives that only the kernel sees.
pub(super) fn private_entries() -> impl Iterator<Item = &'static Entry> {
    let modules = [
        RAW_FUNCTIONS,
        loading::PRIVATE,
        raising::PRIVATE,
        inspecting::PRIVATE,
        showing::PRIVATE,
        props::PRIVATE,
        entity::PRIVATE,
        action::PRIVATE,
        physics::PRIVATE,
        pool::PRIVATE,
        ui::PRIVATE,
        random::PRIVATE,
        test::PRIVATE,
    ];
    modules.into_iter().flatten()
}

/// Returns the names of the members of a module or handle.
pub fn members_of(owner: &str) -> impl Iterator<Item = &'static str> {
    entries().map(Entry::parts).filter(move |(module, _)| *module == owner).map(|(_, member)| member)
}

/// The globals of Luau's standard library that scripts have.
pub const STANDARD_GLOBALS: &[&str] = &[
    "_G",
    "_VERSION",
    "assert",
    "bit32",
    "buffer",
    "collectgarbage",
    "coroutine",
    "debug",
    "error",
    "gcinfo",
    "getfenv",
    "getmetatable",
    "ipairs",
    "loadstring",
    "math",
    "newproxy",
    "next",
    "os",
    "pairs",
    "pcall",
    "rawequal",
    "rawget",
    "rawlen",
    "rawset",
    "require",
    "select",
    "setfenv",
    "setmetatable",
    "string",
    "table",
    "tonumber",
    "tostring",
    "type",
    "typeof",
    "unpack",
    "utf8",
    "vector",
    "xpcall",
];
