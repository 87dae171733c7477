use super::game::{Folder, has_all};

const MAIN: &str = "scripts/main.lua";

const COUNTER: &str = r#"local STEP = 1
local total = 0
local seen = {}
local Main = { props = { label = "a" }, ticks = 0 }

local function describe(self)
    return `{self.label} {self.count} {total} {#seen} {Main.ticks}`
end

function Main:init()
    self.count = 100
end

function Main:update()
    self.count += STEP
    total += 1
    Main.ticks += 1
    table.insert(seen, true)
    print(describe(self))
end

return Main
"#;

#[test]
fn an_edited_function_runs_on_with_all_state_kept() {
    let mut game = Folder::with_script(COUNTER).play();
    assert_eq!(game.step(3), "a 103 3 3 3");
    game.land(MAIN, "total += 1", "total += 10");
    assert_eq!(game.step(1), "a 104 13 4 4");
    game.land(MAIN, "`{self.label} ", "`new {self.label} ");
    assert_eq!(game.step(1), "new a 105 23 5 5");
    game.land(MAIN, "STEP = 1", "STEP = 5");
    assert_eq!(game.step(1), "new a 110 33 6 6");
}

#[test]
fn a_value_that_play_has_changed_too_is_kept_and_named() {
    for (old, new, name) in [("total = 0", "total = 50", "total"), ("count = 100", "count = 500", "self.count")] {
        let mut game = Folder::with_script(COUNTER).play();
        game.step(3);
        let message = format!("Still old: `{name}` in scripts/main.lua, which play has changed too.");
        has_all(&game.edit(MAIN, old, new), &[&message, "F5"]);
        assert_eq!(game.step(1), "a 104 4 4 4");
        game.land(MAIN, r#"label = "a""#, r#"label = "b""#);
        assert_eq!(game.step(1), "b 105 5 5 5");
    }
}

#[test]
fn callbacks_can_be_added_and_removed() {
    let mut game = Folder::with_script(COUNTER).play();
    game.step(1);
    game.land(MAIN, "return Main", "function Main:on_reload() print('again', total) end\nfunction Main:late_update() print('late') end\nreturn Main");
    assert_eq!(game.printed(), "again\t1\n");
    assert_eq!(game.step(1), "late");
    game.land(MAIN, "function Main:late_update() print('late') end", "");
    assert_eq!(game.step(1), "a 103 3 3 3");
}

#[test]
fn a_script_on_one_line_and_its_globals_take_edits() {
    let mut game = Folder::with_script("n = 0 return { init = function(self) self.k = 0 end, update = function(self) n += 1 self.k += 1 print('v1', n, self.k) end }").play();
    game.step(2);
    game.land(MAIN, "v1", "v2");
    assert_eq!(game.step(1), "v2\t3\t3");
}

#[test]
fn f5_plays_the_run_again_under_the_new_files() {
    let mut game = Folder::with_script(COUNTER).play();
    game.step(30);
    game.land(MAIN, "STEP = 1", "STEP = 2");
    game.edit(MAIN, "self.count = 100", "self.count = 500");
    assert!(game.session.notice().is_some());
    game.press_f5();
    assert_eq!((game.printed(), game.session.notice()), (String::new(), None));
    assert_eq!(game.step(1), "a 562 31 31 31");
}

#[test]
fn an_edit_to_what_init_used_lands() {
    let main = "local level = require('level')\nlocal M = {}\nfunction M:init() self.size = level.size() end\nfunction M:update() print(self.size) end\nreturn M";
    let level = "local WIDTH = 2\nlocal M = {}\nfunction M.size() return WIDTH * 3 end\nreturn M";
    let mut game =
        Folder::with(&[("scenes/main.ron", r#"(script: "main")"#), (MAIN, main), ("scripts/level.lua", level)]).play();
    game.land("scripts/level.lua", "* 3", "* 4");
    assert_eq!(game.step(1), "8");
    game.land("scripts/level.lua", "WIDTH = 2", "WIDTH = 5");
    assert_eq!(game.step(1), "20");
}

const LISTENER: &str = r#"local M = {}
local heard = 0
function M:bonus() return 1 end
function M:init()
    self.beats = 0
    events.on("ping", function() heard += self:bonus() end)
    task.every(0.5, function() self.beats += 1 end)
end
function M:late_update() print(heard, self.beats) end
function M:update() events.emit("ping") end -- 0
return M
"#;

#[test]
fn a_method_that_a_handler_calls_takes_edits() {
    let mut game = Folder::with_script(LISTENER).play();
    game.step(10);
    game.land(MAIN, "return 1", "return 100");
    assert_eq!(game.step(1), "110\t0");
}

#[test]
fn a_registered_closure_takes_edits_and_keeps_the_local_that_it_shares() {
    let mut game = Folder::with_script(LISTENER).play();
    game.step(10);
    game.land(MAIN, "heard += self", "heard += 2 * self");
    assert_eq!(game.step(1), "12\t0");
    game.land(MAIN, "print(heard,", "print(-heard,");
    assert_eq!(game.step(1), "-14\t0");
}

#[test]
fn fifty_reloads_double_no_handler_timer_or_task() {
    let script = format!(
        "events.on('top', function() print('top') end)\ntask.spawn(function() scene.spawn({{ tags = {{ 'once' }} }}) task.wait(99) end)\n{LISTENER}"
    );
    let mut game = Folder::with_script(&script).play();
    let holdings = |game: &super::game::Game| game.session.runtime().vm().count_resources().unwrap();
    let before = holdings(&game);
    for edit in 0..50 {
        game.land(
            MAIN,
            &format!("\") end -- {edit}"),
            &format!("\") local _ = {edit} local _ = (\"\") end -- {}", edit + 1),
        );
        game.step(1);
    }
    assert_eq!(before, coracle::script::ResourceCounts { handlers: 2, resources: 4 });
    assert_eq!(holdings(&game), before);
    assert_eq!(game.step(10), "60\t2");
    assert_eq!(game.ask("#scene.tagged('once'), events.emit('top')"), "1");
    assert_eq!(game.session.runtime().stage().output.printed, "top\n");
}

#[test]
fn a_waiting_task_neither_crashes_nor_runs_twice() {
    let script = "local M = {}\nfunction M:story()\n print('begin')\n task.wait(1)\n print('old end')\nend\nfunction M:on_click() self:story() end\nfunction M:update() local _ = 1 end\nreturn M";
    let mut game = Folder::with_script(script).play();
    game.click(0.5, 0.5);
    assert_eq!(game.step(10), "begin");
    game.land(MAIN, "_ = 1", "_ = 2");
    game.land(MAIN, "old end", "new end");
    (0..100).for_each(|_| game.session.tick(Vec::new()));
    assert_eq!(game.printed(), "new end\n");
}

#[test]
fn an_edit_reaches_a_function_that_only_a_waiting_task_holds() {
    let script = "local M = {}\nfunction M.say() print('old') end\nlocal function again(steps)\n while true do task.wait() CALL() end\nend\nfunction M:update() if time.tick() == 1 then task.spawn(again, STEPS) end end\nreturn M";
    for (steps, call) in [("M.say", "steps"), ("{ M.say }", "steps[1]")] {
        let mut game = Folder::with_script(&script.replace("STEPS", steps).replace("CALL", call)).play();
        assert_eq!(game.step(3), "old");
        game.edit(MAIN, "'old'", "'new'");
        assert_eq!(game.step(1), "new", "{steps}");
    }
}

#[test]
fn an_edit_takes_effect_whatever_a_script_asks_of_the_compiler() {
    let rest = "local function word() return 'old' end\nreturn { update = function() print(word(), 'a@native.org', '@native function') end }";
    for directive in ["--!native\n", "--!strict\n--!optimize 2\n", "@native ", "--[[ é ]] @native -- hot\n"] {
        let mut game = Folder::with_script(&format!("{directive}{rest}")).play();
        game.step(1);
        game.edit(MAIN, "'old'", "'new'");
        assert_eq!(game.step(1), "new\ta@native.org\t@native function", "{directive}");
    }
}

#[test]
fn an_edit_two_requires_deep_reaches_its_users() {
    let mut game = Folder::with(&[
        ("scenes/main.ron", r#"(script: "main")"#),
        (MAIN, "local mid = require('mid')\nlocal n = 0\nreturn { update = function() n += 1 print(n, mid.get()) end }"),
        ("scripts/mid.lua", "local deep = require('lib.deep')\nlocal word, size = deep.word, deep.size * 2\nreturn table.freeze({ get = function() return `{word()} {size} {deep.list[1]}` end })"),
        ("scripts/lib/deep.lua", "local M = { size = 1, list = { 7 } }\nfunction M.word() return 'old' end\nreturn table.freeze(M)"),
    ])
    .play();
    assert_eq!(game.step(1), "1\told 2 7");
    game.land("scripts/lib/deep.lua", "'old'", "'new'");
    assert_eq!(game.step(1), "2\tnew 2 7");
    game.land("scripts/lib/deep.lua", "size = 1", "size = 4");
    assert_eq!(game.step(1), "3\tnew 8 7");
    game.land("scripts/lib/deep.lua", "{ 7 }", "{ 9 }");
    assert_eq!(game.step(1), "4\tnew 8 9");
}

#[test]
fn instances_of_a_class_get_its_new_methods() {
    let script = "local Bag = {}\nBag.__index = Bag\nfunction Bag.new() return setmetatable({ n = 0 }, Bag) end\nfunction Bag:add() self.n += 1 end\nlocal bag = Bag.new()\nreturn { update = function() bag:add() print(bag.n) end }";
    let mut game = Folder::with_script(script).play();
    game.step(5);
    game.land(MAIN, "+= 1", "+= 10");
    assert_eq!(game.step(1), "15");
}

#[test]
fn a_broken_edit_shows_its_place_while_the_last_good_version_runs() {
    let mut game = Folder::with_script(COUNTER).play();
    game.step(1);
    has_all(&game.edit(MAIN, "total += 1", "total += += 1"), &["scripts/main.lua:16", "syntax error"]);
    assert_eq!(game.step(1), "a 102 2 2 2");
    has_all(
        &game.save("scenes/main.ron", r#"(script: "main", props: (label: "b"))"#),
        &["scripts/main.lua:16", "reloaded scenes/main.ron"],
    );
    assert_eq!(game.step(1), "b 103 3 3 3");
    game.land(MAIN, "+= += 1", "+= 2");
    assert!(game.session.reporter.problems().is_empty());
    has_all(&game.edit(MAIN, "local STEP = 1", "local STEP = nil + 1"), &["scripts/main.lua:1"]);
    assert_eq!(game.step(1), "b 104 5 4 4");
}

#[test]
fn an_init_that_fails_leaves_the_last_good_version_running() {
    let mut game = Folder::with_script(COUNTER).play();
    game.step(1);
    has_all(&game.edit(MAIN, "self.count = 100", "self.count = self.missing.x"), &["scripts/main.lua:11"]);
    assert_eq!(game.step(1), "a 102 2 2 2");
}

#[test]
fn a_file_that_was_broken_at_the_start_applies_once_fixed() {
    for (path, broken) in [(MAIN, "return {"), ("scenes/main.ron", "(scrip"), ("game.ron", "(titel: 1)")] {
        let folder = Folder::with_script(COUNTER);
        let good = std::fs::read_to_string(folder.path().join(path)).unwrap_or("()".into());
        folder.write(path, broken);
        let mut game = folder.play();
        has_all(&game.reported(), &[&format!("{path}:1")]);
        assert!(game.session.is_halted());
        game.save(path, &good);
        assert_eq!(game.step(1), "a 101 1 1 1");
    }
}

#[test]
fn an_error_pauses_the_game_with_the_newest_lines_and_a_fix_resumes_it() {
    let mut game =
        Folder::with_script(&COUNTER.replace("total += 1", "total += if total < 3 then 1 else self.nothing")).play();
    game.step(1);
    game.land(MAIN, "local STEP", "-- one\n-- two\nlocal STEP");
    assert_eq!(game.step(10), "a 103 3 3 3");
    has_all(&game.reported(), &["scripts/main.lua:18: error", "at scripts/main.lua:18 in update"]);
    assert!(game.session.is_halted());
    game.land(MAIN, "self.nothing", "100");
    assert_eq!(game.printed(), "a 104 103 4 4\n", "the tick that failed runs again, from its start");
    assert_eq!(game.step(1), "a 105 203 5 5");
}

#[test]
fn a_task_that_an_error_ended_comes_back_with_the_fix() {
    let script = "local M = {}\nfunction M:beat(n) print(n < 3 and n or error('bad')) end\nfunction M:on_click() for n = 1, 9 do self:beat(n) task.wait() end end\nreturn M";
    let mut game = Folder::with_script(script).play();
    game.click(0.5, 0.5);
    assert_eq!(game.step(9), "2");
    game.reported();
    game.land(MAIN, "error('bad')", "n");
    assert_eq!(game.step(1), "4");
}

#[test]
fn an_earlier_click_keeps_what_it_hit() {
    let script = "local M = { hits = 0 }\nfunction M:init() scene.spawn({ position = vec(0, 0, 0), collider = {} }) end\nfunction M:on_click(click) M.hits += click.entity and 1 or 0 end\nfunction M:update() print('old', M.hits) end\nreturn M";
    let mut game = Folder::with_script(script).play();
    game.click(0.5, 0.5);
    game.land(MAIN, "vec(0, 0, 0)", "vec(9, 0, 0)");
    game.land(MAIN, "'old'", "'newer'");
    assert_eq!(game.step(1), "newer\t1");
    game.press_f5();
    assert_eq!((game.step(1), game.session.notice()), ("newer\t0".into(), None));
}

#[test]
fn unchanged_content_and_litter_do_nothing() {
    let mut game = Folder::with_script(COUNTER).play();
    for path in [MAIN, "scripts/.main.lua.swp", "scripts/main.lua~", "scripts/#main.lua#", "scripts/._main.lua"] {
        assert_eq!(game.save(path, COUNTER), "");
    }
}

#[test]
fn an_edit_shows_what_init_newly_prints_and_calls_on_reload() {
    let script = "local word, Main = require('word'), {}
        function Main:init() print('same') print('init', word) end
        function Main:update() print('tick') end
        function Main:on_reload() print('again', word, time.tick()) end
        return Main";
    let folder = Folder::with_script(script);
    folder.write("scripts/word.lua", "return 'old'");
    let mut game = folder.play();
    game.step(3);
    game.land("scripts/word.lua", "old", "new");
    assert_eq!(game.printed(), "init\tnew\nagain\tnew\t3\n");
}

#[test]
fn libraries_in_the_older_styles_load_and_take_edits() {
    let folder = Folder::with_script(
        "local a, b = require('a'), require('b') return { update = function() print(a.word(), b.word(), package) end }",
    );
    folder.write("scripts/a.lua", "module(..., package.seeall)\nfunction word() return _NAME .. tostring(1) end");
    folder.write("scripts/b.lua", "local M = {}\npackage.loaded[...] = M\nfunction M.word() return 'b1' end");
    let mut game = folder.play();
    assert_eq!(game.step(1), "a1\tb1\tnil");
    game.edit("scripts/a.lua", "(1)", "(2)");
    game.edit("scripts/b.lua", "b1", "b2");
    assert_eq!(game.step(1), "a2\tb2\tnil");
}

#[test]
fn an_edit_reaches_a_table_that_only_the_top_level_names() {
    for module in [
        "local meta = { __index = function() return 'old' end } return setmetatable({}, meta)",
        "local base = { word = 'old' } return setmetatable({}, { __index = base })",
        "local Base = { word = 'old' } Base.__index = Base return setmetatable({}, Base)",
        "local meta = { __index = function() return 'old' end }
        local function new() return setmetatable({}, meta) end return new()",
        "local M = {} local other = M other.word = 'old' return M",
    ] {
        let folder = Folder::with_script("local m = require('m') return { update = function() print(m.word) end }");
        folder.write("scripts/m.lua", module);
        let mut game = folder.play();
        assert_eq!(game.step(1), "old");
        game.edit("scripts/m.lua", "old", "new");
        assert_eq!(game.step(1), "new", "{module}");
    }
}
