//! Watches the folders of a game and its mods, on a thread of its own.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};
use notify::{EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

use super::settle::{Change, Found, Settle};
use crate::assets::kind_of;
use crate::files::{FOLDERS, is_game_file, is_text};

/// Between two looks for a folder that is gone.
const RETRY: Duration = Duration::from_millis(200);

/// None asks the thread to end.
type Message = Option<notify::Event>;

pub struct Watcher {
    pub roots: Vec<PathBuf>,
    messages: Sender<Message>,
}

impl Watcher {
    /// Calls `saved` after each finished save. It is also called once the watch stands, as a file may have been saved
    /// since the game was read.
    pub fn start(roots: Vec<PathBuf>, saved: impl Fn() + Send + 'static) -> Self {
        let (messages, inbox) = channel();
        let (sender, folders) = (messages.clone(), roots.clone());
        if !roots.is_empty() {
            std::thread::spawn(move || {
                if let Err(cause) = keep_watching(&folders, &sender, &inbox, &saved) {
                    eprintln!("warning: saved edits will not apply, as the game's files cannot be watched: {cause}");
                    if cfg!(target_os = "linux") {
                        eprintln!("  help: raise fs.inotify.max_user_watches and max_user_instances with sysctl");
                    }
                }
            });
        }
        Self { roots, messages }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.messages.send(None);
    }
}

/// A folder that is deleted or moved takes its watch with it, so the one that comes in its place gets a new one.
fn keep_watching(
    roots: &[PathBuf],
    sender: &Sender<Message>,
    inbox: &Receiver<Message>,
    saved: &impl Fn(),
) -> notify::Result<()> {
    while watch(roots, sender.clone(), inbox, saved)? == Ended::RootReplaced {
        // What fills a new folder is given a moment to finish.
        std::thread::sleep(RETRY);
        if inbox.try_iter().any(|message| message.is_none()) {
            break;
        }
    }
    Ok(())
}

#[derive(PartialEq)]
enum Ended {
    Asked,
    RootReplaced,
}

fn watch(
    roots: &[PathBuf],
    sender: Sender<Message>,
    inbox: &Receiver<Message>,
    saved: impl Fn(),
) -> notify::Result<Ended> {
    let forward = move |event: notify::Result<_>| _ = event.map(|event| sender.send(Some(event)));
    // Links are not followed, as one could lead to the whole disk. What they may point to is watched anyway.
    let kinds = EventKindMask::CORE | EventKindMask::ACCESS_CLOSE;
    let config = notify::Config::default().with_event_kinds(kinds).with_follow_symlinks(false);
    let mut watcher = RecommendedWatcher::new(forward, config)?;
    let (roots, missing): (Vec<_>, Vec<_>) = roots.iter().partition(|root| root.is_dir());
    let roots: Vec<_> = roots.iter().filter_map(|root| root.canonicalize().ok()).collect();
    let mut settle = Settle::default();
    for root in &roots {
        watcher.watch(root, RecursiveMode::NonRecursive)?;
        for folder in FOLDERS.map(|name| root.join(name)).iter().filter(|folder| is_plain_folder(folder)) {
            watcher.watch(folder, RecursiveMode::Recursive)?;
        }
        settle.note(root.clone(), Change::Moved, Found::Filled, Instant::now());
    }
    loop {
        let idle = if missing.is_empty() { Duration::MAX } else { RETRY };
        let wait = settle.due().map_or(idle, |due| due.saturating_duration_since(Instant::now()));
        match inbox.recv_timeout(wait) {
            Ok(Some(event)) if takes_away(&event, &roots) => return Ok(Ended::RootReplaced),
            Err(RecvTimeoutError::Timeout) if missing.iter().any(|root| root.is_dir()) => {
                return Ok(Ended::RootReplaced);
            }
            Err(RecvTimeoutError::Timeout) if settle.due().is_none() => {}
            Ok(Some(event)) => {
                let is_top_folder = |path: &&PathBuf| names(&roots, path).any(|name| FOLDERS.contains(&&*name));
                // Windows reports each save as a change to its folder too, and renewing a watch can lose events.
                let is_new = matches!(event.kind, EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_)));
                for folder in event.paths.iter().filter(is_top_folder).filter(|it| is_new && is_plain_folder(it)) {
                    // It may be gone again, and then another event follows.
                    _ = watcher.watch(folder, RecursiveMode::Recursive);
                }
                note(&mut settle, &roots, &event);
            }
            Err(RecvTimeoutError::Timeout) => {
                settle = Settle::default();
                saved();
            }
            Ok(None) | Err(RecvTimeoutError::Disconnected) => return Ok(Ended::Asked),
        }
    }
}

