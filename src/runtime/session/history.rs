use std::io::Write;
use std::path::{Path, PathBuf};

use crate::base::{Diagnostic, Result};
use crate::platform::Disk;
use crate::runtime::recording::{Record, Recording};
use crate::stage::{Stage, Start};

const ERROR_REPLAYS_KEPT: usize = 20;

/// The run so far, and where in it the game stands. Offsets are into the recording's body.
pub struct History {
    recording: Recording,
    scene_start: Start,
    scene_offset: usize,
    /// Before the end after a rewind, or during a replay.
    cursor: usize,
    /// Whether ticks take their input from beyond the cursor.
    following: bool,
    /// Whether those ticks must match their checksums.
    checked: bool,
    /// Whether the files have changed since the run began, so that its earlier scenes may no longer replay.
    edited: bool,
    file: Option<RecordFile>,
}

struct RecordFile {
    path: PathBuf,
    file: Box<dyn Write>,
    /// How much of the body it holds. None if it must be written afresh.
    written: Option<usize>,
}

impl History {
    pub fn new(recording: Recording) -> Self {
        Self {
            scene_start: recording.start.clone(),
            recording,
            scene_offset: 0,
            cursor: 0,
            following: false,
            checked: false,
            edited: false,
            file: None,
        }
    }

    pub fn replaying(recording: Recording) -> Self {
        Self { following: true, checked: true, ..Self::new(recording) }
    }

    pub fn writing_to(mut self, disk: &dyn Disk, path: Option<PathBuf>) -> Result<Self> {
        if let Some(path) = path {
            let file = disk.create(&path).map_err(|cause| cannot_record(&path, &cause))?;
            self.file = Some(RecordFile { path, file, written: None });
        }
        self.flush(disk).map(|()| self)
    }

    pub fn scene_start(&self) -> &Start {
        &self.scene_start
    }

    /// The records of the scene in play, and perhaps those of later ones.
    pub fn scene_bytes(&self) -> &[u8] {
        &self.recording.body[self.scene_offset..]
    }

    /// How many of `scene_bytes` the game has been through.
    pub fn scene_bytes_played(&self) -> usize {
        self.cursor - self.scene_offset
    }

    /// The ticks of this scene that lie beyond the cursor.
    pub fn ticks_ahead(&self) -> u64 {
        let records =
            self.recording.records_from(self.cursor).take_while(|record| !matches!(record, Record::NextScene));
        records.filter(|record| record.tick().is_some()).count() as u64
    }

    pub fn is_following(&self) -> bool {
        self.following
    }

    pub fn is_checked(&self) -> bool {
        self.checked
    }

    pub fn is_at_end(&self) -> bool {
        self.cursor == self.recording.body.len()
    }

    pub fn is_before_first_tick(&self) -> bool {
        self.cursor == 0
    }

    pub fn follow(&mut self) {
        self.following = true;
    }

    pub fn stop_following(&mut self) {
        (self.following, self.checked) = (false, false);
    }

    pub fn note_edit(&mut self) {
        (self.edited, self.checked) = (true, false);
    }

    pub fn next_recorded(&mut self) -> Option<Record> {
        let next = self.following.then(|| Record::read(&self.recording.body, self.cursor)).flatten();
        match &next {
            Some((_, after)) => self.cursor = *after,
            None => self.stop_following(),
        }
        next.map(|(record, _)| record)
    }

    /// What lay beyond the cursor is dropped.
    pub fn append(&mut self, record: &Record) {
        if !self.is_at_end() {
            self.recording.body.truncate(self.cursor);
            self.rewrite_file();
        }
        record.write(&mut self.recording.body);
        self.cursor = self.recording.body.len();
    }

    pub fn begin_scene(&mut self, start: Start) {
        match Record::read(&self.recording.body, self.cursor) {
            Some((Record::NextScene, after)) if self.following => self.cursor = after,
            _ => self.append(&Record::NextScene),
        }
        (self.scene_start, self.scene_offset) = (start, self.cursor);
    }

    /// Puts a rebuild's records in place of the first `replaced` bytes of the scene, and stands after them.
    pub fn splice(&mut self, start: Start, replaced: usize, records: Vec<u8>) {
        self.cursor = self.scene_offset + records.len();
        self.recording.body.splice(self.scene_offset..self.scene_offset + replaced, records);
        if self.scene_offset == 0 {
            self.recording.start = start.clone();
        }
        self.scene_start = start;
        self.rewrite_file();
    }

    fn rewrite_file(&mut self) {
        self.file.iter_mut().for_each(|file| file.written = None);
    }

    /// Brings the file of `--record` up to date. After a failure it is given up.
    pub fn flush(&mut self, disk: &dyn Disk) -> Result<()> {
        let Some(mut record) = self.file.take() else { return Ok(()) };
        let (file, recording) = (&mut record.file, &self.recording);
        let written = match record.written {
            Some(written) => file.write_all(&recording.body[written..]),
            None => disk.create(&record.path).and_then(|emptied| {
                *file = emptied;
                file.write_all(&recording.to_bytes())
            }),
        };
        written.map_err(|cause| cannot_record(&record.path, &cause))?;
        self.file = Some(RecordFile { written: Some(recording.body.len()), ..record });
        Ok(())
    }

    /// Writes a replay that ends in the present error, and deletes all but the newest of the earlier ones.
    pub fn keep_error(&self, disk: &dyn Disk, folder: &Path) -> std::io::Result<PathBuf> {
        let (start, offset) =
            if self.edited { (&self.scene_start, self.scene_offset) } else { (&self.recording.start, 0) };
        let (start, made_with, body) =
            (start.clone(), self.recording.made_with.clone(), self.recording.body[offset..self.cursor].to_vec());
        let bytes = Recording { start, made_with, body }.to_bytes();
        let path = folder.join(format!("error-{:08x}.replay", xxhash_rust::xxh3::xxh3_64(&bytes) as u32));
        disk.replace(&path, &bytes)?;
        let names = disk.list(folder)?.into_iter().filter(|name| name.to_string_lossy().starts_with("error-"));
        let mut kept: Vec<_> = names.map(|name| folder.join(name)).collect();
        kept.sort_by_cached_key(|entry| {
            std::cmp::Reverse(disk.metadata(entry).ok().and_then(|metadata| metadata.modified))
        });
        kept.iter().skip(ERROR_REPLAYS_KEPT).try_for_each(|entry| disk.remove(entry))?;
        Ok(path)
    }

    pub fn departure(&self, stage: &Stage) -> Diagnostic {
        let (build, mods) = &self.recording.made_with;
        let present: Vec<&String> = stage.library.files.layers()[1..].iter().map(|layer| &layer.name).collect();
        let help = if !present.iter().copied().eq(mods) {
            format!("it was recorded with the mods {mods:?}, and this run has {present:?}")
        } else if *build != Recording::this_build() {
            format!("it was recorded by Coracle {build}, and this is {}", Recording::this_build())
        } else {
            "the game's files have changed, or a script depends on addresses: it iterates over a table whose keys are \
             tables or functions, has a weak table, or uses `tostring` of a table"
                .into()
        };
        let (tick, scene) = (stage.clock.tick, &stage.scene.name);
        Diagnostic::new(format!("the game departs from the replay at tick {tick} of the scene {scene:?}")).help(help)
    }
}

fn cannot_record(path: &Path, cause: &std::io::Error) -> Diagnostic {
    Diagnostic::new(format!("cannot record to {}: {cause}", path.display()))
}
