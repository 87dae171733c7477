//! Brings an edit to a prefab to the entities and pools that play has made from it.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::entities::{Portrait, oldest_first, pair_siblings};
use super::fields::{OnConflict, merge_fields};
use super::likeness::Pairing;
use crate::base::{Entity, Result};
use crate::scene::{Blueprint, Library};
use crate::stage::Stage;

/// Each entity takes a changed field only if it still has the prefab's value. `done` has the entities to leave alone.
/// Returns those whose props have changed.
pub fn follow_prefabs(stage: &mut Stage, before: &Library, done: FxHashSet<Entity>) -> Result<Vec<Entity>> {
    let after = stage.library.clone();
    // The old blueprint is held, so that its address stays its own.
    let mut versions = FxHashMap::default();
    let mut newer = |old: &Rc<Blueprint>| {
        let known = versions.entry(Rc::as_ptr(old)).or_insert_with(|| (old.clone(), newer_prefab(old, before, &after)));
        known.1.clone()
    };

    let mut following = Following { stage, done, new_props: Vec::new() };
    for entity in oldest_first(following.stage) {
        let world = &following.stage.world;
        if world.is_alive(entity)
            && !following.done.contains(&entity)
            && let Some(old) = world.origin(entity).cloned()
            && let Some(new) = newer(&old)
        {
            following.follow(entity, &old, &new)?;
        }
    }
    following.stage.world.update_pools(|old| newer(old).unwrap_or_else(|| old.clone()));
    Ok(following.new_props)
}

/// Returns the newer version of a prefab, or of a pool's fields that start from one.
fn newer_prefab(origin: &Rc<Blueprint>, before: &Library, after: &Library) -> Option<Rc<Blueprint>> {
    let name = origin.prefab.as_ref()?;
    let (old, new) = (before.prefab_named(name).ok()?, after.prefab_named(name).ok()?);
    if Rc::ptr_eq(&old, origin) {
        return Some(new);
    }
    let has_own_children = !origin.children.iter().map(Rc::as_ptr).eq(old.children.iter().map(Rc::as_ptr));
    let tree = if has_own_children { origin } else { &new };
    let fields = merge_fields(&old.fields, &new.fields, &origin.fields, OnConflict::KeepPlay);
    Some(Rc::new(Blueprint { fields, ..(**tree).clone() }))
}

struct Following<'a> {
    stage: &'a mut Stage,
    done: FxHashSet<Entity>,
    new_props: Vec<Entity>,
}

impl Following<'_> {
    fn follow(&mut self, entity: Entity, old: &Rc<Blueprint>, new: &Rc<Blueprint>) -> Result<()> {
        self.done.insert(entity);
        self.stage.world.set_origin(entity, Some(new.clone()));
        if old.fields != new.fields {
            let present = self.stage.describe(entity);
            let fields = merge_fields(&old.fields, &new.fields, &present, OnConflict::KeepPlay);
            if fields.props != present.props {
                self.new_props.push(entity);
            }
            self.stage.apply_blueprint(entity, &Blueprint { fields, ..(**new).clone() })?;
            self.stage.world.mark_teleported(entity);
        }
        if old.children.is_empty() && new.children.is_empty() {
            return Ok(());
        }

        let portrait = |child: &Rc<Blueprint>| {
            (
                child.clone(),
                Rc::new(Portrait { fields: child.fields.clone(), origin: Some(child.clone()), is_placed: true }),
            )
        };
        let mut pairing = Pairing::new(old.children.iter().map(portrait), new.children.iter().map(portrait));
        pair_siblings(&mut pairing);
        let world = &self.stage.world;
        let by_origin: FxHashMap<*const Blueprint, Entity> =
            world.children(entity).filter_map(|child| Some((Rc::as_ptr(world.origin(child)?), child))).collect();

        for ((old, _), (new, _)) in pairing.pairs {
            if let Some(child) = by_origin.get(&Rc::as_ptr(&old)) {
                self.follow(*child, &old, &new)?;
            }
        }
        for child in pairing.old.iter().filter_map(|(removed, _)| by_origin.get(&Rc::as_ptr(removed))) {
            self.stage.destroy(*child);
        }
        for (added, _) in pairing.new {
            self.stage.spawn(&added, Some(&added), Some(entity))?;
        }
        Ok(())
    }
}
