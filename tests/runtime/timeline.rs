use std::time::Duration;

use coracle::runtime::Options;

use super::game::{Folder, Game};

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
fn a_loop_plays_again_under_each_edit() {
    let (mut game, _) = walked();
    game.session.set_loop(Some(10..14));
    let pass = |game: &mut Game| {
        game.session.advance_rebuild(Duration::MAX);
        game.step(4)
    };
    assert!(pass(&mut game).starts_with("14\t4\t"));
    game.edit("scripts/main.lua", "then 1", "then 3");
    assert!(pass(&mut game).starts_with("14\t12\t"));
    assert_eq!(game.session.timeline().length, 31);
}

#[test]
fn a_long_rebuild_is_done_in_slices() {
    let (mut game, _) = walked();
    // No snapshot from before an edit is kept.
    game.edit("scripts/main.lua", "then 1", "then 3");
    game.session.seek(20);
    let slices = std::iter::repeat(()).take_while(|()| game.session.advance_rebuild(Duration::ZERO)).count();
    assert!(slices >= 20);
    assert_eq!(game.session.timeline().tick, 20);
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
