//! Sets a field of a manifest that a command writes, and leaves the rest of its text alone.

use crate::base::{Result, Source};
use crate::data::{Value, parse};

pub fn with_field(text: &str, name: &str, value: &str) -> Result<String> {
    let (root, value) = (parse(&Source::new("game.ron", text))?, Value::Text(value.into()));
    let span = root.place.span();
    let (span, written) = match (root.get(name), root.entries()?.first()) {
        (Some(old), _) => (old.place.span(), value.to_string()),
        (None, Some(first)) => {
            let start = first.key.place.span().start;
            let quote = if text[start..].starts_with('"') { "\"" } else { "" };
            let indent = text[..start].rsplit_once('\n').map(|(_, line)| line).filter(|line| line.trim().is_empty());
            let gap = indent.map_or(" ".into(), |indent| format!("\n{indent}"));
            (start..start, format!("{quote}{name}{quote}: {value},{gap}"))
        }
        (None, None) => (span, format!("({name}: {value})")),
    };
    Ok(format!("{}{written}{}", &text[..span.start], &text[span.end..]))
}

/// A name as far as it can serve as a game's id.
pub fn id_from(name: &str) -> String {
    let plain =
        name.chars().map(|letter| if letter.is_alphanumeric() || "-_ ".contains(letter) { letter } else { '_' });
    let id: String = plain.skip_while(|letter| !letter.is_alphanumeric()).collect();
    if id.is_empty() { "game".into() } else { id[..id.floor_char_boundary(90)].into() }
}
