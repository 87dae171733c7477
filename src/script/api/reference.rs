//! Writes the API's entries out: as the manual's reference pages, and as definitions for editors and linters.
//!
//! The generated files are checked in, and `tests/project/generated.rs` checks that they are up to date.

pub use super::kernel_types::kernel_types;
use super::types::{CALLBACKS, TYPE_ALIASES, TypeAlias, manifest_records, option_records, scene_records};
use super::{Entry, entries, is_handle};
use crate::base::Color;
use crate::data::{FieldInfo, RecordInfo, Value, read_as};
use crate::input::Button;

/// The line that heads each generated file.
pub(super) const NOTICE: &str = "Generated from the source. `UPDATE_GENERATED=1 cargo test generated` writes it again.";

/// The entries of one module or one kind of handle.
struct Group {
    /// The module or handle. It is empty for the globals.
    owner: &'static str,
    members: Vec<&'static Entry>,
}

/// Returns the groups in the order in which each is first mentioned.
fn groups() -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    for entry in entries() {
        let (owner, _) = entry.parts();
        match groups.iter_mut().find(|group| group.owner == owner) {
            Some(group) => group.members.push(entry),
            None => groups.push(Group { owner, members: vec![entry] }),
        }
    }
    groups
}

/// Escapes text for a cell of a Markdown table.
fn cell(text: &str) -> String {
    text.replace('|', "\\|")
}

/// Leaves ` -> ()` off a function's signature, as the manual does.
fn without_empty_result(signature: &str) -> &str {
    signature.trim_end_matches(" -> ()")
}

/// Returns the text of `docs/api.md`.
pub fn api_page() -> String {
    let mut page = format!("# Lua API\n\n<!-- {NOTICE} -->\n\n");
    page += "[Scripts](scripts.md) explains how the parts fit. ";
    page += "`Fields` and the other tables that scene files share are in [Fields](fields.md).\n";
    page += &callbacks_section();
    for group in groups() {
        page += &group_section(&group);
    }
    page += &keys_section();
    page += &types_section();
    page += "\n## Options\n";
    page += &record_sections(&option_records());
    page
}

fn callbacks_section() -> String {
    let mut section = String::from("\n## Callbacks\n\n| Callback | When |\n|---|---|\n");
    for Entry { name, signature, summary, .. } in CALLBACKS {
        section += &format!("| `{name}{}` | {summary} |\n", without_empty_result(signature));
    }
    section
}

fn group_section(group: &Group) -> String {
    let title = if group.owner.is_empty() { "Globals" } else { group.owner };
    let mut section = format!("\n## {title}\n\n| Name | Meaning | Example |\n|---|---|---|\n");
    for entry in &group.members {
        section += &format!("| `{}` | {} | `{}` |\n", cell(&usage(entry)), cell(entry.summary), cell(entry.example));
    }
    section
}

/// Returns an entry's name with its type, as in `Entity.alpha: number` or `Entity:add_tag(tag: string)`.
fn usage(entry: &Entry) -> String {
    let signature = without_empty_result(entry.signature);
    if !entry.is_function() {
        format!("{}: {signature}", entry.name)
    } else if entry.belongs_to_handle() {
        format!("{}{signature}", entry.name.replace('.', ":"))
    } else {
        format!("{}{signature}", entry.name)
    }
}

fn keys_section() -> String {
    let intro = "A key is named by what a US layout has at its position. `shift`, `ctrl` and `alt` mean either side.";
    let keys: Vec<String> = Button::NAMES.iter().map(|name| format!("`{name}`")).collect();
    format!("\n## Keys\n\n{intro}\n\n{}\n", keys.join(" "))
}

fn types_section() -> String {
    let mut section = String::from("\n## Types\n\n| Type | Meaning |\n|---|---|\n");
    for TypeAlias { name, definition, summary } in TYPE_ALIASES {
        // An action is opaque: its definition is only there for the type checker.
        let shown_definition = if *name == "Action" { String::new() } else { format!(": `{}`", cell(definition)) };
        section += &format!("| `{name}`{shown_definition} | {summary} |\n");
    }
    section
}

/// Returns a heading and a table of fields for each record.
fn record_sections(records: &[RecordInfo]) -> String {
    let mut text = String::new();
    for record in records {
        text += &format!("\n### {}\n\n{}\n\n", record.name, record.summary);
        text += "| Field | Type | Default | Meaning |\n|---|---|---|---|\n";
        for field in &record.fields {
            // The Luau type of an `Option<T>` is `T | false`. The manual shows only `T`.
            let type_name = cell(field.luau_type.trim_end_matches(" | false"));
            let default = default_cell(field);
            text += &format!("| `{}` | `{type_name}` | {default} | {} |\n", field.name, cell(field.summary));
        }
    }
    text
}

