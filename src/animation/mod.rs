//! Which clip each model plays. A clip's time follows from the game's, so playing costs nothing until it is drawn.

use crate::assets::Model;
use crate::base::{Diagnostic, Entity, Name, Result, Sparse, advice};
use crate::data::record;
use crate::frame::{Animation, ClipTime};

record! {
    /// How a clip plays.
    pub struct ClipOptions("a clip's options") {
        /// Whether it starts over at its end. If not, it holds its last pose.
        r#loop: bool = true,
        /// The seconds in which it takes over from the clip before.
        fade: f64 = 0.2 => 0.0..,
        /// Multiplies its pace.
        speed: f64 = 1.0 => 1e-6..=1e6,
    }
}

#[derive(Default)]
pub struct Animations {
    playing: Sparse<Playing>,
}

struct Playing {
    clip: Playback,
    /// The speed that its options gave, which its run's speed multiplies.
    own_speed: f64,
    fading: Option<Fade>,
}

/// The clip before, which began to fade at the game's time `since`.
struct Fade {
    clip: Playback,
    since: f64,
    seconds: f64,
}

impl Fade {
    /// Where it stands, and its weight. None once it is over.
    fn at(&self, now: f64) -> Option<(ClipTime, f32)> {
        let goes_on = self.seconds > 0.0 && now < self.since + self.seconds;
        goes_on.then(|| (self.clip.at(now), (1.0 - (now - self.since) / self.seconds).min(1.0) as f32))
    }
}

struct Playback {
    name: Name,
    duration: f64,
    looping: bool,
    /// The clip stood at `time` at the game's time `since`, and has gone at `speed` from then.
    time: f64,
    since: f64,
    speed: f64,
}

impl Playback {
    fn start(model: &Model, name: &Name, looping: bool, speed: f64, now: f64) -> Result<Self> {
        let names = || model.clips.iter().map(|clip| &clip.name);
        let unknown = || Diagnostic::new(format!("this model has no clip {name:?}")).help(advice(name, names()));
        let clip = model.clips.iter().find(|clip| clip.name == *name).ok_or_else(unknown)?;
        Ok(Self { name: name.clone(), duration: clip.duration.into(), looping, time: 0.0, since: now, speed })
    }

    fn time_at(&self, now: f64) -> f64 {
        let time = self.time + (now - self.since).max(0.0) * self.speed;
        if self.looping && self.duration > 0.0 { time % self.duration } else { time.min(self.duration) }
    }

    fn at(&self, now: f64) -> ClipTime {
        ClipTime { clip: self.name.clone(), time: self.time_at(now) as f32 }
    }
}

impl Animations {
    /// Returns the seconds until it ends. Asking again for the clip that is looping does not restart it.
    pub fn play(&mut self, entity: Entity, model: &Model, clip: &Name, options: &ClipOptions, now: f64) -> Result<f64> {
        let mut next = Playback::start(model, clip, options.r#loop, options.speed, now)?;
        let seconds = if options.r#loop { f64::INFINITY } else { next.duration / options.speed };
        let fading = match self.playing.remove(entity.slot()) {
            Some(before) if before.clip.name == *clip && before.clip.looping && options.r#loop => {
                next.time = before.clip.time_at(now);
                before.fading
            }
            before => before.map(|before| Fade { clip: before.clip, since: now, seconds: options.fade }),
        };
        self.playing.insert(entity.slot(), Playing { clip: next, own_speed: options.speed, fading });
        Ok(seconds)
    }

    /// At 0 the pose is held.
    pub fn set_speed(&mut self, entity: Entity, factor: f64, now: f64) {
        if let Some(Playing { clip, own_speed, .. }) = self.playing.get_mut(entity.slot()) {
            (clip.time, clip.since, clip.speed) = (clip.time_at(now), now, *own_speed * factor);
        }
    }

    pub fn hold_last_pose(&mut self, entity: Entity) {
        if let Some(Playing { clip, .. }) = self.playing.get_mut(entity.slot()) {
            (clip.time, clip.looping) = (clip.duration, false);
        }
    }

    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        self.playing.remove(entity.slot());
    }

    pub fn is_empty(&self) -> bool {
        self.playing.is_empty()
    }

    #[inline]
    pub fn at(&self, entity: Entity, now: f64) -> Option<Animation> {
        let playing = self.playing.get(entity.slot())?;
        let fading = playing.fading.as_ref().and_then(|fade| fade.at(now));
        Some(Animation { playing: playing.clip.at(now), fading })
    }
}
