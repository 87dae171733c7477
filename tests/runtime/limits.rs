//! A stranger's files, run by the real binary under a cap on memory and time.

use std::io::Write;

use super::game::{Folder, has_all};

fn init(body: &str) -> Folder {
    Folder::with_script(&format!("return {{ init = function(self)\n{body}\nend }}"))
}

fn zip(folder: &Folder, name: &str, files: &[(&str, &[u8])]) {
    let mut zip = zip::ZipWriter::new(std::fs::File::create(folder.path().join(name)).unwrap());
    for (path, content) in files {
        zip.start_file(*path, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(content).unwrap();
    }
    zip.finish().unwrap();
}

#[test]
fn nothing_reaches_outside_the_game() {
    let outside = Folder::with(&[("secret.lua", "print('leaked')")]);
    let secret = outside.path().join("secret").display().to_string();
    for name in ["../../secret", "./../../secret", "lib/../../../secret", &secret, "C:/secret"] {
        init(&format!("require('{name}')")).run("--ticks 1").fails_with(&["main.lua:2", "outside"]);
    }
    init("audio.play('../secret.wav')").run("--ticks 1").fails_with(&["main.lua:2", "outside"]);
    init("scene.spawn({ mesh = '/etc/x.glb' })").run("--ticks 1").fails_with(&["main.lua:2", "outside"]);

    let folder = init("print(pcall(require, 'linked/secret')) require('link')");
    std::os::unix::fs::symlink(outside.path().join("secret.lua"), folder.path().join("scripts/link.lua")).unwrap();
    std::os::unix::fs::symlink(outside.path(), folder.path().join("scripts/linked")).unwrap();
    let ran = folder.run("--ticks 1");
    ran.fails_with(&["scripts/link.lua", "outside"]);
    assert!(ran.out.starts_with("false") && !ran.out.contains("leaked"));

    let folder = init("");
    zip(&folder, "evil.zip", &[("scripts/a.lua", b""), ("../scripts/main.lua", b"")]);
    has_all(&folder.run("--ticks 1 --mod evil.zip").err, &["evil.zip", "outside"]);
}

#[test]
fn bytecode_is_refused_and_the_system_is_out_of_reach() {
    let bytecode = unsafe { mlua_sys::luau_compile(b"print('ran')", Default::default()) };
    let folder = init("require('compiled')");
    folder.write("scripts/compiled.lua", &bytecode);
    folder.run("--ticks 1").fails_with(&["scripts/compiled.lua"]);
    let escaped: String = bytecode.iter().map(|byte| format!("\\{byte:03}")).collect();
    let ran = init(&format!("print(loadstring('{escaped}')) print(io, package, dofile, loadfile, os.execute, os.getenv, os.exit, os.remove, loadstring('return 1')())")).run("--ticks 1");
    has_all(&ran.out, &["bytecode is refused", "nil\tnil\tnil\tnil\tnil\tnil\tnil\tnil\t1"]);
}

#[test]
fn a_script_finds_only_its_own_functions_on_the_stack() {
    let body = "local outer, found = coroutine.running(), 0
        task.spawn(function() print(debug.info(outer, 0, 'f')) end)
        for level = 0, 20 do found += if debug.info(level, 'f') then 1 else 0 end
        print(found, debug.info(1, 'f') == self.init, debug.info(outer, 1, 'l'))";
    assert_eq!(init(body).run("--ticks 1").out, "nil\n1\ttrue\t5\n");
}

#[test]
fn loaded_text_sees_a_global_change() {
    let ran = init("x = 1 local read = loadstring('return x') x = 2 print(read())").run("--ticks 1");
    assert_eq!(ran.out, "2\n");
}

#[test]
fn an_endless_loop_is_stopped_with_its_place_and_cannot_be_caught() {
    let loops = [
        "while true do pcall(function() while true do end end) end",
        "xpcall(function() repeat until false end, function() while true do end end)",
        "coroutine.resume(coroutine.create(function() while true do end end))",
        "pcall(string.find, string.rep('a', 5000), string.rep('a*', 30) .. 'b')",
    ];
    std::thread::scope(|scope| {
        for body in loops {
            scope.spawn(move || {
                let ran = init(&format!("{body}\nprint('survived')")).run("--ticks 1");
                ran.fails_with(&["scripts/main.lua:2", "time limit"]);
                assert_eq!(ran.out, "");
            });
        }
    });
}

#[test]
fn running_out_of_memory_is_an_error_that_cannot_be_caught() {
    let hog = "function() local all = {} while true do table.insert(all, buffer.create(3e7)) end end";
    for body in [
        format!("({hog})()"),
        format!("pcall({hog})"),
        format!("xpcall({hog}, tostring)"),
        format!("pcall(coroutine.wrap({hog}))"),
        format!("pcall(task.spawn, {hog})"),
    ] {
        let ran = init(&format!("{body}\nprint('survived')")).run("--ticks 1");
        ran.fails_with(&["scripts/main.lua:2", "out of memory"]);
        assert_eq!(ran.out, "");
    }
}

/// Defines `heavy`, the fields of an entity whose data counts as about 3 MiB.
const HEAVY: &str = "local heavy = { material = { params = { text = string.rep('x', 3e6) } } }";

#[test]
fn data_on_many_entities_is_limited() {
    for hoard in [
        "scene.spawn(heavy)",
        "scene.spawn({}):set(heavy)",
        "table.insert(self, pool.new(heavy))",
        // The child's origin keeps the data that the child itself has dropped.
        "scene.spawn({ children = { heavy } }):children()[1]:set({ material = false })",
    ] {
        let ran = init(&format!("{HEAVY} for _ = 1, 2000 do {hoard} end")).run("--ticks 1");
        ran.fails_with(&["scripts/main.lua:2", "out of memory", "entities' data"]);
    }
}

#[test]
fn data_that_is_replaced_or_destroyed_no_longer_counts() {
    let update = "local entity = scene.spawn({ children = { heavy } })
        for _ = 1, 2 do entity:set(heavy) end
        entity:destroy()";
    let script = format!("{HEAVY} return {{ update = function() {update} end }}");
    let ran = Folder::with_script(&script).run("--ticks 400");
    assert_eq!(ran.status, Some(0), "{}", ran.err);
}

#[test]
fn the_runtime_lives_on_after_a_script_is_stopped() {
    let script = "local M = {}\nfunction M:update() task.spawn(function() local _ = buffer.create(1e9) print('alive') end) end\nreturn M";
    let mut game = Folder::with_script(script).play();
    game.step(1);
    has_all(&game.reported(), &["out of memory"]);
    game.land("scripts/main.lua", "1e9", "1");
    assert_eq!(game.step(1), "alive");
}

#[test]
fn each_limit_is_a_clear_error() {
    let cases = [
        ("pool.new({}, { prewarm = 2e9 })", "1000000 entities"),
        ("local e = scene.spawn({}) for _ = 1, 2000 do e = scene.spawn({ parent = e }) end", "limit of 1000"),
        ("local t = {} t.children = { t } scene.spawn(t)", "contains itself"),
        ("local t = {} for _ = 1, 25 do t = { children = { t, t } } end scene.spawn(t)", "limit of 1000000 values"),
        ("local a = action.wait(1) for _ = 1, 40 do a = action.sequence({ a, a }) end", "100000 steps"),
        ("local a = action.wait(1) for _ = 1, 99 do a = action.loop(a) end", "limit of 64"),
        (
            "scene.spawn({}):run(action.loop(action.sequence({ action.wait(1e-8), action.call(function() end) })))",
            "100000 passes in one tick",
        ),
        ("local function go() task.spawn(go) end go()", "64 deep"),
        ("local function go() return 1 + go() end go()", "stack overflow"),
        ("scene.spawn({ name = string.rep('x', 1000) })", "256 bytes"),
        ("local s = string.rep('x', 1e6) for _ = 1, 99 do print(s) end", "printed more than"),
        ("('a'):rep(1e8):find(('a'):rep(5e7) .. 'b', 1, true)", "limit"),
        (
            "local big = { material = { params = { a = ('x'):rep(1e7) } } } for _ = 1, 999 do pool.new({ script = 'main', props = big }) end",
            "limit",
        ),
        ("table.move({}, 1, 2^31 - 2, 2)", "limit"),
    ];
    cases.iter().for_each(|(body, message)| init(body).run("--ticks 1").fails_with(&["scripts/main.lua:2", message]));
}

#[test]
fn prefabs_and_brackets_cannot_expand_without_end() {
    let folder =
        Folder::with(&[("scenes/main.ron", r#"(entities: [(prefab: "p0")])"#), ("scenes/prefabs/p30.ron", "()")]);
    for level in 0..30 {
        folder.write(
            &format!("scenes/prefabs/p{level}.ron"),
            format!("(children: [{}])", format!(r#"(prefab: "p{}"),"#, level + 1).repeat(10)),
        );
    }
    folder.run("--ticks 1").fails_with(&["scenes/prefabs/p", "limit of 1000000 entities"]);
    for level in 0..30 {
        let nested = format!(r#"{}(prefab: "p{}"){}"#, "(children: [".repeat(30), level + 1, "])".repeat(30));
        folder.write(&format!("scenes/prefabs/p{level}.ron"), nested);
    }
    folder.run("--ticks 1").fails_with(&["scenes/prefabs/p2.ron:1", "children nest past"]);
    folder.write("scenes/main.ron", "[".repeat(1_000_000));
    folder.run("--ticks 1").fails_with(&["scenes/main.ron:1:65", "limit of 64"]);
}

#[test]
fn a_zip_that_unpacks_too_far_is_refused() {
    let folder = init("print('plays')");
    zip(&folder, "big.zip", &[("scripts/main.lua", &vec![b' '; 5 << 20])]);
    let ran = folder.run("--ticks 1 --mod big.zip");
    has_all(&ran.err, &["scripts/main.lua", "limit of 4 MiB", "`big` is broken"]);
    assert_eq!((ran.status, &*ran.out), (Some(1), "plays\n"));
}

#[test]
fn mods_build_on_what_they_cover_and_clashes_are_reported() {
    let folder = Folder::with(&[
        ("scenes/main.ron", r#"(script: "main", props: (a: 1))"#),
        (
            "scripts/main.lua",
            "return { props = { a = 0, b = 0 }, init = function(self) print(self.a, self.b, require('word')) end }",
        ),
        ("scripts/word.lua", "return 'base'"),
        ("one/scripts/word.lua", "return require('word') .. '+one'"),
        ("one/scenes/main.ron", r#"(extends: "main", props: (b: 2))"#),
        ("plain/scripts/word.lua", "return 'plain'"),
    ]);
    let attach = br#"(attach: {"ma*": ["extra"]})"#;
    let extra = b"return { init = function() print('attached', scene.script().a) end }";
    zip(
        &folder,
        "two.zip",
        &[
            ("Two/scripts/word.lua", b"return require('./word') .. '+two'"),
            ("Two/mod.ron", attach),
            ("Two/scripts/extra.lua", extra),
            ("__MACOSX/Two/._mod.ron", b"\0"),
        ],
    );
    let ran = folder.run("--ticks 1 --mod one --mod two.zip");
    assert_eq!((&*ran.out, &*ran.err), ("1\t2\tbase+one+two\nattached\t1\n", ""));
    let ran = folder.run("--ticks 1 --mod one --mod plain");
    has_all(&ran.err, &["scripts/word.lua", "`one` and `plain` both replace"]);
    assert_eq!(ran.out, "1\t2\tplain\n");
}

#[test]
fn a_broken_mod_that_the_call_names_is_left_out_and_fails_the_run() {
    let folder = Folder::with_script("print('played') return {}");
    folder.write("bad/scripts/main.lua", "return {");
    folder.write("cut.zip", "PK");
    for (name, place) in [("bad", "scripts/main.lua:1"), ("cut.zip", "cut.zip")] {
        let ran = folder.run(&format!("--ticks 1 --mod {name}"));
        ran.fails_with(&[place]);
        assert_eq!(ran.out, "played\n");
    }
    assert_eq!(folder.run("--replay missing.replay").status, Some(2));
}

#[test]
fn zips_from_windows_play_or_say_why_not() {
    let folder = Folder::with_script("print(require('caf\u{e9}')) return {}");
    let run_with_name = |top: &str, in_code_page: &[u8; 4]| {
        zip(&folder, "mod.zip", &[(&format!("{top}scripts/NAME.lua"), b"return 'found'")]);
        let mut bytes = std::fs::read(folder.path().join("mod.zip")).unwrap();
        while let Some(at) = bytes.windows(4).position(|window| window == b"NAME") {
            bytes[at..at + 4].copy_from_slice(in_code_page);
        }
        folder.write("mod.zip", bytes);
        folder.run("--ticks 1 --mod mod.zip")
    };
    assert_eq!(run_with_name("", b"caf\x82").out, "found\n");
    assert_eq!(run_with_name("Twice/Twice/", b"caf\x82").out, "found\n");
    run_with_name("", b"\xb9\xd8\xbf\xa8").fails_with(&["mod.zip", "not UTF-8", "coracle pack"]);
}

#[test]
fn comparing_long_strings_is_stopped_too() {
    let strings = "local a = string.rep('a', 5e7) local b = a .. 'b' local x";
    let sort = init(&format!("{strings} x = table.create(2e5, a) for i = 1, #x, 2 do x[i] = b end table.sort(x)"));
    let straight = init(&format!("{strings} {}", "x = a < b ".repeat(50_000)));
    std::thread::scope(|scope| {
        scope.spawn(|| sort.run("--ticks 1").fails_with(&["scripts/main.lua:2", "time limit"]));
        straight.run("--ticks 1").fails_with(&["time limit", "cannot be interrupted"]);
    });
}
