//! Edits to games written in many styles. After each, the game must be as if it had been started under the new files.

use super::game::{Folder, Game, has_all};

const MAIN: &str = "scripts/main.lua";
const SCENE: &str = "scenes/main.ron";

/// `«old¦new»` marks an edit.
fn version(text: &str, side: usize) -> String {
    let parts = text.split(['«', '»']).enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { part } else { part.split('¦').nth(side).unwrap() }).collect()
}

/// `body` defines `M.show`, whose results are printed in each tick.
fn main_of(body: &str) -> String {
    format!("local M = {{}}\n{body}\nfunction M:ui() print(self:show()) end\nreturn M")
}

fn start(body: &str, others: &[(&str, &str)], side: usize) -> Game {
    let folder = Folder::with_script(&version(&main_of(body), side));
    others.iter().for_each(|(path, text)| folder.write(path, version(text, side)));
    folder.play()
}

/// Returns what was reported.
#[track_caller]
fn edit_and_compare(body: &str, others: &[(&str, &str)]) -> String {
    let (mut live, reported) = edited(body, others);
    let mut fresh = start(body, others, 1);
    let expected = fresh.step(40);
    assert!(!expected.is_empty(), "{body}\n{}", fresh.reported());
    assert_eq!(live.step(30), expected, "{body}\n{reported}");
    reported
}

/// Plays ten ticks and saves the edit. Returns the game, and what was reported.
pub fn edited(body: &str, others: &[(&str, &str)]) -> (Game, String) {
    let mut game = start(body, others, 0);
    game.step(10);
    others.iter().for_each(|(path, text)| game.folder.write(path, version(text, 1)));
    let reported = game.save(MAIN, &version(&main_of(body), 1));
    (game, reported)
}

#[track_caller]
pub fn lands(body: &str, others: &[(&str, &str)]) {
    let reported = edit_and_compare(body, others);
    assert!(reported.starts_with("reloaded") && !reported.contains("Still old"), "{body}\n{reported}");
}

#[test]
fn a_table_of_constants_that_the_compiler_folds_takes_its_edits() {
    lands("local TUNING = { speed = «1¦2», name = 'a' }\nfunction M:show() return TUNING.speed end", &[]);
    lands("local TUNING = { speed = 1«¦, jump = 2» }\nfunction M:show() return TUNING.jump end", &[]);
    let filler: String = (0..9000).map(|number| format!("k{number} = 1, ")).collect();
    for fields in ["7, speed = «1¦2»".into(), "['speed'] = «1¦2»".into(), filler + "speed = «1¦2»"] {
        lands(&format!("local TUNING = {{ {fields} }}\nfunction M:show() return TUNING.speed end"), &[]);
    }
    lands(
        "local TUNING = { speed = «1¦2» }
        function M:init() task.every(0.1, function() self.speed = TUNING.speed end) end
        function M:show() return self.speed end",
        &[],
    );
}

