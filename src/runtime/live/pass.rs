//! One three-way merge of a whole game: its stage, and then its heap.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Report;
use super::code::CodeMap;
use super::entities::{EntityLinks, EntityMap, EntityPairs, pair_entities};
use super::made::{Made, name_formula};
use super::matching::{Matcher, Relation};
use super::merge::{Merge, Sides};
use super::naming::name_conflicts;
use super::play_tables::PlayTables;
use super::records::Records;
use super::sample::{Links, Sample, by_address, find_all};
use super::stage::{SoundLinks, StageMerge};
use crate::base::Result;
use crate::runtime::Runtime;
use crate::script::graph::{Graph, Role};

/// What the two samples are.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    /// The scene's start. `rehearsed` has the addresses of the objects that a pass for `Spawned` will merge.
    Start { rehearsed: &'a FxHashSet<u64> },
    /// The present, in which the scripts that play has started have started again.
    Spawned,
}

pub struct Pass<'a> {
    pub subject: Subject<'a>,
    pub base: &'a Sample,
    pub theirs: &'a Sample,
    pub base_links: &'a Links,
    /// What theirs has in common with the game in play, as the very same objects and entities.
    pub their_links: &'a Links,
    /// The same for base. Both are empty for the scene's start.
    pub shared: &'a Links,
    pub code: &'a mut CodeMap,
    pub sound_links: &'a SoundLinks,
}

/// What a pass leaves for the next.
pub struct Merged {
    /// Of theirs.
    pub links: Links,
    /// The new address of each object that has been replaced, by its old one.
    pub moves: FxHashMap<u64, u64>,
}

