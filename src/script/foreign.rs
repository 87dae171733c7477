//! Advice for authors who write a name or a syntax from another engine or language. Both run-time errors and
//! `coracle check` give it.

use wildmatch::WildMatch;

/// A line of this many bytes or more gets no advice on its syntax.
const LINE_LIMIT: usize = 200;

/// Names that scripts do not have, separated by spaces, and the advice for any of them.
const FOREIGN_NAMES: &[(&str, &str)] = &[
    (
        "io os.remove os.rename os.tmpname lfs",
        "scripts cannot reach files: keep data with `save.set`, and write with `print`",
    ),
    ("os.execute os.getenv os.setlocale arg ffi socket", "the sandbox has no processes, environment or network"),
    ("os.exit", "use `game.quit()`"),
    ("dofile loadfile package module", "load another file with `require`, and return a table from it"),
    ("load", "use `loadstring`"),
    ("love lovr", "that is another runtime's API: docs/api.md lists this one's"),
    ("workspace script Instance Enum shared plugin", "that is Roblox's API: docs/api.md lists this one's"),
    ("Vector3 Vector2 vec2 vec3 vmath", "make a vector with `vec(x, y, z)`"),
    ("null None undefined", "use `nil`"),
    ("True False", "write `true` and `false` in lower case"),
    ("this", "use `self`"),
    ("wait sleep", "use `task.wait`"),
    ("spawn delay", "use `scene.spawn` for an entity, and `task.spawn` or `task.delay` for a function"),
    ("tick", "use `time.now()`"),
    ("warn", "use `print`"),
    ("bit", "use `bit32`"),
    ("math.mod", "use `%` or `math.fmod`"),
    ("math.tointeger math.type math.ult math.maxinteger math.mininteger", "Luau has one type of number"),
    ("string.gfind", "use `string.gmatch`"),
    ("debug.getinfo", "use `debug.info`"),
    (
        "jit ngx vim _ENV _PROMPT string.dump table.setn table.new coroutine.clone debug.debug debug.getfenv \
         debug.gethook debug.getlocal debug.getmetatable debug.getregistry debug.getupvalue debug.setfenv \
         debug.sethook debug.setlocal debug.setmetatable debug.setupvalue debug.upvalueid debug.upvaluejoin",
        "it belongs to another Lua, and scripts here are Luau in a sandbox",
    ),
];

/// Wildcard patterns for a line that does not parse, and the advice for a line that matches one. The first match wins.
const FOREIGN_SYNTAX: &[(&[&str], &str)] = &[
    (&["//*", "/?*?/", "#*"], "a comment starts with `--`"),
    (&["var *", "let *", "int *", "float *"], "declare a variable with `local`"),
    (&["def *", "func *", "fn *"], "declare a function with `function`, and close it with `end`"),
    (&["elif *"], "write `elseif`"),
    (&["*++*"], "write `+= 1`"),
    (&["*!=*"], "write `~=` for \"not equal\""),
    (&["*&&*", "*||*"], "write `and` and `or`"),
    (&["*= [*"], "a list goes in braces, as in `{ 1, 2 }`"),
    (&["*{*?: *}*"], "a table's fields are written `{ name = value }`"),
    (
        &["if *{", "while *{", "for *{", "function *{"],
        "a block has no braces: it starts with `then` or `do` where needed, and closes with `end`",
    ),
    (&["*) // *"], "a comment starts with `--`"),
];

/// Returns what to use in place of a name that another Lua or engine has, such as `os.exit`.
pub fn help(name: &str) -> Option<&'static str> {
    for (names, advice) in FOREIGN_NAMES {
        if names.split(' ').any(|foreign| foreign == name) {
            return Some(advice);
        }
    }
    None
}

/// Returns advice for a line with a syntax error, if the line looks like another language.
pub fn syntax_help(line: &str) -> Option<&'static str> {
    let before_comment = line.split("--").next()?;
    if before_comment.len() >= LINE_LIMIT {
        return None;
    }

    let code = before_comment.trim();
    for (patterns, advice) in FOREIGN_SYNTAX {
        if patterns.iter().any(|pattern| WildMatch::new(pattern).matches(code)) {
            return Some(advice);
        }
    }
    None
}
