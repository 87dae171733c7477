//! The overlay at an error or a `debug.pause()`, and "when did this last change?".

use std::time::Duration;

use super::overlay::Overlay;
use super::{Bench, MAIN};

const RULES: &str = "local Rules = {}
local function spend(purse, price)
    if price == 30 then TROUBLE end
    if price % 10 == 0 then purse.coins -= 1 end
end
function Rules:init() self.purse = { coins = 9, keys = { 'gold' } } end
function Rules:update() spend(self.purse, time.tick()) end
return Rules";

fn played_into(trouble: &str) -> Overlay {
    let script = RULES.replace("TROUBLE", trouble);
    let mut overlay = Overlay::closed(Bench::new(&[(MAIN, r#"(script: "rules")"#), ("scripts/rules.lua", &script)]));
    overlay.bench.play(35);
    overlay.send([]);
    overlay
}

#[test]
fn an_error_opens_the_overlay_on_the_stack_which_stays_while_the_user_steps_back() {
    let mut overlay = played_into("error('too dear')");
    assert!(overlay.shows("Error in tick 30: too dear") && overlay.shows("price = 30"));
    overlay.click("update  scripts/rules.lua:7");
    assert!(overlay.shows("self = { purse = {...} }") && !overlay.shows("price = 30"));

    overlay.click("Back");
    assert_eq!(overlay.bench.session.timeline().tick, 29);
    assert!(overlay.bench.editor.is_open() && overlay.shows("The game has moved since"));
}

#[test]
fn an_overlay_that_an_error_opened_closes_when_a_fix_lets_the_game_go_on() {
    let mut overlay = played_into("error('too dear')");
    std::fs::write(overlay.bench.folder.path().join("scripts/rules.lua"), RULES.replace("TROUBLE", "")).unwrap();
    overlay.bench.reload();
    overlay.send([]);
    assert!(!overlay.bench.editor.is_open() && !overlay.bench.session.is_halted());
}

#[test]
fn a_pause_opens_the_overlay_and_a_click_on_a_name_goes_back_change_by_change() {
    let mut overlay = played_into("debug.pause()");
    assert!(overlay.shows("Paused by debug.pause() in tick 30"));
    for tick in [30, 20, 10] {
        overlay.click("purse");
        overlay.bench.session.advance_rebuild(Duration::MAX);
        overlay.send([]);
        assert_eq!(overlay.bench.session.timeline().tick, tick);
        assert!(overlay.shows(&format!("self.purse changed in tick {tick}")));
    }
    overlay.click("purse");
    overlay.bench.session.advance_rebuild(Duration::MAX);
    overlay.send([]);
    assert!(overlay.shows("no earlier change"));
}

#[test]
fn a_search_that_is_cancelled_is_no_longer_shown() {
    let mut overlay = played_into("debug.pause()");
    overlay.click("purse");
    assert!(overlay.shows("Looking for"));
    overlay.click("Back");
    assert!(!overlay.shows("Looking for"));
}
