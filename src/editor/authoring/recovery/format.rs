//! The recovery file's format: JSON, in which values and entities are RON text, as in a scene's file.
//!
//! The names of these types' fields and variants, and those of [`Address`], are part of the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::StepsByScene;
use crate::data::Value;
use crate::editor::authoring::{NO_STEP_ID, UnsavedChange, UnsavedStep};
use crate::input::Address;
use crate::scene::edit::{Change, sheet};

const VERSION: u32 = 1;

/// Why a file cannot be used.
pub enum DecodeError {
    /// It has a later version, and may be perfectly good.
    Newer,
    Damaged(String),
}

/// The part of the file that every version has.
#[derive(Deserialize)]
struct Header {
    version: u32,
}

#[derive(Serialize, Deserialize)]
struct StoredFile {
    version: u32,
    scenes: BTreeMap<String, Vec<StoredStep>>,
}

#[derive(Serialize, Deserialize)]
struct StoredStep {
    label: String,
    changes: Vec<StoredChange>,
}

/// A [`Change`] with its address.
#[derive(Serialize, Deserialize)]
enum StoredChange {
    Set { address: Address, path: Vec<String>, value: String, before: String },
    Add { address: Address, text: String },
    Remove { address: Address },
}

pub fn encode(steps: &StepsByScene) -> Vec<u8> {
    let scenes = steps.iter().map(|(scene, steps)| (scene.to_string(), steps.iter().map(encode_step).collect()));
    let file = StoredFile { version: VERSION, scenes: scenes.collect() };
    serde_json::to_vec(&file).expect("JSON can hold any map whose keys are strings")
}

fn encode_step(step: &UnsavedStep) -> StoredStep {
    StoredStep { label: step.label.clone(), changes: step.changes.iter().map(encode_change).collect() }
}

fn encode_change(unsaved: &UnsavedChange) -> StoredChange {
    let address = unsaved.address.clone();
    match &unsaved.change {
        Change::Set { path, value, before } => {
            StoredChange::Set { address, path: path.clone(), value: value.to_string(), before: before.to_string() }
        }
        Change::Add(text) => StoredChange::Add { address, text: text.clone() },
        Change::Remove => StoredChange::Remove { address },
    }
}

/// Reads a file. The result has at least one scene, each scene has a step, and each step has a change.
pub fn decode(bytes: &[u8]) -> Result<StepsByScene, DecodeError> {
    let header: Header = serde_json::from_slice(bytes).map_err(damaged)?;
    if header.version > VERSION {
        return Err(DecodeError::Newer);
    }
    let file: StoredFile = serde_json::from_slice(bytes).map_err(damaged)?;
    if file.scenes.is_empty() || file.scenes.values().any(Vec::is_empty) {
        return Err(damaged("it lacks its edits"));
    }

    let mut steps_by_scene = StepsByScene::new();
    for (scene, stored_steps) in file.scenes {
        let steps = stored_steps.into_iter().map(decode_step).collect::<Result<_, _>>()?;
        steps_by_scene.insert(scene.into(), steps);
    }
    Ok(steps_by_scene)
}

fn decode_step(step: StoredStep) -> Result<UnsavedStep, DecodeError> {
    if step.changes.is_empty() {
        return Err(damaged("an edit changes nothing"));
    }
    let changes = step.changes.into_iter().map(decode_change).collect::<Result<_, _>>()?;
    Ok(UnsavedStep { id: NO_STEP_ID, label: step.label, changes })
}

fn decode_change(stored: StoredChange) -> Result<UnsavedChange, DecodeError> {
    match stored {
        StoredChange::Set { path, .. } if path.is_empty() => Err(damaged("an edit names no field")),
        StoredChange::Add { address, .. } | StoredChange::Remove { address } if address.is_empty() => {
            Err(damaged("an edit names no entity"))
        }
        StoredChange::Set { address, path, value, before } => {
            let change = Change::Set { path, value: decode_value(&value)?, before: decode_value(&before)? };
            Ok(UnsavedChange { address, change })
        }
        StoredChange::Add { address, text } => Ok(UnsavedChange { address, change: Change::Add(text) }),
        StoredChange::Remove { address } => Ok(UnsavedChange { address, change: Change::Remove }),
    }
}

fn decode_value(text: &str) -> Result<Value, DecodeError> {
    sheet::parse_user_input(text).map_err(|problem| damaged(&problem.message))
}

fn damaged(reason: impl ToString) -> DecodeError {
    DecodeError::Damaged(reason.to_string())
}
