use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::Duration;

use coracle::base::Random;

use super::game::{Folder, has_all};

const SAVE: &str = "data/coracle/demo/save.ron";

fn game(init: &str) -> Folder {
    let folder = Folder::with_script(&format!("return {{ init = function() {init} end }}"));
    folder.write("game.ron", r#"(id: "demo")"#);
    folder
}

const COUNT: &str = "save.set('runs', save.get('runs', 0) + 1) print(save.get('runs'))";

#[test]
fn plain_data_comes_back_the_same_in_the_next_run() {
    let folder = game(
        r#"local old = save.get("../a \"key\"")
        if old then
            print(old.text, old.at, old.list[3], #old.list, old[7], old.tiny, next(old.empty), old.no, save.get("gone"))
        end
        save.set("../a \"key\"", { text = "é\n\"中\\", at = vec(1, 2, 0.5), list = { 1, 2, 3 }, [7] = "x", tiny = 0.1 + 1e-17, empty = {}, no = false })
        save.set("gone", 1)
        save.set("gone", nil)"#,
    );
    folder.run("--ticks 0");
    assert_eq!(folder.run("--ticks 0").out, "é\n\"中\\\t1, 2, 0.5\t3\t3\tx\t0.10000000000000002\tnil\tfalse\tnil\n");
}

/// This text was written by the first release. It must open in every later one.
#[test]
fn a_save_of_format_1_opens() {
    let folder = game(COUNT);
    folder.write(SAVE, "(\n    version: 1,\n    data: {\n        \"runs\": 41,\n    },\n)\n");
    assert_eq!(folder.run("--ticks 1").out, "42\n");
}

#[test]
fn a_damaged_save_is_set_aside_and_reported() {
    let folder = game(COUNT);
    for (number, content) in [&b"(version: 1, data: {\"ru"[..], b"\xff\xfe", b""].into_iter().enumerate() {
        folder.write(SAVE, content);
        let ran = folder.run("--ticks 1");
        assert_eq!((ran.status, &*ran.out), (Some(0), "1\n"));
        let aside = format!("save.damaged-{}.ron", number + 1);
        has_all(&ran.err, &["damaged", &aside]);
        assert_eq!(std::fs::read(folder.path().join(SAVE).with_file_name(aside)).unwrap(), content);
    }
}

#[test]
fn a_newer_save_is_left_alone() {
    let (folder, newer) = (game(COUNT), "(version: 2, data: {})");
    folder.write(SAVE, newer);
    has_all(&folder.run("--ticks 1").err, &["newer Coracle"]);
    assert_eq!(std::fs::read_to_string(folder.path().join(SAVE)).unwrap(), newer);
}

#[test]
fn an_id_cannot_lead_out_of_the_data_folder() {
    let folder = game(COUNT);
    for id in ["../other", "/tmp/x", "..", "a/b", "a\\\\b", ""] {
        folder.write("game.ron", format!(r#"(id: "{id}")"#));
        folder.run("--ticks 1").fails_with(&["game.ron:1", "cannot name a save folder"]);
    }
    assert!(!folder.path().join("data").exists());
}

#[test]
fn what_cannot_be_saved_is_an_error() {
    game("save.set('a', string.rep('x', 5e6))").run("--ticks 1").fails_with(&["main.lua:1", "limit of 4 MiB"]);
    game("local t = {} t.t = t save.set('a', t)").run("--ticks 1").fails_with(&["contains itself"]);
    game("save.set('a', { who = scene.spawn({}) })").run("--ticks 1").fails_with(&["`who`", "not plain data"]);
    game("save.set('a', 0 / 0)").run("--ticks 1").fails_with(&["not finite"]);
}

#[test]
fn killing_the_process_never_loses_the_last_completed_save() {
    let folder = game(
        "print(save.get('n', 0)) task.every(1 / 60, function() save.set('n', save.get('n', 0) + 1) save.set('padding', string.rep('x', 20000 + save.get('n'))) print(save.get('n')) end)",
    );
    let (mut random, mut completed) = (Random::new(1), 0);
    for _ in 0..200 {
        let mut child = folder.command("run . --headless --ticks 1000000").stdout(Stdio::piped()).spawn().unwrap();
        let mut lines =
            BufReader::new(child.stdout.take().unwrap()).lines().map(|line| line.unwrap().parse::<u64>().unwrap());
        let loaded = lines.next().unwrap();
        assert!((completed..=completed + 1).contains(&loaded), "{completed} was saved, but {loaded} was loaded");
        completed = lines.next().unwrap();
        std::thread::sleep(Duration::from_micros(random.below(3000)));
        child.kill().and_then(|()| child.wait()).unwrap();
        completed = lines.last().unwrap_or(completed);
    }
    assert!(completed >= 200);
}
