//! Finds the JSON and the binary chunk of a file.

use gltf::json::Root;
use serde_json::Value;

use super::{damaged, within};
use crate::base::{Diagnostic, Result, limits};

/// The JSON, and the binary chunk of a `.glb`.
pub(super) fn split(bytes: &[u8]) -> Result<(Root, Option<Vec<u8>>)> {
    if !bytes.starts_with(b"glTF") {
        return Ok((parse(bytes)?, None));
    }
    let cut = || damaged("it ends early");
    let mut rest = length_at(bytes, 8).and_then(|length| bytes.get(12..length)).ok_or_else(cut)?;
    let (mut json, mut blob) = (&[][..], None);
    // Chunks of other kinds are for extensions, and are passed over.
    while !rest.is_empty() && blob.is_none() {
        let (chunk, after) = length_at(rest, 0).and_then(|length| rest.split_at_checked(8 + length)).ok_or_else(cut)?;
        match &chunk[4..8] {
            b"JSON" => json = &chunk[8..],
            b"BIN\0" => blob = Some(chunk[8..].to_vec()),
            _ => {}
        }
        rest = after;
    }
    Ok((parse(json)?, blob))
}

fn length_at(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}

fn parse(json: &[u8]) -> Result<Root> {
    // Two bytes of JSON can become hundreds in memory.
    let count = |[one, other]: [u8; 2]| json.iter().filter(|&&byte| byte == one || byte == other).count();
    within((count(*b"{}") / 2).max(count(*b"[,") / 10), limits::MODEL_OBJECTS, "objects in its JSON")?;
    let json = json.strip_prefix(b"\xef\xbb\xbf").unwrap_or(json);
    let cause = match Root::from_slice(json).or_else(|cause| parse_leniently(json).ok_or(cause)) {
        Ok(root) if root.asset.version.starts_with('2') => return Ok(root),
        Ok(_) => "its version is not 2".into(),
        Err(cause) => cause.to_string(),
    };
    Err(Diagnostic::new(format!("it is not whole glTF 2.0: {cause}")).help("export it again as .glb or .gltf"))
}

/// The specification allows a scene with no nodes and a channel with no node, but the `gltf` crate does not.
fn parse_leniently(json: &[u8]) -> Option<Root> {
    fn list<'a>(of: &'a mut Value, name: &str) -> impl Iterator<Item = &'a mut Value> {
        of.get_mut(name).and_then(Value::as_array_mut).into_iter().flatten()
    }
    let mut root: Value = serde_json::from_slice(json).ok()?;
    for scene in list(&mut root, "scenes") {
        scene.as_object_mut()?.entry("nodes").or_insert(Value::Array(Vec::new()));
    }
    for animation in list(&mut root, "animations") {
        animation.get_mut("channels")?.as_array_mut()?.retain(|channel| channel.pointer("/target/node").is_some());
    }
    serde_json::from_value(root).ok()
}
