//! Snapshots of plain state, which share with an earlier snapshot all that has not changed.
//!
//! A snapshot is a list of immutable *pieces*. Each field of the state is one piece, except that a `Vec` is cut into
//! several. A new snapshot compares each piece with its counterpart in the earlier one, and copies only those that
//! differ. So the state needs no dirty flags, and costs nothing extra to change.

mod containers;
mod values;

use std::any::Any;
use std::marker::PhantomData;
use std::rc::Rc;

pub use containers::Shared;

/// A value that can be put into a snapshot. A struct gets this from `impl_state!`.
///
/// A clone must share nothing that can later change, or play would alter the snapshots.
pub trait State: Clone + 'static {
    /// Returns whether either value can stand in for the other. Unlike `==`, it tells 0 from -0. It is always safe to
    /// return `false`, which only costs memory.
    fn is_same(&self, other: &Self) -> bool;

    /// Estimates the memory that a clone would keep in use, besides its own size.
    fn heap_bytes(&self) -> usize {
        0
    }

    /// Adds the value to a snapshot.
    fn save(&self, writer: &mut SnapshotWriter) {
        writer.write_whole(self);
    }

    /// Reads back what `save` wrote.
    fn restore(&mut self, reader: &mut SnapshotReader) {
        self.clone_from(reader.read_whole());
    }
}

/// Implements `State` for a struct, field by field. It does not compile unless every field is listed.
macro_rules! impl_state {
    ($name:ident $(<$item:ident>)? { $($field:ident),+ $(,)? }) => {
        impl$(<$item: $crate::base::State>)? $crate::base::State for $name$(<$item>)? {
            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                let Self { $($field),+ } = self;
                $($crate::base::State::is_same($field, &other.$field))&&+
            }

            #[inline]
            fn heap_bytes(&self) -> usize {
                0 $(+ $crate::base::State::heap_bytes(&self.$field))+
            }

            fn save(&self, writer: &mut $crate::base::SnapshotWriter) {
                $($crate::base::State::save(&self.$field, writer);)+
            }

            fn restore(&mut self, reader: &mut $crate::base::SnapshotReader) {
                $($crate::base::State::restore(&mut self.$field, reader);)+
            }
        }
    };
}
pub(crate) use impl_state;

/// Implements `State` by `==`. It requires `Eq`, which rules out floats.
macro_rules! impl_state_by_eq {
    ($($name:ty),+) => {$(
        impl $crate::base::State for $name
        where
            Self: Eq,
        {
            #[inline]
            fn is_same(&self, other: &Self) -> bool {
                self == other
            }
        }
    )+};
}
pub(crate) use impl_state_by_eq;

/// Implements `State` with no comparison, so that every snapshot has its own copy. It suits a value that is small, or
/// that exists only within a tick.
macro_rules! impl_state_by_copy {
    ($($name:ty),+) => {$(
        impl $crate::base::State for $name {
            fn is_same(&self, _: &Self) -> bool {
                false
            }
        }
    )+};
}
pub(crate) use impl_state_by_copy;

/// The size that the pieces of a `Vec` aim for. Smaller ones are shared more often, but each costs a pointer.
const PIECE_BYTES: usize = 4096;
/// The reference counts of a piece and the allocator's own share, in bytes.
const PIECE_OVERHEAD: usize = 32;

struct Piece<T: ?Sized = dyn Any> {
    /// An estimate of all the memory that it holds.
    bytes: usize,
    value: T,
}

/// The pieces of all the fields of a state, in the order of `State::save`.
#[derive(Default)]
struct Pieces {
    pieces: Vec<Rc<Piece>>,
    /// For each field, the index in `pieces` after its last piece.
    field_ends: Vec<usize>,
}

impl Pieces {
    fn of_field(&self, field: usize) -> &[Rc<Piece>] {
        let start = if field == 0 { 0 } else { self.field_ends[field - 1] };
        &self.pieces[start..self.field_ends[field]]
    }
}

/// A copy of a `T` that never changes.
pub struct Snapshot<T> {
    content: Pieces,
    state: PhantomData<T>,
}

impl<T: State> Snapshot<T> {
    /// Copies `state`. `previous` may be any snapshot: the more alike it is, the more memory the two share.
    pub fn of(state: &T, previous: Option<&Self>) -> Self {
        let previous = previous.map(|previous| &previous.content);
        let mut writer = SnapshotWriter { previous, content: Pieces::default() };
        state.save(&mut writer);

        let mut content = writer.content;
        content.pieces.shrink_to_fit();
        content.field_ends.shrink_to_fit();
        Self { content, state: PhantomData }
    }

