//! Rewords the errors of naga, the WGSL compiler, for the person who wrote the shader. naga's own messages often refer
//! to its internal tables.

use std::error::Error;

use naga::valid::{FunctionError, ValidationError};

use super::text::{blank_comments, words};
use crate::base::{Diagnostic, closest};

/// The part of the runtime's shader that declares what a game's shader may use.
const CONTRACT: &str = include_str!("../../../shaders/runtime/contract.wgsl");

/// The shortest word that is suggested for a misspelt name. A shorter one would match too many names.
const MIN_SUGGESTION_BYTES: usize = 3;

/// Returns help for two common parse errors: assigning to something immutable, and an unknown name. `marked_code` is
/// the part of `game_code` that the error points at.
pub(super) fn help_for_parse_error(message: &str, marked_code: &str, game_code: &str) -> Option<String> {
    if message.starts_with("invalid left-hand side") {
        let variable = marked_code.split(['.', '[']).next()?;
        return Some(format!("`{variable}` cannot be changed: copy it with `var out = {variable};`, and change that"));
    }

    // naga's messages about an unknown name all end with that name.
    if message.ends_with(&format!("`{marked_code}`")) {
        let suggestion = suggest_name(marked_code, game_code)?;
        return Some(format!("did you mean `{suggestion}`?"));
    }
    None
}

/// Returns what was probably meant by `unknown`: a field of `scene`, or a similar word in the contract or the game.
fn suggest_name(unknown: &str, game_code: &str) -> Option<String> {
    let contract = blank_comments(CONTRACT);

    // A bare `time`, for example, probably means `scene.time`. `rt_Scene` is the type of `scene`.
    let (_, from_scene_struct) = contract.split_once("struct rt_Scene")?;
    let (scene_fields, _) = from_scene_struct.split_once('}')?;
    if words(scene_fields).iter().any(|word| word.text == unknown) {
        return Some(format!("scene.{unknown}"));
    }

    let all_words = words(&contract).into_iter().chain(words(game_code));
    let candidates = all_words.map(|word| word.text).filter(|&name| name != unknown && can_be_suggested(name));
    closest(unknown, candidates).map(String::from)
}

fn can_be_suggested(name: &str) -> bool {
    let belongs_to_runtime = name.to_lowercase().starts_with("rt_");
    name.len() >= MIN_SUGGESTION_BYTES && !belongs_to_runtime
}

/// Turns a validation error into a diagnostic, which has no place yet.
pub(super) fn reword_validation_error(error: &ValidationError) -> Diagnostic {
    let ValidationError::Function { name, source, .. } = error else {
        return Diagnostic::new(message_with_causes(error));
    };

    match source {
        FunctionError::InvalidStoreTypes { .. } => {
            Diagnostic::new("the value has another type than what it is assigned to")
                .help("a `color` is a `vec4f`, so write one as `vec4f(rgb, 1.0)`")
        }
        FunctionError::InvalidReturnType { .. } => {
            Diagnostic::new(format!("`{name}` does not return what it declares"))
                .help("end every path through it with `return` and a value of that type")
        }
        other => Diagnostic::new(format!("in `{name}`: {}", message_with_causes(other))),
    }
}

/// Joins the message of an error with those of its chain of causes.
fn message_with_causes(error: &dyn Error) -> String {
    let mut messages = vec![error.to_string()];
    let mut next_cause = error.source();
    while let Some(cause) = next_cause {
        messages.push(cause.to_string());
        next_cause = cause.source();
    }
    messages.join(": ")
}
