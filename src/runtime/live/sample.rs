//! A copy of a game at one moment, as plain data, and its links to the game in play.

use rustc_hash::FxHashMap;

use super::entities::EntityPairs;
use super::matching::Matching;
use crate::frame::SoundCommand;
use crate::runtime::Runtime;
use crate::runtime::lasting_sounds::LastingSounds;
use crate::script::LoopSites;
use crate::script::graph::{Graph, Id};
use crate::stage::Stage;

/// Roughly what a stage takes, with the library and the scene that it keeps alive.
const EMPTY_STAGE_BYTES: usize = 16 << 10;
const BYTES_PER_ENTITY: usize = 2 << 10;

pub struct Sample {
    pub stage: Stage,
    pub graph: Graph,
    pub loop_sites: LoopSites,
    /// An estimate of the memory that it takes.
    pub bytes: usize,
}

impl Sample {
    pub fn of(runtime: &Runtime) -> Self {
        let stage = runtime.stage().clone();
        let graph = runtime.vm.read_graph();
        let bytes = graph.bytes() + EMPTY_STAGE_BYTES + stage.world.slot_count() * BYTES_PER_ENTITY;
        Self { stage, graph, loop_sites: runtime.vm.loop_sites(), bytes }
    }

    /// Returns the commands that it has queued and whose effect goes on.
    pub fn lasting_sounds(&self) -> Vec<SoundCommand> {
        let mut lasting = LastingSounds::default();
        for command in &self.stage.output.sounds {
            lasting.note(command);
        }
        lasting.commands().into()
    }
}

/// What the objects and the entities of a sample are in play.
#[derive(Clone, Default)]
pub struct Links {
    /// The address of each object, if play has it.
    pub objects: Vec<Option<u64>>,
    pub entities: EntityPairs,
}

impl Links {
    /// Links each object of a graph to itself, if it is one of `known`.
    pub fn own_objects(graph: &Graph, known: &FxHashMap<u64, Id>) -> Vec<Option<u64>> {
        graph.ids().map(|id| graph.address(id).filter(|address| known.contains_key(address))).collect()
    }

    /// Links the objects that a matching has paired with those of `played`, unless they have links.
    pub fn add_objects(&mut self, matching: &Matching, played: &Graph) {
        for (link, partner) in self.objects.iter_mut().zip(&matching.newer) {
            *link = link.or(partner.and_then(|id| played.address(id)));
        }
    }
}

/// Returns the objects of a graph by their addresses.
pub fn by_address(graph: &Graph) -> FxHashMap<u64, Id> {
    graph.ids().filter_map(|id| Some((graph.address(id)?, id))).collect()
}

/// Returns the object of a graph that has each address.
pub fn find_all(addresses: &[Option<u64>], objects: &FxHashMap<u64, Id>) -> Vec<Option<Id>> {
    addresses.iter().map(|address| objects.get(&(*address)?).copied()).collect()
}
