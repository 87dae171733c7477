//! The order of fonts: the game's, the built-in ones, and then the system's.

use std::sync::{Arc, LazyLock, Mutex};

use egui::epaint::text::{FallbackRequest, FontInsert, FontProvider};
use egui::{FontData, FontDefinitions, FontFamily};
use fontdb::{Database, FaceInfo, Stretch, Style, Weight};
use skrifa::{FontRef, MetadataProvider};

pub static BOLD: LazyLock<FontFamily> = LazyLock::new(|| FontFamily::Name("bold".into()));

/// The family that a game's own fonts do not change.
pub const PLAIN_FONT: &str = "plain";

const BUILT_IN: [(&str, &[u8]); 3] = [
    ("regular", include_bytes!("fonts/Manrope-SemiBold.ttf")),
    ("bold", include_bytes!("fonts/Manrope-ExtraBold.ttf")),
    ("code", epaint_default_fonts::HACK_REGULAR),
];

/// The fonts that are known up front, and whether bold text must be thickened by hand, as it must when the game
/// brings a font and no bold one.
pub fn definitions(game: Vec<Vec<u8>>) -> (FontDefinitions, bool) {
    let mut fonts = FontDefinitions::empty();
    let (mut light, mut heavy) = (Vec::new(), Vec::new());
    for (index, bytes) in game.into_iter().enumerate() {
        // egui panics on a font that it cannot parse.
        let Ok(font) = FontRef::from_index(&bytes, 0) else { continue };
        let name = format!("game {index}");
        let group = if font.attributes().weight.value() >= 600.0 { &mut heavy } else { &mut light };
        group.push(name.clone());
        fonts.font_data.insert(name, Arc::new(FontData::from_owned(bytes)));
    }
    fonts.font_data.extend(BUILT_IN.map(|(name, bytes)| (name.into(), Arc::new(FontData::from_static(bytes)))));
    let [regular, bold, code] = BUILT_IN.map(|(name, _)| vec![name.to_owned()]);
    let families = [
        (FontFamily::Proportional, [&light, &heavy, &regular, &code]),
        (BOLD.clone(), [&heavy, &light, &bold, &code]),
        (FontFamily::Name(PLAIN_FONT.into()), [&regular, &code, &light, &heavy]),
        (FontFamily::Monospace, [&code, &light, &heavy, &regular]),
    ];
    fonts.families.extend(families.map(|(family, chain)| (family, chain.into_iter().flatten().cloned().collect())));
    (fonts, heavy.is_empty() && !light.is_empty())
}

/// Finds an installed font for a letter that no other font has. The system is not searched until then.
#[derive(Default)]
pub struct SystemFonts(Mutex<Option<Database>>);

/// Chinese, Japanese and Korean share letters and draw them differently. These draw the Simplified Chinese forms.
const PREFERRED: [&str; 7] = [
    "Noto Sans CJK SC",
    "Noto Sans SC",
    "Source Han Sans SC",
    "PingFang SC",
    "Microsoft YaHei",
    "Hiragino Sans GB",
    "WenQuanYi Micro Hei",
];

impl FontProvider for SystemFonts {
    fn font_for(&self, request: &FallbackRequest) -> Option<FontInsert> {
        let letter = request.cluster.chars().next()?;
        let mut database = self.0.lock().ok()?;
        let database = database.get_or_insert_with(|| {
            let mut database = Database::new();
            database.load_system_fonts();
            database
        });
        let weight = if *request.family == *BOLD { Weight::BOLD } else { Weight::MEDIUM };
        let mut faces: Vec<_> = database.faces().map(|face| (unfitness(face, weight), face.id)).collect();
        faces.sort_by(|a, b| a.0.cmp(&b.0));
        faces.into_iter().find_map(|((.., name), id)| {
            // SAFETY: this maps an installed font, read-only. Installers replace such files and do not rewrite them.
            let (bytes, index) = unsafe { database.make_shared_face_data(id) }?;
            let font = FontRef::from_index((*bytes).as_ref(), index).ok()?;
            font.outline_glyphs().get(font.charmap().map(letter)?)?;
            Some(FontInsert::new(&name, FontData::from_blob(bytes.clone(), index), Vec::new()))
        })
    }
}

/// Lower is better. The name comes last, so that the order of files on disk decides nothing.
fn unfitness(face: &FaceInfo, weight: Weight) -> (bool, usize, bool, u16, String) {
    let families = || face.families.iter().map(|(family, _)| family.as_str());
    let is_odd = face.style != Style::Normal || face.stretch != Stretch::Normal || face.monospaced;
    let rank = PREFERRED.iter().position(|name| families().any(|family| family == *name)).unwrap_or(usize::MAX);
    let is_sans = families().any(|family| family.contains("Sans"));
    (is_odd, rank, !is_sans, face.weight.0.abs_diff(weight.0), face.post_script_name.clone())
}
