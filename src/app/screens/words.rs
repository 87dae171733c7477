//! The text of the runtime's screens, in each language.

use crate::data::Value;
use crate::stage::Stage;

/// Every phrase of the screens in one language. A phrase with a variable part is a function. `ENGLISH` below shows what
/// each one says.
pub struct Words {
    // The page of mods.
    pub mods: &'static str,
    pub no_mods: &'static str,
    pub order: &'static str,
    pub folder: &'static str,
    pub up: &'static str,
    pub down: &'static str,
    pub broken: &'static str,
    pub off_for_this_run: &'static str,
    pub all_off_for_this_run: &'static str,
    pub conflict: fn(winner: &str, paths: &str) -> String,
    pub rescan: &'static str,
    pub done: &'static str,
    pub apply: &'static str,

    // The page of earlier saves.
    pub saves: &'static str,
    pub no_saves: &'static str,
    pub going_back: &'static str,
    pub restore: &'static str,
    pub back: &'static str,
    pub just_now: &'static str,
    pub ago: fn(count: u64, unit: TimeUnit) -> String,
    pub before_mods: fn(names: &str) -> String,
    pub before_mods_changed: &'static str,
    pub before_removal: &'static str,
    pub during_play: &'static str,
    pub before_rewind: &'static str,
    pub before_restore: &'static str,
    pub unwritten: &'static str,
    pub with_mods: fn(names: &str) -> String,
    pub without_mods: &'static str,
    pub values: fn(count: usize) -> String,
}

pub enum TimeUnit {
    Minute,
    Hour,
    Day,
}

const ENGLISH: Words = Words {
    mods: "Mods",
    no_mods: "No mods are installed.",
    order: "Where two mods replace one file, the lower one wins.",
    folder: "To install a mod, put its folder or zip in",
    up: "Up",
    down: "Down",
    broken: "Broken, so the game goes on without it.",
    off_for_this_run: "Left out of this run. Untick it to keep it off.",
    all_off_for_this_run: "This run is without mods. Those that are ticked are on at the next start.",
    conflict: |winner, paths| format!("Conflicts with {winner}, which also replaces {paths}"),
    rescan: "Refresh",
    done: "Done",
    apply: "Apply and restart",

    saves: "Earlier saves",
    no_saves: "There are none yet. One is kept whenever the mods change, and a few as you play.",
    going_back: "Restoring one restarts the game, and adds your present save to this list.",
    restore: "Restore",
    back: "Back",
    just_now: "Just now",
    ago: |count, unit| {
        let unit = match unit {
            TimeUnit::Minute => "minute",
            TimeUnit::Hour => "hour",
            TimeUnit::Day => "day",
        };
        if count == 1 { format!("1 {unit} ago") } else { format!("{count} {unit}s ago") }
    },
    before_mods: |names| format!("Before switching on {names}"),
    before_mods_changed: "Before the mods changed",
    before_removal: "Before a mod erased something",
    during_play: "Kept during play",
    before_rewind: "Before a rewind",
    before_restore: "Before going back to another",
    unwritten: "From a run that could not save",
    with_mods: |names| format!("played with {names}"),
    without_mods: "played with no mods",
    values: |count| if count == 1 { "1 value".into() } else { format!("{count} values") },
};

const CHINESE: Words = Words {
    mods: "模组",
    no_mods: "尚未安装模组。",
    order: "两个模组替换同一文件时，以靠下的为准。",
    folder: "要安装模组，请将其文件夹或 zip 文件放入",
    up: "上移",
    down: "下移",
    broken: "模组已损坏，游戏不会加载它。",
    off_for_this_run: "本次运行未加载。取消勾选可保持关闭。",
    all_off_for_this_run: "本次运行未加载模组。已勾选的模组将在下次启动时加载。",
    conflict: |winner, paths| format!("与 {winner} 冲突，它也替换了 {paths}"),
    rescan: "刷新",
    done: "完成",
    apply: "应用并重启",

    saves: "历史存档",
    no_saves: "暂无历史存档。更改模组时和游戏过程中会自动备份。",
    going_back: "恢复后游戏会重启。当前存档会加入此列表，可随时恢复。",
    restore: "恢复",
    back: "返回",
    just_now: "刚刚",
    ago: |count, unit| match unit {
        TimeUnit::Minute => format!("{count} 分钟前"),
        TimeUnit::Hour => format!("{count} 小时前"),
        TimeUnit::Day => format!("{count} 天前"),
    },
    before_mods: |names| format!("启用 {names} 之前"),
    before_mods_changed: "更改模组之前",
    before_removal: "模组删除数据之前",
    during_play: "游戏中自动备份",
    before_rewind: "回退之前",
    before_restore: "恢复其他存档之前",
    unwritten: "来自未能保存的一次运行",
    with_mods: |names| format!("使用模组 {names}"),
    without_mods: "未使用模组",
    values: |count| format!("{count} 项数据"),
};

/// Returns the words in the player's language. The save's `language` key comes first, as a game with its own language
/// switch stores the choice there. Otherwise the run's locale decides.
pub fn of(stage: &Stage) -> &'static Words {
    let language = match stage.save.get("language") {
        Some(Value::Text(language)) => language,
        _ => &stage.start.locale,
    };
    if language.starts_with("zh") { &CHINESE } else { &ENGLISH }
}
