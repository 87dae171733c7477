//! Coracle's changes to Luau: tables keyed by objects, the collector's pace, `tostring`, and the same numbers everywhere.

use coracle::app::native_platform;
use coracle::base::{Random, limits, powers};
use coracle::platform::Platform;
use coracle::runtime::Options;

use super::game::{Folder, Game};
use crate::support::rounds;

/// Runs `body` as a scene's `init`, and returns what it prints.
fn output_on(platform: Platform, seed: u64, body: &str) -> String {
    let folder = Folder::with_script(&format!("return {{ init = function(self)\n{body}\nend }}"));
    let files = folder.files();
    let game = Game::on(platform, folder, files, Options { seed, ..Options::default() });
    assert_eq!(game.reported(), "", "seed {seed}");
    game.printed()
}

fn output(body: &str) -> String {
    output_on(native_platform(), 0, body)
}

fn interpreter() -> Platform {
    Platform { allows_machine_code: false, ..native_platform() }
}

/// Does random things to a table with keys of every type, and compares it with a plain list of its values.
const TABLE_EXERCISE: &str = "
local count, table_under_test, values, keys, order = random.int(1, 300), {}, {}, {}, 0
local function new_key(id)
    local kinds = { {}, function() return id end, coroutine.create(print), buffer.create(1), newproxy(), id, id + 0.5 }
    return kinds[random.int(1, KINDS)] or `text {id}`
end
for id = 1, count do keys[id] = new_key(id) end
for round = 1, 3000 do
    local id, choice = random.int(1, count), random.int(1, 100)
    if choice <= 45 then
        table_under_test[keys[id]], values[id] = id, id
    elseif choice <= 80 then
        table_under_test[keys[id]], values[id] = nil, nil
    elseif choice <= 95 then
        -- The old key dies, and another object may get its address.
        table_under_test[keys[id]], values[id] = nil, nil
        keys[id] = new_key(id)
    elseif choice == 96 then
        table_under_test = table.clone(table_under_test)
    elseif choice == 97 and round % 10 == 0 then
        table.clear(table_under_test)
        table.clear(values)
    else
        local visited, key, value = {}, next(table_under_test)
        while key ~= nil do
            assert(values[value] == value and keys[value] == key and not visited[value])
            visited[value], order = true, (order * 31 + value) % 1000003
            if random.int(1, 9) == 1 then table_under_test[key], values[value] = nil, nil end
            local _ = table.create(GARBAGE)
            key, value = next(table_under_test, key)
        end
        for other = 1, count do
            assert(table_under_test[keys[other]] == values[other] and (visited[other] or not values[other]))
        end
    end
    local _ = table.create(GARBAGE)
end
print(order)";

#[test]
fn a_table_holds_what_a_list_does_in_an_order_that_no_collection_changes() {
    rounds("tables", 20, |seed| {
        // Five kinds of key are all objects. More kinds mix them with numbers and strings.
        let exercise = TABLE_EXERCISE.replace("KINDS", ["5", "7", "12"][seed as usize % 3]);
        let order_with = |garbage: &str| output_on(native_platform(), seed, &exercise.replace("GARBAGE", garbage));
        let calm = order_with("0");
        assert_eq!(order_with("300"), calm, "seed {seed}");
        assert_eq!(order_with("3000"), calm, "seed {seed}");
    });
}

#[test]
fn objects_come_out_of_a_set_in_the_order_that_they_went_in() {
    let body = "local set, ids = {}, {}
        for id = 1, 12 do set[if id % 2 == 0 then {} else function() return id end] = id end
        for _, id in set do table.insert(ids, id) end
        print(table.concat(ids, ' '))";
    assert_eq!(output(body), "1 2 3 4 5 6 7 8 9 10 11 12\n");
}

