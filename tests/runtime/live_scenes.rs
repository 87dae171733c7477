use super::game::{Folder, Game, has_all};

const MAIN: &str = "scenes/main.ron";
const CRATE: &str = "scenes/prefabs/crate.ron";

fn yard() -> Game {
    let scene = r#"(script: "rules", props: (speed: 1, count: 2), entities: [
        (name: "mover", color: "red", tags: ["a"], script: "part", props: (size: 1), children: [(name: "hat")]),
        (tags: ["post"], position: (1, 0, 0)),
        (tags: ["post"], position: (2, 0, 0)),
        (name: "placed", prefab: "crate"),
    ])"#;
    let rules = r#"local M = { props = { speed = 0, count = 0 } }
        function M:init()
            self.crates = pool.new("crate")
            for _ = 1, self.count do self.crates:get() end
            self.painted = scene.spawn("crate", { color = "black" })
        end
        function M:update() scene.find("mover").position += vec(self.speed, 0, 0) end
        return M"#;
    let part = "return { props = { size = 0 }, init = function() print('hello') end, on_destroy = function() print('bye') end }";
    let prefab = r#"(tags: ["crate"], color: "blue", body: (gravity_scale: 0, bounce: 0.5))"#;
    let mut game =
        Folder::with(&[(MAIN, scene), (CRATE, prefab), ("scripts/rules.lua", rules), ("scripts/part.lua", part)])
            .play();
    game.step(5);
    game
}

