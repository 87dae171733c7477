//! One script's failure never keeps another from hearing `on_destroy`.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use coracle::app::native_platform;
use coracle::files::{Files, Layer};
use coracle::input::Edit;
use coracle::platform::{Platform, WallClock};
use coracle::runtime::Runtime;
use coracle::scene::Library;
use coracle::stage::Start;

use super::game::has_all;

const LOOP: &str = "while true do end";

/// Fills the heap to its last bytes, with a chain that outlives the script's `self`.
const FILL_MEMORY: &str = "for _ = 1, 500 do kept = { kept, buffer.create(2 ^ 20) } end
    while true do kept = { kept, buffer.create(2 ^ 12) } end";

/// An `on_destroy` that needs a megabyte.
const SAVE: &str = "print('saved', #string.rep('x', 2 ^ 20))";
const SAVED: &str = "saved\t1048576\n";

/// Returns a script's path and text. Each callback is given as its name and its body.
fn script(name: &str, callbacks: &[(&str, &str)]) -> (String, Vec<u8>) {
    let functions: String =
        callbacks.iter().map(|(callback, body)| format!("function M:{callback}() {body} end\n")).collect();
    (format!("scripts/{name}.lua"), format!("local M = {{}}\n{functions}return M").into_bytes())
}

fn on_destroy(name: &str, body: &str) -> (String, Vec<u8>) {
    script(name, &[("on_destroy", body)])
}

/// A game, and one mod, whose scene has an entity for each of some scripts.
struct Scene(Runtime);

impl Scene {
    /// `entities` names the script of each entity, oldest first.
    fn new(
        platform: &Platform,
        entities: &[&str],
        game: Vec<(String, Vec<u8>)>,
        modded: Vec<(String, Vec<u8>)>,
    ) -> Self {
        let entities: String = entities.iter().map(|name| format!("(script: {name:?}),")).collect();
        let scene = ("scenes/main.ron".to_owned(), format!("(entities: [{entities}])").into_bytes());
        let game = Layer::in_memory("game", game.into_iter().chain([scene]));
        let files = Files::new(game).with_mod(Layer::in_memory("mod", modded));
        Self(Runtime::new(platform, Rc::new(Library::new(files)), Rc::default(), Start::new("", 1)).unwrap())
    }

    fn of_game(entities: &[&str], scripts: Vec<(String, Vec<u8>)>) -> Self {
        Self::new(&native_platform(), entities, scripts, Vec::new())
    }

    /// Returns the errors as text.
    fn load(&mut self) -> String {
        self.0.load(Start::new("main", 1)).err().unwrap_or_default().to_string()
    }

    fn loaded(mut self) -> Self {
        assert_eq!(self.load(), "");
        self
    }

    /// Returns each error as text.
    fn end(&self) -> Vec<String> {
        self.0.vm().end_scene().err().unwrap_or_default().0.iter().map(ToString::to_string).collect()
    }

    /// Runs a line of Lua, and returns its results or its error.
    fn run(&mut self, line: &str) -> String {
        match self.0.edit(&Edit::Console(line.into())) {
            Ok(()) => std::mem::take(&mut self.0.stage_mut().output.replies).join(", "),
            Err(problems) => problems.to_string(),
        }
    }

    fn printed(&self) -> String {
        std::mem::take(&mut self.0.stage_mut().output.printed)
    }
}

#[test]
fn every_script_hears_the_end_and_each_different_error_is_reported() {
    let scripts = vec![
        on_destroy("saver", SAVE),
        on_destroy("raiser", "print('raiser') error('first')"),
        on_destroy("waiter", "task.wait(1)"),
    ];
    let mut scene = Scene::of_game(&["saver", "waiter", "raiser", "raiser"], scripts).loaded();

    let errors = scene.end();
    assert_eq!(scene.printed(), format!("raiser\nraiser\n{SAVED}"));
    assert_eq!(errors.len(), 2, "{errors:?}");
    has_all(&errors[0], &["scripts/raiser.lua:2", "first"]);
    has_all(&errors[1], &["scripts/waiter.lua:2", "cannot wait in `on_destroy`"]);

    assert_eq!(scene.load(), "");
    assert_eq!(scene.printed(), "", "no script hears the same end twice");
}

#[test]
fn a_script_that_loops_is_stopped_once_and_the_rest_still_save() {
    let entities = [&["saver"][..], &["looper"; 1000]].concat();
    let scene = Scene::of_game(&entities, vec![on_destroy("saver", SAVE), on_destroy("looper", LOOP)]).loaded();

    let errors = scene.end();
    assert_eq!(scene.printed(), SAVED);
    assert_eq!(errors.len(), 1, "{errors:?}");
    has_all(&errors[0], &["scripts/looper.lua:2", "time limit"]);
}

