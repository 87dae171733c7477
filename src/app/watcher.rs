//! Watches the folders of a game and its mods on a thread of its own, and reports each finished save.
//!
//! Each system describes a save with different events. This file reduces them to a `Change` for each file, and
//! `settle` decides when the save is over.
//!
//! A *root* is the folder of the game or of one mod. The *game folders* are those in a root that are read: `scenes`,
//! `scripts` and so on.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::settle::{Change, Debouncer, FileState};
use crate::assets::kind_of;
use crate::files::{FOLDERS, is_game_file, is_text};

/// The time between two checks for a root folder that is gone.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);

/// What the watching thread receives.
enum Message {
    Event(notify::Event),
    Stop,
}

/// The handle of the watching thread. Dropping it stops the thread.
pub struct Watcher {
    /// The root folders of the game and its mods.
    pub roots: Vec<PathBuf>,
    sender: Sender<Message>,
}

impl Watcher {
    /// Calls `on_save` from another thread after each finished save. It is also called once the watch is set up,
    /// because a file may have been saved since the game was read.
    pub fn start(roots: Vec<PathBuf>, on_save: impl Fn() + Send + 'static) -> Self {
        let (sender, inbox) = channel();
        if !roots.is_empty() {
            let roots = roots.clone();
            let sender = sender.clone();
            std::thread::spawn(move || {
                if let Err(cause) = watch_until_stopped(&roots, &sender, &inbox, &on_save) {
                    warn_cannot_watch(&cause);
                }
            });
        }
        Self { roots, sender }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        // This fails only if the thread has ended already.
        _ = self.sender.send(Message::Stop);
    }
}

fn warn_cannot_watch(cause: &notify::Error) {
    eprintln!("warning: saved edits will not apply, as the game's files cannot be watched: {cause}");
    if cfg!(target_os = "linux") {
        eprintln!("  help: raise fs.inotify.max_user_watches and max_user_instances with sysctl");
    }
}

/// Runs the watching thread. A root that is deleted or moved takes the system's watch with it, so a new `Watch` is
/// set up whenever a root goes or comes back.
fn watch_until_stopped(
    roots: &[PathBuf],
    sender: &Sender<Message>,
    inbox: &Receiver<Message>,
    on_save: &impl Fn(),
) -> notify::Result<()> {
    loop {
        let watch = Watch::new(roots, sender.clone())?;
        if watch.run(inbox, on_save) == WatchEnd::Stopped {
            return Ok(());
        }

        // Give the program that is replacing the root a moment to finish. The events from that time can be dropped,
        // because a new watch always starts with a reload.
        std::thread::sleep(RETRY_INTERVAL);
        if inbox.try_iter().any(|message| matches!(message, Message::Stop)) {
            return Ok(());
        }
    }
}

/// Why `Watch::run` returned.
#[derive(PartialEq)]
enum WatchEnd {
    Stopped,
    /// A root was removed or renamed, or a missing one came back.
    RootReplaced,
}

/// The system's watch on the roots that existed when it was set up.
struct Watch {
    system_watcher: RecommendedWatcher,
    /// The watched roots, with links resolved, as they appear in events.
    roots: Vec<PathBuf>,
    missing_roots: Vec<PathBuf>,
    debouncer: Debouncer,
}

impl Watch {
    /// Starts to send the events in `all_roots` to `sender`.
    fn new(all_roots: &[PathBuf], sender: Sender<Message>) -> notify::Result<Self> {
        let mut watch = Self {
            system_watcher: system_watcher(sender)?,
            roots: Vec::new(),
            missing_roots: Vec::new(),
            debouncer: Debouncer::default(),
        };
        for root in all_roots {
            if !root.is_dir() {
                watch.missing_roots.push(root.clone());
            } else if let Ok(real_root) = root.canonicalize() {
                watch.add_root(real_root)?;
            }
        }
        Ok(watch)
    }

    /// Watches a root's own entries and all that is in the game's folders, but nothing in any other folder.
    fn add_root(&mut self, root: PathBuf) -> notify::Result<()> {
        self.system_watcher.watch(&root, RecursiveMode::NonRecursive)?;
        for name in FOLDERS {
            let folder = root.join(name);
            if is_real_folder(&folder) {
                self.system_watcher.watch(&folder, RecursiveMode::Recursive)?;
            }
        }
        self.roots.push(root);
        self.debouncer.request_reload(Instant::now());
        Ok(())
    }

