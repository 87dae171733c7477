//! A Lua value as Rust sees it, and its conversion from and to the bytes of a stack slot.

use glam::Vec3;
use mlua_sys as ffi;

use super::layout::{Slot, Table, Text};
use crate::base::Entity;

/// One Lua value. For a table, a function, a thread or a userdata it gives only the type: reach those by their index on
/// the `Stack`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Item<'a> {
    Nil,
    Bool(bool),
    Number(f64),
    Vector(Vec3),
    /// A light userdata, which in this VM is an entity's handle.
    Entity(Entity),
    /// A string. Lua's strings need not be UTF-8.
    Text(&'a [u8]),
    Table,
    Function,
    Thread,
    /// A userdata or a buffer.
    Other,
}

impl Slot {
    pub const NIL: Self = Self { value: 0, extra: 0, tag: ffi::LUA_TNIL };

    #[inline(always)]
    pub fn of_number(number: f64) -> Self {
        Self { value: number.to_bits(), extra: 0, tag: ffi::LUA_TNUMBER }
    }

    /// Null gives nil.
    pub fn of_table(table: *const Table) -> Self {
        if table.is_null() { Self::NIL } else { Self { value: table as u64, extra: 0, tag: ffi::LUA_TTABLE } }
    }

    /// Whether the value is collectable, and no string.
    pub fn is_object(self) -> bool {
        self.tag > ffi::LUA_TSTRING
    }

    /// Returns the parts that tell the value from any other. The rest of a slot may hold anything.
    pub fn identity(self) -> (i32, u64, u32) {
        match self.tag {
            ffi::LUA_TBOOLEAN => (self.tag, u64::from(self.value as u32), 0),
            ffi::LUA_TVECTOR | ffi::LUA_TLIGHTUSERDATA => (self.tag, self.value, self.extra),
            _ => (self.tag, self.value, 0),
        }
    }

    /// Whether the value points at memory that Luau's garbage collector owns. Luau numbers those types last.
    #[inline(always)]
    pub fn is_collectable(self) -> bool {
        self.tag >= ffi::LUA_TSTRING
    }
}

impl<'a> Item<'a> {
    /// # Safety
    /// `slot` is a copy of one of Luau's slots. If it holds a string, the string stays alive for `'a`.
    #[inline(always)]
    pub(super) unsafe fn from_slot(slot: Slot) -> Self {
        match slot.tag {
            ffi::LUA_TNIL => Self::Nil,
            ffi::LUA_TBOOLEAN => Self::Bool(slot.value as u32 != 0),
            ffi::LUA_TNUMBER => Self::Number(f64::from_bits(slot.value)),
            ffi::LUA_TVECTOR => {
                let x = f32::from_bits(slot.value as u32);
                let y = f32::from_bits((slot.value >> 32) as u32);
                let z = f32::from_bits(slot.extra);
                Self::Vector(Vec3::new(x, y, z))
            }
            ffi::LUA_TLIGHTUSERDATA => Self::Entity(Entity(slot.value)),
            ffi::LUA_TSTRING => {
                let header = slot.value as *const Text;
                // SAFETY: A string's slot points at its header, and `length` bytes follow that. Luau never moves or
                // changes a string, and the caller keeps this one alive.
                Self::Text(unsafe { std::slice::from_raw_parts(header.add(1).cast(), (*header).length as usize) })
            }
            ffi::LUA_TTABLE => Self::Table,
            ffi::LUA_TFUNCTION => Self::Function,
            ffi::LUA_TTHREAD => Self::Thread,
            _ => Self::Other,
        }
    }

    /// Returns the slot for a value that is not collectable, and `None` for any other.
    ///
    /// The garbage collector does not track such a value, so the slot can be stored by a plain write.
    #[inline(always)]
    pub(super) fn to_plain_slot(self) -> Option<Slot> {
        match self {
            Self::Nil => Some(Slot::NIL),
            Self::Bool(value) => Some(Slot { value: value.into(), extra: 0, tag: ffi::LUA_TBOOLEAN }),
            Self::Number(number) => Some(Slot::of_number(number)),
            Self::Vector(vector) => {
                let x = u64::from(vector.x.to_bits());
                let y = u64::from(vector.y.to_bits());
                Some(Slot { value: x | (y << 32), extra: vector.z.to_bits(), tag: ffi::LUA_TVECTOR })
            }
            Self::Entity(entity) => Some(Slot { value: entity.0, extra: 0, tag: ffi::LUA_TLIGHTUSERDATA }),
            Self::Text(_) | Self::Table | Self::Function | Self::Thread | Self::Other => None,
        }
    }
}
