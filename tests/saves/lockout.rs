//! No mod can lock a player out, wherever its error falls.

use std::time::Duration;

use coracle::app::native_platform;
use coracle::files::Layer;
use coracle::input::{Button, Event};
use coracle::runtime::{Ending, Options, Session};

use super::endings::{SAVE, game, saved};
use super::mods::{MODS, install};
use super::numbers_in;
use crate::runtime::game::{Folder, has_all};

const GAME: &str = "local style = require('style')
return {
    init = function() save.set('gold', save.get('gold', 0) + 1) end,
    update = function() input.down('jump') style.draw() end,
}";

/// Each way for a mod to stop the game, as the mod's files.
const BREAKAGES: &[&[(&str, &str)]] = &[
    &[("scripts/style.lua", "return {}")],
    &[("scripts/style.lua", "error('old')")],
    &[("scripts/style.lua", "save.set('gold', 'much') return { draw = print }")],
    &[("scripts/style.lua", "game.quit() return { draw = function() end }")],
    &[(
        "scripts/style.lua",
        "return { draw = function() if time.tick() == 9 then save.set('gold', nil) game.quit() end end }",
    )],
    &[("scripts/style.lua", "return { draw = function() scene.load('nowhere') end }")],
    &[("game.ron", "(titel: \"x\")")],
    &[("game.ron", "(start: \"nowhere\")")],
    &[("game.ron", "(start: \"own\", input: {})"), ("scenes/own.ron", "(script: \"gone\")")],
    &[("scenes/main.ron", "(extends: \"main\", props: (unknown: 1))")],
];

