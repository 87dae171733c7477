//! The Lua API. Each name is described once, here, beside its code; the reference, the type definitions and `check`
//! all read these entries. An entry with no native is written in the kernel, which may also wrap one that has.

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
mod loading;
mod physics;
mod pool;
mod props;
mod raising;
mod random;
pub mod reference;
mod scene;
mod test;
mod types;
mod ui;

pub(super) use data::Spare;
pub(super) use raising::describe_error;
pub use types::{CALLBACKS, RESULTS, read_options};

use super::raw::Native;

/// One name of the API.
pub struct Entry {
    /// `module.name`, or `Handle.name` for a method or field of a handle.
    pub name: &'static str,
    /// Its Luau type. A method's leaves out `self`.
    pub signature: &'static str,
    pub summary: &'static str,
    /// Runs with `entity`, `other`, `run`, `crates` and `t` in scope.
    pub example: &'static str,
    pub(super) native: Option<Native>,
}

impl Entry {
    pub fn is_function(&self) -> bool {
        self.signature.starts_with(['(', '<'])
    }

    /// Handles are named with a capital, and modules without.
    pub fn is_method(&self) -> bool {
        self.name.as_bytes().first().is_some_and(u8::is_ascii_uppercase)
    }

    /// The module or handle, which is empty for a global, and the member.
    pub fn parts(&self) -> (&'static str, &'static str) {
        self.name.split_once('.').unwrap_or(("", self.name))
    }
}

/// `/// Summary` then `"name": "signature" = native, "example";`, where `= native` may be left out.
macro_rules! describe {
    ($($(#[doc = $doc:literal])* $name:literal: $signature:literal $(= $native:expr)?, $example:literal;)*) => {
        &[$($crate::script::api::Entry {
            name: $name,
            signature: $signature,
            summary: concat!($($doc,)* "").trim_ascii(),
            example: $example,
            native: $crate::script::api::describe!(@native $($native)?),
        },)*]
    };
    (@native) => { None };
    (@native $native:expr) => { Some($native) };
}

/// Natives that only the kernel sees, as `host.name`.
macro_rules! private {
    ($($native:ident),* $(,)?) => {
        &[$($crate::script::api::Entry {
            name: concat!("host.", stringify!($native)),
            signature: "",
            summary: "",
            example: "",
            native: Some($native),
        },)*]
    };
}
use {describe, private};

/// In the order of the reference.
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
        audio::ENTRIES,
        test::ENTRIES,
    ];
    modules.into_iter().flatten()
}

pub(super) fn private_entries() -> impl Iterator<Item = &'static Entry> {
    [
        loading::PRIVATE,
        raising::PRIVATE,
        inspecting::PRIVATE,
        props::PRIVATE,
        entity::PRIVATE,
        action::PRIVATE,
        physics::PRIVATE,
        pool::PRIVATE,
        ui::PRIVATE,
        random::PRIVATE,
        test::PRIVATE,
    ]
    .into_iter()
    .flatten()
}

/// The members of a module or handle.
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
