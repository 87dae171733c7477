//! Reads the `self` of scripts for the overlay, straight from the heap. No Lua runs, so the game cannot notice.

use super::raw::{Item, Peek};
use super::show::{Style, Text, fingerprint};
use super::{Vm, api};
use crate::base::Entity;

const MAX_ROWS: usize = 1000;
/// How many levels of tables are shown in a field.
const TABLE_DEPTH: usize = 2;

/// One field of a script's `self`, as the overlay shows it.
pub struct StateRow {
    pub name: String,
    /// The value as short text.
    pub shown: String,
    /// The value as RON, if it is a prop.
    pub prop: Option<String>,
}

impl Vm {
    /// Returns the fields of the `self` of an entity's script, sorted by name. `None` stands for the scene's scripts.
    pub fn script_state(&self, entity: Option<Entity>) -> Vec<StateRow> {
        let world = &self.stage().world;
        let mut rows = Vec::new();
        self.luau.look(|roots| {
            for instance in instances_of(roots, entity) {
                let declared = instance.field("module").field("declared_props");
                for (key, value) in instance.field("self").entries() {
                    // The kernel sets `self.entity`, so it is not part of the script's own state.
                    let Some(name) = key.text().filter(|name| name != "entity") else { continue };
                    if rows.len() == MAX_ROWS {
                        return;
                    }
                    let is_prop = !declared.field(&name).is_nil();
                    let data = if is_prop { api::persistent_data(value).ok() } else { None };
                    let shown = Text::of(value, Style::brief(TABLE_DEPTH), world);
                    rows.push(StateRow { name, shown, prop: data.map(|data| data.to_string()) });
                }
            }
        });
        rows.sort_by(|one, other| one.name.cmp(&other.name));
        rows
    }

    /// Returns a number that changes whenever a field of `self` does, or anything inside it. It is 0 if there is no such
    /// field. `None` stands for the scene's scripts.
    pub fn fingerprint_of_field(&self, entity: Option<Entity>, name: &str) -> u64 {
        self.luau.look(|roots| {
            let values = instances_of(roots, entity).into_iter().map(|instance| instance.field("self").field(name));
            values.map(fingerprint).fold(0, u64::wrapping_add)
        })
    }
}

/// Returns values of the type `ScriptInstance` in `kernel/instances.luau`. An entity with no script gives nil.
fn instances_of(roots: Peek, entity: Option<Entity>) -> Vec<Peek> {
    match entity {
        Some(entity) => vec![roots.field("instances").field("by_entity").at(Item::Entity(entity))],
        None => roots.field("instances").field("of_scene").items().collect(),
    }
}
