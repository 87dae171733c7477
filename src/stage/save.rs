//! The values that a game keeps between runs, as its scripts see them, and their text as RON. `runtime::save` writes
//! that text to the disk.
//!
//! The save's size is limited. So that mods cannot use up the game's space, the save is divided into three *rooms*,
//! each with a limit of its own.

use std::fmt::Write;
use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use crate::base::{Diagnostic, Name, Result, SnapshotWriter, State, limits};
use crate::data::{Node, Value};

/// The bytes of the indent, colon, comma and line end around a key and its value.
const LINE_OVERHEAD: usize = "        : ,\n".len();

/// Roughly how much of its tree a shared map copies when one key changes, in bytes.
const BYTES_PER_CHANGE: usize = 1024;

/// A share of the save, with a size limit of its own. A key counts against the room of whoever last changed it.
///
/// While any mod is on, even the game's own scripts do not use the `Game` room. So a mod cannot fill that room by
/// making the game's code save for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// For the game, with no mod on.
    Game,
    /// For the game's own scripts, while any mod is on.
    GameWithMods,
    /// For the scripts of all mods together.
    Mods,
}

/// A save file has a list of the keys in each of these rooms, under the field name given here. A key that is in neither
/// list is in `Room::Game`.
const LISTED_ROOMS: [(Room, &str); 2] = [(Room::GameWithMods, "set_with_mods"), (Room::Mods, "set_by_mods")];

/// A map from keys to plain data. A clone shares its content, so cloning it and changing one key are both cheap.
#[derive(Clone, Debug, Default)]
pub struct SaveData {
    entries: OrdMap<Name, Saved>,
    /// The bytes in use in each `Room`.
    used: [usize; 3],
    /// How often a mod has removed one of the game's values, or has given it another type, since the save was read.
    removals_by_mods: u64,
}

impl PartialEq for SaveData {
    fn eq(&self, other: &Self) -> bool {
        self.entries == other.entries
    }
}

impl State for SaveData {
    fn is_same(&self, _: &Self) -> bool {
        false
    }

    fn save(&self, writer: &mut SnapshotWriter) {
        writer.write_persistent(self, |previous| {
            let empty = Self::default();
            let changes = previous.unwrap_or(&empty).entries.diff(&self.entries);
            let bytes = changes.map(|change| match change {
                DiffItem::Add(_, saved) | DiffItem::Update { new: (_, saved), .. } => saved.value.heap_bytes(),
                DiffItem::Remove(..) => 0,
            });
            bytes.map(|bytes| BYTES_PER_CHANGE + bytes).sum()
        });
    }
}

/// The value of one key, with its size and the room that it counts against.
#[derive(Clone, Debug)]
struct Saved {
    value: Arc<Value>,
    /// The length of its line in the file.
    bytes: usize,
    room: Room,
}

impl Saved {
    /// Measures a value. Returns `None` for nil, because setting a key to nil removes it.
    fn new(key: &Name, value: Value, room: Room) -> Option<Self> {
        if value == Value::Nil {
            return None;
        }
        let bytes = quoted(key).to_string().len() + value.to_string().len() + LINE_OVERHEAD;
        Some(Self { value: Arc::new(value), bytes, room })
    }
}

impl PartialEq for Saved {
    /// Compares the pointers first. A large value that two saves share then costs nothing to compare.
    fn eq(&self, other: &Self) -> bool {
        self.room == other.room && (Arc::ptr_eq(&self.value, &other.value) || self.value == other.value)
    }
}

impl SaveData {
    pub fn get(&self, key: &str) -> Option<&Value> {
        self.entries.get(key).map(|saved| &*saved.value)
    }

    /// Returns the keys in order.
    pub fn keys(&self) -> impl ExactSizeIterator<Item = &Name> {
        self.entries.keys()
    }

    pub fn is_empty(&self) -> bool {
        self.entries.is_empty()
    }

    /// Returns roughly how many bytes the save takes as text.
    pub fn bytes(&self) -> usize {
        self.used.iter().sum()
    }

    /// Sets a key, or removes it for nil. Fails, and changes nothing, if that would overfill the room.
    pub fn set(&mut self, key: &Name, value: Value, room: Room) -> Result<()> {
        if self.get(key).unwrap_or(&Value::Nil) == &value {
            return Ok(());
        }
        let old = self.entries.get(key);
        let is_removal_by_mod =
            room == Room::Mods && old.is_some_and(|old| old.room != Room::Mods && !is_same_type(&old.value, &value));

        let mut new = Saved::new(key, value, room);
        if let Some(new) = &mut new {
            self.find_room(new, old)?;
        }
        self.put(key, new);
        if is_removal_by_mod {
            self.removals_by_mods += 1;
        }
        Ok(())
    }

    /// Checks that `new` can replace `old`, and may move it to the room of `old` for that.
    fn find_room(&self, new: &mut Saved, old: Option<&Saved>) -> Result<()> {
        let own_room = new.room;
        if self.has_room_for(new, old) {
            return Ok(());
        }
        // The game must be able to change a value that grew large while mods were on, so that may stay where it is.
        if let Some(old) = old
            && old.room != Room::Game
            && own_room != Room::Mods
        {
            new.room = old.room;
            if self.has_room_for(new, Some(old)) {
                return Ok(());
            }
        }
        Err(room_is_full(own_room))
    }

    /// Whether `new` fits into its room once `old` is gone.
    fn has_room_for(&self, new: &Saved, old: Option<&Saved>) -> bool {
        let freed = old.filter(|old| old.room == new.room).map_or(0, |old| old.bytes);
        // A room may already be past its limit, if the changes of two running copies of the game were merged. A change
        // that does not grow the room is always allowed, so that the game can get back under the limit.
        new.bytes <= freed || self.used[new.room as usize] + new.bytes - freed <= limits::SAVE
    }

