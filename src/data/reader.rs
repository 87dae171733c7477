//! Reads nodes into Rust values, and carries on after a problem so that one pass reports them all.

use std::ops::{Bound, RangeBounds};

use smallvec::SmallVec;

use super::{AssetReference, Entry, Field, Node, Value};
use crate::base::{Diagnostic, Problems, Result, advice};

/// Collects the problems and the asset paths that turn up while nodes are read into [`Field`]s.
#[derive(Default)]
pub struct Reader {
    pub problems: Problems,
    /// The asset paths that were read. The reader's owner must check that they load.
    pub references: SmallVec<[AssetReference; 2]>,
}

/// Reads `node` as a `T`, starting from `T`'s defaults. Asset paths go unchecked, so use it for types that have none.
pub fn read_as<T: Field + Default>(node: &Node) -> Result<T, Problems> {
    let mut value = T::default();
    let mut reader = Reader::default();
    let no_field_name = "";
    reader.read(no_field_name, &mut value, node);
    reader.problems.into_result(value)
}

impl Reader {
    /// Updates `field` from `node`. If that fails, the problem is recorded under the field's `name`.
    #[inline]
    pub fn read<T: Field>(&mut self, name: &str, field: &mut T, node: &Node) {
        if let Err(problem) = field.read(node, self) {
            self.report_in_field(name, problem);
        }
    }

    /// Does the same as [`Reader::read`], but refuses a number outside `range`.
    pub fn read_in_range<T: Field>(&mut self, name: &str, field: &mut T, node: &Node, range: impl RangeBounds<f64>) {
        match node.value {
            Value::Number(number) if !range.contains(&number) => {
                let allowed = describe_range(&range);
                self.report_in_field(name, node.expected(&format!("a number {allowed}")));
            }
            _ => self.read(name, field, node),
        }
    }

    /// Records a problem that belongs to no one field.
    #[cold]
    pub fn report(&mut self, problem: Diagnostic) {
        self.problems.push(problem);
    }

    /// Records a problem, with the name of its field in front of the message. An empty name adds nothing.
    #[cold]
    pub fn report_in_field(&mut self, name: &str, mut problem: Diagnostic) {
        if !name.is_empty() {
            problem.message = format!("`{name}`: {}", problem.message);
        }
        self.problems.push(problem);
    }

    /// Records that the key of `entry` is none of the `known` fields. `owner` is what the message calls the thing that
    /// has the fields, such as "a scene".
    #[cold]
    pub fn report_unknown_field<'a>(&mut self, entry: &Entry, owner: &str, known: impl IntoIterator<Item = &'a str>) {
        let key = match entry.name() {
            "" => entry.key.value.to_string(),
            name => name.into(),
        };
        let problem = entry.key.error(format!("unknown field `{key}` in {owner}"));
        self.problems.push(problem.help(advice(entry.name(), known)));
    }
}

/// Returns the words that follow "a number" in a message, such as "from 0 to 1".
fn describe_range(range: &impl RangeBounds<f64>) -> String {
    match (range.start_bound(), range.end_bound()) {
        // Rust has no syntax for a range that excludes its start, so `f64::MIN_POSITIVE..` stands for one.
        (Bound::Included(low), Bound::Unbounded) if *low == f64::MIN_POSITIVE => "above 0".into(),
        (Bound::Included(low), Bound::Included(high) | Bound::Excluded(high)) => format!("from {low} to {high}"),
        (Bound::Included(low) | Bound::Excluded(low), _) => format!("of {low} or more"),
        (Bound::Unbounded, _) => "that is smaller".into(),
    }
}
