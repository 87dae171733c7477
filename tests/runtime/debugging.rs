//! Debugging through time: `print`, the stack at an error or a pause, the search for a last change, and `--seek`.

use std::time::Duration;

use coracle::app::native_platform;
use coracle::base::Random;
use coracle::platform::Platform;
use coracle::runtime::{LastChange, Options, Stop, Watched, WatchedField};
use coracle::script::Variable;

use super::game::{Folder, Game, has_all};
use crate::support::rounds;

fn at_a_window(platform: Platform, script: &str) -> Game {
    let folder = Folder::with_script(script);
    let files = folder.files();
    Game::on(platform, folder, files, Options { has_overlay: true, has_player: true, ..Options::default() })
}

fn printed_by(statements: &str) -> String {
    let game = Folder::with_script(&format!("return {{ init = function() {statements} end }}")).play();
    assert_eq!(game.reported(), "");
    game.printed().trim_end().into()
}

#[test]
fn print_shows_a_table_as_it_would_be_written() {
    let cases = [
        ("{}", "{}"),
        ("{ 1, 'two', 0.1 + 0.2 }, 'plain'", "{ 1, \"two\", 0.30000000000000004 }\tplain"),
        (
            "{ b = true, a = { vec(1, 2.5, 3) }, [7] = 1, ['a b'] = 'é\\n' }",
            "{ [7] = 1, a = { (1, 2.5, 3) }, [\"a b\"] = \"é\\n\", b = true }",
        ),
        ("{ print, action.wait(1), task.spawn(print) }", "\n{ function, Action, Task }"),
        ("setmetatable({ hp = 3 }, { __metatable = 'locked', __index = error, __iter = error })", "{ hp = 3 }"),
        ("setmetatable({}, { __tostring = function() return 'own' end })", "own"),
        ("{ setmetatable({}, { __tostring = function() return 'own' end }) }", "{ own }"),
        ("{ setmetatable({ 1 }, { __tostring = error }) }", "{ { 1 } }"),
    ];
    for (arguments, expected) in cases {
        assert_eq!(printed_by(&format!("print({arguments})")), expected);
    }
    assert_eq!(printed_by("local t = {} t.me, t.two = t, { {}, {} } print(t)"), "{ me = <cycle>, two = { {}, {} } }");
}

#[test]
fn print_cuts_a_table_that_would_never_end() {
    let wide = printed_by("local t = {} for _ = 1, 7 do t = table.create(1000, t) end print(t)");
    assert!(wide.ends_with("... }") && wide.len() < 40_000);
    let deep = printed_by("local t = {} for _ = 1, 1e5 do t = { t } end print(t)");
    assert_eq!(deep, "{ { { { { { { { {...} } } } } } } } }");
}

fn lines_of(variables: &[Variable]) -> Vec<String> {
    variables.iter().map(|variable| format!("{} = {}", variable.name, variable.shown)).collect()
}

fn calls_of(stop: &Stop) -> Vec<String> {
    stop.frames.iter().map(|frame| format!("{} {}", frame.place, frame.function.as_deref().unwrap_or("?"))).collect()
}

const FIGHT: &str = "local Main, armour = {}, 2
local function hurt(target, amount)
    local left = target.hp - amount + armour
    if left < 95 then TROUBLE end
    target.hp = left
end
function Main:init()
    self.foe = { hp = 100, bag = { 'key' } }
    events.on('hit', function(amount) hurt(self.foe, amount) end)
end
function Main:update()
    local roll = time.tick() + 1
    events.emit('hit', roll)
    print(time.tick())
end
return Main";

#[test]
fn an_error_keeps_the_stack_with_its_locals_through_callbacks() {
    let mut game = at_a_window(native_platform(), &FIGHT.replace("TROUBLE", "target.shield.hp = 0"));
    game.step(9);
    let stop = game.session.take_stop().unwrap();
    assert_eq!(stop.tick, 4);
    has_all(stop.error.as_ref().unwrap(), &["shield"]);
    assert_eq!(calls_of(&stop), ["scripts/main.lua:4 hurt", "scripts/main.lua:9 ?", "scripts/main.lua:13 update"]);

    let innermost = &stop.frames[0];
    assert_eq!(lines_of(&innermost.locals), ["target = { bag = {...}, hp = 97 }", "amount = 5", "left = 94"]);
    assert_eq!(lines_of(&innermost.locals[0].entries), ["bag = { \"key\" }", "hp = 97"]);
    assert_eq!(lines_of(&stop.frames[2].locals)[1], "roll = 5");
}

