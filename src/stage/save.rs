use std::collections::BTreeMap;
use std::fmt;
use std::rc::Rc;

use crate::base::{Diagnostic, Name, Result, limits};
use crate::data::{Node, Value};

/// The indent, colon, comma and line end around a key and its value.
const LINE_OVERHEAD: usize = "        : ,\n".len();

/// What a game keeps between runs. Clones share their values.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SaveData {
    /// Each with its length as text.
    values: Rc<BTreeMap<Name, (Rc<Value>, usize)>>,
    bytes: usize,
}

impl SaveData {
    pub fn from_node(node: &Node) -> Result<Self> {
        let mut data = Self::default();
        for entry in node.entries()? {
            data.set(entry.key.text()?, entry.value.value.clone())?;
        }
        Ok(data)
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.values.get(key).map(|(value, _)| &**value)
    }

    pub fn keys(&self) -> impl Iterator<Item = &Name> {
        self.values.keys()
    }

    /// Nil removes the key.
    pub fn set(&mut self, key: &Name, value: Value) -> Result<()> {
        if self.get(key).unwrap_or(&Value::Nil) == &value {
            return Ok(());
        }
        let line_length = || Value::Text(key.clone()).to_string().len() + value.to_string().len() + LINE_OVERHEAD;
        let size = if value == Value::Nil { 0 } else { line_length() };
        let bytes = self.bytes - self.values.get(key).map_or(0, |(_, size)| *size) + size;
        if bytes > limits::SAVE {
            let problem =
                Diagnostic::new(format!("the save's size would be past the limit of {} MiB", limits::SAVE >> 20));
            return Err(problem.help("save less, or set old keys to nil"));
        }
        self.bytes = bytes;
        let values = Rc::make_mut(&mut self.values);
        if value == Value::Nil {
            values.remove(key);
        } else {
            values.insert(key.clone(), (Rc::new(value), size));
        }
        Ok(())
    }

    /// Whether no `set` has changed either since one was cloned from the other.
    pub fn is_clone_of(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.values, &other.values)
    }
}

/// A RON map, with a line for each key.
impl fmt::Display for SaveData {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{{")?;
        for (key, (value, _)) in self.values.iter() {
            writeln!(out, "        {}: {value},", Value::Text(key.clone()))?;
        }
        write!(out, "    }}")
    }
}