    /// Whether a mod has removed one of the game's values, or has changed its type, since this was cloned from
    /// `earlier`.
    pub fn has_removals_by_mods_since(&self, earlier: &Self) -> bool {
        self.removals_by_mods > earlier.removals_by_mods
    }

    /// Whether a mod's script was the last to set any key.
    pub fn has_keys_set_by_mods(&self) -> bool {
        self.used[Room::Mods as usize] > 0
    }

    /// Whether `other` has the same value for each key that the game, and not a mod, has set here.
    pub fn are_game_values_in(&self, other: &Self) -> bool {
        let mut game_entries = self.entries.iter().filter(|(_, saved)| saved.room != Room::Mods);
        game_entries.all(|(key, saved)| other.get(key) == Some(&saved.value))
    }

    /// Copies a key's value and room from `other`, or removes the key if `other` lacks it. No limit applies.
    pub fn copy_key(&mut self, key: &Name, other: &Self) {
        self.put(key, other.entries.get(key).cloned());
    }

    /// Stores or removes a key, and keeps `used` up to date. It checks no limit.
    fn put(&mut self, key: &Name, new: Option<Saved>) {
        let old = match new {
            Some(new) => {
                self.used[new.room as usize] += new.bytes;
                self.entries.insert(key.clone(), new)
            }
            None => self.entries.remove(key),
        };
        if let Some(old) = old {
            self.used[old.room as usize] -= old.bytes;
        }
    }

    /// Returns the keys that were added, removed or changed since `earlier`. If this save began as a clone of
    /// `earlier`, the cost depends on the number of changes and not on the size of the save.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Name> {
        let key_of = |change: DiffItem<Name, Saved>| match change {
            DiffItem::Add(key, _) | DiffItem::Remove(key, _) | DiffItem::Update { new: (key, _), .. } => key.clone(),
        };
        earlier.entries.diff(&self.entries).map(key_of).collect()
    }

    /// Returns whether any key was last set while mods were on.
    pub fn has_keys_from_mod_runs(&self) -> bool {
        self.bytes() > self.used[Room::Game as usize]
    }

    /// Returns these keys and their values as a RON map, with a line for each. A key that is not set gets `None`.
    pub fn to_map(&self, keys: &[&Name]) -> String {
        let mut text = String::from("{\n");
        // Writing to a string cannot fail.
        for key in keys {
            _ = writeln!(text, "        {}: {},", quoted(key), self.get(key).unwrap_or(&Value::Nil));
        }
        text + "    }"
    }

    /// Returns these keys as the fields of a RON struct, without its brackets. `data` holds their values, and each of
    /// `LISTED_ROOMS` that has any of the keys gets a list. For example: `data: { "gold": 5 }, set_by_mods: ["gold"],`.
    pub fn to_fields(&self, keys: &[&Name]) -> String {
        let mut text = format!("    data: {},\n", self.to_map(keys));
        for (room, field) in LISTED_ROOMS {
            let is_in_room = |key: &Name| self.entries.get(key).is_some_and(|saved| saved.room == room);
            let listed: Vec<Node> = keys.iter().filter(|key| is_in_room(key)).map(|key| quoted(key).into()).collect();
            if !listed.is_empty() {
                _ = writeln!(text, "    {field}: {},", Value::List(listed));
            }
        }
        text
    }

    /// Returns the text of `to_fields` for all the keys.
    pub fn all_to_fields(&self) -> String {
        self.to_fields(&Vec::from_iter(self.keys()))
    }

    /// Reads a struct that has the fields of `to_fields`, and applies it to this save. A key whose value is `None` is
    /// removed, and keys that are not mentioned stay. No limit applies.
    pub fn read_fields(&mut self, fields: &Node) -> Result<()> {
        let data = fields.get("data").ok_or_else(|| Diagnostic::new("it lacks its data"))?;
        // Every key goes into the game's room first. The lists then move some of them to other rooms.
        self.read_map(data)?;
        for (room, field) in LISTED_ROOMS {
            let Some(list) = fields.get(field) else { continue };
            for key in list.items()? {
                let key = key.text()?;
                let moved = self.entries.get(key).map(|saved| Saved { room, ..saved.clone() });
                self.put(key, moved);
            }
        }
        Ok(())
    }

    /// Reads a map such as `to_map` writes, and sets or removes its keys, in the game's room. No limit applies.
    pub fn read_map(&mut self, map: &Node) -> Result<()> {
        for entry in map.entries()? {
            let key = entry.key.text()?;
            self.put(key, Saved::new(key, entry.value.value.clone(), Room::Game));
        }
        Ok(())
    }
}

/// Whether a script would see the same type in both. An empty table is a map, so a list that is emptied counts as
/// changed.
fn is_same_type(one: &Value, other: &Value) -> bool {
    std::mem::discriminant(one) == std::mem::discriminant(other)
}

/// Wraps a key in a `Value`, which is displayed as a quoted RON string.
fn quoted(key: &Name) -> Value {
    Value::Text(key.clone())
}

fn room_is_full(room: Room) -> Diagnostic {
    let limit = limits::SAVE >> 20;
    let advice = "save less, or set old keys to nil";
    match room {
        Room::Game => Diagnostic::new(format!("the save's size would be past the limit of {limit} MiB")).help(advice),
        Room::GameWithMods => {
            let message = format!("what the game saves while mods are on would be past the limit of {limit} MiB");
            Diagnostic::new(message).help(format!("{advice}; a player can go back to an earlier save with Shift+F1"))
        }
        Room::Mods => {
            Diagnostic::new(format!("the mods' share of the save would be past the limit of {limit} MiB")).help(advice)
        }
    }
}
