use std::collections::BTreeMap;

use super::Button;
use crate::base::{Diagnostic, Name, Result, advice};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value};

/// A game's own names for sets of buttons.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings(BTreeMap<Name, Vec<Button>>);

const EITHER_SIDE: [(&str, [&str; 2]); 3] = [
    ("shift", ["left_shift", "right_shift"]),
    ("ctrl", ["left_ctrl", "right_ctrl"]),
    ("alt", ["left_alt", "right_alt"]),
];

impl Bindings {
    /// The buttons behind a bound name or a key's name.
    pub fn buttons(&self, name: &str) -> Result<Vec<Button>> {
        let either = || EITHER_SIDE.iter().find(|(known, _)| *known == name).map(|(_, sides)| sides.map(Button::named));
        let found = self.0.get(name).cloned().or_else(|| Some(vec![Button::named(name)?]));
        found.or_else(|| either()?.into_iter().collect()).ok_or_else(|| {
            let known = self.0.keys().map(Name::as_str).chain(Button::NAMES.iter().copied());
            Diagnostic::new(format!("{name:?} is neither a key nor a name bound in game.ron")).help(advice(name, known))
        })
    }

    /// The same, as the set that `InputState` takes.
    pub fn set(&self, name: &str) -> Result<u128> {
        let bits = |buttons: &[Button]| buttons.iter().fold(0, |set, button| set | button.bit());
        match self.0.get(name).map(|bound| bits(bound)).or_else(|| Some(Button::named(name)?.bit())) {
            Some(set) => Ok(set),
            None => Ok(bits(&self.buttons(name)?)),
        }
    }
}

impl Field for Bindings {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        for entry in node.entries()? {
            let mut buttons = Vec::new();
            for item in entry.value.items().map_err(|problem| problem.help("list the keys, as in [\"space\"]"))? {
                match item.text().and_then(|name| Self::default().buttons(name)) {
                    Ok(named) => buttons.extend(named),
                    Err(problem) => reader.note(entry.name(), problem.at(&item.place)),
                }
            }
            self.0.insert(entry.key.text()?.clone(), buttons);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Map(self.0.iter().map(|(name, buttons)| Entry::new(name, buttons.write())).collect())
    }

    fn luau(_: &mut Vec<RecordInfo>) -> String {
        "{ [string]: { string } }".into()
    }
}
