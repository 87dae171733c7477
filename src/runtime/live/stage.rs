//! The three-way merge of what lies outside Luau's heap: entities, settings and lasting sounds.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entities::{EntityLinks, EntityMap, oldest_first, placed_entities};
use super::fields::{OnConflict, changed_names, merge, merge_fields};
use super::likeness::Pairing;
use crate::base::{Entity, Result};
use crate::data::{Field, Node, Reader};
use crate::frame::{SoundCommand, SoundId};
use crate::scene::{Blueprint, Fields};
use crate::stage::Stage;

pub struct StageMerge<'a> {
    pub base: &'a Stage,
    pub theirs: &'a Stage,
    pub ours: &'a mut Stage,
    pub entities: &'a EntityMap,
    pub links: &'a mut EntityLinks,
    /// What stays old.
    pub old_parts: &'a mut Vec<String>,
    /// The entities in play whose props the edit has changed.
    pub new_props: &'a mut Vec<Option<Entity>>,
}

impl StageMerge<'_> {
    /// Adds, changes and destroys entities. It starts no script, and ends only those of the entities that it destroys.
    pub fn merge_entities(&mut self) -> Result<()> {
        let base_entities = oldest_first(self.base);
        for entity in &base_entities {
            if let (Some(theirs), Some(ours)) = (self.entities.pairs.get(entity), self.links.base.get(entity)) {
                self.links.theirs.entry(*theirs).or_insert(*ours);
            }
        }
        let (starting, ending) = (self.ours.starting.clone(), self.ours.ending.clone());
        self.add_entities()?;
        let placed = placed_entities(self.theirs);
        for base in &base_entities {
            let ours = self.links.of_base(*base);
            if let Some(theirs) = self.entities.pairs.get(base).filter(|_| self.ours.world.is_alive(ours)) {
                let on_conflict = if placed.contains(theirs) { OnConflict::TakeEdit } else { OnConflict::KeepPlay };
                self.merge_entity([*base, *theirs, ours], on_conflict)?;
            }
        }
        (self.ours.starting, self.ours.ending) = (starting, ending);

        for removed in base_entities.into_iter().filter(|entity| !self.entities.pairs.contains_key(entity)) {
            self.ours.destroy(self.links.of_base(removed));
        }
        self.ours.ensure_camera()?;
        Ok(())
    }

    fn add_entities(&mut self) -> Result<()> {
        let old: FxHashSet<Entity> = self.entities.pairs.values().copied().collect();
        let roots = oldest_first(self.theirs).into_iter().filter(|entity| self.theirs.world.parent(*entity).is_none());
        for (entity, _) in roots.flat_map(|root| self.theirs.world.subtree(root)) {
            let is_new = !old.contains(&entity) && !self.links.theirs.contains_key(&entity);
            let parent = self.theirs.world.parent(entity).map(|parent| self.links.of_theirs(parent));
            if !is_new
                || self.theirs.is_fallback_camera(entity)
                || parent.is_some_and(|parent| !self.ours.world.is_alive(parent))
            {
                continue;
            }
            let blueprint = self.blueprint(entity, self.theirs.describe(entity));
            let ours = self.ours.spawn(&blueprint, self.theirs.world.origin(entity), parent)?;
            self.links.theirs.insert(entity, ours);
        }
        Ok(())
    }

    /// Returns a blueprint with these fields, whose messages point at where an entity of theirs is written.
    fn blueprint(&self, theirs: Entity, fields: Fields) -> Blueprint {
        let mut blueprint = Blueprint { fields, ..Blueprint::default() };
        if let Some(attached) = self.theirs.scripts.get(theirs.slot()) {
            blueprint.places = vec![attached.place.clone()];
            blueprint.script_place = attached.script_place.clone();
        }
        blueprint
    }

    fn merge_entity(&mut self, [base, theirs, ours]: [Entity; 3], on_conflict: OnConflict) -> Result<()> {
        let (before, after) = (self.base.describe(base), self.theirs.describe(theirs));
        // Moving to another parent keeps the place in the world, and the new local fields must replace that.
        let present = self.ours.describe(ours);
        let old_parent = self.base.world.parent(base).map(|parent| self.entities.of_old(parent));
        let new_parent = self.theirs.world.parent(theirs);
        let parent = new_parent.map(|parent| self.links.of_theirs(parent));
        let is_moved = old_parent != new_parent && parent.is_none_or(|parent| self.ours.world.is_alive(parent));
        if is_moved {
            self.ours.world.set_parent(ours, parent)?;
        }
        if before == after && !is_moved {
            return Ok(());
        }

        let merged = merge_fields(&before, &after, &present, on_conflict);
        let overwritten = merge_fields(&before, &after, &present, OnConflict::TakeEdit);
        let [kept, taken] = [&merged, &overwritten].map(|fields| Node::from(fields.write()));
        for name in changed_names(kept.entries()?, taken.entries()?) {
            self.old_parts
                .push(format!("the `{name}` of the entity `{}`, which play has changed too", self.ours.label(ours)));
        }
        if before.props != after.props {
            self.new_props.push(Some(ours));
        }
        if merged != present || is_moved {
            self.ours.apply_blueprint(ours, &self.blueprint(theirs, merged))?;
        }
        if (before.position, before.rotation) != (after.position, after.rotation) {
            self.ours.world.mark_teleported(ours);
        }
        Ok(())
    }

    /// Changes the settings that the edit has changed, and leaves the others as play has set them.
    pub fn merge_settings(&mut self) -> Result<()> {
        if self.base.clock.scale != self.theirs.clock.scale {
            self.ours.clock.scale = self.theirs.clock.scale;
        }
        if self.base.output.pointer_locked != self.theirs.output.pointer_locked {
            self.ours.output.pointer_locked = self.theirs.output.pointer_locked;
        }
        if self.base.next_scene.is_none() && self.theirs.next_scene.is_some() {
            self.ours.next_scene.clone_from(&self.theirs.next_scene);
        }

        let [before, after, present] =
            [self.base, self.theirs, &*self.ours].map(|stage| stage.settings.write_with(&stage.environment));
        if before != after {
            let merged = Node::from(merge(&before, &after, &present, OnConflict::TakeEdit));
            self.ours.settings = Default::default();
            self.ours.environment = Default::default();
            for entry in merged.entries()? {
                self.ours.settings.read_with(&mut self.ours.environment, entry, &mut Reader::default(), &[]);
            }
        }
        Ok(())
    }

    /// Makes the scene of theirs the one in play, and has each entity follow its entry there from now on.
    pub fn adopt_scene(&mut self) {
        if self.base.props() != self.theirs.props() {
            self.new_props.push(None);
        }
        self.ours.scene = Rc::clone(&self.theirs.scene);
        self.ours.roots = self.theirs.roots.iter().map(|root| self.links.of_theirs(*root)).collect();
        for (theirs, ours) in &self.links.theirs {
            if self.ours.world.is_alive(*ours) {
                self.ours.world.set_origin(*ours, self.theirs.world.origin(*theirs).cloned());
            }
        }
    }
}

