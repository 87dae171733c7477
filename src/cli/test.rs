use super::game::Selection;
use super::{Failure, print, say};
use crate::app::native_platform;
use crate::base::{Diagnostic, Problems};
use crate::runtime::testing::Suite;
use crate::scene::Library;

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  coracle test my-game --filter boss\n  coracle test --mod my-mod")]
pub struct Arguments {
    #[command(flatten)]
    game: Selection,
    /// Run only the tests whose name or path contains this
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
}

#[derive(Default)]
struct Tally {
    passed: usize,
    failed: usize,
}

impl Tally {
    fn note(&mut self, label: &str, result: Result<(), Problems>) {
        match result {
            Ok(()) => {
                self.passed += 1;
                print(&format!("ok   {label}\n"));
            }
            Err(problems) => {
                self.failed += 1;
                print(&format!("FAIL {label}\n"));
                say(&problems.to_string());
            }
        }
    }
}

pub fn execute(arguments: &Arguments) -> Result<(), Failure> {
    let game = arguments.game.open_or_here()?;
    // A mod changes the game on purpose, so the game's own tests run only when the game is what was named.
    let beneath = game.files.layers()[0].paths().filter(|_| game.is_mod);
    let skipped: Vec<String> = beneath.map(|path| game.files.chunk_name(path, 0)).collect();
    let only = game.file.filter(|file| file.contains("_test.lua"));
    let is_wanted = |file: &String| !skipped.contains(file) && only.as_ref().is_none_or(|only| only == file);
    let suite = Suite::new(&native_platform(), Library::new(game.unopened.or(game.files)?))?;
    let (filter, mut tally) = (arguments.filter.as_deref().unwrap_or_default(), Tally::default());
    for file in suite.files().into_iter().filter(is_wanted) {
        match suite.names(&file) {
            Ok(names) => {
                for (index, name) in
                    names.iter().enumerate().filter(|(_, name)| file.contains(filter) || name.contains(filter))
                {
                    tally.note(&format!("{file}: {name}"), suite.run(&file, index, &mut print));
                }
            }
            Err(problem) => tally.note(&file, Err(problem.into())),
        }
    }
    if tally.passed + tally.failed == 0 {
        let missing = if filter.is_empty() {
            "there are no tests".into()
        } else {
            format!("no test's name or path contains {filter:?}")
        };
        say(&Diagnostic::new(missing).help("tests are in files named `tests/**/*_test.lua`").warning().to_string());
    }
    print(&format!("{} passed, {} failed\n", tally.passed, tally.failed));
    if tally.failed == 0 { Ok(()) } else { Err(Failure::reported()) }
}
