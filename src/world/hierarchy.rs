use super::{World, flag};
use crate::base::{Diagnostic, Entity, Result, limits};

const NONE: u32 = u32::MAX;

/// Slots of an entity's relatives. Children are in the order in which they were attached.
#[derive(Clone, Copy)]
pub(super) struct Links {
    parent: u32,
    first_child: u32,
    last_child: u32,
    next: u32,
    previous: u32,
}

impl Links {
    pub(super) const ALONE: Self =
        Self { parent: NONE, first_child: NONE, last_child: NONE, next: NONE, previous: NONE };

    #[inline]
    pub(super) fn has_parent(&self) -> bool {
        self.parent != NONE
    }

    #[inline]
    pub(super) fn is_alone(&self) -> bool {
        self.parent == NONE && self.first_child == NONE
    }
}

impl World {
    #[inline]
    fn linked(&self, slot: u32) -> Option<Entity> {
        self.handles.get(slot as usize).copied()
    }

    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.linked(self.links[entity.slot()].parent)
    }

    /// From the parent up.
    #[inline]
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    #[inline]
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        let first = self.linked(self.links[entity.slot()].first_child);
        std::iter::successors(first, |child| self.linked(self.links[child.slot()].next))
    }

    /// `root` and all below it, parents first, each with its depth under `root`.
    #[inline]
    pub fn subtree(&self, root: Entity) -> impl Iterator<Item = (Entity, usize)> {
        std::iter::successors(Some((root, 0)), move |&(mut entity, mut depth)| {
            if let Some(child) = self.linked(self.links[entity.slot()].first_child) {
                return Some((child, depth + 1));
            }
            while entity != root {
                if let Some(next) = self.linked(self.links[entity.slot()].next) {
                    return Some((next, depth));
                }
                (entity, depth) = (self.parent(entity)?, depth - 1);
            }
            None
        })
    }

    /// The nearest descendant with a name. A path such as "arm/hand" goes down step by step.
    pub fn find_below(&self, entity: Entity, name: &str) -> Option<Entity> {
        let nearest = |from: Entity, name: &str| {
            let is_named = |entity: Entity| self.name(entity).is_some_and(|own| own == name);
            let deeper =
                || self.subtree(from).skip(1).filter(|(entity, _)| is_named(*entity)).min_by_key(|(_, depth)| *depth);
            self.children(from).find(|child| is_named(*child)).or_else(|| Some(deeper()?.0))
        };
        nearest(entity, name).or_else(|| name.split('/').try_fold(entity, nearest))
    }

    /// Keeps its position, rotation and scale in the world.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<()> {
        if self.parent(entity) == parent {
            return Ok(());
        }
        if let Some(parent) = parent {
            if parent == entity || self.ancestors(parent).any(|ancestor| ancestor == entity) {
                return Err(Diagnostic::new("an entity cannot be a child of itself or of its own descendant"));
            }
            self.check_depth(parent, self.subtree(entity).map(|(_, depth)| depth).max().unwrap_or(0))?;
        }
        self.rebase(entity, parent);
        self.detach(entity);
        if let Some(parent) = parent {
            self.attach(entity, parent);
        }
        Ok(())
    }

    /// Refuses to hang a tree with `height` levels below its root from `parent`, if that is too deep.
    pub(super) fn check_depth(&self, parent: Entity, height: usize) -> Result<()> {
        if self.ancestors(parent).count() + 1 + height > limits::HIERARCHY_DEPTH {
            return Err(Diagnostic::new(format!("children nest past the limit of {}", limits::HIERARCHY_DEPTH)));
        }
        Ok(())
    }

    pub(super) fn attach(&mut self, entity: Entity, parent: Entity) {
        let (slot, last) = (entity.slot() as u32, self.links[parent.slot()].last_child);
        (self.links[entity.slot()].parent, self.links[entity.slot()].previous) = (parent.slot() as u32, last);
        match self.links.get_mut(last as usize) {
            Some(last) => last.next = slot,
            None => self.links[parent.slot()].first_child = slot,
        }
        self.links[parent.slot()].last_child = slot;
        if self.flags[entity.slot()] & flag::WATCHED != 0 {
            self.watch(parent);
        }
    }

    pub(super) fn detach(&mut self, entity: Entity) {
        let Links { parent, next, previous, .. } = self.links[entity.slot()];
        if parent == NONE {
            return;
        }
        match self.links.get_mut(previous as usize) {
            Some(sibling) => sibling.next = next,
            None => self.links[parent as usize].first_child = next,
        }
        match self.links.get_mut(next as usize) {
            Some(sibling) => sibling.previous = previous,
            None => self.links[parent as usize].last_child = previous,
        }
        let links = &mut self.links[entity.slot()];
        (links.parent, links.next, links.previous) = (NONE, NONE, NONE);
    }

    /// Has physics hear when it or an ancestor moves.
    pub(super) fn watch(&mut self, entity: Entity) {
        let mut next = Some(entity);
        while let Some(entity) = next.filter(|entity| self.flags[entity.slot()] & flag::WATCHED == 0) {
            self.flags[entity.slot()] |= flag::WATCHED;
            next = self.parent(entity);
        }
    }
}
