//! Runs the binary in a real window, on an X server of its own, and drives it with xdotool.

use std::io::{BufRead, BufReader, Read, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use image::RgbImage;
use tempfile::TempDir;

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(90);

/// Polls until `found` gives something. None means that it never did.
pub fn eventually<T>(mut found: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        match found() {
            None if start.elapsed() < PATIENCE => std::thread::sleep(Duration::from_millis(5)),
            outcome => return outcome,
        }
    }
}

/// A temporary game or mod.
pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(path, text)| write(&folder.path().join(path), text));
    folder
}

pub fn write(path: &Path, content: impl AsRef<[u8]>) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, content).unwrap();
}

pub fn coracle(game: &Path, arguments: &[&str]) -> Command {
    let mut command = run_of(Path::new(env!("CARGO_BIN_EXE_coracle")));
    command.arg(game).args(arguments);
    command
}

/// A binary's `run` command, with no display, no sound device and the English locale.
pub fn run_of(binary: &Path) -> Command {
    let mut command = Command::new(binary);
    command.arg("run").env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
    command.env("ALSA_CONFIG_PATH", "/nonexistent").env("LC_ALL", "en_US.UTF-8").env_remove("LANGUAGE");
    command
}

/// A child process that ends with its test.
struct Owned(Child);

impl Owned {
    fn spawn(command: &mut Command, package: &str) -> Self {
        let child = command.stdin(Stdio::null()).stdout(Stdio::piped()).spawn();
        Self(
            child.unwrap_or_else(|cause| {
                panic!("cannot start {:?} ({cause}): install {package}", command.get_program())
            }),
        )
    }
}

impl Drop for Owned {
    fn drop(&mut self) {
        _ = (self.0.kill(), self.0.wait());
    }
}

/// A running `coracle`, with a data folder of its own, and the lines that it has written.
pub struct Process {
    child: Owned,
    output: Arc<Mutex<Vec<String>>>,
    errors: Arc<Mutex<Vec<String>>>,
    readers: Vec<JoinHandle<()>>,
    /// How many lines of output `expect` has passed.
    read: usize,
    _data: TempDir,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        fn gather(pipe: impl Read + Send + 'static, lines: Arc<Mutex<Vec<String>>>) -> JoinHandle<()> {
            let incoming = BufReader::new(pipe).lines().map_while(Result::ok);
            std::thread::spawn(move || incoming.for_each(|line| lines.lock().unwrap().push(line)))
        }
        let data = tempfile::tempdir().unwrap();
        if command.get_envs().all(|(name, _)| name != "XDG_DATA_HOME") {
            command.env("XDG_DATA_HOME", data.path());
        }
        let mut child = Owned::spawn(command.stderr(Stdio::piped()), "coracle");
        let [output, errors] = [Arc::default(), Arc::default()];
        let readers = vec![
            gather(child.0.stdout.take().unwrap(), Arc::clone(&output)),
            gather(child.0.stderr.take().unwrap(), Arc::clone(&errors)),
        ];
        Self { child, output, errors, readers, read: 0, _data: data }
    }

    pub fn id(&self) -> u32 {
        self.child.0.id()
    }

    pub fn output(&self) -> Vec<String> {
        self.output.lock().unwrap().clone()
    }

    pub fn errors(&self) -> String {
        self.errors.lock().unwrap().join("\n")
    }

    /// Waits until `found` gives something, and fails with what the game wrote if it never does.
    #[track_caller]
    pub fn until<T>(&mut self, what: &str, mut found: impl FnMut(&Self) -> Option<T>) -> T {
        let outcome = eventually(|| {
            let has_ended = self.readers.iter().all(JoinHandle::is_finished);
            found(self).map(Some).or(has_ended.then_some(None))
        });
        let Some(value) = outcome.flatten() else {
            let output = self.output();
            panic!("never saw {what}\n{}\n{}", output[output.len().saturating_sub(30)..].join("\n"), self.errors());
        };
        value
    }

    /// Waits for the next printed line that starts with `start`, and returns the rest of it.
    #[track_caller]
    pub fn expect(&mut self, start: &str) -> String {
        let (index, rest) = self.until(&format!("a line that starts with {start:?}"), |process| {
            let lines = process.output.lock().unwrap();
            let mut unread = lines.iter().enumerate().skip(process.read);
            unread.find_map(|(index, line)| Some((index, line.strip_prefix(start)?.trim().to_owned())))
        });
        self.read = index + 1;
        rest
    }

    pub fn wait(&mut self) -> ExitStatus {
        let status = eventually(|| self.child.0.try_wait().unwrap()).expect("the game did not end");
        self.readers.drain(..).for_each(|reader| reader.join().unwrap());
        status
    }
}

/// An X server. It has no window manager, so a window stays at the top left and is the size that it asks for.
pub struct Desktop {
    _server: Owned,
    name: String,
    frame_buffer: TempDir,
}