    /// Makes `state` what it was when the snapshot was taken.
    pub fn restore_into(&self, state: &mut T) {
        state.restore(&mut SnapshotReader { content: &self.content, next_field: 0 });
    }

    /// Estimates this snapshot's share of the memory that snapshots hold. What several of them hold together is divided
    /// among them, so the sum over all the snapshots that exist is their total. Sum it afresh after any is dropped.
    pub fn share_of_bytes(&self) -> usize {
        let Pieces { pieces, field_ends } = &self.content;
        let lists = size_of_val(pieces.as_slice()) + size_of_val(field_ends.as_slice());
        let shares = pieces.iter().map(|piece| piece.bytes.div_ceil(Rc::strong_count(piece)));
        lists + shares.sum::<usize>()
    }
}

/// A snapshot in the making. Each `write_` method adds one field.
pub struct SnapshotWriter<'a> {
    previous: Option<&'a Pieces>,
    content: Pieces,
}

impl<'a> SnapshotWriter<'a> {
    /// Adds a value as one piece.
    pub fn write_whole<T: State>(&mut self, value: &T) {
        match self.previous_pieces().first() {
            Some(piece) if value.is_same(value_of(piece)) => self.content.pieces.push(piece.clone()),
            _ => self.add_piece(value.heap_bytes(), value.clone()),
        }
        self.end_field();
    }

    /// Adds a value whose clones share their content by themselves. `bytes_beyond` estimates the memory that it does
    /// not share with its counterpart in the previous snapshot.
    pub fn write_persistent<T: State>(&mut self, value: &T, bytes_beyond: impl FnOnce(Option<&T>) -> usize) {
        let previous = self.previous_pieces().first().map(|piece| value_of(piece));
        self.add_piece(bytes_beyond(previous), value.clone());
        self.end_field();
    }

    /// Adds a list, cut into pieces.
    fn write_list<T: State>(&mut self, items: &[T]) {
        let previous_pieces = self.previous_pieces();
        let items_per_piece = PIECE_BYTES.div_ceil(size_of::<T>().max(1));
        for (index, chunk) in items.chunks(items_per_piece).enumerate() {
            match previous_pieces.get(index) {
                Some(piece) if are_same(chunk, value_of::<Vec<T>>(piece)) => self.content.pieces.push(piece.clone()),
                _ => self.add_piece(bytes_of_items(chunk), chunk.to_vec()),
            }
        }
        self.end_field();
    }

    /// Returns the pieces that the previous snapshot has for the field that is being written.
    fn previous_pieces(&self) -> &'a [Rc<Piece>] {
        let field = self.content.field_ends.len();
        self.previous.map_or(&[], |previous| previous.of_field(field))
    }

    fn add_piece<T: Any>(&mut self, heap_bytes: usize, value: T) {
        let bytes = PIECE_OVERHEAD + size_of::<Piece<T>>() + heap_bytes;
        self.content.pieces.push(Rc::new(Piece { bytes, value }));
    }

    fn end_field(&mut self) {
        self.content.field_ends.push(self.content.pieces.len());
    }
}

/// A position in a snapshot. Each `read_` method takes one field.
pub struct SnapshotReader<'a> {
    content: &'a Pieces,
    next_field: usize,
}

impl<'a> SnapshotReader<'a> {
    fn read_whole<T: State>(&mut self) -> &'a T {
        value_of(&self.next_pieces()[0])
    }

    /// Replaces the items of a list, which keeps its capacity.
    fn read_list<T: State>(&mut self, list: &mut Vec<T>) {
        list.clear();
        for piece in self.next_pieces() {
            list.extend_from_slice(value_of::<Vec<T>>(piece));
        }
    }

    fn next_pieces(&mut self) -> &'a [Rc<Piece>] {
        let pieces = self.content.of_field(self.next_field);
        self.next_field += 1;
        pieces
    }
}

fn value_of<T: Any>(piece: &Piece) -> &T {
    piece.value.downcast_ref().expect("every snapshot of one type has the same fields in the same order")
}

#[inline]
fn are_same<T: State>(a: &[T], b: &[T]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.is_same(b))
}

/// Estimates the memory that a copy of these items takes on the heap.
fn bytes_of_items<'a, T: State>(items: impl IntoIterator<Item = &'a T>) -> usize {
    items.into_iter().map(|item| size_of::<T>() + item.heap_bytes()).sum()
}
