//! The set of trigger and solid pairs that overlap, which `triggers` keeps from one step to the next.
//!
//! It is stored as adjacency lists, with one list for each proxy (physics' record of a collider). So one proxy's
//! overlaps are quick to list, and removing an overlap takes constant time.

use smallvec::SmallVec;

use super::proxy::ProxyId;
use crate::base::impl_state;

/// A trigger and a solid that overlap. Either may have changed its kind since the overlap began.
#[derive(Clone, Copy)]
pub struct Pair {
    pub trigger: ProxyId,
    pub solid: ProxyId,
}

/// An entry in one proxy's list. Each overlap has two: one in the trigger's list, and its twin in the solid's.
#[derive(Clone, Copy)]
struct Link {
    other: ProxyId,
    /// The index of the twin in the list of `other`.
    twin_index: u32,
    /// Whether the owner of this list is the pair's trigger, and not its solid.
    is_owner_trigger: bool,
}

impl_state!(Link { other, twin_index, is_owner_trigger });

#[derive(Clone, Default)]
pub struct OverlapGraph {
    /// The list of each proxy, indexed by its id.
    links: Vec<SmallVec<[Link; 3]>>,
    pair_count: usize,
}

impl_state!(OverlapGraph { links, pair_count });

impl OverlapGraph {
    /// Makes room for proxies with ids below `proxy_count`.
    pub fn resize(&mut self, proxy_count: usize) {
        self.links.resize_with(proxy_count, SmallVec::new);
    }

    /// Returns how many overlaps there are in all.
    #[inline]
    pub fn pair_count(&self) -> usize {
        self.pair_count
    }

    /// Returns how many overlaps a proxy has. One that is newer than the last `resize` has none.
    #[inline]
    pub fn count_of(&self, id: ProxyId) -> usize {
        self.links.get(id as usize).map_or(0, SmallVec::len)
    }

    /// Returns the overlap at `index` in a proxy's list.
    #[inline]
    pub fn get(&self, id: ProxyId, index: usize) -> Pair {
        let link = self.links[id as usize][index];
        if link.is_owner_trigger {
            Pair { trigger: id, solid: link.other }
        } else {
            Pair { trigger: link.other, solid: id }
        }
    }

    /// Adds an overlap that is not yet in the graph.
    pub fn insert(&mut self, Pair { trigger, solid }: Pair) {
        let index_in_trigger = self.count_of(trigger) as u32;
        let index_in_solid = self.count_of(solid) as u32;
        self.links[trigger as usize].push(Link { other: solid, twin_index: index_in_solid, is_owner_trigger: true });
        self.links[solid as usize].push(Link { other: trigger, twin_index: index_in_trigger, is_owner_trigger: false });
        self.pair_count += 1;
    }

    /// Removes the overlap at `index` in a proxy's list. The last of the list takes its place, so a loop that removes
    /// must run backward.
    pub fn remove(&mut self, id: ProxyId, index: usize) {
        let link = self.links[id as usize][index];
        self.remove_link(id, index);
        self.remove_link(link.other, link.twin_index as usize);
        self.pair_count -= 1;
    }

    /// Removes one link. The list's last link moves into the gap, so the `twin_index` that points to it is updated.
    fn remove_link(&mut self, owner: ProxyId, index: usize) {
        let links = &mut self.links[owner as usize];
        links.swap_remove(index);
        if let Some(&moved) = links.get(index) {
            let twin = &mut self.links[moved.other as usize][moved.twin_index as usize];
            twin.twin_index = index as u32;
        }
    }
}
