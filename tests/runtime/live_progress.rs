//! Edits to what is under way in play, and edits that take more than one save.

use super::game::{Folder, Game, has_all};
use super::live_styles::{edited, lands};

const MAIN: &str = "scripts/main.lua";

/// Each way to start `story`: with the scene, later, and for an entity that is spawned later.
const STARTS: [&str; 3] = [
    "function M:init() self.delay = «9¦0.3» task.spawn(story, self) end",
    "function M:init() self.delay = «9¦0.3» task.delay(0.05, function() story(self) end) end",
    "function M:init() self.delay = «9¦0.3» task.spawn(function() task.wait(0.05) story(self) end) end",
];

fn with_story(story: &str, start: &str) -> String {
    format!(
        "local config = require('config')
        local function pause(seconds) task.wait(seconds) end
        local function say(text, seconds) pause(seconds) said = text end
        local function story(self)\n{story}\nself.ended = time.tick() end
        {start}
        function M:update() if time.tick() == 20 then events.emit('pong') end end
        function M:show() return self.ended, said end"
    )
}

const CONFIG: (&str, &str) = ("scripts/config.lua", "return { pause = «600¦0.4» }");

#[test]
fn a_wait_that_has_begun_takes_its_new_time_or_event() {
    for story in [
        "task.wait(«600¦0.4»)",
        "task.wait(«0.3¦0.5»)",
        "task.wait(config.pause)",
        "task.wait(self.delay)",
        "pause(«600¦0.4»)",
        "say('«hello¦goodbye»', «600¦0.4»)",
        "events.wait('«ping¦pong»')",
        "events.wait('ping', «600¦0.4»)",
        "events.wait('pong'«, 0.2¦»)",
    ] {
        for start in STARTS {
            lands(&with_story(story, start), &[CONFIG]);
        }
    }
}

#[test]
fn a_wait_whose_time_is_computed_follows_the_start_or_is_named() {
    let story = "task.wait(math.abs(self.delay) * «2¦1.5»)";
    lands(&with_story(story, STARTS[0]), &[CONFIG]);
    for (story, start) in [(story, STARTS[1]), ("«task.wait(600)¦events.wait('pong')»", STARTS[0])] {
        let (_, reported) = edited(&with_story(story, start), &[CONFIG]);
        has_all(&reported, &["Still old: the wait at scripts/main.lua:6, which has begun"]);
    }
}

#[test]
fn each_entity_of_a_row_keeps_its_state_when_the_row_moves() {
    for x in ["2 * i«¦ + 2»", "«2¦4» * i", "«2¦1» * (i - 1)"] {
        let body = format!(
            "function M:init()
                self.row, self.hits = {{}}, {{}}
                for i = 1, 4 do self.row[i] = scene.spawn({{ tags = {{ 'crate' }}, position = vec({x}, 0, 0) }}) end
            end
            function M:update() if time.tick() == 3 then self.hits[self.row[3]] = true self.row[2]:destroy() end end
            function M:show()
                local shown = {{}}
                for _, crate in scene.tagged('crate') do table.insert(shown, `{{crate.position.x}} {{self.hits[crate]}}`) end
                table.sort(shown)
                return table.concat(shown, ', ')
            end"
        );
        lands(&body, &[]);
    }
}

#[test]
fn a_spawned_entitys_tree_follows_edits_after_play_has_linked_its_nodes() {
    let brain = "local B = {}
        local function node(fields) return setmetatable(fields, { __index = { kind = 'node' } }) end
        function B:init()
            self.tree = node { nodes = { node { nodes = { node { pace = «1¦2» }, node { pace = 5 } } }, node { pace = «7¦8» } } }
        end
        local function walk(parent, owner)
            local sum = parent.pace or 0
            for index, child in parent.nodes or {} do
                child.control, child.object, child.index, child.running, child.at = parent, owner, index, true, time.tick()
                sum += index * walk(child, owner)
            end
            return sum
        end
        function B:update() events.emit('walked', walk(self.tree, self)) end
        return B";
    let body = "function M:init() events.on('walked', function(sum) self.sum = sum end) end
        function M:update() if time.tick() == 2 then scene.spawn({ script = 'brain' }) end end
        function M:show() return self.sum end";
    lands(body, &[("scripts/brain.lua", brain)]);
}

#[test]
fn a_field_is_renamed_though_the_file_has_other_uses_for_its_names() {
    for words in ["hits = 'Hits'", "score = 'Hits'", "hits = 'Hits', score = 'Score'"] {
        let body = format!(
            "words = {{ {words} }}
            function M:init() self.«hits¦score» = 0 end
            function M:update() self.«hits¦score» += 1 end
            function M:show() return words.hits, words.score, self.«hits¦score» end"
        );
        lands(&body, &[]);
    }
}

#[test]
fn a_kind_that_is_renamed_in_a_file_of_data_is_renamed_in_play() {
    let data = "return {\ntowers = {\n«arrow¦bow» = { damage = 3 },\n},\nplan = { '«arrow¦bow»' },\n}";
    let body = "local data = require('data')
        function M:update() self.tower = self.tower or { kind = data.plan[1] } end
        function M:show() return data.towers[self.tower.kind].damage end";
    lands(body, &[("scripts/data.lua", data)]);
}

#[test]
fn a_local_that_becomes_a_field_of_another_name_keeps_its_value() {
    let body = "local spawner = {}
        «local count¦spawner.total» = 0
        function spawner:update() «count¦self.total» += 1 end
        function spawner:get() return «count¦self.total» end
        function M:update() spawner:update() end
        function M:show() return spawner:get() end";
    lands(body, &[]);
}

fn collector() -> Game {
    let script = "local M = {}
        function M:init()
            self.hits = 0
            self.bag = { coins = 0 }
        end
        function M:update() self.hits += 1 self.bag.coins += 1 print(self.hits, self.bag.coins, self.bag.gems) end
        return M";
    let mut game = Folder::with_script(script).play();
    game.step(10);
    game
}

#[test]
fn a_rename_in_two_saves_keeps_the_value() {
    let mut game = collector();
    has_all(&game.edit(MAIN, "self.hits = 0", "self.score = 0"), &["Still old: `self.hits` in scripts/main.lua"]);
    assert_eq!(game.step(1), "11\t11\tnil");
    game.land(
        MAIN,
        "self.hits += 1 self.bag.coins += 1 print(self.hits",
        "self.score += 1 self.bag.coins += 1 print(self.score",
    );
    assert_eq!(game.step(1), "12\t12\tnil");

    let mut game = collector();
    game.edit(
        MAIN,
        "self.hits += 1 self.bag.coins += 1 print(self.hits",
        "self.score += 1 self.bag.coins += 1 print(self.score",
    );
    game.edit(MAIN, "self.hits = 0", "self.score = 0");
    assert_eq!(game.step(1), "11\t11\tnil");
}

#[test]
fn a_table_that_play_has_filled_outlasts_its_line_being_commented_out() {
    let mut game = collector();
    has_all(&game.edit(MAIN, "self.bag = ", "-- self.bag = "), &["Still old: `self.bag` in scripts/main.lua"]);
    assert_eq!(game.step(1), "11\t11\tnil");
    game.land(MAIN, "-- self.bag = { coins = 0 }", "self.bag = { coins = 0, gems = 1 }");
    assert_eq!(game.step(1), "12\t12\t1");
    game.land(MAIN, "gems = 1", "gems = 2");
    assert_eq!(game.step(1), "13\t13\t2");
}
