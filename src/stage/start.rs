//! The starting conditions of a scene. A replay, a rewind and a rebuild each play a scene again from these.

use super::SaveData;
use crate::base::{Name, impl_state};
use crate::data::Entry;
use crate::input::InputState;

/// The conditions in which a scene begins. With the game's files, they fix all that it does before its first input.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    /// The name of the scene.
    pub scene: Name,
    /// The props that override those in the scene's file.
    pub props: Vec<Entry>,
    /// The seed of the scene's random numbers.
    pub seed: u64,
    /// The player's language, as a tag such as "en" or "zh-CN".
    pub locale: Name,
    pub fullscreen: bool,
    /// The content of the game's save as the scene begins.
    pub save: SaveData,
    /// The state of the input as the scene begins, such as the keys that are already held and the screen's shape.
    pub input: InputState,
}

impl_state!(Start { scene, props, seed, locale, fullscreen, save, input });

impl Start {
    /// Returns a start with no props and an empty save, in English, in a 16:9 window.
    pub fn new(scene: &str, seed: u64) -> Self {
        Self {
            scene: scene.into(),
            props: Vec::new(),
            seed,
            locale: "en".into(),
            fullscreen: false,
            save: SaveData::default(),
            input: InputState::default(),
        }
    }
}
