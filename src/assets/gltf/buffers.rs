//! Loads a model's binary data: its buffers, and the buffer views that are slices of them.

use std::ops::Range;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use gltf::json::buffer::View;
use gltf::json::{Index, Root};
use percent_encoding::percent_decode_str;

use super::{Importer, Loader, check_index, damaged, look_up};
use crate::base::Result;
use crate::files::{Bytes, resolve};

/// Returns the content of each of the file's buffers. The one buffer with no URI is the `binary_chunk` of a `.glb`.
pub(super) fn load_all(loader: &mut Loader, root: &Root, mut binary_chunk: Option<Vec<u8>>) -> Result<Vec<Bytes>> {
    let mut buffers = Vec::new();
    for buffer in &root.buffers {
        let bytes = match &buffer.uri {
            Some(uri) => load_uri(loader, uri)?,
            None => {
                let chunk = binary_chunk.take().ok_or_else(|| damaged("a buffer has no data"))?;
                Rc::new(chunk.into())
            }
        };
        buffers.push(bytes);
    }
    Ok(buffers)
}

/// Returns the bytes that `uri` stands for. It is either a data URI or the path of a game file, relative to the model.
pub(super) fn load_uri(loader: &mut Loader, uri: &str) -> Result<Bytes> {
    if let Some(data) = uri.strip_prefix("data:") {
        let Some((_media_type, base64)) = data.split_once(";base64,") else {
            return Err(damaged("a data URI is not in base64"));
        };
        let without_padding = base64.trim_end_matches('=');
        let bytes = STANDARD_NO_PAD.decode(without_padding).map_err(damaged)?;
        return Ok(Rc::new(bytes.into()));
    }

    let model_folder = match loader.path.rsplit_once('/') {
        Some((folder, _file_name)) => folder,
        None => "",
    };
    let relative_path = percent_decode_str(uri).decode_utf8_lossy();
    let path = resolve(model_folder, &relative_path)?;
    loader.read(&path)
}

impl Importer<'_, '_> {
    /// Returns the buffer that a view looks into, and the view's range of bytes, which lies within that buffer.
    pub(super) fn locate_view(&self, index: Index<View>) -> Result<(Bytes, Range<usize>)> {
        let view = look_up(&self.root.buffer_views, index, "buffer view")?;
        check_index(&self.root.buffers, view.buffer, "buffer")?;
        let buffer = &self.buffers[view.buffer.value()];

        let start = view.byte_offset.map_or(0, |offset| offset.0);
        match start.checked_add(view.byte_length.0) {
            Some(end) if end <= buffer.len() as u64 => Ok((buffer.clone(), start as usize..end as usize)),
            _ => Err(damaged(format!("buffer view {index} runs past the end of its buffer"))),
        }
    }
}
