//! The private natives that tell the kernel which scripts to start and end, and that give a script its props.
//!
//! A script declares its props in a table of defaults, and a scene file or a call may override them. An override must
//! be declared, and must have the type of its default.

use super::{Entry, private};
use crate::base::{Diagnostic, DiagnosticKind, Place, Problems, Result, advice};
use crate::data::{self, Node, Value};
use crate::script::host::Host;
use crate::script::raw::{Item, Stack};
use crate::stage::AttachedScript;

// Each entry is `"name": "Luau type" = rust_function;`. Only the kernel can call it, as `host.name`.
pub const PRIVATE: &[Entry] = private! {
    /// Takes the entities whose scripts must start, or returns nothing if there are none. The result is one flat list
    /// with `entity, script_name, has_props` for each. `has_props` is true if the entity overrides any props.
    "take_starting": "() -> { Entity | string | boolean }?" = take_starting;
    /// Takes the entities whose scripts must end. Returns nothing if there are none.
    "take_ending": "() -> { Entity }?" = take_ending;
    /// Returns `names, has_own_script` for the scene's scripts. If `has_own_script` is true, the first name is that of
    /// the scene's own script. All other names are those of scripts that mods attach.
    "scene_scripts": "() -> ({ string }, boolean)" = scene_scripts;
    /// Checks an entity's props against the `declared` defaults, and writes them into `self`. If `entity` is nil, it
    /// uses the scene's props. `script` is the script's name, for messages.
    "apply_props": "(self: Table, declared: Table, entity: Entity?, script: string) -> ()" = apply_props;
    /// Returns whether each of the scene's props is declared by one of its scripts, and records a problem for each prop
    /// that is not. `declared` has each script's table of defaults, or false for a script that did not load.
    "check_scene_props": "(declared: { Table | false }) -> boolean" = check_scene_props;
    /// Returns the next entity whose running script has been given new props, or nil.
    "next_new_props": "() -> Entity?" = next_new_props;
    /// Takes the entity that `next_new_props` returned off the queue, and writes its new props into `self`. If its
    /// script has ended, pass nil for all three arguments, and the props are dropped.
    "apply_new_props": "(self: Table?, declared: Table?, script: string?) -> ()" = apply_new_props;
    /// Raises the message that `validate` returned. The error points at the entity's props in their file, or at the
    /// scene's props if `entity` is nil.
    "reject_props": "(entity: Entity?, message: string) -> never" = reject_props;
};

/// The argument of `apply_props` and `apply_new_props` that holds the script's `self`.
const SELF: usize = 1;
/// Their argument that holds the script's table of defaults.
const DEFAULTS: usize = 2;

fn take_starting(host: &mut Host, stack: &mut Stack) -> Result<()> {
    const VALUES_PER_ENTITY: usize = 3;
    let stage = &mut host.stage;
    if stage.starting.is_empty() {
        return Ok(());
    }

    let list = stack.new_list(stage.starting.len() * VALUES_PER_ENTITY);
    let mut length = 0;
    for entity in stage.starting.drain(..) {
        let Some(attached) = stage.scripts.get(entity.slot()) else { continue };
        stack.set_item(list, length + 1, entity.into());
        stack.set_item(list, length + 2, Item::from(&attached.script));
        stack.set_item(list, length + 3, attached.props.is_some().into());
        length += VALUES_PER_ENTITY;
    }
    Ok(())
}

fn take_ending(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let ending = &mut host.stage.ending;
    if ending.is_empty() {
        return Ok(());
    }
    stack.give_list(ending.len(), ending.drain(..))
}

fn scene_scripts(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let scene = &host.stage.scene;
    let names = scene.scripts.iter().map(|script| &script.name);
    stack.give_list(scene.scripts.len(), names)?;
    stack.give(scene.has_script)
}

fn apply_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let result = match stack.argument(3) {
        Item::Entity(entity) => {
            let script = stack.display_text(4)?;
            let props = host.stage.scripts.get(entity.slot()).map(AttachedScript::props).unwrap_or_default();
            write_props(stack, props, Undeclared::Report { script: &script })
        }
        // With no entity, the script is one of the scene's.
        _ => write_props(stack, &host.stage.props(), Undeclared::Skip),
    };
    result.map_err(|problems| problem_to_raise(host, problems))
}

