//! Writes games in many styles, plays and edits them, and holds each edit to an oracle.
//!
//! The oracle is a fresh start under the new files, into which the test loads what play had earned. It knows that from
//! its own model and from what the game prints, so it shares nothing with the merge.

mod model;
mod writing;

use std::collections::BTreeMap;

use coracle::base::Random;
use coracle::runtime::{Ending, Options};
use similar::TextDiff;

use self::model::{Birth, FIRST_EARNED, Part, Program, Style};
use self::writing::{Texts, texts_of};
use super::game::{Folder, Game};
use crate::support::rounds;

/// What an object has printed.
#[derive(PartialEq)]
struct Shown {
    /// By the ids of the fields.
    values: BTreeMap<u64, u64>,
    /// What play has earned comes last, as nothing says where that goes among the items that an edit adds.
    bag: Vec<u64>,
}

fn parse(line: &str) -> BTreeMap<u64, Shown> {
    let number = |text: &str| text.parse().unwrap();
    let object = |text: &str| {
        let [id, values, bag] = text.split(':').collect::<Vec<_>>()[..] else { panic!("{line}") };
        let values = values.split_whitespace().map(|pair| pair.split_once('=').unwrap());
        let values = values.map(|(id, value)| (number(id), number(value))).collect();
        let mut bag: Vec<u64> = bag.split_whitespace().map(number).collect();
        bag.sort_by_key(|item| *item >= FIRST_EARNED);
        (number(id), Shown { values, bag })
    };
    line.split('|').map(object).collect()
}

/// Returns the Lua that gives a part of a fresh game play's state. Adds to `conflicts` what both play and the edit have
/// changed, which must be named.
fn load_state(new: &Part, old: Option<(&Part, &Shown)>, conflicts: &mut Vec<String>) -> String {
    let mut values = String::new();
    for field in new.fields.iter().filter(|field| field.is_state) {
        let before = old.and_then(|(part, shown)| Some((part.fields.iter().find(|old| old.id == field.id)?, shown)));
        let mut value = field.value;
        if let Some((before, shown)) = before.filter(|(before, shown)| shown.values[&field.id] != before.value) {
            let is_edited = before.value != field.value;
            // The edit to a prop outranks play.
            if !is_edited || new.style != Style::Props || field.is_nested {
                value = shown.values[&field.id];
                conflicts.extend(is_edited.then(|| format!("{}`", field.name)));
            }
        }
        values += &format!("[{}] = {value}, ", field.id);
    }

    let mut items = Vec::new();
    for (id, value) in &new.items {
        let spent =
            old.and_then(|(part, shown)| part.items.iter().find(|old| old.0 == *id && !shown.bag.contains(&old.1)));
        match spent {
            Some((_, old_value)) if old_value != value => conflicts.push("bag".into()),
            Some(_) => {}
            None => items.push(*value),
        }
    }
    items.extend(old.iter().flat_map(|(_, shown)| &shown.bag).filter(|item| **item >= FIRST_EARNED));
    let items: String = items.iter().map(|item| format!("{item}, ")).collect();
    format!("self.p{}:load({{ {values}}}, {{ {items}}})", new.id)
}

/// Whether an edit is one that need not land, as long as it says so: it removes the code of what play has made, or it
/// changes a list that play has taken from.
fn may_stay_old(old: &Program, new: &Program, shown: &BTreeMap<u64, Shown>) -> bool {
    old.parts.iter().any(|old| {
        let Some(new) = new.parts.iter().find(|new| new.id == old.id) else { return old.birth == Birth::Play };
        let bag = &shown[&old.id].bag;
        let has_spent = old.items.iter().any(|(_, item)| !bag.contains(item));
        let may_be_grid = bag.len() == old.items.len() && bag.len() == new.items.len();
        old.items != new.items && has_spent && (may_be_grid || old.birth == Birth::Play)
    })
}

fn write(folder: &Folder, old: &Texts, new: &Texts) {
    for path in old.keys().filter(|path| !new.contains_key(*path)) {
        std::fs::remove_file(folder.path().join(path)).unwrap();
    }
    new.iter().for_each(|(path, text)| folder.write(path, text));
}

fn start(program: &Program, is_recorded: bool) -> Game {
    let folder = Folder::with(&[]);
    write(&folder, &Texts::new(), &texts_of(program));
    let (files, record) = (folder.files(), is_recorded.then(|| folder.path().join("run.replay")));
    Game::new(folder, files, Options { has_overlay: true, record, ..Options::default() })
}

/// A game, with the line that each of its ticks has printed.
struct Run {
    game: Game,
    program: Program,
    lines: Vec<String>,
    edits: Vec<String>,
}

