use super::check_marked;

const SCENE: (&str, &str) = ("scenes/main.ron", "(script: \"main\")");

/// Checks code in a function of a scene's script that never runs.
#[track_caller]
fn check_code(code: &str) {
    check_marked(&[
        SCENE,
        ("game.ron", r#"(input: {"jump": ["space"]})"#),
        ("scenes/prefabs/crate.ron", "(script: \"crate\", children: [(name: \"lid\")])"),
        ("scripts/crate.lua", "return { props = { weight = 1 } }"),
        (
            "scripts/main.lua",
            &format!("local M = {{ props = {{ level = 1 }} }}\nfunction M:never(x)\n{code}\nend\nreturn M"),
        ),
    ]);
}

#[test]
fn a_syntax_error_is_found_in_any_file() {
    check_marked(&[("scripts/unused.lua", "\nlocal = 1 -- ! syntax"), ("tests/a_test.lua", "x x -- ! syntax")]);
}

#[test]
fn misspelt_names_of_the_api() {
    check_code(
        "scene.spwan('crate') -- ! did you mean `spawn`
        local s = scene
        s.fnd('a') -- ! did you mean `find`
        scene:find('a') -- ! with a colon
        print(math.flor(1)) -- ! did you mean `floor`
        self.entity:destory() -- ! did you mean `destroy`
        self.entity.postion = x -- ! did you mean `position`
        self.entity.destroy() -- ! with a dot
        print(self.entity.body) -- ! entity:get
        local crate = scene.spawn('crate')
        crate:run(x):wiat() -- ! did you mean `wait`
        for _, each in ipairs(scene.tagged('a')) do each.parent:fnd('b') end -- ! did you mean `find`
        self.crates = pool.new('crate')
        self.crates:relase(x) -- ! did you mean `release`
        print(physics.raycast(x, x).entty) -- ! did you mean `entity`",
    );
}

#[test]
fn a_name_that_is_rebound_is_not_the_api() {
    check_code(
        "do local scene = x; scene.anything() end
        for _, input in x do input.anything() end
        local function f(task) return task.anything end
        repeat local done = f() until done
        time = x; time.anything()
        local thing = scene.spawn('crate')
        task.spawn(function() thing.custom = 1 end)
        thing = {}
        self.target = scene.find('a'); self.target = x; self.target.health = 1
        self.entity.script.health = 1
        function string.trim() end; string.trim()
        print(done) -- ! unknown global `done`",
    );
}

#[test]
fn unknown_globals() {
    check_code(
        "local health = 1
        print(helth) -- ! did you mean `health`
        print(helth or 0) -- ! did you mean `health`
        total += 1 -- ! unknown global `total`
        print(later); later = 1
        io.open('a') -- ! save.set
        love.graphics.print('a') -- ! another runtime
        os.execute('a') -- ! no processes
        wait(1) -- ! task.wait
        test('a', print) -- ! unknown global `test`
        if jit then jit.off() end",
    );
    check_marked(&[("scripts/a.lua", "score = 1"), ("scripts/b.lua", "return score + 1 -- ! scripts/a.lua sets it")]);
}

#[test]
fn literal_names_and_tables() {
    check_code(
        r#"scene.load("mian") -- ! did you mean `main`
        scene.load("main", { levle = x }) -- ! did you mean `level`
        scene.spawn("crat") -- ! did you mean `crate`
        scene.spawn("crate", { props = { wieght = x } }) -- ! did you mean `weight`
        pool.new({ script = "crates" }) -- ! did you mean `crate`
        scene.spawn({ body = { bonce = x } }) -- ! did you mean `bounce`
        scene.spawn({ mesh = "assets/gone.glb" }) -- ! there is no file
        audio.play("assets/gone.wav") -- ! there is no file
        require("./crat") -- ! did you mean `crate`
        input.pressed("jmup") -- ! did you mean `jump`
        input.axis("horizontl") -- ! did you mean `horizontal`
        action.move_to(x, { speed = x, ease = "quad_inout" }) -- ! did you mean `quad_in_out`
        scene.set({ gravty = x }) -- ! did you mean `gravity`
        self.entity.color = "gren" -- ! unknown colour
        local PANEL = { ancor = "top" } -- ! did you mean `anchor`
        ui.panel(PANEL, x); ui.panel(PANEL, x)"#,
    );
}

#[test]
fn what_is_not_literal_is_not_blamed() {
    check_code(
        r#"scene.spawn({ mesh = x, color = { x, 0, 1 }, position = { 1, table.unpack(x) }, parent = x, tags = { x, "a" } })
        scene.spawn(x, { props = { anything = 1 }, children = { { name = "lid", remove = true } } })
        scene.spawn({ prefab = x, props = { anything = 1 } })
        scene.spawn("crate", { props = { weight = x }, children = { { name = "lid", remove = true } } })
        scene.load("main", { level = x }); scene.load("levels/" .. x)
        self.entity:set({ props = { anything = 1 }, body = false, [x] = 1 })
        physics.raycast(x, x, { ignore = { x, "a" }, distance = -x })
        local options = { speed = 0 }; options.speed = x; x(action.move_to(x, options))
        local name = "none"; name = x; scene.load(name)
        pcall(function() return require("optional") end)"#,
    );
}

#[test]
fn misspelt_callbacks() {
    let script = "local Main = {
            porps = {}, -- ! did you mean `props`
        }
        function Main:udpate() self:unit() end -- ! did you mean `update`
        function Main:onClick() end -- ! did you mean `on_click`
        Main.on_colide = function() end -- ! did you mean `on_collide`
        function Main:on_jump() end -- ! warning
        function Main:unit() end
        function Main:helper() end
        function Main:on_enter(other) other:hastag('a') end -- ! did you mean `has_tag`
        return Main";
    check_marked(&[SCENE, ("scripts/main.lua", script), ("scripts/shape.lua", "return { updates = function() end }")]);
}

