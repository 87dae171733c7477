//! The keys, mouse buttons and gamepad buttons that a game can read, and their names.

use serde::{Deserialize, Serialize};

use crate::base::{Result, advice};
use crate::data::{Field, Node, Reader, RecordInfo, Value};

/// A key, a mouse button or a gamepad button, stored as its index in `NAMES`.
///
/// A key is identified by its position on the keyboard, and named for what a US layout has there.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Button(u8);

/// The name of every button. Replays store indices into this list, so add names only at the end.
#[rustfmt::skip]
const NAMES: &[&str] = &[
    "mouse_left", "mouse_right", "mouse_middle",
    "a", "b", "c", "d", "e", "f", "g", "h", "i", "j", "k", "l", "m",
    "n", "o", "p", "q", "r", "s", "t", "u", "v", "w", "x", "y", "z",
    "0", "1", "2", "3", "4", "5", "6", "7", "8", "9",
    "left", "right", "up", "down", "space", "enter", "escape", "tab", "backspace",
    "left_shift", "right_shift", "left_ctrl", "right_ctrl", "left_alt", "right_alt",
    "insert", "delete", "home", "end", "page_up", "page_down", "caps_lock",
    "minus", "equals", "left_bracket", "right_bracket", "backslash", "semicolon", "quote", "backquote",
    "comma", "period", "slash",
    "f1", "f2", "f3", "f4", "f5", "f6", "f7", "f8", "f9", "f10", "f11", "f12",
    "numpad_0", "numpad_1", "numpad_2", "numpad_3", "numpad_4", "numpad_5", "numpad_6", "numpad_7", "numpad_8",
    "numpad_9", "numpad_add", "numpad_subtract", "numpad_multiply", "numpad_divide", "numpad_decimal", "numpad_enter",
    "pad_a", "pad_b", "pad_x", "pad_y", "pad_up", "pad_down", "pad_left", "pad_right", "pad_start", "pad_select",
    "pad_left_bumper", "pad_right_bumper", "pad_left_trigger", "pad_right_trigger", "pad_left_stick", "pad_right_stick",
];

// A set of buttons is a `u128` with one bit for each.
const _: () = assert!(NAMES.len() <= u128::BITS as usize);

impl Button {
    pub const MOUSE_LEFT: Self = Self(0);
    pub const MOUSE_RIGHT: Self = Self(1);
    pub const MOUSE_MIDDLE: Self = Self(2);
    pub const NAMES: &[&str] = NAMES;

    /// Returns the button that has this name.
    pub fn named(name: &str) -> Option<Self> {
        let index = NAMES.iter().position(|known| *known == name)?;
        Some(Self(index as u8))
    }

    /// Returns the button's name. It is empty for an index past the list, which a damaged replay may hold.
    pub fn name(self) -> &'static str {
        NAMES.get(usize::from(self.0)).unwrap_or(&"")
    }

    /// Returns the button's bit in a set of buttons, or 0 if its index is too large to have one.
    pub(super) fn bit(self) -> u128 {
        1u128.checked_shl(self.0.into()).unwrap_or(0)
    }

    /// Returns the set that has the bit of each of `buttons`.
    pub(super) fn bit_set(buttons: impl IntoIterator<Item = Self>) -> u128 {
        buttons.into_iter().fold(0, |set, button| set | button.bit())
    }
}

impl Field for Button {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        let name = node.text()?;
        let Some(button) = Self::named(name) else {
            return Err(node.error(format!("unknown key {name:?}")).help(advice(name, NAMES)));
        };
        *self = button;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Text(self.name().into())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "string".into()
    }
}
