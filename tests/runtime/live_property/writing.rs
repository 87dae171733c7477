//! Writes a `Program` as a game's files.
//!
//! Each object has a method that play calls in each tick, and `show`, `load`, `earn` and `spend`.

use std::collections::BTreeMap;

use super::model::{Birth, Driver, FIRST_EARNED, Field, Helper, Part, Program, Style};

pub type Texts = BTreeMap<String, String>;

/// Keeps its methods in a hidden table, as middleclass does.
const PROXY_CLASS: &str = "return function()
    local methods = {}
    methods.__index = methods
    return setmetatable({}, {
        __index = methods,
        __newindex = function(_, name, method) methods[name] = method end,
        __call = function() local object = setmetatable({}, methods) object:initialize() return object end,
    })
end";

/// Copies a parent's methods, as hump does.
const COPYING_CLASS: &str = "return function(parent)
    local class = { __includes = parent }
    for name, method in pairs(parent or {}) do class[name] = class[name] or method end
    class.__index = class
    return setmetatable(class, { __call = function() local object = setmetatable({}, class) object:init() return object end })
end";

const COPY: &str = "local function copy(value)
    if type(value) ~= 'table' then return value end
    local result = {}
    for key, inner in value do result[key] = copy(inner) end
    return result
end
return copy";

pub fn texts_of(program: &Program) -> Texts {
    let mut texts = Texts::new();
    let libraries =
        [("proxy_class", PROXY_CLASS), ("copying_class", COPYING_CLASS), ("copy", COPY), ("game", "return {}")];
    for (name, text) in libraries {
        add_script(&mut texts, name, text.into());
    }

    let [mut top, mut init, mut first_tick, mut update, mut entities] = Default::default();
    for part in &program.parts {
        let make = write_part(part, &mut texts);
        let (id, name) = (part.id, &part.file_name);
        let (start, each_tick) = drive(part);
        let lines: &mut String = if part.birth == Birth::Play { &mut first_tick } else { &mut init };
        if part.birth == Birth::TopLevel {
            top = format!("{top}local made{id} = {make}\n");
            *lines += &format!("    self.p{id} = made{id}\n    {start}\n");
        } else {
            *lines += &format!("    self.p{id} = {make}\n    {start}\n");
        }
        update = format!("{update}    {each_tick}\n");
        if matches!(part.style, Style::PlacedScript | Style::Props) {
            entities = format!("{entities}(name: \"e{id}\", script: \"{name}\"),\n");
        }
    }
    let [top, init, first_tick, update, entities]: [String; 5] = [top, init, first_tick, update, entities];

    let objects: String = program.parts.iter().map(|part| format!("self.p{}, ", part.id)).collect();
    let main = format!(
        "local Main = {{}}
{top}
function Main:init()
{init}end
function Main:begin()
{first_tick}end
function Main:update()
    if time.tick() == 1 then self:begin() end
    events.emit('beat')
{update}end
function Main:ui()
    local lines = {{}}
    for _, object in {{ {objects} }} do
        if input.pressed('e') then object:earn() end
        if input.pressed('s') then object:spend() end
        table.insert(lines, object:show())
    end
    print(table.concat(lines, '|'))
end
return Main\n"
    );
    add_script(&mut texts, "main", main);
    texts.insert("scenes/main.ron".into(), format!("(script: \"main\", entities: [\n{entities}])\n"));
    texts
}

fn add_script(texts: &mut Texts, name: &str, text: String) {
    texts.insert(format!("scripts/{name}.lua"), text);
}

/// Returns the code that runs once the object exists, and the code for each tick.
fn drive(part: &Part) -> (String, String) {
    let Part { id, method_name, extra, .. } = part;
    let call = format!("self.p{id}:{method_name}({extra})");
    match part.driver {
        Driver::Update => (String::new(), call),
        Driver::HeldMethod => {
            (format!("self.held{id} = self.p{id}.{method_name}"), format!("self.held{id}(self.p{id}, {extra})"))
        }
        Driver::KeyOfSet => (
            format!("self.set{id} = {{ [self.p{id}.{method_name}] = true }}"),
            format!("for method in self.set{id} do method(self.p{id}, {extra}) end"),
        ),
        Driver::Handler => (format!("events.on('beat', function() {call} end)"), String::new()),
        Driver::Timer => (format!("task.every(1 / 60, function() {call} end)"), String::new()),
        Driver::Task => (format!("task.spawn(function() while true do task.wait() {call} end end)"), String::new()),
        Driver::Coroutine => (
            format!("self.resume{id} = coroutine.wrap(function() for _ = 1, 1e9 do {call} coroutine.yield() end end)"),
            format!("self.resume{id}()"),
        ),
    }
}

