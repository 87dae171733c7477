//! Reads accessors, the typed arrays in which glTF stores vertices, indices, matrices and keyframes.
//!
//! An accessor is a list of *elements*, such as positions, and each element has one or more *components*. Whatever type
//! the components have in the file, they are read as `f32`. That is exact for every index that the limits allow.

use bytemuck::pod_read_unaligned;
use gltf::json::Index;
use gltf::json::accessor::sparse::Sparse;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::buffer::View;

use super::{Importer, damaged, look_up, require_valid};
use crate::base::{Bounded, Result};

/// How one element is stored.
#[derive(Clone, Copy)]
struct ElementFormat {
    component_count: usize,
    component_type: ComponentType,
    /// Whether integer components stand for fractions: from 0 to 1 if unsigned, and from -1 to 1 if signed.
    normalized: bool,
}

impl ElementFormat {
    fn size_in_bytes(self) -> usize {
        self.component_type.size() * self.component_count
    }

    /// Decodes one element. If it has fewer than `N` components, the rest are 1, which gives an RGB colour its alpha.
    fn decode_element<const N: usize>(self, bytes: &[u8]) -> Result<[f32; N]> {
        let mut element = [1.0; N];
        for (component, component_bytes) in element.iter_mut().zip(bytes.chunks_exact(self.component_type.size())) {
            *component = self.decode_component(component_bytes) as f32;
        }

        if !element.iter().all(|component| component.is_finite()) {
            return Err(damaged("it holds a number that is not finite"));
        }
        Ok(element)
    }

    fn decode_component(self, bytes: &[u8]) -> f64 {
        match self.component_type {
            ComponentType::I8 => self.decode_integer(bytes[0].cast_signed(), i8::MAX),
            ComponentType::U8 => self.decode_integer(bytes[0], u8::MAX),
            ComponentType::I16 => self.decode_integer(i16::from_le_bytes(pod_read_unaligned(bytes)), i16::MAX),
            ComponentType::U16 => self.decode_integer(u16::from_le_bytes(pod_read_unaligned(bytes)), u16::MAX),
            ComponentType::U32 => self.decode_integer(u32::from_le_bytes(pod_read_unaligned(bytes)), u32::MAX),
            ComponentType::F32 => f64::from(f32::from_le_bytes(pod_read_unaligned(bytes))),
        }
    }

    /// Returns the number that an integer component stands for. `max` is the largest value of its type.
    fn decode_integer<T: Into<f64>>(self, value: T, max: T) -> f64 {
        if !self.normalized {
            return value.into();
        }
        // A signed type has one more negative value than positive ones, which would come out below -1.
        let fraction = value.into() / max.into();
        fraction.at_least(-1.0)
    }
}

/// Where a run of elements is stored.
struct ElementRun {
    view: Index<View>,
    /// The start of the first element, in bytes from the start of the view.
    byte_offset: u64,
    count: usize,
}

impl Importer<'_, '_> {
    /// Returns the elements of an accessor, which must have `N` components each. If `N` is 4, three are accepted too,
    /// and the fourth is then 1.
    pub(super) fn read_accessor<const N: usize>(&mut self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let accessor = look_up(&self.root.accessors, index, "accessor")?;
        let component_count = require_valid(accessor.type_, "accessor type")?.multiplicity();
        let fits = component_count == N || (component_count == 3 && N == 4);
        if !fits {
            return Err(damaged(format!("accessor {index} has {component_count} components where {N} belong")));
        }

        // An empty accessor counts as one element. That way the memory limit also bounds the number of accessors read.
        let charged_elements = accessor.count.0.max(1);
        self.reserve_floats(charged_elements.saturating_mul(N as u64))?;

        let count = accessor.count.0 as usize;
        let component_type = require_valid(accessor.component_type, "component type")?.0;
        let format = ElementFormat { component_count, component_type, normalized: accessor.normalized };
        let mut elements = match accessor.buffer_view {
            Some(view) => {
                let byte_offset = accessor.byte_offset.map_or(0, |offset| offset.0);
                self.read_elements(&ElementRun { view, byte_offset, count }, format)?
            }
            // An accessor with no view is all zeros, apart from its sparse part.
            None => vec![[0.0; N]; count],
        };

        if let Some(sparse) = &accessor.sparse {
            self.apply_sparse(index, sparse, format, &mut elements)?;
        }
        Ok(elements)
    }

    /// Returns the elements of an accessor that has one component to each.
    pub(super) fn read_scalars(&mut self, index: Index<Accessor>) -> Result<Vec<f32>> {
        let elements = self.read_accessor::<1>(index)?;
        Ok(elements.into_flattened())
    }

    /// Applies the sparse part of an accessor, which is a list of indices and a list of new values for those elements.
    fn apply_sparse<const N: usize>(
        &self,
        accessor: Index<Accessor>,
        sparse: &Sparse,
        format: ElementFormat,
        elements: &mut [[f32; N]],
    ) -> Result<()> {
        let out_of_range = || damaged(format!("the sparse part of accessor {accessor} lies outside it"));
        if sparse.count.0 > elements.len() as u64 {
            return Err(out_of_range());
        }
        let count = sparse.count.0 as usize;

        let index_type = require_valid(sparse.indices.component_type, "component type")?.0;
        let index_format = ElementFormat { component_count: 1, component_type: index_type, normalized: false };
        let index_run =
            ElementRun { view: sparse.indices.buffer_view, byte_offset: sparse.indices.byte_offset.0, count };
        let indices = self.read_elements::<1>(&index_run, index_format)?;

        let value_run = ElementRun { view: sparse.values.buffer_view, byte_offset: sparse.values.byte_offset.0, count };
        let values = self.read_elements(&value_run, format)?;

        for ([index], value) in indices.into_iter().zip(values) {
            let element = elements.get_mut(index as usize).ok_or_else(out_of_range)?;
            *element = value;
        }
        Ok(())
    }

    fn read_elements<const N: usize>(&self, run: &ElementRun, format: ElementFormat) -> Result<Vec<[f32; N]>> {
        let (buffer, view_range) = self.locate_view(run.view)?;
        let view_bytes = &buffer[view_range];
        // An offset past the end leaves no bytes, which is an error as soon as an element is read.
        let byte_offset = usize::try_from(run.byte_offset).unwrap_or(usize::MAX);
        let bytes = view_bytes.get(byte_offset..).unwrap_or_default();

        let size = format.size_in_bytes();
        let stride = match self.root.buffer_views[run.view.value()].byte_stride {
            Some(stride) => stride.0.max(size),
            None => size,
        };

        let mut elements = Vec::new();
        for index in 0..run.count {
            let Some(element_bytes) = nth_element(bytes, index, stride, size) else {
                return Err(damaged(format!("an accessor runs past buffer view {}", run.view)));
            };
            elements.push(format.decode_element(element_bytes)?);
        }
        Ok(elements)
    }
}

/// Returns the `size` bytes of the element at `index`, where elements start `stride` bytes apart.
fn nth_element(bytes: &[u8], index: usize, stride: usize, size: usize) -> Option<&[u8]> {
    let start = index.checked_mul(stride)?;
    bytes.get(start..)?.get(..size)
}
