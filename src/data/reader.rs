use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

use super::{Entry, Field, Node, Value};
use crate::base::{Diagnostic, Name, Place, Problems, Result, advice};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    Image,
    Model,
    Sound,
    Shader,
    Font,
}

/// A file that some data names. Whoever owns the reader checks that it loads.
#[derive(Clone, Debug)]
pub struct Reference {
    pub kind: AssetKind,
    pub path: Name,
    pub place: Place,
}

/// Collects what reading finds, so that one pass reports every problem.
#[derive(Default)]
pub struct Reader {
    pub problems: Problems,
    pub references: SmallVec<[Reference; 2]>,
}

/// Reads a value that names no files, over its defaults.
pub fn read_as<T: Field + Default>(node: &Node) -> Result<T, Problems> {
    let (mut value, mut reader) = (T::default(), Reader::default());
    reader.read("", &mut value, node);
    reader.problems.or(value)
}

impl Reader {
    /// Lays `node` over `field`. A problem is noted under the field's name.
    #[inline]
    pub fn read<T: Field>(&mut self, name: &str, field: &mut T, node: &Node) {
        if let Err(problem) = field.read(node, self) {
            self.note(name, problem);
        }
    }

    /// As `read`, for a number that must lie in a range.
    pub fn read_within<T: Field>(&mut self, name: &str, field: &mut T, node: &Node, range: impl RangeBounds<f64>) {
        let Value::Number(number) = node.value else { return self.read(name, field, node) };
        if range.contains(&number) {
            return self.read(name, field, node);
        }
        let allowed = match (range.start_bound(), range.end_bound()) {
            (Bound::Included(low), Bound::Unbounded) if *low == f64::MIN_POSITIVE => "above 0".into(),
            (Bound::Included(low), Bound::Included(high) | Bound::Excluded(high)) => format!("from {low} to {high}"),
            (Bound::Included(low) | Bound::Excluded(low), _) => format!("of {low} or more"),
            (Bound::Unbounded, _) => "that is smaller".into(),
        };
        self.note(name, node.expected(&format!("a number {allowed}")));
    }

    #[cold]
    pub fn note(&mut self, name: &str, mut problem: Diagnostic) {
        if !name.is_empty() {
            problem.message = format!("`{name}`: {}", problem.message);
        }
        self.problems.push(problem);
    }

    #[cold]
    pub fn unknown<'a>(&mut self, entry: &Entry, owner: &str, known: impl IntoIterator<Item = &'a str>) {
        let key = if entry.name().is_empty() { entry.key.value.to_string() } else { entry.name().into() };
        let problem = entry.key.error(format!("unknown field `{key}` in {owner}"));
        self.problems.push(problem.help(advice(entry.name(), known)));
    }
}
