//! naga's messages speak of its own tables. These say the same to whoever wrote the shader.

use naga::valid::{FunctionError, ValidationError};

use super::bounds::{without_comments, words};
use crate::base::{Diagnostic, closest};

const CONTRACT: &str = include_str!("../../../shaders/runtime/contract.wgsl");

/// For a fault that parsing found at the text `marked`.
pub(super) fn for_name(message: &str, marked: &str, game: &str) -> Option<String> {
    if message.starts_with("invalid left-hand side") {
        let name = marked.split(['.', '[']).next()?;
        return Some(format!("`{name}` cannot be changed: copy it with `var out = {name};`, and change that"));
    }
    if !message.ends_with(&format!("`{marked}`")) {
        return None;
    }
    let contract = without_comments(CONTRACT);
    let scene = contract.split_once("struct rt_Scene")?.1.split_once('}')?.0;
    if words(scene).iter().any(|(_, word)| *word == marked) {
        return Some(format!("did you mean `scene.{marked}`?"));
    }
    let known = words(&contract).into_iter().chain(words(game)).map(|(_, word)| word);
    let known = known.filter(|word| *word != marked && word.len() > 2 && !word.to_lowercase().starts_with("rt_"));
    closest(marked, known).map(|name| format!("did you mean `{name}`?"))
}

pub(super) fn for_invalid(cause: &ValidationError) -> Diagnostic {
    let ValidationError::Function { name, source, .. } = cause else { return Diagnostic::new(with_sources(cause)) };
    match source {
        FunctionError::InvalidStoreTypes { .. } => {
            Diagnostic::new("the value has another type than what it is assigned to")
                .help("a `color` is a `vec4f`, so write one as `vec4f(rgb, 1.0)`")
        }
        FunctionError::InvalidReturnType { .. } => {
            Diagnostic::new(format!("`{name}` does not return what it declares"))
                .help("end every path through it with `return` and a value of that type")
        }
        other => Diagnostic::new(format!("in `{name}`: {}", with_sources(other))),
    }
}

fn with_sources(cause: &dyn std::error::Error) -> String {
    let causes = std::iter::successors(Some(cause), |&cause| cause.source());
    causes.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}