/// Large tables are marked in pieces, while the script moves their only references to objects about.
#[test]
fn nothing_in_a_large_table_is_freed_while_it_is_shuffled() {
    const SHUFFLER: &str = "local Main, COUNT = {}, 30000
    local function boxed(n) return { n = n, text = `box {n}` } end
    function Main:init()
        self.list, self.map, self.set = {}, {}, {}
        for n = 1, COUNT do self.list[n], self.map[n + 0.5], self.set[boxed(n)] = boxed(n), boxed(n), boxed(n) end
    end
    function Main:update()
        local choice = random.int(1, 30)
        if choice == 1 then
            local sign = random.pick({ -1, 1 })
            table.sort(self.list, function(a, b) local _ = { a } return a.n * sign < b.n * sign end)
        elseif choice == 2 then
            table.insert(self.list, table.remove(self.list, 1))
        end
        -- Keys and values that are not objects need no barrier, but push the others to new nodes.
        for _ = 1, 400 do
            self.map[random.int(1, 1e9) + 0.25] = 1
            self.set[random.int(1, 1e9) + 0.25] = 1
        end
        local _ = buffer.create(random.int(1, 300000))
    end
    function Main:check()
        local sum = 0
        for _, holder in { self.list, self.map, self.set } do
            for key, value in holder do
                for _, box in { key, value } do
                    if type(box) == 'table' then assert(box.text == `box {box.n}`) sum += box.n end
                end
            end
        end
        return sum == 4 * COUNT * (COUNT + 1) / 2
    end
    return Main";

    rounds("large tables", 1, |seed| {
        let folder = Folder::with_script(SHUFFLER);
        let files = folder.files();
        let mut game = Game::new(folder, files, Options { seed, ..Options::default() });
        for _ in 0..40 {
            game.step(8);
            // Restoring checks every object in the heap, and that no marked one refers to an unmarked one.
            let snapshot = game.session.runtime().snapshot(None);
            game.session.runtime_mut().restore(&snapshot);
        }
        assert_eq!(game.ask("self:check()"), "true", "seed {seed}");
    });
}

#[test]
fn a_weak_table_lets_go_even_of_a_key_that_another_table_once_had() {
    let body = "local weak, set = setmetatable({}, { __mode = 'k' }), {}
        local function add() local key = {} weak[key], set[key] = true, true set[key] = nil end
        add()
        for _ = 1, 20 do local _ = buffer.create(1e6) end
        print(next(weak))";
    assert_eq!(output(body), "nil\n");
}

#[test]
fn garbage_is_collected_inside_a_tick_even_when_most_of_the_heap_is_alive() {
    let alive_megabytes = limits::SCRIPT_MEMORY * 3 / 4 / 1_000_000;
    let body = format!(
        "self.kept = {{}}
        for index = 1, {alive_megabytes} do self.kept[index] = buffer.create(1e6) end
        local set = {{}}
        for _ = 1, 1500 do local key = buffer.create(1e6) set[key] = true set[key] = nil end
        print('done')"
    );
    assert_eq!(output(&body), "done\n");
}

#[test]
fn the_collector_keeps_up_whatever_is_done_to_a_large_table() {
    // Each is the start of a game, and then what it does again and again between two pieces of garbage.
    let habits = [
        ("local list = table.create(20000, 0)", "local key = {} list[key] = true list[key] = nil"),
        (
            "local set, ring, at = {}, {}, 0",
            "for _ = 1, 2000 do
                at = at % 52000 + 1
                set[ring[at] or 0] = nil
                ring[at] = {}
                set[ring[at]] = true
            end",
        ),
        ("local list = table.create(500000, 0)", "list[1] += 1"),
    ];
    for (start, step) in habits {
        let body = format!(
            "{start}
            local weak, cycles = setmetatable({{}}, {{ __mode = 'v' }}), 0
            local function count() if not weak[1] then weak[1], cycles = {{}}, cycles + 1 end end
            for _ = 1, 400 do
                {step}
                local _ = buffer.create(300000)
                pcall(count)
            end
            print(cycles)"
        );
        // Under 10 MB are alive, and 120 MB are thrown away.
        let cycles: u32 = output(&body).trim().parse().unwrap();
        assert!(cycles >= 8, "{cycles} cycles with `{start}`");
    }
}

#[test]
fn no_kind_of_garbage_takes_much_more_room_than_it_is_charged() {
    let makers = [
        "table.freeze({ __index = self })",
        "{ [self] = true }",
        "coroutine.create(print)",
        "function() return index end",
        "newproxy(true)",
        "`text {index}`",
        "table.clone(bit32)",
    ];
    for maker in makers {
        let update = format!("for index = 1, 2000 do self.last = {maker} end");
        let mut game = Folder::with_script(&format!("return {{ update = function(self) {update} end }}")).play();
        let at_first = game.session.runtime().vm().memory();
        for _ in 0..100 {
            game.step(1);
            let growth = game.session.runtime().vm().memory().saturating_sub(at_first);
            assert!(growth < 5 << 20, "{growth} bytes of `{maker}`");
        }
    }
}

