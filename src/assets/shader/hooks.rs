//! Finds the *hooks* in a game's shader, and generates the *glue* for them.
//!
//! The hooks are the functions `surface` and `vertex`, which a game's shader may define. The runtime's shader always
//! calls `rt_surface` and `rt_vertex`. The glue is WGSL that defines those two, so that each calls its hook if the game
//! has one.

use std::sync::Arc;

use super::text::Word;
use crate::base::{Diagnostic, Place, Source};

/// A function that a game's shader may define.
#[derive(Clone, Copy)]
pub(super) enum Hook {
    /// It changes the surface at each pixel, before lighting.
    Surface,
    /// It changes each vertex.
    Vertex,
}

impl Hook {
    pub const ALL: [Self; 2] = [Self::Surface, Self::Vertex];

    pub fn name(self) -> &'static str {
        match self {
            Self::Surface => "surface",
            Self::Vertex => "vertex",
        }
    }

    /// Returns how the function must be declared.
    pub fn signature(self) -> &'static str {
        match self {
            Self::Surface => "fn surface(s: Surface) -> Surface",
            Self::Vertex => "fn vertex(v: Vertex) -> Vertex",
        }
    }
}

/// Where a game's shader declares the names that the runtime looks for. The default is a shader that declares none.
#[derive(Default)]
pub(super) struct Declarations {
    surface: Option<Place>,
    vertex: Option<Place>,
    params: Option<Place>,
}

impl Declarations {
    /// Searches the words of a shader. It cannot be parsed yet, because parsing needs the glue.
    pub fn find(source: &Arc<Source>, words: &[Word]) -> Self {
        Self {
            surface: find_declaration(source, words, Hook::Surface.name()),
            vertex: find_declaration(source, words, Hook::Vertex.name()),
            params: find_declaration(source, words, "Params"),
        }
    }

    pub fn has(&self, hook: Hook) -> bool {
        self.place_of(hook).is_some()
    }

    /// Returns the WGSL that joins the runtime's shader to the game's. It binds `params`, defines the functions that
    /// the runtime calls, and declares the counter that stops the game's loops after `max_iterations` in all.
    pub fn glue(&self, max_iterations: usize) -> String {
        let params_binding = match self.params {
            Some(_) => "@group(0) @binding(1) var<uniform> params: Params;",
            None => "",
        };
        // For a missing hook the name is empty, so the function below becomes `return (given);`.
        let surface = if self.has(Hook::Surface) { Hook::Surface.name() } else { "" };
        let vertex = if self.has(Hook::Vertex) { Hook::Vertex.name() } else { "" };

        format!(
            "{params_binding}\n\
             var<private> rt_turns = {max_iterations}i;\n\
             fn rt_surface(given: Surface) -> Surface {{ return {surface}(given); }}\n\
             fn rt_vertex(given: Vertex) -> Vertex {{ return {vertex}(given); }}\n"
        )
    }

    /// Gives a place in the game's file to a problem that has none, because naga found it in the runtime's code.
    ///
    /// The runtime's code is valid alone, so a hook must be at fault. The problem is placed at the hook whose signature
    /// appears in its help text. Failing that, it is placed at the first declared hook, or else on line 1.
    pub fn place_at_hook(&self, problem: Diagnostic, source: &Arc<Source>) -> Diagnostic {
        let help = problem.help.as_deref().unwrap_or_default();
        let quoted_hook = Hook::ALL.into_iter().find(|hook| help.contains(hook.signature()));

        let mut candidates = quoted_hook.into_iter().chain(Hook::ALL);
        match candidates.find_map(|hook| self.place_of(hook)) {
            Some(place) => problem.at(place),
            None => problem.at(&Place::on_line(source, 1)),
        }
    }

    fn place_of(&self, hook: Hook) -> Option<&Place> {
        match hook {
            Hook::Surface => self.surface.as_ref(),
            Hook::Vertex => self.vertex.as_ref(),
        }
    }
}

/// Returns the place of `name` where it is declared as a function or a struct.
fn find_declaration(source: &Arc<Source>, words: &[Word], name: &str) -> Option<Place> {
    for [keyword, word] in words.array_windows() {
        if matches!(keyword.text, "fn" | "struct") && word.text == name {
            return Some(Place::new(source, word.offset..word.end()));
        }
    }
    None
}
