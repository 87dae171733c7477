//! A game as a list of parts, each an object in a style of its own, and the edits that can be made to it.

use coracle::base::Random;

/// How a part's object is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Style {
    ModuleTable,
    FileLocals,
    FileGlobals,
    Namespace,
    RecordInList,
    CopiedData,
    Closures,
    Metatable,
    ProxyClass,
    CopiedMethods,
    Factory,
    FromRecord,
    ResetMethod,
    PlacedScript,
    Props,
    SpawnedScript,
}

const STYLES: [Style; 16] = {
    use Style::*;
    [
        ModuleTable,
        FileLocals,
        FileGlobals,
        Namespace,
        RecordInList,
        CopiedData,
        Closures,
        Metatable,
        ProxyClass,
        CopiedMethods,
        Factory,
        FromRecord,
        ResetMethod,
        PlacedScript,
        Props,
        SpawnedScript,
    ]
};

/// When the game gets hold of the object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Birth {
    TopLevel,
    Init,
    Play,
}

/// What calls the object's method in each tick.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Driver {
    Update,
    HeldMethod,
    KeyOfSet,
    Handler,
    Timer,
    Task,
    Coroutine,
}

const DRIVERS: [Driver; 7] = {
    use Driver::*;
    [Update, HeldMethod, KeyOfSet, Handler, Timer, Task, Coroutine]
};

/// Where the function that gives a part's bonus is written.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Helper {
    Inline,
    Local,
    InTable,
    OtherFile,
    RequiredInPlace,
}

const HELPERS: [Helper; 5] =
    [Helper::Inline, Helper::Local, Helper::InTable, Helper::OtherFile, Helper::RequiredInPlace];

/// A number in the game's files. Its `id` stays the same through every edit.
#[derive(Clone, Debug)]
pub struct Field {
    pub id: u64,
    pub name: String,
    pub value: u64,
    /// Whether play changes it.
    pub is_state: bool,
    /// Whether it lies in the object's inner table.
    pub is_nested: bool,
}

#[derive(Clone, Debug)]
pub struct Part {
    pub id: u64,
    pub style: Style,
    pub birth: Birth,
    pub driver: Driver,
    pub helper: Helper,
    pub method_name: String,
    pub helper_name: String,
    pub file_name: String,
    /// Numbers in the method, in the helper and in the driver.
    pub gain: u64,
    pub bonus: u64,
    pub extra: u64,
    pub fields: Vec<Field>,
    /// Each has an id and a value.
    pub items: Vec<(u64, u64)>,
    /// How many unused functions and lines come before the code.
    pub padding: u64,
}

#[derive(Clone, Debug)]
pub struct Program {
    pub parts: Vec<Part>,
    last_id: u64,
}

/// Items below this are in the files, and play earns those above.
pub const FIRST_EARNED: u64 = 10_000;

fn pick<T: Copy>(random: &mut Random, choices: &[T]) -> T {
    choices[random.below(choices.len() as u64) as usize]
}

impl Program {
    pub fn new(random: &mut Random) -> Self {
        let mut program = Self { parts: Vec::new(), last_id: 0 };
        for _ in 0..2 + random.below(4) {
            let part = program.new_part(random, true);
            program.parts.push(part);
        }
        program
    }

    fn new_id(&mut self) -> u64 {
        self.last_id += 1;
        self.last_id
    }

    /// A part that an edit adds cannot be born in play, as the tick for that has passed.
    fn new_part(&mut self, random: &mut Random, may_be_born_in_play: bool) -> Part {
        let style = pick(random, &STYLES);
        let births: &[Birth] = match style {
            Style::PlacedScript | Style::Props => &[Birth::Init],
            Style::SpawnedScript => &[Birth::Init, Birth::Play],
            Style::CopiedData | Style::Closures => &[Birth::TopLevel, Birth::Init],
            _ => &[Birth::TopLevel, Birth::Init, Birth::Play],
        };
        let birth = Some(pick(random, births)).filter(|birth| may_be_born_in_play || *birth != Birth::Play);
        let id = self.new_id();
        let mut fields: Vec<Field> = (0..2 + random.below(3)).map(|_| self.new_field(random)).collect();
        fields[0].is_state = true;
        Part {
            id,
            style,
            birth: birth.unwrap_or(Birth::Init),
            driver: pick(random, &DRIVERS),
            helper: pick(random, &HELPERS),
            // Parts share names, as classes do.
            method_name: pick(random, &["step", "advance"]).into(),
            helper_name: pick(random, &["bonus", "boost"]).into(),
            file_name: format!("part{id}"),
            gain: random.below(5),
            bonus: random.below(5),
            extra: random.below(5),
            fields,
            items: (0..random.below(5)).map(|_| self.new_item()).collect(),
            padding: random.below(2),
        }
    }

