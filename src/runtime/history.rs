//! The recording of the run so far, and the game's position in it.
//!
//! A recording is a string of encoded `Record`s: one for each tick, edit and change of scene. After a rewind, the
//! records beyond the game's position are kept until the player takes control again.

use std::cell::OnceCell;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::FileEdit;
use super::recording::{Record, Recording};
use crate::base::{Diagnostic, Result};
use crate::input::Edit;
use crate::platform::Disk;
use crate::stage::{Stage, Start};

/// How many replays of errors stay in a game's data folder.
const ERROR_REPLAYS_KEPT: usize = 20;

/// A recording with a cursor. All offsets are in bytes, from the start of the recording's body.
pub struct History {
    recording: Recording,
    /// How the scene in play began. Rewinding and rebuilding replay from there.
    scene_start: Start,
    /// Where the records of that scene begin.
    scene_offset: usize,
    /// Where the record of the change to that scene begins, unless it is the first.
    change_offset: usize,
    /// Where the game stands. It is before the end after a rewind, and during a replay.
    cursor: usize,
    /// How many ticks of that scene are recorded, once they have been counted. The overlay asks in every frame.
    scene_ticks: OnceCell<u64>,
    input: InputSource,
    /// Whether the files have changed since the run began, so that its earlier scenes may no longer replay.
    has_edits: bool,
    has_file_edits: bool,
    /// Whether the user has been told that the game differs from a replay of another version.
    has_noted_difference: bool,
    record_file: Option<RecordFile>,
}

/// Where the next tick takes its input from.
#[derive(Clone, Copy, PartialEq)]
enum InputSource {
    /// From the player. Recording the tick drops all records beyond the cursor.
    Live,
    /// From the record at the cursor.
    Recorded,
    /// From the record at the cursor, and the tick is then compared with that record's checksum.
    Verified,
}

/// The file that `--record` names.
struct RecordFile {
    disk: Arc<dyn Disk>,
    path: PathBuf,
    /// The open file, and how many bytes of the body it holds. `None` if it must be written afresh.
    open: Option<(Box<dyn Write>, usize)>,
}

impl History {
    /// Starts a history that the player will fill.
    pub fn new(recording: Recording) -> Self {
        Self {
            scene_start: recording.start.clone(),
            recording,
            scene_offset: 0,
            change_offset: 0,
            cursor: 0,
            scene_ticks: OnceCell::new(),
            input: InputSource::Live,
            has_edits: false,
            has_file_edits: false,
            has_noted_difference: false,
            record_file: None,
        }
    }

    /// Starts at the beginning of a replay. The game must match it, unless another version recorded it.
    pub fn replaying(recording: Recording) -> Self {
        Self { input: InputSource::Verified, ..Self::new(recording) }
    }

    /// Writes the recording to a file, now and at each `flush`.
    pub fn record_to(&mut self, disk: Arc<dyn Disk>, path: PathBuf) -> Result<()> {
        self.record_file = Some(RecordFile { disk, path, open: None });
        self.flush()
    }

    pub fn scene_start(&self) -> &Start {
        &self.scene_start
    }

    /// Returns the records of the scene in play. After a rewind or in a replay, those of later scenes may follow.
    pub fn scene_bytes(&self) -> &[u8] {
        &self.recording.body[self.scene_offset..]
    }

    /// Returns how many of `scene_bytes` the game has been through.
    pub fn scene_bytes_played(&self) -> usize {
        self.cursor - self.scene_offset
    }

    /// Returns how many ticks of this scene are recorded, given how many the game has been through.
    pub fn scene_length(&self, played_ticks: u64) -> u64 {
        if self.is_at_end() {
            return played_ticks;
        }
        let count = || {
            let records = self.recording.records_from(self.scene_offset);
            let in_this_scene = records.take_while(|record| !record.is_change_of_scene());
            in_this_scene.filter(|record| record.tick().is_some()).count() as u64
        };
        played_ticks.max(*self.scene_ticks.get_or_init(count))
    }

