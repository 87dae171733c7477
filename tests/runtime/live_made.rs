//! Edits to the code of what play has made, and that the scene's start does not have.

use super::game::has_all;
use super::live_styles::{edited, lands};

/// Returns a body that makes an object with `make` in the second tick, and shows these expressions of it.
pub fn made_in_play(top: &str, make: &str, shown: &str) -> String {
    format!(
        "{top}\nfunction M:update() if time.tick() == 2 then self.it = {make} end if self.it then self.it.age += 1 end end
        function M:show() local it = self.it if it then return it.age, {shown} end end"
    )
}

#[test]
fn an_object_that_play_has_made_follows_its_constructor() {
    let config = ("scripts/config.lua", "return { speed = «1¦2», mass = 3 }");
    for (fields, shown) in [
        ("self.speed = «1¦2»", "it.speed"),
        ("«¦self.speed = 2»", "it.speed"),
        ("self.speed = config.speed «¦self.mass = config.mass»", "it.speed, it.mass"),
        ("«¦self.drift = vec(1, 2, 3) self.hits = { 1, { n = 2 } }»", "it.drift, it.hits"),
        ("self.stats = { hp = «1¦2», «¦mp = 3» } self.color = { 1, «0¦1, 1» }", "it.stats.hp, it.stats.mp, it.color"),
        ("«¦function self.twice() return 2 * self.age end»", "it.twice and it.twice()"),
    ] {
        for (class, make) in [
            ("function C.new() local self = setmetatable({}, C) FIELDS return self end", "C.new()"),
            (
                "function C.new(class, self) self = self or {} setmetatable(self, class) FIELDS return self end",
                "C:new()",
            ),
            (
                "function C:init() FIELDS end local function new() local o = setmetatable({}, C) o:init() return o end",
                "new()",
            ),
            ("local function new() local self = { kind = 'bat' } FIELDS return self end", "new()"),
        ] {
            let class = class.replace("FIELDS", &format!("self.age = 0 {fields}"));
            let top = format!("local config, C = require('config'), {{}}\nC.__index = C\n{class}");
            lands(&made_in_play(&top, make, shown), &[config]);
        }
    }
}

#[test]
fn an_edit_to_one_class_leaves_the_objects_of_a_like_one_alone() {
    let class = |name: &str, speed: &str| {
        format!(
            "local {name} = {{}} {name}.__index = {name}
            function {name}.new() return setmetatable({{ age = 0, speed = {speed} }}, {name}) end\n"
        )
    };
    let top = class("Bat", "«1¦2»") + &class("Rat", "1");
    lands(&made_in_play(&top, "{ age = 0, bat = Bat.new(), rat = Rat.new() }", "it.bat.speed, it.rat.speed"), &[]);
}

#[test]
fn a_record_that_play_has_written_gains_fields_and_keeps_its_values() {
    lands(&made_in_play("", "{ age = 0, points = 1«¦, seen = false» }", "it.seen"), &[]);
    for (make, shown, expected) in [
        ("({ { age = 0, points = «1¦2» } })[1]", "it.points", "10\t1"),
        ("{ age = 0, kind = 1«¦, points = time.tick()» }", "it.points", "10\t10"),
    ] {
        let (mut game, reported) = edited(&made_in_play("", make, shown), &[]);
        has_all(&reported, &["Still old: `points` in the table that play has made at scripts/main.lua:3"]);
        assert_eq!(game.step(1), expected);
    }
}

