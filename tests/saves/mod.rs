//! Nothing that a game saves is lost: not to a failing disk, a kill, a second copy of the game, a rewind or a mod.

mod endings;
mod failures;
mod lockout;
mod mods;
mod sessions;
mod window;

use std::collections::BTreeMap;

/// A save whose values are all whole numbers.
type Numbers = BTreeMap<String, i64>;

/// Reads a save's text with the `ron` crate, and so with none of Coracle's own code.
fn numbers_in(text: &str) -> Numbers {
    #[derive(serde::Deserialize)]
    struct File {
        data: Numbers,
    }
    ron::from_str::<File>(text).unwrap_or_else(|cause| panic!("{cause} in:\n{text}")).data
}