#[test]
fn the_stack_goes_through_coroutines() {
    const WALK: &str = "local function stride(length)
        if length == 3 then TROUBLE end
    end
    local inner = coroutine.wrap(function() while true do stride(time.tick()) coroutine.yield() end end)
    local outer = coroutine.wrap(function() while true do inner() coroutine.yield() end end)
    return { update = function() outer() end }";
    let expected =
        ["scripts/main.lua:2 stride", "scripts/main.lua:4 ?", "scripts/main.lua:5 ?", "scripts/main.lua:6 update"];

    for trouble in ["debug.pause()", "length.x = 1", "scene.spawn(length)"] {
        let mut game = at_a_window(native_platform(), &WALK.replace("TROUBLE", trouble));
        game.step(5);
        let stop = game.session.take_stop().unwrap();
        assert_eq!(calls_of(&stop), expected);
        assert_eq!(lines_of(&stop.frames[0].locals), ["length = 3"]);

        for problem in game.session.reporter.problems() {
            assert_eq!((problem.place.line(), problem.trace.len()), (Some(2), 4));
            assert!(!problem.message.contains("main.lua"), "{problem}");
        }
    }
}

#[test]
fn debug_pause_stops_after_the_tick_and_not_again_during_a_seek() {
    let mut game = at_a_window(native_platform(), &FIGHT.replace("TROUBLE", "debug.pause()"));
    assert_eq!(game.step(9), "4");
    let stop = game.session.take_stop().unwrap();
    assert_eq!((stop.tick, &stop.error, calls_of(&stop).len()), (4, &None, 3));
    assert_eq!(lines_of(&stop.frames[0].locals)[2], "left = 94");

    game.seek(2);
    game.seek(4);
    assert!(game.session.take_stop().is_none());
    game.session.set_paused(false);
    assert_eq!(game.step(9), "5");
}

#[test]
fn debug_pause_does_nothing_with_no_overlay() {
    let ran = Folder::with_script(&FIGHT.replace("TROUBLE", "debug.pause()")).run("--ticks 6");
    assert_eq!((ran.status, &*ran.out, &*ran.err), (Some(0), "1\n2\n3\n4\n5\n6\n", ""));
}

