//! The recording of a run, which is its start and all its input, and the replay file that stores it.
//!
//! Records have the same encoding in memory as in the file. Play only appends records, so a crash can cut a replay
//! short but cannot corrupt it.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::FileEdit;
use crate::base::{Diagnostic, Place, Result, Source};
use crate::data::{Node, Value, parse, read_as};
use crate::files::{FileChange, Files};
use crate::input::{Edit, Event, InputState};
use crate::platform::{Disk, FileKind};
use crate::stage::{SaveData, Start};

/// The first bytes of every replay file.
const MAGIC: &[u8] = b"coracle replay\n";
/// The newest format version. A file gets the oldest that can hold it:
/// - Version 2 differs from 1 in `Header::save`, and is for a save that has keys that were set with mods on.
/// - Version 3 adds the records that hold a `FileEdit`.
const VERSION: u8 = 3;
/// The largest file that is read, in bytes.
const SIZE_LIMIT: u64 = 256 << 20;

/// The part of a replay file that describes the run's start. A file holds `MAGIC`, a byte for the version, this header
/// and then the records. The header and the records are in postcard's encoding.
#[derive(Serialize, Deserialize)]
struct Header {
    build: String,
    mods: Vec<String>,
    scene: String,
    /// The first scene's props, as RON.
    props: String,
    seed: u64,
    locale: String,
    fullscreen: bool,
    /// The save at the start, as RON: a struct of `SaveData::to_fields`, or in version 1 just the map of its keys.
    save: String,
    input: InputState,
}

/// The low 16 bits of `Runtime::checksum`. That covers all earlier ticks too, so a difference that these bits happen
/// to miss shows one tick later.
pub type Checksum = [u8; 2];

/// One step of a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Record {
    /// A tick with no input. It is the usual record, and takes three bytes.
    Quiet(Checksum),
    /// Any other tick. See `RecordedTick` for its fields.
    Tick { events: Vec<Event>, targets: Vec<u32>, checksum: Option<Checksum> },
    /// A change that the overlay made between two ticks.
    Edit(Edit),
    /// Marks that the tick before loaded another scene.
    NextScene,
    /// An edit to the game's files between two ticks.
    Files(FileEdit),
    /// Does what `NextScene` does, for a scene that began under edited files, as it does after F5.
    NextSceneUnder(FileEdit),
}

/// The content of either kind of tick record.
pub struct RecordedTick<'a> {
    pub events: &'a [Event],
    /// What each click and each use of a widget hit. See `Runtime::input_targets`.
    pub targets: &'a [u32],
    /// `None` if the tick ended in an error.
    pub checksum: Option<Checksum>,
}

impl Record {
    /// Cuts a runtime's checksum down to what a record holds.
    pub fn checksum(whole: u64) -> Checksum {
        (whole as u16).to_le_bytes()
    }

    /// Makes the shortest record for a tick. `checksum` is `None` if the tick ended in an error.
    pub fn of_tick(events: Vec<Event>, targets: &[u32], checksum: Option<u64>) -> Self {
        match checksum.map(Self::checksum) {
            Some(checksum) if events.is_empty() => Self::Quiet(checksum),
            checksum => Self::Tick { events, targets: targets.into(), checksum },
        }
    }

    /// Returns the tick that this records, if it is one.
    pub fn tick(&self) -> Option<RecordedTick<'_>> {
        match self {
            Self::Quiet(checksum) => Some(RecordedTick { events: &[], targets: &[], checksum: Some(*checksum) }),
            Self::Tick { events, targets, checksum } => Some(RecordedTick { events, targets, checksum: *checksum }),
            Self::Edit(_) | Self::NextScene | Self::Files(_) | Self::NextSceneUnder(_) => None,
        }
    }

    pub fn is_change_of_scene(&self) -> bool {
        matches!(self, Self::NextScene | Self::NextSceneUnder(_))
    }

    pub(super) fn file_edit(&mut self) -> Option<&mut FileEdit> {
        if let Self::Files(edit) | Self::NextSceneUnder(edit) = self { Some(edit) } else { None }
    }

    /// Whether the game's newest files have all that this record does. `saved` has the serials of the editor's edits
    /// that have been written to them.
    pub(super) fn is_in_newest_files(&self, saved: &FxHashSet<u64>) -> bool {
        match self {
            Self::Edit(edit) => edit.serial().is_some_and(|serial| saved.contains(&serial)),
            other => matches!(other, Self::Files(_)),
        }
    }

    /// Appends the record's bytes.
    pub fn write(&self, into: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        _ = postcard::to_io(self, into);
    }

    /// Returns the record at `offset`, and the offset of the next.
    pub fn read(body: &[u8], offset: usize) -> Option<(Self, usize)> {
        let (record, rest) = postcard::take_from_bytes(body.get(offset..)?).ok()?;
        Some((record, body.len() - rest.len()))
    }
}

