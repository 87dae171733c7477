use super::limits;

/// The name that was probably meant, if one is near enough.
pub fn closest<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> Option<S> {
    if given.len() > limits::NAME_BYTES {
        return None;
    }
    let given = given.to_lowercase();
    let allowed = (given.chars().count() / 3).clamp(1, 3);
    let distances = known.into_iter().map(|name| (strsim::osa_distance(&given, &name.as_ref().to_lowercase()), name));
    distances.filter(|(distance, _)| *distance <= allowed).min_by_key(|(distance, _)| *distance).map(|(_, name)| name)
}

/// Help for an unknown name: the near miss if there is one, or else the choices.
pub fn advice<S: AsRef<str>>(given: &str, known: impl IntoIterator<Item = S>) -> String {
    const SHOWN: usize = 32;
    let known: Vec<S> = known.into_iter().collect();
    if let Some(name) = closest(given, known.iter().map(S::as_ref)) {
        return format!("did you mean `{name}`?");
    }
    let names: Vec<String> = known.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    match known.len() {
        0 => "there are none to choose from".into(),
        1..=SHOWN => format!("the choices are {}", names.join(", ")),
        count => format!("the choices are {} and {} more", names.join(", "), count - SHOWN),
    }
}
