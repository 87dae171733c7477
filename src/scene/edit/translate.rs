//! Updates the addresses of entities after a save.
//!
//! A save changes the texts and the indices that an address is made of, so the selection and the undo history need
//! new addresses for the same entities.

use std::rc::Rc;

use super::address::{find, step_to, text_hash};
use super::{Draft, Part};
use crate::input::{Address, AddressStep};
use crate::scene::{Blueprint, Scene};

/// One parent on the way down an address, before and after the save.
struct Parent<'a> {
    /// Its node in the draft's tree of changes. Without one, neither it nor anything below it has changed.
    part: Option<&'a Part>,
    old_children: &'a [Rc<Blueprint>],
    saved_children: &'a [Rc<Blueprint>],
}

/// A child that is still there after the save.
struct SavedChild<'a> {
    saved_index: usize,
    old_blueprint: &'a Blueprint,
    part: Option<&'a Part>,
}

impl Draft {
    /// Returns the address in `saved` of the entity that has `address` in this draft. `saved` must be the scene that
    /// this draft was written as.
    ///
    /// An entity that the save removed gets the address of an added one, so that an undo can add it again.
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

        // The steps below a removed entity stay as they are.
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
            (None, AddressStep::Written(sibling)) => {
                let index = find(self.old_children, sibling)?;
                SavedChild { saved_index: index, old_blueprint: &self.old_children[index], part: None }
            }
            (None, AddressStep::Added(_)) => return None,
        };
        if child.saved_index < self.saved_children.len() { Some(child) } else { None }
    }

    /// Returns the step to use from now on for a child that the saved scene does not have.
    fn step_to_removed_child(&self, step: &AddressStep) -> AddressStep {
        if let AddressStep::Written(sibling) = step
            && let Some(index) = find(self.old_children, sibling)
        {
            // Several undo steps may refer to this child, and all must get the same key. So the key is worked out from
            // the child's old text, and from its index, which tells apart siblings with equal texts.
            let key = text_hash(&self.old_children[index]).wrapping_add(index as u64);
            return AddressStep::Added(key);
        }
        step.clone()
    }
}

/// Returns the child that `step` identifies, with its index once the removed children are gone.
fn find_child_of_part<'a>(parent: &'a Part, step: &AddressStep) -> Option<SavedChild<'a>> {
    let wanted_slot = parent.slot_of(step)?;
    for (saved_index, child) in parent.children().enumerate() {
        if child.slot == wanted_slot {
            return Some(SavedChild { saved_index, old_blueprint: child.blueprint, part: child.part });
        }
    }
    None
}
