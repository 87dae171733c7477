//! Earlier saves that a player can go back to, in the folder `save-copies`.
//!
//! A copy is a whole save, so it can also be put in place by hand. Its first line is a comment that describes it, in
//! JSON, so that listing the copies reads little of each.

use std::collections::HashSet;
use std::io::{self, BufRead, BufReader, Read};
use std::mem::discriminant;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use super::file::{self, Content};
use super::folder::SaveFolder;
use crate::base::{Diagnostic, Result};
use crate::files::{Files, is_text};
use crate::platform::is_absent;
use crate::stage::SaveData;

const COMMENT: &str = "// ";
/// A day, in milliseconds.
const DAY: u64 = 24 * 60 * 60 * 1000;
/// The periods whose first copy is kept, each as its length and a count: the last seven days, and the last six months.
/// Only periods that have a copy are counted, so a break from the game deletes nothing.
const PERIODS_KEPT: [(u64, usize); 2] = [(DAY, 7), (30 * DAY, 6)];
/// The most bytes that are read of a copy's first line.
const DESCRIPTION_LIMIT: u64 = 1 << 20;

/// The mods that a game is played with.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct ModSet {
    pub names: Vec<String>,
    /// A hash of their scripts and scenes, so that another version of a mod counts as another mod.
    content: u64,
}

impl ModSet {
    /// Returns the mods that are on in these files.
    pub fn of(files: &Files) -> Self {
        let mut set = Self::default();
        let mut hasher = Xxh3Default::new();
        for layer in files.active_mods() {
            for path in layer.paths().filter(|path| is_text(path)) {
                hasher.update(path.as_bytes());
                hasher.update(&layer.bytes(path).unwrap_or_default());
            }
            set.names.push(layer.name.clone());
            set.content = hasher.digest();
        }
        set
    }
}

/// Why a copy was kept.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum CopyReason {
    /// A run was about to make its first change, or had gone on for some minutes.
    Routine,
    /// The game was about to be played with these mods.
    ModsChanged { next_mods: Vec<String> },
    /// A mod was about to remove one of the game's values, or to give it another type.
    RemovalByMod,
    /// A rewind or a rebuild was about to give the game another save.
    Rewind,
    /// The player was about to go back to another copy.
    Restore,
    /// A run ended with changes that `save.ron` could not take.
    Unwritten,
}

impl CopyReason {
    /// How many of the newest copies with this reason are kept. Each reason has its own count, so that none can crowd
    /// out another.
    fn count_kept(&self) -> usize {
        match self {
            Self::ModsChanged { .. } => 20,
            Self::RemovalByMod => 10,
            Self::Routine | Self::Restore => 5,
            Self::Rewind | Self::Unwritten => 3,
        }
    }
}

/// Describes a copy that is on disk.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct SaveCopy {
    /// When it was kept, in milliseconds since 1970. No two copies have the same.
    time: u64,
    pub reason: CopyReason,
    /// The mods that the game was being played with until then.
    pub mods: Vec<String>,
    pub key_count: usize,
    /// A hash of its content.
    hash: u64,
    /// The name of its file in `save-copies`.
    #[serde(skip)]
    pub file_name: String,
}

impl SaveCopy {
    /// Returns how long ago it was kept, given `WallClock::since_epoch`.
    pub fn age(&self, now: Duration) -> Duration {
        now.saturating_sub(Duration::from_millis(self.time))
    }

    /// Returns the mods that were switched on just after it was kept.
    pub fn added_mods(&self) -> Vec<&str> {
        let CopyReason::ModsChanged { next_mods } = &self.reason else { return Vec::new() };
        next_mods.iter().filter(|name| !self.mods.contains(name)).map(String::as_str).collect()
    }
}

/// A copy that is yet to be written.
#[derive(Clone)]
pub struct NewCopy {
    pub reason: CopyReason,
    data: SaveData,
    mods: Vec<String>,
}

impl NewCopy {
    pub fn new(reason: CopyReason, data: SaveData, mods: &ModSet) -> Self {
        Self { reason, data, mods: mods.names.clone() }
    }

    /// Whether the save must not change until this copy is on disk.
    pub fn is_required(&self) -> bool {
        matches!(self.reason, CopyReason::ModsChanged { .. } | CopyReason::RemovalByMod | CopyReason::Restore)
    }
}

/// Returns the folder that holds the copies.
pub fn folder_of(folder: &SaveFolder) -> PathBuf {
    folder.path.join("save-copies")
}

fn last_mods_path(folder: &SaveFolder) -> PathBuf {
    folder_of(folder).join("last-mods.json")
}

/// Returns the mods that the save was last played with.
pub fn last_mods(folder: &SaveFolder) -> ModSet {
    match folder.disk().read(&last_mods_path(folder)) {
        Err(cause) if is_absent(&cause) => ModSet::default(),
        // A set that cannot be read is taken to differ from any other, so that a copy is kept.
        read => {
            let parsed = read.ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
            parsed.unwrap_or(ModSet { names: Vec::new(), content: u64::MAX })
        }
    }
}

/// Records the mods that the save is now played with.
pub fn note_mods(folder: &SaveFolder, mods: &ModSet) -> io::Result<()> {
    folder.disk().replace(&last_mods_path(folder), &serde_json::to_vec(mods)?)
}

