//! Stores the steps of an action in a Luau userdata.
//!
//! In Luau's own memory they count against the scripts' limit, and need no destructor.

use std::ffi::c_int;

use mlua_sys as ffi;

use super::Stack;
use crate::actions::Step;

/// Marks a userdata as an array of `Step`s. Only `push_steps` makes one with this tag, and a script cannot change it.
pub(super) const STEPS_TAG: c_int = 100;

/// The alignment that Luau gives to the memory of any userdata, in bytes.
const USERDATA_ALIGNMENT: usize = 8;
const _: () = assert!(align_of::<Step>() <= USERDATA_ALIGNMENT && !std::mem::needs_drop::<Step>());

impl Stack {
    /// Pushes an action that holds a copy of these steps.
    pub fn push_steps(&self, steps: &[Step]) {
        self.make_room();
        // SAFETY: There is room. The new memory is aligned for `Step` and as large as `steps`, and `Step` is `Copy`.
        unsafe {
            let memory = ffi::lua_newuserdatatagged(self.state(), size_of_val(steps), STEPS_TAG);
            std::ptr::copy_nonoverlapping(steps.as_ptr(), memory.cast(), steps.len());
        }
    }

    /// Returns the steps of the action at an index, or `None` if no action is there.
    pub fn steps(&self, index: usize) -> Option<&[Step]> {
        self.slot(index)?;
        let index = index as c_int;

        // SAFETY: The index is in the frame. Any value but a userdata with this tag gives null.
        let memory = unsafe { ffi::lua_touserdatatagged(self.state(), index, STEPS_TAG) };
        if memory.is_null() {
            return None;
        }
        // SAFETY: The tag shows that `push_steps` has filled all of this memory. Luau never moves it, and keeps it as
        // long as it is on the stack, from which nothing can pop it while `self` is borrowed.
        unsafe {
            let count = ffi::lua_objlen(self.state(), index) / size_of::<Step>();
            Some(std::slice::from_raw_parts(memory.cast(), count))
        }
    }
}