fn takes_away(event: &notify::Event, roots: &[PathBuf]) -> bool {
    matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)))
        && event.paths.iter().any(|path| roots.contains(path))
}

fn is_plain_folder(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_dir())
}

/// `path` as each game that holds it names it. A mod may lie inside its game's folder.
fn names(roots: &[PathBuf], path: &Path) -> impl Iterator<Item = String> {
    let inside = roots.iter().filter_map(move |root| path.strip_prefix(root).ok());
    inside.map(|name| name.iter().map(|part| part.to_string_lossy()).collect::<Vec<_>>().join("/"))
}

fn note(settle: &mut Settle, roots: &[PathBuf], event: &notify::Event) {
    if event.need_rescan() {
        settle.note(PathBuf::new(), Change::Moved, Found::Filled, Instant::now());
    }
    let is_ours = |path: &Path| names(roots, path).any(|name| is_game_file(&name) || FOLDERS.contains(&&*name));
    let (change, paths) = match (event.kind, &event.paths[..]) {
        (EventKind::Modify(ModifyKind::Name(RenameMode::Both)), [_, to]) if is_ours(to) && is_read(to) => {
            (Change::Moved, &event.paths[..1])
        }
        (EventKind::Modify(ModifyKind::Name(RenameMode::Both)), _) => return,
        // macOS does not say which end of a move this is.
        (EventKind::Modify(ModifyKind::Name(RenameMode::Any)), [path]) => {
            (if path.exists() { Change::Created } else { Change::Removed }, &event.paths[..])
        }
        (EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(RenameMode::To)), paths) => (Change::Created, paths),
        (EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(RenameMode::From)), paths) => {
            (Change::Removed, paths)
        }
        (EventKind::Modify(ModifyKind::Data(_)), paths) if cfg!(target_os = "linux") => (Change::Writing, paths),
        // A change of mode or time in the middle of a save does not mean that the writer is done.
        (EventKind::Modify(ModifyKind::Metadata(_)), [path]) if settle.awaits(path) => return,
        (EventKind::Modify(_) | EventKind::Access(AccessKind::Close(AccessMode::Write)), paths) => {
            (Change::Written, paths)
        }
        _ => return,
    };
    for path in paths.iter().filter(|path| is_ours(path)) {
        let metadata = path.metadata();
        let is_folder = metadata.as_ref().is_ok_and(|metadata| metadata.is_dir());
        let found = match metadata {
            Ok(metadata) if metadata.len() > 0 || is_folder => Found::Filled,
            Ok(_) => Found::Empty,
            Err(_) => Found::Missing,
        };
        if is_read(path) || is_folder {
            settle.note(path.clone(), change, found, Instant::now());
        } else if change == Change::Removed && path.extension().is_none() {
            // A folder, or the temporary file of a tool such as sed, whose move is reported next.
            settle.note(path.clone(), Change::Removed, Found::Missing, Instant::now());
        }
    }
}

/// Whether a game reads files of this kind. Any other, such as a log that is always open, must not hold a reload back.
fn is_read(path: &Path) -> bool {
    let name = path.to_string_lossy().to_lowercase();
    // A `.gltf` keeps its numbers in a `.bin`.
    is_text(&name) || kind_of(&name).is_some() || name.ends_with(".bin")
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
            let (mut settle, path) = (Settle::default(), game.path().join("assets").join(name));
            let event = notify::Event::new(EventKind::Modify(ModifyKind::Any)).add_path(path.clone());
            note(&mut settle, &[game.path().to_owned()], &event);
            assert_eq!(settle.awaits(&path), is_noticed, "{name}");
        }
    }

    #[test]
    fn a_folder_that_is_moved_away_is_noticed_as_each_system_reports_it() {
        let game = tempfile::tempdir().unwrap();
        let (roots, folder) = ([game.path().to_owned()], game.path().join("scenes/levels"));
        for mode in [RenameMode::From, RenameMode::Any] {
            let mut settle = Settle::default();
            let event = notify::Event::new(EventKind::Modify(ModifyKind::Name(mode))).add_path(folder.clone());
            note(&mut settle, &roots, &event);
            assert!(settle.awaits(&folder), "{mode:?}");
        }
    }
}
