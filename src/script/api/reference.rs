//! The API's entries as the manual's reference pages, and as definitions for editors and linters.

pub use super::kernel_types::kernel_types;
use super::types::{CALLBACKS, RESULTS, manifest_records, option_records, scene_records};
use super::{Entry, entries};
use crate::base::Color;
use crate::data::{RecordInfo, Value, read_as};
use crate::input::Button;

pub(super) const NOTICE: &str = "Generated from the source. `UPDATE_GENERATED=1 cargo test generated` writes it again.";

fn is_handle(owner: &str) -> bool {
    owner.starts_with(char::is_uppercase)
}

/// Each module or handle with its entries, in order of first mention.
fn groups() -> Vec<(&'static str, Vec<&'static Entry>)> {
    let mut groups: Vec<(&str, Vec<&Entry>)> = Vec::new();
    for entry in entries() {
        match groups.iter_mut().find(|(owner, _)| *owner == entry.parts().0) {
            Some((_, members)) => members.push(entry),
            None => groups.push((entry.parts().0, vec![entry])),
        }
    }
    groups
}

fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

fn record_tables(records: &[RecordInfo]) -> String {
    let table = |record: &RecordInfo| {
        let row = |field: &crate::data::FieldInfo| {
            let default = match &field.default {
                Value::Nil | Value::Map(_) => String::new(),
                value
                    if field.luau == "Color"
                        && let Ok(color) = read_as::<Color>(&value.clone().into()) =>
                {
                    format!("`{:?}`", color.to_hex())
                }
                Value::Number(number) => format!("`{}`", (number * 1e4).round() / 1e4),
                value => format!("`{value}`"),
            };
            format!(
                "| `{}` | `{}` | {default} | {} |\n",
                field.name,
                cell(field.luau.trim_end_matches(" | false")),
                cell(field.summary)
            )
        };
        let rows: String = record.fields.iter().map(row).collect();
        format!(
            "\n### {}\n\n{}\n\n| Field | Type | Default | Meaning |\n|---|---|---|---|\n{rows}",
            record.name, record.summary
        )
    };
    records.iter().map(table).collect()
}

/// `docs/api.md`
pub fn api_page() -> String {
    let mut page = format!(
        "# Lua API\n\n<!-- {NOTICE} -->\n\n[Scripts](scripts.md) explains how the parts fit. `Fields` and the other tables that scene files share are in [Fields](fields.md).\n"
    );
    page += "\n## Callbacks\n\n| Callback | When |\n|---|---|\n";
    for callback in CALLBACKS {
        page += &format!(
            "| `{}{}` | {} |\n",
            callback.name,
            callback.signature.trim_end_matches(" -> ()"),
            callback.summary
        );
    }
    for (owner, members) in groups() {
        page += &format!(
            "\n## {}\n\n| Name | Meaning | Example |\n|---|---|---|\n",
            if owner.is_empty() { "Globals" } else { owner }
        );
        for entry in members {
            let name =
                if is_handle(owner) && entry.is_function() { entry.name.replace('.', ":") } else { entry.name.into() };
            let signature = format!(
                "{}{}",
                if entry.is_function() { "" } else { ": " },
                entry.signature.trim_end_matches(" -> ()")
            );
            page +=
                &format!("| `{name}{}` | {} | `{}` |\n", cell(&signature), cell(entry.summary), cell(entry.example));
        }
    }
    let keys: Vec<String> = Button::NAMES.iter().map(|name| format!("`{name}`")).collect();
    page += &format!(
        "\n## Keys\n\nA key is named by what a US layout has at its position. `shift`, `ctrl` and `alt` mean either side.\n\n{}\n",
        keys.join(" ")
    );
    page += "\n## Types\n\n| Type | Meaning |\n|---|---|\n";
    for (name, definition, summary) in RESULTS {
        page += &format!(
            "| `{name}`{} | {summary} |\n",
            if *name == "Action" { String::new() } else { format!(": `{}`", cell(definition)) }
        );
    }
    page + "\n## Options\n" + &record_tables(&option_records())
}

/// `docs/fields.md`
pub fn fields_page() -> String {
    let (scenes, manifests) = (record_tables(&scene_records()), record_tables(&manifest_records()));
    let intro = "Every field of a game's RON files. [Scenes](scenes.md) explains the format, and the fields that shape a file: `extends`, `script`, `props` and `entities` of a scene, and `prefab`, `children` and `remove` of an entity.";
    format!("# Fields\n\n<!-- {NOTICE} -->\n\n{intro}\n\n## Scenes and entities\n{scenes}\n## Manifests\n{manifests}")
}

/// Definitions for luau-lsp and Luau's type checker.
pub fn definitions() -> String {
    let mut text = format!("-- Coracle's API, for completion and type checks. {NOTICE}\n");
    for (name, definition, summary) in RESULTS {
        text += &format!("\n--- {summary}\nexport type {name} = {definition}\n");
    }
    for record in scene_records().iter().chain(&option_records()) {
        // Fields that are only read accept a table that was built earlier, with some left out.
        let field = |field: &crate::data::FieldInfo| {
            format!("\t--- {}\n\tread {}: ({})?,\n", field.summary, field.name, field.luau)
        };
        let structure = if record.name == "Fields" {
            "\tread prefab: string?,\n\tread parent: (Entity | false)?,\n\tread children: { any }?,\n\tread remove: boolean?,\n"
        } else {
            ""
        };
        let fields: String = record.fields.iter().map(field).collect();
        text += &format!("\n--- {}\nexport type {} = {{\n{fields}{structure}}}\n", record.summary, record.name);
    }
    for (owner, members) in groups() {
        let member = |entry: &&Entry| {
            let signature = match entry.signature.strip_prefix('(').filter(|_| is_handle(owner)) {
                Some(rest) => format!("(self: {owner}{}{rest}", if rest.starts_with(')') { "" } else { ", " }),
                None => entry.signature.into(),
            };
            match owner {
                "" => format!("\n--- {}\ndeclare {}: {signature}\n", entry.summary, entry.name),
                _ => format!("\t--- {}\n\t{}: {signature},\n", entry.summary, entry.parts().1),
            }
        };
        let members: String = members.iter().filter(|entry| entry.name != "print").map(member).collect();
        text += &match owner {
            "" => members,
            _ if is_handle(owner) => format!("\nexport type {owner} = {{\n{members}}}\n"),
            _ => format!("\ndeclare {owner}: {{\n{members}}}\n"),
        };
    }
    text + "\n--- Declares a test, in a file under `tests` whose name ends in `_test.lua`.\ndeclare test: (name: string, body: (t: Test) -> ()) -> ()\n"
}

/// A standard library for selene. Its own `assert` demands a message.
pub fn selene_library() -> String {
    let names = entries().filter(|entry| !is_handle(entry.name)).map(|entry| entry.name).chain(["test", "assert"]);
    let globals: String =
        names.map(|name| format!("  {name}:\n    args:\n      - type: \"...\"\n        required: false\n")).collect();
    format!("# {NOTICE}\nbase: luau\nglobals:\n{globals}")
}
