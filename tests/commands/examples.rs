//! The games under `examples/`.

use std::path::Path;

use coracle::app::native_platform;
use coracle::files::{Files, Layer};

use super::Desk;

#[test]
fn each_example_checks_clean_and_passes_its_tests() {
    let entries = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples").read_dir().unwrap();
    let folders: Vec<_> = entries.map(|entry| entry.unwrap().path()).filter(|path| path.is_dir()).collect();
    assert!(!folders.is_empty());
    for folder in folders {
        println!("{}", folder.display());
        let (desk, files) = (Desk::new(), Files::new(Layer::open(&native_platform().disk, &folder).unwrap()));
        for path in files.list("") {
            desk.write(&format!("game/{path}"), std::fs::read(folder.join(path)).unwrap());
        }
        assert!(desk.proves_sound("game") > 0, "it has no tests");
    }
}
