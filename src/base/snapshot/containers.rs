//! `State` for collections and pointers. Only a `Vec` is cut into pieces: any other collection is copied whole when it
//! has changed.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap, VecDeque};
use std::hash::Hash;
use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{SnapshotReader, SnapshotWriter, State, are_same, bytes_of_items};

/// A value that the state and its snapshots hold together through an `Rc`. Nothing in it that play can observe may
/// change while it is shared. `Rc::make_mut` is safe, as it copies first.
pub trait Shared: 'static {
    /// Estimates the memory that it owns, besides its own size.
    fn owned_bytes(&self) -> usize {
        0
    }
}

impl<T: 'static> Shared for [T] {}

impl<T: State> Shared for Vec<T> {
    fn owned_bytes(&self) -> usize {
        self.heap_bytes()
    }
}

impl<T: Shared + ?Sized> State for Rc<T> {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        Rc::ptr_eq(self, other)
    }

    /// Divides the value among its holders. One that a single entity holds counts in full, because play may drop it.
    fn heap_bytes(&self) -> usize {
        (size_of_val::<T>(self) + self.owned_bytes()) / Rc::strong_count(self)
    }
}

impl<T: State> State for Option<T> {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        are_same(self.as_slice(), other.as_slice())
    }

    #[inline]
    fn heap_bytes(&self) -> usize {
        self.as_ref().map_or(0, T::heap_bytes)
    }
}

impl<A: State, B: State> State for (A, B) {
    fn is_same(&self, other: &Self) -> bool {
        self.0.is_same(&other.0) && self.1.is_same(&other.1)
    }

    fn heap_bytes(&self) -> usize {
        self.0.heap_bytes() + self.1.heap_bytes()
    }
}

impl<T: State> State for Vec<T> {
    fn is_same(&self, other: &Self) -> bool {
        are_same(self, other)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of_items(self)
    }

    fn save(&self, writer: &mut SnapshotWriter) {
        writer.write_list(self);
    }

    fn restore(&mut self, reader: &mut SnapshotReader) {
        reader.read_list(self);
    }
}

impl<T: State, const COUNT: usize> State for [T; COUNT] {
    fn is_same(&self, other: &Self) -> bool {
        are_same(self, other)
    }

    fn heap_bytes(&self) -> usize {
        self.iter().map(T::heap_bytes).sum()
    }

    fn save(&self, writer: &mut SnapshotWriter) {
        for item in self {
            item.save(writer);
        }
    }

    fn restore(&mut self, reader: &mut SnapshotReader) {
        for item in self {
            item.restore(reader);
        }
    }
}

impl<T: State> State for Box<[T]> {
    fn is_same(&self, other: &Self) -> bool {
        are_same(self, other)
    }

    fn heap_bytes(&self) -> usize {
        bytes_of_items(self)
    }
}

impl<A: smallvec::Array<Item: State> + 'static> State for SmallVec<A> {
    #[inline]
    fn is_same(&self, other: &Self) -> bool {
        are_same(self, other)
    }

    fn heap_bytes(&self) -> usize {
        if self.spilled() { bytes_of_items(self) } else { 0 }
    }
}

impl<T: State> State for VecDeque<T> {
    fn is_same(&self, other: &Self) -> bool {
        self.len() == other.len() && self.iter().zip(other).all(|(a, b)| a.is_same(b))
    }

    fn heap_bytes(&self) -> usize {
        bytes_of_items(self)
    }
}

impl State for BinaryHeap<Reverse<usize>> {
    fn is_same(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }

    fn heap_bytes(&self) -> usize {
        size_of_val(self.as_slice())
    }
}

impl<K: State, V: State> State for BTreeMap<K, V> {
    fn is_same(&self, other: &Self) -> bool {
        let mut pairs = self.iter().zip(other);
        self.len() == other.len() && pairs.all(|(a, b)| a.0.is_same(b.0) && a.1.is_same(b.1))
    }

    fn heap_bytes(&self) -> usize {
        bytes_of_items(self.keys()) + bytes_of_items(self.values())
    }
}

/// The order of iteration is not compared. It differs between systems too, so play must not depend on it.
impl<K: State + Eq + Hash, V: State> State for FxHashMap<K, V> {
    fn is_same(&self, other: &Self) -> bool {
        let is_in_other = |(key, value): (&K, &V)| other.get(key).is_some_and(|found| value.is_same(found));
        self.len() == other.len() && self.iter().all(is_in_other)
    }

    fn heap_bytes(&self) -> usize {
        self.capacity() * size_of::<(K, V)>() + self.values().map(V::heap_bytes).sum::<usize>()
    }
}
