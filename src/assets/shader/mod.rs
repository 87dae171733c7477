//! A game's WGSL material, checked with no GPU against the runtime's own mesh shader.

mod advice;
mod bounds;
mod expansion;
mod params;

use std::sync::Arc;

use naga::valid::{Capabilities, EntryPointError, ValidationError, ValidationFlags, Validator};
use naga::{AddressSpace, Module, Span};
pub use params::PackedParams;
use params::Params;

use super::cache::{Asset, Loader};
use crate::base::{Diagnostic, Place, Result, Source, limits};
use crate::data::Entry;
use crate::files::Bytes;

const RUNTIME: &str = concat!(
    include_str!("../../../shaders/runtime/contract.wgsl"),
    include_str!("../../../shaders/runtime/light.wgsl"),
    include_str!("../../../shaders/runtime/mesh.wgsl"),
);

/// Each function that a game may define, and how it is declared.
const HOOKS: [(&str, &str); 2] =
    [("surface", "fn surface(s: Surface) -> Surface"), ("vertex", "fn vertex(v: Vertex) -> Vertex")];

pub struct Shader {
    pub source: Arc<Source>,
    /// It has a vertex function, so its meshes may leave their bounds.
    pub moves_vertices: bool,
    /// The game's code with its loops bounded, and what the runtime adds to it.
    code: String,
    params: Params,
}

/// The whole mesh shader. `features` are the bits that `contract.wgsl` names.
pub fn mesh_shader(game: Option<&Shader>, features: u32) -> String {
    let code = game.map_or_else(|| glue(|_| false, 0), |shader| shader.code.clone());
    format!("const RT_FEATURES = {features}u;\n{RUNTIME}{code}")
}

/// Joins the runtime's shader to whatever the game `defines`.
fn glue(defines: impl Fn(&str) -> bool, turns: usize) -> String {
    let call = |name| if defines(name) { name } else { "" };
    let params = if defines("Params") { "@group(0) @binding(1) var<uniform> params: Params;" } else { "" };
    format!(
        "{params}\nvar<private> rt_turns = {turns}i;\n\
         fn rt_surface(given: Surface) -> Surface {{ return {}(given); }}\n\
         fn rt_vertex(given: Vertex) -> Vertex {{ return {}(given); }}\n",
        call("surface"),
        call("vertex"),
    )
}

impl Shader {
    /// The bytes of `Params`, and the first entry that did not fit. Such an entry keeps its default.
    pub fn pack(&self, entries: &[Entry]) -> (PackedParams, Result<()>) {
        self.params.pack(entries, &self.source.path)
    }

    fn compile(source: Arc<Source>) -> Result<Self> {
        let text = bounds::without_comments(&source.text);
        let words = bounds::words(&text);
        bounds::check_text(&source, &text, &words)?;
        expansion::check(&source, &text)?;
        let declared = |name: &str| {
            let pair = words.windows(2).find(|pair| matches!(pair[0].1, "fn" | "struct") && pair[1].1 == name)?;
            Some(Place::new(&source, pair[1].0..pair[1].0 + name.len()))
        };
        let glue = |turns| glue(|name| declared(name).is_some(), turns);
        let before = format!("const RT_FEATURES = 0u;\n{RUNTIME}{}", glue(0));
        let game = GameText { source: &source, before: &before };
        // What goes wrong in the runtime's part is the fault of the function that it calls.
        let at_hook = |problem: Diagnostic| {
            let hook = HOOKS.iter().find(|(_, form)| problem.help.as_ref().is_some_and(|help| help.contains(form)));
            let place = hook.into_iter().chain(&HOOKS).find_map(|(name, _)| declared(name));
            problem.at(&place.unwrap_or_else(|| Place::on_line(&source, 1)))
        };
        let module = game.parse(&text).map_err(at_hook)?;
        let params = Params::of(&module, &game)?;
        game.check_globals(&module)?;
        game.validate(&module).map_err(at_hook)?;
        if HOOKS.iter().all(|(name, _)| declared(name).is_none()) {
            let problem = Diagnostic::new("this shader has no `surface` or `vertex` function");
            return Err(at_hook(problem.help(format!("add `{} {{ return s; }}`", HOOKS[0].1))));
        }
        let code = glue(bounds::turns(&module, &game)?) + &bounds::guard_loops(&text, &words);
        Ok(Self { moves_vertices: declared("vertex").is_some(), code, params, source: source.clone() })
    }
}

