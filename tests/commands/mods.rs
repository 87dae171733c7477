use super::Desk;

pub const MODS: &str = "data/coracle/game/mods";

/// Writes a mod that prints its name as each scene begins.
pub fn add_mod(desk: &Desk, folder: &str, name: &str) {
    desk.write(&format!("{folder}/{name}/mod.ron"), format!("(attach: {{\"*\": [\"{name}\"]}})"));
    desk.write(
        &format!("{folder}/{name}/scripts/{name}.lua"),
        format!("return {{ init = function() print('{name}') end }}"),
    );
}

fn installed(names: &[&str]) -> Desk {
    let desk = Desk::with(&[("game/scenes/main.ron", "()")]);
    names.iter().for_each(|name| add_mod(&desk, MODS, name));
    desk
}

fn started(desk: &Desk, options: &str) -> String {
    desk.run(&format!("game --headless --ticks 2{options}")).ends(0).output.replace('\n', " ")
}

#[test]
fn installed_mods_follow_the_list_and_lie_beneath_those_given() {
    let desk = installed(&["a", "b", "c", "d"]);
    add_mod(&desk, ".", "given");
    assert_eq!(started(&desk, ""), "a b c d ");
    let list = r#"(version: 1, mods: [(file: "d", on: true), (file: "gone", on: true), (file: "c", on: false), (file: "b", on: true)])"#;
    desk.write(&format!("{MODS}.ron"), list);
    assert_eq!(started(&desk, " --mod given"), "d b a given ");
    assert_eq!(started(&desk, &format!(" --mod {MODS}/d")), "b a d ");
}

#[test]
fn only_run_uses_installed_mods() {
    let desk = installed(&[]);
    desk.write(&format!("{MODS}/bad/scenes/main.ron"), "(");
    desk.write("game/tests/a_test.lua", "test('loads', function(t) t:load('main') end)");
    desk.run("check game").ends(0);
    desk.run("test game").ends(0);
    desk.run("game --headless --ticks 1").ends(0).says("the mod `bad` is broken");
}

#[test]
fn zips_and_unpacked_zips_are_mods_and_a_bad_one_is_named() {
    let desk = installed(&[]);
    add_mod(&desk, ".", "zipped");
    desk.run(&format!("pack zipped -o {MODS}/zipped.zip")).ends(0);
    add_mod(&desk, &format!("{MODS}/download"), "inner");
    desk.write(&format!("{MODS}/cut.zip"), "PK");
    desk.write(&format!("{MODS}/readme.txt"), "not a mod");
    let outcome = desk.run("game --headless --ticks 1").ends(0).says("without the mod `cut.zip`");
    assert_eq!(outcome.output, "inner\nzipped\n");
    assert!(!outcome.errors.contains("readme"));
}

#[test]
fn a_list_that_cannot_be_read_is_reported() {
    let desk = installed(&["a"]);
    for (list, reason) in [("(vers", "is damaged"), ("(version: 2, mods: 7)", "newer Coracle")] {
        desk.write(&format!("{MODS}.ron"), list);
        assert_eq!(desk.run("game --headless --ticks 1").ends(0).says(reason).output, "a\n");
    }
}

#[test]
fn a_replay_uses_the_mods_that_it_was_recorded_with() {
    let desk = installed(&["a", "b"]);
    assert_eq!(started(&desk, " --record run.replay"), "a b ");
    add_mod(&desk, MODS, "c");
    desk.write(&format!("{MODS}.ron"), r#"(version: 1, mods: [(file: "b", on: true), (file: "a", on: false)])"#);
    assert_eq!(started(&desk, " --replay run.replay"), "a b ");
}

#[test]
fn check_warns_of_conflicts_and_of_patterns_that_match_nothing() {
    let desk = Desk::with(&[
        ("game/scenes/main.ron", "()"),
        ("one/scenes/main.ron", "(title: \"One\")"),
        ("two/scenes/main.ron", "(title: \"Two\")"),
        ("two/mod.ron", "(attach: {\"levels/*\": []})"),
    ]);
    let outcome = desk.run("check game --mod one --mod two").ends(0);
    outcome
        .says("scenes/main.ron:1: warning: the mods `one` and `two`")
        .says("mod.ron:1:11: warning: no scene matches");
}

#[test]
fn a_level_of_three_lines_is_listed_and_won() {
    let test = r#"test("it is won", function(t)
        t:load("main")
        t:step()
        t:press_button("Two by Two")
        local won = false
        events.on("river.won", function() won = true end)
        local buttons = { P = "Priest on", D = "Devil on", L = "Left off", R = "Right off", Go = "Go" }
        for step in string.gmatch("D D Go L R D Go L P P Go L R D Go D Go L R", "%S+") do
            t:wait_until(function() return not scene.script().moving end)
            t:step()
            t:press_button(buttons[step])
        end
        t:wait_until(function() return won end)
        assert(scene.script().crossings == 5)
    end)"#;
    let level = "(extends: \"river/classic\",\n title: \"Two by Two\",\n props: (priests: 2, devils: 2))";
    let desk = Desk::with(&[("two/scenes/river/two.ron", level), ("two/tests/two_test.lua", test)]);
    let output = desk.run("test --mod two").ends(0).output;
    assert!(output.contains("ok   tests/two_test.lua: it is won"), "{output}");
}

#[test]
fn two_scoring_mods_add_up_in_either_order() {
    let desk = Desk::new();
    for (name, bonus) in [("hundred", 100), ("thousand", 1000)] {
        desk.write(&format!("{name}/mod.ron"), format!("(attach: {{\"disks/*\": [\"{name}\"]}})"));
        let rule = format!(
            "return {{ init = function() events.on('disks.hit', function() scene.script().score += {bonus} end) end }}"
        );
        desk.write(&format!("{name}/scripts/{name}.lua"), rule);
    }
    let test = r#"test("both bonuses count", function(t)
        t:load("disks/classic", { props = { disks = { 1, 1 } } })
        local points = 0
        events.on("disks.hit", function(hit) points += hit end)
        t:press_button("Normal")
        local disk = t:wait_until(function() return scene.tagged("disk")[1] end)
        t:seconds(0.2)
        t:click(disk)
        assert(points > 0 and scene.script().score == points + 1100)
    end)"#;
    desk.write("hundred/tests/bonus_test.lua", test);
    for order in ["--mod hundred --mod thousand", "--mod thousand --mod hundred"] {
        assert_eq!(desk.run(&format!("check {order}")).ends(0).errors, "no problems found\n");
        assert!(desk.run(&format!("test {order} --filter bonuses")).ends(0).output.ends_with("1 passed, 0 failed\n"));
    }
}
