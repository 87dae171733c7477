//! Counts the data whose size a script decides, and holds it to `limits::ENTITY_DATA`.
//!
//! Luau's heap has a limit of its own, but a script can also make the world hold data for it, such as the props of a
//! million entities. The count is part of the world and uses nominal sizes, so it is the same in every replay and on
//! every system. Data that several entities share counts once for each of them.

use super::{Metadata, World};
use crate::base::{Diagnostic, Result, limits};
use crate::scene::{Fields, label_bytes};

/// What an entity's components count as if it gets them when the world is already past the limit. One spawn can give a
/// million entities the same huge props, and measuring them all would take hours.
const UNMEASURED_BYTES: u64 = 1 << 20;

impl World {
    /// Fails if the world is past its limit of data. Call it before storing more for a script.
    #[inline]
    pub fn check_data_limit(&self) -> Result<()> {
        if !self.is_past_data_limit() {
            return Ok(());
        }
        let limit_mib = limits::ENTITY_DATA >> 20;
        let message = format!("the game is out of memory: its entities' data is past the limit of {limit_mib} MiB");
        Err(Diagnostic::new(message).help("look for large props or many tags on many entities"))
    }

    fn is_past_data_limit(&self) -> bool {
        self.data_bytes > limits::ENTITY_DATA as u64
    }

    /// Returns what the components in `fields` will count as.
    #[inline]
    pub(super) fn measure_components(&self, fields: &Fields) -> u64 {
        if self.is_past_data_limit() { UNMEASURED_BYTES } else { fields.component_bytes(None) }
    }

    /// Changes the metadata of a slot, and keeps the count in step.
    #[inline]
    pub(super) fn change_metadata(&mut self, slot: usize, change: impl FnOnce(&mut Metadata)) {
        let metadata = &mut self.metadata[slot];
        self.data_bytes -= metadata.data_bytes();
        change(metadata);
        self.data_bytes += metadata.data_bytes();
    }
}

impl Metadata {
    #[inline]
    fn data_bytes(&self) -> u64 {
        let origin_bytes = self.origin.as_ref().map_or(0, |origin| origin.script_bytes);
        self.component_bytes + origin_bytes + label_bytes(self.name.as_ref(), &self.tags)
    }
}