    /// Counts the ticks that the game has been through, in all its scenes.
    fn ticks_played(&self) -> usize {
        let mut ticks = 0;
        let mut offset = 0;
        while let Some((record, next_offset)) = Record::read(&self.recording.body[..self.cursor], offset) {
            ticks += usize::from(record.tick().is_some());
            offset = next_offset;
        }
        ticks
    }

    /// Whether ticks take their input from the recording, and not from the player.
    pub fn is_playing_back(&self) -> bool {
        self.input != InputSource::Live
    }

    /// Whether ticks are compared with their recorded checksums.
    pub fn is_verifying(&self) -> bool {
        self.input == InputSource::Verified
    }

    /// Whether no record lies beyond the cursor.
    pub fn is_at_end(&self) -> bool {
        self.cursor == self.recording.body.len()
    }

    pub fn is_before_first_tick(&self) -> bool {
        self.cursor == 0
    }

    /// Makes ticks take their input from the recording, until it runs out.
    pub fn play_back(&mut self) {
        if self.input == InputSource::Live {
            self.input = InputSource::Recorded;
        }
    }

    /// Gives control back to the player. The next tick drops what lies beyond the cursor.
    pub fn go_live(&mut self) {
        self.input = InputSource::Live;
    }

    /// Notes that the files or the scene were edited, so that the recorded checksums no longer hold.
    pub fn note_edit(&mut self) {
        self.has_edits = true;
        if self.input == InputSource::Verified {
            self.input = InputSource::Recorded;
        }
    }

    /// Whether the files or the scene were edited, so that the game may take another course than it was recorded with.
    pub fn was_edited(&self) -> bool {
        self.has_edits
    }

    /// Puts the cursor this many bytes into the scene's records.
    pub fn move_to(&mut self, scene_bytes: usize) {
        self.cursor = self.scene_offset + scene_bytes;
    }

    /// Returns the record at the cursor.
    pub fn peek(&self) -> Option<Record> {
        Record::read(&self.recording.body, self.cursor).map(|(record, _)| record)
    }

    /// Replaces the record that has just been played, which began this many bytes into the scene's records.
    pub fn replace_last(&mut self, scene_bytes: usize, record: &Record) {
        let start = self.scene_offset + scene_bytes;
        let mut bytes = Vec::new();
        record.write(&mut bytes);
        let end = std::mem::replace(&mut self.cursor, start + bytes.len());
        self.recording.body.splice(start..end, bytes);

        // The number of ticks is the same, and counting them after each of many records would be slow.
        let scene_ticks = self.scene_ticks.clone();
        self.note_rewrite();
        self.scene_ticks = scene_ticks;
    }

    /// Returns the record to play next, and moves past it. Returns `None` if the player has, or now gets, control.
    pub fn next_recorded(&mut self) -> Option<Record> {
        if !self.is_playing_back() {
            return None;
        }
        let Some((record, next_offset)) = Record::read(&self.recording.body, self.cursor) else {
            self.go_live();
            return None;
        };
        if self.is_verifying() && record.is_change_of_scene() {
            // `begin_scene` has not stepped over this change of scene, so the game did not make it. The record goes, or
            // a rewind would take it for the end of the scene.
            self.recording.body.drain(self.cursor..next_offset);
            self.note_rewrite();
        } else {
            self.cursor = next_offset;
        }
        Some(record)
    }

    /// Adds a record at the cursor. What lay beyond the cursor is dropped.
    pub fn append(&mut self, record: &Record) {
        if !self.is_at_end() {
            self.recording.body.truncate(self.cursor);
            self.note_rewrite();
        }
        record.write(&mut self.recording.body);
        self.scene_ticks.take();
        self.cursor = self.recording.body.len();
    }

    /// Adds an edit at the cursor. While the recording is played back, the later ticks are kept, so that looping or
    /// scrubbing forward plays them with the edit in effect.
    pub fn insert_edit(&mut self, edit: Edit) {
        let record = Record::Edit(edit);
        if !self.is_playing_back() || self.is_at_end() {
            self.append(&record);
            return;
        }
        self.insert(&record);
        self.note_edit();
    }

    /// Adds a record at the cursor, and keeps what lies beyond.
    fn insert(&mut self, record: &Record) {
        let mut bytes = Vec::new();
        record.write(&mut bytes);
        let position = self.cursor;
        self.cursor += bytes.len();
        self.recording.body.splice(position..position, bytes);
        self.note_rewrite();
    }