/// Machine code drops the stores of locals that nothing reads. The interpreter is the oracle, as it drops none.
#[test]
fn the_locals_of_machine_code_are_those_of_the_interpreter() {
    const VALUES: [&str; 10] = [
        "n * 2",
        "n + 0.5",
        "n > 1",
        "{ n }",
        "`t{n}`",
        "vec(n, 1, 2) * 2",
        "math.floor(n / 2)",
        "nil",
        "7",
        "list[1]",
    ];
    const OPENERS: [&str; 6] = [
        "for k in pairs(list) do",
        "if n > 0 then",
        "for i = n, n + 1 do",
        "for k, item in list do",
        "while n < 9 do",
        "do n += 1",
    ];
    const ENDINGS: [&str; 9] = [
        "error('x')",
        "debug.pause()",
        "list.a.b = 1",
        "n = list.a.b",
        "n = n * 2 + list.a",
        "list:absent()",
        "for _ in n do end",
        "n = #n + math.abs(list)",
        "if n < list then n = 0 end",
    ];

    rounds("locals", 60, |seed| {
        let mut random = Random::new(seed);
        let mut pick = |choices: &[&'static str]| choices[random.below(choices.len() as u64) as usize];
        let mut body = String::from("local v0 = n\n");
        let mut ends = String::new();
        for number in 1..12 {
            match pick(&["local", "local", "assign", "open"]) {
                "local" => body += &format!("local v{number} = {}\n", pick(&VALUES)),
                "assign" => body += &format!("v0 = {}\n", pick(&VALUES)),
                _ => {
                    body += &format!("{}\n", pick(&OPENERS));
                    ends += "\nv0 = 1 n += 1 end";
                }
            }
        }
        let parameters = pick(&["n, list", "n: number, list"]);
        let script = format!(
            "local function work({parameters})\n{body}{}{ends}\nend
            return {{ update = function() work(time.tick(), {{ 5, 6 }}) end }}",
            pick(&ENDINGS)
        );

        let locals_on = |allows_machine_code| {
            let mut game = at_a_window(Platform { allows_machine_code, ..native_platform() }, &script);
            game.step(1);
            game.session.take_stop().map(|stop| lines_of(&stop.frames[0].locals))
        };
        assert_eq!(locals_on(true), locals_on(false), "seed {seed}:\n{script}");
    });
}

const CHANGER: &str = "local Main = {}
function Main:init() self.bag, self.fixed, self.flash = { coins = { 0 } }, 1, false end
function Main:update()
    local tick = time.tick()
    if tick == 40 or tick == 3500 then self.bag.coins[1] += 1 end
    self.flash = tick == 5000
    if tick == 100 then self.ball = scene.spawn({}) end
    if tick == 200 then self.ball.position = vec(1, 0, 0) end
    self.bag = table.clone(self.bag)
end
return Main";

fn last_change(game: &mut Game, watched: &Watched, before_tick: u64) -> LastChange {
    game.session.find_last_change(watched.clone(), before_tick);
    while game.session.advance_rebuild(Duration::from_millis(3)) {}
    game.session.take_last_change().unwrap()
}

#[test]
fn the_search_goes_to_the_tick_of_a_field_s_last_change() {
    let mut game = at_a_window(native_platform(), CHANGER);
    game.step(7000);
    let of_self = |name: &str| Watched { entity: None, field: WatchedField::OfScript(name.into()) };

    assert_eq!(last_change(&mut game, &of_self("fixed"), u64::MAX), LastChange::Never);
    assert_eq!(game.session.timeline().tick, 7000);
    // This change lasts for one tick, between two snapshots.
    assert_eq!(last_change(&mut game, &of_self("flash"), u64::MAX), LastChange::At(5001));
    assert_eq!(last_change(&mut game, &of_self("bag"), u64::MAX), LastChange::At(3500));
    assert_eq!(game.session.timeline().tick, 3500);

    let ball = game.session.runtime().stage().world.entities().last();
    let position = Watched { entity: ball, field: WatchedField::OfEntity(vec!["position".into()]) };
    assert_eq!(last_change(&mut game, &position, u64::MAX), LastChange::At(200));
    assert_eq!(last_change(&mut game, &position, 200), LastChange::At(100));
    assert_eq!(last_change(&mut game, &of_self("bag"), 100), LastChange::At(40));
    assert_eq!((game.session.timeline().length, &*game.reported()), (7000, ""));
}

/// Returns a game with a `run.replay` of 25 ticks, in which each scene lasts 10.
fn with_replay_of_three_scenes() -> Folder {
    let folder = Folder::with_script(
        "return { props = { level = 1 }, update = function(self)
            print(self.level, time.tick())
            if time.tick() == 10 then scene.load('main', { level = self.level + 1 }) end
        end }",
    );
    folder.run("--ticks 25 --record run.replay");
    folder
}

#[test]
fn seek_counts_the_ticks_of_all_the_scenes_of_a_replay() {
    let folder = with_replay_of_three_scenes();
    let ran = folder.run("--replay run.replay --seek 13");
    assert_eq!((ran.status, ran.out.lines().last()), (Some(0), Some("2\t3")));
    assert_eq!(folder.run("--replay run.replay --seek 0").out, "");

    let too_far = folder.run("--replay run.replay --seek 26");
    assert_eq!(too_far.status, Some(2));
    has_all(&too_far.err, &["no tick 26", "--seek 25"]);
    has_all(&folder.run("--seek 3").err, &["--replay"]);

    let replay = Some(folder.path().join("run.replay"));
    let files = folder.files();
    let mut game =
        Game::new(folder, files, Options { replay, seek: Some(13), has_overlay: true, ..Options::default() });
    game.session.advance_rebuild(Duration::MAX);
    assert_eq!(game.step(5), "2\t3");
    assert!(game.session.timeline().is_paused);
}

#[test]
fn a_replay_steps_on_from_the_last_tick_of_a_scene() {
    let folder = with_replay_of_three_scenes();
    let options = Options { replay: Some(folder.path().join("run.replay")), has_overlay: true, ..Options::default() };
    let files = folder.files();
    let mut game = Game::new(folder, files, options);

    game.seek(10);
    game.session.step();
    assert_eq!(game.step(1), "2\t1");
    assert_eq!(game.reported(), "");
}
