use super::Desk;

#[test]
fn a_new_game_and_a_new_mod_work_and_set_up_an_editor() {
    let desk = Desk::new();
    for (folder, flag) in [("games/\"odd\"", ""), ("my-mod", " --mod")] {
        desk.run(&format!("new {folder}{flag}")).ends(0);
        assert_eq!(desk.proves_sound(folder), 1);
        let json =
            |path: &str| serde_json::from_slice::<serde_json::Value>(&desk.read(&format!("{folder}/{path}"))).unwrap();
        assert_eq!(json(".luaurc")["languageMode"], "nonstrict");
        let types = json(".vscode/settings.json")["luau-lsp.types.definitionFiles"]["@coracle"].clone();
        let definitions = desk.read(&format!("{folder}/{}", types.as_str().unwrap()));
        assert_eq!(definitions, coracle::script::api::reference::definitions().as_bytes());
    }
}

#[test]
fn a_copy_of_a_bundled_game_stands_alone() {
    const GAMES: [&str; 4] = ["river", "disks", "ufo", "patrol"];
    let desk = Desk::new();
    for game in GAMES {
        desk.run(&format!("new my-{game} --from {game}")).ends(0);
        assert!(desk.proves_sound(&format!("my-{game}")) > 2);
        let manifest = String::from_utf8(desk.read(&format!("my-{game}/game.ron"))).unwrap();
        assert!(manifest.contains(&format!("id: \"my-{game}\"")), "{manifest}");
        for (other, folder) in
            GAMES.iter().flat_map(|other| ["scenes", "scripts", "assets"].map(|folder| (other, folder)))
        {
            assert_eq!(desk.path(&format!("my-{game}/{folder}/{other}")).exists(), *other == game);
        }
    }
}

#[test]
fn nothing_is_overwritten() {
    let desk = Desk::with(&[("full/game.ron", "mine"), ("file", "mine")]);
    desk.run("new full").ends(2).says("already exists");
    desk.run("new file").ends(2).says("already exists");
    assert_eq!([desk.read("full/game.ron"), desk.read("file")], [b"mine"; 2]);
    assert!(!desk.path("full/scenes").exists());

    let empty = Desk::new();
    empty.run("new .").ends(0);
    assert!(empty.path("scenes/main.ron").exists());
}