    /// Adds an edit to the files at the cursor, as `insert_edit` does. It brings the game to the newest files, so the
    /// later records that those hold are removed. `saved` is as for `Record::is_in_newest_files`.
    pub fn insert_file_edit(&mut self, edit: FileEdit, saved: &FxHashSet<u64>) {
        let record = Record::Files(edit);
        if !self.is_playing_back() || self.is_at_end() {
            self.append(&record);
        } else {
            self.insert(&record);
            self.drop_edits_ahead(saved);
        }
        // The first such record changes the version in the file's header.
        if !std::mem::replace(&mut self.has_file_edits, true) {
            self.note_rewrite();
        }
        self.note_edit();
    }

    /// Removes the records beyond the cursor that the newest files hold.
    pub fn drop_edits_ahead(&mut self, saved: &FxHashSet<u64>) {
        let ahead: Vec<Record> = self.recording.records_from(self.cursor).collect();
        self.recording.body.truncate(self.cursor);
        for record in ahead.into_iter().filter(|record| !record.is_in_newest_files(saved)) {
            let record = if record.is_change_of_scene() { Record::NextScene } else { record };
            record.write(&mut self.recording.body);
        }
        self.note_rewrite();
    }

    /// Notes that the scene in play now begins under other files. `edit` leads to them from those of the scene before.
    pub fn begin_scene_under(&mut self, edit: FileEdit) {
        if self.scene_offset == 0 {
            return;
        }
        let mut bytes = Vec::new();
        let record = if edit.changes.is_empty() { Record::NextScene } else { Record::NextSceneUnder(edit) };
        record.write(&mut bytes);
        let played = self.scene_bytes_played();
        let end = std::mem::replace(&mut self.scene_offset, self.change_offset + bytes.len());
        self.recording.body.splice(self.change_offset..end, bytes);
        self.move_to(played);
        self.note_rewrite();
    }

    /// Returns the serials of the editor's edits that recorded edits to the files have saved.
    pub fn saved_serials(&self) -> impl Iterator<Item = u64> {
        let edits = self.recording.records_from(self.scene_offset).filter_map(|mut record| record.file_edit().cloned());
        edits.flat_map(|edit| edit.saved_serials)
    }

    /// Notes that the last tick has loaded another scene.
    pub fn begin_scene(&mut self, start: Start) {
        // During playback the change of scene is in the recording already, so the cursor only steps over it.
        self.change_offset = self.cursor;
        match Record::read(&self.recording.body, self.cursor) {
            Some((record, next_offset)) if record.is_change_of_scene() && self.is_playing_back() => {
                self.cursor = next_offset
            }
            // The replay did not change scene here, but the rest of its input must still be played.
            Some(_) if self.is_verifying() => self.insert(&Record::NextScene),
            _ => self.append(&Record::NextScene),
        }
        self.scene_start = start;
        self.scene_offset = self.cursor;
        self.scene_ticks.take();
    }

    /// Whether the cursor is this many bytes into the scene's records.
    pub fn is_at(&self, scene_bytes: usize) -> bool {
        self.scene_bytes_played() == scene_bytes
    }

    /// Takes a rebuild's result. Replaces the scene's start with `start` and its first `replaced` bytes with `records`,
    /// and puts the cursor just after those.
    pub fn splice(&mut self, start: Start, replaced: usize, records: Vec<u8>) {
        self.cursor = self.scene_offset + records.len();
        self.recording.body.splice(self.scene_offset..self.scene_offset + replaced, records);
        if self.scene_offset == 0 {
            self.recording.start = start.clone();
        }
        self.scene_start = start;
        self.note_rewrite();
    }

    /// Notes that earlier records have changed. The next `flush` then rewrites the whole `--record` file.
    fn note_rewrite(&mut self) {
        self.scene_ticks.take();
        if let Some(file) = &mut self.record_file {
            file.open = None;
        }
    }

