//! Edits to what the constructor of an object that play has made computes, calls and is built from.

use super::game::has_all;
use super::live_made::made_in_play;
use super::live_styles::{edited, lands};

const TOP: &str = "local C, SCALE, config = {}, 3, require('config')
    C.__index = C
    local function counter() return { count = 0 } end\n";

const CONFIG: (&str, &str) = (
    "scripts/config.lua",
    "return { speed = «1¦2», loot = { 1, 2«¦, 3» },
    kinds = { bat = { hp = 5, rate = «4¦8»«¦, armor = 1» }, rat = { hp = 6, rate = 4 } } }",
);

/// Returns a body whose constructor has these parameters and lines, and is given these arguments.
fn constructed(parameters: &str, lines: &str, arguments: &str, shown: &str) -> String {
    let class =
        format!("function C.new({parameters})\nlocal self = setmetatable({{ age = 0 }}, C)\n{lines}\nreturn self end");
    made_in_play(&format!("{TOP}{class}"), &format!("C.new({arguments})"), shown)
}

#[test]
fn a_new_field_is_computed_for_each_object() {
    for value in [
        "counter()",
        "math.max(SCALE, config.speed) * math.pi",
        "size * 2",
        "`{self.size} cm`",
        "if size > 3 then 'big' else 'small'",
        "{ area = size * size, more = counter() }",
        "doubled + 1",
        "math.floor(\nsize / 2 -- half\n)",
    ] {
        let lines = format!("self.size = size\nlocal doubled = size + size\n«¦self.extra = {value}»");
        lands(&constructed("size", &lines, "5", "it.extra"), &[CONFIG]);
    }
}

#[test]
fn a_new_field_that_cannot_be_known_is_named() {
    for (lines, message, expected) in [
        ("«¦self.extra = self.age + size»", "`extra` in the table that play has made at scripts/main.lua:6.", "nil"),
        ("«¦self.extra = error('no')»", "`extra` in the table that play has made at scripts/main.lua:6.", "nil"),
        ("«¦self.extra = size or 7»", "`extra` in the table", "7"),
        ("self.size = size «¦self.extra = size + time.tick()»", "estimated from the present", "15"),
        ("self.age = size - 5 «¦self.extra = tostring(self.age)»", "estimated from the present", "9"),
        ("self.extra = table.concat(config.loot)", "`extra` in the table", "12"),
        ("self.box = counter() «¦self.box.count = 3»", "`count` in the table", "nil"),
        ("self.body = scene.spawn({ color = '«red¦blue»' })", "`body` in the table", "nil"),
        ("self.extra = config.speed * size", "`extra` in the table", "5"),
        (
            "«¦events.on('hit', function() self.extra = 1 end)»",
            "the call at scripts/main.lua:7, which has not run",
            "nil",
        ),
    ] {
        let (mut game, reported) = edited(&constructed("size", lines, "5", "it.extra"), &[CONFIG]);
        has_all(&reported, &["Still old: ", message]);
        assert_eq!(game.step(1), format!("10\t{expected}"), "{lines}");
    }
}

#[test]
fn a_formula_that_never_ends_leaves_the_game_as_it_was() {
    let class = "local function forever() while true do end end
        local function new() return { age = 0, size = 1, «¦extra = forever()» } end";
    let (mut game, reported) = edited(&made_in_play(class, "new()", "it.extra"), &[]);
    has_all(&reported, &["error"]);
    assert_eq!(game.step(1), "10\tnil");
}

#[test]
fn an_object_follows_the_record_that_it_was_built_from() {
    let fields = "self.hp = def.hp\nself.reload = 1 / def.rate\n«¦self.armor = def.armor or 0»";
    for kind in ["bat", "rat"] {
        for (parameters, first_line, arguments) in [
            ("kind", "local def = config.kinds[kind]", format!("'{kind}'")),
            ("kind", "local def = config.kinds[kind] self.kind = kind", format!("'{kind}'")),
            ("def", "", format!("config.kinds.{kind}")),
            ("x, def", "self.def = def", format!("1, config.kinds.{kind}")),
        ] {
            let lines = format!("{first_line}\n{fields}");
            lands(&constructed(parameters, &lines, &arguments, "it.hp, it.reload, it.armor"), &[CONFIG]);
        }
    }
    lands(&constructed("", "self.speed = 10 - config.speed * 2", "", "it.speed"), &[CONFIG]);
}

