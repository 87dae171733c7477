//! Updates the addresses of entities after the editor has saved a scene's file.
//!
//! An *address* identifies an entity, with one [`AddressStep`] for each level from the scene down to it. A step is
//! `Written` for an entity that is in a file, and holds its index among its siblings and a hash of its RON text. It is
//! `Added` for an entity that is in no file, and holds a number, its *key*. A save changes which entities are in the
//! file, and where, so the selection and the undo history need new addresses for the same entities.
//!
//! For example, take a save that deletes `a` and adds `c`:
//!
//! ```text
//!          entities in the file          step to a     step to b     step to c
//! before   [(name: "a"), (name: "b")]    Written, 0    Written, 1    Added
//! after    [(name: "b"), (name: "c")]    Added         Written, 0    Written, 1
//! ```
//!
//! A [`Draft`] is the scene from before the save, with the changes that were saved. It keeps those in a tree of
//! [`Part`]s: one for the scene, and one for each entity that was changed or looked up.

use std::rc::Rc;

use super::address::{find, step_to, text_hash};
use super::{Draft, Part};
use crate::input::{Address, AddressStep};
use crate::scene::{Blueprint, Scene};

/// The scene or an entity that an address passes through, with its children before and after the save.
struct Parent<'a> {
    /// Its changes. `None` means that neither it nor any of its descendants has changed.
    part: Option<&'a Part>,
    old_children: &'a [Rc<Blueprint>],
    saved_children: &'a [Rc<Blueprint>],
}

/// A child that is still there after the save.
struct SavedChild<'a> {
    /// Its index among its parent's children in the saved scene.
    saved_index: usize,
    old_blueprint: &'a Blueprint,
    part: Option<&'a Part>,
}

impl Draft {
    /// Returns the address in `saved` of the entity that has `address` in this draft. `saved` is the scene loaded
    /// from the new file, and must have passed [`Draft::verify_saved`].
    ///
    /// If the save deleted the entity, the undo history still needs an address for it. The entity is no longer in any
    /// file, so its step becomes an [`AddressStep::Added`]. Undoing the deletion then adds it like a new entity.
    pub fn translate(&self, address: &[AddressStep], saved: &Scene) -> Address {
        let mut translated = Vec::new();
        let mut parent = Parent {
            part: Some(&self.root),
            old_children: &self.root.blueprint.children,
            saved_children: &saved.entities,
        };

        for step in address {
            let Some(child) = parent.find_child(step) else {
                translated.push(parent.step_to_removed_child(step));
                break;
            };
            translated.push(step_to(parent.saved_children, child.saved_index));
            parent = Parent {
                part: child.part,
                old_children: &child.old_blueprint.children,
                saved_children: &parent.saved_children[child.saved_index].children,
            };
        }

        // The loop stops early at a deleted entity. Any further steps lead to its descendants, and stay as they are.
        let remaining_steps = &address[translated.len()..];
        translated.extend_from_slice(remaining_steps);
        translated
    }
}

impl<'a> Parent<'a> {
    /// Returns the child that `step` identified before the save, or `None` if the saved scene does not have it.
    fn find_child(&self, step: &AddressStep) -> Option<SavedChild<'a>> {
        let child = match (self.part, step) {
            (Some(part), _) => find_child_of_part(part, step)?,
            // The parent has no changes, so its children keep their indices.
            (None, AddressStep::Written(sibling)) => {
                let index = find(self.old_children, sibling)?;
                SavedChild { saved_index: index, old_blueprint: &self.old_children[index], part: None }
            }
            (None, AddressStep::Added(_)) => return None,
        };

        // This always holds if the saved scene has passed `verify_saved`, which compares the lengths of these lists.
        // The check only keeps `translate` from indexing out of bounds if it is given some other scene.
        if child.saved_index < self.saved_children.len() { Some(child) } else { None }
    }

    /// Returns the new step for a child that the saved scene does not have. A child that was in the old file gets an
    /// `Added` step. Any other step is returned unchanged.
    fn step_to_removed_child(&self, step: &AddressStep) -> AddressStep {
        if let AddressStep::Written(sibling) = step
            && let Some(index) = find(self.old_children, sibling)
        {
            // The undo history may hold several addresses of this child, and all must get the same key. So the key is
            // computed from the child's old RON text, plus its index to tell identical siblings apart.
            let key = text_hash(&self.old_children[index]).wrapping_add(index as u64);
            return AddressStep::Added(key);
        }
        step.clone()
    }
}

/// Does the work of `find_child` for a parent with changes. [`Part::children`] lists the children in the order in which
/// they were saved, so a child's position in that list is its new index.
fn find_child_of_part<'a>(parent: &'a Part, step: &AddressStep) -> Option<SavedChild<'a>> {
    let wanted_id = parent.child_id(step)?;
    for (saved_index, child) in parent.children().enumerate() {
        if child.id == wanted_id {
            return Some(SavedChild { saved_index, old_blueprint: child.blueprint, part: child.part });
        }
    }
    None
}