    /// Handles messages, and calls `on_save` each time that the changed files have settled.
    fn run(mut self, inbox: &Receiver<Message>, on_save: &impl Fn()) -> WatchEnd {
        loop {
            match inbox.recv_timeout(self.timeout()) {
                Ok(Message::Event(event)) => {
                    if self.removes_a_root(&event) {
                        return WatchEnd::RootReplaced;
                    }
                    self.watch_new_game_folders(&event);
                    record_event(&mut self.debouncer, &self.roots, &event);
                }
                Err(RecvTimeoutError::Timeout) => {
                    if self.missing_roots.iter().any(|root| root.is_dir()) {
                        return WatchEnd::RootReplaced;
                    }
                    // The timeout was the deadline, so the changed files have settled.
                    if self.debouncer.deadline().is_some() {
                        self.debouncer.clear();
                        on_save();
                    }
                }
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return WatchEnd::Stopped,
            }
        }
    }

    /// Returns how long to wait for the next message.
    fn timeout(&self) -> Duration {
        match self.debouncer.deadline() {
            Some(deadline) => deadline.saturating_duration_since(Instant::now()),
            None if self.missing_roots.is_empty() => Duration::MAX,
            None => RETRY_INTERVAL,
        }
    }

    fn removes_a_root(&self, event: &notify::Event) -> bool {
        let is_removal = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
        is_removal && event.paths.iter().any(|path| self.roots.contains(path))
    }

    /// Starts to watch a folder such as `scenes`, if the event says that one has appeared in a root.
    fn watch_new_game_folders(&mut self, event: &notify::Event) {
        // Windows reports each save as a change to its folder too, and renewing a watch can lose events.
        let is_new = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
        if !is_new {
            return;
        }
        for path in &event.paths {
            let is_game_folder = paths_in_game(&self.roots, path).any(|inside| FOLDERS.contains(&inside.as_str()));
            if is_game_folder && is_real_folder(path) {
                // This fails if it is gone again, and then another event follows.
                _ = self.system_watcher.watch(path, RecursiveMode::Recursive);
            }
        }
    }
}

/// Creates the system's watcher, which sends its events to `sender`.
fn system_watcher(sender: Sender<Message>) -> notify::Result<RecommendedWatcher> {
    let forward = move |event: notify::Result<notify::Event>| {
        if let Ok(event) = event {
            // This fails only if the watching thread has ended.
            _ = sender.send(Message::Event(event));
        }
    };
    // Links are not followed, because one could lead to the whole disk. A game reads a link only if its target is
    // inside the game.
    let config = notify::Config::default()
        .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
        .with_follow_symlinks(false);
    RecommendedWatcher::new(forward, config)
}

/// Tells the debouncer of each change in an event that matters to the game.
fn record_event(debouncer: &mut Debouncer, roots: &[PathBuf], event: &notify::Event) {
    let has_lost_events = event.need_rescan();
    if has_lost_events {
        debouncer.request_reload(Instant::now());
    }

    let Some((change, paths)) = classify(event, roots, debouncer) else { return };
    for path in paths.iter().filter(|path| belongs_to_game(roots, path)) {
        let metadata = path.metadata();
        let is_folder = metadata.as_ref().is_ok_and(|metadata| metadata.is_dir());
        let state = match metadata {
            Ok(metadata) if metadata.len() > 0 || is_folder => FileState::Filled,
            Ok(_) => FileState::Empty,
            Err(_) => FileState::Missing,
        };

        if has_game_extension(path) || is_folder {
            debouncer.record(path.clone(), change, state, Instant::now());
        } else if matches!(change, Change::Removed | Change::Moved) && path.extension().is_none() {
            // A removed path with no extension was probably a folder. It may also be the temporary file of a tool such
            // as sed, which is renamed over the real file next.
            debouncer.record(path.clone(), change, FileState::Missing, Instant::now());
        }
    }
}

