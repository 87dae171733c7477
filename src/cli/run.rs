use std::path::PathBuf;
use std::rc::Rc;

use super::Failure;
use super::game::{Selection, must_exist};
use crate::app::{self, App, native_platform};
use crate::base::{Diagnostic, Problems, Random, Source};
use crate::data::{Entry, merge_entries, parse};
use crate::files;
use crate::runtime::{ModFolder, Options, Recording, Session};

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
    #[arg(long = "prop", value_name = "NAME=VALUE", value_parser = prop, conflicts_with = "replay")]
    props: Vec<Entry>,
    /// The size of the window or the screenshot
    #[arg(long, value_name = "WxH", value_parser = size)]
    size: Option<[u32; 2]>,
    /// Record the run to a replay file
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a replay file, and check that the game follows it
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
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
  coracle run my-game --headless --ticks 120 --screenshot frame.png";

fn prop(text: &str) -> Result<Entry, String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=VALUE, as in speed=5")?;
    let help = format!("text goes in quotes, which the shell must not take: '{name}=\"{value}\"'");
    let node = parse(&Source::new("--prop", value)).map_err(|problem| format!("{}; {help}", problem.message))?;
    Ok(Entry::new(name.trim(), node.unplaced()))
}

fn size(text: &str) -> Result<[u32; 2], String> {
    let side = |side: &str| side.parse().ok().filter(|side| (1..=8192).contains(side));
    let sides = text.split_once(['x', 'X']).and_then(|(width, height)| Some([side(width)?, side(height)?]));
    sides.ok_or_else(|| "write a width and a height from 1 to 8192, as in 1280x720".into())
}

pub fn execute(arguments: Arguments) -> Result<(), Failure> {
    let platform = native_platform();
    let runs_to_the_end = arguments.headless && arguments.replay.is_some();
    let mut app = App::new(app::Options {
        size: arguments.size,
        ticks: arguments.ticks.or(runs_to_the_end.then_some(u64::MAX)),
        headless: arguments.headless,
        screenshot: arguments.screenshot,
    });
    arguments.replay.as_deref().map_or(Ok(()), must_exist)?;
    if let Some(path) = arguments.record.as_ref().filter(|path| Recording::would_destroy(&*platform.disk, path)) {
        let problem = Diagnostic::new(format!("{} is not a replay, and recording would overwrite it", path.display()));
        return Err(Failure::Usage(problem.help("name a new file, as in `--record bug.replay`")));
    }
    let game = arguments.game.open()?;
    let (named_mods, has_unopened_mod) = (game.files.layers().len() - 1, !game.mod_errors.0.is_empty());
    let mut props = Vec::new();
    arguments.props.chunks(1).for_each(|prop| merge_entries(&mut props, prop));
    let options = Options {
        scene: arguments
            .scene
            .map(Into::into)
            .or_else(|| files::SCENE.name_of(game.named_file.as_ref()?).map(Into::into)),
        props,
        seed: arguments.seed.unwrap_or_else(Random::fresh_seed),
        locale: sys_locale::get_locale().filter(|tag| !["", "C", "POSIX"].contains(&tag.as_str())).map(Into::into),
        size: arguments.size,
        record: arguments.record,
        ends_with_replay: arguments.headless || arguments.ticks.is_some(),
        replay: arguments.replay.clone(),
        uses_data_folder: true,
        has_player: !arguments.headless && arguments.ticks.is_none(),
        listener: Some(Rc::new(app::write_to_terminal)),
    };
    app.mod_folder = ModFolder::of(&platform, &game.files);
    if let (Some(folder), Some(replay)) = (&mut app.mod_folder, &arguments.replay) {
        folder.choose(&Recording::open(&*platform.disk, replay)?.mods);
    }
    let (files, left_out) = match &app.mod_folder {
        Some(folder) if !arguments.no_mods => folder.apply(&game.files),
        _ => (game.files, Problems::default()),
    };
    let mut session = Session::open(platform, files, options)?;
    session.reporter.report(left_out);
    session.reporter.report(game.mod_errors);
    app.run(&mut session)?;
    if arguments.timings {
        eprintln!("{}", session.timings());
    }
    // The game plays without a broken mod, but a call that named it has not been carried out.
    let has_failed = session.has_failed() || has_unopened_mod || session.lacks_one_of_last_mods(named_mods);
    // The save and the recording are on disk, and the system frees a large game faster.
    std::mem::forget(session);
    if has_failed { Err(Failure::reported()) } else { Ok(()) }
}
