use super::Desk;

/// Returns the `id` in a game's manifest, without its random suffix. Fails if it has none.
#[track_caller]
fn name_in_id(desk: &Desk, folder: &str) -> String {
    let id = id_of(desk, folder);
    let (name, suffix) = id.rsplit_once('-').unwrap();
    assert!(suffix.len() == 8 && suffix.chars().all(|digit| digit.is_ascii_hexdigit()), "{id}");
    name.to_owned()
}

fn id_of(desk: &Desk, folder: &str) -> String {
    let manifest = String::from_utf8(desk.read(&format!("{folder}/game.ron"))).unwrap();
    let (_, rest) = manifest.split_once("id: \"").unwrap();
    rest.split('"').next().unwrap().to_owned()
}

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
        assert_eq!(name_in_id(&desk, &format!("my-{game}")), format!("my-{game}"));
        for (other, folder) in
            GAMES.iter().flat_map(|other| ["scenes", "scripts", "assets"].map(|folder| (other, folder)))
        {
            assert_eq!(desk.path(&format!("my-{game}/{folder}/{other}")).exists(), *other == game);
        }
    }
}

#[test]
fn two_new_games_of_one_name_have_their_own_ids_and_saves() {
    const COUNTER: &str =
        "return { init = function() save.set('runs', save.get('runs', 0) + 1); print(save.get('runs')) end }";
    for options in ["", " --from river"] {
        let desk = Desk::new();
        for folder in ["mine/game", "yours/game"] {
            desk.run(&format!("new {folder}{options}")).ends(0);
            desk.write(&format!("{folder}/scenes/counter.ron"), "(script: \"counter\")");
            desk.write(&format!("{folder}/scripts/counter.lua"), COUNTER);
        }
        assert_ne!(id_of(&desk, "mine/game"), id_of(&desk, "yours/game"));

        let count_run = |folder| desk.run(&format!("{folder} --scene counter --headless --ticks 1")).ends(0).output;
        assert_eq!(count_run("mine/game"), "1\n");
        assert_eq!(count_run("yours/game"), "1\n");
        assert_eq!(count_run("mine/game"), "2\n");
    }
}

#[test]
fn any_folder_name_gives_a_valid_id() {
    let desk = Desk::new();
    // An id is limited in bytes, and each of these letters has three.
    let long_name = format!("a{}", "語".repeat(60));
    let shortened = format!("a{}", "語".repeat(29));
    let longest_kept = "a".repeat(90);
    let cases = [
        ("coracle", "coracle"),
        (".hidden..v1.2", "hidden__v1_2"),
        ("+++", "game"),
        (&long_name, &shortened),
        (&longest_kept, &longest_kept),
    ];
    for (folder, name) in cases {
        desk.run(&format!("new {folder}")).ends(0);
        assert_eq!(name_in_id(&desk, folder), name);
        desk.run(&format!("check {folder}")).ends(0);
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
