//! Fields that hold the path of an asset.
//!
//! This module cannot load assets, so reading a path only records an [`AssetReference`] in the [`Reader`]. The code
//! that made the reader loads those assets afterwards, and reports a missing or broken file where its path is written.

use std::ops::Deref;

use super::primitives::read_name;
use super::{Field, Node, Reader, RecordInfo, Value};
use crate::base::{Name, Place, Result};

/// What an asset file is decoded into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Image,
    Model,
    Sound,
    Shader,
    Font,
}

impl AssetKind {
    /// Every kind in the order of declaration, so that `ALL[kind as usize]` is `kind`.
    const ALL: [Self; 5] = [Self::Image, Self::Model, Self::Sound, Self::Shader, Self::Font];
}

/// A mention of an asset in some data. The file has not been checked yet.
#[derive(Clone, Debug)]
pub struct AssetReference {
    pub kind: AssetKind,
    pub path: Name,
    /// Where the path is written.
    pub place: Place,
}

/// The path of an asset of one kind. Use it through an alias such as [`ImagePath`].
///
/// `KIND` is an [`AssetKind`] cast to a number, because a const parameter cannot be an enum.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct AssetPath<const KIND: usize>(pub Name);

pub type ImagePath = AssetPath<{ AssetKind::Image as usize }>;
pub type ModelPath = AssetPath<{ AssetKind::Model as usize }>;
pub type SoundPath = AssetPath<{ AssetKind::Sound as usize }>;
pub type ShaderPath = AssetPath<{ AssetKind::Shader as usize }>;
pub type FontPath = AssetPath<{ AssetKind::Font as usize }>;

impl<const KIND: usize> Deref for AssetPath<KIND> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl<const KIND: usize> Field for AssetPath<KIND> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        self.0 = read_name(node)?;

        let reference = AssetReference { kind: AssetKind::ALL[KIND], path: self.0.clone(), place: node.place.clone() };
        reader.references.push(reference);
        Ok(())
    }

    fn write(&self) -> Value {
        self.0.write()
    }

    fn luau_type(records: &mut Vec<RecordInfo>) -> String {
        Name::luau_type(records)
    }
}
