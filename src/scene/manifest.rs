use wildmatch::WildMatch;

use crate::base::{Name, Place, Problems, Result};
use crate::data::asset::FontPath;
use crate::data::{Entry, Field, Node, Reader, Value, parse, record};
use crate::files::Files;
use crate::frame::ui::Theme;
use crate::input::Bindings;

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

fn width_and_height(window: &mut Window, node: &Node, reader: &mut Reader) -> Result<()> {
    let [width, height] = node.items().unwrap_or_default() else { return Err(node.expected("a width and a height")) };
    let fields = [("width", width), ("height", height)].map(|(name, side)| Entry::new(name, side.clone()));
    window.read(&Value::Map(fields.into()).into(), reader)
}

impl Manifest {
    /// Where `start` is written, if it is.
    pub fn place_of_start(files: &Files) -> Option<Place> {
        let mut manifests = (0..files.layers().len()).rev().filter_map(|layer| files.text_in("game.ron", layer).ok());
        manifests.find_map(|source| Some(parse(&source).ok()?.get("start")?.place.clone()))
    }

    pub(super) fn read_from(files: &Files, reader: &mut Reader) -> Self {
        let mut manifest = Self::default();
        for layer in (0..files.layers().len()).filter(|&layer| files.layers()[layer].holds("game.ron")) {
            let id = manifest.id.clone();
            match files.text_in("game.ron", layer).and_then(|source| parse(&source)) {
                Ok(mut node) => {
                    accept_sample_count(&mut node);
                    reader.read("", &mut manifest, &node);
                    if let Some(Err(problem)) = node.get("id").map(check_id) {
                        reader.note("id", problem);
                    }
                }
                Err(problem) => reader.note("", problem),
            }
            if layer > 0 {
                manifest.id = id;
            }
        }
        manifest
    }
}

/// Other engines take `msaa` as a number of samples, so that is how many people write it.
fn accept_sample_count(manifest: &mut Node) {
    let Value::Map(entries) = &mut manifest.value else { return };
    for entry in entries.iter_mut().filter(|entry| entry.name() == "msaa") {
        if let Value::Number(samples @ (0.0 | 1.0 | 2.0 | 4.0 | 8.0 | 16.0)) = entry.value.value {
            entry.value.value = Value::Bool(samples > 1.0);
        }
    }
}

/// The id becomes a folder's name.
fn check_id(node: &Node) -> Result<()> {
    let Value::Text(id) = &node.value else { return Ok(()) };
    let plain = id.chars().all(|letter| letter.is_alphanumeric() || "_-. ".contains(letter));
    if plain && id.starts_with(char::is_alphanumeric) && !id.contains("..") && id.len() <= 100 {
        return Ok(());
    }
    Err(node
        .error(format!("{id:?} cannot name a save folder"))
        .help("use letters, digits, `-` and `_`, as in \"my-game\""))
}

record! {
    /// The file `mod.ron`.
    pub struct ModManifest("mod.ron") {
        /// Its name in the list of mods.
        title: Option<Name> = None,
        /// A line about it in that list.
        description: Option<Name> = None,
        /// Who made it, shown in that list.
        author: Option<Name> = None,
        /// Any text, shown in that list.
        version: Option<Name> = None,
        /// Scripts to add to scenes, as in `{"levels/*": ["combo"]}`. A `*` stands for any text.
        attach: Vec<Entry> = Vec::new(),
    }
}

impl ModManifest {
    /// The manifest of one layer, or the default if it has none.
    pub fn of_layer(files: &Files, layer: usize) -> Result<Self, Problems> {
        if !files.layers()[layer].holds("mod.ron") {
            return Ok(Self::default());
        }
        let manifest: Self = crate::data::read_as(&parse(&files.text_in("mod.ron", layer)?)?)?;
        let mut reader = Reader::default();
        manifest.attach.iter().for_each(|entry| reader.read(entry.name(), &mut Vec::<Name>::new(), &entry.value));
        reader.problems.or(manifest)
    }

    /// The scripts that it adds to a scene.
    pub fn attached_to(&self, scene: &str) -> impl Iterator<Item = (Name, Place)> {
        let matching = self.attach.iter().filter(move |entry| WildMatch::new(entry.name()).matches(scene));
        let scripts = matching.flat_map(|entry| entry.value.items().unwrap_or_default());
        scripts.filter_map(|script| Some((script.text().ok()?.clone(), script.place.clone())))
    }
}