    fn new_field(&mut self, random: &mut Random) -> Field {
        let id = self.new_id();
        Field {
            id,
            name: format!("f{id}"),
            value: random.below(5),
            is_state: random.below(2) == 0,
            is_nested: random.below(4) == 0,
        }
    }

    fn new_item(&mut self) -> (u64, u64) {
        let id = self.new_id();
        (id, id)
    }

    /// Makes the edits of one save, and returns what they were.
    pub fn edit_several(&mut self, random: &mut Random) -> String {
        let old = self.clone();
        let edits: Vec<String> = (0..1 + random.below(3)).map(|_| self.edit(random)).collect();

        // To swap one field for another that is used alike is to rename it, as far as the files can tell.
        let has_own_field = |one: &Part, other: &Part| {
            one.fields.iter().any(|field| other.fields.iter().all(|other| other.id != field.id))
        };
        let has_swapped = |new: &Part| {
            old.parts.iter().any(|old| old.id == new.id && has_own_field(old, new) && has_own_field(new, old))
        };
        // Likewise, to drop an item and bring another may or may not be to change one.
        let only_in = |one: &Part, other: &Part| -> Vec<u64> {
            one.items.iter().filter(|item| !other.items.contains(item)).map(|(id, _)| *id).collect()
        };
        let has_swapped_items = |new: &Part| {
            old.parts.iter().filter(|old| old.id == new.id).any(|old| {
                let (dropped, brought) = (only_in(old, new), only_in(new, old));
                !dropped.is_empty() && !brought.is_empty() && dropped != brought
            })
        };
        // Likewise for one part and another.
        let has_own_part =
            |one: &Self, other: &Self| one.parts.iter().any(|part| other.parts.iter().all(|other| other.id != part.id));
        let has_any_swap = self.parts.iter().any(|part| has_swapped(part) || has_swapped_items(part));
        if has_any_swap || (has_own_part(&old, self) && has_own_part(self, &old)) {
            *self = old;
            return self.edit_several(random);
        }
        edits.join(" + ")
    }

    fn edit(&mut self, random: &mut Random) -> String {
        let index = random.below(self.parts.len() as u64) as usize;
        let (field, item, fresh) = (self.new_field(random), self.new_item(), self.new_id());
        let added = self.new_part(random, false);
        let part_count = self.parts.len();
        let part = &mut self.parts[index];
        let id = part.id;
        let some_field = random.below(part.fields.len() as u64) as usize;
        let some_item = random.below(part.items.len().max(1) as u64) as usize;
        let step = 1 + random.below(3);

        let (what, ()) = match random.below(18) {
            0 => ("method's number", part.gain += step),
            1 => ("helper's number", part.bonus += step),
            2 => ("driver's number", part.extra += step),
            3 | 4 => ("field's value", part.fields[some_field].value += step),
            5 => ("add a field", part.fields.insert(some_field, field)),
            6 if part.fields.len() > 2 => ("remove a field", _ = part.fields.remove(some_field)),
            7 => ("rename a field", part.fields[some_field].name = format!("g{fresh}")),
            8 => ("rename the method", part.method_name = format!("act{fresh}")),
            9 => ("rename the helper", part.helper_name = format!("help{fresh}")),
            10 => ("move the helper", part.helper = pick(random, &HELPERS)),
            11 => ("add an item", part.items.insert(random.below(part.items.len() as u64 + 1) as usize, item)),
            12 if !part.items.is_empty() => ("remove an item", _ = part.items.remove(some_item)),
            13 if !part.items.is_empty() => ("change an item", part.items[some_item].1 = fresh),
            14 => ("rename the file", part.file_name = format!("moved{fresh}")),
            15 => ("add a part", self.parts.insert(index, added)),
            16 if part_count > 1 => ("remove the part", _ = self.parts.remove(index)),
            _ => ("pad", part.padding = (part.padding + step) % 4),
        };
        format!("{what} (part {id})")
    }
}