#[test]
fn a_script_that_keeps_all_memory_leaves_enough_to_save_and_to_load_again() {
    let scripts = vec![on_destroy("saver", SAVE), on_destroy("hog", FILL_MEMORY)];
    let mut scene = Scene::of_game(&["saver", "hog"], scripts).loaded();

    has_all(&scene.end().concat(), &["out of memory"]);
    assert_eq!(scene.printed(), SAVED);
    assert_eq!(scene.load(), "");
    has_all(&scene.run("#buffer.create(520 * 2 ^ 20)"), &["not enough memory"]);
}

/// A clock that moves on by a second whenever it is read.
#[derive(Default)]
struct RacingClock(AtomicU64);

impl WallClock for RacingClock {
    fn now(&self) -> Duration {
        Duration::from_secs(self.0.fetch_add(1, Ordering::Relaxed))
    }

    fn since_epoch(&self) -> Duration {
        self.now()
    }

    fn sleep(&self, _: Duration) {}
}

#[test]
fn a_slow_mod_uses_up_only_its_own_time() {
    let platform = Platform { clock: Arc::new(RacingClock::default()), ..native_platform() };
    let entities = [&["saver"][..], &["slow"; 100]].concat();
    let scene =
        Scene::new(&platform, &entities, vec![on_destroy("saver", SAVE)], vec![on_destroy("slow", "print('slow')")]);
    let scene = scene.loaded();

    let errors = scene.end();
    assert_eq!(scene.printed(), "slow\n".repeat(12) + SAVED);
    assert_eq!(errors.len(), 1, "{errors:?}");
    has_all(&errors[0], &["scripts/slow.lua", "skipped", "12 seconds"]);
}

#[test]
fn scripts_save_after_a_tick_that_failed_or_was_stopped() {
    for failure in ["error('broken')", "task.spawn(function() while true do end end)", FILL_MEMORY] {
        let scripts = vec![script("main", &[("update", failure), ("on_destroy", SAVE)])];
        let mut scene = Scene::of_game(&["main"], scripts).loaded();
        assert!(scene.0.tick(&[]).is_err());

        assert_eq!(scene.end(), [""; 0], "after {failure}");
        assert_eq!(scene.printed(), SAVED, "after {failure}");
    }
}

#[test]
fn a_script_whose_init_failed_or_never_ran_hears_nothing() {
    let with_init = |name, init| script(name, &[("init", init), ("on_destroy", &format!("print('{name}')"))]);
    let scripts = vec![
        with_init("whole", ""),
        with_init("waiting", "while true do task.wait() end"),
        with_init("failing_later", "task.wait() error('late')"),
        with_init("failing", "error('early')"),
        with_init("unreached", ""),
    ];
    let mut scene = Scene::of_game(&["whole", "waiting", "failing_later", "failing", "unreached"], scripts);
    has_all(&scene.load(), &["early"]);
    has_all(&scene.0.tick(&[]).unwrap_err().to_string(), &["late"]);

    assert_eq!(scene.end(), [""; 0]);
    assert_eq!(scene.printed(), "waiting\nwhole\n");
}

#[test]
fn an_error_in_a_tree_or_a_pool_reaches_the_caller_after_the_others_have_heard() {
    let owner = "local mine = pool.new({ script = 'raiser' }) mine:get() mine:get()";
    let destructions = [
        "scene.spawn({ script = 'raiser', children = { { script = 'raiser' } } }):destroy()",
        "local all = pool.new({ script = 'raiser' }) all:get() all:get() all:release_all()",
        "scene.spawn({ script = 'owner' }):destroy()",
    ];
    for destruction in destructions {
        let scripts = vec![
            on_destroy("raiser", "print('heard') error('broken')"),
            script("owner", &[("init", owner), ("on_destroy", "error('broken')")]),
        ];
        let mut scene = Scene::of_game(&[], scripts).loaded();

        has_all(&scene.run(destruction), &["broken"]);
        assert_eq!(scene.printed(), "heard\nheard\n", "in {destruction}");
        assert_eq!(scene.end(), [""; 0], "in {destruction}");
    }
}

#[test]
fn a_script_that_a_stop_cut_off_in_play_hears_the_scene_end() {
    let scripts = vec![on_destroy("saver", SAVE), on_destroy("hog", "buffer.create(1e9)")];
    let mut scene = Scene::of_game(&[], scripts).loaded();
    let tree = "{ script = 'saver', children = { { script = 'hog', children = { { script = 'saver' } } } } }";

    has_all(&scene.run(&format!("scene.spawn({tree}):destroy()")), &["out of memory"]);
    assert_eq!(scene.printed(), SAVED);
    assert_eq!(scene.end(), [""; 0]);
    assert_eq!(scene.printed(), SAVED);
}