#[test]
fn an_object_does_not_pass_for_a_copy_of_the_record_whose_value_it_has_just_taken() {
    let class = "local kinds = { big = { age = 5, rate = «3¦4» }, small = { age = 0, rate = «2¦3» } }
        local function new(kind) local def = kinds[kind] return { kind = kind, age = def.age, rate = def.rate } end";
    lands(&made_in_play(class, "new('small')", "it.rate"), &[]);
}

#[test]
fn an_object_that_two_records_fit_is_named_and_left_alone() {
    for (parameters, lines, arguments) in
        [("kind", "self.rate = config.kinds[kind].rate", "'rat'"), ("def", "self.rate = def.rate", "{ rate = 4 }")]
    {
        let (mut game, reported) = edited(&constructed(parameters, lines, arguments, "it.rate"), &[CONFIG]);
        has_all(&reported, &["Still old: `rate` in the table"]);
        assert_eq!(game.step(1), "10\t4");
    }
}

#[test]
fn an_object_follows_the_functions_that_its_constructor_calls() {
    for (helper, call) in [
        ("function C:prepare() self.hp = «1¦2» «¦self.mp = 3» end", "self:prepare()"),
        ("local function prepare(it) it.hp = «1¦2» «¦it.mp = 3» end", "prepare(self)"),
        ("«¦function C:prepare() self.hp = 1 self.mp = math.abs(-3) end»", "«¦self:prepare()»"),
        ("function C:prepare(hp) self.hp = hp end", "C.prepare(self, «1¦2»)"),
        ("function C:set(hp) self.hp = hp end function C:prepare(hp) self:set(hp) end", "self:prepare(«1¦2»)"),
    ] {
        let class =
            format!("{helper}\nfunction C.new() local self = setmetatable({{ age = 0 }}, C) {call} return self end");
        lands(&made_in_play(&format!("{TOP}{class}"), "C.new()", "it.hp, it.mp"), &[CONFIG]);
    }
}

#[test]
fn an_object_follows_the_arguments_of_the_constructor_that_it_extends() {
    let class = "local function Actor(hp, mp) return { hp = hp, mp = mp, «¦xp = 0» } end
        local function Boss() local self = Actor(«500¦800», config.speed) self.age = 0 self.rage = 1 return self end";
    lands(&made_in_play(&format!("{TOP}{class}"), "Boss()", "it.hp, it.mp, it.xp"), &[CONFIG]);
}

#[test]
fn an_object_follows_a_factory_that_extends_another() {
    for lines in [
        "e.jump = «2¦5»",
        "e.jump = 2 «¦e.speed = 1»",
        "e.jump = 2 «e.speed = 1¦»",
        "e.speed = «7¦8» «¦e.jump = 2»",
        "e.fins = nil e.jump = «2¦5»",
        "e.jump = 2 e.size.x = «2¦3» «¦e.size.y = 4»",
    ] {
        let factories = format!(
            "local function fish() return {{ age = 0, speed = 3, fins = 2, size = {{ x = 1 }} }} end
            local function heron() return {{ age = 0, speed = 3, wings = 2, size = {{ x = 1 }} }} end
            local function frog() local e = fish() {lines} return e end"
        );
        let shown = "it.frog.speed, it.frog.jump, it.frog.size, it.fish.speed, it.fish.jump";
        lands(&made_in_play(&factories, "{ age = 0, frog = frog(), fish = fish() }", shown), &[]);
    }
}

#[test]
fn an_object_follows_the_arguments_that_it_was_made_with() {
    let health = "local function Health(n) return { now = n, most = n } end
        local function fish() return { age = 0, health = Health(«10¦12») } end
        local function frog() return { age = 0, legs = 4, health = Health(10) } end";
    let shown = "it.fish.health.most, it.frog.health.most";
    lands(&made_in_play(health, "{ age = 0, fish = fish(), frog = frog() }", shown), &[]);

    let class = "local C = setmetatable({}, { __call = function(C, ...) local it = setmetatable({}, C) it:init(...) return it end })
        C.__index = C
        function C:init(hp) self.age = 0 self.hp = hp end";
    lands(&made_in_play(class, "C(«5¦6») self.other = C(7)", "it.hp, self.other.hp"), &[]);
    let (mut game, reported) = edited(&made_in_play(class, "C(«5¦6») self.other = C(5)", "self.other.hp"), &[]);
    has_all(&reported, &["Still old: `hp` in the 2 tables"]);
    assert_eq!(game.step(1), "10\t5");

    lands(&constructed("«¦team»", "«¦self.team = team»", "«¦'red'»", "it.team"), &[CONFIG]);

    let deck = "local FIRST = { 'strike'«¦, 'zap'» }
        local function Deck(names) local deck = { age = 0, cards = {} } for _, name in names do deck.cards[name] = 1 end return deck end";
    has_all(
        &edited(&made_in_play(deck, "Deck(FIRST)", "1"), &[]).1,
        &["Still old: the arguments of the call at scripts/main.lua:4"],
    );
}