#[test]
fn tostring_numbers_objects_as_they_are_first_named() {
    let body = "local first, second = {}, print
        print(tostring(second), tostring(first), `{second}`, coroutine.create(print), buffer.create(1))";
    let expected = "function: 0x0000000000000001\ttable: 0x0000000000000002\tfunction: 0x0000000000000001\t\
                    thread: 0x0000000000000003\tbuffer: 0x0000000000000004\n";
    assert_eq!(output(body), expected);
}

/// A call is folded by the compiler, made by machine code, made by the interpreter, or made through the library.
#[test]
fn math_gives_the_bits_of_the_portable_functions_by_every_route() {
    type Reference = fn(f64, f64) -> f64;
    let functions: [(&str, Reference); 19] = [
        ("math.sin(X)", |x, _| libm::sin(x)),
        ("math.cos(X)", |x, _| libm::cos(x)),
        ("math.tan(X)", |x, _| libm::tan(x)),
        ("math.asin(X / 20)", |x, _| libm::asin(x / 20.0)),
        ("math.acos(X / 20)", |x, _| libm::acos(x / 20.0)),
        ("math.atan(X)", |x, _| libm::atan(x)),
        ("math.atan2(X, Y)", libm::atan2),
        ("math.sinh(X)", |x, _| libm::sinh(x)),
        ("math.cosh(X)", |x, _| libm::cosh(x)),
        ("math.tanh(X / 9)", |x, _| libm::tanh(x / 9.0)),
        ("math.exp(X)", |x, _| powers::exp(x)),
        ("math.log(X)", |x, _| powers::log(x)),
        ("math.log(X, 2)", |x, _| libm::log2(x)),
        ("math.log(X, Y)", |x, y| powers::log(x) / powers::log(y)),
        ("math.log10(X)", |x, _| libm::log10(x)),
        ("math.pow(X, Y)", powers::pow),
        ("X ^ Y", powers::pow),
        ("math.lerp(X, Y, 0.3)", |x, y| x + (y - x) * 0.3),
        ("vector.lerp(vec(X, 0, 0), vec(Y, 0, 0), 0.3).x", |x, y| (x as f32 + (y as f32 - x as f32) * 0.3).into()),
    ];
    let mut random = Random::new(1);
    let inputs: Vec<(f64, f64)> = (0..100).map(|_| (random.range(0.1, 20.0), random.range(0.1, 20.0))).collect();
    let list: String = inputs.iter().map(|(x, y)| format!("{{ {x:?}, {y:?} }}, ")).collect();

    for (expression, reference) in functions {
        let with = |x: &str, y: &str| format!("print({})\n", expression.replace('X', x).replace('Y', y));
        let folded: String = inputs.iter().map(|(x, y)| with(&format!("{x:?}"), &format!("{y:?}"))).collect();
        let computed = format!("for _, pair in {{ {list} }} do {} end", with("pair[1]", "pair[2]"));
        let through_library = format!("local math = table.clone(math) {computed}");

        let expected: Vec<f64> = inputs.iter().map(|(x, y)| reference(*x, *y)).collect();
        let routes =
            [output(&folded), output(&computed), output_on(interpreter(), 0, &computed), output(&through_library)];
        for (route, printed) in routes.iter().enumerate() {
            let got: Vec<f64> = printed.lines().map(|line| line.parse().unwrap()).collect();
            assert_eq!(got, expected, "{expression}, route {route}");
        }
    }
}

#[test]
fn a_nan_and_a_number_out_of_range_read_the_same_everywhere() {
    let body = "local zero, huge = #self.none, 1e30 + #self.none
        print(string.format('%f %g %d %x', zero / zero, -(zero / zero), huge, huge), bit32.bor(huge, 0))";
    let body = format!("self.none = {{}} {body}");
    assert_eq!(output(&body), "nan nan -9223372036854775808 0\t0\n");
    assert_eq!(output_on(interpreter(), 0, &body), output(&body));
}
