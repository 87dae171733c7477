//! Runs a game's Lua tests. Each gets a VM of its own and an empty save, so that no test can affect another.
//!
//! A test is a coroutine. Whenever it wants a scene loaded or ticks run, it leaves a `TestRequest` and yields; the
//! runner here does that, and resumes it.

use std::rc::Rc;

use super::Runtime;
use crate::base::{Diagnostic, Problems, Result, TICK_RATE};
use crate::frame::ui::Widget;
use crate::platform::Platform;
use crate::scene::{Library, Manifest};
use crate::script::{TestProgress, TestRequest, Testing};
use crate::stage::Start;

/// A test that never ends is given up after this many ticks, which is ten hours of game time.
const TICK_LIMIT: u64 = 10 * 3600 * TICK_RATE as u64;
/// How many ticks a load counts as, so that a test that only loads is given up too.
const TICKS_FOR_A_LOAD: u64 = 60;

/// All the tests of a game and its mods.
pub struct Suite {
    platform: Platform,
    library: Rc<Library>,
    manifest: Rc<Manifest>,
}

impl Suite {
    pub fn new(platform: &Platform, library: Library) -> Result<Self, Problems> {
        let manifest = Rc::new(library.manifest()?);
        Ok(Self { platform: platform.clone(), library: Rc::new(library), manifest })
    }

    /// Returns the test files, by chunk name. A mod's file does not hide the game's, even if they have the same path.
    pub fn files(&self) -> Vec<String> {
        let files = &self.library.files;
        let mut chunks = Vec::new();
        for path in files.list("tests/") {
            if !path.ends_with("_test.lua") && !path.ends_with("_test.luau") {
                continue;
            }
            for (position, layer) in files.layers().iter().enumerate() {
                if layer.contains(path) {
                    chunks.push(files.chunk_name(path, position));
                }
            }
        }
        chunks
    }

    /// Returns the names of a file's tests, in order.
    pub fn names(&self, file: &str) -> Result<Vec<String>> {
        self.new_runtime()?.vm.collect_tests(file)
    }

    /// Runs the test that has this index in `names`. `print` gets what it prints.
    pub fn run(&self, file: &str, index: usize, print: &mut dyn FnMut(&str)) -> Result<(), Problems> {
        let runtime = self.new_runtime()?;
        // The VM is new, so it has to run the file again to know the tests.
        runtime.vm.collect_tests(file)?;
        let mut test = Test { runtime, print };
        let result = test.run(index).map_err(|problems| test.add_screen_text(problems));
        test.deliver_output();
        result
    }

    fn new_runtime(&self) -> Result<Runtime> {
        // The runtime has no scene until the test loads one.
        let no_scene = "";
        let seed = 1;
        Runtime::new(&self.platform, self.library.clone(), self.manifest.clone(), Start::new(no_scene, seed))
    }
}

/// One test as it runs.
struct Test<'a> {
    runtime: Runtime,
    print: &'a mut dyn FnMut(&str),
}

impl Test<'_> {
    fn run(&mut self, index: usize) -> Result<(), Problems> {
        self.runtime.vm.start_test(index)?;
        let mut ticks = 0;
        while self.runtime.vm.resume_test()? == TestProgress::Waiting {
            ticks += self.serve_request().map_err(|problems| self.add_test_line(problems))?;
            if ticks > TICK_LIMIT {
                let problem = Diagnostic::new("this test is past the limit of ten hours of game time");
                return Err(self.add_test_line(problem.into()));
            }
            self.deliver_output();
        }
        Ok(())
    }

    /// Does what the test is waiting for. Returns how many ticks that counts as.
    fn serve_request(&mut self) -> Result<u64, Problems> {
        let request = self.runtime.vm.testing().request.take();
        match request {
            Some(TestRequest::Load(start)) => {
                // A failed load is handed back to the test, which raises it as an error. The error then names the
                // test's line, and a test of bad files can catch it.
                let failure = self.runtime.load(*start).err().map(Diagnostic::from);
                *self.runtime.vm.testing() = Testing { failure, ..Testing::default() };
                Ok(TICKS_FOR_A_LOAD)
            }
            Some(TestRequest::Step(count)) => {
                for _ in 0..count.min(TICK_LIMIT) {
                    self.tick()?;
                }
                // A step of no ticks counts too, so that an endless loop of them reaches the limit.
                Ok(count.max(1))
            }
            None => Err(Diagnostic::new("the test yielded").help("let time pass with `t:step` or `task.wait`").into()),
        }
    }

    /// Runs one tick with the input that the test has queued, and loads the next scene if a script asks for one.
    fn tick(&mut self) -> Result<(), Problems> {
        let mut testing = self.runtime.vm.testing();
        let events = std::mem::take(&mut testing.input);
        testing.input = std::mem::take(&mut testing.later_input);
        drop(testing);

        self.runtime.tick(&events)?;
        let were_widgets_reached = self.runtime.stage().ui.deliveries().all(|was_reached| was_reached);
        self.runtime.vm.testing().widgets_answered = were_widgets_reached;
        self.runtime.load_next()?;
        self.deliver_output();
        Ok(())
    }

    /// Adds the text that is on the screen to a failure, as its help, unless it has help already. A bare `assert` says
    /// little about what went wrong.
    fn add_screen_text(&self, mut problems: Problems) -> Problems {
        const TEXTS_SHOWN: usize = 12;
        const BYTES_OF_EACH: usize = 80;
        let stage = self.runtime.stage();
        if let Some(problem) = problems.0.last_mut()
            && problem.help.is_none()
            && stage.clock.tick > 0
        {
            let texts = stage.ui.shown().widgets().filter_map(Widget::text).take(TEXTS_SHOWN);
            let texts: Vec<&str> = texts.map(|text| &text[..text.floor_char_boundary(BYTES_OF_EACH)]).collect();
            problem.help = Some(format!("in tick {} of the scene, the screen showed {texts:?}", stage.clock.tick));
        }
        problems
    }

    /// Adds the line at which the test is waiting to a failure's trace.
    fn add_test_line(&self, mut problems: Problems) -> Problems {
        if let Some(problem) = problems.0.last_mut()
            && let Ok(Some(line)) = self.runtime.vm.test_line()
        {
            problem.trace.push(format!("{line} in the test"));
        }
        problems
    }

    /// Passes on what has been printed, and drops the sounds.
    fn deliver_output(&mut self) {
        let output = &mut self.runtime.stage_mut().output;
        output.sounds.clear();
        if !output.printed.is_empty() {
            (self.print)(&std::mem::take(&mut output.printed));
        }
    }
}