    /// Brings the `--record` file up to date, if there is one. After a failure, nothing more is written to it.
    pub fn flush(&mut self) -> Result<()> {
        let Some(file) = &mut self.record_file else { return Ok(()) };
        let Err(cause) = file.update(&self.recording) else { return Ok(()) };
        let problem = Diagnostic::new(format!("cannot record to {}: {cause}", file.path.display()));
        self.record_file = None;
        Err(problem)
    }

    /// Writes a replay that ends in the present error, and returns its path. Only the newest few are kept.
    pub fn write_error_replay(&self, disk: &dyn Disk, folder: &Path) -> io::Result<PathBuf> {
        let mut replay = Recording::new(self.recording.start.clone(), self.recording.mods.clone());
        replay.build.clone_from(&self.recording.build);
        let mut first_offset = 0;
        // Earlier scenes may not replay under the edited files, so the replay begins at the current scene.
        if self.has_edits {
            replay.start = self.scene_start.clone();
            first_offset = self.scene_offset;
        }
        replay.body = self.recording.body[first_offset..self.cursor].to_vec();

        let bytes = replay.to_bytes();
        // The name depends on the content, so repeating the same run leaves only one file.
        let hash = xxhash_rust::xxh3::xxh3_64(&bytes) as u32;
        let path = folder.join(format!("error-{hash:08x}.replay"));
        disk.replace(&path, &bytes)?;
        remove_old_error_replays(disk, folder)?;
        Ok(path)
    }

    /// Whether the replay is of this version of Coracle, on whatever system. Only then must the game match it.
    pub fn is_of_this_version(&self) -> bool {
        self.recording.version() == Recording::THIS_VERSION
    }

    /// Returns the note for a tick that does not match a replay of another version, unless an earlier tick had it.
    pub fn note_difference(&mut self, stage: &Stage) -> Option<String> {
        if self.has_noted_difference {
            return None;
        }
        self.has_noted_difference = true;

        let recorded_by = self.recording.version().escape_debug();
        let this_version = Recording::THIS_VERSION;
        let tick = stage.clock.tick;
        let scene = &stage.scene.name;
        Some(format!(
            "this replay was recorded by Coracle {recorded_by}, and under {this_version} the game differs from tick \
             {tick} of the scene {scene:?}; the rest of its input still plays"
        ))
    }

    /// Returns the error for a tick that does not match a replay of this version, with the likeliest cause.
    pub fn departure(&self, stage: &Stage) -> Diagnostic {
        let mods = &self.recording.mods;
        let present_mods = stage.library.files.mod_names();
        let help = if present_mods != *mods {
            format!("it was recorded with the mods {mods:?}, and this run has {present_mods:?}")
        } else {
            let build = self.recording.build.escape_debug();
            format!("the game's files have probably changed since it was recorded, by Coracle {build}")
        };
        let tick = stage.clock.tick;
        let scene = &stage.scene.name;
        let tick_before = self.ticks_played().saturating_sub(1);
        Diagnostic::new(format!("the game departs from the replay at tick {tick} of the scene {scene:?}"))
            .help(format!("{help}; `--seek {tick_before}` opens it just before that"))
    }
}

impl RecordFile {
    /// Appends what the file lacks of the recording, or writes all of it afresh.
    fn update(&mut self, recording: &Recording) -> io::Result<()> {
        if let Some((file, written)) = &mut self.open {
            file.write_all(&recording.body[*written..])?;
            *written = recording.body.len();
        } else {
            let mut file = self.disk.create(&self.path)?;
            file.write_all(&recording.to_bytes())?;
            self.open = Some((file, recording.body.len()));
        }
        Ok(())
    }
}

/// Deletes all but the newest `ERROR_REPLAYS_KEPT` error replays.
fn remove_old_error_replays(disk: &dyn Disk, folder: &Path) -> io::Result<()> {
    let mut replays = Vec::new();
    for name in disk.list(folder)? {
        if name.to_string_lossy().starts_with("error-") {
            let path = folder.join(name);
            let modified = disk.metadata(&path).ok().and_then(|metadata| metadata.modified);
            replays.push((modified, path));
        }
    }
    replays.sort();
    for (_, path) in replays.iter().rev().skip(ERROR_REPLAYS_KEPT) {
        disk.remove(path)?;
    }
    Ok(())
}