/// Returns the last of the problems, because a native can raise only one error.
///
/// While a scene loads, the other problems are added to the load's report. At any other time they are dropped.
fn problem_to_raise(host: &Host, mut problems: Problems) -> Diagnostic {
    let last: Problems = problems.0.pop().into_iter().collect();
    if host.is_loading {
        host.errors.borrow_mut().load_problems.extend(problems);
    }
    last.into()
}

fn next_new_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let next_entity = host.queues.new_props.last().map(|(entity, _props)| *entity);
    stack.give(next_entity)
}

fn apply_new_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Some((_entity, props)) = host.queues.new_props.pop() else { return Ok(()) };
    let script_has_ended = stack.is_nil(SELF);
    if script_has_ended {
        return Ok(());
    }

    let script = stack.display_text(3)?;
    write_props(stack, props.entries().unwrap_or_default(), Undeclared::Report { script: &script })?;
    Ok(())
}

/// What to do with a prop that the script does not declare.
#[derive(Clone, Copy)]
enum Undeclared<'a> {
    /// Report it, with this name for the script.
    Report { script: &'a str },
    /// Skip it. A scene's props go to all of its scripts, so another may declare it. `check_scene_props` checks that.
    Skip,
}

/// Checks props against the `DEFAULTS`, and writes the valid ones into `SELF`. Returns the problems of all the others.
fn write_props(stack: &mut Stack, props: &[data::Entry], undeclared: Undeclared) -> Result<(), Problems> {
    // This call only checks that the argument is a table.
    stack.table(SELF)?;
    let top = stack.top();
    let mut problems = Problems::default();

    for prop in props {
        if let Err(problem) = write_prop(stack, prop, undeclared) {
            problems.push(problem);
        }
        stack.truncate(top);
    }
    problems.into_result(())
}

/// Checks and writes one prop. It may leave values on the stack.
fn write_prop(stack: &mut Stack, prop: &data::Entry, undeclared: Undeclared) -> Result<()> {
    let default = look_up_default(stack, prop.name());
    if default == Item::Nil {
        let Undeclared::Report { script } = undeclared else { return Ok(()) };
        let declared = declared_names(stack, DEFAULTS);
        return Err(undeclared_error(prop, &format!("the script {script:?}"), &declared));
    }
    let converted = convert_to_type_of(default, &prop.value).map_err(|problem| wrong_type_error(prop, problem))?;

    stack.push(prop.name().into());
    stack.push_data(converted.as_ref().unwrap_or(&prop.value.value));
    stack.pop_into_key(SELF);
    Ok(())
}

/// Returns a prop's default, or nil if it is not declared. It may leave the default on the stack.
fn look_up_default<'a>(stack: &'a mut Stack, name: &str) -> Item<'a> {
    if stack.argument(DEFAULTS) != Item::Table {
        return Item::Nil;
    }
    stack.push(name.into());
    let index = stack.look_up(DEFAULTS);
    stack.get(index)
}

/// Converts a prop's value to the type of its default. Returns `None` if it can be used as it is.
fn convert_to_type_of(default: Item, node: &Node) -> Result<Option<Value>> {
    match (default, &node.value) {
        (Item::Vector(_), _) => Ok(Some(Value::Vector(node.vector()?.as_dvec3()))),
        (Item::Number(_), _) => {
            node.number()?;
            Ok(None)
        }

        // RON writes a vector and a list of three numbers alike.
        (Item::Table, Value::Vector(vector)) => {
            let items = vector.to_array().into_iter().map(|number| Node::from(Value::Number(number)));
            Ok(Some(Value::List(items.collect())))
        }
        (Item::Table, _) => Ok(None),

        // A prop that takes an entity is declared with `false`, as a table cannot hold nil.
        (Item::Bool(_), Value::Bool(_)) | (Item::Bool(false), Value::Entity(_)) => Ok(None),
        (Item::Bool(_), _) => Err(node.expected("`true` or `false`")),

        (Item::Text(_), Value::Text(_)) => Ok(None),
        (Item::Text(_), _) => Err(node.expected("text in quotes")),

        _ => Err(node.expected("nothing, as its default is not plain data")),
    }
}

