//! Rebuilds a moment by replaying the scene's input in a second runtime. The first is untouched until the second
//! takes over, so a rebuild that fails loses nothing.

use std::collections::HashSet;
use std::rc::Rc;
use std::time::Duration;

use super::reload::Update;
use super::{Halt, Message, Offer, Session};
use crate::base::{Problems, Result, TICK_RATE, limits};
use crate::files::SCRIPT;
use crate::frame::SoundCommand;
use crate::runtime::Runtime;
use crate::runtime::recording::Record;
use crate::scene::{Library, Manifest};
use crate::stage::Start;

/// How long a rebuild may take and still switch over unasked.
const PATIENCE: Duration = Duration::from_secs(2);

pub enum Purpose {
    /// To apply an edit, if it is quick and every click lands as before.
    Edit(Box<Update>),
    /// To reach the present, whatever happens on the way.
    Present,
    Seek(u64),
}

pub struct Rebuild {
    purpose: Purpose,
    runtime: Runtime,
    start: Start,
    has_loaded: bool,
    /// How many of the scene's bytes have been replayed, and their records under the new code.
    read: usize,
    records: Vec<u8>,
    /// What must be heard again afterwards: volumes, music and loops.
    lasting_sounds: Vec<SoundCommand>,
    goal: u64,
    began: Duration,
}

enum Ending {
    Arrived,
    /// Why it may not take over unasked.
    Differs(String),
    Failed(Problems),
}

impl Rebuild {
    pub fn target(&self) -> Option<u64> {
        if let Purpose::Seek(tick) = self.purpose { Some(tick) } else { None }
    }

    pub fn notice(&self) -> Option<String> {
        let percent = self.runtime.stage().clock.tick * 100 / self.goal.max(1);
        (self.runtime.platform().clock.since(self.began) > Duration::from_millis(150))
            .then(|| format!("Replaying this scene: {percent}%"))
    }

    /// Replays one record. `played` is how many of `bytes` the running game has been through.
    fn advance(&mut self, bytes: &[u8], played: usize) -> Option<Ending> {
        if !std::mem::replace(&mut self.has_loaded, true) {
            return self.runtime.load(self.start.clone()).err().map(Ending::Failed);
        }
        let tick = self.runtime.stage().clock.tick;
        let (record, after) = match Record::read(bytes, self.read) {
            None | Some((Record::NextScene, _)) => return Some(Ending::Arrived),
            Some(_) if self.target().is_none() && self.read >= played => return Some(Ending::Arrived),
            Some((record, _)) if self.target().is_some_and(|target| tick >= target) && record.tick().is_some() => {
                return Some(Ending::Arrived);
            }
            Some(next) => next,
        };
        let is_unasked = matches!(self.purpose, Purpose::Edit(_));
        if tick > 0 && self.runtime.stage().next_scene.is_some() {
            return Some(if is_unasked {
                Ending::Differs("the scene would have ended by now".into())
            } else {
                Ending::Arrived
            });
        }
        self.mute();
        self.read = after;
        let Some((events, landings, checksum)) = record.tick() else {
            if let Record::Edit(edit) = &record {
                _ = self.runtime.edit(edit);
            }
            record.write(&mut self.records);
            return None;
        };
        let result = self.runtime.tick(events);
        Record::of_tick(events.into(), self.runtime.landings(), result.is_ok().then(|| self.runtime.checksum()))
            .write(&mut self.records);
        // A tick that failed never reached its widgets, so its presses have nothing to be compared with.
        let has_moved = checksum.is_some() && landings != self.runtime.landings();
        match result {
            Err(problem) => Some(Ending::Failed(problem.into())),
            Ok(()) if is_unasked && has_moved => Some(Ending::Differs(format!(
                "the click at {:.1} s would land elsewhere",
                (tick + 1) as f64 / f64::from(TICK_RATE)
            ))),
            Ok(()) => None,
        }
    }

    fn mute(&mut self) {
        let output = &mut self.runtime.stage_mut().output;
        output.printed.clear();
        (output.quit, output.show_mods) = (false, false);
        output.replies.clear();
        output.sounds.drain(..).for_each(|command| keep_if_lasting(&mut self.lasting_sounds, command));
    }
}

/// Adds a command to those whose effect can still be heard, and takes out the ones that it ends.
fn keep_if_lasting(lasting: &mut Vec<SoundCommand>, command: SoundCommand) {
    use SoundCommand::{Music, Play, Stop, StopMusic, Volume};
    lasting.retain(|earlier| match (&command, earlier) {
        (Stop(stopped), Play { id, .. } | Music { id, .. }) => stopped != id,
        (Music { .. } | StopMusic, Music { .. } | StopMusic) | (Volume { .. }, Volume { .. }) => false,
        _ => true,
    });
    let lasts = match &command {
        Stop(_) => false,
        Play { sound, .. } => sound.r#loop,
        _ => true,
    };
    if lasts && lasting.len() < limits::SOUNDS_PER_TICK {
        lasting.push(command);
    }
}

impl Session {
    pub(super) fn begin_rebuild(&mut self, purpose: Purpose) {
        match (&mut self.rebuild, &purpose) {
            // Scrubbing forward goes on from where the last scrub has got to.
            (Some(rebuild), Purpose::Seek(tick))
                if rebuild.target().is_some() && rebuild.runtime.stage().clock.tick <= *tick =>
            {
                (rebuild.goal, rebuild.purpose) = (*tick, purpose);
            }
            _ => {
                self.abandon_rebuild();
                let library = self.runtime.stage().library.clone();
                self.rebuild_under(library, self.manifest.clone(), purpose);
            }
        }
    }

