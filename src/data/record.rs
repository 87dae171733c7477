//! The macros `record!` and `choice!`, which declare the structs and enums that RON files and Lua tables can hold.
//!
//! A type is declared once. Its defaults, its [`Field`](super::Field) implementation, and its lines in the reference
//! and the Luau type definitions all come from that declaration.

/// Declares a struct of named fields, and implements `Default` and `Field` for it.
///
/// ```text
/// record! {
///     /// A lamp.
///     pub struct Lamp("a lamp" by color_only as "Color") {
///         color: Color = Color::WHITE,
///         /// How far it shines.
///         range: f32 = 10.0 => 0.0..,
///     }
/// }
/// ```
///
/// - `"a lamp"` is what messages call the struct.
/// - `by color_only as "Color"` is optional, and allows a short form. A value that is not a map is passed to that
///   function, which has the signature of `Field::read`. The literal is the Luau type of the short form.
/// - Each field is `name: Type = default`. A number may be followed by `=> range`, the values that it may take.
/// - The doc comments are for users: they are copied into the reference.
macro_rules! record {
    (
        $(#[doc = $struct_doc:literal])*
        $vis:vis struct $name:ident($noun:literal $(by $read_short_form:ident as $short_form_type:literal)?) {
            $(
                $(#[doc = $field_doc:literal])*
                $field:ident: $type:ty = $default:expr $(=> $range:expr)?,
            )*
        }
    ) => {
        $(#[doc = $struct_doc])*
        #[derive(Clone, Debug, PartialEq)]
        $vis struct $name {
            $(
                $(#[doc = $field_doc])*
                pub $field: $type,
            )*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// The names of the fields, in the order of declaration.
            pub const NAMES: &[&str] = &[$($crate::data::record!(@name_of $field),)*];

            /// Reads `entry` into the field of the same name. Returns false if there is no such field.
            pub fn read_entry(&mut self, entry: &$crate::data::Entry, reader: &mut $crate::data::Reader) -> bool {
                let key = entry.name();
                $(
                    if key == $crate::data::record!(@name_of $field) {
                        $crate::data::record!(@read reader, key, &mut self.$field, &entry.value $(, $range)?);
                        return true;
                    }
                )*
                false
            }

            /// Returns the value of the field called `name`, or `None` if there is no such field.
            #[allow(dead_code, reason = "few records are read field by field")]
            pub fn write_entry(&self, name: &str) -> Option<$crate::data::Value> {
                $(
                    if name == $crate::data::record!(@name_of $field) {
                        return Some($crate::data::Field::write(&self.$field));
                    }
                )*
                None
            }
        }

        impl $crate::data::Field for $name {
            fn read(
                &mut self,
                node: &$crate::data::Node,
                reader: &mut $crate::data::Reader,
            ) -> $crate::base::Result<()> {
                $(
                    // This test exists only in a record that has a short form. The short form is anything but a map.
                    if node.entries().is_err() {
                        return $read_short_form(self, node, reader);
                    }
                )?

                for entry in node.fields(Self::NAMES)? {
                    let is_known = self.read_entry(entry, reader);
                    if !is_known {
                        reader.report_unknown_field(entry, $noun, Self::NAMES.iter().copied());
                    }
                }
                Ok(())
            }

            fn write(&self) -> $crate::data::Value {
                let values = [$($crate::data::Field::write(&self.$field),)*];
                let entries = Self::NAMES.iter().zip(values).map(|(name, value)| $crate::data::Entry::new(name, value));
                $crate::data::Value::Map(entries.collect())
            }

            fn luau_type(records: &mut Vec<$crate::data::RecordInfo>) -> String {
                let defaults = Self::default();
                let fields = vec![$(
                    $crate::data::FieldInfo {
                        name: $crate::data::record!(@name_of $field),
                        summary: concat!($($field_doc,)* "").trim(),
                        luau_type: <$type as $crate::data::Field>::luau_type(records),
                        default: $crate::data::Field::write(&defaults.$field),
                    },
                )*];

                let name = stringify!($name);
                let is_listed = records.iter().any(|record| record.name == name);
                if !is_listed {
                    let summary = concat!($($struct_doc,)* "").trim();
                    records.push($crate::data::RecordInfo { name, summary, fields });
                }

                concat!(stringify!($name) $(, " | ", $short_form_type)?).into()
            }
        }
    };

    // Internal: a field's name as a constant string.
    (@name_of $field:ident) => {
        const { $crate::data::FieldInfo::name_of(stringify!($field)) }
    };

    // Internal: reads one field, without or with a range.
    (@read $reader:ident, $key:ident, $field:expr, $node:expr) => {
        $reader.read($key, $field, $node)
    };
    (@read $reader:ident, $key:ident, $field:expr, $node:expr, $range:expr) => {
        $reader.read_in_range($key, $field, $node, $range)
    };
}

/// Declares an enum whose variants are written as text, and implements `Field` for it. The first is the default.
///
/// ```text
/// choice! {
///     pub enum Side {
///         Left = "left",
///         Right = "right",
///     }
/// }
/// ```
macro_rules! choice {
    (
        $(#[doc = $enum_doc:literal])*
        $vis:vis enum $name:ident {
            $first:ident = $first_text:literal,
            $($variant:ident = $text:literal,)*
        }
    ) => {
        $(#[doc = $enum_doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            #[default]
            $first,
            $($variant,)*
        }

        impl $name {
            /// Every variant, in the order of declaration.
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant,)*];
            /// How each variant is written, in the same order as `ALL`.
            pub const NAMES: &[&str] = &[$first_text, $($text,)*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                let index = Self::NAMES.iter().position(|known| *known == name)?;
                Some(Self::ALL[index])
            }
        }

        impl $crate::data::Field for $name {
            fn read(&mut self, node: &$crate::data::Node, _: &mut $crate::data::Reader) -> $crate::base::Result<()> {
                let name = node.text()?;
                let Some(variant) = Self::from_name(name) else {
                    let help = $crate::base::advice(name, Self::NAMES);
                    return Err(node.error(format!("unknown choice {name:?}")).help(help));
                };
                *self = variant;
                Ok(())
            }

            fn write(&self) -> $crate::data::Value {
                $crate::data::Value::Text(self.name().into())
            }

            fn luau_type(_: &mut Vec<$crate::data::RecordInfo>) -> String {
                let quoted_names: Vec<String> = Self::NAMES.iter().map(|name| format!("{name:?}")).collect();
                quoted_names.join(" | ")
            }
        }
    };
}

pub(crate) use {choice, record};
