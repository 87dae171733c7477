//! Checks the new text of a scene's file before the editor writes it to disk.
//!
//! A [`Draft`] is a scene with the editor's unsaved changes. The caller turns it into text, and loads that text as a
//! scene. This file compares that scene with the draft, field by field.

use std::rc::Rc;

use super::{Draft, sheet};
use crate::base::{Diagnostic, Result};
use crate::scene::{Blueprint, Fields, Scene};

impl Draft {
    /// Fails unless `saved`, the scene loaded from [`Draft::text`], is exactly what this draft describes.
    pub fn verify_saved(&self, saved: &Scene) -> Result<()> {
        let wanted_entities = self.root.edited_children()?;
        if let Some(label) = first_difference(&wanted_entities, &saved.entities, "the scene") {
            return Err(mismatch_error(&label));
        }

        let saved_sheet = sheet::of_scene(&saved.settings, &saved.environment, &saved.props);
        if !sheet::same(&self.root.sheet, &saved_sheet) {
            return Err(mismatch_error("the scene's settings"));
        }
        Ok(())
    }
}

/// Compares two lists of entities and all their descendants. Returns a label for the first entity that differs, or
/// `parent_label` if only the lengths of the lists differ.
fn first_difference(wanted: &[Rc<Blueprint>], saved: &[Rc<Blueprint>], parent_label: &str) -> Option<String> {
    for (wanted_entity, saved_entity) in wanted.iter().zip(saved) {
        if !same_fields(&wanted_entity.fields, &saved_entity.fields) {
            return Some(entity_label(wanted_entity, parent_label));
        }
        // This saves making a label for each entity that has no children.
        if wanted_entity.children.is_empty() && saved_entity.children.is_empty() {
            continue;
        }

        let label = entity_label(wanted_entity, parent_label);
        if let Some(difference) = first_difference(&wanted_entity.children, &saved_entity.children, &label) {
            return Some(difference);
        }
    }

    if wanted.len() == saved.len() { None } else { Some(parent_label.into()) }
}

/// Returns whether two entities have the same fields, whatever the order of their props.
fn same_fields(one: &Fields, other: &Fields) -> bool {
    // `==` is quick and settles most cases. Comparing the fields as maps is slower, but ignores order.
    one == other || sheet::same(&sheet::of_entity(one), &sheet::of_entity(other))
}

fn entity_label(entity: &Blueprint, parent_label: &str) -> String {
    match &entity.fields.name {
        Some(name) => format!("`{name}`"),
        None => format!("an entity in {parent_label}"),
    }
}

fn mismatch_error(what: &str) -> Diagnostic {
    Diagnostic::new(format!("the saved file would not give {what} as it is here"))
        .help("an entity that has the name of an inherited one is merged with it: try another name")
}
