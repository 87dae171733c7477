//! Times snapshots, rewinding, edits and the garbage collector, with no window: `cargo bench --bench rewind`.
//!
//! Arguments name the parts to run: `crowd`, `hour`, `hoard` and `edits`. With none, it runs them all.

use std::path::Path;
use std::time::{Duration, Instant};

use coracle::app::native_platform;
use coracle::base::Random;
use coracle::files::{Files, Layer};
use coracle::runtime::{Options, Session};

const TEN_MINUTES: usize = 36_000;

fn open(scene: &str, options: Options) -> Session {
    let files = Files::new(Layer::open(&native_platform().disk, Path::new("benches/rewind")).unwrap());
    let session = Session::open(native_platform(), files, Options { scene: Some(scene.into()), ..options }).unwrap();
    assert!(!session.is_halted(), "{:?}", session.reporter.problems());
    session
}

fn as_in_a_window() -> Options {
    Options { has_overlay: true, has_player: true, ..Options::default() }
}

fn milliseconds(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1e3
}

fn report(what: &str, mut times: Vec<f64>) {
    times.sort_by(f64::total_cmp);
    let at = |share: f64| times[((times.len() - 1) as f64 * share) as usize];
    println!("{what}: median {:.2} ms, 99% {:.2} ms, longest {:.2} ms", at(0.5), at(0.99), at(1.0));
}

fn report_snapshots(session: &Session) {
    let count = session.snapshot_count();
    let bytes = session.snapshot_bytes();
    let heap = session.runtime().vm().memory() as f64 / 1e6;
    println!("{count} snapshots take {:.0} MB, with a heap of {heap:.1} MB", bytes as f64 / 1e6);
}

fn seek(session: &mut Session, tick: u64) {
    session.seek(tick);
    session.advance_rebuild(Duration::MAX);
    assert_eq!(session.timeline().tick, tick);
}

fn time_rewinding(session: &mut Session) {
    let length = session.timeline().length;
    session.set_paused(true);
    while session.prepare_steps_back() {}

    // As in the window, each press is followed by one slice of preparing for the next.
    let mut presses = Vec::new();
    let mut slices = Vec::new();
    for back in 1..=2000 {
        presses.push(milliseconds(|| seek(session, length - back)));
        slices.push(milliseconds(|| _ = session.prepare_steps_back()));
    }
    report("one tick back", presses);
    report("preparing between two presses", slices);

    let mut random = Random::new(1);
    let recent_tick = |_| length - random.below(TEN_MINUTES as u64);
    let targets: Vec<u64> = (0..300).map(recent_tick).collect();
    report(
        "to a tick in the last ten minutes",
        targets.iter().map(|tick| milliseconds(|| seek(session, *tick))).collect(),
    );
}

/// Plays the same ten minutes with and without snapshots, a second of each in turn.
fn crowd() {
    let mut plain = open("crowd", Options { is_unwatched: true, ..Options::default() });
    let mut kept = open("crowd", Options { has_overlay: true, ..Options::default() });
    let mut plain_times = Vec::new();
    let mut kept_times = Vec::new();
    let mut extra_times = Vec::new();
    for _ in 0..TEN_MINUTES / 60 {
        plain_times.extend((0..60).map(|_| milliseconds(|| plain.tick(Vec::new()))));
        for _ in 0..60 {
            let before = kept.snapshot_count();
            let time = milliseconds(|| kept.tick(Vec::new()));
            if kept.snapshot_count() != before {
                extra_times.push(time - plain_times[kept_times.len()]);
            }
            kept_times.push(time);
        }
    }

    let plain_total: f64 = plain_times.iter().sum();
    let share = 100.0 * extra_times.iter().sum::<f64>() / plain_total;
    let ratio = kept_times.iter().sum::<f64>() / plain_total;
    report("a tick", plain_times);
    report("what a snapshot adds to its tick", extra_times);
    println!("snapshots add {share:.1}% to the ticks; the whole run takes {ratio:.3} times as long");
    report_snapshots(&kept);
    time_rewinding(&mut kept);
    report_snapshots(&kept);
}

fn hour() {
    let mut session = open("crowd", as_in_a_window());
    report("a tick", (0..6 * TEN_MINUTES).map(|_| milliseconds(|| session.tick(Vec::new()))).collect());
    report_snapshots(&session);
    time_rewinding(&mut session);
    report(
        "to a tick in the first ten minutes",
        (0..20).rev().map(|step| milliseconds(|| seek(&mut session, step * 1777))).collect(),
    );
}

fn hoard() {
    let mut session = open("hoard", as_in_a_window());
    println!("{:.0} MB are alive", session.runtime().vm().object_memory() as f64 / 1e6);
    report("a tick", (0..3600).map(|_| milliseconds(|| session.tick(Vec::new()))).collect());
    report_snapshots(&session);
}

/// Times the edits to a function of each bundled game and of the crowd, early in a run and an hour into it.
fn edits() {
    for (game, scene, script) in [
        (".", "river/classic", "river/game"),
        (".", "disks/classic", "disks/game"),
        (".", "ufo/classic", "ufo/game"),
        (".", "patrol/classic", "patrol/game"),
        ("benches/rewind", "crowd", "wanderer"),
    ] {
        let folder = copy_of_game(Path::new(game));
        let layer = |path: &Path| Layer::open(&native_platform().disk, path).unwrap();
        let files = Files::new(layer(folder.path())).with_mod(layer(Path::new("benches/player")));
        let options = Options { scene: Some(scene.into()), ..as_in_a_window() };
        let mut session = Session::open(native_platform(), files, options).unwrap();
        let path = folder.path().join(format!("scripts/{script}.lua"));
        let text = std::fs::read_to_string(&path).unwrap();

        for (age, ticks) in [("a second", 60), ("an hour", 6 * TEN_MINUTES)] {
            (0..ticks).for_each(|_| session.tick(Vec::new()));
            let edit = |version: usize| {
                let edited =
                    text.replace("\nend\n", &format!("\nend\nlocal function _f() return {} end\n", ticks + version));
                std::fs::write(&path, edited).unwrap();
                session.tick(Vec::new());
                milliseconds(|| session.reload())
            };
            report(&format!("{scene} after {age}"), (0..11).map(edit).collect());
            assert!(!session.is_halted() && session.reporter.problems().is_empty() && session.notice().is_none());
        }
    }
}

fn copy_of_game(game: &Path) -> tempfile::TempDir {
    let copy = tempfile::tempdir().unwrap();
    let entries =
        ["game.ron", "scenes", "scripts", "shaders", "assets"].map(|name| walkdir::WalkDir::new(game.join(name)));
    for file in entries.into_iter().flatten().flatten().filter(|entry| entry.file_type().is_file()) {
        let path = copy.path().join(file.path().strip_prefix(game).unwrap());
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::copy(file.path(), path).unwrap();
    }
    copy
}

fn main() {
    let wanted: Vec<String> = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).collect();
    let parts: [(&str, fn()); 4] = [("crowd", crowd), ("hour", hour), ("hoard", hoard), ("edits", edits)];
    for (name, run) in parts {
        if wanted.is_empty() || wanted.iter().any(|wanted| wanted == name) {
            println!("== {name}");
            run();
        }
    }
}