/// A whole run. Together with the game's files, edited or not, it is enough to reproduce every tick.
pub struct Recording {
    pub start: Start,
    /// The version and the system that made it, as `this_build` gives them.
    pub build: String,
    /// The names of the mods that were on, in order.
    pub mods: Vec<String>,
    /// The encoded records.
    pub(super) body: Vec<u8>,
}

impl Recording {
    /// The version of the running program.
    pub const THIS_VERSION: &str = env!("CARGO_PKG_VERSION");

    /// Starts a recording that has no tick yet.
    pub fn new(start: Start, mods: Vec<String>) -> Self {
        Self { start, build: Self::this_build(), mods, body: Vec::new() }
    }

    /// Describes the running program, such as "0.1.0 on linux x86_64".
    pub fn this_build() -> String {
        format!("{} on {} {}", Self::THIS_VERSION, std::env::consts::OS, std::env::consts::ARCH)
    }

    /// Returns the version of the program that made it, such as "0.1.0".
    pub fn version(&self) -> &str {
        self.build.split_once(' ').map_or(&self.build, |(version, _)| version)
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.records_from(0)
    }

    pub(super) fn records_from(&self, mut offset: usize) -> impl Iterator<Item = Record> {
        std::iter::from_fn(move || {
            let (record, next_offset) = Record::read(&self.body, offset)?;
            offset = next_offset;
            Some(record)
        })
    }

    pub fn has_file_edits(&self) -> bool {
        self.records().any(|mut record| record.file_edit().is_some())
    }

    /// Returns the files as they were when the run began, given those that the game has now.
    ///
    /// A file that has been edited again since the run ends up in the recording, in place of its last recorded version.
    /// So the replay of an error shows whether that is fixed.
    pub(super) fn fit_to(&mut self, files: &Files) -> Files {
        let mut records: Vec<Record> = self.records().collect();
        let mut by_file: BTreeMap<(usize, String), Vec<&mut FileChange>> = BTreeMap::new();
        for change in records.iter_mut().filter_map(Record::file_edit).flat_map(|edit| &mut edit.changes) {
            by_file.entry((change.layer, change.path.clone())).or_default().push(change);
        }
        for ((layer, path), changes) in &mut by_file {
            let present = files.content(*layer, path);
            let is_recorded = changes.iter().any(|change| change.before == present || change.after == present);
            if let Some(last) = changes.last_mut().filter(|_| !is_recorded) {
                last.after = present;
            }
        }
        let first_contents =
            by_file.iter().map(|((layer, path), changes)| (*layer, path.as_str(), changes[0].before.as_deref()));
        let first_files = files.with_contents(files, first_contents);

        self.body.clear();
        for record in records {
            record.write(&mut self.body);
        }
        first_files
    }

    /// Returns the content of a replay file.
    pub fn to_bytes(&self) -> Vec<u8> {
        let start = &self.start;
        let version = match (self.has_file_edits(), start.save.has_keys_from_mod_runs()) {
            (true, _) => 3,
            (false, true) => 2,
            (false, false) => 1,
        };
        let save = write_save(&start.save, version);
        let header = Header {
            build: self.build.clone(),
            mods: self.mods.clone(),
            scene: start.scene.to_string(),
            props: Value::Map(start.props.clone()).to_string(),
            seed: start.seed,
            locale: start.locale.to_string(),
            fullscreen: start.fullscreen,
            save,
            input: start.input.clone(),
        };
        let mut bytes = [MAGIC, &[version]].concat();
        // Writing to memory cannot fail.
        _ = postcard::to_io(&header, &mut bytes);
        bytes.extend(&self.body);
        bytes
    }