#[test]
fn a_copy_follows_its_template() {
    for body in [
        "local DEFS = { bat = { hp = 3, speed = «1¦2», name = 'bat'«¦, armor = 1» } }
        function M:update() self.o = self.o or table.clone(DEFS.bat) self.o.hp += 1 end
        function M:show() return self.o.hp, self.o.speed, self.o.armor end",
        "local Mix = { a = function() return «1¦2» end«¦, b = function() return 3 end» }
        local function new() local o = { n = 0 } for k, v in Mix do o[k] = v end return o end
        function M:update() self.o = self.o or new() self.o.n += 1 end
        function M:show() return self.o.a(), self.o.n«¦, self.o.b()» end",
        "local function step(s) local n = table.clone(s) n.t += 1 return n end
        function M:init() self.s = { t = 0, speed = «1¦2»«¦, extra = 5» } end
        function M:update() self.s = step(self.s) end
        function M:show() return self.s.t, self.s.speed, self.s.extra end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn a_method_that_has_set_an_object_up_gives_it_its_new_fields() {
    for body in [
        "function M:start() self.lives = 3 «¦self.combo = 0» end
        function M:update() if time.tick() == 2 then self:start() end if self.lives then «¦self.combo *= 1» end end
        function M:show() return self.lives, self.combo end",
        "function M:reset() self.p = { hp = 3, x = 0«¦, combo = 0» } end
        function M:init() self:reset() end
        function M:update() if time.tick() == 3 then self:reset() end self.p.x += 1 «¦self.p.combo *= 1» end
        function M:show() return self.p.x, self.p.combo end",
        "function M:reset() self.p = { hp = 3, x = 0, speed = «1¦2» } end
        function M:init() self:reset() end
        function M:update() if time.tick() == 3 then self:reset() end self.p.x += 1 end
        function M:show() return self.p.x, self.p.speed end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn a_closure_that_now_uses_self_gets_the_object_that_has_made_it() {
    for body in [
        "function M:init() self.v = 3 end
        function M:update() self.f = self.f or function() return 1«¦ + self.v» end end
        function M:show() return self.f() end",
        "function M:init() self.v = 3 self.out = 0 end
        local out = 0
        function M:update() if time.tick() == 2 then events.on('x', function() out = 1«¦ + self.v» end) end events.emit('x') end
        function M:show() return out end",
        "local out = 0
        function M:init() self.v = 3 end
        function M:update() if time.tick() == 2 then scene.spawn({}):run(action.loop(action.sequence({action.wait(0.05), action.call(function() out = 1«¦ + self.v» end)}))) end end
        function M:show() return out end",
        "local out = 0
        function M:init() self.v = 3 end
        function M:update() if time.tick() == 2 then task.spawn(function() while true do task.wait() out = 1«¦ + self.v» end end) end end
        function M:show() return out end",
    ] {
        lands(body, &[]);
    }
}

#[test]
fn an_object_follows_the_constructors_of_its_parents() {
    let classes = "local function class(super)
            local methods = setmetatable({}, super and super.__methods)
            methods.__index = methods
            return { super = super, __methods = methods }
        end
        local function new(of) local object = setmetatable({ class = of }, of.__methods) object:init() return object end
        local Unit = class()
        function Unit.__methods:init() self.age = 0 self.speed = «1¦2» end
        local Flyer = class(Unit)
        function Flyer.__methods:init() Unit.__methods.init(self) self.height = 5 end";
    for parent in ["Unit", "Flyer", "«Unit¦Flyer»"] {
        let top = format!("{classes}\nlocal Bat = class({parent})");
        lands(&made_in_play(&top, "new(Bat)", "it.speed, it.height"), &[]);
    }
}

/// Each system keeps a list of the entities that its filter passes, and their positions in it.
const WORLD: &str = "local World = {}
    function World.new(systems)
        local world = { all = {}, queue = {}, systems = systems }
        for _, system in systems do system.world, system.members, system.positions = world, {}, {} end
        return world
    end
    function World.update(world)
        local queue = world.queue
        world.queue = {}
        for _, entity in queue do
            table.insert(world.all, entity)
            for _, system in world.systems do
                if system:filter(entity) then
                    table.insert(system.members, entity)
                    system.positions[entity] = #system.members
                end
            end
        end
    end
    function World.having(key) return function(_, entity) return entity[key] ~= nil end end
    return World";

fn with_systems(systems: &str, first: &str, bat: &str) -> String {
    format!(
        "local World = require('world')
        local function bat() return {{ name = 'bat', wings = 2, {bat} }} end
        function M:init() self.world = World.new({{ {systems} }}) {first} end
        function M:update()
            if time.tick() == 2 then self.world.queue = {{ bat(), {{ name = 'rat', tail = 1, teeth = 9 }} }} end
            World.update(self.world)
        end
        function M:show()
            local all = {{}}
            for index, system in self.world.systems do
                for position, entity in system.members do
                    table.insert(all, `{{index}} {{entity.name}} {{system.positions[entity] == position}}`)
                end
            end
            table.sort(all)
            return all
        end"
    )
}

#[test]
fn a_system_picks_its_entities_again() {
    let wings = "{ filter = World.having('wings') }";
    let tail = "{ filter = World.having('tail') }";
    for (systems, first, bat) in [
        ("{ filter = World.having('«wings¦tail»') }".into(), "", ""),
        ("{ filter = function(_, entity) return entity.wings ~= nil «¦or entity.teeth == 9» end }".into(), "", ""),
        (format!("{wings}«¦, {tail}»"), "", ""),
        (format!("{wings}, {tail}"), "", "«¦tail = 1»"),
        (wings.into(), "«¦table.insert(self.world.queue, { name = 'owl', wings = 2 })»", ""),
    ] {
        lands(&with_systems(&systems, first, bat), &[("scripts/world.lua", WORLD)]);
    }
}

#[test]
fn a_system_calls_its_hook_for_what_joins_it() {
    let system =
        |hook: &str| format!("{{ filter = World.having('«wings¦tail»'), onAdd = function(_, entity) {hook} end }}");
    let (_, reported) = edited(&with_systems(&system("error('no')"), "", ""), &[("scripts/world.lua", WORLD)]);
    has_all(&reported, &["Still old: `self.world.systems[1].onAdd` in scripts/main.lua, which has failed"]);

    let (mut game, reported) =
        edited(&with_systems(&system("entity.name ..= '!'"), "", ""), &[("scripts/world.lua", WORLD)]);
    assert_eq!(reported.trim(), "reloaded scripts/main.lua");
    has_all(&game.step(1), &["1 rat! true"]);

    let new_hook = "{ filter = World.having('wings'), «¦onAdd = function(_, entity) entity.name ..= '!' end» }";
    has_all(&edited(&with_systems(new_hook, "", ""), &[("scripts/world.lua", WORLD)]).0.step(1), &["1 bat! true"]);
}

#[test]
fn an_entity_that_init_no_longer_queues_leaves_the_world() {
    let queue = |name: &str| format!("table.insert(self.world.queue, {{ name = '{name}', wings = 2 }})");
    let first = format!("{} «{}¦» {}", queue("owl"), queue("moth"), queue("wasp"));
    lands(&with_systems("{ filter = World.having('wings') }", &first, ""), &[("scripts/world.lua", WORLD)]);
}

#[test]
fn a_card_that_play_has_drawn_stays_in_its_hand() {
    let body =
        "function M:init() self.hand, self.deck = {}, { { name = 'ace' }, «{ name = 'jack', face = true }¦» } end
        function M:update() if time.tick() == 2 then self.hand[1] = table.remove(self.deck) end end
        function M:show() return self.hand[1] and self.hand[1].name, #self.deck end";
    let (mut game, reported) = edited(body, &[]);
    has_all(&reported, &["Still old: `self.deck[2]` in scripts/main.lua"]);
    assert_eq!(game.step(1), "jack\t1");
}

#[test]
fn a_group_whose_filter_cannot_be_asked_is_named() {
    for groups in
        ["«¦named = { filter = { 'name' }, members = {} }»", "named = { filter = { '«age¦name»' }, members = {} }"]
    {
        let body = format!(
            "function M:init() self.groups = {{ all = {{ members = {{}} }}, {groups} }} end
            function M:update() if time.tick() == 2 then table.insert(self.groups.all.members, {{ name = 'hen' }}) end end
            function M:show() end"
        );
        has_all(&edited(&body, &[]).1, &["Still old: the members of `self.groups.named` in scripts/main.lua"]);
    }
}

#[test]
fn a_constant_that_takes_the_place_of_a_function_leaves_nothing_old() {
    let factory = "local «function bonus() return 4 end¦BONUS = 5»
        local function new() return { age = 0, get = function() return «bonus()¦BONUS» end } end";
    lands(&made_in_play(factory, "new()", "it.get()"), &[]);
    lands(&made_in_play(&factory.replace("«bonus()¦", "«4¦"), "new()", "it.get()"), &[]);
}
