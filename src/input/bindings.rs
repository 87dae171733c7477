//! Resolves the names that scripts pass to `input`, such as "jump" or "space", to buttons.

use std::collections::BTreeMap;

use super::Button;
use crate::base::{Diagnostic, Name, Result, advice};
use crate::data::{Entry, Field, Node, Reader, RecordInfo, Value};

/// A game's own names for sets of buttons, as `game.ron` declares them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Bindings(BTreeMap<Name, Vec<Button>>);

impl Bindings {
    /// Returns the buttons that a name stands for. It is tried as one of the game's names, then as a button's own name,
    /// and then as a modifier such as "shift".
    pub fn buttons(&self, name: &str) -> Result<Vec<Button>> {
        if let Some(bound) = self.0.get(name) {
            return Ok(bound.clone());
        }
        if let Some(button) = Button::named(name) {
            return Ok(vec![button]);
        }
        if let Some(both_sides) = modifier_buttons(name) {
            return Ok(both_sides);
        }

        let known_names = self.0.keys().map(Name::as_str).chain(Button::NAMES.iter().copied());
        let problem = Diagnostic::new(format!("{name:?} is neither a key nor a name bound in game.ron"));
        Err(problem.help(advice(name, known_names)))
    }

    /// Returns the same buttons as `buttons`, but as the bit set that `InputState` takes.
    pub fn bit_set(&self, name: &str) -> Result<u128> {
        // Scripts ask in every tick, so the two common cases avoid the allocation in `buttons`.
        if let Some(bound) = self.0.get(name) {
            return Ok(Button::bit_set(bound.iter().copied()));
        }
        if let Some(button) = Button::named(name) {
            return Ok(button.bit());
        }
        Ok(Button::bit_set(self.buttons(name)?))
    }
}

/// Returns the left and right keys of a modifier, or `None` if `name` is not a modifier.
fn modifier_buttons(name: &str) -> Option<Vec<Button>> {
    let (left, right) = match name {
        "shift" => ("left_shift", "right_shift"),
        "ctrl" => ("left_ctrl", "right_ctrl"),
        "alt" => ("left_alt", "right_alt"),
        _ => return None,
    };
    Some(vec![Button::named(left)?, Button::named(right)?])
}

/// Reads the list of buttons in one binding. An unknown button is reported to `reader` and left out.
fn read_buttons(binding: &Entry, reader: &mut Reader) -> Result<Vec<Button>> {
    let items = binding.value.items().map_err(|problem| problem.help("list the keys, as in [\"space\"]"))?;

    // One binding cannot refer to another, so the names are resolved against an empty set.
    let no_bindings = Bindings::default();
    let mut buttons = Vec::new();
    for item in items {
        match item.text().and_then(|name| no_bindings.buttons(name)) {
            Ok(named) => buttons.extend(named),
            Err(problem) => reader.report_in_field(binding.name(), problem.at(&item.place)),
        }
    }
    Ok(buttons)
}

impl Field for Bindings {
    fn read(&mut self, node: &Node, reader: &mut Reader) -> Result<()> {
        for binding in node.entries()? {
            let buttons = read_buttons(binding, reader)?;
            self.0.insert(binding.key.text()?.clone(), buttons);
        }
        Ok(())
    }

    fn write(&self) -> Value {
        Value::Map(self.0.iter().map(|(name, buttons)| Entry::new(name, buttons.write())).collect())
    }

    fn luau_type(_: &mut Vec<RecordInfo>) -> String {
        "{ [string]: { string } }".into()
    }
}