/// Writes a copy, and deletes those that are no longer needed. A routine copy is skipped if it has the same content as
/// the newest copy.
pub fn keep(folder: &SaveFolder, new: &NewCopy) -> io::Result<()> {
    let text = file::text_of(&new.data)?;
    let hash = xxh3_64(text.as_bytes());
    let mut copies = list(folder)?;
    let newest = copies.first();
    if new.reason == CopyReason::Routine && newest.is_some_and(|newest| newest.hash == hash) {
        return Ok(());
    }

    // The new copy counts as the newest even if the date has been set back.
    let now = folder.platform.clock.since_epoch().as_millis() as u64;
    let time = now.max(newest.map_or(0, |newest| newest.time.saturating_add(1)));
    let copy = SaveCopy {
        time,
        reason: new.reason.clone(),
        mods: new.mods.clone(),
        key_count: new.data.keys().len(),
        hash,
        file_name: format!("save-{time}.ron"),
    };
    let content = format!("{COMMENT}{}\n{text}", serde_json::to_string(&copy)?);
    folder.disk().replace(&folder_of(folder).join(&copy.file_name), content.as_bytes())?;

    copies.insert(0, copy);
    for old in surplus(&copies) {
        // One that stays does no harm, and is tried again with the next copy.
        _ = folder.disk().remove_if_present(&folder_of(folder).join(&old.file_name));
    }
    Ok(())
}

/// Picks the copies to delete from a list that has the newest first. A copy stays if it is one of the newest few
/// distinct copies with its reason, or if one of the two functions below keeps it.
fn surplus(copies: &[SaveCopy]) -> Vec<&SaveCopy> {
    // A copy's time is unique, so it serves as the copy's id.
    let mut long_lived = from_before_each_mod(copies);
    long_lived.extend(first_of_each_period(copies));
    let mut kept: Vec<&SaveCopy> = Vec::new();
    let mut surplus = Vec::new();
    for copy in copies {
        let same_kind = kept.iter().filter(|newer| discriminant(&newer.reason) == discriminant(&copy.reason));
        let newer_hashes: Vec<u64> = same_kind.map(|newer| newer.hash).collect();
        if newer_hashes.len() < copy.reason.count_kept() && !newer_hashes.contains(&copy.hash) {
            kept.push(copy);
        } else if !long_lived.contains(&copy.time) {
            surplus.push(copy);
        }
    }
    surplus
}

/// Returns the times of two copies for each mod: the one from before the mod was first switched on, and the one from
/// before the first removal of a value while it was on. Those are never deleted, as a player may notice only much later
/// what a mod has done.
fn from_before_each_mod(copies: &[SaveCopy]) -> HashSet<u64> {
    let mut switched_on = HashSet::new();
    let mut on_at_a_removal = HashSet::new();
    let mut times = HashSet::new();
    for copy in copies.iter().rev() {
        for name in copy.added_mods() {
            if switched_on.insert(name) {
                times.insert(copy.time);
            }
        }
        if copy.reason == CopyReason::RemovalByMod {
            for name in &copy.mods {
                if on_at_a_removal.insert(name) {
                    times.insert(copy.time);
                }
            }
        }
    }
    times
}

/// Returns the times of the copies that `PERIODS_KEPT` keeps. They give the player a few older saves to go back to.
fn first_of_each_period(copies: &[SaveCopy]) -> Vec<u64> {
    let mut times = Vec::new();
    for (length, count) in PERIODS_KEPT {
        let periods = copies.chunk_by(|one, other| one.time / length == other.time / length);
        // The list has the newest first, so a period's first copy is its last entry.
        times.extend(periods.take(count).filter_map(|period| period.last()).map(|copy| copy.time));
    }
    times
}

/// Returns the copies, newest first. A file that Coracle did not write is left out, and so is never deleted.
pub fn list(folder: &SaveFolder) -> io::Result<Vec<SaveCopy>> {
    let mut copies = Vec::new();
    for file_name in folder.names_in(&folder_of(folder))? {
        if file_name.starts_with("save-") && file_name.ends_with(".ron") {
            copies.extend(read_description(folder, file_name));
        }
    }
    copies.sort_by_key(|copy| std::cmp::Reverse(copy.time));
    Ok(copies)
}

/// Reads the comment on a copy's first line. Returns `None` if it cannot, or if the file has been renamed.
fn read_description(folder: &SaveFolder, file_name: String) -> Option<SaveCopy> {
    let file = folder.disk().open(&folder_of(folder).join(&file_name)).ok()?;
    let mut line = String::new();
    BufReader::new(file.take(DESCRIPTION_LIMIT)).read_line(&mut line).ok()?;
    let copy: SaveCopy = serde_json::from_str(line.strip_prefix(COMMENT)?).ok()?;
    (file_name == format!("save-{}.ron", copy.time)).then_some(SaveCopy { file_name, ..copy })
}

/// Reads the save that a copy holds.
pub fn read(folder: &SaveFolder, copy: &SaveCopy) -> Result<SaveData> {
    let path = folder_of(folder).join(&copy.file_name);
    let reason = match file::read(folder.disk(), &path) {
        Ok(Content::Valid(data)) => return Ok(data),
        Ok(Content::Missing) => "it is gone".into(),
        Ok(Content::Damaged(reason)) => format!("it is damaged ({reason})"),
        Err(cause) => cause.to_string(),
    };
    Err(Diagnostic::new(format!("cannot go back to {}: {reason}", path.display())).help("pick another copy"))
}
