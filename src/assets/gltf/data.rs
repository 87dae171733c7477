//! Buffers, views and accessors.

use std::ops::Range;
use std::rc::Rc;

use base64::Engine;
use bytemuck::pod_read_unaligned;
use gltf::json::accessor::{Accessor, ComponentType};
use gltf::json::buffer::View;
use gltf::json::{Index, Root};

use super::{Import, Loader, damaged, item, known, within};
use crate::base::{Diagnostic, Result, limits};
use crate::files::{Bytes, resolve};

pub(super) fn buffers(loader: &mut Loader, root: &Root, mut blob: Option<Vec<u8>>) -> Result<Vec<Bytes>> {
    let mut load = |uri: &Option<String>| match uri {
        Some(uri) => fetch(loader, uri),
        None => blob.take().map(|blob| Rc::new(blob.into())).ok_or_else(|| damaged("a buffer has no data")),
    };
    root.buffers.iter().map(|buffer| load(&buffer.uri)).collect()
}

/// A data URI, or a file of the game beside the model.
pub(super) fn fetch(loader: &mut Loader, uri: &str) -> Result<Bytes> {
    if let Some(data) = uri.strip_prefix("data:") {
        let (_, encoded) = data.split_once(";base64,").ok_or_else(|| damaged("a data URI is not in base64"))?;
        let decoded = base64::engine::general_purpose::STANDARD_NO_PAD.decode(encoded.trim_end_matches('='));
        return Ok(Rc::new(decoded.map_err(damaged)?.into()));
    }
    let folder = loader.path.rsplit_once('/').map_or("", |(folder, _)| folder);
    loader.read(&resolve(folder, &percent_encoding::percent_decode_str(uri).decode_utf8_lossy())?)
}

/// Elements of one or more components within a view.
struct Layout {
    view: Index<View>,
    offset: u64,
    count: usize,
    width: usize,
    component: ComponentType,
    normalized: bool,
}

impl Layout {
    fn number(&self, bytes: &[u8]) -> f64 {
        let (value, full) = match self.component {
            ComponentType::I8 => (f64::from(bytes[0].cast_signed()), 127.0),
            ComponentType::U8 => (f64::from(bytes[0]), 255.0),
            ComponentType::I16 => (f64::from(i16::from_le_bytes(pod_read_unaligned(bytes))), 32767.0),
            ComponentType::U16 => (f64::from(u16::from_le_bytes(pod_read_unaligned(bytes))), 65535.0),
            ComponentType::U32 => (f64::from(u32::from_le_bytes(pod_read_unaligned(bytes))), 4_294_967_295.0),
            ComponentType::F32 => return f64::from(f32::from_le_bytes(pod_read_unaligned(bytes))),
        };
        if self.normalized { (value / full).max(-1.0) } else { value }
    }
}

impl Import<'_, '_> {
    pub(super) fn view(&self, index: Index<View>) -> Result<(Bytes, Range<usize>)> {
        let view = item(&self.root.buffer_views, index, "buffer view")?;
        item(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = &self.buffers[view.buffer.value()];
        let start = view.byte_offset.map_or(0, |offset| offset.0);
        let end = start.checked_add(view.byte_length.0).filter(|end| *end <= buffer.len() as u64);
        let end = end.ok_or_else(|| damaged(format!("buffer view {index} runs past the end of its buffer")))?;
        Ok((buffer.clone(), start as usize..end as usize))
    }

    /// Counts numbers against the limits before they take any memory.
    pub(super) fn spend(&mut self, numbers: u64) -> Result<()> {
        self.numbers = self.numbers.saturating_add(usize::try_from(numbers).unwrap_or(usize::MAX));
        within(self.numbers, limits::MODEL_NUMBERS, "numbers in its meshes and clips")?;
        self.loader.reserve(numbers as usize * size_of::<f32>())
    }

    fn elements<const N: usize>(&self, layout: &Layout) -> Result<Vec<[f32; N]>> {
        let (buffer, range) = self.view(layout.view)?;
        let size = layout.component.size() * layout.width;
        let stride = self.root.buffer_views[layout.view.value()].byte_stride.map_or(size, |stride| stride.0.max(size));
        let bytes = usize::try_from(layout.offset).ok().and_then(|offset| buffer[range].get(offset..)).unwrap_or(&[]);
        let element = |index: usize| {
            let bytes = index.checked_mul(stride).and_then(|start| bytes.get(start..)?.get(..size));
            let bytes = bytes.ok_or_else(|| damaged(format!("an accessor runs past buffer view {}", layout.view)))?;
            let mut numbers = [1.0; N];
            for (number, bytes) in numbers.iter_mut().zip(bytes.chunks_exact(layout.component.size())) {
                *number = layout.number(bytes) as f32;
            }
            let finite = numbers.iter().all(|number| number.is_finite());
            finite.then_some(numbers).ok_or_else(|| damaged("it holds a number that is not finite"))
        };
        (0..layout.count).map(element).collect()
    }

    /// An accessor's elements. Three components serve for four, with 1 as the last. Whole numbers are exact as far as
    /// the limits let an index go.
    pub(super) fn read<const N: usize>(&mut self, index: Index<Accessor>) -> Result<Vec<[f32; N]>> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        let width = known(accessor.type_, "accessor type")?.multiplicity();
        if width != N && (width, N) != (3, 4) {
            return Err(damaged(format!("accessor {index} has {width} components where {N} belong")));
        }
        self.spend(accessor.count.0.max(1).saturating_mul(N as u64))?;
        let (count, normalized) = (accessor.count.0 as usize, accessor.normalized);
        let component = known(accessor.component_type, "component type")?.0;
        let layout = |view, offset, count| Layout { view, offset, count, width, component, normalized };
        let mut elements = match accessor.buffer_view {
            Some(view) => self.elements(&layout(view, accessor.byte_offset.map_or(0, |offset| offset.0), count))?,
            None => vec![[0.0; N]; count],
        };
        let Some(sparse) = &accessor.sparse else { return Ok(elements) };
        let outside = || -> Diagnostic { damaged(format!("the sparse part of accessor {index} lies outside it")) };
        let changed = usize::try_from(sparse.count.0).ok().filter(|changed| *changed <= count).ok_or_else(outside)?;
        let places = self.elements::<1>(&Layout {
            width: 1,
            component: known(sparse.indices.component_type, "component type")?.0,
            normalized: false,
            ..layout(sparse.indices.buffer_view, sparse.indices.byte_offset.0, changed)
        })?;
        let values = self.elements(&layout(sparse.values.buffer_view, sparse.values.byte_offset.0, changed))?;
        for ([place], value) in places.into_iter().zip(values) {
            *elements.get_mut(place as usize).ok_or_else(outside)? = value;
        }
        Ok(elements)
    }
}