#[test]
fn a_field_changes_and_the_rest_stays_where_play_put_it() {
    let mut game = yard();
    game.ask("scene.find('mover'):add_tag('played')");
    game.land(MAIN, r#"color: "red", tags: ["a"]"#, r#"color: "lime", tags: ["b"]"#);
    assert_eq!(
        game.ask("scene.find('mover').position, scene.find('mover').color, scene.find('mover'):get('tags')"),
        r#"(5, 0, 0), (0, 1, 0), { "played", "b" }"#
    );
}

#[test]
fn a_prop_takes_its_edit_and_so_does_what_init_made_of_it() {
    let mut game = yard();
    game.land(MAIN, "speed: 1", "speed: 10");
    game.land(MAIN, "size: 1", "size: 3");
    game.step(1);
    assert_eq!(game.ask("scene.find('mover').position.x, scene.find('mover').script.size"), "15, 3");
    game.land(MAIN, "count: 2", "count: 4");
    assert_eq!(game.ask("self.crates:stats().live"), "4");
}

#[test]
fn entities_come_and_go_with_their_scripts() {
    let mut game = yard();
    game.ask("second = scene.tagged('post')[2]");
    game.land(MAIN, r#"(tags: ["post"], position: (1, 0, 0)),"#, r#"(name: "new", script: "part"),"#);
    assert_eq!(game.printed(), "hello\n");
    assert_eq!(game.ask("#scene.tagged('post'), second.position"), "1, (2, 0, 0)");
    game.land(MAIN, r#"(name: "new", script: "part"),"#, "");
    assert_eq!(game.printed(), "bye\n");
    game.land(MAIN, r#"(name: "hat")"#, r#"(name: "cap", scale: 2), (name: "cane")"#);
    assert_eq!(
        game.ask("#scene.find('mover'):children(), scene.find('hat'), scene.find('cap').world_position.x"),
        "2, nil, 5"
    );
}

#[test]
fn an_entity_that_play_destroyed_stays_gone() {
    let mut game = yard();
    game.ask("scene.find('placed'):destroy()");
    game.land(MAIN, r#"prefab: "crate""#, r#"prefab: "crate", scale: 2"#);
    assert_eq!(game.ask("scene.find('placed')"), "nil");
}

#[test]
fn a_prefab_edit_reaches_placed_spawned_and_future_entities() {
    let mut game = yard();
    game.ask("scene.tagged('crate')[2].velocity = vec(0, 0, 3)");
    game.land(
        CRATE,
        r#""blue", body: (gravity_scale: 0, bounce: 0.5)"#,
        r#""lime", body: (gravity_scale: 0, bounce: 0.25)"#,
    );
    let second = "scene.tagged('crate')[2]";
    assert_eq!(
        game.ask(&format!("{second}.color, {second}.velocity, {second}:get('body.bounce')")),
        "(0, 1, 0), (0, 0, 3), 0.25"
    );
    assert_eq!(game.ask("scene.find('placed').color.y, self.crates:get().color.y, self.painted.color.y"), "1, 1, 0");
    game.land(CRATE, "lime", "red");
    assert_eq!(game.ask(&format!("{second}.color.x, self.crates:get().color.x")), "1, 1");
}

#[test]
fn settings_and_the_manifest_apply() {
    let mut game = yard();
    game.ask("scene.set({ exposure = 2 })");
    game.land(MAIN, "(script:", "(gravity: (0, -1, 0), script:");
    assert_eq!(game.ask("scene.get('gravity'), scene.get('exposure')"), "(0, -1, 0), 2");
    game.save("game.ron", r#"(title: "New", input: {"jump": ["space"]})"#);
    game.key("space", true);
    assert_eq!(
        (game.ask("input.down('jump')"), game.session.manifest().title.as_deref()),
        ("true".into(), Some("New"))
    );
}

#[test]
fn a_broken_scene_edit_changes_nothing() {
    let mut game = yard();
    has_all(&game.edit(MAIN, "speed: 1", "sped: 9"), &["scenes/main.ron:1:27", "did you mean `speed`?"]);
    has_all(&game.edit(MAIN, "sped: 9", "speed: 9,,"), &["scenes/main.ron:1:"]);
    std::fs::remove_file(game.folder.path().join(CRATE)).unwrap();
    has_all(&game.edit(MAIN, "9,,", "9"), &["no prefab \"crate\""]);
    game.step(1);
    assert_eq!(game.ask("scene.find('mover').position.x"), "6");
}

#[test]
fn a_table_prop_keeps_each_key_that_the_edit_leaves_alone() {
    let script = "return { props = { stats = {} }, update = function(self) self.stats.bag += 1 print(self.stats.hp, self.stats.bag) end }";
    let scene = r#"(script: "main", props: (stats: (hp: 5, bag: 0)))"#;
    let mut game = Folder::with(&[(MAIN, scene), ("scripts/main.lua", script)]).play();
    game.step(3);
    game.land(MAIN, "hp: 5", "hp: 8");
    assert_eq!(game.step(1), "8\t4");
    has_all(&game.edit(MAIN, "bag: 0", "bag: 50"), &["Still old: `self.stats.bag`"]);
    assert_eq!(game.step(1), "8\t5");
}

#[test]
fn a_field_that_is_added_to_init_reaches_spawned_entities() {
    let rules = "return { update = function() if time.tick() % 100 == 1 then scene.spawn({ script = 'bat', tags = { 'bat' } }) end end }";
    let bat = "local Bat = {}
        function Bat:init() self.age = 0 --[[INIT]] end
        function Bat:update() self.age += 1 --[[UPDATE]] end
        return Bat";
    let files = [(MAIN, r#"(script: "rules")"#), ("scripts/rules.lua", rules), ("scripts/bat.lua", bat)];
    let mut game = Folder::with(&files).play();
    game.step(250);
    let edited =
        bat.replace("--[[INIT]]", "self.seen = {}").replace("--[[UPDATE]]", "table.insert(self.seen, self.age)");
    assert_eq!(game.save("scripts/bat.lua", &edited), "reloaded scripts/bat.lua\n");
    game.step(2);
    let seen = |game: &mut Game, index: usize| game.ask(&format!("scene.tagged('bat')[{index}].script.seen"));
    assert_eq!([seen(&mut game, 1), seen(&mut game, 3)], ["{ 250, 251 }", "{ 50, 51 }"]);
}
