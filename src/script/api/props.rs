//! Hands the kernel the scripts to start and end, and checks their props against what they declare.

use super::{Entry, private};
use crate::base::{Diagnostic, Fault, Place, Problems, Result, advice};
use crate::data::{self, Node, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::Attached;

pub const PRIVATE: &[Entry] = private! {
    /// Takes the entities whose scripts must start, as a flat list with three values for each: the entity, its script's
    /// name, and whether it overrides any props. Returns nothing if there are none.
    "take_starting": "() -> { Entity | string | boolean }?" = take_starting;
    /// Takes the entities whose scripts must end. Returns nothing if there are none.
    "take_ending": "() -> { Entity }?" = take_ending;
    /// Returns the names of the scene's scripts, and whether the first is the scene's own and not a mod's.
    "scene_scripts": "() -> ({ string }, boolean)" = scene_scripts;
    /// Checks an entity's props, or with nil the scene's, against the declared defaults, and writes them into `self`.
    "apply_props": "(self: Table, declared: Table, entity: Entity?, script: string) -> ()" = apply_props;
    /// Keeps a problem for each of the scene's props that none of its scripts declares, and returns whether all are valid.
    /// An item is false for a script that did not load.
    "check_scene_props": "(declared: { Table | false }) -> boolean" = check_scene_props;
    /// Returns the next entity whose running script has been given new props, or nil.
    "next_new_props": "() -> Entity?" = next_new_props;
    /// Writes that entity's new props into `self`, and moves on to the next. Give nil if its script has ended.
    "apply_new_props": "(self: Table?, declared: Table?, script: string?) -> ()" = apply_new_props;
    /// Raises the message that `validate` returned, at the props of an entity or, with nil, of the scene.
    "reject_props": "(entity: Entity?, message: string) -> never" = reject_props;
};

/// Each new entity, its script's name, and whether it has props; or nothing.
fn take_starting(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &mut host.stage;
    if stage.starting.is_empty() {
        return Ok(());
    }
    let count = stage.starting.len() * 3;
    let attached = stage.starting.drain(..).filter_map(|entity| Some((entity, stage.scripts.get(entity.slot())?)));
    stack.give_list(
        count,
        attached.flat_map(|(entity, attached)| {
            [Item::from(entity), (&attached.script).into(), attached.props.is_some().into()]
        }),
    )
}

fn take_ending(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let ending = &mut host.stage.ending;
    if ending.is_empty() { Ok(()) } else { stack.give_list(ending.len(), ending.drain(..)) }
}

fn scene_scripts(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let scene = &host.stage.scene;
    stack.give_list(scene.scripts.len(), scene.scripts.iter().map(|(name, _)| name))?;
    stack.give(scene.has_script)
}

/// The names in a table of declared props, in order.
fn declared_names(stack: &mut Stack, table: usize) -> Vec<String> {
    let (mut names, mut cursor, top) = (Vec::new(), 0, stack.top());
    while let Some(next) = (stack.get(table) == Item::Table).then(|| stack.next(table, cursor)).flatten() {
        if let Item::Text(name) = stack.get(top + 1) {
            names.push(String::from_utf8_lossy(name).into_owned());
        }
        stack.truncate(top);
        cursor = next;
    }
    names.sort();
    names
}

fn undeclared(prop: &data::Entry, script: &str, declared: &[String]) -> Diagnostic {
    let help = match declared {
        [] => format!("declare it with a default, as in `local Script = {{ props = {{ {} = ... }} }}`", prop.name()),
        _ => advice(prop.name(), declared),
    };
    prop.key.error(format!("the prop `{}` is not declared by {script}", prop.name())).help(help).of_kind(Fault::Prop)
}

/// The value as the type of its default, or None if it is that already.
fn convert(default: Item, node: &Node) -> Result<Option<Value>> {
    let wanted = match (default, &node.value) {
        (Item::Vector(_), _) => return node.vector().map(|vector| Some(Value::Vector(vector.as_dvec3()))),
        (Item::Number(_), _) => return node.number().map(|_| None),
        (Item::Table, Value::Vector(vector)) => {
            return Ok(Some(Value::List(vector.to_array().map(|part| Value::Number(part).into()).into())));
        }
        (Item::Bool(_), Value::Bool(_)) | (Item::Bool(false), Value::Entity(_)) | (Item::Text(_), Value::Text(_)) => {
            return Ok(None);
        }
        (Item::Table, _) => return Ok(None),
        (Item::Bool(_), _) => "`true` or `false`",
        (Item::Text(_), _) => "text in quotes",
        _ => "nothing, as its default is not plain data",
    };
    Err(node.expected(wanted))
}

/// Lays props over the `self` at 1, checked against the defaults at 2. With no `script` to blame, undeclared ones are skipped.
fn lay(stack: &mut Stack, props: &[data::Entry], script: Option<&str>) -> Result<(), Problems> {
    let (mut problems, top) = (Problems::default(), stack.top());
    stack.table(1)?;
    for prop in props {
        stack.push(prop.name().into());
        let default = (stack.argument(2) == Item::Table).then(|| {
            stack.push(prop.name().into());
            stack.look_up(2)
        });
        let default = default.map(|index| stack.get(index)).filter(|default| *default != Item::Nil);
        let converted = default.map(|default| convert(default, &prop.value));
        stack.truncate(top + 1);
        match (converted, script) {
            (Some(Ok(value)), _) => {
                stack.push_data(value.as_ref().unwrap_or(&prop.value.value));
                stack.pop_into_key(1);
            }
            (Some(Err(mut problem)), _) => {
                problem.message = format!("the prop `{}`: {}", prop.name(), problem.message);
                problem.help.get_or_insert_with(|| "a prop has the type of its default in the script".into());
                problems.push(problem.of_kind(Fault::Prop));
            }
            (None, Some(script)) => {
                problems.push(undeclared(prop, &format!("the script {script:?}"), &declared_names(stack, 2)))
            }
            (None, None) => {}
        }
        stack.truncate(top);
    }
    problems.or(())
}

impl Host {
    /// While a scene loads, the last problem is raised and the rest are kept. At any other time one is enough.
    fn raise_last(&self, mut problems: Problems) -> Diagnostic {
        let last = problems.0.split_off(problems.0.len().saturating_sub(1));
        if self.is_loading {
            self.errors.borrow_mut().kept.extend(problems);
        }
        Problems(last).into()
    }
}

/// `(self, declared, entity or nil, script)`
fn apply_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let result = match stack.argument(3) {
        Item::Entity(entity) => {
            let script = stack.label(4)?;
            lay(stack, host.stage.scripts.get(entity.slot()).map(Attached::props).unwrap_or_default(), Some(&script))
        }
        _ => lay(stack, &host.stage.props(), None),
    };
    result.map_err(|problems| host.raise_last(problems))
}

