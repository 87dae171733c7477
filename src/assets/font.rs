use skrifa::FontRef;
use skrifa::raw::TableProvider;

use super::cache::{Asset, Loader, damaged};
use crate::base::{Diagnostic, Result};
use crate::files::Bytes;

/// Checked with the parser that the UI uses, which panics on a font that it cannot read.
pub(super) struct Font(pub Bytes);

impl Asset for Font {
    const NOUN: &str = "font";

    fn load(_: &mut Loader, bytes: Bytes) -> Result<Self> {
        let foreign =
            |_| Diagnostic::new("it is not a TrueType or OpenType font").help("use a .ttf, .otf or .ttc file");
        let font = FontRef::from_index(&bytes, 0).map_err(foreign)?;
        let tables = font.table_directory().table_records();
        if tables.iter().any(|table| u64::from(table.offset()) + u64::from(table.length()) > bytes.len() as u64) {
            return Err(damaged("it ends early"));
        }
        font.cmap().and(font.hhea()).and(font.maxp()).map_err(damaged)?;
        if font.head().map_err(damaged)?.units_per_em() < 16 {
            return Err(damaged("its letters have no size"));
        }
        Ok(Self(bytes))
    }
}
