//! Loads a game's WGSL material, and checks it with no GPU.
//!
//! A game's file is not a whole shader. It defines one or two *hooks*, the functions `surface` and `vertex`, and
//! perhaps a `struct Params`. The whole shader is the runtime's mesh shader, then generated *glue* that calls the
//! hooks, then the game's code.
//!
//! A stranger's shader must not hang the compiler or the GPU. So `text_checks` and `expansion` bound its text before
//! naga parses it, and `cost` bounds the work that it does when it runs.

mod advice;
mod cost;
mod expansion;
mod hooks;
mod params;
mod text;
mod text_checks;
mod validation;

use std::sync::Arc;

use hooks::{Declarations, Hook};
use params::Params;
pub use params::{PackedParams, Packing};
use validation::CombinedSource;

use super::loader::{Asset, Loader};
use crate::base::{Diagnostic, Result, Source};
use crate::data::Entry;
use crate::files::Bytes;

/// The runtime's own mesh shader.
const RUNTIME_CODE: &str = concat!(
    include_str!("../../../shaders/runtime/contract.wgsl"),
    include_str!("../../../shaders/runtime/light.wgsl"),
    include_str!("../../../shaders/runtime/mesh.wgsl"),
);

/// The loop budget of a shader that has no loops, or that is only validated and never run.
const NO_LOOP_ITERATIONS: usize = 0;
/// The empty set of feature bits. See [`mesh_shader`].
const NO_FEATURES: u32 = 0;

/// A game's shader that has passed every check.
pub struct Shader {
    /// The game's file, as it was written.
    pub source: Arc<Source>,
    /// Whether it has a `vertex` hook, in which case a mesh may be drawn outside its bounds.
    pub moves_vertices: bool,
    /// The glue, then the game's code with its loops guarded.
    code: String,
    params: Params,
}

/// Returns the WGSL of a whole mesh shader, with a game's hooks or with none. `features` is a set of the bits that
/// `contract.wgsl` names.
pub fn mesh_shader(game: Option<&Shader>, features: u32) -> String {
    match game {
        Some(shader) => prepend_runtime(&shader.code, features),
        None => prepend_runtime(&Declarations::default().glue(NO_LOOP_ITERATIONS), features),
    }
}

fn prepend_runtime(code: &str, features: u32) -> String {
    format!("const RT_FEATURES = {features}u;\n{RUNTIME_CODE}{code}")
}

impl Shader {
    /// Lays out a material's `params` as the shader's `struct Params`.
    pub fn pack(&self, entries: &[Entry]) -> Packing {
        self.params.pack(entries, &self.source.path)
    }

    /// Runs every check on a game's file, and prepares its code for [`mesh_shader`].
    fn compile(source: Arc<Source>) -> Result<Self> {
        let code = text::blank_comments(&source.text);
        let words = text::words(&code);
        text_checks::check(&source, &code, &words)?;
        expansion::check(&source, &code)?;

        // Neither the features nor the number of loop iterations affects whether the shader is valid.
        let declarations = Declarations::find(&source, &words);
        let prelude = prepend_runtime(&declarations.glue(NO_LOOP_ITERATIONS), NO_FEATURES);
        let combined = CombinedSource { prelude: &prelude, game_code: &code, source: &source };
        let at_hook = |problem| declarations.place_at_hook(problem, &source);

        let module = combined.parse().map_err(at_hook)?;
        let params = Params::from_module(&module, &combined)?;
        combined.check_no_resources(&module)?;
        combined.validate(&module).map_err(at_hook)?;
        if !declarations.has(Hook::Surface) && !declarations.has(Hook::Vertex) {
            let help = format!("add `{} {{ return s; }}`", Hook::Surface.signature());
            return Err(at_hook(Diagnostic::new("this shader has no `surface` or `vertex` function").help(help)));
        }

        let max_iterations = cost::check_and_budget_loops(&module, &combined)?;
        let glue = declarations.glue(max_iterations);
        let guarded_code = cost::guard_loops(&code, &words);
        Ok(Self { source, moves_vertices: declarations.has(Hook::Vertex), code: glue + &guarded_code, params })
    }
}

impl Asset for Shader {
    const NOUN: &str = "shader";

    fn load(loader: &mut Loader, _: Bytes) -> Result<Self> {
        // The file is read again as text, so that errors can point at its lines.
        let source = loader.files().text(loader.path)?;
        Self::compile(source)
    }
}
