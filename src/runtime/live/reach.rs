//! Follows an edit, by name, to the code that uses what it changed. Going by name can find too much, which costs a
//! replay; it cannot see a name that is put together while the game runs.

use std::collections::{BTreeMap, BTreeSet};

use super::outline::Outline;
use super::tokens::{Code, Use, module_name};
use crate::script::api::CALLBACKS;

/// The uses that are affected, in any file and in each one alone.
#[derive(Clone, Default)]
pub struct Reach {
    anywhere: BTreeSet<Use>,
    in_file: BTreeSet<(usize, Use)>,
    /// The affected fields of each private table, by its file and its name.
    private: BTreeMap<(usize, String), BTreeSet<String>>,
    /// Props that a file declares and the edit has not reached. There, `self.speed` is no other script's `speed`.
    untouched_props: BTreeSet<(usize, String)>,
}

impl Reach {
    /// Notes the props of a script whose functions run with no other's `self`. Call it before adding anything.
    pub fn declare_props(&mut self, file: usize, outline: &Outline) {
        let paths = outline.definitions.keys().filter(|path| outline.is_returned(path));
        let names = paths.filter_map(|path| path.split_once('.')?.1.strip_prefix("props."));
        self.untouched_props.extend(names.map(|name| (file, name.to_owned())));
    }

    /// Notes that a path has come or gone, which a loop through its table would notice.
    pub fn add_key(&mut self, defined: &str) {
        self.anywhere.extend(defined.rsplit('.').nth(1).map(|name| Use::Keys { name: name.into() }));
    }

    pub fn add_prop(&mut self, name: &str) {
        self.untouched_props.retain(|(_, prop)| prop != name);
        self.anywhere.insert(Use::Member { name: name.into(), whole: false });
    }

    /// Adds a definition of the file at `file`. Data is also reached by reading all of a table that holds it.
    pub fn add(
        &mut self,
        file: usize,
        (path, outline, is_script): (&str, &Outline, bool),
        defined: &str,
        is_data: bool,
    ) {
        let parts: Vec<&str> = defined.split('.').collect();
        if let [table, field] = parts[..]
            && outline.private.contains(table)
        {
            self.private.entry((file, table.into())).or_default().insert(field.into());
            return;
        }
        parts.iter().for_each(|part| _ = self.untouched_props.remove(&(file, part.to_string())));
        for (depth, part) in parts.iter().enumerate().filter(|(depth, _)| is_data || depth + 1 == parts.len()) {
            let (name, whole) = (part.to_string(), depth + 1 < parts.len());
            match depth {
                0 => _ = self.in_file.insert((file, Use::Name { name, whole })),
                // Every script has an `update`, and one seldom calls another's.
                _ if !is_data && CALLBACKS.iter().any(|callback| callback.name == *part) && is_script => {
                    self.in_file.insert((file, Use::Member { name, whole }));
                }
                _ => _ = self.anywhere.insert(Use::Member { name, whole }),
            }
        }
        if outline.is_returned(defined) && (is_data || parts.len() == 1) {
            self.anywhere.insert(Use::Module { name: module_name(path), whole: parts.len() > 1 });
        }
        // What the file exports under another name is reached by that name too.
        for (alias, _) in outline.aliases.iter().filter(|(alias, local)| *local == defined && alias.contains('.')) {
            let name = alias.rsplit('.').next().unwrap_or_default().to_owned();
            self.untouched_props.remove(&(file, name.clone()));
            self.anywhere.insert(Use::Member { name, whole: false });
        }
    }

    /// Whether the code loops through a table that has gained or lost a field.
    pub fn has_key_of(&self, code: &Code) -> bool {
        code.uses.iter().any(|used| matches!(used, Use::Keys { .. }) && self.anywhere.contains(used))
    }

    pub fn touches(&self, file: usize, code: &Code) -> bool {
        let has = |used: &Use| self.anywhere.contains(used) || self.in_file.contains(&(file, used.clone()));
        let reads_private = |((owner, table), fields): (&(usize, String), &BTreeSet<String>)| {
            let is_field = |used: &Use| matches!(used, Use::Member { name, .. } if fields.contains(name));
            *owner == file && code.uses_name(table) && code.uses.iter().any(is_field)
        };
        self.private.iter().any(reads_private)
            || code.uses.iter().any(|used| match used {
                Use::Own { name, whole } => {
                    has(&Use::Member { name: name.clone(), whole: *whole })
                        && !self.untouched_props.contains(&(file, name.clone()))
                }
                _ => has(used),
            })
    }
}
