//! `State` for numbers and other simple values. Floats are compared by their bits.

use glam::{Quat, Vec3, Vec3A, Vec4};

use super::{State, impl_state_by_eq};
use crate::base::{Color, Entity, Name, Random};

impl_state_by_eq!((), bool, u8, u32, u64, usize, Entity, Name, Random);

impl State for String {
    fn is_same(&self, other: &Self) -> bool {
        self == other
    }

    fn heap_bytes(&self) -> usize {
        self.len()
    }
}

macro_rules! impl_state_by_bits {
    ($($name:ty => $bits:expr,)+) => {$(
        impl State for $name {
            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                $bits(*self) == $bits(*other)
            }
        }
    )+};
}

impl_state_by_bits! {
    f32 => f32::to_bits,
    f64 => f64::to_bits,
    Vec3 => |vector: Vec3| vector.to_array().map(f32::to_bits),
    Vec3A => |vector: Vec3A| vector.to_array().map(f32::to_bits),
    Vec4 => |vector: Vec4| vector.to_array().map(f32::to_bits),
    Quat => |rotation: Quat| rotation.to_array().map(f32::to_bits),
    Color => |color: Color| color.0.to_array().map(f32::to_bits),
}
