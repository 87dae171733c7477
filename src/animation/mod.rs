//! Tracks which animation clip each model plays, and the cross-fade from the clip before.
//!
//! Nothing here runs in a tick. A clip's time is computed from game time when a frame is drawn, and the renderer poses
//! the model. Every `now` is game time in seconds.

use crate::assets::Model;
use crate::base::{Bounded, Diagnostic, Entity, Name, Result, Sparse, advice, impl_state};
use crate::data::record;
use crate::frame::{Animation, ClipTime};

// `record!` declares a struct that is read from a script's table. The text in brackets is what error messages call it,
// and each field is `name: Type = default => allowed range`.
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

/// The animation state of every entity in one scene.
#[derive(Clone, Default)]
pub struct Animations {
    /// The player of each animated entity, by its slot.
    players: Sparse<Player>,
}

impl_state!(Animations { players });

/// The animation state of one entity.
#[derive(Clone)]
struct Player {
    current: Playback,
    /// The `speed` from the clip's options, which `Animations::set_speed` multiplies.
    base_speed: f64,
    fade_out: Option<FadeOut>,
}

impl_state!(Player { current, base_speed, fade_out });

/// The previous clip, which goes on playing while its weight falls from 1 to 0.
#[derive(Clone)]
struct FadeOut {
    playback: Playback,
    /// The game time at which the fade began.
    start_time: f64,
    /// The length of the fade in seconds.
    duration: f64,
}

impl_state!(FadeOut { playback, start_time, duration });

impl FadeOut {
    /// Returns the clip's time and its weight, or `None` once the fade is over.
    fn sample(&self, now: f64) -> Option<(ClipTime, f32)> {
        let is_fading = self.duration > 0.0 && now < self.start_time + self.duration;
        if !is_fading {
            return None;
        }
        // A frame that is drawn between two ticks may be from just before the fade began.
        let weight = (1.0 - (now - self.start_time) / self.duration).at_most(1.0);
        Some((self.playback.sample(now), weight as f32))
    }
}

/// One clip, playing at a constant speed.
#[derive(Clone)]
struct Playback {
    clip: Name,
    /// The length of the clip in seconds.
    duration: f64,
    looping: bool,
    /// The seconds of the clip that play in one second of game time.
    speed: f64,
    /// The game time at which the clip started, or last changed speed.
    base_game_time: f64,
    /// The time within the clip at `base_game_time`.
    base_clip_time: f64,
}

impl_state!(Playback { clip, duration, looping, speed, base_game_time, base_clip_time });

impl Playback {
    /// Starts a clip from its beginning. Fails if the model has no clip of that name.
    fn start(model: &Model, name: &Name, options: &ClipOptions, now: f64) -> Result<Self> {
        let Some(clip) = model.clips.iter().find(|clip| clip.name == *name) else {
            let known_names = model.clips.iter().map(|clip| &clip.name);
            return Err(Diagnostic::new(format!("this model has no clip {name:?}")).help(advice(name, known_names)));
        };
        Ok(Self {
            clip: name.clone(),
            duration: clip.duration.into(),
            looping: options.r#loop,
            speed: options.speed,
            base_game_time: now,
            base_clip_time: 0.0,
        })
    }

    /// Returns the time within the clip, in seconds. It wraps around if the clip loops, and stops at the end if not.
    fn clip_time(&self, now: f64) -> f64 {
        let elapsed = (now - self.base_game_time).at_least(0.0);
        let time = self.base_clip_time + elapsed * self.speed;
        if self.looping && self.duration > 0.0 { time % self.duration } else { time.at_most(self.duration) }
    }

    fn sample(&self, now: f64) -> ClipTime {
        ClipTime { clip: self.clip.clone(), time: self.clip_time(now) as f32 }
    }

    fn set_speed(&mut self, speed: f64, now: f64) {
        self.base_clip_time = self.clip_time(now);
        self.base_game_time = now;
        self.speed = speed;
    }
}

impl Animations {
    /// Plays a clip on an entity, and fades out the one before. Returns the seconds until the clip ends, which is
    /// infinite if it loops. Asking to loop the clip that is already looping does not restart it.
    pub fn play(&mut self, entity: Entity, model: &Model, clip: &Name, options: &ClipOptions, now: f64) -> Result<f64> {
        let mut playback = Playback::start(model, clip, options, now)?;
        let seconds_to_end = if options.r#loop { f64::INFINITY } else { playback.duration / options.speed };

        let mut fade_out = None;
        if let Some(previous) = self.players.remove(entity.slot()) {
            let continues_loop = previous.current.clip == *clip && previous.current.looping && options.r#loop;
            if continues_loop {
                playback.base_clip_time = previous.current.clip_time(now);
                fade_out = previous.fade_out;
            } else {
                fade_out = Some(FadeOut { playback: previous.current, start_time: now, duration: options.fade });
            }
        }

        self.players.insert(entity.slot(), Player { current: playback, base_speed: options.speed, fade_out });
        Ok(seconds_to_end)
    }

    /// Plays from its beginning, with no fade, the clip that `model` plays in another scene.
    pub fn play_like(&mut self, entity: Entity, model: (&Self, Entity), now: f64) {
        if let Some(player) = model.0.players.get(model.1.slot()) {
            let current = Playback { base_game_time: now, ..player.current.clone() };
            self.players.remove(entity.slot());
            self.players.insert(entity.slot(), Player { current, base_speed: player.base_speed, fade_out: None });
        }
    }

    /// Plays the entity's clip at `factor` times the speed in its options. At 0 it holds its current pose.
    pub fn set_speed(&mut self, entity: Entity, factor: f64, now: f64) {
        if let Some(player) = self.players.get_mut(entity.slot()) {
            player.current.set_speed(player.base_speed * factor, now);
        }
    }

    /// Jumps to the end of the entity's clip, and stays there.
    pub fn hold_last_pose(&mut self, entity: Entity) {
        if let Some(player) = self.players.get_mut(entity.slot()) {
            player.current.base_clip_time = player.current.duration;
            player.current.looping = false;
        }
    }

    /// Stops animating the entity, so that its model is drawn in its rest pose.
    #[inline]
    pub fn remove(&mut self, entity: Entity) {
        self.players.remove(entity.slot());
    }

    pub fn is_empty(&self) -> bool {
        self.players.is_empty()
    }

    /// Returns what the renderer needs to pose the entity's model, or `None` if it is not animated.
    #[inline]
    pub fn sample(&self, entity: Entity, now: f64) -> Option<Animation> {
        let player = self.players.get(entity.slot())?;
        let fading = player.fade_out.as_ref().and_then(|fade_out| fade_out.sample(now));
        Some(Animation { playing: player.current.sample(now), fading })
    }
}
