//! Brings a running game to newer files with its state kept, and says what cannot be brought.

use std::rc::Rc;

use super::Runtime;
use crate::base::{Problems, Result};
use crate::scene::{Library, Manifest, Scene};

#[derive(Default)]
pub struct Outlines {}
pub struct Plan {
    pub stale: Vec<String>,
}
impl Plan {
    pub fn touches_scripts(&self) -> bool {
        true
    }
    pub fn edited_chunks(&self) -> impl Iterator<Item = &str> {
        std::iter::empty()
    }
    pub fn summary(&self) -> String {
        self.stale.join(", ")
    }
}
pub fn plan(_: &Runtime, _: &Rc<Library>, _: &Rc<Scene>, _: &mut Outlines) -> Result<Plan> {
    Ok(Plan { stale: vec!["the scene".into()] })
}
pub fn apply(runtime: &Runtime, library: Rc<Library>, manifest: Rc<Manifest>, _: Plan) -> Result<(), Problems> {
    let mut stage = runtime.stage_mut();
    (stage.library, stage.manifest) = (library, manifest);
    Ok(())
}
