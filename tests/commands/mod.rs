//! The commands, through the real binary.

mod calls;
mod check_files;
mod check_scripts;
mod docs;
mod examples;
mod menu;
mod mods;
mod mods_screen;
mod new;
mod pack;
mod released;

use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

use crate::window::harness::write;

/// A folder to work in, with a data folder of its own.
struct Desk(TempDir);

struct Outcome {
    status: i32,
    output: String,
    errors: String,
}

impl Desk {
    fn new() -> Self {
        Self::with(&[])
    }

    fn with(files: &[(&str, &str)]) -> Self {
        let desk = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(path, text)| desk.write(path, text));
        desk
    }

    fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn write(&self, path: &str, content: impl AsRef<[u8]>) {
        write(&self.path(path), content);
    }

    fn read(&self, path: &str) -> Vec<u8> {
        std::fs::read(self.path(path)).unwrap()
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.run_binary(Path::new(env!("CARGO_BIN_EXE_coracle")), arguments)
    }

    fn run_binary(&self, binary: &Path, arguments: &str) -> Outcome {
        let mut command = Command::new(binary);
        command.args(arguments.split(' ')).current_dir(self.0.path()).env("XDG_DATA_HOME", self.path("data"));
        let output = command.env("LC_ALL", "en_US.UTF-8").env_remove("LANGUAGE").output().unwrap();
        let [printed, errors] = [output.stdout, output.stderr].map(|text| String::from_utf8(text).unwrap());
        Outcome { status: output.status.code().expect("it was killed by a signal"), output: printed, errors }
    }

    /// A game or mod checks clean, runs, and passes any tests that it has. Returns how many.
    #[track_caller]
    fn proves_sound(&self, path: &str) -> usize {
        assert_eq!(self.run(&format!("check {path}")).ends(0).errors, "no problems found\n");
        assert_eq!(self.run(&format!("run {path} --headless --ticks 90")).ends(0).errors, "");
        let output = self.run(&format!("test {path}")).ends(0).output;
        output.lines().last().unwrap().strip_suffix(" passed, 0 failed").unwrap().parse().unwrap()
    }
}

impl Outcome {
    #[track_caller]
    fn ends(self, status: i32) -> Self {
        assert_eq!(self.status, status, "{}{}", self.output, self.errors);
        self
    }

    #[track_caller]
    fn says(self, text: &str) -> Self {
        assert!(self.errors.contains(text), "no {text:?} in:\n{}", self.errors);
        self
    }
}

/// Checks a game. Each line with `-- ! text` or `// ! text` must have one problem that says so, and no other line any.
#[track_caller]
fn check_marked(files: &[(&str, &str)]) {
    let desk = Desk::with(&[("scenes/main.ron", "()")]);
    let mut expected = Vec::new();
    for (path, text) in files {
        desk.write(path, text);
        for (line, number) in text.lines().zip(1..) {
            let mark = line.split_once("-- ! ").or(line.split_once("// ! "));
            expected.extend(mark.map(|(_, text)| (format!("{path}:{number:04}"), text)));
        }
    }
    expected.sort();
    let outcome = desk.run("check . --format json");
    let problems: Vec<serde_json::Value> = serde_json::from_str(&outcome.output).unwrap();
    let place = |problem: &serde_json::Value| {
        format!("{}:{:04}", problem["path"].as_str().unwrap_or_default(), problem["line"].as_u64().unwrap_or_default())
    };
    let wanted: Vec<&str> = expected.iter().map(|(place, _)| place.as_str()).collect();
    assert_eq!(problems.iter().map(place).collect::<Vec<_>>(), wanted, "{}", outcome.output);
    for (problem, (_, text)) in problems.iter().zip(&expected) {
        assert!(problem.to_string().contains(text), "no {text:?} in {problem}");
    }
    outcome.ends(problems.iter().any(|problem| problem["severity"] == "error").into());
}
