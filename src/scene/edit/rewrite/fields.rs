//! Writes the changed fields of a scene, an entity or a nested record into the text of the scene's file.
//!
//! A field's value may be *inherited* from a prefab or an extended scene, and the file needs to say only what differs
//! from that. For example, there are two ways to take away an entity's `body`:
//!
//! ```text
//! before                         (name: "ball", body: (bounce: 0.5))
//! after, if none is inherited    (name: "ball")
//! after, if one is inherited     (name: "ball", body: false)
//! ```
//!
//! Throughout, `node` is the value in the parsed file that is being edited, and a [`Member`] describes one field: its
//! name and its kind. The methods only queue text edits, which are applied together at the end.

use super::Writer;
use crate::data::{Entry, Node, Value};
use crate::scene::edit::describe::{difference, spell_change};
use crate::scene::edit::schema::{self, Kind, Member};
use crate::scene::edit::sheet;
use crate::scene::edit::splice::ItemEdits;

/// Three versions of one value, which may be a single field or the map of all fields.
#[derive(Clone, Copy)]
pub(super) struct Versions<'a> {
    /// The value without the file that is being saved: from prefabs and extended scenes alone.
    pub inherited: &'a Value,
    /// The value as all the files give it, before the save.
    pub original: &'a Value,
    /// The value that the files should give after the save.
    pub wanted: &'a Value,
}

impl Versions<'_> {
    /// Returns the versions of one field of this map.
    fn field(self, name: &str) -> Self {
        Self {
            inherited: sheet::field(self.inherited, name),
            original: sheet::field(self.original, name),
            wanted: sheet::field(self.wanted, name),
        }
    }
}

impl Writer<'_> {
    /// Edits the fields that the map `node` already has, and returns those to add to it and to remove from it.
    /// `members` lists the fields that such a map can have, and `map` holds their values.
    pub(super) fn write_fields(&mut self, node: &Node, members: &[Member], map: Versions) -> ItemEdits {
        let mut edits = ItemEdits::default();
        let mut changes = difference(members, map.original, map.wanted);

        if *map.field("look_at").wanted == Value::Nil {
            self.replace_look_at_with_rotation(node, &mut changes, &mut edits);
        }

        for change in changes {
            let name = change.name();
            let member = members.iter().find(|member| member.name == name);
            let (Some(member), Some(index)) = (member, index_of_entry(node, name)) else {
                // The file does not have this field yet.
                edits.added.push(self.format_field(node, name, &change.value.value));
                continue;
            };

            let field = map.field(name);
            // Deleting the entry clears a field only if nothing is inherited. Otherwise `write_field` writes `false`.
            if *field.wanted == Value::Nil && *field.inherited == Value::Nil {
                edits.removed.push(index);
            } else {
                let value_node = &sheet::entries(&node.value)[index].value;
                self.write_field(value_node, member, field);
            }
        }
        edits
    }

    /// Takes `look_at` out of the map `node` if `changes` has a new `rotation`, which `look_at` would override.
    ///
    /// If the map has no `rotation` yet, the new one is written where `look_at` was, and is taken out of `changes`.
    fn replace_look_at_with_rotation(&mut self, node: &Node, changes: &mut Vec<Entry>, edits: &mut ItemEdits) {
        let Some(rotation_index) = changes.iter().position(|change| change.name() == "rotation") else { return };
        let Some(look_at_index) = index_of_entry(node, "look_at") else { return };

        if node.get("rotation").is_some() {
            edits.removed.push(look_at_index);
            return;
        }

        let look_at = &sheet::entries(&node.value)[look_at_index];
        let rotation = changes.remove(rotation_index);
        // Replacing within the key's text keeps its quotes, if it has any.
        let new_key = self.splicer.text_of(&look_at.key).replace("look_at", "rotation");
        self.splicer.replace(look_at.key.place.span(), new_key);
        self.splicer.replace(look_at.value.place.span(), rotation.value.value.to_string());
    }

    /// Edits `node`, which is the value that the file has for the field `member`.
    fn write_field(&mut self, node: &Node, member: &Member, field: Versions) {
        match (&member.kind, &node.value, field.wanted) {
            (Kind::Record(members), Value::Map(_), Value::Map(_)) => self.write_record(node, members, field),
            (Kind::Map, Value::Map(_), Value::Map(_)) => self.write_map(node, field.original, field.wanted),
            _ => {
                if can_edit_number_by_number(&member.kind, &node.value, field.wanted) {
                    let was_written = self.try_write_numbers(node, field.original, field.wanted);
                    if was_written {
                        return;
                    }
                }
                let new_value = spell_change(member, field.inherited, field.wanted);
                self.write_value(node, &new_value);
            }
        }
    }

    /// Edits a nested record, such as a collider. One that is not inherited starts from its defaults.
    fn write_record(&mut self, node: &Node, members: &[Member], record: Versions) {
        let defaults = schema::defaults(members);
        let inherited = if *record.inherited == Value::Nil { &defaults } else { record.inherited };
        let edits = self.write_fields(node, members, Versions { inherited, ..record });
        self.splicer.edit_items(node, edits);
    }
}

/// Returns whether it is worth trying to replace single numbers in a field, such as the `2` in `(1, 2, 3)`. It is not
/// for `color: "red"` or `scale: 2`, where the file has no list of numbers.
fn can_edit_number_by_number(kind: &Kind, written: &Value, wanted: &Value) -> bool {
    let is_in_brackets = matches!(written, Value::Vector(_) | Value::List(_));
    match kind {
        Kind::Color => is_in_brackets && matches!(wanted, Value::List(_)),
        Kind::Scale => is_in_brackets && matches!(wanted, Value::Vector(_)),
        Kind::Vector | Kind::Other => true,
        Kind::Bool | Kind::Number | Kind::Text | Kind::Texts | Kind::Choice(_) | Kind::Record(_) | Kind::Map => false,
    }
}

fn index_of_entry(map: &Node, name: &str) -> Option<usize> {
    sheet::entries(&map.value).iter().position(|entry| entry.name() == name)
}