    /// Whether recording to this path would overwrite a file that is not a replay.
    pub fn would_destroy(disk: &dyn Disk, path: &Path) -> bool {
        if disk.kind_of(path) != Some(FileKind::File) {
            return false;
        }
        let Ok(file) = disk.open(path) else { return false };
        let mut first_bytes = Vec::new();
        let was_read = file.take(MAGIC.len() as u64).read_to_end(&mut first_bytes).is_ok();
        // A file that is empty, or that ends partway through `MAGIC`, counts as a replay that was cut short.
        was_read && !MAGIC.starts_with(&first_bytes)
    }

    /// Reads a replay file.
    pub fn open(disk: &dyn Disk, path: &Path) -> Result<Self> {
        let recording = read_within_limit(disk, path).and_then(|bytes| Self::from_bytes(&bytes));
        recording.map_err(|problem| problem.at(&Place::file(&path.display().to_string())))
    }

    /// Reads the content of a replay file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let (version, after_version) = match bytes.strip_prefix(MAGIC) {
            Some([version @ 1..=VERSION, rest @ ..]) => (*version, rest),
            Some([version, ..]) => {
                let problem = Diagnostic::new(format!("this replay has format version {version}"));
                return Err(problem.help("open it with a newer Coracle"));
            }
            _ => return Err(Diagnostic::new("this is not a replay").help("make one with `coracle run --record FILE`")),
        };
        let (header, body) = postcard::take_from_bytes::<Header>(after_version).map_err(|_| damaged())?;
        if !header.input.is_valid() {
            return Err(damaged());
        }
        let start = Start {
            scene: header.scene.into(),
            props: read_as(&parse_field(&header.props)?).map_err(|_| damaged())?,
            seed: header.seed,
            locale: header.locale.into(),
            fullscreen: header.fullscreen,
            save: read_save(&header.save, version)?,
            input: header.input,
        };
        Ok(Self { start, build: header.build, mods: header.mods, body: whole_records(body)?.into() })
    }
}

fn damaged() -> Diagnostic {
    Diagnostic::new("this replay is damaged")
}

fn read_within_limit(disk: &dyn Disk, path: &Path) -> Result<Vec<u8>> {
    let unreadable = |cause| Diagnostic::new(format!("cannot read this replay: {cause}"));
    if disk.metadata(path).map_err(unreadable)?.size > SIZE_LIMIT {
        return Err(Diagnostic::new(format!("this replay's size is past the limit of {} MiB", SIZE_LIMIT >> 20)));
    }
    disk.read(path).map_err(unreadable)
}

/// Parses one of the header's RON fields.
fn parse_field(text: &str) -> Result<Node> {
    let node = parse(&Source::new("replay", text)).map_err(|_| damaged())?;
    Ok(node.without_places())
}

fn write_save(save: &SaveData, version: u8) -> String {
    let keys = Vec::from_iter(save.keys());
    if version == 1 { save.to_map(&keys) } else { format!("(\n{})", save.to_fields(&keys)) }
}

fn read_save(text: &str, version: u8) -> Result<SaveData> {
    let node = parse_field(text)?;
    let mut save = SaveData::default();
    let read = if version == 1 { save.read_map(&node) } else { save.read_fields(&node) };
    read.map_err(|_| damaged())?;
    Ok(save)
}

/// Checks every record, and leaves out a last one that a crash has cut short.
fn whole_records(body: &[u8]) -> Result<&[u8]> {
    let mut rest = body;
    loop {
        match postcard::take_from_bytes::<Record>(rest) {
            Ok((_, after)) => rest = after,
            Err(postcard::Error::DeserializeUnexpectedEnd) => return Ok(&body[..body.len() - rest.len()]),
            Err(_) => return Err(damaged()),
        }
    }
}
