//! Edits the manifests and scenes that `new` and `pack` write.

use std::ops::Range;

use crate::base::{Random, Result, Source};
use crate::data::{Value, parse};

/// The most bytes of a name that go into an id. A manifest allows 100, which leaves room for a random suffix.
const MAX_ID_NAME_BYTES: usize = 90;

/// Returns the RON `text` with its top-level field `name` set to the string `value`. A new field goes first. Comments
/// and layout are kept.
pub fn with_field(text: &str, name: &str, value: &str) -> Result<String> {
    let root = parse(&Source::new("game.ron", text))?;
    let entries = root.entries()?;
    let value = Value::Text(value.into());

    if let Some(old_value) = root.get(name) {
        return Ok(splice(text, old_value.place.span(), &value.to_string()));
    }
    let Some(first_entry) = entries.first() else {
        return Ok(splice(text, root.place.span(), &format!("({name}: {value})")));
    };

    // The new field copies the style of the first: whether its key has quotes, and whether it has a line to itself.
    let start = first_entry.key.place.span().start;
    let quote = if text[start..].starts_with('"') { "\"" } else { "" };
    let separator = match text[..start].rsplit_once('\n') {
        Some((_, indent)) if indent.trim().is_empty() => format!("\n{indent}"),
        _ => " ".into(),
    };
    Ok(splice(text, start..start, &format!("{quote}{name}{quote}: {value},{separator}")))
}

/// Returns `text` with a range of its bytes replaced.
fn splice(text: &str, range: Range<usize>, replacement: &str) -> String {
    format!("{}{replacement}{}", &text[..range.start], &text[range.end..])
}

/// Turns any name into a valid id for a game, and changes as little of it as it can.
pub fn id_from(name: &str) -> String {
    let is_allowed = |character: char| character.is_alphanumeric() || "-_ ".contains(character);
    let cleaned = name.replace(|character| !is_allowed(character), "_");
    let id = cleaned.trim_start_matches(|character: char| !character.is_alphanumeric());
    if id.is_empty() {
        return "game".into();
    }
    id[..id.floor_char_boundary(MAX_ID_NAME_BYTES)].into()
}

/// Returns an id for a new game, such as `my-game-3f9a1c7e`. The id names the folder of a game's save and mods, so
/// the random suffix keeps two games of the same name apart on a player's machine.
pub fn unique_id_from(name: &str) -> String {
    // The cast keeps 32 bits, which are eight hexadecimal digits.
    let suffix = Random::fresh_seed() as u32;
    format!("{}-{suffix:08x}", id_from(name))
}
