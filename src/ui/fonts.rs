//! Sets up egui's fonts. A character is looked for in the game's fonts, then in the built-in ones, and last in those
//! that the system has installed.

use std::sync::{Arc, LazyLock, Mutex};

use egui::epaint::text::{FallbackRequest, FontInsert, FontProvider};
use egui::{FontData, FontDefinitions, FontFamily};
use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

/// The family of bold text.
pub static BOLD: LazyLock<FontFamily> = LazyLock::new(|| FontFamily::Name("bold".into()));

/// The name of a family that puts the built-in fonts first, so that it looks the same in every game.
pub const PLAIN_FONT: &str = "plain";

/// A game's font counts as bold from this weight, on the scale where 400 is regular.
const MIN_BOLD_WEIGHT: f32 = 600.0;

/// The families to try first among the system's fonts. Chinese, Japanese and Korean share characters but draw them
/// differently, and these draw the Simplified Chinese forms.
const PREFERRED_SYSTEM_FAMILIES: [&str; 7] = [
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
];

/// The game's fonts and the built-in ones, ready for egui.
pub struct Fonts {
    pub definitions: FontDefinitions,
    /// Whether the game has a font but no bold one, so that bold text must be imitated.
    pub needs_fake_bold: bool,
}

/// Builds the font families from the contents of the game's font files, which are tried in the order given.
pub fn load(game_files: Vec<Vec<u8>>) -> Fonts {
    let mut definitions = FontDefinitions::empty();

    let mut game_regular = Vec::new();
    let mut game_bold = Vec::new();
    for (index, bytes) in game_files.into_iter().enumerate() {
        // egui panics on a font that it cannot parse, so such a file is skipped.
        let Ok(font) = FontRef::from_index(&bytes, 0) else { continue };
        let name = format!("game {index}");
        if font.attributes().weight.value() >= MIN_BOLD_WEIGHT {
            game_bold.push(name.clone());
        } else {
            game_regular.push(name.clone());
        }
        definitions.font_data.insert(name, Arc::new(FontData::from_owned(bytes)));
    }

    let regular = add_built_in(&mut definitions, "regular", include_bytes!("fonts/Manrope-SemiBold.ttf"));
    let bold = add_built_in(&mut definitions, "bold", include_bytes!("fonts/Manrope-ExtraBold.ttf"));
    let code = add_built_in(&mut definitions, "code", epaint_default_fonts::HACK_REGULAR);

    // Each family lists its fonts in the order in which they are tried.
    let mut add_family = |family: FontFamily, groups: [&[String]; 4]| {
        definitions.families.insert(family, groups.concat());
    };
    add_family(FontFamily::Proportional, [&game_regular, &game_bold, &regular, &code]);
    add_family(BOLD.clone(), [&game_bold, &game_regular, &bold, &code]);
    add_family(FontFamily::Name(PLAIN_FONT.into()), [&regular, &code, &game_regular, &game_bold]);
    add_family(FontFamily::Monospace, [&code, &game_regular, &game_bold, &regular]);

    Fonts { definitions, needs_fake_bold: game_bold.is_empty() && !game_regular.is_empty() }
}

/// Registers a built-in font, and returns its name as a group of one.
fn add_built_in(definitions: &mut FontDefinitions, name: &str, bytes: &'static [u8]) -> [String; 1] {
    definitions.font_data.insert(name.to_owned(), Arc::new(FontData::from_static(bytes)));
    [name.to_owned()]
}

/// Finds an installed font for a character that no other font has.
#[derive(Default)]
pub struct SystemFonts {
    /// `None` until a character is first missing, as scanning the system is slow.
    database: Mutex<Option<Database>>,
}

impl FontProvider for SystemFonts {
    fn font_for(&self, request: &FallbackRequest) -> Option<FontInsert> {
        let character = request.cluster.chars().next()?;
        let weight = if *request.family == *BOLD { Weight::BOLD } else { Weight::MEDIUM };

        let mut database = self.database.lock().ok()?;
        let database = database.get_or_insert_with(scan_system_fonts);
        let mut faces: Vec<_> = database.faces().map(|face| (FaceRank::new(face, weight), face.id)).collect();
        faces.sort_by(|(a, _), (b, _)| a.cmp(b));

        for (rank, id) in faces {
            if let Some(data) = load_face_with(database, id, character) {
                let families = Vec::new();
                return Some(FontInsert::new(&rank.name, data, families));
            }
        }
        None
    }
}

fn scan_system_fonts() -> Database {
    let mut database = Database::new();
    database.load_system_fonts();
    database
}

/// Loads an installed font face, if it has an outline for `character`.
fn load_face_with(database: &mut Database, id: fontdb::ID, character: char) -> Option<FontData> {
    // SAFETY: this maps an installed font, read-only. Installers replace such files and do not rewrite them.
    let (bytes, index) = unsafe { database.make_shared_face_data(id) }?;
    let font = FontRef::from_index((*bytes).as_ref(), index).ok()?;
    let glyph = font.charmap().map(character)?;
    let has_outline = font.outline_glyphs().get(glyph).is_some();
    if has_outline { Some(FontData::from_blob(bytes.clone(), index)) } else { None }
}

/// How well an installed font face suits the UI. The lowest is best, and the fields are compared in order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct FaceRank {
    /// Whether it is slanted, stretched or monospaced.
    is_unusual: bool,
    /// Its place in `PREFERRED_SYSTEM_FAMILIES`, or `usize::MAX`.
    preference: usize,
    is_not_sans: bool,
    weight_difference: u16,
    /// Breaks ties, so that the order of files on disk decides nothing.
    name: String,
}

impl FaceRank {
    fn new(face: &FaceInfo, wanted_weight: Weight) -> Self {
        let families = || face.families.iter().map(|(family, _language)| family.as_str());
        let preference = PREFERRED_SYSTEM_FAMILIES.iter().position(|&name| families().any(|family| family == name));
        Self {
            is_unusual: face.style != Style::Normal || face.stretch != Stretch::Normal || face.monospaced,
            preference: preference.unwrap_or(usize::MAX),
            is_not_sans: !families().any(|family| family.contains("Sans")),
            weight_difference: face.weight.0.abs_diff(wanted_weight.0),
            name: face.post_script_name.clone(),
        }
    }
}
