//! The watcher on a real disk. Each reload notes what it would read, so a surplus or early one shows in the list.

use std::fs;
use std::io::Write;
use std::path::PathBuf;
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use coracle::app::Watcher;
use tempfile::TempDir;

use super::harness::{folder, write};

/// Far longer than the watcher's wait after an ordinary save. A slow machine can only hide a fault, not make one.
const QUIET: Duration = Duration::from_millis(100);

struct Watched {
    game: TempDir,
    reloads: Receiver<String>,
    _watcher: Watcher,
}

impl Watched {
    fn start(file: &'static str) -> Self {
        let game = folder(&[("scripts/main.lua", "first"), ("target/debug/a.lua", "built")]);
        let ((sender, reloads), file) = (channel(), game.path().join(file));
        let read = move || _ = sender.send(fs::read_to_string(&file).unwrap_or_default());
        let watched = Self { _watcher: Watcher::start(vec![game.path().into()], read), game, reloads };
        watched.reload();
        watched
    }

    fn path(&self, name: &str) -> PathBuf {
        self.game.path().join(name)
    }

    fn reload(&self) -> String {
        self.reloads.recv_timeout(Duration::from_secs(60)).expect("no reload")
    }

    #[track_caller]
    fn assert_quiet(&self) {
        assert_eq!(self.reloads.recv_timeout(QUIET).ok(), None);
    }
}

#[test]
fn each_way_of_saving_gives_one_reload_every_time() {
    let watched = Watched::start("scripts/main.lua");
    let (file, beside) = (watched.path("scripts/main.lua"), |name| watched.path("scripts").join(name));
    for (round, way) in ["in place", "by rename", "by delete", "with a backup"].iter().cycle().take(12).enumerate() {
        let text = format!("{way} {round}");
        match *way {
            "by delete" => fs::remove_file(&file).unwrap(),
            "with a backup" => fs::rename(&file, beside("main.lua~")).unwrap(),
            _ => {}
        }
        if *way == "by rename" {
            write(&beside("sedA1b2"), &text);
            fs::rename(beside("sedA1b2"), &file).unwrap();
        } else {
            write(&file, &text);
        }
        assert_eq!(watched.reload(), text);
        watched.assert_quiet();
    }
}

#[test]
fn litter_reading_and_build_output_give_none() {
    let watched = Watched::start("scripts/main.lua");
    for name in ["scripts/.main.lua.swp", "scripts/main.lua~", "scripts/4913", "target/debug/a.lua", "notes.ron"] {
        write(&watched.path(name), "litter");
    }
    fs::read(watched.path("scripts/main.lua")).unwrap();
    watched.assert_quiet();
}

#[test]
#[cfg(target_os = "linux")]
fn a_file_is_not_read_while_its_writer_has_it_open() {
    let watched = Watched::start("scripts/main.lua");
    let mut file = fs::File::create(watched.path("scripts/main.lua")).unwrap();
    for part in ["one, ", "two"] {
        watched.assert_quiet();
        file.write_all(part.as_bytes()).unwrap();
    }
    drop(file);
    assert_eq!(watched.reload(), "one, two");
}

#[test]
fn a_folder_that_is_made_later_is_watched() {
    let watched = Watched::start("shaders/deep/a.wgsl");
    for text in ["made", "edited"] {
        write(&watched.path("shaders/deep/a.wgsl"), text);
        while watched.reload() != text {}
    }
}

#[test]
fn a_game_whose_folder_is_replaced_is_still_watched() {
    let (watched, elsewhere) = (Watched::start("scripts/main.lua"), tempfile::tempdir().unwrap());
    for way in ["deleted", "moved"] {
        match way {
            "deleted" => fs::remove_dir_all(watched.game.path()).unwrap(),
            _ => fs::rename(watched.game.path(), elsewhere.path().join("old")).unwrap(),
        }
        for text in [way, "and edited"] {
            write(&watched.path("scripts/main.lua"), text);
            while watched.reload() != text {}
        }
    }
}
