//! Parses and validates a game's shader with naga, and turns naga's errors into diagnostics in the game's file.
//!
//! naga never sees the game's file alone. It is appended to a *prelude*: the runtime's shader, and the generated *glue*
//! that calls the game's *hooks*, `surface` and `vertex`.

use std::sync::Arc;

use naga::front::wgsl::{self, ParseError};
use naga::valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Module, Span, WithSpan};

use super::advice;
use super::hooks::Hook;
use crate::base::{Diagnostic, Place, Result, Source, limits};

/// The text that naga sees: `prelude` followed by `game_code`. naga's spans are offsets in that whole.
pub(super) struct CombinedSource<'a> {
    /// The runtime's shader and the glue.
    pub prelude: &'a str,
    /// The text of `source`, with its comments blanked.
    pub game_code: &'a str,
    /// The game's file.
    pub source: &'a Arc<Source>,
}

impl CombinedSource<'_> {
    /// Returns the place of `span` in the game's file, or `None` if it starts in the prelude.
    pub fn place_in_game(&self, span: Span) -> Option<Place> {
        let range = span.to_range()?;
        let start = range.start.checked_sub(self.prelude.len())?;
        let end = range.end - self.prelude.len();
        Some(Place::new(self.source, start..end))
    }

    /// Makes an error at `span`. It has no place if the span is in the prelude.
    pub fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        let place = self.place_in_game(span).unwrap_or_default();
        Diagnostic::new(message).at(&place)
    }

    pub fn parse(&self) -> Result<Module> {
        let whole = format!("{}{}", self.prelude, self.game_code);
        wgsl::parse_str(&whole).map_err(|cause| self.explain_parse_error(&cause))
    }

    /// Checks that a parsed module is valid on any GPU, with no optional capabilities.
    pub fn validate(&self, module: &Module) -> Result<()> {
        let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
        match validator.validate(module) {
            Ok(_) => Ok(()),
            Err(cause) => Err(self.explain_validation_error(&cause)),
        }
    }

    /// Fails if the game declares a buffer, a texture, an `override`, or any other global that is not private. The
    /// renderer would have nothing to put in it.
    pub fn check_no_resources(&self, module: &Module) -> Result<()> {
        let variables = &module.global_variables;
        let resource_spans = variables
            .iter()
            .filter(|(_, variable)| variable.space != AddressSpace::Private)
            .map(|(handle, _)| variables.get_span(handle));
        let override_spans = module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle));

        for span in resource_spans.chain(override_spans) {
            if let Some(place) = self.place_in_game(span) {
                let help = format!("put up to {} bytes of values in `struct Params`", limits::SHADER_PARAMS);
                return Err(Diagnostic::new("a material cannot declare resources of its own").at(&place).help(help));
            }
        }
        Ok(())
    }

    fn explain_parse_error(&self, cause: &ParseError) -> Diagnostic {
        if let Some(hook) = cause.labels().find_map(|(span, _)| self.hook_called_at(span)) {
            return wrong_signature(hook);
        }

        let label_in_game = cause.labels().find(|(span, _)| self.place_in_game(*span).is_some());
        let (span, label) = label_in_game.unwrap_or_default();
        let message = cause.message();
        let problem = self.error(span, message);

        let marked_code = self.game_code.get(problem.place.span()).unwrap_or_default();
        if let Some(help) = advice::help_for_parse_error(message, marked_code, self.game_code) {
            return problem.help(help);
        }

        // Otherwise the help is made of naga's label and notes, without those that the message already contains.
        let all_hints = std::iter::once(label).chain(cause.notes());
        let hints: Vec<&str> = all_hints.filter(|hint| !message.contains(hint)).collect();
        if hints.is_empty() {
            return problem;
        }
        problem.help(hints.join("; "))
    }

    fn explain_validation_error(&self, cause: &WithSpan<ValidationError>) -> Diagnostic {
        if let Some(hook) = cause.spans().find_map(|(span, _)| self.hook_called_at(*span)) {
            return wrong_signature(hook);
        }

        let error = cause.as_inner();
        if let ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. } = error {
            let problem = Diagnostic::new("`vertex` cannot use `texture_at`, derivatives or `discard`");
            return problem.help(format!("keep those out of `{}`", Hook::Vertex.signature()));
        }

        // naga gives a span for each level, from the function down to the expression. The narrowest says most.
        let places = cause.spans().filter_map(|(span, _)| self.place_in_game(*span));
        let narrowest = places.min_by_key(|place| place.span().len()).unwrap_or_default();
        advice::reword_validation_error(error).at(&narrowest)
    }

    /// Returns the hook that the glue calls on the line where `span` starts, if it is such a line. An error there means
    /// that the game declared the hook with the wrong signature.
    fn hook_called_at(&self, span: Span) -> Option<Hook> {
        let offset = span.to_range()?.start;
        let line_start = self.prelude.get(..offset)?.rfind('\n')? + 1;
        let line = &self.prelude[line_start..];
        Hook::ALL.into_iter().find(|hook| line.starts_with(&format!("fn rt_{}(", hook.name())))
    }
}

fn wrong_signature(hook: Hook) -> Diagnostic {
    let problem = Diagnostic::new(format!("`{}` has the wrong argument or result", hook.name()));
    problem.help(format!("declare it as `{}`", hook.signature()))
}