/// Adds the prop's name, and help, to the error for a value of the wrong type.
fn wrong_type_error(prop: &data::Entry, mut problem: Diagnostic) -> Diagnostic {
    problem.message = format!("the prop `{}`: {}", prop.name(), problem.message);
    if problem.help.is_none() {
        problem.help = Some("a prop has the type of its default in the script".into());
    }
    problem.of_kind(DiagnosticKind::Prop)
}

/// Returns the error for a prop that is not among those `declared`. `declarer` is words such as `the script "door"`.
fn undeclared_error(prop: &data::Entry, declarer: &str, declared: &[String]) -> Diagnostic {
    let name = prop.name();
    let help = if declared.is_empty() {
        format!("declare it with a default, as in `local Script = {{ props = {{ {name} = ... }} }}`")
    } else {
        advice(name, declared)
    };
    prop.key.error(format!("the prop `{name}` is not declared by {declarer}")).help(help).of_kind(DiagnosticKind::Prop)
}

/// Returns the sorted names in the table of defaults at an index. Any other value there has none.
fn declared_names(stack: &mut Stack, defaults: usize) -> Vec<String> {
    let mut names = Vec::new();
    if stack.get(defaults) != Item::Table {
        return names;
    }

    let top = stack.top();
    let key_index = top + 1;
    let mut cursor = 0;
    while let Some(next_cursor) = stack.next_pair(defaults, cursor) {
        if let Item::Text(name) = stack.get(key_index) {
            names.push(String::from_utf8_lossy(name).into_owned());
        }
        stack.truncate(top);
        cursor = next_cursor;
    }
    names.sort();
    names
}

fn check_scene_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let list = stack.table(1)?;
    let mut declared = Vec::new();
    for position in 1..=stack.length(list) {
        let defaults = stack.push_item(list, position);
        let is_loaded = stack.get(defaults) == Item::Table;
        declared.extend(declared_names(stack, defaults));
        stack.truncate(defaults - 1);

        // A script that did not load might have declared any prop.
        if !is_loaded {
            return stack.give(false);
        }
    }

    let scene = &host.stage.scene;
    let declarer = match scene.scripts.first() {
        Some(script) if scene.has_script => format!("the script {:?}", script.name),
        _ => "any script, as this scene has none".into(),
    };
    let mut problems = Vec::new();
    for prop in host.stage.props() {
        if !declared.iter().any(|name| name == prop.name()) {
            problems.push(undeclared_error(&prop, &declarer, &declared));
        }
    }

    let all_valid = problems.is_empty();
    host.errors.borrow_mut().load_problems.extend(Problems(problems));
    stack.give(all_valid)
}

fn reject_props(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let stage = &host.stage;
    let place = match stack.argument(1) {
        Item::Entity(entity) => {
            let attached = stage.scripts.get(entity.slot());
            attached.map(|attached| place_of_props(&attached.place, attached.props()))
        }
        _ => stage.scene.places.last().map(|scene_place| place_of_props(scene_place, &stage.scene.props)),
    };

    let problem = Diagnostic::new(stack.display_text(2)?).at(&place.unwrap_or_default());
    Err(problem.help("the script's `validate` rejects these props").of_kind(DiagnosticKind::Rejection))
}

/// Returns the place of the first prop that is written in the same file as its entity or scene, which is at `owner`.
/// If all the props come from other files, such as prefabs, it returns `owner` itself.
fn place_of_props(owner: &Place, props: &[data::Entry]) -> Place {
    let owner_path = owner.source().map(|source| &source.path);
    let places = props.iter().map(|prop| &prop.key.place);
    let in_same_file = places.filter(|place| place.source().map(|source| &source.path) == owner_path);
    in_same_file.min_by_key(|place| place.span().start).unwrap_or(owner).clone()
}
