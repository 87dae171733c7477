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
    // As `pos` for `position`, or `rigidbody` for `body`.
    let overlaps = |name: &&str| {
        let (short, long) = if name.len() < given.len() { (*name, given) } else { (given, *name) };
        short.len() >= 3 && (long.starts_with(short) || short.len() > 3 && long.ends_with(short))
    };
    let overlapping: Vec<&str> = known.iter().map(S::as_ref).filter(overlaps).take(2).collect();
    let only_overlapping = overlapping.first().copied().filter(|_| overlapping.len() == 1);
    if let Some(name) = closest(given, known.iter().map(S::as_ref)).or(only_overlapping) {
        return format!("did you mean `{name}`?");
    }
    let names: Vec<String> = known.iter().take(SHOWN).map(|name| format!("`{}`", name.as_ref())).collect();
    match known.len() {
        0 => "there are none to choose from".into(),
        1..=SHOWN => format!("the choices are {}", names.join(", ")),
        count => format!("the choices are {} and {} more", names.join(", "), count - SHOWN),
    }
}
