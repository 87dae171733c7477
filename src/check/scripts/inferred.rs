//! What the checker can infer about a value without running the script. Visiting an expression gives an [`Inferred`].

use std::sync::Arc;

use crate::base::Name;
use crate::data::Node;
use crate::script::api::Entry;

/// What is certain about a value.
#[derive(Clone, Default)]
pub enum Inferred {
    /// It could be anything.
    #[default]
    Unknown,
    /// A literal. A table counts as one even if some of its values are computed: each of those is stored as a
    /// placeholder. See `tables::is_placeholder`.
    Literal(Arc<Node>),
    /// A global of Luau or of the API that the file never sets, such as `math` or `scene`.
    Global(Name),
    /// A function or a method of the API.
    ApiFunction(&'static Entry),
    /// A value of one of the API's types, such as `Entity`, `Hit` or `{ Entity }`.
    ApiType(&'static str),
    /// A vector, whose components are not known.
    Vector,
    /// An anonymous function that is written directly as an argument.
    Function,
    /// The `self` of a script's own functions.
    ScriptSelf,
    /// A script's `self.props`. It holds the declared defaults, and not the values that the scene has set.
    DefaultProps,
}

impl Inferred {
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
            Self::Unknown
        }
    }

    /// Returns what is known of this value's items, if it is a list that the API has handed out.
    pub fn item(&self) -> Self {
        if let Self::ApiType(luau_type) = self
            && let Some(item_type) = luau_type.strip_prefix("{ ").and_then(|rest| rest.strip_suffix(" }"))
        {
            return Self::of_type(item_type);
        }
        Self::Unknown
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
