//! The level editor's edits, in the form that a replay stores.
//!
//! An edit must find its entity again after the scene's files have changed. Entity ids shift when that happens, so an
//! edit stores a description of its entity instead, called an `Address`. `scene::edit` makes and resolves addresses,
//! and `runtime` applies the edits.

use serde::{Deserialize, Serialize};

/// The path from a scene down to one of its entities, with a step for each level. An empty path is the scene itself.
pub type Address = Vec<AddressStep>;

/// One level of an `Address`. It picks one of a scene's top-level entities, or one of an entity's children.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum AddressStep {
    /// An entity that is written in a file.
    Written(Sibling),
    /// An entity that the editor added under this key, and that is in no file yet.
    Added(u64),
}

/// Describes one entry of a list of entities in several ways, so that it can be found again after the list is edited.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sibling {
    /// The entry's index in the list.
    pub index: usize,
    /// The length of the list.
    pub list_len: usize,
    /// The entry's name, if no other in the list has the same.
    pub name: Option<String>,
    /// A hash of the entry's text in its file.
    pub text_hash: u64,
    /// The entry's index among those that have the same text, and the number of those.
    pub duplicates: (usize, usize),
    /// A hash of the texts of the entries just before and just after it.
    pub neighbours_hash: u64,
}

/// The entity that an edit applies to.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    /// An entity that a scene file or the editor placed, or the scene itself.
    Placed(Address),
    /// An entity that a script spawned.
    Spawned {
        /// A hash of its name, tags and prefab.
        labels_hash: u64,
        /// The number of older living entities that have the same hash.
        rank: usize,
    },
}

/// What an edit does to its target. Values and entities are RON text, as in a scene file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum EditAction {
    /// Sets one field.
    Set {
        /// The names that lead to the field, such as `["material", "roughness"]`.
        path: Vec<String>,
        /// The new value. A vector may have `None` for the parts that stay as they are.
        value: String,
        /// The field's value in the files when the edit was made. The files may have another value by the time the edit
        /// is replayed. That value is then newer than the edit, so the edit does nothing.
        file_value: Option<String>,
    },
    /// Creates the target from this text. If the target has since been saved to a file, the file's version is used.
    Add(String),
    /// Creates a child of the target from this text. The child is never saved to a file.
    Spawn(String),
    /// Destroys the target.
    Remove,
}
