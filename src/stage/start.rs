use super::SaveData;
use crate::base::Name;
use crate::data::Entry;
use crate::input::InputState;

/// With the files, this fixes all that a scene does before its first input.
#[derive(Clone, Debug, PartialEq)]
pub struct Start {
    pub scene: Name,
    /// Laid over the scene file's props.
    pub props: Vec<Entry>,
    pub seed: u64,
    /// A language tag, such as "en" or "zh-CN".
    pub locale: Name,
    pub fullscreen: bool,
    pub save: SaveData,
    /// The keys that are already held, and the screen's shape.
    pub input: InputState,
}

impl Start {
    /// In English, on a 16:9 screen, with nothing saved.
    pub fn new(scene: &str, seed: u64) -> Self {
        let (props, save, input) = Default::default();
        Self { scene: scene.into(), props, seed, locale: "en".into(), fullscreen: false, save, input }
    }
}
