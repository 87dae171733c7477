//! What the start of the scene in play depended on. No script pays to record that: the first edit that needs to know
//! starts the scene again in a runtime that listens.

use std::cell::OnceCell;
use std::rc::Rc;

use crate::base::Result;
use crate::runtime::Runtime;
use crate::scene::{Blueprint, Library};
use crate::script::Trace;
use crate::stage::Stage;

pub struct SceneStart {
    /// The files that it ran under.
    library: Rc<Library>,
    trace: OnceCell<Trace>,
}

impl SceneStart {
    pub fn under(library: Rc<Library>) -> Self {
        Self { library, trace: OnceCell::new() }
    }

    /// Whether the scene has run under other files since.
    pub fn is_patched(&self, stage: &Stage) -> bool {
        !Rc::ptr_eq(&self.library, &stage.library)
    }

    pub(super) fn trace(&self, running: &Runtime) -> &Trace {
        let stage = running.stage();
        let listen = || -> Result<Trace> {
            let mut runtime =
                Runtime::new(running.platform(), self.library.clone(), stage.manifest.clone(), stage.start.clone())?;
            runtime.vm.start_tracing()?;
            let has_loaded = runtime.load(stage.start.clone()).is_ok();
            runtime.vm.take_trace(has_loaded)
        };
        self.trace.get_or_init(|| listen().unwrap_or_default())
    }
}

/// Whether an edit changes what a member of an entity gives.
pub(super) fn changes_member(old: &Blueprint, new: &Blueprint, member: &str) -> bool {
    let fields: &[&str] = match member {
        "world_position" => &["position"],
        "rotation" | "forward" | "right" | "up" => &["rotation", "look_at"],
        "alpha" => &["color"],
        // These give the running script, and its props are followed by name.
        "script" | "props" => &[],
        "velocity" => &["body"],
        "has_tag" => &["tags"],
        "children" | "find" => return old.descendants != new.descendants,
        _ => &[member],
    };
    fields.iter().any(|field| old.fields.write_entry(field) != new.fields.write_entry(field))
}
