//! Turns a draft into the scene's new text.

use std::ops::Range;
use std::rc::Rc;

use super::describe::{describe, difference, overriding, spelled};
use super::draft::{Draft, Part, Slot, beneath, is_inherited, is_own};
use super::schema::{self, Kind, Member};
use super::sheet::{self, at, entries, items, same};
use super::splice::{Items, Splicer};
use crate::base::{Diagnostic, Result, Source};
use crate::data::{Entry, Node, Value, parse};
use crate::scene::{Blueprint, Scene};

impl Draft {
    /// The text of the scene's own file with the changes in it, or of a new file that extends the scene.
    pub fn text(&self) -> Result<String> {
        let fresh = || Source::new("", format!("(\n    extends: {},\n)\n", Value::Text(self.scene.name.clone())));
        let source = self.own.clone().unwrap_or_else(fresh);
        let mut writer = Writer { draft: self, splicer: Splicer::new(&source.text) };
        writer.part(&self.root, &parse(&source)?, true)?;
        Ok(writer.splicer.finish())
    }

    /// Fails unless `saved`, which was read from `text`, is just what is wanted.
    pub fn check(&self, saved: &Scene) -> Result<()> {
        let is_sound = same(&self.root.sheet, &sheet::of_scene(&saved.settings, &saved.environment, &saved.props));
        let odd = first_difference(&self.root.edited_children()?, &saved.entities, "the scene");
        odd.or_else(|| (!is_sound).then(|| "the scene's settings".into())).map_or(Ok(()), |odd| {
            Err(Diagnostic::new(format!("the saved file would not give {odd} as it is here"))
                .help("an entity that has the name of an inherited one is merged with it: try another name"))
        })
    }
}

fn first_difference(wanted: &[Rc<Blueprint>], saved: &[Rc<Blueprint>], parent: &str) -> Option<String> {
    let differs = |(wanted, saved): (&Rc<Blueprint>, &Rc<Blueprint>)| {
        let label = || wanted.fields.name.as_ref().map_or(format!("an entity in {parent}"), |name| format!("`{name}`"));
        let (these, those) = (&wanted.fields, &saved.fields);
        if these != those && !same(&sheet::of_entity(these), &sheet::of_entity(those)) {
            return Some(label());
        }
        let has_children = !wanted.children.is_empty() || !saved.children.is_empty();
        has_children.then(|| first_difference(&wanted.children, &saved.children, &label()))?
    };
    wanted.iter().zip(saved).find_map(differs).or_else(|| (wanted.len() != saved.len()).then(|| parent.into()))
}

struct Writer<'a> {
    draft: &'a Draft,
    splicer: Splicer<'a>,
}

/// One value: as other files give it, as it is now, and as it is wanted.
#[derive(Clone, Copy)]
struct Versions<'a> {
    beneath: &'a Value,
    now: &'a Value,
    wanted: &'a Value,
}

impl Versions<'_> {
    fn of(self, name: &str) -> Self {
        Self { beneath: at(self.beneath, &[name]), now: at(self.now, &[name]), wanted: at(self.wanted, &[name]) }
    }
}

fn position(own: &Node, name: &str) -> Option<usize> {
    entries(&own.value).iter().position(|entry| entry.name() == name)
}

