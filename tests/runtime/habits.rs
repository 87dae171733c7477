//! Writes programs from the habits of Lua programmers that can make a run depend on addresses or on the collector.

use coracle::base::Random;

/// A habit is a block that returns a function to call in each tick. It shows what it sees through `see`. `#N` stands
/// for a random number from 1 to N, `KEY` for a new key, and `MODE` for a kind of weakness.
struct Habit {
    code: &'static str,
    /// Whether what it sees rightly depends on how much the whole program allocates.
    sees_collector: bool,
}

const fn plain(code: &'static str) -> Habit {
    Habit { code, sees_collector: false }
}

const fn weak(code: &'static str) -> Habit {
    Habit { code, sees_collector: true }
}

const KEYS: [&str; 13] = [
    "{}",
    "setmetatable({ n = serial() }, { __index = {} })",
    "closure()",
    "coroutine.create(closure())",
    "coroutine.wrap(closure())",
    "newproxy(true)",
    "buffer.create(#200)",
    "action.wait(#3)",
    "task.delay(#3, closure())",
    "events.once('ping', closure())",
    "entity()",
    "`name{serial() % #40}`",
    "any_key()",
];

const PRELUDE: &str = r#"local Main = {}
local seen, serials, steps = 0, 0, {}
local function see(value)
    local text = tostring(value)
    for index = 1, #text do seen = (seen * 31 + string.byte(text, index)) % 1000003 end
end
local function serial() serials += 1 return serials end
local function closure() local own = serial() return function() return own end end
local function entity()
    local made = scene.spawn({ position = vec(serial(), 0, 0) })
    task.delay(1, function() made:destroy() end)
    return made
end
local function any_key()
    local n = serial()
    return ({ {}, closure(), `k{n % 23}`, n % 17, n / 8, n % 2 == 0, vec(n % 5, 1, 2), buffer.create(1) })[random.int(1, 8)]
end
"#;

