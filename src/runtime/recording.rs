//! A run as its start and its input. The bytes in memory are the bytes of a replay file, which only ever grows at the
//! end, so a crash can cut it short but not spoil it.

use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::base::{Diagnostic, Place, Result, Source};
use crate::data::{Node, Value, parse, read_as};
use crate::input::{Edit, Event, InputState};
use crate::platform::{Disk, FileKind};
use crate::stage::{SaveData, Start};

const MAGIC: &[u8] = b"coracle replay\n";
const VERSION: u8 = 1;
const SIZE_LIMIT: u64 = 256 << 20;

/// Version 1 of the format is the magic, the version, this header and then records, each in postcard's encoding.
#[derive(Serialize, Deserialize)]
struct Header {
    build: String,
    mods: Vec<String>,
    scene: String,
    /// RON, as is `save`.
    props: String,
    seed: u64,
    locale: String,
    fullscreen: bool,
    save: String,
    input: InputState,
}

/// The low bits of the runtime's checksum. Each covers all earlier ticks, so a miss shows one tick later.
pub type Checksum = [u8; 2];

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Record {
    /// A tick with no input.
    Quiet(Checksum),
    /// It has no checksum if it ended in an error.
    Tick {
        events: Vec<Event>,
        landings: Vec<u32>,
        checksum: Option<Checksum>,
    },
    Edit(Edit),
    /// The tick before loaded another scene.
    NextScene,
}

pub struct Recording {
    pub start: Start,
    /// The build and the mods that it was made with.
    pub made_with: (String, Vec<String>),
    pub(super) body: Vec<u8>,
}

impl Record {
    pub fn checksum(whole: u64) -> Checksum {
        (whole as u16).to_le_bytes()
    }

    pub fn of_tick(events: Vec<Event>, landings: &[u32], checksum: Option<u64>) -> Self {
        match checksum.map(Self::checksum) {
            Some(checksum) if events.is_empty() => Self::Quiet(checksum),
            checksum => Self::Tick { events, landings: landings.into(), checksum },
        }
    }

    /// A tick's input, landings and checksum.
    pub fn tick(&self) -> Option<(&[Event], &[u32], Option<Checksum>)> {
        match self {
            Self::Quiet(checksum) => Some((&[], &[], Some(*checksum))),
            Self::Tick { events, landings, checksum } => Some((events, landings, *checksum)),
            _ => None,
        }
    }

    pub fn write(&self, into: &mut Vec<u8>) {
        // Writing to memory cannot fail.
        _ = postcard::to_io(self, into);
    }

    /// The record at an offset, and the offset after it.
    pub fn read(body: &[u8], offset: usize) -> Option<(Self, usize)> {
        let (record, rest) = postcard::take_from_bytes(body.get(offset..)?).ok()?;
        Some((record, body.len() - rest.len()))
    }
}

impl Recording {
    pub fn new(start: Start, mods: Vec<String>) -> Self {
        Self { start, made_with: (Self::this_build(), mods), body: Vec::new() }
    }

    pub fn records(&self) -> impl Iterator<Item = Record> {
        self.records_from(0)
    }

    pub(super) fn records_from(&self, offset: usize) -> impl Iterator<Item = Record> {
        std::iter::successors(Record::read(&self.body, offset), |(_, next)| Record::read(&self.body, *next))
            .map(|(record, _)| record)
    }

    pub fn this_build() -> String {
        format!("{} on {} {}", env!("CARGO_PKG_VERSION"), std::env::consts::OS, std::env::consts::ARCH)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let (start, (build, mods)) = (&self.start, self.made_with.clone());
        let header = Header {
            build,
            mods,
            scene: start.scene.to_string(),
            props: Value::Map(start.props.clone()).to_string(),
            seed: start.seed,
            locale: start.locale.to_string(),
            fullscreen: start.fullscreen,
            save: start.save.to_string(),
            input: start.input.clone(),
        };
        let mut bytes = [MAGIC, &[VERSION]].concat();
        _ = postcard::to_io(&header, &mut bytes);
        bytes.extend(&self.body);
        bytes
    }

    /// Whether there is a file at this path that holds something other than a replay.
    pub fn would_destroy(disk: &dyn Disk, path: &Path) -> bool {
        let mut start = Vec::new();
        let file = (disk.kind_of(path) == Some(FileKind::File)).then(|| disk.open(path).ok()).flatten();
        file.is_some_and(|file| {
            file.take(MAGIC.len() as u64).read_to_end(&mut start).is_ok() && !MAGIC.starts_with(&start)
        })
    }

    pub fn open(disk: &dyn Disk, path: &Path) -> Result<Self> {
        let unreadable = |cause| Diagnostic::new(format!("cannot read this replay: {cause}"));
        let read = || match disk.metadata(path).map_err(unreadable)?.size {
            0..=SIZE_LIMIT => Self::from_bytes(&disk.read(path).map_err(unreadable)?),
            _ => Err(Diagnostic::new(format!("this replay's size is past the limit of {} MiB", SIZE_LIMIT >> 20))),
        };
        read().map_err(|problem| problem.at(&Place::file(&path.display().to_string())))
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let damaged = || Diagnostic::new("this replay is damaged");
        let rest = match bytes.strip_prefix(MAGIC) {
            Some([VERSION, rest @ ..]) => rest,
            Some([version, ..]) => {
                return Err(Diagnostic::new(format!("this replay has format version {version}"))
                    .help("open it with a newer Coracle"));
            }
            _ => return Err(Diagnostic::new("this is not a replay").help("make one with `coracle run --record FILE`")),
        };
        let (header, body): (Header, _) = postcard::take_from_bytes(rest).map_err(|_| damaged())?;
        let node = |text: &str| parse(&Source::new("replay", text)).map(Node::unplaced).map_err(|_| damaged());
        let start = Start {
            scene: header.scene.into(),
            props: read_as(&node(&header.props)?).map_err(|_| damaged())?,
            seed: header.seed,
            locale: header.locale.into(),
            fullscreen: header.fullscreen,
            save: SaveData::from_node(&node(&header.save)?)?,
            input: header.input,
        };
        if !start.input.is_sound() {
            return Err(damaged());
        }

        let mut rest = body;
        loop {
            match postcard::take_from_bytes::<Record>(rest) {
                Ok((_, after)) => rest = after,
                // A crash may have cut the last record short.
                Err(postcard::Error::DeserializeUnexpectedEnd) => break,
                Err(_) => return Err(damaged()),
            }
        }
        Ok(Self { start, made_with: (header.build, header.mods), body: body[..body.len() - rest.len()].into() })
    }
}
