//! Reads `game.ron`, which holds the settings of a whole game.
//!
//! In `record!`, a field is `name: Type = default`, and `=> range` gives the numbers that it accepts. The text after
//! the struct's name is what messages call it. `by function as "type"` adds a short form, which that function reads.

use crate::base::{Name, Place, Result, Shared};
use crate::data::asset::FontPath;
use crate::data::{Entry, Field, Node, Reader, Value, parse, record};
use crate::files::Files;
use crate::frame::ui::Theme;
use crate::input::Bindings;

const MANIFEST_PATH: &str = "game.ron";

/// The longest `id` that a game may have, in bytes.
const MAX_ID_BYTES: usize = 100;

record! {
    /// The file `game.ron`. A mod's is laid over the game's, field by field.
    pub struct Manifest("game.ron") {
        /// Names the game's save folder. The default is the name of the game's folder or zip. A mod cannot change it.
        id: Option<Name> = None,
        /// The window's title.
        title: Option<Name> = None,
        /// The scene that opens first.
        start: Name = "main".into(),
        /// The window at the start: its fields, or just a width and a height.
        window: Window = Window::default(),
        /// Whether edges are smoothed. A count of samples above 1 means the same as `true`.
        msaa: bool = true,
        /// Whether F1 opens the overlay once the game is packed. A mod cannot change it.
        overlay: bool = true,
        /// TTF or OTF files for the UI, tried in order before the built-in and system fonts.
        fonts: Vec<FontPath> = Vec::new(),
        /// The look of the UI.
        theme: Theme = Theme::default(),
        /// The game's own names for keys and pad buttons, as in `{"jump": ["space", "pad_a"]}`.
        input: Bindings = Bindings::default(),
    }
}

record! {
    /// The window when the game starts.
    pub struct Window("the window" by width_and_height as "{ number }") {
        /// In logical pixels.
        width: u32 = 1280 => 1.0..=16384.0,
        /// In logical pixels.
        height: u32 = 720 => 1.0..=16384.0,
        /// Whether it fills the screen. F11 switches.
        fullscreen: bool = false,
    }
}

/// Reads the short form of a window, such as `(1280, 720)`.
fn width_and_height(window: &mut Window, node: &Node, reader: &mut Reader) -> Result<()> {
    let [width, height] = node.items().unwrap_or_default() else {
        return Err(node.expected("a width and a height"));
    };
    let long_form = Value::Map(vec![Entry::new("width", width.clone()), Entry::new("height", height.clone())]);
    window.read(&long_form.into(), reader)
}

impl Manifest {
    /// Returns where `start` is written, in the topmost layer that sets it.
    pub fn place_of_start(files: &Files) -> Option<Place> {
        for layer in (0..files.layers().len()).rev() {
            if let Ok(node) = parse_layer(files, layer)
                && let Some(start) = node.get("start")
            {
                return Some(start.place.clone());
            }
        }
        None
    }

    /// Reads the game's manifest, and then each mod's over it. Problems go to `reader`.
    pub(super) fn read_from(files: &Files, reader: &mut Reader) -> Self {
        let mut manifest = Self::default();
        for (index, layer) in files.layers().iter().enumerate() {
            if !layer.contains(MANIFEST_PATH) {
                continue;
            }

            let game_id = manifest.id.clone();
            let game_has_overlay = manifest.overlay;
            match parse_layer(files, index) {
                Ok(node) => manifest.read_layer(node, reader),
                Err(problem) => reader.report(problem),
            }

            // The id names the save folder, so a mod may not change it. The overlay is the author's choice too.
            let is_mod = index > 0;
            if is_mod {
                manifest.id = game_id;
                manifest.overlay = game_has_overlay;
            }
        }
        manifest
    }

    /// Reads the parsed `game.ron` of one layer over this manifest.
    fn read_layer(&mut self, mut node: Node, reader: &mut Reader) {
        convert_sample_count(&mut node);
        // The manifest is the whole file, so there is no field to name in a message.
        let field_name = "";
        reader.read(field_name, self, &node);

        if let Some(id) = node.get("id")
            && let Err(problem) = check_id(id)
        {
            reader.report_in_field("id", problem);
        }
    }
}

fn parse_layer(files: &Files, layer: usize) -> Result<Node> {
    parse(&files.text_in(MANIFEST_PATH, layer)?)
}

/// Turns an `msaa` that is a number of samples into a flag. Other engines take a number, so many people write one.
fn convert_sample_count(manifest: &mut Node) {
    let Value::Map(entries) = &mut manifest.value else { return };
    for entry in entries.iter_mut().filter(|entry| entry.name() == "msaa") {
        if let Value::Number(samples @ (0.0 | 1.0 | 2.0 | 4.0 | 8.0 | 16.0)) = entry.value.value {
            entry.value.value = Value::Bool(samples > 1.0);
        }
    }
}

/// Fails if the id is text that is not safe as the name of a folder.
fn check_id(node: &Node) -> Result<()> {
    let Value::Text(id) = &node.value else { return Ok(()) };

    let has_plain_letters = id.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter));
    let is_plain_name = has_plain_letters && id.starts_with(char::is_alphanumeric) && !id.contains("..");
    if is_plain_name && id.len() <= MAX_ID_BYTES {
        return Ok(());
    }
    let problem = node.error(format!("{id:?} cannot name a save folder"));
    Err(problem.help("use letters, digits, `-` and `_`, as in \"my-game\""))
}

impl Shared for Manifest {}
