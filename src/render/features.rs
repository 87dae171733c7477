//! The flags that select a variant of the mesh pipeline. Each combination is compiled with only the code that it needs.

use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of pipeline flags.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Features(u32);

// The shader reads these. Their bits match the `RT_` constants in `contract.wgsl`.
impl Features {
    pub const UNLIT: Self = Self(1);
    /// The material has a colour texture.
    pub const TEXTURED: Self = Self(1 << 1);
    /// Only a part of the colour texture shows, as with a sprite sheet.
    pub const REGION: Self = Self(1 << 2);
    /// The material has an emission map, or a roughness and metal map.
    pub const MAPS: Self = Self(1 << 3);
    pub const NORMAL_MAP: Self = Self(1 << 4);
    /// Pixels whose alpha is below a cutoff are discarded.
    pub const CUTOUT: Self = Self(1 << 5);
    /// The surface is blended over what is behind it, and writes no depth.
    pub const BLENDED: Self = Self(1 << 6);
    /// Back faces are drawn too, with their normals flipped.
    pub const TWO_SIDED: Self = Self(1 << 7);
    /// The surface receives the sun's shadows.
    pub const SHADOWS: Self = Self(1 << 8);
    /// Shadows are filtered with 16 samples of the shadow map instead of 4.
    pub const FINE_SHADOWS: Self = Self(1 << 9);
    /// The scene has lights besides its main sun.
    pub const LIGHTS: Self = Self(1 << 10);
    pub const FOG: Self = Self(1 << 11);
}

// These choose the entry points and the fixed-function state.
impl Features {
    pub const SKINNED: Self = Self(1 << 12);
    /// The transform mirrors the mesh, so its front faces wind clockwise.
    pub const MIRRORED: Self = Self(1 << 13);
    /// No face is culled, but unlike `TWO_SIDED` no normal is flipped.
    pub const UNCULLED: Self = Self(1 << 14);
    /// Light is computed for each vertex in place of each pixel.
    pub const VERTEX_LIT: Self = Self(1 << 15);
    /// The pipeline draws into a shadow map.
    pub const DEPTH_ONLY: Self = Self(1 << 16);
    /// Each triangle takes its colour from its first vertex.
    pub const FLAT_SHADED: Self = Self(1 << 17);
}

impl Features {
    pub const NONE: Self = Self(0);
    /// The only flags that affect the shadow of a mesh that has no cutout and no shader.
    pub const SILHOUETTE: Self = Self(Self::SKINNED.0 | Self::MIRRORED.0 | Self::TWO_SIDED.0);

    pub fn bits(self) -> u32 {
        self.0
    }

    /// Returns whether a single flag is set.
    #[inline]
    pub fn has(self, flag: Self) -> bool {
        self.has_any(flag)
    }

    #[inline]
    pub fn has_any(self, flags: Self) -> bool {
        self.0 & flags.0 != 0
    }

    #[inline]
    pub fn insert_if(&mut self, condition: bool, flags: Self) {
        if condition {
            self.0 |= flags.0;
        }
    }

    #[inline]
    pub fn remove(&mut self, flags: Self) {
        self.0 &= !flags.0;
    }

    /// Adds those of the scene's flags (shadows, lights and fog) that apply to a draw call with these flags.
    pub fn with_scene(self, scene: Self) -> Self {
        if self.has(Self::DEPTH_ONLY) {
            self
        } else if self.has(Self::UNLIT) {
            self | (scene & Self::FOG)
        } else {
            self | scene
        }
    }
}

impl BitOr for Features {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Features {
    #[inline]
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Features {
    type Output = Self;

    #[inline]
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}
