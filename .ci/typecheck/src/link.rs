//! Lets a checker that reads one file at a time see the types of the modules that a file requires.
//!
//! Once a module has been checked, its own text is loaded as a file of definitions, which declares what it returns and
//! the types that it exports under global names. In the modules after it, `require("./tasks")` is then replaced by
//! `tasks__require()`, and `tasks.Waiter` by `tasks__Waiter`. Nothing else of a module is visible outside it.

use std::path::Path;

use crate::Result;

const REQUIRE: &str = "require(\"./";

/// A Luau file that ends with a `return` statement at the start of a line.
pub struct Module {
    pub path: String,
    /// The file's name without its ending. Others require it as `./name`, into a local of the same name.
    name: String,
    text: String,
}

impl Module {
    pub fn read(path: &str) -> Result<Self> {
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok(Self { path: path.into(), name, text: crate::read(path)? })
    }

    /// Returns the expression that requires this module.
    fn require_call(&self) -> String {
        format!("{REQUIRE}{}\")", self.name)
    }

    pub fn requires(&self, other: &Module) -> bool {
        self.text.contains(&other.require_call())
    }

    fn exported_types(&self) -> impl Iterator<Item = &str> {
        let declarations = self.text.lines().filter_map(|line| line.strip_prefix("export type "));
        declarations.filter_map(|declaration| declaration.split(' ').next())
    }

    /// Returns the text with global names in place of the modules that it requires, and of their types.
    pub fn linked_text(&self, modules: &[Module]) -> String {
        let mut text = self.text.clone();
        for required in modules.iter().filter(|other| self.requires(other)) {
            let name = &required.name;
            text = text.replace(&required.require_call(), &format!("{name}__require()"));
            for exported in required.exported_types() {
                text = text.replace(&format!("{name}.{exported}"), &format!("{name}__{exported}"));
            }
        }
        text
    }

    /// Turns the module's linked text into definitions of its global names.
    pub fn definitions(&self, linked_text: &str) -> Result<String> {
        let name = &self.name;
        let Some((body, returned)) = linked_text.rsplit_once("\nreturn ") else {
            return Err(format!("{} is required, but does not end with `return`", self.path).into());
        };

        let mut text = body.replace("\nexport type ", "\ntype ");
        text += &format!("\nlocal {name}__returned = {returned}\n");
        text += &format!("declare {name}__require: () -> typeof({name}__returned)\n");
        for exported in self.exported_types() {
            text += &format!("export type {name}__{exported} = {exported}\n");
        }
        Ok(text)
    }
}

/// Sorts modules so that each comes after those that it requires.
pub fn in_dependency_order(modules: &[Module]) -> Result<Vec<&Module>> {
    let mut sorted = Vec::new();
    let mut remaining: Vec<&Module> = modules.iter().collect();
    while !remaining.is_empty() {
        let is_ready = |module: &&Module| !remaining.iter().any(|other| module.requires(other));
        let Some(position) = remaining.iter().position(is_ready) else {
            let names: Vec<&str> = remaining.iter().map(|module| module.name.as_str()).collect();
            return Err(format!("some of these modules require one another in a cycle: {}", names.join(", ")).into());
        };
        sorted.push(remaining.remove(position));
    }
    Ok(sorted)
}
