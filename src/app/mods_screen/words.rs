//! The mods screen's text in each language.

use crate::data::Value;
use crate::stage::Stage;

pub struct Words {
    pub title: &'static str,
    pub none: &'static str,
    pub order: &'static str,
    pub folder: &'static str,
    pub up: &'static str,
    pub down: &'static str,
    pub broken: &'static str,
    /// Takes a mod's title, and then paths.
    pub overridden: [&'static str; 2],
    pub rescan: &'static str,
    pub done: &'static str,
    pub apply: &'static str,
}

const ENGLISH: Words = Words {
    title: "Mods",
    none: "No mods are installed.",
    order: "Where two mods replace one file, the lower one wins.",
    folder: "To install a mod, put its folder or zip in",
    up: "Up",
    down: "Down",
    broken: "Broken, so the game goes on without it.",
    overridden: ["Conflicts with ", ", which also replaces "],
    rescan: "Refresh",
    done: "Done",
    apply: "Apply and restart",
};

const CHINESE: Words = Words {
    title: "模组",
    none: "尚未安装模组。",
    order: "两个模组替换同一文件时，以靠下的为准。",
    folder: "要安装模组，请将其文件夹或 zip 文件放入",
    up: "上移",
    down: "下移",
    broken: "模组已损坏，游戏不会加载它。",
    overridden: ["与 ", " 冲突，它也替换了 "],
    rescan: "刷新",
    done: "完成",
    apply: "应用并重启",
};

/// A game with a switch of its own saves the choice as `language`.
pub fn of(stage: &Stage) -> &'static Words {
    let language = match stage.save.get("language") {
        Some(Value::Text(language)) => language,
        _ => &stage.start.locale,
    };
    if language.starts_with("zh") { &CHINESE } else { &ENGLISH }
}
