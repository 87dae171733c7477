use std::path::Path;

use coracle::app::native_platform;
use coracle::script::api::reference;

#[test]
fn generated_files_match_the_source() {
    let files = [
        ("docs/api.md", reference::api_page()),
        ("docs/fields.md", reference::fields_page()),
        ("types/coracle.d.luau", reference::definitions()),
        ("src/script/kernel/natives.luau", reference::kernel_types()),
        ("coracle.yml", reference::selene_library()),
    ];
    for (path, text) in files {
        let location = Path::new(env!("CARGO_MANIFEST_DIR")).join(path);
        if std::env::var_os("UPDATE_GENERATED").is_some() {
            native_platform().disk.replace(&location, text.as_bytes()).unwrap();
        }
        let present = std::fs::read_to_string(location).unwrap_or_default().replace("\r\n", "\n");
        assert!(present == text, "{path} is out of date: run `UPDATE_GENERATED=1 cargo test generated`");
    }
}
