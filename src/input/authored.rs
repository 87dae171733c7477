//! A designer's edits as a replay stores them. None holds an entity's id, as ids shift when the files change.

use serde::{Deserialize, Serialize};

/// The way down from a scene to one of its entities. With no step, it is the scene itself.
pub type Address = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Step {
    Written(Sibling),
    /// An entity that was added under this key, and is in no file yet.
    Added(u64),
}

/// All that is known of one entry in a list of entities, so that it can be found again after the list is edited.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Sibling {
    pub index: usize,
    /// The length of the list.
    pub among: usize,
    /// Its name, if no other has it.
    pub name: Option<String>,
    /// A hash of its text.
    pub mark: u64,
    /// How many with the same text come before it, and how many there are in all.
    pub twins: (usize, usize),
    /// A hash of its two neighbours' texts.
    pub around: u64,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Target {
    Placed(Address),
    /// What a script made: a hash of its name, tags and prefab, and how many older living entities have the same.
    Spawned {
        look: u64,
        rank: usize,
    },
}

/// Values and entities are RON text, as in a scene file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Deed {
    /// A vector may have `None` for the parts that stay. `over` is what the files said at the time: once they say
    /// something else, theirs is the newer word, and this does nothing.
    Set {
        path: Vec<String>,
        value: String,
        over: Option<String>,
    },
    /// Makes the target exist: from its file if it is in one, or else from this text.
    Add(String),
    /// Makes a child of the target that no file will hold.
    Spawn(String),
    Remove,
}
