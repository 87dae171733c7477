//! `coracle run`: plays a game, in a window or headless. It is also what `coracle` does with no command.

use std::path::PathBuf;
use std::rc::Rc;

use super::Failure;
use super::game::{Game, Selection, must_exist};
use crate::app::{self, App, native_platform};
use crate::base::{Diagnostic, Problems, Random, Source};
use crate::data::{Entry, merge_entries, parse};
use crate::files::{Files, SCENE};
use crate::platform::Platform;
use crate::runtime::{ModFolder, Options, Recording, Session};
use crate::scene::Library;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    #[command(flatten)]
    game: Selection,
    /// Start without the mods that are installed
    #[arg(long)]
    no_mods: bool,
    /// Start in this scene
    #[arg(long, value_name = "NAME", conflicts_with = "replay")]
    scene: Option<String>,
    /// The seed of the random numbers. Each run has its own unless given
    #[arg(long, value_name = "N", conflicts_with = "replay")]
    seed: Option<u64>,
    /// Override a prop of the first scene with a RON value
    #[arg(long = "prop", value_name = "NAME=VALUE", value_parser = parse_prop, conflicts_with = "replay")]
    props: Vec<Entry>,
    /// The size of the window or the screenshot
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    size: Option<[u32; 2]>,
    /// Record the run to a replay file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a replay file, and check that the game follows it
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Open the replay paused after this many ticks, with the overlay. With --headless, stop there
    #[arg(long, value_name = "TICK", requires = "replay", conflicts_with = "ticks")]
    seek: Option<u64>,
    /// Open no window and make no sound
    #[arg(long)]
    headless: bool,
    /// Run this many ticks as fast as possible, then exit
    #[arg(long, value_name = "N")]
    ticks: Option<u64>,
    /// Save the last frame, with its UI
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// At the end, say how long the load and the ticks took
    #[arg(long)]
    timings: bool,
}

const EXAMPLES: &str = "Examples:
  coracle run my-game --scene levels/2 --prop speed=8
  coracle run my-game --record bug.replay
  coracle run my-game --replay bug.replay --headless
  coracle run my-game --replay bug.replay --seek 1200
  coracle run my-game --headless --ticks 120 --screenshot frame.png";

/// The largest width or height that `--size` takes, in pixels.
const MAX_SIDE: u32 = 8192;

/// Parses the value of `--prop`, such as `speed=5`.
fn parse_prop(text: &str) -> Result<Entry, String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, as in speed=5")?;
    let help = format!("text goes in quotes, which the shell must not take: '{name}=\"{value}\"'");
    let node = parse(&Source::new("--prop", value)).map_err(|problem| format!("{}; {help}", problem.message))?;
    Ok(Entry::new(name.trim(), node.without_places()))
}

/// Parses the value of `--size`, such as `1280x720`.
fn parse_size(text: &str) -> Result<[u32; 2], String> {
    let parse_side = |side: &str| side.parse().ok().filter(|side| (1..=MAX_SIDE).contains(side));
    if let Some((width, height)) = text.split_once(['x', 'X'])
        && let Some(width) = parse_side(width)
        && let Some(height) = parse_side(height)
    {
        return Ok([width, height]);
    }
    Err(format!("write a width and a height from 1 to {MAX_SIDE}, as in 1280x720"))
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let platform = native_platform();
    // The app comes first, so that the GPU starts while the game loads.
    let mut app = App::new(app_options(arguments));
    check_replay_paths(arguments, &platform)?;
    check_seek(arguments, &platform)?;

    let game = arguments.game.open()?;
    let options = session_options(arguments, &game);
    let command_line_mod_count = game.files.layers().len() - 1;
    let has_unopened_mod = !game.mod_errors.0.is_empty();

    app.mod_folder = open_mod_folder(arguments, &platform, &game.files)?;
    let (files, installed_mod_warnings) = match &app.mod_folder {
        Some(folder) if !arguments.no_mods => folder.apply(&game.files),
        _ => (game.files, Problems::default()),
    };

    let mut session = Session::open(platform, files, options)?;
    session.reporter.report(installed_mod_warnings);
    session.reporter.report(game.mod_errors);
    app.run(&mut session)?;
    if arguments.timings {
        eprintln!("{}", session.timings());
    }

    // The game plays without a broken mod. But if the command line named that mod, the command has failed.
    let lacks_requested_mod = has_unopened_mod || session.lacks_one_of_last_mods(command_line_mod_count);
    let has_failed = session.has_failed() || lacks_requested_mod;
    // The save and the recording are on disk, and the system frees a large game faster than dropping it would.
    std::mem::forget(session);
    if has_failed { Err(Failure::reported()) } else { Ok(()) }
}