/// Returns a field's default as a game would write it. A number is rounded to four decimal places.
fn default_cell(field: &FieldInfo) -> String {
    // Nil means that there is no default, and a nested record shows its defaults in its own table.
    if matches!(field.default, Value::Nil | Value::Map(_)) {
        return String::new();
    }
    if field.luau_type == "Color"
        && let Ok(color) = read_as::<Color>(&field.default.clone().into())
    {
        return format!("`{:?}`", color.to_hex());
    }
    match &field.default {
        Value::Number(number) => format!("`{}`", (number * 1e4).round() / 1e4),
        value => format!("`{value}`"),
    }
}

/// Returns the text of `docs/fields.md`.
pub fn fields_page() -> String {
    let intro = "Every field of a game's RON files. [Scenes](scenes.md) explains the format, and the fields that shape \
        a file: `extends`, `script`, `props` and `entities` of a scene, and `prefab`, `children` and `remove` of an \
        entity.";
    let scenes = record_sections(&scene_records());
    let manifests = record_sections(&manifest_records());
    format!("# Fields\n\n<!-- {NOTICE} -->\n\n{intro}\n\n## Scenes and entities\n{scenes}\n## Manifests\n{manifests}")
}

/// Returns the text of `types/coracle.d.luau`, for luau-lsp and Luau's type checker.
pub fn definitions() -> String {
    let mut text = format!("-- Coracle's API, for completion and type checks. {NOTICE}\n");
    for TypeAlias { name, definition, summary } in TYPE_ALIASES {
        text += &format!("\n--- {summary}\nexport type {name} = {definition}\n");
    }
    for record in scene_records().iter().chain(&option_records()) {
        text += &record_definition(record);
    }
    for group in groups() {
        text += &group_definition(&group);
    }
    text += "\n--- Declares a test, in a file under `tests` whose name ends in `_test.lua`.\n";
    text += "declare test: (name: string, body: (t: Test) -> ()) -> ()\n";
    text
}

/// The fields of an entity that place it in a tree. The `Fields` record does not list them.
const STRUCTURE_FIELDS: [&str; 4] =
    ["prefab: string?", "parent: (Entity | false)?", "children: { any }?", "remove: boolean?"];

/// Returns a record as a Luau type.
///
/// Each field is marked `read`, so that the type accepts a table that was built earlier with some left out.
fn record_definition(record: &RecordInfo) -> String {
    let mut text = format!("\n--- {}\nexport type {} = {{\n", record.summary, record.name);
    for field in &record.fields {
        text += &format!("\t--- {}\n\tread {}: ({})?,\n", field.summary, field.name, field.luau_type);
    }
    if record.name == "Fields" {
        for field in STRUCTURE_FIELDS {
            text += &format!("\tread {field},\n");
        }
    }
    text + "}\n"
}

const STANDARD_DEBUG_MEMBERS: &str = "\tinfo: (...any) -> ...any,\n\ttraceback: (...any) -> string,\n";

fn group_definition(group: &Group) -> String {
    let owner = group.owner;
    if owner.is_empty() {
        // Luau's own definitions have `print`.
        let globals = group.members.iter().filter(|entry| entry.name != "print");
        return globals.map(|entry| global_definition(entry)).collect();
    }

    let members: String = group.members.iter().map(|entry| member_definition(entry)).collect();
    if owner == "debug" {
        // This declaration replaces Luau's own, so it repeats what that has.
        format!("\ndeclare debug: {{\n{STANDARD_DEBUG_MEMBERS}{members}}}\n")
    } else if is_handle(owner) {
        format!("\nexport type {owner} = {{\n{members}}}\n")
    } else {
        format!("\ndeclare {owner}: {{\n{members}}}\n")
    }
}

fn global_definition(entry: &Entry) -> String {
    format!("\n--- {}\ndeclare {}: {}\n", entry.summary, entry.name, entry.signature)
}

fn member_definition(entry: &Entry) -> String {
    let (owner, name) = entry.parts();
    let signature = match entry.signature.strip_prefix('(') {
        Some(rest) if entry.belongs_to_handle() => {
            let separator = if rest.starts_with(')') { "" } else { ", " };
            format!("(self: {owner}{separator}{rest}")
        }
        _ => entry.signature.into(),
    };
    format!("\t--- {}\n\t{name}: {signature},\n", entry.summary)
}

/// Returns the text of `coracle.yml`, a standard library for selene. It lets each function take any arguments.
pub fn selene_library() -> String {
    let api_names = entries().filter(|entry| !entry.belongs_to_handle()).map(|entry| entry.name);
    let mut text = format!("# {NOTICE}\nbase: luau\nglobals:\n");
    // Selene's own `assert` demands a message.
    for name in api_names.chain(["test", "assert"]) {
        text += &format!("  {name}:\n    args:\n      - type: \"...\"\n        required: false\n");
    }
    text
}
