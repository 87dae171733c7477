use std::sync::Arc;

use full_moon::LuaVersion;
use full_moon::tokenizer::{Lexer, LexerResult, Symbol, TokenType};
use mlua::chunk::Compiler;

use super::foreign;
use crate::base::{Diagnostic, Place, Result, Source};
use crate::files::{self, Files, Kind};

const NATIVE: &str = "@native";

/// The output of Luau's compiler. Nothing else can make one, so no game can hand bytecode to the VM.
pub struct Bytecode {
    bytes: Vec<u8>,
    is_native: bool,
    /// Other code sets its globals, so it must look each one up as it runs.
    pub shares_globals: bool,
}

impl Bytecode {
    pub fn of_script(source: &Arc<Source>) -> Result<Self> {
        Self::of_script_with(Compiler::new(), source)
    }

    pub fn counting_calls(source: &Arc<Source>) -> Result<Self> {
        Self::of_script_with(Compiler::new().set_coverage_level(1), source)
    }

    /// Level 1 keeps every function a closure of its own, and level 2 of debugging keeps the names of upvalues:
    /// a live edit needs both.
    fn of_script_with(compiler: Compiler, source: &Arc<Source>) -> Result<Self> {
        if source.text.starts_with(|first: char| first.is_control() && !first.is_whitespace()) {
            let problem = Diagnostic::new("this is not Lua source text, and bytecode is refused");
            return Err(problem.at(&Place::on_line(source, 1)).help("ship the script's source"));
        }
        let compiler =
            compiler.set_optimization_level(1).set_debug_level(2).set_vector_ctor("vec").set_vector_type("vector");
        Self::compile(compiler.set_disabled_builtins(["pcall", "xpcall"]), source, &without_directives(&source.text))
    }

    /// Only the parts that games call in their inner loops ask for machine code. The rest would just slow the start.
    pub fn of_kernel(source: &Arc<Source>) -> Result<Self> {
        let bytecode = Self::compile(Compiler::new().set_optimization_level(2), source, &source.text)?;
        Ok(if source.text.contains("--!native") { bytecode } else { bytecode.interpreted() })
    }

    fn compile(compiler: Compiler, source: &Arc<Source>, text: &str) -> Result<Self> {
        // Making machine code cannot be interrupted, and a very large chunk is data.
        let bytecode = |bytes: Vec<u8>| Self { is_native: bytes.len() < 1 << 19, shares_globals: false, bytes };
        compiler.compile(text).map(bytecode).map_err(|cause| {
            let text = if let mlua::Error::SyntaxError { message, .. } = cause { message } else { cause.to_string() };
            let (line, message) = text.trim_start_matches(':').split_once(": ").unwrap_or(("1", &text));
            let place = Place::on_line(source, line.parse().unwrap_or(1));
            let mut problem = Diagnostic::new(format!("syntax error: {message}")).at(&place);
            problem.help = foreign::syntax_help(&source.text[place.span()]).map(String::from);
            problem
        })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn interpreted(self) -> Self {
        Self { is_native: false, ..self }
    }

    pub fn for_loadstring(self) -> Self {
        Self { shares_globals: true, ..self.interpreted() }
    }

    pub fn is_worth_compiling(&self) -> bool {
        self.is_native
    }
}

/// `--!native`, `--!optimize 2` and `@native` make Luau inline functions, and a live edit cannot reach those copies.
/// Every script runs as machine code without them.
fn without_directives(text: &str) -> String {
    // Libraries made to run from a shell start with a line that Luau does not skip.
    let shell = if text.starts_with("#!") { "--" } else { "" };
    // A comment is a directive only before the first statement.
    let statement = if text.contains("--!") { "do end " } else { "" };
    let mut text = [statement, shell, text].concat();
    for at in native_attributes(&text) {
        text.replace_range(at..at + NATIVE.len(), &" ".repeat(NATIVE.len()));
    }
    text
}

/// Where `@native` stands before a function, and not in a string or a comment.
fn native_attributes(text: &str) -> Vec<usize> {
    if !text.contains(NATIVE) {
        return Vec::new();
    }
    let is_attribute = |at: &usize| {
        let rest = text.get(*at..).and_then(|rest| rest.strip_prefix(NATIVE)).unwrap_or_default().trim_start();
        ["function", "local", "@", "--"].iter().any(|next| rest.starts_with(next))
    };
    let at_sign = TokenType::Symbol { symbol: Symbol::AtSign };
    let mut lexer = Lexer::new_lazy(text, LuaVersion::luau());
    let at_signs = std::iter::from_fn(|| lexer.process_next()).filter_map(|token| match token {
        LexerResult::Ok(token) if *token.token_type() == at_sign => Some(token.start_position().bytes()),
        _ => None,
    });
    at_signs.filter(is_attribute).collect()
}

pub fn check_syntax(source: &Arc<Source>) -> Result<()> {
    Bytecode::of_script(source).map(drop)
}

/// The file that `require(name)` means in the file `asker`.
pub fn locate_module(files: &Files, name: &str, asker: Option<&Source>) -> Result<Arc<Source>> {
    const TEST: Kind = Kind { noun: "module", folder: "tests/", endings: files::SCRIPT.endings };
    let name = files::SCRIPT.endings.iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    let (kind, candidates) = if name.starts_with("./") || name.starts_with("../") {
        let folder = asker.and_then(|asker| asker.path.rsplit_once('/')).map_or("scripts", |(folder, _)| folder);
        let path = files::resolve(folder, name)?;
        let inside = [&files::SCRIPT, &TEST]
            .into_iter()
            .find_map(|kind| Some((kind, path.strip_prefix(kind.folder)?.to_owned())));
        let (kind, name) = inside.ok_or_else(|| {
            Diagnostic::new(format!("{name:?} is outside `scripts`")).help("modules live under `scripts`")
        })?;
        (kind, vec![name.clone(), format!("{name}/init")])
    } else {
        let slashed = files::resolve("", name)?.replace('.', "/");
        (&files::SCRIPT, vec![slashed.clone(), name.to_owned(), format!("{slashed}/init")])
    };
    let exists = |name: &&String| kind.paths_of(name).iter().any(|path| files.exists(path));
    files.named(kind, candidates.iter().find(exists).unwrap_or(&candidates[0]), asker)
}