/// Returns each of the object's own variables with its first value.
fn declarations(part: &Part) -> Vec<(String, String)> {
    let (nested, direct): (Vec<&Field>, Vec<&Field>) = part.fields.iter().partition(|field| field.is_nested);
    let mut pairs: Vec<_> = direct.iter().map(|field| (field.name.clone(), field.value.to_string())).collect();
    let inner: String = nested.iter().map(|field| format!("{} = {}, ", field.name, field.value)).collect();
    let items: String = part.items.iter().map(|(_, value)| format!("{value}, ")).collect();
    pairs.push(("inner".into(), format!("{{ {inner}}}")));
    pairs.push(("bag".into(), format!("{{ {items}}}")));
    pairs
}

/// Returns the functions of `owner`, which reach the object's variables through `prefix`.
fn methods(part: &Part, owner: &str, prefix: &str, bonus: &str) -> String {
    let place = |field: &Field| format!("{prefix}{}{}", if field.is_nested { "inner." } else { "" }, field.name);
    let (state, tuning): (Vec<&Field>, Vec<&Field>) = part.fields.iter().partition(|field| field.is_state);
    let tuned: String = tuning.iter().map(|field| format!(" + {}", place(field))).collect();
    let steps: String =
        state.iter().map(|field| format!("    {0} = ({0} * 3 + gain) % 9973 + 100\n", place(field))).collect();
    let loads: String = state.iter().map(|field| format!("    {} = values[{}]\n", place(field), field.id)).collect();
    let shown: String = part.fields.iter().map(|field| format!("{}={{{}}} ", field.id, place(field))).collect();
    let Part { id, method_name, gain, .. } = part;
    format!(
        "function {owner}:{method_name}(extra)
    local gain = {gain} + 7 * extra + 31 * {bonus}{tuned}
{steps}end
function {owner}:show() return `{id}:{shown}:{{table.concat({prefix}bag, ' ')}}` end
function {owner}:earn() table.insert({prefix}bag, {FIRST_EARNED} + time.tick()) end
function {owner}:spend() table.remove({prefix}bag, 1) end
function {owner}:load(values, items)
{loads}    table.clear({prefix}bag)
    table.move(items, 1, #items, 1, {prefix}bag)
end\n"
    )
}

/// Returns the code that defines the helper, and the expression that calls it.
fn write_helper(part: &Part, texts: &mut Texts) -> (String, String) {
    let Part { id, helper_name: name, bonus, .. } = part;
    if matches!(part.helper, Helper::OtherFile | Helper::RequiredInPlace) {
        add_script(
            texts,
            &format!("helpers{id}"),
            format!("local H = {{}}\nfunction H.{name}() return {bonus} end\nreturn H\n"),
        );
    }
    match part.helper {
        Helper::Inline => (format!("local BONUS = {bonus}\n"), "BONUS".into()),
        Helper::Local => (format!("local function {name}() return {bonus} end\n"), format!("{name}()")),
        Helper::InTable => (
            format!("local tools = table.freeze({{ {name} = function() return {bonus} end }})\n"),
            format!("tools.{name}()"),
        ),
        Helper::OtherFile => (format!("local {name} = require('helpers{id}').{name}\n"), format!("{name}()")),
        Helper::RequiredInPlace => (String::new(), format!("require('helpers{id}').{name}()")),
    }
}

/// Adds a part's files, and returns the expression that gives its object.
fn write_part(part: &Part, texts: &mut Texts) -> String {
    let (helper, bonus) = write_helper(part, texts);
    let declared = declarations(part);
    let lines = |prefix: &str| -> String {
        declared.iter().map(|(name, value)| format!("    {prefix}{name} = {value}\n")).collect()
    };
    let braces = format!("{{\n{}}}", lines("").replace('\n', ",\n"));
    let (own, free) = (methods(part, "T", "self.", &bonus), methods(part, "T", "", &bonus));
    let Part { id, file_name, .. } = part;
    let module = format!("require('{file_name}')");

    let (body, make) = match part.style {
        Style::ModuleTable => (format!("local T = {braces}\n{own}return T"), module),
        Style::FileLocals => (format!("{}local T = {{}}\n{free}return T", lines("local ")), module),
        Style::FileGlobals => (format!("{}T = {{}}\n{free}return T", lines("")), module),
        Style::Namespace => (
            format!(
                "local G = require('game')\nG.thing{id} = {braces}\n{}",
                own.replace("function T", &format!("function G.thing{id}"))
            ),
            format!("{module} and require('game').thing{id}"),
        ),
        Style::RecordInList => {
            let others = "{ idle = true, bag = {} }, ".repeat(part.padding as usize);
            let list = format!("local all = {{ {others}{braces} }}\nlocal T = all[#all]\n{own}return all");
            (list, format!("{module}[#{module}]"))
        }
        Style::CopiedData => {
            add_script(texts, &format!("data{id}"), format!("return {braces}\n"));
            let new = format!(
                "function T.new() return setmetatable(require('copy')(require('data{id}')), {{ __index = T }}) end"
            );
            (format!("local T = {{}}\n{own}{new}\nreturn T"), format!("{module}.new()"))
        }
        Style::Closures => (
            format!("return function()\n{}local T = {{}}\n{free}return T\nend", lines("local ")),
            format!("{module}()"),
        ),
        Style::Metatable => {
            let new = format!(
                "function T.new()\n    local self = setmetatable({{}}, T)\n{}    return self\nend",
                lines("self.")
            );
            (format!("local T = {{}}\nT.__index = T\n{new}\n{own}return T"), format!("{module}.new()"))
        }
        Style::ProxyClass => (
            format!(
                "local T = require('proxy_class')()\nfunction T:initialize()\n{}end\n{own}return T",
                lines("self.")
            ),
            format!("{module}()"),
        ),
        Style::CopiedMethods => {
            let child =
                format!("local Child = class(T)\nfunction Child:init()\n    T.init(self)\n    self.kind = {id}\nend");
            let parent = format!(
                "local class = require('copying_class')\nlocal T = class()\nfunction T:init()\n{}end",
                lines("self.")
            );
            (format!("{parent}\n{own}{child}\nreturn Child"), format!("{module}()"))
        }
        Style::Factory => (format!("return function()\nlocal T = {braces}\n{own}return T\nend"), format!("{module}()")),
        Style::FromRecord => {
            let direct = || part.fields.iter().filter(|field| !field.is_nested);
            let record = |more: u64| -> String {
                direct().map(|field| format!("{} = {}, ", field.name, field.value + more)).collect()
            };
            add_script(
                texts,
                &format!("data{id}"),
                format!("return {{\nother = {{ {}}},\nown = {{ {}}},\n}}\n", record(1), record(0)),
            );
            let mut lines = lines("self.");
            for Field { name, value, .. } in direct() {
                lines = lines.replace(&format!("self.{name} = {value}\n"), &format!("self.{name} = def.{name}\n"));
            }
            let new = format!(
                "function T.new(kind)\n    local def = kinds[kind]\n    local self = setmetatable({{ kind = kind }}, T)\n{lines}    return self\nend"
            );
            (
                format!("local kinds = require('data{id}')\nlocal T = {{}}\nT.__index = T\n{new}\n{own}return T"),
                format!("{module}.new('own')"),
            )
        }
        Style::ResetMethod => {
            let class = "local T = require('proxy_class')()\nfunction T:initialize() self:reset() end";
            (format!("{class}\nfunction T:reset()\n{}end\n{own}return T", lines("self.")), format!("{module}()"))
        }
        Style::PlacedScript | Style::SpawnedScript => {
            let entity = match part.style {
                Style::PlacedScript => format!("scene.find('e{id}')"),
                _ => format!("scene.spawn({{ name = 'e{id}', script = '{file_name}' }})"),
            };
            (
                format!("local T = {{}}\nfunction T:init()\n{}end\n{own}return T", lines("self.")),
                format!("{entity}.script"),
            )
        }
        Style::Props => {
            (format!("local T = {{ props = {braces} }}\n{own}return T"), format!("scene.find('e{id}').script"))
        }
    };
    let padding: String =
        (0..part.padding).map(|n| format!("-- a note\nlocal function _spare{n}() return {n} end\n")).collect();
    add_script(texts, file_name, format!("{padding}{helper}{body}\n"));
    make
}
