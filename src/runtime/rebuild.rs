//! A rebuild: a second runtime replays the recorded input of the current scene, from its start up to some tick. It then
//! *takes over*, which means that it replaces the running game.
//!
//! Rewinding works this way, and so do edits that cannot be patched in. The running game is untouched until the second
//! runtime takes over, so a rebuild that fails loses nothing.

use std::time::Duration;

use super::Runtime;
use super::history::History;
use super::notice::Notice;
use super::recording::{Record, RecordedTick};
use super::reloader::Update;
use crate::base::{Problems, TICK_RATE, limits};
use crate::frame::SoundCommand;
use crate::stage::Start;

/// A rebuild for an edit is given up after this long. The user can still force one with F5.
const EDIT_TIME_LIMIT: Duration = Duration::from_secs(2);
/// A rebuild that takes longer than this shows its progress.
const NOTICE_DELAY: Duration = Duration::from_millis(150);

/// Why a rebuild was started.
pub enum Purpose {
    /// To apply an edit. It takes over only if it is quick, and every click hits what it hit before.
    Edit(Box<Update>),
    /// To reach the present tick under the newest files, however long it takes and whatever the clicks hit.
    Present,
    /// To reach the present tick without the mod at this layer. It takes over only if the player loses nothing by it.
    DropMod(usize),
    /// To reach this tick.
    Seek(u64),
}

/// How a rebuild has ended.
pub enum Outcome {
    /// The replay has gone as far as it was meant to.
    Arrived,
    /// A rebuild for an edit was too slow, or took another course than the running game. The text is the reason, for
    /// the user.
    Diverged(String),
    /// A script failed, or the scene could not be loaded.
    Failed(Problems),
}

/// A replay in progress. Call `advance` until it returns an `Outcome`.
pub struct Rebuild {
    pub purpose: Purpose,
    pub runtime: Runtime,
    pub start: Start,
    /// How many bytes of the scene's records have been replayed.
    pub bytes_replayed: usize,
    /// Those records again, with the checksums that they have under the new files.
    pub new_records: Vec<u8>,
    /// The sounds that can still be heard at the end: volumes, music and loops.
    pub lasting_sounds: Vec<SoundCommand>,
    has_loaded: bool,
    /// The tick at which the running game stood when this began.
    present_tick: u64,
    /// When it began, by the wall clock.
    began: Duration,
}

impl Rebuild {
    /// Prepares a rebuild. `runtime` must be new, and have the files to replay with.
    pub fn new(purpose: Purpose, runtime: Runtime, start: Start, present_tick: u64) -> Self {
        Self {
            began: runtime.platform().clock.now(),
            purpose,
            runtime,
            start,
            bytes_replayed: 0,
            new_records: Vec::new(),
            lasting_sounds: Vec::new(),
            has_loaded: false,
            present_tick,
        }
    }

    /// Returns the tick that it is heading for, if it is a seek.
    pub fn seek_target(&self) -> Option<u64> {
        match self.purpose {
            Purpose::Seek(tick) => Some(tick),
            Purpose::Edit(_) | Purpose::Present | Purpose::DropMod(_) => None,
        }
    }

    /// Whether the scene has loaded, and at least one of its records has been replayed.
    pub fn has_replayed_anything(&self) -> bool {
        self.bytes_replayed > 0
    }