const HABITS: &[Habit] = &[
    // A set of timers, as in hump.timer.
    plain(
        "local timers = {}
        return function()
            for _ = 1, #6 do timers[KEY] = { left = random.int(1, #60), id = serial() } end
            for key, timer in pairs(timers) do
                timer.left -= 1
                see(timer.id)
                if timer.left <= 0 then timers[key] = nil end
            end
        end",
    ),
    // The same keys go and come back, as buffs do.
    plain(
        "local keys, active = {}, {}
        for index = 1, #40 + 2 do keys[index] = KEY end
        return function()
            active[random.pick(keys)] = random.int(1, #30)
            for key, left in active do
                see(left)
                active[key] = if left > 1 then left - 1 else nil
            end
        end",
    ),
    // Strings that exist only while they are keys.
    plain(
        "local cells = {}
        return function()
            for _ = 1, #5 do cells[`{random.int(1, #6)},{random.int(1, #9)}`] = if random.int(1, 2) == 1 then true else nil end
            for name in cells do see(name) end
        end",
    ),
    // An object is taken out and put back during the loop, as in a spatial hash.
    plain(
        "local cell = {}
        for index = 1, #30 do cell[KEY] = index end
        return function()
            for key, value in cell do
                cell[key] = nil
                local garbage = table.create(#2000, value)
                cell[key] = garbage[1] + 1
                see(value)
            end
        end",
    ),
    // A set as a queue, and copies of it.
    plain(
        "local pending = {}
        return function()
            for _ = 1, #4 do pending[KEY] = serial() end
            for _ = 1, #5 do
                local key, value = next(pending)
                if key ~= nil then pending[key] = nil see(value) end
            end
            if time.tick() % #20 == 0 then pending = table.clone(pending) end
            if time.tick() % (#50 + 20) == 0 then table.clear(pending) end
        end",
    ),
    // Handlers in a set, as in hump.signal.
    plain(
        "local handlers = {}
        events.on('ping', function(...) for handler in pairs(handlers) do handler(...) end end)
        return function()
            local id, handler = serial(), nil
            handler = function(n) see(id + n) if random.int(1, #9) == 1 then handlers[handler] = nil end end
            handlers[handler] = handler
            events.emit('ping', id, { id }, 'more')
            events.emit('unheard', handlers)
        end",
    ),
    // Names made by `tostring`, sorted and used as keys.
    plain(
        "local by_name = {}
        return function()
            local key = KEY
            by_name[tostring(key)] = random.int(1, #9)
            see(`{key} {string.format('%*', key)}`)
            local names = {}
            for name, left in by_name do
                table.insert(names, name)
                by_name[name] = if left > 1 then left - 1 else nil
            end
            see(names[1])
            table.sort(names)
            see(table.concat(names))
        end",
    ),
    plain(
        "return function()
            if time.tick() % #20 == 0 then print(KEY, { [KEY] = 1, [KEY] = { KEY }, x = 0.1 }) end
        end",
    ),
    // Tasks that wait inside loops over sets.
    plain(
        "local jobs = {}
        return function()
            local job = {}
            for index = 1, #5 do job[KEY] = index end
            jobs[task.spawn(function() for _, step in job do task.wait(random.range(0, 0.2)) see(step) end end)] = time.tick()
            for handle, began in jobs do
                if time.tick() - began > #30 then handle:cancel() jobs[handle] = nil end
            end
        end",
    ),
    // A file that is first required in play, and errors that are caught.
    plain(
        "return function()
            if time.tick() >= #80 then see(require('late').next()) end
            local _, problem = pcall(function() error(if random.int(1, 2) == 1 then KEY else 'text') end)
            see(problem)
            see(select(2, pcall(function() return scene.find(1) end)))
        end",
    ),
    // Lists with holes, whose length Luau caches.
    plain(
        "local list = table.create(#60, 1)
        Main.holes = list
        return function()
            list[random.int(1, 60)] = if random.int(1, 2) == 1 then 1 else nil
            if time.tick() % #7 == 0 then see(#list) end
        end",
    ),
    plain(
        "local x, v = #100 / 7, vec(1, 2, #9)
        return function()
            x = math.lerp(x, math.sin(x * #50) * 40 + 1.7 ^ math.cos(x), 0.37) + math.atan2(x, #9) + math.log(1 + x * x)
            v = vector.lerp(v, vec(math.tan(x) % 9, math.exp(x % 3), vector.magnitude(v) % 7), 0.3)
            see(x) see(v) see(vector.dot(v, vector.normalize(v))) see(bit32.bxor(x * 1e18, x * 1e6))
        end",
    ),
    // Garbage of several kinds.
    plain(
        "local kept = {}
        return function()
            for index = 1, #600 do kept[random.int(1, #3000)] = { index, `text {index}`, closure() } end
            if time.tick() % #40 == 0 then for _ = 1, #30000 do local _ = { {} } end end
            if time.tick() % #9 == 0 then see(#string.rep(tostring(serial()), #100000)) end
            collectgarbage()
            see(collectgarbage('count'))
        end",
    ),
    weak(
        "local cache, held = setmetatable({}, { __mode = MODE }), {}
        return function()
            for _ = 1, #8 do
                local key, value = KEY, { id = serial(), padding = table.create(#2000) }
                cache[key] = value
                held[random.int(1, #50)] = if random.int(1, 2) == 1 then key else value
            end
            for _, value in cache do see(value.id) end
        end",
    ),
    // Waiting for the collector inside one tick.
    weak(
        "return function()
            if time.tick() % (#40 + 20) ~= 0 then return end
            local watch, count = setmetatable({ {} }, { __mode = 'v' }), 0
            repeat count += #table.create(100, 1) until watch[1] == nil or count > 5e6
            print('collected after', count)
        end",
    ),
    // Objects that only waiting tasks hold.
    weak(
        "local alive = setmetatable({}, { __mode = 'k' })
        return function()
            task.spawn(function()
                local own = table.create(#3000, 0)
                alive[own] = serial()
                events.emit('ping', 1)
                task.wait(random.range(0, 0.5))
            end)
            for _, id in alive do see(id) end
        end",
    ),
];

pub const LATE_MODULE: &str = "local count, set = 0, {}
return { next = function()
    count += 1
    set[function() return count end] = count
    local sum = 0
    for _, value in set do sum = (sum * 3 + value) % 9973 end
    return sum
end }";

pub const ACTOR: &str = "local Actor = { props = { gains = { 1, 2 } } }
function Actor:init() self.friends = {} end
function Actor:update()
    self.friends[{}] = random.range(-1, 1)
    for friend, push in self.friends do
        self.entity.position = self.entity.position * 0.9 + vec(push, 0, 0)
        if random.int(1, 5) == 1 then self.friends[friend] = nil end
    end
end
return Actor";

pub struct Program {
    pub text: String,
    pub sees_collector: bool,
}

/// Writes the scene's script. It prints a sum of all that its habits have seen in each tick.
pub fn program(random: &mut Random) -> Program {
    let mut text = String::from(PRELUDE);
    let mut sees_collector = false;
    text += "function Main:init()\n    --EDIT\n    self.steps, self.holes = steps, nil\n";
    for _ in 0..=random.below(5) {
        let habit = &HABITS[random.below(HABITS.len() as u64) as usize];
        sees_collector |= habit.sees_collector;
        text += &format!("    table.insert(steps, (function()\n        {}\n    end)())\n", fill_in(habit.code, random));
    }
    text += "    self.holes = Main.holes
end
function Main:update()
    for _, step in steps do step() end
    self.seen = seen
    print(time.tick(), seen)
end
return Main";
    Program { text, sees_collector }
}

fn fill_in(code: &str, random: &mut Random) -> String {
    let mut text = code.replace("MODE", ["'k'", "'v'", "'kv'"][random.below(3) as usize]);
    while text.contains("KEY") {
        text = text.replacen("KEY", &format!("({})", KEYS[random.below(KEYS.len() as u64) as usize]), 1);
    }

    let mut pieces = text.split('#');
    let mut filled = String::from(pieces.next().unwrap());
    for piece in pieces {
        let rest = piece.trim_start_matches(|character: char| character.is_ascii_digit());
        match piece[..piece.len() - rest.len()].parse() {
            Ok(most) => filled += &(1 + random.below(most)).to_string(),
            // This is Lua's operator for a length.
            Err(_) => filled.push('#'),
        }
        filled += rest;
    }
    filled
}
