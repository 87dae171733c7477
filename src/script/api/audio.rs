//! `audio` and `particles`: effects that the player hears or sees, and that never change the game.
//!
//! A sound's native returns the sound's id, and the kernel wraps that in a `Playback`.

use glam::Quat;

use super::{Entry, describe};
use crate::base::{Name, Result};
use crate::data::asset::SoundPath;
use crate::data::record;
use crate::frame::{Emitter, SoundCommand};
use crate::script::host::Host;
use crate::script::raw::Stack;

// Each entry is `"name": "Luau type" = rust_function, "example";`, under its text for the reference.
// `=> "type"` after the Rust function gives that function's own Luau type, for the kernel code that wraps or calls it.
pub const ENTRIES: &[Entry] = describe! {
    /// Plays a WAV, Ogg or MP3 file. Tests and headless runs are silent.
    "audio.play": "(path: string, options: Sound?) -> Playback"
        = play => "(path: unknown, options: unknown) -> SoundId",
        r#"audio.play("assets/beep.wav", { volume = 0.5, position = entity.position })"#;

    /// Loops a file as the music, fading over from the one before. It goes on across scenes.
    "audio.music": "(path: string, options: MusicOptions?) -> Playback"
        = music => "(path: unknown, options: unknown) -> SoundId",
        r#"audio.music("assets/beep.wav")"#;

    /// Fades the music out.
    "audio.stop_music": "() -> ()" = stop_music, "audio.stop_music()";

    /// Sets the overall loudness of effects and of music.
    "audio.set_volume": "(volumes: Volumes) -> ()" = set_volume, "audio.set_volume({ effects = 1, music = 0.3 })";

    /// Stops the sound.
    "Playback.stop": "() -> ()"
        = stop => "(sound: SoundId) -> ()",
        r#"audio.play("assets/beep.wav", { loop = true }):stop()"#;

    /// Throws out `count` particles at once.
    "particles.burst": "(position: vector, options: Emitter?) -> ()" = burst,
        r#"particles.burst(entity.position, { count = 30, color = "orange" })"#;
};

// `record!` declares a table of options as a struct. The string after its name is what error messages call it.
// A field is `name: Type = default`, and `=> range` after that limits the values that a script may give.
record! {
    /// How music plays.
    pub struct MusicOptions("the music's options") {
        /// Multiplies the file's loudness.
        volume: f32 = 1.0 => 0.0..=10.0,
    }
}

record! {
    /// Overall loudness. One that is left out goes back to 1.
    pub struct Volumes("the volumes") {
        /// Multiplies every `audio.play`.
        effects: f32 = 1.0 => 0.0..=10.0,
        /// Multiplies the music.
        music: f32 = 1.0 => 0.0..=10.0,
    }
}

/// Reads argument 1 as the path of a sound that the game has.
fn sound_path(host: &mut Host, stack: &mut Stack) -> Result<Name> {
    // This call only refuses a missing path. Given nil, `read` would return the default path and no error.
    stack.text(1)?;
    let path: SoundPath = host.read(stack, 1)?;
    Ok(path.0)
}

fn play(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let path = sound_path(host, stack)?;
    let sound = host.read(stack, 2)?;

    let id = host.stage.output.next_sound_id();
    host.stage.output.sound(SoundCommand::Play { id, path, sound });
    stack.give(id)
}

fn music(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let path = sound_path(host, stack)?;
    let MusicOptions { volume } = host.read(stack, 2)?;

    let id = host.stage.output.next_sound_id();
    host.stage.output.sound(SoundCommand::Music { id, path, volume });
    stack.give(id)
}

fn stop_music(host: &mut Host, _: &mut Stack) -> Result<()> {
    host.stage.output.sound(SoundCommand::StopMusic);
    Ok(())
}

fn set_volume(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let Volumes { effects, music } = host.read(stack, stack.table(1)?)?;
    host.stage.output.sound(SoundCommand::Volume { effects, music });
    Ok(())
}

fn stop(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let id = stack.number(1)? as u32;
    host.stage.output.sound(SoundCommand::Stop(id));
    Ok(())
}

fn burst(host: &mut Host, stack: &mut Stack) -> Result<()> {
    let position = stack.vector(1)?;
    let emitter: Emitter = host.read(stack, 2)?;
    host.stage.particles.burst(&emitter, position, Quat::IDENTITY);
    Ok(())
}