    /// Returns its progress, once it has taken long enough to be noticed.
    pub fn notice(&self) -> Option<Notice<'static>> {
        if self.runtime.platform().clock.since(self.began) <= NOTICE_DELAY {
            return None;
        }
        let last_tick = self.seek_target().unwrap_or(self.present_tick);
        let percent = self.runtime.stage().clock.tick * 100 / last_tick.max(1);
        Some(Notice::Replaying { percent })
    }

    /// Replays for about `budget`. Returns `None` if there is more to do.
    pub fn advance(&mut self, history: &History, budget: Duration) -> Option<Outcome> {
        let clock = self.runtime.platform().clock.clone();
        let slice_began = clock.now();
        loop {
            if let Some(outcome) = self.step(history) {
                return Some(outcome);
            }
            let now = clock.now();
            if self.is_for_edit() && now - self.began > EDIT_TIME_LIMIT {
                return Some(Outcome::Diverged("replaying takes more than two seconds".into()));
            }
            if now - slice_began >= budget {
                return None;
            }
        }
    }

    fn is_for_edit(&self) -> bool {
        matches!(self.purpose, Purpose::Edit(_))
    }

    /// Loads the scene, or replays one record. Returns `None` if there is more to do.
    fn step(&mut self, history: &History) -> Option<Outcome> {
        if !self.has_loaded {
            self.has_loaded = true;
            return match self.runtime.load(self.start.clone()) {
                Ok(()) => None,
                Err(problems) => Some(Outcome::Failed(problems)),
            };
        }
        let Some((record, next_offset)) = self.next_record(history) else { return Some(Outcome::Arrived) };
        if self.has_left_the_scene() {
            if self.is_for_edit() {
                return Some(Outcome::Diverged("the scene would have ended by now".into()));
            }
            return Some(Outcome::Arrived);
        }

        self.discard_output();
        self.bytes_replayed = next_offset;
        if let Some(tick) = record.tick() {
            return self.replay_tick(&tick);
        }
        if let Record::Edit(edit) = &record {
            // An edit that fails here may have failed the first time too, and is kept either way.
            _ = self.runtime.edit(edit);
        }
        record.write(&mut self.new_records);
        None
    }

    /// Returns the next record and the offset after it, or `None` if the goal has been reached.
    fn next_record(&self, history: &History) -> Option<(Record, usize)> {
        let (record, next_offset) = Record::read(history.scene_bytes(), self.bytes_replayed)?;
        let is_past_goal = match self.seek_target() {
            // The edits that follow the target tick still belong to it.
            Some(target) => self.runtime.stage().clock.tick >= target && record.tick().is_some(),
            None => self.bytes_replayed >= history.scene_bytes_played(),
        };
        if is_past_goal || matches!(record, Record::NextScene) {
            return None;
        }
        Some((record, next_offset))
    }

    /// Whether a replayed tick has asked for another scene.
    fn has_left_the_scene(&self) -> bool {
        let stage = self.runtime.stage();
        stage.clock.tick > 0 && stage.next_scene.is_some()
    }

    /// Runs a recorded tick, and records it again. Returns an outcome only if the rebuild must stop here.
    fn replay_tick(&mut self, recorded: &RecordedTick) -> Option<Outcome> {
        let result = self.runtime.tick(recorded.events);
        let record = self.runtime.record_of_tick(recorded.events.into(), &result);
        record.write(&mut self.new_records);
        if let Err(problem) = result {
            return Some(Outcome::Failed(problem.into()));
        }

        // The targets are the entities and widgets that the tick's input hit. A record with no checksum is of a tick
        // that failed before it reached its widgets, so its targets cannot be compared.
        let hits_other_targets = recorded.checksum.is_some() && recorded.targets != self.runtime.input_targets();
        if self.is_for_edit() && hits_other_targets {
            let seconds = self.runtime.stage().clock.tick as f64 / f64::from(TICK_RATE);
            return Some(Outcome::Diverged(format!("the click at {seconds:.1} s would land elsewhere")));
        }
        None
    }

    /// Drops what the replayed game has printed, played and asked for, as the player has seen and heard it already.
    /// Sounds that would still be playing move to `lasting_sounds`.
    pub fn discard_output(&mut self) {
        let output = &mut self.runtime.stage_mut().output;
        output.printed.clear();
        output.replies.clear();
        output.quit = false;
        output.show_mods = false;
        for command in output.sounds.drain(..) {
            keep_if_lasting(&mut self.lasting_sounds, command);
        }
    }
}

/// Adds a command to `lasting` if its effect goes on, as that of a loop does. Removes the earlier commands that it
/// cancels.
fn keep_if_lasting(lasting: &mut Vec<SoundCommand>, command: SoundCommand) {
    lasting.retain(|earlier| !cancels(&command, earlier));
    let lasts = match &command {
        SoundCommand::Stop(_) => false,
        SoundCommand::Play { sound, .. } => sound.r#loop,
        _ => true,
    };
    if lasts && lasting.len() < limits::SOUNDS_PER_TICK {
        lasting.push(command);
    }
}

/// Whether nothing is left of the `earlier` command's effect after the `later` one.
fn cancels(later: &SoundCommand, earlier: &SoundCommand) -> bool {
    use SoundCommand::{Music, Play, Stop, StopMusic, Volume};
    match (later, earlier) {
        (Stop(stopped), Play { id, .. } | Music { id, .. }) => stopped == id,
        (Music { .. } | StopMusic, Music { .. } | StopMusic) => true,
        (Volume { .. }, Volume { .. }) => true,
        _ => false,
    }
}