#[test]
fn a_new_parameter_is_not_guessed_where_the_calls_differ() {
    let classes = "local C = setmetatable({}, { __call = function(C, ...) local it = setmetatable({}, C) it:init(...) return it end })
        C.__index = C
        function C:init(«¦team») self.age = 0 «¦self.team = team» end
        local function boss() local it = setmetatable({}, C) C.init(it«¦, 'blue'») return it end";
    let (mut game, reported) = edited(&made_in_play(classes, "boss() self.other = C(«¦'red'»)", "it.team"), &[]);
    has_all(&reported, &["Still old: `team` in the 2 tables"]);
    assert_eq!(game.step(1), "10\tnil");
}

#[test]
fn a_function_that_has_run_on_a_table_gives_it_a_new_blank_field_only() {
    let body = |value: &str| {
        format!(
            "local function land(it) it.landed_at = 4 «¦it.extra = {value}» end
            function M:init() self.one, self.other = {{}}, {{}} end
            function M:update() if time.tick() == 4 then land(self.one) end end
            function M:show() return self.one.extra, self.other.extra end"
        )
    };
    lands(&body("0"), &[]);
    lands(&body("{}"), &[]);
    assert_eq!(edited(&body("true"), &[]).0.step(1), "nil\tnil");
}

#[test]
fn an_object_gets_the_new_fields_of_the_state_that_it_is_in() {
    let class = "local Fight = {}
        function Fight:enteredState() self.rounds = 0 «¦self.rage = 3» end
        function C.new() local it = setmetatable({ age = 0, __states = { Fight } }, C) it.__states[1].enteredState(it) return it end";
    lands(&made_in_play(&format!("{TOP}{class}"), "C.new()", "it.rage"), &[CONFIG]);
}

#[test]
fn an_object_takes_a_new_class_a_new_constructor_and_new_options() {
    let options = "function C:init(options) self.age = 0 for key, value in options do self[key] = value end end
        local Bat = setmetatable({}, C) Bat.__index = Bat
        local function new(options) local it = setmetatable({}, Bat) it:init(options) return it end\n";
    for (class, make, shown) in [
        (
            "C.mp = 3 local function new() return «{ age = 0 }¦setmetatable({ age = 0 }, C)» end".into(),
            "new()",
            "it.mp",
        ),
        (format!("{options}«¦function Bat:init(options) C.init(self, options) self.mp = 3 end»"), "new({})", "it.mp"),
        (options.to_string(), "new({ hp = 1, «¦mp = 3» })", "it.hp, it.mp"),
    ] {
        lands(&made_in_play(&format!("{TOP}{class}"), make, shown), &[CONFIG]);
    }
}

const TIMERS: &str = "local timers, screen = {}, { rings = 0 }
    local function every(ticks, callback) table.insert(timers, { time = 0, limit = ticks, callback = callback }) end
    function M:update()
        if time.tick() == 2 then screen:enter() end
        for _, timer in timers do
            timer.time += 1
            if timer.time >= timer.limit then timer.time = 0 timer.callback() end
        end
    end
    function M:show() return screen.rings end
    function screen:enter()\n";

#[test]
fn a_timer_of_a_library_takes_its_new_time_and_a_new_one_is_named() {
    lands(&format!("{TIMERS}every(«600¦12», function() self.rings += 1 end) end"), &[]);

    let added = format!("{TIMERS}every(9, function() self.rings += 1 end)\n«¦every(5, function() print(1) end)» end");
    has_all(&edited(&added, &[]).1, &["Still old: the call at scripts/main.lua:14, which has not run"]);
}
