//! The nominal sizes, in bytes, of the parts of an entity that can be large. `limits::ENTITY_DATA` limits their sum.
//!
//! They are near the true sizes on a 64-bit system. None comes from `size_of`, so every system counts alike.

use std::rc::Rc;

use super::{Blueprint, Fields, Tags};
use crate::base::Name;
use crate::data::{Entry, Value};

const VALUE_BYTES: u64 = 48;
/// A name or a tag, with its entry in the world's index.
const LABEL_BYTES: u64 = 128;
const BLUEPRINT_BYTES: u64 = 512;
const POINTER_BYTES: u64 = 8;

/// Returns the size of an entity's name and tags.
#[inline]
pub fn label_bytes(name: Option<&Name>, tags: &Tags) -> u64 {
    name.into_iter().chain(tags.names()).map(|label| LABEL_BYTES + label.len() as u64).sum()
}

impl Fields {
    /// Returns the size of the props, the shader's params and the collider's ignored tags. It leaves out those that are
    /// shared with `base`.
    #[inline]
    pub fn component_bytes(&self, base: Option<&Self>) -> u64 {
        let mut bytes = 0;
        if let Some(props) = unshared(&self.props, base.map(|base| &base.props)) {
            bytes += entries_bytes(props);
        }
        if let Some(material) = unshared(&self.material, base.map(|base| &base.material)) {
            bytes += entries_bytes(&material.params);
        }
        if let Some(collider) = unshared(&self.collider, base.map(|base| &base.collider)) {
            bytes += collider.ignore.iter().map(|tag| VALUE_BYTES + tag.len() as u64).sum::<u64>();
        }
        bytes
    }
}

impl Blueprint {
    /// Returns the `script_bytes` of a blueprint that a script's table has made, from a copy of `base` if there is one.
    pub(super) fn measure_script_bytes(&self, base: Option<&Self>) -> u64 {
        let inherited = base.map_or(0, |base| base.script_bytes);
        let labels = label_bytes(self.fields.name.as_ref(), &self.fields.tags);
        let components = self.fields.component_bytes(base.map(|base| &base.fields));
        let children: u64 = self.children.iter().map(|child| POINTER_BYTES + child.script_bytes).sum();
        BLUEPRINT_BYTES + inherited + labels + components + children
    }
}

/// Returns a component, unless it is absent or is the very one that `base` has.
#[inline]
fn unshared<'a, T>(component: &'a Option<Rc<T>>, base: Option<&Option<Rc<T>>>) -> Option<&'a T> {
    let component = component.as_ref()?;
    match base {
        Some(Some(base)) if Rc::ptr_eq(component, base) => None,
        _ => Some(component),
    }
}

fn entries_bytes(entries: &[Entry]) -> u64 {
    entries.iter().map(|entry| value_bytes(&entry.key.value) + value_bytes(&entry.value.value)).sum()
}

fn value_bytes(value: &Value) -> u64 {
    let content = match value {
        Value::Text(text) => text.len() as u64,
        Value::List(items) => items.iter().map(|item| value_bytes(&item.value)).sum(),
        Value::Map(entries) => entries_bytes(entries),
        Value::Nil | Value::Bool(_) | Value::Number(_) | Value::Vector(_) | Value::Entity(_) => 0,
    };
    VALUE_BYTES + content
}
