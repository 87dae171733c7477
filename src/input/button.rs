use serde::{Deserialize, Serialize};

use crate::base::{Result, advice};
use crate::data::{Field, Node, Reader, RecordInfo, Value};

/// A key, a mouse button or a pad button. A key is named by what a US layout has at its position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Button(u8);

/// Replays store positions in this list: add names at the end only.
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
const _: () = assert!(NAMES.len() <= u128::BITS as usize);

impl Button {
    pub const MOUSE_LEFT: Self = Self(0);
    pub const MOUSE_RIGHT: Self = Self(1);
    pub const MOUSE_MIDDLE: Self = Self(2);
    pub const NAMES: &[&str] = NAMES;

    pub fn named(name: &str) -> Option<Self> {
        NAMES.iter().position(|known| *known == name).map(|index| Self(index as u8))
    }

    pub fn name(self) -> &'static str {
        NAMES.get(usize::from(self.0)).unwrap_or(&"")
    }

    /// Its bit in a set of buttons.
    pub(super) fn bit(self) -> u128 {
        1u128.checked_shl(self.0.into()).unwrap_or(0)
    }
}

impl Field for Button {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        let name = node.text()?;
        *self =
            Self::named(name).ok_or_else(|| node.error(format!("unknown key {name:?}")).help(advice(name, NAMES)))?;
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Text(self.name().into())
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "string".into()
    }
}
