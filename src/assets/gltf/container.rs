//! Parses the outer layer of a glTF file into its JSON and its binary chunk.
//!
//! A `.gltf` file is only JSON. A `.glb` file is a header (magic, version, total length) followed by chunks, each with
//! a header of its own (length of the content, type). Every header field is four bytes, and numbers are little-endian.

use gltf::json::Root;
use serde_json::Value;

use super::{check_limit, damaged};
use crate::base::{Diagnostic, Result, limits};

const GLB_MAGIC: &[u8] = b"glTF";
const GLB_TOTAL_LENGTH_OFFSET: usize = 8;
const GLB_HEADER_BYTES: usize = 12;
const CHUNK_TYPE_OFFSET: usize = 4;
const CHUNK_HEADER_BYTES: usize = 8;

const UTF8_BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

/// How many JSON values count as one object towards [`limits::MODEL_OBJECTS`].
const VALUES_PER_OBJECT: usize = 10;

/// Returns the file's JSON, and its binary chunk if it is a `.glb` that has one.
pub(super) fn parse(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>)> {
    if !bytes.starts_with(GLB_MAGIC) {
        return Ok((parse_json(bytes)?, None));
    }

    let chunks = find_chunks(bytes).ok_or_else(|| damaged("it ends early"))?;
    let root = parse_json(chunks.json)?;
    Ok((root, chunks.binary.map(<[u8]>::to_vec)))
}

/// The content of the chunks of a `.glb` file.
#[derive(Default)]
struct Chunks<'a> {
    json: &'a [u8],
    binary: Option<&'a [u8]>,
}

/// Walks the chunks of a `.glb` file, as far as the binary one. Returns `None` if the file is truncated.
fn find_chunks(glb: &[u8]) -> Option<Chunks<'_>> {
    let total_length = read_length(glb, GLB_TOTAL_LENGTH_OFFSET)?;
    let mut rest = glb.get(GLB_HEADER_BYTES..total_length)?;

    let mut chunks = Chunks::default();
    while !rest.is_empty() && chunks.binary.is_none() {
        let content_length = read_length(rest, 0)?;
        let (chunk, after_chunk) = rest.split_at_checked(CHUNK_HEADER_BYTES + content_length)?;
        let (header, content) = chunk.split_at(CHUNK_HEADER_BYTES);
        match &header[CHUNK_TYPE_OFFSET..] {
            b"JSON" => chunks.json = content,
            b"BIN\0" => chunks.binary = Some(content),
            // Chunks of other types belong to extensions.
            _ => {}
        }
        rest = after_chunk;
    }
    Some(chunks)
}

/// Reads the length field at `offset`, if `bytes` reaches that far.
fn read_length(bytes: &[u8], offset: usize) -> Option<usize> {
    let field = bytes.get(offset..)?.first_chunk()?;
    Some(u32::from_le_bytes(*field) as usize)
}

fn parse_json(json: &[u8]) -> Result<Root> {
    check_limit(estimate_object_count(json), limits::MODEL_OBJECTS, "objects in its JSON")?;

    let json = json.strip_prefix(UTF8_BYTE_ORDER_MARK).unwrap_or(json);
    let root = match Root::from_slice(json) {
        Ok(root) => root,
        Err(cause) => parse_json_leniently(json).ok_or_else(|| not_gltf(&cause.to_string()))?,
    };

    if !root.asset.version.starts_with('2') {
        return Err(not_gltf("its version is not 2"));
    }
    Ok(root)
}

/// Estimates the number of objects in some JSON from its punctuation. Check this before parsing, because `{}` is two
/// bytes in the file but can take hundreds once it is parsed.
fn estimate_object_count(json: &[u8]) -> usize {
    let braces = json.iter().filter(|byte| matches!(byte, b'{' | b'}')).count();
    let values = json.iter().filter(|byte| matches!(byte, b'[' | b',')).count();
    (braces / 2).max(values / VALUES_PER_OBJECT)
}

/// Parses JSON after repairing two things that the specification allows but the `gltf` crate does not: a scene with no
/// list of nodes, and an animation channel with no target node.
fn parse_json_leniently(json: &[u8]) -> Option<Root> {
    let mut root: Value = serde_json::from_slice(json).ok()?;

    if let Some(Value::Array(scenes)) = root.get_mut("scenes") {
        for scene in scenes {
            scene.as_object_mut()?.entry("nodes").or_insert(Value::Array(Vec::new()));
        }
    }
    if let Some(Value::Array(animations)) = root.get_mut("animations") {
        for animation in animations {
            let channels = animation.get_mut("channels")?.as_array_mut()?;
            channels.retain(|channel| channel.pointer("/target/node").is_some());
        }
    }

    serde_json::from_value(root).ok()
}

fn not_gltf(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("it is not whole glTF 2.0: {cause}")).help("export it again as .glb or .gltf")
}
