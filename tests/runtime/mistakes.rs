//! What goes wrong while a first game is written, with the game running.

use super::game::{Folder, Game, has_all};

const HERO: &str = "scripts/hero.lua";

/// A game whose hero is spawned, so that no scene file names its script.
fn spawned_hero() -> Game {
    let hero = "local Hero = { props = { speed = 1 } }
        type Hero = typeof(Hero.props) & { gone: number }
        function Hero.init(self: Hero) self.gone = (0 :: any) :: typeof(Hero.props.speed) end
        function Hero.update(self: Hero) self.gone += self.speed print(self.gone) end
        return Hero";
    let folder = Folder::with_script("return { init = function() scene.spawn('hero') end }");
    folder.write("scenes/prefabs/hero.ron", r#"(script: "hero")"#);
    folder.write(HERO, hero);
    let mut game = folder.play();
    assert_eq!(game.step(3), "3");
    game
}

#[test]
fn a_type_annotation_is_no_reason_to_rebuild() {
    let mut game = spawned_hero();
    game.land(HERO, "speed = 1", "speed = 10");
    assert_eq!(game.step(1), "13");
}

#[test]
fn a_prop_is_not_taken_for_another_scripts_of_the_same_name() {
    let (lift, scene) = ("scripts/lift.lua", "scenes/main.ron");
    let mut game = Folder::with(&[
        (scene, r#"(entities: [(script: "hero"), (name: "lift", script: "lift")])"#),
        (HERO, "return { props = { speed = 1 } }"),
        (lift, "return { props = { speed = 2 }, init = function(self) self.pace = self.speed end }"),
    ])
    .play();
    game.step(1);
    game.land(HERO, "speed = 1", "speed = 3");
    game.land(lift, "speed = 2", "speed = 4");
    game.land(scene, r#"name: "lift","#, r#"name: "lift", props: (speed: 5),"#);
    assert_eq!(game.ask("scene.find('lift').script.pace"), "5");

    game.save(HERO, "return { props = { speed = 3 }, init = require('lift').init }");
    game.land(HERO, "speed = 3", "speed = 6");
}

#[test]
fn a_script_that_loses_its_return_is_named_and_runs_on() {
    let mut game = spawned_hero();
    has_all(&game.edit(HERO, "return Hero", ""), &[HERO, "should return a table"]);
    assert_eq!(game.step(1), "4");
}

#[test]
fn a_deleted_script_runs_on_only_while_a_file_names_it() {
    let mut game = spawned_hero();
    std::fs::remove_file(game.folder.path().join(HERO)).unwrap();
    let reported = game.save("scripts/other.lua", "return { update = function() print('other') end }");
    has_all(&reported, &["scenes/prefabs/hero.ron:1", "no script \"hero\"", "reloaded scripts/other.lua"]);
    assert_eq!(game.step(1), "4");

    let reported = game.edit("scenes/prefabs/hero.ron", "hero", "other");
    assert!(!reported.contains("error"), "{reported}");
    assert_eq!(game.step(1), "other");
}

#[test]
fn a_new_file_that_is_broken_is_not_called_missing() {
    let mut game = spawned_hero();
    game.folder.write("scenes/prefabs/coin.ron", "(colour: 1)");
    let reported = game.edit("scripts/main.lua", "'hero'", "'coin'");
    has_all(&reported, &["`colour`", "cannot be used yet", "fix the error in scenes/prefabs/coin.ron"]);
}

#[test]
fn a_habit_from_another_engine_is_told_the_way_here() {
    for (code, help) in [
        ("print(e.x)", "`entity.position.x`"),
        ("e.y = 1", "`entity.position += vec("),
        ("e.frame = 1", "`entity:set({ material = { frame = ... } })`"),
        ("print(e.bounce)", r#"`entity:get("body.bounce")`"#),
        ("e.material.frame = 1", "`entity:set({ material = ... })`"),
        ("e.position = { x = 1 }", "`vec(x, y, z)`"),
        ("e:set({ alpha = 1 })", "`entity.alpha`"),
    ] {
        let script = format!("return {{ init = function() local e = scene.spawn({{}}) {code} end }}");
        Folder::with_script(&script).run("--ticks 1").fails_with(&["scripts/main.lua:1", help]);
    }
    for (scene, help) in [
        ("(entities: [(position: (1, 2))])", "even in a 2D game"),
        ("(entities: [(x: 1)])", "`position`"),
        ("(sky: \"red\", -- dusk\n)", "a comment starts with `//`"),
        ("(sky: \"red\" -- dusk\n)", "a comment starts with `//`"),
    ] {
        Folder::with(&[("scenes/main.ron", scene)]).run("--ticks 1").fails_with(&["scenes/main.ron:1", help]);
    }
}

#[test]
fn a_failed_assertion_tells_what_the_screen_showed() {
    let folder = Folder::with_script("return { ui = function() ui.label('Lives 3') end }");
    folder.write("tests/a_test.lua", "test('a', function(t) t:load('main') t:step(5) assert(t:shows('Won')) end)");
    let errors = String::from_utf8(folder.command("test .").output().unwrap().stderr).unwrap();
    has_all(&errors, &["in tick 5", r#"["Lives 3"]"#]);
}

#[test]
fn a_nil_is_named_with_its_likely_fix() {
    let cases: [(&str, &[&str]); 14] = [
        ("self.gone += self.sped * dt", &["main.lua:3:14", "`self.sped` is nil", "did you mean `speed`?"]),
        ("self.gonne += dt", &["`self.gonne` is nil", "did you mean `gone`?"]),
        ("print(math.floor(dt) * self.later)", &["`self.later` is nil", "check that each value is set"]),
        ("print(self.later + 1, self.gone + 1)", &["`self.gone` or `self.later` is nil"]),
        ("if self.gone > self.limit then end", &["`self.limit` is nil"]),
        ("print('score ' .. scroe .. '!')", &["`scroe` is nil", "did you mean `score`?"]),
        ("print(self.target.position.x)", &["`self.target` is nil"]),
        ("scene.find('hero'):destroy()", &["`scene.find('hero')` is nil", "no living entity has this name"]),
        ("self.entity:destroy()", &["only an entity's script has `self.entity`"]),
        ("self.fire()", &["main.lua:2", "`self` is nil", "with a colon"]),
        ("self:frie()", &["missing method 'frie'", "did you mean `fire`?"]),
        ("print(math.flor(dt))", &["`math.flor` is nil"]),
        ("for _ in self.items do end", &["`self.items` is nil"]),
        ("print(vec(self.sped, 0, 0))", &["`self.sped` is nil", "did you mean `speed`?"]),
    ];
    for (code, parts) in cases {
        let script = format!(
            "local Main, score = {{ props = {{ speed = 1, gone = 0 }} }}, 0\nfunction Main:fire() self.gone = 1 end \
             function Main:update(dt)\n{code}\nend return Main"
        );
        Folder::with_script(&script).run("--ticks 1").fails_with(parts);
    }
}

#[test]
fn a_callback_that_a_script_gives_itself_in_play_is_called_once_a_tick() {
    let script = "local Main = {}
        function Main:init()
            self.count = 0
            task.every(0.1, function() self.update = nil self.update = self.chase end)
        end
        function Main:chase() self.count += 1 print(self.count) end
        return Main";
    for scene in [r#"(script: "main")"#, r#"(entities: [(script: "main")])"#] {
        let mut game = Folder::with(&[("scenes/main.ron", scene), ("scripts/main.lua", script)]).play();
        assert_eq!(game.step(5), "");
        assert_eq!(game.step(25), "25");
    }
}

#[test]
fn a_wrong_call_is_told_the_right_one() {
    for (code, help) in [
        ("scene:find('a')", "call it with a dot: `scene.find(...)`"),
        ("e:move(1, 0, 0)", "argument 1 should be a finite vector"),
        ("action.move_to(e.position, 2)", "as in `{ speed = ... }`"),
        ("scene.spawn('crate', e.position)", "`{ position = vec(0, 1, 0) }`"),
        ("action.wait(1):wait()", "`entity:run(action)`"),
        ("wait(1)", "use `task.wait`"),
        ("e.hp = 3", "keep your own values"),
        ("print('a' + 1)", "join text with `..`"),
        ("self.ui = {}", "`self.ui` is a table, but `ui` is a callback"),
        ("scene.load('other', { sped = 1 })", "the prop `sped`"),
    ] {
        let script = format!("return {{ ui = print, init = function(self) local e = scene.spawn({{}}) {code} end }}");
        let folder = Folder::with_script(&script);
        ["scenes/other.ron", "scenes/prefabs/crate.ron"].iter().for_each(|path| folder.write(path, "()"));
        folder.run("--ticks 2").fails_with(&["scripts/main.lua:1", help]);
    }
}
