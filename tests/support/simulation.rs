//! A machine in memory, whose disk fails and whose processes die when a test says so.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::io::{self, Cursor, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard};
use std::time::Duration;

use coracle::base::{Diagnostic, Random};
use coracle::platform::{Disk, FileKind, Job, Lock, Metadata, Platform, Process, ReadSeek, WallClock};

/// Only operations under this folder fail, so that a game's own files can lie elsewhere.
pub const DATA_HOME: &str = "/data";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Fault {
    /// The operation fails and has no effect. An append writes half of its bytes.
    Fail,
    /// It has its whole effect, and then reports a failure.
    FailAfter,
    /// The process dies in place of it, or halfway through an append.
    Kill,
    /// The process dies right after it.
    KillAfter,
}

/// Decides, from an operation's number and name, whether it fails.
pub type FaultPlan = Box<dyn FnMut(usize, &'static str) -> Option<Fault> + Send>;

#[derive(Clone)]
pub struct Machine(Arc<Mutex<State>>);

struct State {
    files: BTreeMap<PathBuf, Vec<u8>>,
    folders: BTreeSet<PathBuf>,
    /// Each held lock, with the process that holds it.
    locks: BTreeMap<PathBuf, usize>,
    processes: Vec<Record>,
    time: Duration,
    operations: usize,
    plan: Option<FaultPlan>,
    /// Decides how long a background job takes.
    random: Random,
}

#[derive(Clone, Copy, Default)]
struct Record {
    is_dead: bool,
    failures: usize,
}

impl Machine {
    pub fn new(seed: u64) -> Self {
        Self(Arc::new(Mutex::new(State {
            files: BTreeMap::new(),
            folders: BTreeSet::new(),
            locks: BTreeMap::new(),
            processes: Vec::new(),
            time: Duration::from_secs(1_000_000),
            operations: 0,
            plan: None,
            random: Random::new(seed),
        })))
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap()
    }

    pub fn set_faults(&self, plan: Option<FaultPlan>) -> Option<FaultPlan> {
        std::mem::replace(&mut self.state().plan, plan)
    }

    /// How many operations have been offered to a plan.
    pub fn operations(&self) -> usize {
        self.state().operations
    }

    pub fn pass(&self, time: Duration) {
        self.state().time += time;
    }

    pub fn read(&self, path: impl AsRef<Path>) -> Option<String> {
        self.state().files.get(path.as_ref()).map(|bytes| String::from_utf8_lossy(bytes).into())
    }

    pub fn write(&self, path: impl AsRef<Path>, text: &str) {
        self.state().write(path.as_ref(), text.as_bytes());
    }

    pub fn remove(&self, path: impl AsRef<Path>) {
        self.state().files.remove(path.as_ref());
    }

    pub fn paths(&self) -> Vec<String> {
        self.state().files.keys().map(|path| path.display().to_string()).collect()
    }

    pub fn start_process(&self) -> Program {
        let mut state = self.state();
        state.processes.push(Record::default());
        Program { machine: self.clone(), id: state.processes.len() - 1 }
    }
}

impl State {
    fn write(&mut self, path: &Path, content: &[u8]) {
        self.folders.extend(path.ancestors().skip(1).map(PathBuf::from));
        self.files.insert(path.into(), content.into());
    }

    fn kill(&mut self, process: usize) {
        self.processes[process].is_dead = true;
        self.locks.retain(|_, holder| *holder != process);
    }

    fn open_for_writing(&mut self, path: &Path) -> io::Result<&mut Vec<u8>> {
        if !self.folders.contains(path.parent().unwrap()) {
            return Err(ErrorKind::NotFound.into());
        }
        Ok(self.files.entry(path.into()).or_default())
    }
}

/// One process on the machine. Once it is dead, nothing that it does has any effect.
#[derive(Clone)]
pub struct Program {
    machine: Machine,
    id: usize,
}

impl Program {
    pub fn platform(&self) -> Platform {
        let shared = Arc::new(self.clone());
        Platform {
            disk: shared.clone(),
            clock: shared.clone(),
            process: shared,
            data_home: Some(DATA_HOME.into()),
            allows_machine_code: true,
        }
    }

    pub fn kill(&self) {
        self.machine.state().kill(self.id);
    }

    pub fn is_dead(&self) -> bool {
        self.machine.state().processes[self.id].is_dead
    }

    /// How many of its operations have failed while it lived.
    pub fn failures(&self) -> usize {
        self.machine.state().processes[self.id].failures
    }

    fn operate<T>(
        &self,
        name: &'static str,
        path: &Path,
        effect: impl FnOnce(&mut State) -> io::Result<T>,
    ) -> io::Result<T> {
        self.operate_or(name, path, effect, |_| {})
    }

    /// `partial_effect` is what the operation leaves when it is cut short.
    fn operate_or<T>(
        &self,
        name: &'static str,
        path: &Path,
        effect: impl FnOnce(&mut State) -> io::Result<T>,
        partial_effect: impl FnOnce(&mut State),
    ) -> io::Result<T> {
        let state = &mut *self.machine.state();
        if state.processes[self.id].is_dead {
            return Err(io::Error::other("dead"));
        }
        let mut fault = None;
        if let Some(plan) = state.plan.as_mut().filter(|_| path.starts_with(DATA_HOME)) {
            fault = plan(state.operations, name);
            state.operations += 1;
        }
        let Some(fault) = fault else { return effect(state) };
        let locks = state.locks.clone();
        match fault {
            Fault::Fail | Fault::Kill => partial_effect(state),
            Fault::FailAfter | Fault::KillAfter => drop(effect(state)),
        }
        // The caller gets no handle, so it holds no new lock.
        state.locks = locks;
        match fault {
            Fault::Fail | Fault::FailAfter => state.processes[self.id].failures += 1,
            Fault::Kill | Fault::KillAfter => state.kill(self.id),
        }
        Err(io::Error::other("injected"))
    }
}

impl Disk for Program {
    fn metadata(&self, path: &Path) -> io::Result<Metadata> {
        self.operate("metadata", path, |state| {
            let (kind, size) = match state.files.get(path) {
                Some(content) => (FileKind::File, content.len() as u64),
                None if state.folders.contains(path) => (FileKind::Folder, 0),
                None => return Err(ErrorKind::NotFound.into()),
            };
            Ok(Metadata { kind, size, modified: None, is_read_only: false })
        })
    }

    fn canonicalize(&self, path: &Path) -> io::Result<PathBuf> {
        self.metadata(path).map(|_| path.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<OsString>> {
        self.operate("list", folder, |state| {
            if !state.folders.contains(folder) {
                return Err(ErrorKind::NotFound.into());
            }
            let inside = state.files.keys().chain(&state.folders).filter(|path| path.parent() == Some(folder));
            // A real folder lists in no order.
            Ok(inside.rev().map(|path| path.file_name().unwrap().into()).collect())
        })
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn ReadSeek>> {
        let content =
            self.operate("open", path, |state| state.files.get(path).cloned().ok_or(ErrorKind::NotFound.into()));
        Ok(Box::new(Cursor::new(content?)))
    }

    fn create_folder(&self, path: &Path) -> io::Result<()> {
        self.operate("create_folder", path, |state| {
            state.folders.extend(path.ancestors().map(PathBuf::from));
            Ok(())
        })
    }

    fn create(&self, path: &Path) -> io::Result<Box<dyn Write>> {
        self.operate("create", path, |state| state.open_for_writing(path).map(Vec::clear))?;
        Ok(Box::new(OpenFile { program: self.clone(), path: path.into(), _lock: None }))
    }

    fn create_locked(&self, path: &Path) -> io::Result<Box<dyn Write>> {
        self.operate("create_locked", path, |state| {
            state.open_for_writing(path)?.clear();
            state.locks.insert(path.into(), self.id);
            Ok(())
        })?;
        let lock = HeldLock { program: self.clone(), path: path.into() };
        Ok(Box::new(OpenFile { program: self.clone(), path: path.into(), _lock: Some(lock) }))
    }

    fn replace(&self, path: &Path, content: &[u8]) -> io::Result<()> {
        self.operate("replace", path, |state| {
            state.write(path, content);
            Ok(())
        })
    }

    fn rename(&self, from: &Path, to: &Path) -> io::Result<()> {
        self.operate("rename", from, |state| {
            let content = state.files.remove(from).ok_or(ErrorKind::NotFound)?;
            state.write(to, &content);
            Ok(())
        })
    }

    fn remove(&self, path: &Path) -> io::Result<()> {
        self.operate("remove", path, |state| state.files.remove(path).map(drop).ok_or(ErrorKind::NotFound.into()))
    }

    fn lock(&self, path: &Path, _patience: Duration) -> io::Result<Option<Lock>> {
        let is_taken = self.operate("lock", path, |state| {
            state.open_for_writing(path)?;
            let is_free = !state.locks.contains_key(path);
            state.locks.entry(path.into()).or_insert(self.id);
            Ok(is_free)
        })?;
        Ok(is_taken.then(|| Box::new(HeldLock { program: self.clone(), path: path.into() }) as Lock))
    }
}

struct HeldLock {
    program: Program,
    path: PathBuf,
}

impl Drop for HeldLock {
    fn drop(&mut self) {
        self.program.machine.state().locks.retain(|path, holder| *path != self.path || *holder != self.program.id);
    }
}

struct OpenFile {
    program: Program,
    path: PathBuf,
    _lock: Option<HeldLock>,
}

impl Write for OpenFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // What is written to a deleted file is gone.
        let append = |state: &mut State, bytes: &[u8]| {
            if let Some(content) = state.files.get_mut(&self.path) {
                content.extend(bytes);
            }
        };
        let whole = |state: &mut State| {
            append(state, bytes);
            Ok(bytes.len())
        };
        self.program.operate_or("append", &self.path, whole, |state| append(state, &bytes[..bytes.len() / 2]))
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl WallClock for Program {
    fn now(&self) -> Duration {
        let mut state = self.machine.state();
        state.time += Duration::from_micros(10);
        state.time
    }

    fn since_epoch(&self) -> Duration {
        self.now()
    }

    fn sleep(&self, time: Duration) {
        self.machine.pass(time);
    }
}

impl Process for Program {
    fn spawn(&self, job: Box<dyn FnOnce() + Send>) -> Box<dyn Job> {
        Box::new(LateJob { machine: self.machine.clone(), work: Some(job).into() })
    }

    /// No script of a simulated game may run away.
    fn repeat(&self, _period: Duration, _check: Box<dyn FnMut() + Send>) -> io::Result<Box<dyn Any>> {
        Ok(Box::new(()))
    }

    fn abort(&self, problem: &Diagnostic) -> ! {
        panic!("{problem}")
    }
}

/// A job that runs at some moment when it is asked about, so that the game gets ahead of it.
struct LateJob {
    machine: Machine,
    work: std::cell::Cell<Option<Box<dyn FnOnce() + Send>>>,
}

impl Job for LateJob {
    fn is_finished(&self) -> bool {
        let Some(work) = self.work.take() else { return true };
        if self.machine.state().random.below(2) == 0 {
            work();
        } else {
            self.work.set(Some(work));
        }
        false
    }

    fn wait(self: Box<Self>) {
        if let Some(work) = self.work.take() {
            work();
        }
    }
}
