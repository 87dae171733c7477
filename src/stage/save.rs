//! The values that a game keeps between runs, as its scripts see them. `runtime::save` takes them to the disk.

use std::fmt::Write;
use std::sync::Arc;

use imbl::OrdMap;
use imbl::ordmap::DiffItem;

use crate::base::{Diagnostic, Name, Result, limits};
use crate::data::{Node, Value};

/// The bytes of the indent, colon, comma and line end around a key and its value.
const LINE_OVERHEAD: usize = "        : ,\n".len();

/// A share of the save, with a size limit of its own. A key counts against the room of whoever last changed it.
///
/// Nothing that happens while a mod is on can use up `Game`, not even if the mod has the game's own code save for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Room {
    /// For the game, with no mod on.
    Game,
    /// For the game's own scripts, while any mod is on.
    GameWithMods,
    /// For the scripts of all mods together.
    Mods,
}

/// The rooms whose keys are listed in a save's text, each with the name of its list. Any other key is the game's.
const LISTED_ROOMS: [(Room, &str); 2] = [(Room::GameWithMods, "set_with_mods"), (Room::Mods, "set_by_mods")];

/// A map from keys to plain data. A clone shares its content, so cloning it and changing one key are both cheap.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SaveData {
    entries: OrdMap<Name, Saved>,
    /// The bytes in use in each `Room`.
    used: [usize; 3],
}

#[derive(Clone, Debug)]
struct Saved {
    value: Arc<Value>,
    /// The length of its line in the file.
    bytes: usize,
    room: Room,
}

impl Saved {
    /// Returns `None` for nil, which is not kept.
    fn new(key: &Name, value: Value, room: Room) -> Option<Self> {
        if value == Value::Nil {
            return None;
        }
        let bytes = quoted(key).to_string().len() + value.to_string().len() + LINE_OVERHEAD;
        Some(Self { value: Arc::new(value), bytes, room })
    }
}

impl PartialEq for Saved {
    /// A shared value is not looked into, so that a large one costs nothing when its neighbour changes.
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

    /// Returns about how many bytes it takes as text.
    pub fn bytes(&self) -> usize {
        self.used.iter().sum()
    }

    /// Sets a key, or removes it for nil. Fails, and changes nothing, if that would overfill the room.
    pub fn set(&mut self, key: &Name, value: Value, room: Room) -> Result<()> {
        if self.get(key).unwrap_or(&Value::Nil) == &value {
            return Ok(());
        }
        let new = Saved::new(key, value, room);
        let added = new.as_ref().map_or(0, |new| new.bytes);
        let freed = self.entries.get(key).filter(|old| old.room == room).map_or(0, |old| old.bytes);
        // Two running copies can leave a room too full between them, and it must still be possible to shrink it.
        if added > freed && self.used[room as usize] + added - freed > limits::SAVE {
            return Err(room_is_full(room));
        }
        self.put(key, new);
        Ok(())
    }

    /// Makes a key what it is in `other`, present or not. No limit applies.
    pub fn copy_key(&mut self, key: &Name, other: &Self) {
        self.put(key, other.entries.get(key).cloned());
    }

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

    /// Returns the keys that are not as they were in `earlier`. If one is a changed clone of the other, the time that
    /// this takes depends on the changes and not on the size of the save.
    pub fn changes_since(&self, earlier: &Self) -> Vec<Name> {
        let key_of = |change: DiffItem<Name, Saved>| match change {
            DiffItem::Add(key, _) | DiffItem::Remove(key, _) | DiffItem::Update { new: (key, _), .. } => key.clone(),
        };
        earlier.entries.diff(&self.entries).map(key_of).collect()
    }

    /// Whether any key was last set while mods were on.
    pub fn has_keys_from_mod_runs(&self) -> bool {
        self.bytes() > self.used[Room::Game as usize]
    }

    /// Writes these keys as a RON map, with a line for each. A key that is not set gets `None`.
    pub fn to_map(&self, keys: &[&Name]) -> String {
        let mut text = String::from("{\n");
        // Writing to a string cannot fail.
        for key in keys {
            _ = writeln!(text, "        {}: {},", quoted(key), self.get(key).unwrap_or(&Value::Nil));
        }
        text + "    }"
    }

    /// Writes these keys as the fields of a RON struct: their map as `data`, and then the rooms that they are in.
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

    /// Writes all keys, as `to_fields` does.
    pub fn all_to_fields(&self) -> String {
        self.to_fields(&Vec::from_iter(self.keys()))
    }

    /// Sets or removes the keys of a struct that holds the fields of `to_fields`. No limit applies.
    pub fn read_fields(&mut self, fields: &Node) -> Result<()> {
        let data = fields.get("data").ok_or_else(|| Diagnostic::new("it lacks its data"))?;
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

    /// Sets or removes the keys of a plain map, in the game's room. No limit applies.
    pub fn read_map(&mut self, map: &Node) -> Result<()> {
        for entry in map.entries()? {
            let key = entry.key.text()?;
            self.put(key, Saved::new(key, entry.value.value.clone(), Room::Game));
        }
        Ok(())
    }
}

/// Returns a key as the value that writes it in quotes.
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
