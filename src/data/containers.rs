//! [`Field`] for types that hold other values: options, shared values, lists and free-form maps.

use std::rc::Rc;

use super::primitives::read_name;
use super::{Entry, Field, Node, Reader, RecordInfo, Value, merge_entries};
use crate::base::Result;

/// `false` or `None` removes the value. For an optional record, `true` turns it on: it gets its defaults, unless it is
/// already there.
impl<T: Field + Default> Field for Option<T> {
    #[inline]
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        match node.value {
            Value::Nil | Value::Bool(false) => *self = None,
            Value::Bool(true) if has_named_fields::<T>() => {
                self.get_or_insert_default();
            }
            _ => self.get_or_insert_default().read(node, reader)?,
        }
        Ok(())
    }

    fn write(&self) -> Value {
        match self {
            Some(value) => value.write(),
            None => Value::Nil,
        }
    }

    fn luau_type(records: &mut Vec<RecordInfo>) -> String {
        format!("{} | false", T::luau_type(records))
    }
}

/// Returns whether `T` is written as a map, as a struct declared with `record!` is.
fn has_named_fields<T: Field + Default>() -> bool {
    matches!(T::default().write(), Value::Map(_))
}

/// The value is copied on write, so entities from one prefab share it until one of them changes it.
impl<T: Field + Clone> Field for Rc<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        Rc::make_mut(self).read(node, reader)
    }

    fn write(&self) -> Value {
        T::write(self)
    }

    fn luau_type(records: &mut Vec<RecordInfo>) -> String {
        T::luau_type(records)
    }
}

/// A list is replaced whole, and each item starts from its defaults.
impl<T: Field + Default> Field for Vec<T> {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        let items = node.items().map_err(|problem| problem.help("put it in a list, even if there is only one"))?;

        self.clear();
        for item in items {
            let mut value = T::default();
            value.read(item, reader)?;
            self.push(value);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::List(self.iter().map(|item| Node::from(item.write())).collect())
    }

    fn luau_type(records: &mut Vec<RecordInfo>) -> String {
        format!("{{ {} }}", T::luau_type(records))
    }
}

/// A list of entries is a map with any names and any values, such as a script's props. It is merged by name.
impl Field for Vec<Entry> {
    fn read(&mut self, node: &Node, _: &mut Reader) -> Result<()> {
        let entries = node.entries()?;

        // Every key must be a valid name before anything changes.
        for entry in entries {
            read_name(&entry.key)?;
        }

        merge_entries(self, entries);
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Map(self.clone())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "{ [string]: any }".into()
    }
}