impl Run {
    fn step(&mut self) -> String {
        let line = self.game.step(1);
        assert!(!line.is_empty(), "{:?}\n{}", self.edits, self.game.reported());
        self.lines.push(line.clone());
        line
    }

    fn play(&mut self, random: &mut Random) {
        for _ in 0..random.below(4) {
            let key = if random.below(2) == 0 { "e" } else { "s" };
            for is_down in [true, false] {
                self.game.key(key, is_down);
                self.lines.push(self.game.step(0));
            }
        }
        self.step();
    }

    /// Saves a few edits at once. Returns whether they have all landed.
    fn edit(&mut self, random: &mut Random, seed: u64) -> bool {
        let old = self.program.clone();
        let edits = self.program.edit_several(random);
        self.edits.push(edits);
        let (old_texts, new_texts) = (texts_of(&old), texts_of(&self.program));
        write(&self.game.folder, &old_texts, &new_texts);
        self.game.session.reload();
        let reported = self.game.reported();

        let mut oracle = start(&self.program, false);
        oracle.step(3);
        let shown = parse(self.lines.last().unwrap());
        let (mut conflicts, mut has_conflicts) = (Vec::new(), false);
        for part in &self.program.parts {
            let before = old.parts.iter().find(|old| old.id == part.id).map(|old| (old, &shown[&old.id]));
            let mut own_conflicts = Vec::new();
            oracle.ask(&load_state(part, before, &mut own_conflicts));
            has_conflicts |= !own_conflicts.is_empty();
            // What a constructor has made in play, and play has then changed, is simply play's.
            conflicts.extend(own_conflicts.into_iter().filter(|_| part.birth != Birth::Play));
        }

        let lines: Vec<_> = (0..3).map(|_| (self.game.step(1), oracle.step(1))).collect();
        self.lines.extend(lines.iter().map(|(line, _)| line.clone()));
        let is_right = lines.iter().all(|(line, expected)| !line.is_empty() && parse(line) == parse(expected));
        let is_named = reported.contains("Still old");
        let names_conflicts = conflicts.iter().all(|conflict| reported.contains(conflict));
        let is_as_promised = match may_stay_old(&old, &self.program, &shown) {
            true => is_right || is_named,
            false => is_right && names_conflicts && (!is_named || has_conflicts),
        };
        if !is_as_promised {
            let whole =
                |texts: &Texts| -> String { texts.iter().map(|(path, text)| format!("-- {path}\n{text}")).collect() };
            let diff = TextDiff::from_lines(whole(&old_texts), whole(&new_texts)).unified_diff().to_string();
            let styles: Vec<_> = old.parts.iter().map(|part| (part.id, part.style, part.birth, part.driver)).collect();
            let later = self.game.reported();
            panic!("seed {seed}: {:?} {styles:?}\n{reported}{later}{:#?} {conflicts:?}\n{diff}", self.edits, lines[0]);
        }
        is_right && !reported.contains("deleted") && (!is_named || has_conflicts)
    }

    /// Checks that the edits have left the past as it was, in the session and in its replay file.
    fn check_the_past(mut self, random: &mut Random) {
        for _ in 0..3 {
            let tick = random.below(self.lines.len() as u64);
            self.game.seek(tick);
            self.game.session.step();
            assert_eq!(self.game.step(1), self.lines[tick as usize], "{:?}", self.edits);
        }
        self.game.session.finish(Ending::Over);
        let folder = self.game.folder;
        let (files, replay) = (folder.files(), Some(folder.path().join("run.replay")));
        let mut replayed = Game::new(folder, files, Options { replay, ..Options::default() });
        for line in &self.lines {
            assert_eq!(replayed.step(1), *line, "{:?}\n{}", self.edits, replayed.reported());
        }
    }
}

#[test]
fn an_edited_game_is_a_fresh_one_with_what_play_has_earned() {
    let (mut saves, mut not_landed) = (0, 0);
    let first_seed = std::env::var("FIRST_SEED").map_or(0, |seed| seed.parse().unwrap());
    rounds("edited games", 12, |round| {
        let seed = first_seed + round;
        let random = &mut Random::new(seed);
        let program = Program::new(random);
        let mut run = Run { game: start(&program, true), program, lines: Vec::new(), edits: Vec::new() };
        run.step();
        for _ in 0..5 {
            run.play(random);
            saves += 1;
            if !run.edit(random, seed) {
                not_landed += 1;
                return;
            }
        }
        run.check_the_past(random);
    });
    println!("{saves} saves, of which {not_landed} were named as old and did not land");
}
