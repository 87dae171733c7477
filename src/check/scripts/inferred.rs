//! What can be told of a value without running the script. Walking an expression gives one of these.

use std::sync::Arc;

use crate::base::Name;
use crate::data::Node;
use crate::script::api::Entry;

/// What is certain about a value.
#[derive(Clone, Default)]
pub enum Known {
    /// It could be anything.
    #[default]
    Nothing,
    /// A literal. In a table, each value that is not itself a literal is a placeholder: a nil that covers no text.
    Literal(Arc<Node>),
    /// A global of Luau or of the API that the file never sets, such as `math` or `scene`.
    Global(Name),
    /// A function or a method of the API.
    ApiFunction(&'static Entry),
    /// A value of one of the API's types, such as `Entity`, `Hit` or `{ Entity }`.
    ApiType(&'static str),
    /// Some vector.
    Vector,
    /// Some function that is written in place, as an argument.
    Function,
    /// The `self` of a script's own functions.
    ScriptSelf,
    /// That `self`'s `props`, which holds the defaults and not the values in use.
    DefaultProps,
}

impl Known {
    /// Returns what is known of a value of this Luau type. An optional value is taken to be present.
    pub fn of_type(luau_type: &'static str) -> Self {
        let luau_type = luau_type.trim_end_matches('?');
        // The API's own types start with a capital, and `{ T }` is a list.
        let is_api_type = luau_type.trim_start_matches("{ ").starts_with(char::is_uppercase);
        if luau_type == "vector" {
            Self::Vector
        } else if is_api_type {
            Self::ApiType(luau_type)
        } else {
            Self::Nothing
        }
    }

    /// Returns what is known of this value's items, if it is a list that the API has handed out.
    pub fn item(&self) -> Self {
        if let Self::ApiType(luau_type) = self
            && let Some(item_type) = luau_type.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }"))
        {
            return Self::of_type(item_type);
        }
        Self::Nothing
    }

    pub fn is_global(&self, wanted: &str) -> bool {
        matches!(self, Self::Global(name) if name == wanted)
    }

    pub fn is_literal(&self) -> bool {
        matches!(self, Self::Literal(_))
    }

    pub fn literal(&self) -> Option<&Arc<Node>> {
        if let Self::Literal(node) = self { Some(node) } else { None }
    }

    /// Returns the text, if this is a literal string.
    pub fn literal_text(&self) -> Option<&Name> {
        self.literal()?.text().ok()
    }
}