impl Writer<'_> {
    fn part(&mut self, part: &Part, own: &Node, is_scene: bool) -> Result<()> {
        let mut changes = Items::default();
        if !same(&part.before, &part.sheet) {
            let beneath = beneath(self.draft.own.as_ref(), &part.blueprint, is_scene)?;
            let versions = Versions { beneath: &beneath, now: &part.before, wanted: &part.sheet };
            changes = self.fields(own, schema::members(is_scene), versions);
        }
        let key = if is_scene { "entities" } else { "children" };
        let children = self.children(part, own.get(key).map_or(&[], |list| items(&list.value)))?;
        match own.get(key) {
            _ if children.added.is_empty() && children.removed.is_empty() => {}
            Some(list) if self.splicer.text[list.place.span()].len() > 2 => self.splicer.change(list, children),
            Some(empty) => self.splicer.replace_indented(empty, &self.list(&children.added, is_scene)),
            None => changes.added.push(self.entry(own, key, self.list(&children.added, is_scene))),
        }
        self.splicer.change(own, changes);
        Ok(())
    }

    fn children(&mut self, part: &Part, list: &[Node]) -> Result<Items> {
        let (library, file, mut changes) = (&self.draft.library, self.draft.own.as_ref(), Items::default());
        for child in part.parts.iter().filter(|(slot, _)| matches!(slot, Slot::Written(_))).map(|(_, child)| child) {
            let place = child.blueprint.written.last().filter(|place| is_own(file, place));
            let index = place
                .and_then(|place| list.binary_search_by_key(&place.span().start, |node| node.place.span().start).ok());
            let wanted = (!child.is_removed).then(|| child.edited()).transpose()?;
            let entry = || overriding(library, &child.blueprint, wanted.as_ref()).map(|entry| entry.to_string());
            match index {
                None => changes.added.extend(entry()),
                Some(index) if !child.is_removed => self.part(child, &list[index], false)?,
                Some(index) if is_inherited(library, file, &child.blueprint) => {
                    self.splicer.replace(list[index].place.span(), entry().unwrap_or_default());
                }
                Some(index) => changes.removed.push(index),
            }
        }
        for (slot, _, child) in part.children() {
            if let (Slot::Added(_), Some(child)) = (slot, child) {
                changes.added.push(describe(library, &child.edited()?).to_string());
            }
        }
        Ok(changes)
    }

    fn list(&self, entities: &[String], is_scene: bool) -> String {
        if let ([entity], false) = (entities, is_scene) {
            return format!("[{entity}]");
        }
        let lines: String = entities.iter().map(|entity| format!("\n{}{entity},", self.splicer.indent)).collect();
        format!("[{lines}\n]")
    }

    /// A key is quoted where its neighbours are.
    fn entry(&self, own: &Node, key: &str, value: impl std::fmt::Display) -> String {
        let is_bare = Value::Map(vec![Entry::new(key, Value::Nil)]).to_string().starts_with('(');
        if is_bare && !self.splicer.text[own.place.span()].ends_with('}') {
            format!("{key}: {value}")
        } else {
            format!("{}: {value}", Value::Text(key.into()))
        }
    }

    fn fields(&mut self, own: &Node, members: &[Member], all: Versions) -> Items {
        let (mut changes, mut differing) = (Items::default(), difference(members, all.now, all.wanted));
        let rotation = differing.iter().position(|entry| entry.name() == "rotation");
        if let (Some(rotation), Some(index), Value::Nil) =
            (rotation, position(own, "look_at"), all.of("look_at").wanted)
        {
            if own.get("rotation").is_some() {
                changes.removed.push(index);
            } else {
                let Entry { key, value } = &entries(&own.value)[index];
                self.splicer
                    .replace(key.place.span(), self.splicer.text[key.place.span()].replace("look_at", "rotation"));
                self.splicer.replace(value.place.span(), differing.remove(rotation).value.value.to_string());
            }
        }
        for entry in differing {
            let (name, value) = (entry.name(), all.of(entry.name()));
            let member = members.iter().find(|member| member.name == name);
            let (Some(index), Some(written), Some(member)) = (position(own, name), own.get(name), member) else {
                changes.added.push(self.entry(own, name, &entry.value.value));
                continue;
            };
            let spelled = spelled(member, value.beneath, value.wanted);
            match (&member.kind, &written.value, value.wanted) {
                (.., Value::Nil) if *value.beneath == Value::Nil => changes.removed.push(index),
                (Kind::Record(members), Value::Map(_), Value::Map(_)) => {
                    let defaults = schema::defaults(members);
                    let beneath = if *value.beneath == Value::Nil { &defaults } else { value.beneath };
                    let inner = self.fields(written, members, Versions { beneath, ..value });
                    self.splicer.change(written, inner);
                }
                (Kind::Free, Value::Map(_), Value::Map(_)) => self.named(written, value.now, value.wanted),
                (Kind::Color, Value::Vector(_) | Value::List(_), Value::List(_))
                | (Kind::Sizes, Value::Vector(_) | Value::List(_), Value::Vector(_))
                | (Kind::Vector | Kind::Other, ..)
                    if self.numbers(written, value.now, value.wanted) => {}
                _ => self.morph(written, &spelled),
            }
        }
        changes
    }

    /// Changes a map of free names, some of which other files may give.
    fn named(&mut self, own: &Node, now: &Value, wanted: &Value) {
        let mut changes = Items::default();
        for (index, entry) in entries(&own.value).iter().enumerate() {
            match at(wanted, &[entry.name()]) {
                Value::Nil if entry.value.value != Value::Nil => changes.removed.push(index),
                value => self.morph(&entry.value, value),
            }
        }
        for entry in entries(wanted).iter().filter(|entry| own.get(entry.name()).is_none()) {
            if !same(at(now, &[entry.name()]), &entry.value.value) {
                changes.added.push(self.entry(own, entry.name(), &entry.value.value));
            }
        }
        self.splicer.change(own, changes);
    }

    /// Changes the numbers that differ. False if the brackets do not hold a number for each of them.
    fn numbers(&mut self, own: &Node, now: &Value, wanted: &Value) -> bool {
        let numbers = |value: &Value| match value {
            Value::Vector(vector) => vector.to_array().to_vec(),
            _ => items(value).iter().map_while(|item| item.number().ok()).collect(),
        };
        let (now, wanted) = (numbers(now), numbers(wanted));
        let spans = match &own.value {
            Value::Vector(_) => self.splicer.numbers(own),
            value => items(value).iter().map(|item| item.place.span()).collect(),
        };
        let differing: Vec<usize> = (0..wanted.len()).filter(|&index| now.get(index) != wanted.get(index)).collect();
        let fits = !now.is_empty() && now.len() == wanted.len() && differing.iter().all(|&index| index < spans.len());
        differing.into_iter().filter(|_| fits).for_each(|index| self.number(spans[index].clone(), wanted[index]));
        fits
    }

    /// A whole number keeps its `.0`, if it had one.
    fn number(&mut self, span: Range<usize>, number: f64) {
        let text = Value::Number(number).to_string();
        let has_point = self.splicer.text[span.clone()].ends_with(".0") && !text.contains(['.', 'e']);
        self.splicer.replace(span, if has_point { text + ".0" } else { text });
    }

    /// Makes a written value equal another, and keeps as much of it as it can.
    fn morph(&mut self, own: &Node, wanted: &Value) {
        let has_names = |entries: &[Entry]| entries.iter().all(|entry| !entry.name().is_empty());
        match (&own.value, wanted) {
            (now, _) if same(now, wanted) => {}
            (Value::Number(_), Value::Number(number)) => self.number(own.place.span(), *number),
            (Value::Vector(_), Value::Vector(_)) if self.numbers(own, &own.value, wanted) => {}
            (Value::Map(now), Value::Map(new)) if !now.is_empty() && has_names(now) && has_names(new) => {
                self.named(own, &own.value, wanted);
            }
            (Value::List(now), Value::List(new)) if now.len() == new.len() => {
                now.iter().zip(new).for_each(|(item, wanted)| self.morph(item, &wanted.value));
            }
            (Value::List(now), Value::List(new)) if self.splicer.text[own.place.span()].ends_with(']') => {
                let mut new = new.iter().peekable();
                let removed = (0..now.len()).filter(|&index| new.next_if_eq(&&now[index]).is_none()).collect();
                self.splicer.change(own, Items { removed, added: new.map(|item| item.value.to_string()).collect() });
            }
            _ => self.splicer.replace(own.place.span(), wanted.to_string()),
        }
    }
}