#[test]
fn a_script_that_no_scene_uses_yet_is_checked_too() {
    check_marked(&[
        ("scripts/a.lua", "local A = {}\nfunction A:updte() end -- ! did you mean `update`\nreturn A"),
        ("scripts/b.lua", "return { props = {},\ninit = function() io.write() end } -- ! `io` is not available"),
    ]);
}

#[test]
fn a_fault_at_the_top_of_a_script_is_named_once() {
    check_marked(&[SCENE, ("scripts/main.lua", "scene.spwan() -- ! did you mean `spawn`\nreturn {}")]);
    check_marked(&[SCENE, ("scripts/main.lua", "local a = {}\nreturn a.b.c -- ! attempt to index nil")]);
}

#[test]
fn tests_are_checked_but_may_expect_errors() {
    let test = "local function fails(fn) assert(not pcall(fn)) end
        test('a', function(t)
            t:lod('main') -- ! did you mean `load`
            t:key('spce', true) -- ! did you mean `space`
            fails(function() t:load('nowhere'); scene.nothing() end)
        end)";
    check_marked(&[("tests/a_test.lua", test)]);
}

#[test]
fn a_library_for_any_lua_loads_and_raises_no_alarm() {
    let library = "local unpack = unpack or table.unpack
        local load = loadstring or load
        local concat = require('table').concat
        local random = love and love.math.random or math.random
        local has_lpeg, lpeg = pcall(require, 'lpeg')
        local M = { join = concat }
        if jit and jit.version or type(ngx) == 'table' or HOST ~= nil then HOST.tune(require('ffi')) end
        function M.dump(path) io.open(path, 'w'):write(debug.getinfo(2).short_src, os.getenv('HOME')) end
        function M:updat() return self.entity.components, math.mod(1, 2), require('socket') end
        return M";
    let script = "assert(require('any').join({ 1, 2 }) == '12')\nreturn {}";
    check_marked(&[SCENE, ("scripts/any.lua", library), ("scripts/main.lua", script)]);
}

#[test]
fn calls_and_assignments_that_cannot_work() {
    check_code(
        "self.entity.position.x = 1 -- ! cannot be changed in place
        self.entity.forward = x -- ! read-only
        scene.spawn('crate', vec(0, 1, 0)) -- ! argument 2 of `scene.spawn` cannot be a vector
        self.entity:move(1, 0, 0) -- ! argument 1 of `Entity.move` cannot be a number
        task.delay(function() end, 1) -- ! cannot be a function
        action.move_to(x, { speed = 1 }) -- ! never run
        print(self.props.level) -- ! read `self.level`
        print(null) -- ! use `nil`
        self.entity:move({ 1, 0, 0 })
        ui.panel(function() ui.label(3) end)
        pcall(function() self.entity.position.x = 1 end)",
    );
}

#[test]
fn callbacks_that_cannot_work() {
    let script = "local Main = {}
        function Main.update(dt) end -- ! with a colon
        function on_click() end -- ! global function
        function Main:late_update()
            task.wait(1) -- ! cannot wait in `late_update`
            ui.label('a') -- ! move this to the script's `ui`
            task.spawn(function() task.wait(1) end)
        end
        function Main:on_enter() task.wait(1) end
        function Main:on_enter() end -- ! replaces the one on line 9
        function Main:start() end -- ! did you mean `init`
        return Main";
    check_marked(&[SCENE, ("scripts/main.lua", script)]);
}

#[test]
fn syntax_from_another_language_is_told_the_way_here() {
    for line in
        ["// a -- ! starts with `--`", "x++ -- ! `+= 1`", "var x = 1 -- ! `local`", "local a = [1] -- ! in braces"]
    {
        check_marked(&[("scripts/a.lua", line)]);
    }
}
