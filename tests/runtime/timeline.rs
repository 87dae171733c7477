use std::time::Duration;

use coracle::runtime::Options;
use glam::Vec3;

use super::game::{Folder, Game};

const MAIN: &str = "scripts/main.lua";
const WALKER: &str = r#"local M = {}
function M:init() self.x, self.luck = 0, 0 end
function M:update()
    self.x += if input.down("d") then 1 else 0
    self.luck = random.int(1, 1e6)
    save.set("x", self.x)
    print(time.tick(), self.x, self.luck)
end
return M"#;

fn walked() -> (Game, Vec<String>) {
    let mut game = Folder::with_script(WALKER).play();
    (0..10).for_each(|_| game.session.tick(Vec::new()));
    game.key("d", true);
    (0..19).for_each(|_| game.session.tick(Vec::new()));
    game.key("d", false);
    let lines = game.printed().lines().map(String::from).collect();
    (game, lines)
}

#[test]
fn scrubbing_is_silent_and_goes_both_ways() {
    let (mut game, lines) = walked();
    for tick in [15, 3, 0, 29] {
        game.seek(tick);
        assert_eq!(game.step(5), "", "a rewound game is paused");
        assert_eq!((game.session.timeline().tick, game.session.timeline().length), (tick, 31));
        game.session.step();
        assert_eq!(game.step(5), lines[tick as usize]);
    }
}

#[test]
fn playing_on_drops_the_future_and_uses_the_keys_that_are_really_held() {
    let (mut game, _) = walked();
    game.seek(15);
    game.session.set_paused(false);
    assert!(game.step(2).starts_with("17\t5\t"));
    assert_eq!(game.session.timeline().length, 17);
}

#[test]
fn slow_motion_runs_the_same_ticks_and_loses_no_tap() {
    let mut game = Folder::with_script(WALKER).play();
    game.session.set_speed(0.25);
    game.key("d", true);
    game.key("d", false);
    assert!(game.step(6).starts_with("2\t1\t"));
}

#[test]
fn a_loop_plays_again_from_the_same_state_under_each_edit() {
    let (mut game, _) = walked();
    game.session.set_loop(Some(14..18));
    let pass = |game: &mut Game| {
        game.session.advance_rebuild(Duration::MAX);
        game.step(4)
    };
    assert!(pass(&mut game).starts_with("18\t8\t"));
    game.land(MAIN, "then 1", "then 3");
    assert!(pass(&mut game).starts_with("18\t16\t"));
    game.step(2);
    game.land(MAIN, "self.luck = 0, 0", "self.luck, self.more = 0, 0, 1");
    game.land(MAIN, "then 3", "then 5");
    for _ in 0..2 {
        assert!(pass(&mut game).starts_with("18\t24\t"));
    }
    assert_eq!(game.session.timeline().length, 31);
}

#[test]
fn a_loop_keeps_the_trail_of_this_pass_and_of_the_last_whole_one() {
    let script = "return { update = function() scene.find('ball').position += vec(1, 0, 0) end }";
    let scene = r#"(script: "main", entities: [(name: "ball")])"#;
    let mut game = Folder::with(&[("scenes/main.ron", scene), (MAIN, script)]).play();
    game.step(10);
    let ball = game.session.runtime().stage().roots[0];
    game.session.set_trail_entity(Some(ball));
    game.session.set_loop(Some(2..5));
    for ticks in [3, 1] {
        game.session.advance_rebuild(Duration::MAX);
        game.step(ticks);
    }
    game.land(MAIN, "vec(1", "vec(10");
    game.step(2);

    let trail = game.session.trail();
    let xs = |pass: &[Option<Vec3>]| -> Vec<f32> { pass.iter().map(|position| position.unwrap().x).collect() };
    assert_eq!((xs(&trail.pass_before), xs(&trail.this_pass)), (vec![2.0, 3.0, 4.0, 5.0], vec![2.0, 12.0, 22.0]));
    game.session.set_loop(None);
    assert!(game.session.trail().pass_before.is_empty());
}

#[test]
fn the_past_stays_as_it_was_across_an_edit() {
    let (mut game, mut lines) = walked();
    game.land(MAIN, "else 0", "else 100");
    lines.extend([game.step(1), game.step(1)]);
    assert!(lines[32].starts_with("33\t220\t"));
    for tick in [15, 32, 0, 31, 30] {
        game.seek(tick);
        game.session.step();
        assert_eq!(game.step(1), lines[tick as usize]);
    }

    game.seek(5);
    game.session.set_paused(false);
    assert!(game.step(1).starts_with("6\t100\t"), "playing on from before an edit brings it along");
}

#[test]
fn a_long_replay_under_new_files_is_done_in_slices() {
    let (mut game, _) = walked();
    game.land(MAIN, "then 1", "then 3");
    game.session.apply_pending();
    let slices = std::iter::repeat(()).take_while(|()| game.session.advance_rebuild(Duration::ZERO)).count();
    assert!(slices >= 20);
    assert!(game.step(1).starts_with("32\t60\t"));
}

#[test]
fn the_file_of_an_edited_run_replays_under_the_first_files_or_the_last() {
    let folder = Folder::with_script(WALKER);
    let (files, record) = (folder.files(), Some(folder.path().join("run.replay")));
    let mut game = Game::new(folder, files, Options { record, ..Options::default() });
    game.key("d", true);
    game.land(MAIN, "then 1", "then 3");
    game.step(3);
    game.land(MAIN, "then 3", "then 100");
    let last = game.step(2);
    assert!(last.starts_with("6\t210\t"));
    for _ in 0..2 {
        let ran = game.folder.run("--replay run.replay");
        assert_eq!((ran.status, ran.out.lines().last()), (Some(0), Some(&*last)), "{ran:?}");
        game.folder.write(MAIN, WALKER);
    }
}

#[test]
fn the_file_of_a_rewound_run_replays() {
    let folder = Folder::with_script(WALKER);
    let (files, record) = (folder.files(), Some(folder.path().join("run.replay")));
    let mut game = Game::new(folder, files, Options { record, ..Options::default() });
    game.step(20);
    game.seek(5);
    game.session.set_paused(false);
    game.key("d", true);
    let last = game.step(3);
    let ran = game.folder.run("--replay run.replay");
    assert_eq!((ran.status, ran.out.lines().last()), (Some(0), Some(&*last)), "{ran:?}");
}
