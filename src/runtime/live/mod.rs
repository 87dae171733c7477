//! Brings a running game to newer files with its state kept, and says what cannot be brought.
//!
//! `reading` makes an `outline` of what a script's top level defines, and `scripts` compares the two `versions` of each.
//! `spread` and `reach` find the code that an edit affects, `holders` what a patch cannot get at, and `start` what the
//! scene's start ran and read. `entities` compares scenes and prefabs, with `merge`.

mod entities;
mod holders;
mod merge;
mod outline;
mod reach;
mod reading;
mod scripts;
mod spread;
mod start;
mod tokens;
mod versions;

use std::rc::Rc;

pub use start::SceneStart;
pub use versions::Outlines;

use super::Runtime;
use crate::base::{Problems, Result};
use crate::files;
use crate::scene::{Library, Manifest, Scene};
use crate::script::ModulePatch;

pub struct Plan {
    /// What a patch would leave as it was. Only a replay can bring that up to date.
    pub stale: Vec<String>,
    modules: Vec<ModulePatch>,
    scene: entities::ScenePatch,
}

impl Plan {
    /// For a game that has been patched already.
    pub fn only_stale(runtime: &Runtime, stale: Vec<String>) -> Self {
        let stage = runtime.stage();
        Self { stale, modules: Vec::new(), scene: entities::ScenePatch::between(&stage, &stage.library, &stage.scene) }
    }

    /// Whether scripts or their props change, and so could be rejected.
    pub fn touches_scripts(&self) -> bool {
        !self.modules.is_empty() || !self.stale.is_empty() || self.scene.touches_scripts
    }

    pub fn edited_modules(&self) -> &[ModulePatch] {
        &self.modules
    }
}

/// Changes nothing.
pub fn plan(runtime: &Runtime, library: &Rc<Library>, scene: &Rc<Scene>, outlines: &mut Outlines) -> Result<Plan> {
    let scene = entities::ScenePatch::between(&runtime.stage(), library, scene);
    let trace = || runtime.scene_start.trace(runtime);
    let (modules, mut stale) = scripts::plan(&runtime.vm, &library.files, &scene.changed_props(), outlines, trace)?;
    stale.extend(read_at_start(runtime, library, &scene, outlines));
    if scene.swaps_scripts {
        stale.push("which scripts the scene has".into());
    }
    Ok(Plan { stale, modules, scene })
}

/// What would stay old if the game took a newer scene as it is, as it does one that the overlay has saved.
pub fn stale_under(runtime: &Runtime, library: &Library, scene: &Rc<Scene>, outlines: &mut Outlines) -> Vec<String> {
    read_at_start(runtime, library, &entities::ScenePatch::between(&runtime.stage(), library, scene), outlines)
}

fn read_at_start(
    runtime: &Runtime,
    library: &Library,
    edit: &entities::ScenePatch,
    outlines: &mut Outlines,
) -> Vec<String> {
    let stage = runtime.stage();
    let init_reads = |script: &str| {
        let outline = outlines.of(&library.files.find_by_name(&files::SCRIPT, script, None).ok()?)?;
        Some(outline.members_of_own_entity_in_init())
    };
    edit.read_at_start(&stage, || runtime.scene_start.trace(runtime), init_reads)
}

/// Returns what only patching has shown to stay old.
pub fn apply(
    runtime: &Runtime,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
    plan: Plan,
) -> Result<Vec<String>, Problems> {
    let vm = &runtime.vm;
    let (kept, newest, sounds) = {
        let mut stage = vm.stage_mut();
        (stage.library, stage.manifest) = (library, manifest);
        let (settings, course) =
            ((stage.settings.clone(), stage.environment.clone()), (stage.clock.clone(), stage.next_scene.clone()));
        (
            (stage.random.clone(), stage.save.clone(), settings, course),
            stage.world.last_serial(),
            stage.output.sounds.len(),
        )
    };
    let stale = vm.patch_modules(&plan.modules)?;
    // A file's top level has run again, for its definitions only. What else it did is taken back.
    let new_props = {
        let stage = &mut *vm.stage_mut();
        (stage.random, stage.save, (stage.settings, stage.environment), (stage.clock, stage.next_scene)) = kept;
        stage.output.sounds.truncate(sounds);
        let doubled: Vec<_> = stage.world.entities().filter(|entity| stage.world.serial(*entity) > newest).collect();
        doubled.into_iter().for_each(|entity| stage.destroy(entity));
        plan.scene.apply(stage)?
    };
    vm.finish_patch(new_props)?;
    Ok(stale)
}

pub fn summary(stale: &[String]) -> String {
    match stale {
        [first, second, rest @ ..] if !rest.is_empty() => format!("{first}, {second}, and {} more", rest.len()),
        few => few.join(" and "),
    }
}
