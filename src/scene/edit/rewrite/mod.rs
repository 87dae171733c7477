//! Turns a [`Draft`], which is a scene with the editor's unsaved changes, into the new text of the scene's file.
//!
//! Only what has changed is rewritten, so comments and layout stay. Moving an entity up and scaling it gives:
//!
//! ```text
//! before   (name: "ball", position: (0, 1.0, 0)),  // the player
//! after    (name: "ball", position: (0, 5.0, 0), scale: 2),  // the player
//! ```
//!
//! The writer walks the draft's tree beside the parsed file, and queues a text edit wherever the two differ. This file
//! handles lists of entities, `fields` handles the fields of one entity, and `values` handles single values.
//!
//! - A [`Part`] is one node of the draft's tree: the scene or an entity, with its fields before and after the changes.
//! - A [`Node`] is one value in the parsed file. An entity's *entry* is the node `(...)` that describes it.
//! - A save writes one file, the scene's *own file*. Whatever comes from a prefab or an extended scene is *inherited*.

mod fields;
mod values;

use std::fmt::Display;
use std::sync::Arc;

use fields::Versions;

use super::describe::{describe, override_entry};
use super::own_file::OwnFile;
use super::schema::SheetKind;
use super::splice::{ItemEdits, Splicer};
use super::{ChildId, Draft, Part, sheet};
use crate::base::{Result, Source};
use crate::data::{Entry, Node, Value, parse};

impl Draft {
    /// Returns the text of the scene's own file with the changes in it. For a draft made with `SaveMode::Extend`, that
    /// is a new file which extends the scene.
    pub fn text(&self) -> Result<String> {
        let source = match &self.own_file {
            OwnFile::Existing(source) => source.clone(),
            OwnFile::New => self.empty_extension(),
        };
        let root_node = parse(&source)?;

        let mut writer = Writer { draft: self, splicer: Splicer::new(&source.text) };
        writer.write_part(&self.root, &root_node, SheetKind::Scene)?;
        Ok(writer.splicer.finish())
    }

    /// Returns a file that extends the scene and changes nothing.
    fn empty_extension(&self) -> Arc<Source> {
        let quoted_name = Value::Text(self.scene.name.clone());
        let text = format!("(\n    extends: {quoted_name},\n)\n");
        let no_path = "";
        Source::new(no_path, text)
    }
}

/// Queues the edits that make a file's text say what a draft says.
struct Writer<'a> {
    draft: &'a Draft,
    /// The file's original text, and the edits that are queued for it.
    splicer: Splicer<'a>,
}

