//! Parents and children. Each entity's children form a doubly linked list of slots, so attaching, detaching and
//! walking a tree allocate nothing.

use super::{World, flag};
use crate::base::{Diagnostic, Entity, Result, impl_state, limits};

/// The slot of a relative that does not exist. It is past the end of every column, so `get` returns `None` for it.
const NO_SLOT: u32 = u32::MAX;

/// The slots of one entity's relatives. Children are in the order in which they were attached.
#[derive(Clone, Copy)]
pub(super) struct Links {
    parent: u32,
    first_child: u32,
    last_child: u32,
    next_sibling: u32,
    previous_sibling: u32,
}

impl_state!(Links { parent, first_child, last_child, next_sibling, previous_sibling });

impl Links {
    /// The links of an entity that has no parent and no children.
    pub(super) const ALONE: Self = Self {
        parent: NO_SLOT,
        first_child: NO_SLOT,
        last_child: NO_SLOT,
        next_sibling: NO_SLOT,
        previous_sibling: NO_SLOT,
    };

    #[inline]
    pub(super) fn has_parent(&self) -> bool {
        self.parent != NO_SLOT
    }

    /// Returns whether the entity has no parent and no children.
    #[inline]
    pub(super) fn is_alone(&self) -> bool {
        self.parent == NO_SLOT && self.first_child == NO_SLOT
    }
}

impl World {
    #[inline]
    fn follow_link(&self, slot: u32) -> Option<Entity> {
        self.handles.get(slot as usize).copied()
    }

    #[inline]
    pub fn parent(&self, entity: Entity) -> Option<Entity> {
        self.follow_link(self.links[entity.slot()].parent)
    }

    #[inline]
    fn first_child(&self, entity: Entity) -> Option<Entity> {
        self.follow_link(self.links[entity.slot()].first_child)
    }

    #[inline]
    fn next_sibling(&self, entity: Entity) -> Option<Entity> {
        self.follow_link(self.links[entity.slot()].next_sibling)
    }

    /// Iterates over the entity's parent, its grandparent, and so on up.
    #[inline]
    pub fn ancestors(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.parent(entity), |&ancestor| self.parent(ancestor))
    }

    /// Iterates over the entity's direct children, in the order in which they were attached.
    #[inline]
    pub fn children(&self, entity: Entity) -> impl Iterator<Item = Entity> {
        std::iter::successors(self.first_child(entity), |&child| self.next_sibling(child))
    }

    /// Iterates depth first over `root` and its descendants, parents before their children. Each entity comes with
    /// its depth, which is 0 for `root`.
    #[inline]
    pub fn subtree(&self, root: Entity) -> impl Iterator<Item = (Entity, usize)> {
        std::iter::successors(Some((root, 0)), move |&(entity, depth)| self.next_in_subtree(root, entity, depth))
    }

    /// Returns the entity that follows `entity` in `subtree(root)`, and its depth.
    #[inline]
    fn next_in_subtree(&self, root: Entity, mut entity: Entity, mut depth: usize) -> Option<(Entity, usize)> {
        if let Some(child) = self.first_child(entity) {
            return Some((child, depth + 1));
        }

        // Climb until some entity has a next sibling.
        while entity != root {
            if let Some(sibling) = self.next_sibling(entity) {
                return Some((sibling, depth));
            }
            entity = self.parent(entity)?;
            depth -= 1;
        }
        None
    }

    /// Returns the nearest descendant that has this name. If none has, the name is tried as a path: "arm/hand" is the
    /// nearest "hand" below the nearest "arm".
    pub fn find_below(&self, entity: Entity, name: &str) -> Option<Entity> {
        if let Some(found) = self.nearest_descendant_named(entity, name) {
            return Some(found);
        }

        let mut current = entity;
        for segment in name.split('/') {
            current = self.nearest_descendant_named(current, segment)?;
        }
        Some(current)
    }

    fn nearest_descendant_named(&self, root: Entity, name: &str) -> Option<Entity> {
        let has_name = |entity: Entity| self.name(entity).is_some_and(|own_name| own_name == name);

        // A direct child is the common case, and needs no walk of the whole tree.
        if let Some(child) = self.children(root).find(|&child| has_name(child)) {
            return Some(child);
        }

        let descendants = self.subtree(root).skip(1);
        let (nearest, _) = descendants.filter(|&(entity, _)| has_name(entity)).min_by_key(|&(_, depth)| depth)?;
        Some(nearest)
    }

    /// Gives the entity another parent, or none, while keeping its position, rotation and scale in the world.
    /// Fails, and changes nothing, if that would make a cycle or too deep a tree.
    pub fn set_parent(&mut self, entity: Entity, parent: Option<Entity>) -> Result<()> {
        if self.parent(entity) == parent {
            return Ok(());
        }
        if let Some(parent) = parent {
            self.check_can_attach(entity, parent)?;
        }

        self.convert_transform_for_parent(entity, parent);
        self.detach(entity);
        if let Some(parent) = parent {
            self.attach(entity, parent);
        }
        Ok(())
    }

    fn check_can_attach(&self, entity: Entity, parent: Entity) -> Result<()> {
        let makes_cycle = parent == entity || self.ancestors(parent).any(|ancestor| ancestor == entity);
        if makes_cycle {
            return Err(Diagnostic::new("an entity cannot be a child of itself or of its own descendant"));
        }
        let height = self.subtree(entity).map(|(_, depth)| depth).max().unwrap_or(0);
        self.check_depth(parent, height)
    }

    /// Fails if a tree that has `height` levels below its root would be too deep as a child of `parent`.
    pub(super) fn check_depth(&self, parent: Entity, height: usize) -> Result<()> {
        let root_depth = self.ancestors(parent).count() + 1;
        if root_depth + height > limits::HIERARCHY_DEPTH {
            return Err(Diagnostic::new(format!("children nest past the limit of {}", limits::HIERARCHY_DEPTH)));
        }
        Ok(())
    }

    /// Links an entity that has no parent as the last child of `parent`. Its local transform is unchanged.
    pub(super) fn attach(&mut self, entity: Entity, parent: Entity) {
        let slot = entity.slot() as u32;
        let last_child = self.links[parent.slot()].last_child;

        let links = &mut self.links[entity.slot()];
        links.parent = parent.slot() as u32;
        links.previous_sibling = last_child;

        match self.links.get_mut(last_child as usize) {
            Some(sibling) => sibling.next_sibling = slot,
            None => self.links[parent.slot()].first_child = slot,
        }
        self.links[parent.slot()].last_child = slot;

        // The entity has a collider on or below it, so physics must now be told when the parent moves too.
        if self.has_flag(entity, flag::WATCHED) {
            self.watch(parent);
        }
    }

    /// Unlinks an entity from its parent and its siblings. Its children and its local transform are unchanged.
    pub(super) fn detach(&mut self, entity: Entity) {
        let Links { parent, next_sibling, previous_sibling, .. } = self.links[entity.slot()];
        if parent == NO_SLOT {
            return;
        }

        match self.links.get_mut(previous_sibling as usize) {
            Some(sibling) => sibling.next_sibling = next_sibling,
            None => self.links[parent as usize].first_child = next_sibling,
        }
        match self.links.get_mut(next_sibling as usize) {
            Some(sibling) => sibling.previous_sibling = previous_sibling,
            None => self.links[parent as usize].last_child = previous_sibling,
        }

        let links = &mut self.links[entity.slot()];
        links.parent = NO_SLOT;
        links.next_sibling = NO_SLOT;
        links.previous_sibling = NO_SLOT;
    }
}