/// Returns the change that an event stands for and the paths that it applies to, or `None` to ignore the event.
fn classify<'a>(event: &'a notify::Event, roots: &[PathBuf], debouncer: &Debouncer) -> Option<(Change, &'a [PathBuf])> {
    let paths = event.paths.as_slice();
    let change = match (event.kind, paths) {
        // The old path and the new path have each had an event already. This third event only adds that the file was
        // renamed, so there is no need to wait for the old path to come back.
        (EventKind::Modify(ModifyKind::Name(RenameMode::Both)), _) => {
            let [from, to] = paths else { return None };
            let stays_in_game = belongs_to_game(roots, to) && has_game_extension(to);
            return stays_in_game.then_some((Change::Moved, std::slice::from_ref(from)));
        }
        // macOS does not say which end of a move this is.
        (EventKind::Modify(ModifyKind::Name(RenameMode::Any)), [path]) => {
            if path.exists() {
                Change::Created
            } else {
                Change::Removed
            }
        }
        (EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To)), _) => Change::Created,
        (EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)), _) => Change::Removed,
        // Only Linux goes on to report that the writer has closed the file.
        (EventKind::Modify(ModifyKind::Data(_)), _) if cfg!(target_os = "linux") => Change::Writing,
        // A change of mode or time in the middle of a save does not mean that the writer is done.
        (EventKind::Modify(ModifyKind::Metadata(_)), [path]) if debouncer.is_pending(path) => return None,
        (EventKind::Modify(_) | EventKind::Access(AccessKind::Close(AccessMode::Write)), _) => Change::Written,
        _ => return None,
    };
    Some((change, paths))
}

/// Returns `path` as a game would write it, from each root that it is under. There can be several, because a mod may
/// lie inside its game's folder.
fn paths_in_game(roots: &[PathBuf], path: &Path) -> impl Iterator<Item = String> {
    roots.iter().filter_map(move |root| {
        let relative = path.strip_prefix(root).ok()?;
        let parts: Vec<_> = relative.iter().map(|part| part.to_string_lossy()).collect();
        Some(parts.join("/"))
    })
}

/// Returns whether `path` is one of the files or folders of the game or of a mod.
fn belongs_to_game(roots: &[PathBuf], path: &Path) -> bool {
    paths_in_game(roots, path).any(|inside| is_game_file(&inside) || FOLDERS.contains(&inside.as_str()))
}

/// Returns whether a game reads files of this kind. Any other, such as a log that is always open, must not hold a
/// reload back.
fn has_game_extension(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    // A `.gltf` keeps its numbers in a `.bin`.
    is_text(&name) || kind_of(&name).is_some() || name.ends_with(".bin")
}

/// Returns whether `path` is a folder, and not a link to one.
fn is_real_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_save_of_any_kind_of_file_that_a_game_reads_is_noticed() {
        let game = tempfile::tempdir().unwrap();
        for (name, is_noticed) in
            [("a.ttc", true), ("a.PNG", true), ("a.bin", true), ("a.luau", true), ("a.log", false)]
        {
            let mut debouncer = Debouncer::default();
            let path = game.path().join("assets").join(name);
            let event = notify::Event::new(EventKind::Modify(ModifyKind::Any)).add_path(path.clone());
            record_event(&mut debouncer, &[game.path().to_owned()], &event);
            assert_eq!(debouncer.is_pending(&path), is_noticed, "{name}");
        }
    }

    #[test]
    fn nothing_waits_for_a_temporary_file_that_was_renamed_over_a_script() {
        let game = tempfile::tempdir().unwrap();
        let roots = [game.path().to_owned()];
        let [temporary, script] = ["scripts/sed1X", "scripts/main.lua"].map(|path| game.path().join(path));
        let rename = |mode| notify::Event::new(EventKind::Modify(ModifyKind::Name(mode))).add_path(temporary.clone());

        let mut debouncer = Debouncer::default();
        record_event(&mut debouncer, &roots, &rename(RenameMode::From));
        let deadline_if_deleted = debouncer.deadline();
        record_event(&mut debouncer, &roots, &rename(RenameMode::Both).add_path(script));
        assert!(debouncer.deadline() < deadline_if_deleted);
    }

    #[test]
    fn a_folder_that_is_moved_away_is_noticed_as_each_system_reports_it() {
        let game = tempfile::tempdir().unwrap();
        let roots = [game.path().to_owned()];
        let folder = game.path().join("scenes/levels");
        for mode in [RenameMode::From, RenameMode::Any] {
            let mut debouncer = Debouncer::default();
            let event = notify::Event::new(EventKind::Modify(ModifyKind::Name(mode))).add_path(folder.clone());
            record_event(&mut debouncer, &roots, &event);
            assert!(debouncer.is_pending(&folder), "{mode:?}");
        }
    }
}
