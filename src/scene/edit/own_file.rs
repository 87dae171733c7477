//! Tells what a save from the editor can change from what it cannot.
//!
//! A save writes one file: the scene's *own file*. Whatever comes from a prefab or from an extended scene is
//! *inherited*. The own file can only *override* an inherited entity, with an *entry* (an item in its list of entities)
//! of the same name:
//!
//! ```text
//! in the extended scene   (name: "floor", color: "green", scale: 10)
//! in the own file         (name: "floor", color: "gray")
//! ```
//!
//! The checks here refuse the changes that no override could express.

use std::rc::Rc;
use std::sync::Arc;

use super::schema::SheetKind;
use super::sheet;
use crate::base::{Diagnostic, Place, Result, Source};
use crate::data::{Node, Value, parse};
use crate::scene::{Blueprint, Library};

/// The file name that stands in for a real one in the places of an entity that has been added but not yet saved.
pub(super) const UNSAVED_PATH: &str = "overlay";

/// The fields whose entries are merged by name with inherited ones: `props` and `material.params`.
const MERGED_MAPS: [&[&str]; 2] = [&["props"], &["material", "params"]];

/// The file that a save writes.
#[derive(Clone)]
pub(super) enum OwnFile {
    /// The scene's file, which is edited in place.
    Existing(Arc<Source>),
    /// A new file that extends the scene, which is then inherited as a whole.
    New,
}

impl OwnFile {
    /// Returns whether `place` is in this file. The text of an added entity counts, as the save will put it there.
    pub fn contains(&self, place: &Place) -> bool {
        let Some(source) = place.source() else { return false };
        if source.path == UNSAVED_PATH {
            return true;
        }
        match self {
            Self::Existing(own) => own.path == source.path && own.layer == source.layer,
            Self::New => false,
        }
    }

    /// Returns the place of the entity's entry in this file, if it has one.
    pub fn entry_of<'a>(&self, entity: &'a Blueprint) -> Option<&'a Place> {
        entity.places.last().filter(|place| self.contains(place))
    }

    /// Returns the fields that the entity or the scene would have from the other files alone, as one map.
    pub fn inherited_sheet(&self, blueprint: &Blueprint, sheet_kind: SheetKind) -> Result<Value> {
        let other_places = blueprint.places.iter().filter(|place| !self.contains(place));
        let nodes: Vec<Node> = other_places.filter_map(parse_at).collect();
        sheet::read(sheet_kind, &nodes)
    }

    /// Returns whether the entity would still exist if this file had no entry for it.
    pub fn is_inherited(&self, library: &Library, entity: &Blueprint) -> bool {
        let Some(entry) = self.entry_of(entity) else { return true };

        // `places` lists every entry that describes the entity. One is this file's, and some belong to the prefab that
        // this file's entry names. If there are more, another file has an entry for the entity too.
        let prefab_places = prefab_named_at(library, entry).map_or(0, |prefab| prefab.places.len());
        entity.places.len() > 1 + prefab_places
    }

    /// Fails if this file has no way to refer to `siblings[index]`.
    ///
    /// An entity from another file is overridden by its name, so it must be the first of its siblings with that name.
    pub fn check_can_override(&self, siblings: &[Rc<Blueprint>], index: usize) -> Result<()> {
        let entity = &siblings[index];
        let Some(place) = entity.places.last() else { return Ok(()) };
        if self.contains(place) {
            return Ok(());
        }

        let is_name_taken = siblings[..index].iter().any(|earlier| earlier.fields.name == entity.fields.name);
        let reason = match &entity.fields.name {
            None => "has no name to override it by".into(),
            Some(name) if is_name_taken => format!("shares the name `{name}` with an earlier one"),
            Some(_) => return Ok(()),
        };
        let message = format!("the entity at {place} is in another file, and {reason}");
        Err(Diagnostic::new(message).help("give it a name of its own there"))
    }
}

/// Parses the text at `place` on its own.
fn parse_at(place: &Place) -> Option<Node> {
    let source = place.source()?;
    let text = source.text.get(place.span())?;
    let mod_name = None;
    parse(&Source::in_layer(&source.path, text, source.layer, mod_name)).ok()
}

/// Returns the prefab that the entry at `place` names in its `prefab` field.
fn prefab_named_at(library: &Library, place: &Place) -> Option<Rc<Blueprint>> {
    let entry = parse_at(place)?;
    library.prefab(entry.get("prefab")?).ok()
}

/// Fails if `wanted` lacks a tag, a prop or a shader parameter that `inherited` has. Each is a map of all the fields of
/// an entity or a scene.
///
/// A file can add to these, but has no way to take one away.
pub(super) fn check_keeps_inherited(inherited: &Value, wanted: &Value) -> Result<()> {
    const HELP: &str = "change it in the file that it comes from";

    let inherited_tags = sheet::field(inherited, "tags");
    let wanted_tags = sheet::field(wanted, "tags");
    if !sheet::items(wanted_tags).starts_with(sheet::items(inherited_tags)) {
        let message = format!("it inherits the tags {inherited_tags}, and a scene can only add others after them");
        return Err(Diagnostic::new(message).help(HELP));
    }

    for path in MERGED_MAPS {
        let wanted_map = sheet::at(wanted, path);
        // A file can drop a whole map, as with `props: false`.
        if *wanted_map == Value::Nil {
            continue;
        }
        for entry in sheet::entries(sheet::at(inherited, path)) {
            let name = entry.name();
            if *sheet::field(wanted_map, name) == Value::Nil {
                let message = format!("it inherits `{name}`, which a scene can change but not take away");
                return Err(Diagnostic::new(message).help(HELP));
            }
        }
    }
    Ok(())
}