#[test]
fn a_top_level_that_runs_again_does_nothing_twice() {
    let shared = "local S, count = { list = {}, speed = 1, score = 0 }, 0
        function S.add(item) count += 1 table.insert(S.list, item) end
        function S.count() return count end
        return S";
    let show = "function M:update() S.score += 1 scene.find('box').position += vec(1, 0, 0) end
        function M:show() return «1¦2», #S.list, S.count(), S.speed, S.score, scene.find('box').position.x, #(seen or {}) end";
    let others = [("scripts/shared.lua", shared), (SCENE, r#"(script: "main", entities: [(name: "box")])"#)];
    for statement in [
        "S.add('sword')",
        "table.insert(S.list, 'sword')",
        "local id = S.add('sword')",
        "S.speed *= 2",
        "S.score = 0",
        "scene.find('box').position = vec(5, 0, 0)",
        "scene.find('box'):set({ position = vec(5, 0, 0) })",
        "seen = seen or {} table.insert(seen, 1)",
    ] {
        lands(&format!("local S = require('shared')\n{statement}\n{show}"), &others);
    }
}

#[test]
fn a_field_that_one_file_gives_another_takes_its_edits() {
    let shared = ("scripts/shared.lua", "return { speed = 1, word = function() return 'a' end }");
    lands("local S = require('shared')\nS.speed = «2¦3»\nfunction M:show() return S.speed end", &[shared]);
    let wraps = "local S = require('shared')\nlocal inner = S.word\nfunction S.word() return inner() .. '«b¦c»' end
        function M:show() return S.word() end";
    lands(wraps, &[shared]);
    lands(&wraps.replace("«b¦c»", "b"), &[(shared.0, &shared.1.replace("'a'", "'«a¦z»'"))]);
}

#[test]
fn what_ran_at_the_start_lands_whatever_called_it() {
    for body in [
        "function M:reset() self.lives = «3¦5» end\nM.init = M.reset",
        "function M:set_up() self.lives = «3¦5» end
        function M:init() events.on('go', function() self:set_up() end) events.emit('go') end",
        "local Hero = setmetatable({}, { __call = function(class) return class:new() end })
        function Hero:new() return «3¦5» end\nfunction M:init() self.lives = Hero() end",
        "function M:build() self.lives = «3¦5» end\nfunction M:init() self['bu' .. 'ild'](self) end",
        "local LIVES = «3¦5»\nM.props = { most = LIVES }\nfunction M:init() self.lives = self.most end",
        "local on = { hit = print«¦, heal = print» }
        function M:init() self.lives = 0 for _ in pairs(on) do self.lives += 1 end end",
    ] {
        lands(&format!("{body}\nfunction M:show() return self.lives end"), &[]);
    }
}

#[test]
fn a_module_that_init_read_whole_lands() {
    let body = "local level = require('level')\nfunction M:init() self.copy = table.clone(level) end
        function M:show() return self.copy.size, self.copy[1] end";
    for level in ["return { size = «1¦2» }", "return { «1¦2» }"] {
        lands(body, &[("scripts/level.lua", level)]);
    }
}

#[test]
fn what_the_start_read_of_the_scene_lands() {
    let with = |entities: &str| format!(r#"(script: "main", gravity: (0, «-1¦-1», 0), entities: [{entities}])"#);
    let reads = "function M:init()
            self.home, self.posts = scene.find('box').position, #scene.tagged('post')
            self.gate, self.fall = scene.find('gate') ~= nil, scene.get('gravity') end
        function M:show() return self.home, self.posts, self.gate, self.fall end";
    for scene in [
        with(r#"(name: "box", position: («1¦2», 0, 0))"#),
        with(r#"(name: "box")«¦, (tags: ["post"])»"#),
        with(r#"(name: "box")«, (children: [(tags: ["post"])])¦»"#),
        with(r#"(name: "box")«¦, (name: "gate")»"#),
        with(r#"(name: "box")"#).replace("¦-1", "¦-2"),
    ] {
        lands(reads, &[(SCENE, &scene)]);
    }
    for entities in
        [r#"(name: "box", color: "«red¦blue»")"#, r#"(name: "box"), (position: («1¦2», 0, 0))«¦, (tags: ["tree"])»"#]
    {
        lands(reads, &[(SCENE, &with(entities))]);
    }
}

#[test]
fn a_renamed_entity_stays_the_same_one() {
    let body = "function M:update() scene.tagged('it')[1].position += vec(1, 0, 0) end
        function M:show() return scene.tagged('it')[1].name, scene.tagged('it')[1].position.x end";
    lands(body, &[(SCENE, r#"(script: "main", entities: [(«¦name: "box", »tags: ["it"])])"#)]);
}

#[test]
fn what_play_has_started_or_picked_lands() {
    let later = |code: &str| format!("function M:update() if time.tick() == 8 then {code} end end");
    let count = "function() self.count = (self.count or 0) + 1 end";
    let show =
        "function M:show() return self.count, self.weapon and self.weapon.damage, self.story and self.story() end";
    for (top, code) in [
        ("", format!("task.every(«0.1¦0.2», {count})")),
        ("local PACE = «0.1¦0.2»", format!("task.every(PACE, {count})")),
        ("M.props = { pace = «0.1¦0.2» }", format!("task.every(self.pace, {count})")),
        (
            &*format!("local function tick() ({count})() end").replace("self.", "M."),
            "task.every(«0.1¦0.2», tick)".into(),
        ),
        ("local WEAPONS = { { damage = «1¦2» } }", "self.weapon = WEAPONS[1]".into()),
        ("", "self.story = coroutine.wrap(function() while true do coroutine.yield(«1¦2») end end)".into()),
    ] {
        lands(&format!("{top}\n{}\n{show}", later(&code)), &[]);
    }
    lands("local WEAPONS = { { damage = «1¦2» } }\nfunction M:show() return WEAPONS[1].damage end", &[]);
}

#[test]
fn a_script_has_the_props_of_one_that_it_inherits_from_and_their_edits() {
    let base = ("scripts/base.lua", "return { props = { health = «1¦2» } }");
    let show = "function M:show() return self.health, self.mana end";
    for props in [
        "setmetatable(M, { __index = Base })\nM.props = { mana = 7 }",
        "M.props = setmetatable({ mana = 7 }, { __index = Base.props })",
    ] {
        let body = format!("local Base = require('base')\n{props}\n{show}");
        assert_eq!(start(&body, &[base], 0).step(1), "1\t7");
        edit_and_compare(&body, &[base]);
    }
}

#[test]
fn a_module_that_is_saved_empty_keeps_its_users() {
    let mut game =
        start("local m = require('m')\nfunction M:show() return m.v end", &[("scripts/m.lua", "return { v = 1 }")], 0);
    has_all(&game.save("scripts/m.lua", ""), &["scripts/m.lua", "no longer returns"]);
    assert_eq!(game.step(1), "1");
    game.save("scripts/m.lua", "return { v = 2 }");
    assert_eq!(game.step(1), "2");
}

#[test]
fn a_deleted_global_function_is_gone() {
    lands("«function helper() end¦»\nfunction M:show() return helper ~= nil end", &[]);
}

#[test]
fn a_handler_that_an_edit_makes_wait_does_not_hold_up_its_emit() {
    let body = "local seen = {}
        local function hear() seen.n = 1 «¦task.wait(9)» end
        function M:update() if time.tick() == 1 then events.on('go', hear) end events.emit('go') seen.n = time.tick() end
        function M:show() return seen.n end";
    lands(body, &[]);
}

#[test]
fn a_closure_that_the_top_level_registered_gets_the_new_helpers_and_keeps_the_state() {
    let bus =
        ("scripts/bus.lua", "local all = {} return { all = all, on = function(_, fn) table.insert(all, fn) end }");
    for register in ["events.on('hit', FN)", "task.every(0.1, FN)", "bus.on('hit', FN)"] {
        let body = "local bus, score, last, LIST = require('bus'), 0, nil, { «1¦2» }
            local function points() return «1¦2» + LIST[1] end
            local function add() score += 1 last = points() end
            REGISTER
            function M:update() events.emit('hit') for _, fn in bus.all do fn() end end
            function M:show() return '«a¦b»', score, last end";
        lands(&body.replace("REGISTER", &register.replace("FN", "function() add() end")), &[bus]);
    }
}

#[test]
fn state_is_kept_when_a_field_of_the_same_name_is_edited() {
    let config = ("scripts/config.lua", "return { hero = { health = 100 }, foe = { health = «5¦6» } }");
    let body = "local config = require('config')\nlocal hero = { health = config.hero.health }
        function M:update() hero.health -= 1 end\nfunction M:show() return hero.health, config.foe.health end";
    edit_and_compare(body, &[config]);
    let body = "local G = require('g')\nG.score = 0\nlocal LABELS = { score = '«a¦b»' }
        function M:update() G.score += 1 end\nfunction M:show() return LABELS.score, G.score end";
    lands(body, &[("scripts/g.lua", "return {}")]);
}

#[test]
fn a_top_level_that_needs_the_scene_as_it_started_lands() {
    let scene = (SCENE, r#"(script: "main", entities: [(name: "box", position: (1, 0, 0))])"#);
    let top = "local HOME = scene.find('box').position";
    let play = |change: &str| format!("function M:update() if time.tick() == 2 then scene.find('box'){change} end end");
    lands(&format!("{top}\n{}\nfunction M:show() return HOME, «1¦2» end", play(":destroy()")), &[scene]);
    lands(&format!("{top}\n{}\nfunction M:show() return «1¦HOME» end", play(".position *= 2")), &[scene]);
    let body =
        "scene.set({ ambient = 2 })\nfunction M:update() if time.tick() == 2 then scene.set({ ambient = 3 }) end end
        function M:show() return scene.get('ambient'), «1¦2» end";
    lands(body, &[]);
}

#[test]
fn a_function_that_init_only_stores_lands() {
    let rest = "function M:update() events.emit('hit', self) for fn in self.set or {} do fn(self) end end
        function M:show() return self.value end";
    for init in [
        "events.on('hit', hit)",
        "self.set = { [hit] = true }",
        "task.spawn(function() while true do task.wait() hit(self) end end)",
    ] {
        lands(&format!("local function hit(self) self.value = «1¦2» end\nfunction M:init() {init} end\n{rest}"), &[]);
    }
    let body = "local WIND = { x = «1¦2» }\nfunction M:init() self.x = vec(3, 0, 0).x end\nfunction M:show() return self.x, WIND.x end";
    lands(body, &[]);
    lands(&format!("function M:set_up() «¦self.value = 1» end\nfunction M:init() self:set_up() end\n{rest}"), &[]);
    lands(
        &format!("function M:set_up() self.value = «1¦2» end\nfunction M:init() task.wait() self:set_up() end\n{rest}"),
        &[],
    );
}

#[test]
fn an_entity_that_is_added_and_then_moved_starts_from_its_new_place() {
    let keeper = "return { init = function(self) self.home = self.entity.position end }";
    let mut game = start(
        "function M:show() return scene.find('a') and scene.find('a').script.home.x end",
        &[("scripts/keeper.lua", keeper)],
        0,
    );
    game.step(2);
    game.land(SCENE, ")", r#", entities: [(name: "a", script: "keeper", position: (1, 0, 0))])"#);
    game.land(SCENE, "(1, 0", "(2, 0");
    assert_eq!(game.step(1), "2");
}

#[test]
fn a_list_takes_its_edit_around_what_play_has_done_to_it() {
    for (items, play) in [
        ("'a', «'b'¦'z'», 'c'", "self.list[1], self.list[2] = self.list[2], self.list[1]"),
        ("'a', 'b'«¦, 'c'»", "table.remove(self.list, 1)"),
        ("0, 0, «0¦1», 0", "self.list[1] = 1"),
        ("«¦{ n = 0 }, »{ n = 1 }, { n = 2 }", "self.list[#self.list].n = 7"),
    ] {
        let body = format!(
            "function M:init() self.list = {{ {items} }} end
            function M:update() if time.tick() == 2 then {play} end end
            function M:show() return self.list end"
        );
        lands(&body, &[]);
    }
}

#[test]
fn old_code_that_play_holds_is_named_with_its_holder() {
    let body = "«local function chase() return 1 end¦»
        function M:update() «self.plan = chase¦» end
        function M:show() return self.plan() end";
    let (mut game, reported) = edited(body, &[]);
    has_all(&reported, &["Still old: `chase` that was at scripts/main.lua:2, which `self.plan` still holds"]);
    assert_eq!(game.step(1), "1");
}

#[test]
fn a_waiting_task_goes_on_in_the_new_code() {
    for body in [
        "function M:init() task.spawn(function() for k, v in { 1, 2, 3 } do pcall(function() task.wait(0.1) self.o = v * «1¦10» end) end end) end
        function M:show() return self.o end",
        "function M:init() task.spawn(function() while true do local v = events.wait('x') self.o = v * «1¦10» end end) end
        function M:update() events.emit('x', time.tick()) end
        function M:show() return self.o end",
        "function M:init() self.a = 1 task.wait(0.05) self.b = «1¦2» self.k = 0 end
        function M:update() if self.k then self.k += 1 end end
        function M:show() return self.b, self.k end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn state_follows_a_variable_or_a_field_that_moves() {
    for body in [
        "local n = 0
        local bonus = 5
        function M:update() n += 1 «¦bonus = 5» end
        function M:show() return n, bonus end",
        "«local n = 0¦»
        function M:init() «¦self.n = 0» end
        function M:update() «n¦self.n» += 1 end
        function M:show() return «n¦self.n» end",
        "«¦local n = 0»
        function M:init() «self.n = 0¦» end
        function M:update() «self.n¦n» += 1 end
        function M:show() return «self.n¦n» end",
        "function M:init() «self.x = 0 self.y = 0¦self.pos = { x = 0, y = 0 }» end
        function M:update() «self.x += 1 self.y += 2¦self.pos.x += 1 self.pos.y += 2» end
        function M:show() return «self.x, self.y¦self.pos.x, self.pos.y» end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn the_present_state_follows_its_new_name() {
    for body in [
        "function M:init() self.s = 'idle' end
        function M:update() if time.tick() == 2 then self.s = '«run¦sprint»' end end
        function M:show() return self.s == '«run¦sprint»' end",
        "local states = { idle = function() return 1 end, «run¦sprint» = function() return 2 end }
        function M:init() self.s = 'idle' end
        function M:update() if time.tick() == 2 then self.s = '«run¦sprint»' end end
        function M:show() return states[self.s]() end",
        "local T = { { from = 'idle', to = '«run¦sprint»' }, { from = '«run¦sprint»', to = 'idle' } }
        function M:init() self.s = 'idle' end
        function M:update() if time.tick() == 2 or time.tick() == 20 then for _, t in T do if t.from == self.s then self.s = t.to break end end end end
        function M:show() return self.s end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn a_function_keeps_its_identity_when_it_is_wrapped_or_swapped() {
    for body in [
        "local function a() return 'a' end
        local function b() return 'b' end
        local states = { «one = a, two = b¦one = b, two = a» }
        function M:show() return states.one(), states.two(), a(), b() end",
        "local function wrap(f) return function(...) return f(...) + «1¦2» end end
        M.get = wrap(wrap(function() return «10¦20» end))
        function M:show() return M.get() end",
        "local function wrap(f) return function(...) return f(...) + 1 end end
        local function g() return 10 end
        M.get = «g¦wrap(g)»
        function M:show() return M.get(), g() end",
        "local function wrap(f) return function(...) return f(...) + 1 end end
        M.get = «¦wrap(»function() return 10 end«¦)»
        function M:show() return M.get() end",
        "local f = loadstring('return function() return «1¦2» end')()
        function M:show() return f() end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn a_level_takes_its_edit_around_what_play_has_taken() {
    for body in [
        "function M:init() self.e = {} for i = 1, «3¦5» do table.insert(self.e, { id = i, hp = 3 }) end end
        function M:update() if time.tick() == 3 then table.remove(self.e, 2) self.e[1].hp = 1 end end
        function M:show() return self.e end",
        "function M:init() self.e = {} for i = 1, «4¦2» do table.insert(self.e, { id = i, hp = 3 }) end end
        function M:update() if time.tick() == 3 then self.e[1].hp = 1 end end
        function M:show() return self.e end",
        "local MAP = { '#.#', '«.c.¦#c.»', 'c..' }
        function M:init() self.g = {} for y, row in MAP do self.g[y] = {} for x = 1, #row do self.g[y][x] = row:sub(x, x) end end end
        function M:update() if time.tick() == 3 then self.g[2][2] = '.' self.g[3][1] = '.' end end
        function M:show() return self.g end",
        "local MAP = '«c.c.c¦c#c.c»'
        function M:init() for x = 1, #MAP do local c = MAP:sub(x, x) if c ~= '.' then scene.spawn({ tags = { c == 'c' and 'coin' or 'wall' }, position = vec(x, 0, 0) }) end end end
        function M:update() if time.tick() == 3 then scene.tagged('coin')[2]:destroy() end end
        function M:show() local t = {} for _, e in scene.tagged('coin') do table.insert(t, e.position.x) end return t, #scene.tagged('wall') end",
        "function M:init() self.e = { { hp = 1, s = «1¦2» }, { hp = 2, s = 1 }«¦, { hp = 9, s = 9 }» } end
        function M:update() local alive = {} for _, e in self.e do table.insert(alive, e) end self.e = alive end
        function M:show() return self.e end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn an_edited_action_neither_drifts_nor_loses_the_way_that_it_has_come() {
    let by = |x: &str| format!("action.by({{ position = vec({x}, 0, 0) }}, {{ duration = 0.25 }})");
    let body = |action: String| {
        format!(
            "function M:init() self.box = scene.spawn({{}}) self.box:run(action.loop({action})) end
            function M:show() return math.round(self.box.position.x) end"
        )
    };
    let there_and_back = format!("action.sequence({{ {}, {} }})", by("«15¦30»"), by("-«15¦30»"));
    for (action, position) in [(there_and_back, "0"), (by("«15¦30»"), "70")] {
        let (mut game, _) = edited(&body(action), &[]);
        assert_eq!(game.step(30), position);
    }
}