impl Asset for Shader {
    const NOUN: &str = "shader";

    fn load(loader: &mut Loader, _: Bytes) -> Result<Self> {
        Self::compile(loader.files().text(loader.path)?)
    }
}

/// Where the game's file lies in the text that naga sees.
struct GameText<'a> {
    source: &'a Arc<Source>,
    /// The runtime's part.
    before: &'a str,
}

impl GameText<'_> {
    /// None for a part of the runtime's own.
    fn place(&self, span: Span) -> Option<Place> {
        let (range, start) = (span.to_range()?, self.before.len());
        Some(Place::new(self.source, range.start.checked_sub(start)?..range.end - start))
    }

    /// The problem of a function that is not declared as the runtime calls it, if the span lies in that call.
    fn misfit(&self, span: Span) -> Option<Diagnostic> {
        let at = span.to_range()?.start;
        let line = &self.before[self.before.get(..at)?.rfind('\n')? + 1..];
        let (name, form) = HOOKS.iter().find(|(name, _)| line.starts_with(&format!("fn rt_{name}(")))?;
        Some(
            Diagnostic::new(format!("`{name}` has the wrong argument or result"))
                .help(format!("declare it as `{form}`")),
        )
    }

    fn error(&self, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(&self.place(span).unwrap_or_default())
    }

    fn parse(&self, text: &str) -> Result<Module> {
        naga::front::wgsl::parse_str(&format!("{}{text}", self.before)).map_err(|cause| {
            if let Some(misfit) = cause.labels().find_map(|(span, _)| self.misfit(span)) {
                return misfit;
            }
            let label = cause.labels().find(|(span, _)| self.place(*span).is_some());
            let (span, label) = label.unwrap_or_default();
            let hints = [label].into_iter().chain(cause.notes()).filter(|hint| !cause.message().contains(hint));
            let hints = hints.collect::<Vec<_>>().join("; ");
            let mut problem = self.error(span, cause.message());
            let marked = text.get(problem.place.span()).unwrap_or_default();
            problem.help = advice::for_name(cause.message(), marked, text).or((!hints.is_empty()).then_some(hints));
            problem
        })
    }

    fn validate(&self, module: &Module) -> Result<()> {
        let Err(cause) = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(module) else {
            return Ok(());
        };
        if let Some(misfit) = cause.spans().find_map(|(span, _)| self.misfit(*span)) {
            return Err(misfit);
        }
        if let ValidationError::EntryPoint { source: EntryPointError::ForbiddenStageOperations, .. } = cause.as_inner()
        {
            let problem = Diagnostic::new("`vertex` cannot use `texture_at`, derivatives or `discard`");
            return Err(problem.help(format!("keep those out of `{}`", HOOKS[1].1)));
        }
        let narrowest = cause.spans().filter_map(|(span, _)| self.place(*span)).min_by_key(|place| place.span().len());
        Err(advice::for_invalid(cause.as_inner()).at(&narrowest.unwrap_or_default()))
    }

    fn check_globals(&self, module: &Module) -> Result<()> {
        let variables = module.global_variables.iter().filter(|(_, variable)| variable.space != AddressSpace::Private);
        let variables = variables.map(|(handle, _)| module.global_variables.get_span(handle));
        let overrides = module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle));
        let Some(place) = variables.chain(overrides).find_map(|span| self.place(span)) else { return Ok(()) };
        let help = format!("put up to {} bytes of values in `struct Params`", limits::SHADER_PARAMS);
        Err(Diagnostic::new("a material cannot declare resources of its own").at(&place).help(help))
    }
}