impl Writer<'_> {
    /// Writes the changes to the scene or to an entity, and to its descendants. `node` is its entry in the file.
    fn write_part(&mut self, part: &Part, node: &Node, sheet_kind: SheetKind) -> Result<()> {
        // The fields to add to `node` and to remove from it. They are queued last, because a new list of children
        // may have to be added with them.
        let mut field_edits = ItemEdits::default();
        if part.has_changed_fields() {
            let inherited = self.draft.own_file.inherited_sheet(&part.blueprint, sheet_kind)?;
            let fields = Versions { inherited: &inherited, original: &part.original_sheet, wanted: &part.sheet };
            field_edits = self.write_fields(node, sheet_kind.members(), fields);
        }

        // This is the file's `entities: [...]` or `children: [...]`, if it has one.
        let list = node.get(sheet_kind.children_key());
        let listed_children = match list {
            Some(list) => sheet::items(&list.value),
            None => &[],
        };
        let child_edits = self.write_children(part, listed_children)?;

        if !child_edits.is_empty() {
            match list {
                Some(list) if self.splicer.text_of(list).len() > "[]".len() => {
                    self.splicer.edit_items(list, child_edits);
                }
                // A bare `[]` has no layout or comments to keep, so it is replaced whole.
                Some(empty_list) => {
                    let new_list = self.format_list(&child_edits.added, sheet_kind);
                    self.splicer.replace_indented(empty_list, &new_list);
                }
                None => {
                    let new_list = self.format_list(&child_edits.added, sheet_kind);
                    field_edits.added.push(self.format_field(node, sheet_kind.children_key(), new_list));
                }
            }
        }

        self.splicer.edit_items(node, field_edits);
        Ok(())
    }

    /// Writes the changes to the children that have an entry in `list`, the file's list of the children of `parent`.
    /// Returns the entries to add to that list and to remove from it.
    fn write_children(&mut self, parent: &Part, list: &[Node]) -> Result<ItemEdits> {
        let mut list_edits = ItemEdits::default();

        // This goes through `child_parts` because `children()` leaves out the removed ones.
        for (id, child) in &parent.child_parts {
            if let ChildId::InFile(_) = id {
                self.write_existing_child(child, list, &mut list_edits)?;
            }
        }

        for child in parent.children() {
            if let ChildId::Added(_) = child.id
                && let Some(part) = child.part
            {
                let entry = describe(&self.draft.library, &part.edited()?);
                list_edits.added.push(entry.to_string());
            }
        }
        Ok(list_edits)
    }

    /// Writes the changes to a child that is in some file already, which may be this one or an inherited one.
    fn write_existing_child(&mut self, child: &Part, list: &[Node], list_edits: &mut ItemEdits) -> Result<()> {
        let library = &self.draft.library;
        let wanted = if child.is_removed { None } else { Some(child.edited()?) };

        let Some(index) = self.index_in_list(child, list) else {
            // Only other files describe the child, so this one needs a new entry that overrides it.
            if let Some(entry) = override_entry(library, &child.blueprint, wanted.as_ref()) {
                list_edits.added.push(entry.to_string());
            }
            return Ok(());
        };

        if !child.is_removed {
            return self.write_part(child, &list[index], SheetKind::Entity);
        }

        if self.draft.own_file.is_inherited(library, &child.blueprint) {
            // Deleting the entry would bring the inherited entity back, so the entry is replaced with
            // `(name: "...", remove: true)`.
            let removal = override_entry(library, &child.blueprint, None).map(|entry| entry.to_string());
            // `removal` is `None` only for an entity with no name. This one has a name, because that is how its entry
            // in this file was matched with the inherited entity.
            self.splicer.replace(list[index].place.span(), removal.unwrap_or_default());
        } else {
            list_edits.removed.push(index);
        }
        Ok(())
    }

    /// Returns the index of the child's entry in `list`, if it has an entry in this file.
    fn index_in_list(&self, child: &Part, list: &[Node]) -> Option<usize> {
        let start = self.draft.own_file.entry_of(&child.blueprint)?.span().start;
        // The entries are in the order of the text, so they are sorted by where they start.
        list.binary_search_by_key(&start, |entry| entry.place.span().start).ok()
    }

    /// Returns the text of a new list of entities. Each gets a line of its own, unless it is an entity's only child.
    fn format_list(&self, entities: &[String], sheet_kind: SheetKind) -> String {
        if sheet_kind == SheetKind::Entity
            && let [only_child] = entities
        {
            return format!("[{only_child}]");
        }
        let indent = self.splicer.indent();
        let lines: String = entities.iter().map(|entity| format!("\n{indent}{entity},")).collect();
        format!("[{lines}\n]")
    }

    /// Returns the text `key: value` for a new field of the map `node`. The key is quoted if it is not a plain word,
    /// or if the map is in braces.
    fn format_field(&self, node: &Node, key: &str, value: impl Display) -> String {
        let is_in_braces = self.splicer.text_of(node).ends_with('}');
        if is_plain_word(key) && !is_in_braces {
            format!("{key}: {value}")
        } else {
            let quoted_key = Value::Text(key.into());
            format!("{quoted_key}: {value}")
        }
    }
}

/// Returns whether `key` needs no quotes. It finds out by printing a map with that key: `Value` prints `(key: ...)` for
/// a plain word, and `{"key": ...}` for anything else.
fn is_plain_word(key: &str) -> bool {
    let map = Value::Map(vec![Entry::new(key, Value::Nil)]);
    map.to_string().starts_with('(')
}
