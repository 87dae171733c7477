use std::collections::BTreeSet;
use std::path::Path;

use coracle::app::native_platform;
use coracle::files::{Files, Layer};
use coracle::runtime::testing::Suite;
use coracle::scene::Library;
use coracle::script::api::{STANDARD_GLOBALS, entries};

use super::game::{Folder, has_all};

fn lua_game() -> Files {
    Files::new(Layer::open(&native_platform().disk, &Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/lua")).unwrap())
}

/// Runs the tests of the files whose paths contain `filter`, and returns how many there were.
fn run_suite(files: Files, filter: &str) -> usize {
    let (suite, mut failures, mut count) =
        (Suite::new(&native_platform(), Library::new(files)).unwrap(), String::new(), 0);
    for file in suite.files().iter().filter(|file| file.contains(filter)) {
        for (index, name) in suite.names(file).unwrap().iter().enumerate() {
            count += 1;
            failures
                .extend(suite.run(file, index, &mut |_| {}).err().map(|problems| format!("{name}\n{problems}\n\n")));
        }
    }
    assert!(failures.is_empty(), "{failures}");
    count
}

#[test]
fn the_lua_tests_of_the_api_pass() {
    assert!(run_suite(lua_game(), "") > 50);
}

#[test]
fn the_vm_has_exactly_the_names_that_are_described() {
    let mut game = Folder::with_script("return {}").play();
    let live: BTreeSet<String> = game.session.runtime().vm().api_names().unwrap().into_iter().collect();
    assert_eq!(live, entries().filter(|entry| entry.is_function()).map(|entry| entry.name.to_owned()).collect());
    for field in entries().filter(|entry| !entry.is_function()).map(|entry| entry.parts()) {
        let holder = if field.0 == "Run" { "scene.spawn({}):run(action.wait(1))" } else { "scene.spawn({})" };
        assert_eq!(game.ask(&format!("(pcall(function() return {holder}.{} end))", field.1)), "true", "{field:?}");
    }
    let globals = game.ask("local names = {} for _, holder in { _G, getmetatable(_G).__index } do for name in holder do names[name] = true end end for name in names do print(name) end");
    assert_eq!(globals, "");
    let printed = game.session.runtime().stage().output.printed.clone();
    let modules = entries()
        .map(|entry| entry.name.split('.').next().unwrap())
        .filter(|name| !name.starts_with(char::is_uppercase));
    let described: BTreeSet<&str> = modules.chain(STANDARD_GLOBALS.iter().copied()).chain(["self"]).collect();
    assert_eq!(printed.lines().collect::<BTreeSet<_>>(), described);
}

#[test]
fn every_example_runs() {
    let case = |entry: &coracle::script::api::Entry| {
        let body = match entry.parts().0 {
            "ui" => format!("scene.script().draw = function() {} end t:step()", entry.example),
            _ => format!("{} t:step()", entry.example),
        };
        let scope = r#"local entity, other, crates = scene.spawn({ mesh = "assets/walker.gltf", body = {} }), scene.spawn({}), pool.new("crate")
            local run = other:run(action.wait(1))"#;
        format!("test({:?}, function(t)\n t:load('main') {scope}\n {body}\nend)\n", entry.name)
    };
    let examples = Layer::in_memory(
        "examples",
        [("tests/examples_test.lua".into(), entries().map(case).collect::<String>().into_bytes())],
    );
    assert_eq!(run_suite(lua_game().with_mod(examples), "examples"), entries().count());
}

#[test]
fn a_failing_test_names_its_line_and_the_rest_still_run() {
    let folder = Folder::with_script("return { update = function()\n error('broken game') end }");
    let tests = "test('near', function(t)\n t:near(1, 2) end)\ntest('game', function(t) t:load('main')\n pcall(t.step, t) end)\ntest('fine', function() end)";
    folder.write("tests/a_test.lua", tests);
    let output = folder.command("test .").output().unwrap();
    let (out, err) = (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert_eq!((output.status.code(), out.lines().last()), (Some(1), Some("1 passed, 2 failed")));
    has_all(
        &err,
        &[
            "tests/a_test.lua:2: error: expected 2 within 0.0001, but got 1",
            "scripts/main.lua:2: error: broken game",
            "tests/a_test.lua:4 in the test",
        ],
    );
    let filtered = folder.command("test . --filter fine").output().unwrap();
    assert!(filtered.status.success() && filtered.stdout.ends_with(b"1 passed, 0 failed\n"));
}

#[test]
fn a_warm_get_or_release_allocates_nothing() {
    // Luau's own memory comes from Rust's allocator too, so this script makes no table after its `init`.
    let script = r#"local M = {}
        function M:init()
            self.crates = pool.new({ name = "crate", tags = { "a" }, mesh = "cube", collider = {}, body = {}, children = { {} } })
            self.out, self.fields = {}, { color = "red", body = { velocity = vec(0, 1, 0) } }
        end
        function M:update()
            for _, crate in self.out do self.crates:release(crate) end
            for index = 1, 50 do
                self.fields.position = vec(index * 2, 0, 0)
                self.out[index] = self.crates:get(self.fields)
            end
        end
        return M"#;
    let mut game = Folder::with_script(script).play();
    game.step(50);
    let runtime = game.session.runtime_mut();
    assert_eq!(crate::support::allocations::count(|| (0..50).for_each(|_| runtime.tick(&[]).unwrap())), 0);
    assert_eq!(runtime.stage().world.count_tagged("a"), 50);
}
