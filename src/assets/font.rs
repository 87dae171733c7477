//! Checks font files. The UI panics on a font that it cannot read, so each is first tried here with the same parser.

use skrifa::FontRef;
use skrifa::raw::TableProvider;

use super::loader::{Asset, Loader, damaged};
use crate::base::{Diagnostic, Result};
use crate::files::Bytes;

/// The smallest em square that OpenType allows, in font units.
const MIN_UNITS_PER_EM: u16 = 16;

/// A font file whose first face is safe to give to the UI.
pub(super) struct Font {
    pub bytes: Bytes,
}

impl Asset for Font {
    const NOUN: &str = "font";

    fn load(_: &mut Loader, bytes: Bytes) -> Result<Self> {
        let Ok(face) = FontRef::from_index(&bytes, 0) else {
            return Err(Diagnostic::new("it is not a TrueType or OpenType font").help("use a .ttf, .otf or .ttc file"));
        };

        for table in face.table_directory().table_records() {
            let table_end = u64::from(table.offset()) + u64::from(table.length());
            if table_end > bytes.len() as u64 {
                return Err(damaged("it ends early"));
            }
        }

        // Laying out text needs these four tables.
        face.cmap().map_err(damaged)?;
        face.hhea().map_err(damaged)?;
        face.maxp().map_err(damaged)?;
        let header = face.head().map_err(damaged)?;
        if header.units_per_em() < MIN_UNITS_PER_EM {
            return Err(damaged("its letters have no size"));
        }

        Ok(Self { bytes })
    }
}