fn app_options(arguments: &Arguments) -> app::Options {
    let mut ticks = arguments.ticks;
    if ticks.is_none() && arguments.headless && arguments.replay.is_some() {
        // Nobody is watching, so the replay runs as fast as it can until it ends the session or reaches `--seek`.
        ticks = Some(arguments.seek.unwrap_or(u64::MAX));
    }
    app::Options { size: arguments.size, ticks, headless: arguments.headless, screenshot: arguments.screenshot.clone() }
}

/// Fails if the file to replay is missing, or if recording would overwrite a file that is not a replay.
fn check_replay_paths(arguments: &Arguments, platform: &Platform) -> Result<(), Failure> {
    if let Some(path) = &arguments.replay {
        must_exist(path)?;
    }
    if let Some(path) = &arguments.record
        && Recording::would_destroy(&*platform.disk, path)
    {
        let problem = Diagnostic::new(format!("{} is not a replay, and recording would overwrite it", path.display()));
        return Err(Failure::Usage(problem.help("name a new file, as in `--record bug.replay`")));
    }
    Ok(())
}

/// Fails if `--seek` lies beyond the replay's end.
fn check_seek(arguments: &Arguments, platform: &Platform) -> Result<(), Failure> {
    let (Some(wanted), Some(path)) = (arguments.seek, &arguments.replay) else { return Ok(()) };
    let recording = Recording::open(&*platform.disk, path)?;
    let length = recording.records().filter(|record| record.tick().is_some()).count() as u64;
    if wanted <= length {
        return Ok(());
    }
    let problem = Diagnostic::new(format!("there is no tick {wanted} in {}, which has {length}", path.display()));
    Err(Failure::Usage(problem.help(format!("`--seek {length}` opens it at its end"))))
}

fn session_options(arguments: &Arguments, game: &Game) -> Options {
    // `--scene` has priority over a scene's file that is given as the path.
    let scene_from_path = game.named_file.as_deref().and_then(|path| SCENE.name_of(path));
    let scene = arguments.scene.as_deref().or(scene_from_path);

    // The props are merged one at a time, so that if a name is given twice the last value wins.
    let mut props = Vec::new();
    for prop in &arguments.props {
        merge_entries(&mut props, std::slice::from_ref(prop));
    }

    // A run with no window, or with a fixed number of ticks, has nobody at the controls.
    let has_player = !arguments.headless && arguments.ticks.is_none();
    Options {
        scene: scene.map(Into::into),
        props,
        seed: arguments.seed.unwrap_or_else(Random::fresh_seed),
        locale: system_locale().map(Into::into),
        size: arguments.size,
        record: arguments.record.clone(),
        replay: arguments.replay.clone(),
        ends_with_replay: !has_player,
        uses_data_folder: true,
        has_player,
        is_unwatched: arguments.headless && (arguments.ticks.is_some() || arguments.replay.is_some()),
        has_overlay: !arguments.headless && allows_overlay(&game.files),
        seek: if arguments.headless { None } else { arguments.seek },
        listener: Some(Rc::new(app::write_to_terminal)),
    }
}

/// Returns false for a packed game whose manifest keeps the overlay out. A game in a folder always has it.
fn allows_overlay(files: &Files) -> bool {
    let is_packed = files.layers()[0].folder().is_none();
    // A broken manifest is reported when the game opens.
    !is_packed || Library::new(files.with_mods([])).manifest().map_or(true, |manifest| manifest.overlay)
}

/// Returns the user's language tag, such as `en-US`, if the system names a language.
fn system_locale() -> Option<String> {
    const NO_LANGUAGE: [&str; 3] = ["", "C", "POSIX"];
    sys_locale::get_locale().filter(|tag| !NO_LANGUAGE.contains(&tag.as_str()))
}

/// Reads the game's installed mods. For a replay, the ones that it was recorded with are switched on, and no others.
fn open_mod_folder(arguments: &Arguments, platform: &Platform, files: &Files) -> Result<Option<ModFolder>, Failure> {
    let Some(mut folder) = ModFolder::of(platform, files) else { return Ok(None) };
    if let Some(path) = &arguments.replay {
        let recording = Recording::open(&*platform.disk, path)?;
        folder.choose(&recording.mods);
    }
    Ok(Some(folder))
}
