//! What holds for the bundled menu only while no mod adds to it. Its other tests are in `tests/games`, and run under mods.

use super::Desk;

const TITLES: &str = r#"
test("titles", function(t)
    t:load("main", { locale = "zh-CN" })
    for _, level in scene.list() do
        local title = require("menu/words").titles[level.title]
        assert(title or level.name == "main", `{level.title} is not translated`)
    end
end)"#;

#[test]
fn every_bundled_level_has_a_chinese_title() {
    let desk = Desk::with(&[("probe/mod.ron", "()"), ("probe/tests/titles_test.lua", TITLES)]);
    desk.run("test probe").ends(0);
    desk.write("probe/scenes/river/forgotten.ron", r#"(extends: "river/classic", title: "Forgotten")"#);
    desk.run("test probe").ends(1).says("Forgotten is not translated");
}