impl Desktop {
    pub fn start() -> Self {
        let frame_buffer = tempfile::tempdir().unwrap();
        let mut command = Command::new("Xvfb");
        command.args(["-displayfd", "1", "-screen", "0", "1600x1000x24", "-nolisten", "tcp", "-noreset", "-fbdir"]);
        let mut server = Owned::spawn(command.arg(frame_buffer.path()).stderr(Stdio::null()), "xvfb");
        let number = BufReader::new(server.0.stdout.take().unwrap()).lines().next();
        Self { _server: server, name: format!(":{}", number.expect("Xvfb did not start").unwrap()), frame_buffer }
    }

    /// Runs an X client to its end, and returns what it printed if it succeeded.
    pub fn run(&self, program: &str, arguments: &str) -> Option<String> {
        let output = Command::new(program).args(arguments.split(' ')).env("DISPLAY", &self.name).output();
        let output = output.unwrap_or_else(|cause| panic!("cannot start {program} ({cause}): install it"));
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }

    /// The screen's pixels, as an X window dump that the server keeps up to date.
    fn screen_file(&self) -> PathBuf {
        self.frame_buffer.path().join("Xvfb_screen0")
    }

    /// Turns the top left pixel white behind the server's back, so that it stays so until a window draws again.
    pub fn mark_corner(&self) {
        let (start, _) = xwd_layout(&std::fs::read(self.screen_file()).unwrap());
        let mut file = std::fs::File::options().write(true).open(self.screen_file()).unwrap();
        file.seek(SeekFrom::Start(start.into())).and_then(|_| file.write_all(&[255; 3])).unwrap();
    }

    pub fn launch(&self, command: &mut Command) -> Process {
        Process::start(command.env("DISPLAY", &self.name))
    }
}

/// A game in a window that has the focus and has drawn a frame.
pub struct Window {
    pub game: Process,
    pub id: String,
    pub desktop: Desktop,
}

impl Window {
    pub fn open(command: &mut Command) -> Self {
        let desktop = Desktop::start();
        desktop.run("xdotool", "mousemove 1599 999");
        let mut game = desktop.launch(command);
        let id = game.until("a window", |_| desktop.run("xdotool", "search --onlyvisible --limit 1 --name ."));
        let mut window = Self { game, id, desktop };
        window.until_picture("a first frame", |picture| picture.pixels().any(|pixel| pixel.0 != [0; 3]));
        window.xdotool("windowfocus --sync WINDOW");
        window
    }

    /// The word WINDOW stands for this window.
    #[track_caller]
    pub fn xdotool(&self, arguments: &str) -> String {
        let output = self.desktop.run("xdotool", &arguments.replace("WINDOW", &self.id));
        output.unwrap_or_else(|| panic!("xdotool {arguments} failed\n{}", self.game.errors()))
    }

    /// In pixels.
    pub fn size(&self) -> [u32; 2] {
        let geometry = self.xdotool("getwindowgeometry --shell WINDOW");
        ["WIDTH=", "HEIGHT="]
            .map(|name| geometry.lines().find_map(|line| line.strip_prefix(name)?.parse().ok()).unwrap())
    }

    /// Moves to a point in screen fractions and clicks, with no pause between the two.
    pub fn click(&self, [x, y]: [f32; 2]) {
        let [width, height] = self.size().map(|side| side as f32);
        self.xdotool(&format!("mousemove {} {} click 1", (x * width) as u32, (y * height) as u32));
    }

    /// Waits until what the window shows passes `test`, and returns it.
    #[track_caller]
    pub fn until_picture(&mut self, what: &str, test: impl Fn(&RgbImage) -> bool) -> RgbImage {
        let (size, file) = (self.size(), self.desktop.screen_file());
        self.game.until(what, |_| Some(read_xwd(&file, size)).filter(&test))
    }
}

/// Where a dump's pixels start, and the bytes in a row.
fn xwd_layout(bytes: &[u8]) -> (u32, u32) {
    let field = |index: usize| u32::from_be_bytes(bytes[index * 4..][..4].try_into().unwrap());
    (field(0) + field(19) * 12, field(12))
}

/// The top left of an X window dump with 32 bits to a pixel.
fn read_xwd(file: &Path, [width, height]: [u32; 2]) -> RgbImage {
    let bytes = std::fs::read(file).unwrap();
    let (start, stride) = xwd_layout(&bytes);
    RgbImage::from_fn(width, height, |x, y| {
        let at = (start + y * stride + x * 4) as usize;
        [bytes[at + 2], bytes[at + 1], bytes[at]].into()
    })
}

/// The middle of the pixels that are close to `color`, in screen fractions, if there are enough to see.
pub fn find_color(picture: &RgbImage, color: [u8; 3]) -> Option<[f32; 2]> {
    let is_close = |pixel: &[u8; 3]| pixel.iter().zip(color).all(|(own, wanted)| own.abs_diff(wanted) <= 6);
    let matching = picture.enumerate_pixels().filter(|(.., pixel)| is_close(&pixel.0));
    let (count, x, y) =
        matching.fold((0.0, 0.0, 0.0), |sum, (x, y, _)| (sum.0 + 1.0, sum.1 + x as f32, sum.2 + y as f32));
    (count >= 12.0).then(|| [x / count / picture.width() as f32, y / count / picture.height() as f32])
}