impl Pass<'_> {
    /// `played` is the graph of the game in play, if it is still up to date. The collector must be held.
    pub fn run(self, runtime: &Runtime, played: Option<Graph>, report: &mut Report) -> Result<Merged> {
        let (base, theirs) = (self.base, self.theirs);
        let is_start = matches!(self.subject, Subject::Start { .. });
        let mut pairs: EntityPairs = self.shared.entities.clone();
        pairs.retain(|entity, _| self.their_links.entities.contains_key(entity));
        pair_entities(&base.stage, &theirs.stage, &mut pairs);
        let entities = EntityMap::new(pairs, &base.stage, &theirs.stage);

        let module = |sample: &Sample, key| sample.graph.get(Graph::ROOT, key).id();
        let moved: Vec<_> = self
            .code
            .moved_modules
            .iter()
            .filter_map(|(old, new)| module(base, old).zip(module(theirs, new)))
            .collect();
        let mut matcher = Matcher::new(&base.graph, &theirs.graph, Relation::Edited, &entities, self.code);
        for (old, new) in moved.into_iter().chain([(Graph::ROOT, Graph::ROOT)]) {
            matcher.pair(old, new);
        }
        Self::pair_own_objects(self.shared, self.their_links, &mut matcher);
        let matching = matcher.run();
        drop(matcher);

        let mut entity_links = EntityLinks {
            base: self.base_links.entities.clone(),
            theirs: self.their_links.entities.clone(),
            loop_sites: runtime.vm.add_loop_sites(&theirs.loop_sites),
        };
        let has_ended_any = Self::merge_stage(is_start, [base, theirs], runtime, &entities, &mut entity_links, report)?;
        if has_ended_any {
            report.settle(runtime)?;
        }
        let mut ours = played.filter(|_| !has_ended_any).unwrap_or_else(|| runtime.vm.read_graph());
        let objects = by_address(&ours);

        let sides = Sides {
            base: &base.graph,
            theirs: &theirs.graph,
            matching: &matching,
            entities: &entities,
            code: self.code,
            entity_links: &entity_links,
        };
        let mut their_objects = find_all(&self.their_links.objects, &objects);
        their_objects.resize(theirs.graph.ids().len(), None);
        let mut merge = Merge::new(sides, &mut ours, find_all(&self.base_links.objects, &objects), their_objects);
        merge.follow_rebuilt_tables();
        merge.adopt_played_tables();
        let templates = if is_start { merge.templates() } else { Vec::new() };
        report.old_parts.extend(merge.name_old_groups());
        merge.merge_objects();
        merge.update_other_closures();
        merge.fill_imports();
        let earlier_frames = merge.update_threads();
        let merged_waits = merge.merge_waits();
        merge.fill_imports();
        merge.follow_moved_values();
        merge.finish_renames();
        merge.apply_renames();
        report.old_parts.extend(merge.withdraw_objects());
        let (mut retimed, mut formulas) = (Vec::new(), Vec::new());
        if let Subject::Start { rehearsed } = self.subject {
            let mut made = Made::new(&mut merge, rehearsed);
            let copy_edits = made.merge.edits_of_copies(&templates, &made.made_in_play(Role::Plain));
            PlayTables::new(&mut made).update();
            report.old_parts.extend(made.old_parts());
            report.old_parts.extend(made.update_arguments(&earlier_frames, &merged_waits));
            retimed = made.update_timers();
            report.old_parts.extend(made.update_callback_records());
            formulas = made.formulas.all;
            merge.update_copies(copy_edits);
        }
        let changes = {
            let stage = &mut *runtime.stage_mut();
            let mut records = Records::new(&mut merge, &theirs.stage, stage);
            let changes = records.merge(self.sound_links, retimed, &formulas)?;
            if is_start {
                report.old_parts.append(&mut records.finished_work);
            }
            changes
        };
        report.old_parts.extend(name_conflicts(&theirs.graph, &merge.conflicts));
        let their_objects = merge.their_links;

        runtime.vm.write_graph(&mut ours, &changes)?;
        report.go_on_after(runtime.vm.finish_edit(), runtime)?;
        if !formulas.is_empty() {
            let failures = formulas.iter().zip(runtime.vm.compute_fields()?);
            report.old_parts.extend(failures.filter_map(|(formula, count)| name_formula(formula, count)));
        }
        runtime.vm.mark(&ours, their_objects.iter().flatten().copied().filter(|_| is_start));
        let moved =
            objects.into_iter().filter_map(|(old, id)| Some((old, ours.address(id).filter(|new| *new != old)?)));
        let objects = their_objects.into_iter().map(|id| ours.address(id?)).collect();
        Ok(Merged { links: Links { objects, entities: entity_links.theirs }, moves: moved.collect() })
    }

    /// Pairs the objects that both samples have from the game in play.
    fn pair_own_objects(base: &Links, theirs: &Links, matcher: &mut Matcher) {
        let linked = theirs.objects.iter().enumerate();
        let mut in_theirs: FxHashMap<u64, usize> = linked.filter_map(|(id, address)| Some(((*address)?, id))).collect();
        for (id, address) in base.objects.iter().enumerate().filter(|(_, address)| address.is_some()) {
            match address.and_then(|address| in_theirs.remove(&address)) {
                Some(theirs) => matcher.pair(id, theirs),
                None => matcher.leave_old_single(id),
            }
        }
        for theirs in in_theirs.into_values() {
            matcher.leave_new_single(theirs);
        }
    }

    /// Returns whether any script has to end.
    fn merge_stage(
        is_start: bool,
        [base, theirs]: [&Sample; 2],
        runtime: &Runtime,
        entities: &EntityMap,
        links: &mut EntityLinks,
        report: &mut Report,
    ) -> Result<bool> {
        let ours = &mut *runtime.stage_mut();
        let count = ours.world.count();
        let Report { old_parts, new_props, .. } = report;
        let mut merge =
            StageMerge { base: &base.stage, theirs: &theirs.stage, ours, entities, links, old_parts, new_props };
        merge.merge_entities()?;
        merge.merge_settings()?;
        if is_start {
            merge.adopt_scene();
        }
        Ok(!ours.ending.is_empty() || ours.world.count() < count)
    }
}
