mod files;
mod models;
pub mod samples;
mod shaders;

/// The message of a load that must fail.
fn refusal<T>(outcome: coracle::base::Result<T>) -> String {
    outcome.err().expect("it should have been refused").to_string()
}

#[track_caller]
fn assert_says(message: &str, parts: &[&str]) {
    for part in parts {
        assert!(message.contains(part), "{part:?} is not in: {message}");
    }
}