    pub(super) fn rebuild_under(&mut self, library: Rc<Library>, manifest: Rc<Manifest>, purpose: Purpose) {
        let start = match &self.halt {
            Some(Halt::Load(start)) => (**start).clone(),
            _ => self.history.scene_start().clone(),
        };
        let goal = if let Purpose::Seek(tick) = purpose { tick } else { self.runtime.stage().clock.tick };
        match Runtime::new(&self.platform, library, manifest, start.clone()) {
            Ok(runtime) => {
                self.rebuild = Some(Rebuild {
                    purpose,
                    runtime,
                    start,
                    has_loaded: false,
                    read: 0,
                    records: Vec::new(),
                    lasting_sounds: Vec::new(),
                    goal,
                    began: self.platform.clock.now(),
                });
            }
            Err(problem) => self.report(problem.into()),
        }
    }

    /// Stops a rebuild, and does not lose the edit that it was for.
    pub(super) fn abandon_rebuild(&mut self) {
        if let Some(Rebuild { purpose: Purpose::Edit(update), .. }) = self.rebuild.take() {
            self.patch(*update, Some("replaying was interrupted".into()));
        }
    }

    /// Gives a rebuild about this much time. Returns whether one is still under way.
    pub fn work(&mut self, budget: Duration) -> bool {
        let (Some(rebuild), began) = (&mut self.rebuild, self.platform.clock.now()) else { return false };
        let ending = loop {
            if let Some(ending) = rebuild.advance(self.history.scene_bytes(), self.history.scene_bytes_played()) {
                break ending;
            }
            let now = self.platform.clock.now();
            if matches!(rebuild.purpose, Purpose::Edit(_)) && now - rebuild.began > PATIENCE {
                break Ending::Differs("replaying takes more than two seconds".into());
            } else if now - began >= budget {
                return true;
            }
        };
        let Some(rebuild) = self.rebuild.take() else { return false };
        self.revision += 1;
        match (ending, rebuild) {
            (Ending::Differs(reason), Rebuild { purpose: Purpose::Edit(update), .. }) => {
                self.patch(*update, Some(reason))
            }
            // Under this edit the scene cannot even begin, so the last good version runs on.
            (Ending::Failed(problems), Rebuild { purpose: Purpose::Edit(_), read: 0, .. }) => self.report(problems),
            (Ending::Failed(problems), Rebuild { purpose: Purpose::Edit(update), .. }) => {
                self.patch(*update, Some("replaying ends in an error".into()));
                self.report(problems);
            }
            (Ending::Failed(problems), rebuild) if rebuild.read == 0 => self.report(problems),
            (Ending::Failed(problems), rebuild) => {
                self.switch_to(rebuild);
                self.stop(Halt::Tick { lost_work: true }, problems);
            }
            (_, rebuild) => self.switch_to(rebuild),
        }
        false
    }

    fn switch_to(&mut self, mut rebuild: Rebuild) {
        // A scene that could not begin before has not shown its first lines, nor saved what its `init` saves.
        let is_first_load = matches!(self.halt, Some(Halt::Load(_)));
        if !is_first_load {
            rebuild.mute();
        }
        let stops_short = rebuild.read != self.history.scene_bytes_played();
        self.history.splice(rebuild.start.clone(), rebuild.read, rebuild.records);
        if matches!(rebuild.purpose, Purpose::Seek(_)) && stops_short || self.pace.is_looping() {
            self.history.follow();
        }
        let before = std::mem::replace(&mut self.runtime, rebuild.runtime);
        self.manifest = self.runtime.stage().manifest.clone();
        self.stored = if is_first_load { rebuild.start.save } else { self.runtime.stage().save.clone() };
        self.sounds.extend(rebuild.lasting_sounds);
        (self.halt, self.offer, self.is_behind_devices) = (None, None, true);
        match rebuild.purpose {
            Purpose::Edit(update) => {
                self.say(Message::Note(&format!("reloaded {}, by replaying the scene", update.names())))
            }
            Purpose::Present => self.say(Message::Note("reloaded, by replaying the scene")),
            Purpose::Seek(_) => return self.deliver(),
        }
        let announced = if is_first_load { Ok(()) } else { self.announce_edit(&before) };
        self.deliver();
        if let Err(problem) = announced {
            self.stop(Halt::Tick { lost_work: true }, problem.into());
        }
    }

    /// Replaying is silent, but the edit must not be: the lines that are new in what the scene printed as it began
    /// are shown, and the edited scripts hear `on_reload`.
    fn announce_edit(&self, before: &Runtime) -> Result<()> {
        let shown: HashSet<&str> = before.opening.lines().collect();
        for line in self.runtime.opening.lines().filter(|line| !shown.contains(line)) {
            self.runtime.stage_mut().output.print(line)?;
        }
        let (vm, files) = (self.runtime.vm(), self.runtime.stage().library.files.clone());
        let mut edited = Vec::from_iter(files.changes_since(&before.stage().library.files));
        edited.retain(|path| SCRIPT.name_of(path).is_some() && files.top_layer(path).is_some());
        vm.finish_rebuild(&edited)
    }

    /// Does what `notice` offers for F5. With nothing on offer, it replays the scene under the present files.
    pub fn apply_pending(&mut self) {
        if let Some(Offer::SwitchOffMod(layer)) = self.offer {
            let library = Rc::new(Library::new(self.runtime.stage().library.files.without(layer)));
            self.mods_off.push(layer);
            self.problems.clear();
            let has_scene = library.scene(&self.history.scene_start().scene).is_ok();
            if !has_scene {
                self.options.scene = None;
                return self
                    .restart_with(self.seen.without(layer))
                    .unwrap_or_else(|problem| self.report(problem.into()));
            }
            self.rebuild_under(library, self.manifest.clone(), Purpose::Present);
        } else {
            self.begin_rebuild(Purpose::Present);
        }
    }
}