/// Takes the declared props of each scene script, or false for one that did not load. Returns whether all is well.
fn check_scene_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let mut declared = Vec::new();
    for position in 1..=stack.length(stack.table(1)?) {
        let index = stack.push_item(1, position);
        let loaded = stack.get(index) == Item::Table;
        declared.extend(declared_names(stack, index));
        stack.truncate(index - 1);
        if !loaded {
            return stack.give(false);
        }
    }
    let scene = &host.stage.scene;
    let script = scene.scripts.first().filter(|_| scene.has_script);
    let script = script.map_or("any script, as this scene has none".into(), |(name, _)| format!("the script {name:?}"));
    let props = host.stage.props();
    let unknown: Vec<Diagnostic> = props
        .iter()
        .filter(|prop| !declared.iter().any(|name| name == prop.name()))
        .map(|prop| undeclared(prop, &script, &declared))
        .collect();
    stack.push(unknown.is_empty().into());
    host.errors.borrow_mut().kept.extend(Problems(unknown));
    Ok(())
}

fn next_new_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    stack.give(host.new_props.last().map(|(entity, _)| *entity))
}

/// `(self, declared, script)`, all nil if the script has ended meanwhile.
fn apply_new_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some((_, props)) = host.new_props.pop().filter(|_| !stack.is_nil(1)) else { return Ok(()) };
    let script = stack.label(3)?;
    Ok(lay(stack, props.entries().unwrap_or_default(), Some(&script))?)
}

/// `validate` has rejected an entity's props, or the scene's. The place is the props that were written last.
fn reject_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &host.stage;
    let written = match stack.argument(1) {
        Item::Entity(entity) => {
            stage.scripts.get(entity.slot()).map(|attached| (attached.place.clone(), attached.props()))
        }
        _ => stage.scene.written.last().map(|place| (place.clone(), &stage.scene.props[..])),
    };
    let (whole, props) = written.unwrap_or_default();
    let is_own =
        |place: &&Place| place.source().map(|source| &source.path) == whole.source().map(|source| &source.path);
    let own = props.iter().map(|prop| &prop.key.place).filter(is_own);
    let place = own.min_by_key(|place| place.span().start).unwrap_or(&whole);
    Err(Diagnostic::new(stack.label(2)?)
        .at(place)
        .help("the script's `validate` rejects these props")
        .of_kind(Fault::Rejection))
}