fn broken_by(files: &[(&str, &str)]) -> Folder {
    let folder = game(GAME);
    folder.write("scripts/style.lua", "return { draw = function() end }");
    folder.write(SAVE, r#"(version: 1, data: {"gold": 100})"#);
    files.iter().for_each(|(path, text)| folder.write(&format!("{MODS}/oldskin/{path}"), text));
    folder
}

fn open_with_player(folder: &Folder, mods: &[&str]) -> Session {
    let mut platform = native_platform();
    platform.data_home = Some(folder.path().join("data/coracle"));
    let layers =
        mods.iter().map(|name| Layer::open(&platform.disk, &folder.path().join(MODS).join(name)).unwrap().into());
    let files = folder.files().with_mods(layers);
    Session::open(platform, files, Options { uses_data_folder: true, has_player: true, ..Options::default() }).unwrap()
}

fn play(session: &mut Session, ticks: u64) {
    for _ in 0..ticks {
        session.advance_rebuild(Duration::MAX);
        session.tick(Vec::new());
    }
}

#[test]
fn the_command_line_names_the_mods_and_the_way_out() {
    for files in BREAKAGES {
        let folder = broken_by(files);
        has_all(&folder.run("--ticks 20").err, &["with mods on: `oldskin`", "--no-mods"]);
        folder.write(SAVE, r#"(version: 1, data: {"gold": 100})"#);
        let ran = folder.run("--ticks 20 --no-mods");
        assert_eq!((ran.status, &*ran.err), (Some(0), ""), "{files:?}");
        assert_eq!(numbers_in(&saved(&folder))["gold"], 101);
    }
}

#[test]
fn f5_starts_without_them_with_the_save_and_the_bindings_whole() {
    for files in BREAKAGES {
        let folder = broken_by(files);
        let mut session = open_with_player(&folder, &["oldskin"]);
        play(&mut session, 20);
        assert!(session.is_halted() && !session.is_over(), "{files:?}");
        has_all(&session.notice().unwrap(), &["`oldskin`", "F5"]);

        session.apply_pending();
        play(&mut session, 20);
        assert_eq!((session.notice(), session.runtime().stage().clock.tick), (None, 20), "{files:?}");
        session.finish(Ending::Closed);
        assert!(!session.has_failed());
        assert_eq!(numbers_in(&saved(&folder))["gold"], 101, "{files:?}");
    }
}

#[test]
fn a_second_f5_drops_the_rest_if_the_blamed_mod_was_not_the_only_one() {
    let folder = broken_by(BREAKAGES[0]);
    install(&folder, "faulty", "return { init = function() error('faulty') end }");
    let mut session = open_with_player(&folder, &["oldskin", "faulty"]);
    for offer in ["without the mod `faulty`", "with mods on: `oldskin`."] {
        play(&mut session, 2);
        has_all(&session.notice().unwrap(), &[offer]);
        session.apply_pending();
    }
    play(&mut session, 2);
    assert_eq!(session.notice(), None);
}

#[test]
fn a_mod_that_fails_late_is_dropped_with_the_players_place_kept() {
    let folder = broken_by(&[]);
    install(&folder, "late", "return { update = function() assert(time.tick() < 30) end }");
    let mut session = open_with_player(&folder, &["late"]);
    session.tick(vec![Event::Button(Button::named("space").unwrap(), true)]);
    play(&mut session, 40);
    session.apply_pending();
    play(&mut session, 5);
    assert_eq!((session.notice(), session.runtime().stage().clock.tick), (None, 35));
    assert!(session.active_mods().is_empty());
}

#[test]
fn a_player_who_quits_is_not_asked_about_mods() {
    let folder = game("return { update = function() if input.pressed('q') then game.quit() end end }");
    install(&folder, "harmless", "return {}");
    let mut session = open_with_player(&folder, &["harmless"]);
    session.tick(vec![Event::Button(Button::named("q").unwrap(), true)]);
    assert!(session.is_over() && !session.is_halted());
}

#[test]
fn the_start_after_one_that_hung_with_mods_on_is_without_them() {
    let folder = game("return {}");
    install(&folder, "stuck", "return {}");
    folder.write("data/coracle/demo/ended-with-mods", "");
    let session = open_with_player(&folder, &["stuck"]);
    assert!(session.active_mods().is_empty());
    has_all(&format!("{:?}", session.reporter.problems()), &["`stuck`", "Shift+F1"]);
    assert_eq!(open_with_player(&folder, &["stuck"]).active_mods(), ["stuck"]);
}

#[test]
fn f5_never_swaps_the_players_progress_for_a_replay_that_earns_less() {
    let folder =
        game("return { update = function() if input.down('jump') then save.set('gold', time.tick()) end end }");
    install(&folder, "keys", "return { update = function() assert(time.tick() < 30) end }");
    folder.write(&format!("{MODS}/keys/game.ron"), r#"(input: {"jump": ["e"]})"#);
    let mut session = open_with_player(&folder, &["keys"]);
    session.tick(vec![Event::Button(Button::named("e").unwrap(), true)]);
    play(&mut session, 40);
    session.apply_pending();
    play(&mut session, 5);
    assert_eq!((session.notice(), session.active_mods()), (None, Vec::new()));
    session.finish(Ending::Closed);
    assert_eq!(numbers_in(&saved(&folder))["gold"], 30);
}

#[test]
fn a_stray_key_does_not_hide_a_mod_that_quits() {
    let folder = game("return {}");
    install(&folder, "quitter", "return { init = function() task.wait(2) game.quit() end }");
    let mut session = open_with_player(&folder, &["quitter"]);
    session.tick(vec![Event::Button(Button::named("left_alt").unwrap(), true)]);
    play(&mut session, 130);
    assert!(session.is_halted() && !session.is_over());
}

#[test]
fn a_value_that_a_removed_mod_has_left_cannot_close_the_window() {
    let folder = game("return { init = function() if save.get('level', 1) > 3 then game.quit() end end }");
    install(&folder, "skipper", "return { init = function() save.set('level', 9) end }");
    folder.run("--ticks 1");
    let session = open_with_player(&folder, &[]);
    assert!(!session.is_over());
    has_all(&session.notice().unwrap(), &["Shift+F1"]);
}

#[test]
fn f5_says_so_if_an_earlier_start_has_lost_values_to_the_mod() {
    let folder = broken_by(&[]);
    folder.write(SAVE, r#"(version: 1, data: {"sword": 1})"#);
    install(&folder, "eraser", "return { init = function() save.set('sword', nil) error('oops') end }");
    open_with_player(&folder, &["eraser"]).finish(Ending::Closed);
    let mut session = open_with_player(&folder, &["eraser"]);
    session.apply_pending();
    has_all(&format!("{:?}", session.reporter.problems()), &["erased values", "Shift+F1"]);
}