/// The id in play of each sound of a scene's start.
pub type SoundLinks = FxHashMap<SoundId, SoundId>;

/// Stops the music and the loops that the edit has removed, and starts those that it has added. `playing` is what can
/// be heard in play. Returns the links for theirs.
pub fn merge_sounds(
    [base, theirs, playing]: [&[SoundCommand]; 3],
    base_links: &SoundLinks,
    ours: &mut Stage,
) -> SoundLinks {
    let mut pairing = Pairing::new(base, theirs);
    let kind = |command: &&SoundCommand| Some(std::mem::discriminant(*command));
    pairing.by_key(kind, |old, new| old.with_id(0) == new.with_id(0));
    let unchanged_count = pairing.pairs.len();
    pairing.by_key(kind, |_, _| true);

    let id_in_play = |command: &SoundCommand| command.id().map_or(0, |id| base_links.get(&id).copied().unwrap_or(id));
    let mut links = SoundLinks::default();
    for (index, (old, new)) in pairing.pairs.into_iter().enumerate() {
        let id = id_in_play(old);
        links.extend(new.id().map(|theirs| (theirs, id)));
        if index >= unchanged_count && playing.contains(&old.with_id(id)) {
            if matches!(old, SoundCommand::Play { .. }) {
                ours.output.sound(SoundCommand::Stop(id));
            }
            ours.output.sound(new.with_id(id));
        }
    }
    for removed in pairing.old.into_iter().filter(|command| command.id().is_some()) {
        ours.output.sound(SoundCommand::Stop(id_in_play(removed)));
    }
    for added in pairing.new {
        let id = ours.output.next_sound_id();
        links.extend(added.id().map(|theirs| (theirs, id)));
        ours.output.sound(added.with_id(id));
    }
    links
}
