//! Compiles the text of a script, or of the kernel, to the bytecode that the VM loads.

mod directives;
mod require;

use std::hash::{BuildHasher, RandomState};
use std::sync::{Arc, LazyLock};

use self::directives::without_directives;
pub use self::require::locate_module;
use super::foreign;
use super::raw::{self, Compiling};
use crate::base::{Diagnostic, Place, Result, Source};

/// Bytecode of this many bytes or more gets no machine code. The watchdog cannot interrupt the code generator, and a
/// chunk of this size is mostly data anyway.
const NATIVE_CODE_LIMIT: usize = 512 << 10;

/// The output of Luau's compiler. Nothing else can make one, so no game can hand bytecode to the VM.
#[derive(Clone)]
pub struct Bytecode {
    bytes: Vec<u8>,
    /// Identifies the bytes, so that their machine code is made only once.
    hash: [u8; 16],
    /// Whether it is compiled on to machine code when it is loaded.
    is_native: bool,
    /// Whether the chunk shares its table of globals with other code. If so, Luau must look each global up at run time,
    /// and cannot resolve it once at load.
    pub shares_globals: bool,
}

impl Bytecode {
    /// Compiles a game's script.
    pub fn of_script(source: &Arc<Source>) -> Result<Self> {
        let looks_like_bytecode = source.text.starts_with(|first: char| first.is_control() && !first.is_whitespace());
        if looks_like_bytecode {
            let problem = Diagnostic::new("this is not Lua source text, and bytecode is refused");
            return Err(problem.at(&Place::on_line(source, 1)).help("ship the script's source"));
        }

        Self::compile(Compiling::Script, source, &without_directives(&source.text))
    }

    /// Compiles a file of the kernel.
    ///
    /// Only a file marked `--!native` gets machine code. Those are the ones that games call in their inner loops, and
    /// the rest would just slow the start.
    pub fn of_kernel(source: &Arc<Source>) -> Result<Self> {
        let bytecode = Self::compile(Compiling::Kernel, source, &source.text)?;
        if source.text.contains("--!native") { Ok(bytecode) } else { Ok(bytecode.interpreted()) }
    }

    /// Compiles `text`, which has the same lines as `source`. An error points into `source`.
    fn compile(compiling: Compiling, source: &Arc<Source>, text: &str) -> Result<Self> {
        let bytes = raw::compile(text, compiling).map_err(|error| syntax_error(&error, source))?;
        let hash = hash_of(&bytes);
        let is_native = bytes.len() < NATIVE_CODE_LIMIT;
        Ok(Self { bytes, hash, is_native, shares_globals: false })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn hash(&self) -> &[u8; 16] {
        &self.hash
    }

    /// Marks it to be loaded with no machine code.
    pub fn interpreted(self) -> Self {
        Self { is_native: false, ..self }
    }

    /// Marks it as code from `loadstring`, which is interpreted and shares its globals with other code.
    pub fn for_loadstring(self) -> Self {
        Self { shares_globals: true, ..self.interpreted() }
    }

    /// Whether the VM should make machine code of it.
    pub fn is_native(&self) -> bool {
        self.is_native
    }
}

/// Hashes bytecode with a secret key. A mod that could make two chunks collide would run one with the other's machine
/// code, and so escape from the sandbox.
fn hash_of(bytes: &[u8]) -> [u8; 16] {
    static KEYS: LazyLock<[RandomState; 2]> = LazyLock::new(Default::default);
    let [low, high] = KEYS.each_ref().map(|key| u128::from(key.hash_one(bytes)));
    (high << 64 | low).to_le_bytes()
}

/// Returns the first syntax error of a script, if it has any.
pub fn check_syntax(source: &Arc<Source>) -> Result<()> {
    Bytecode::of_script(source)?;
    Ok(())
}

/// Makes a diagnostic of the compiler's error, whose text is `:line: message`.
fn syntax_error(text: &str, source: &Arc<Source>) -> Diagnostic {
    let (line, message) = match text.trim_start_matches(':').split_once(": ") {
        Some((line, message)) => (line.parse().unwrap_or(1), message),
        None => (1, text),
    };

    let place = Place::on_line(source, line);
    let mut problem = Diagnostic::new(format!("syntax error: {message}")).at(&place);
    problem.help = foreign::syntax_help(&source.text[place.span()]).map(String::from);
    problem
}
