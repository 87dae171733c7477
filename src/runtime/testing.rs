//! Runs a game's Lua tests. Each gets a VM of its own and an empty save, so that no test can affect another.

use std::rc::Rc;

use super::Runtime;
use crate::base::{Diagnostic, Problems, Result};
use crate::frame::ui::Widget;
use crate::platform::Platform;
use crate::scene::{Library, Manifest};
use crate::script::TestRequest;
use crate::stage::Start;

pub struct Suite {
    platform: Platform,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
}

impl Suite {
    pub fn new(platform: &Platform, library: Library) -> Result<Self, Problems> {
        Ok(Self { platform: platform.clone(), manifest: Rc::new(library.manifest()?), library: Rc::new(library) })
    }

    /// The test files, by chunk name. A mod's file does not hide the game's, even if they have one path.
    pub fn files(&self) -> Vec<String> {
        let files = &self.library.files;
        let is_test = |path: &&str| path.ends_with("_test.lua") || path.ends_with("_test.luau");
        let in_layers = |path| {
            (0..files.layers().len())
                .filter(move |&layer| files.layers()[layer].holds(path))
                .map(move |layer| files.chunk_name(path, layer))
        };
        files.list("tests/").into_iter().filter(is_test).flat_map(in_layers).collect()
    }

    fn open(&self, file: &str) -> Result<(Runtime, Vec<String>)> {
        let runtime = Runtime::new(&self.platform, self.library.clone(), self.manifest.clone(), Start::new("", 1))?;
        let names = runtime.vm.collect_tests(file)?;
        Ok((runtime, names))
    }

    pub fn names(&self, file: &str) -> Result<Vec<String>> {
        Ok(self.open(file)?.1)
    }

    /// Runs one test of a file. `print` gets what it prints.
    pub fn run(&self, file: &str, index: usize, print: &mut dyn FnMut(&str)) -> Result<(), Problems> {
        let mut test = Test { runtime: self.open(file)?.0, print };
        let result = test.play(index).map_err(|problems| test.describe_moment(problems));
        test.flush();
        result
    }
}

/// A test that never ends is given up after this many ticks: ten hours of game time.
const TICKS: u64 = 10 * 3600 * crate::base::TICK_RATE as u64;

/// What a load counts as, so that a test that only loads is given up too.
const TICKS_FOR_A_LOAD: u64 = 60;

struct Test<'a> {
    runtime: Runtime,
    print: &'a mut dyn FnMut(&str),
}

impl Test<'_> {
    fn play(&mut self, index: usize) -> Result<(), Problems> {
        self.runtime.vm.start_test(index)?;
        let mut ticks = 0;
        while self.runtime.vm.resume_test()? == crate::script::TestProgress::Waiting {
            let request = self.runtime.vm.testing().request.take();
            match request {
                // The test raises this itself, so it names the test's line too, and a test of bad files can catch it.
                Some(TestRequest::Load(start)) => {
                    ticks += TICKS_FOR_A_LOAD;
                    let failure = self.runtime.load(*start).err().map(Diagnostic::from);
                    *self.runtime.vm.testing() = crate::script::Testing { failure, ..Default::default() };
                }
                Some(TestRequest::Step(count)) => {
                    ticks += count.max(1);
                    (0..count.min(TICKS))
                        .try_for_each(|_| self.step())
                        .map_err(|problems| self.blame_test(problems))?;
                }
                None => {
                    return Err(self.blame_test(
                        Diagnostic::new("the test yielded").help("let time pass with `t:step` or `task.wait`").into(),
                    ));
                }
            }
            if ticks > TICKS {
                return Err(
                    self.blame_test(Diagnostic::new("this test is past the limit of ten hours of game time").into())
                );
            }
            self.flush();
        }
        Ok(())
    }

    fn step(&mut self) -> Result<(), Problems> {
        let events = {
            let mut testing = self.runtime.vm.testing();
            let later = std::mem::take(&mut testing.later_input);
            std::mem::replace(&mut testing.input, later)
        };
        self.runtime.tick(&events)?;
        let answered = self.runtime.stage().ui.landings().all(|landed| landed);
        self.runtime.vm.testing().widgets_answered = answered;
        self.runtime.load_next()?;
        self.flush();
        Ok(())
    }

    /// A bare `assert` says little, so a failure with no help of its own tells where the game had got to.
    fn describe_moment(&self, mut problems: Problems) -> Problems {
        const TEXTS: usize = 12;
        let stage = self.runtime.stage();
        if let Some(problem) = problems.0.last_mut().filter(|problem| problem.help.is_none() && stage.clock.tick > 0) {
            let texts = stage.ui.shown().widgets().filter_map(Widget::text).take(TEXTS);
            let texts: Vec<&str> = texts.map(|text| &text[..text.floor_char_boundary(80)]).collect();
            problem.help = Some(format!("in tick {} of the scene, the screen showed {texts:?}", stage.clock.tick));
        }
        problems
    }

    /// Adds the line at which the test stands.
    fn blame_test(&self, mut problems: Problems) -> Problems {
        if let (Some(problem), Ok(Some(line))) = (problems.0.last_mut(), self.runtime.vm.test_line()) {
            problem.trace.push(format!("{line} in the test"));
        }
        problems
    }

    fn flush(&mut self) {
        let output = &mut self.runtime.stage_mut().output;
        output.sounds.clear();
        if !output.printed.is_empty() {
            (self.print)(&std::mem::take(&mut output.printed));
        }
    }
}
