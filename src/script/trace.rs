//! What scripts ran, and what they looked at, while a scene started. `kernel/tracing.luau` listens.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use mlua::{Function, LightUserData};

use super::{LiveFunction, Vm};
use crate::base::{Entity, Result};

#[derive(Default)]
pub struct Trace {
    /// False if the start could not be followed to its end.
    pub is_whole: bool,
    pub ran: Vec<LiveFunction>,
    /// These have no statement to count, so they may have run.
    pub empty: Vec<LiveFunction>,
    /// The fields and methods used on each entity, by its `Entity::id`.
    pub members: HashMap<u64, BTreeSet<String>>,
    /// What `scene.tagged`, `scene.find` and `scene.get` were asked for.
    pub tags: BTreeSet<String>,
    pub names: BTreeSet<String>,
    pub settings: BTreeSet<String>,
}

impl Vm {
    /// Call it before any script has loaded.
    pub fn start_tracing(&self) -> Result<()> {
        self.host().counts_calls = true;
        self.call("load_tracing", ())
    }

    pub fn take_trace(&self, is_whole: bool) -> Result<Trace> {
        let (chunks, members, tags, names, settings): (BTreeMap<String, Function>, mlua::Table, _, _, _) =
            self.call("take_trace", ())?;
        let (mut ran, mut empty) = (Vec::new(), Vec::new());
        for (chunk, function) in chunks {
            let Some(source) = self.errors().chunks.get(&chunk).cloned() else { continue };
            function.coverage(|counted| {
                let most = counted.hits.iter().copied().max().unwrap_or(-1);
                if counted.depth > 0 && most != 0 {
                    (if most > 0 { &mut ran } else { &mut empty }).push(LiveFunction {
                        chunk: chunk.clone(),
                        version: chunk.clone(),
                        source: source.clone(),
                        line: counted.line_defined as usize,
                        name: counted.function.unwrap_or_default(),
                        is_waiting: false,
                    });
                }
            });
        }
        let by_id = |(handle, used): (LightUserData, _)| (Entity(handle.0 as u64).id(), used);
        Ok(Trace {
            is_whole,
            ran,
            empty,
            members: members.pairs().flatten().map(by_id).collect(),
            tags,
            names,
            settings,
        })
    }
}
