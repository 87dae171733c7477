//! Macros that declare a set of fields once. From that come its defaults, its reader for RON and Lua, its writer, and
//! its lines in the reference and the type definitions.

/// A struct of named fields: `name: Type = default`, with `=> range` after a number that has one.
/// The literal says what it is in messages. `by function as "Luau type"` adds a short form, such as a bare colour.
macro_rules! record {
    (
        $(#[doc = $about:literal])*
        $vis:vis struct $name:ident($what:literal $(by $short:ident as $short_type:literal)?) {
            $($(#[doc = $doc:literal])* $field:ident: $type:ty = $default:expr $(=> $range:expr)?,)*
        }
    ) => {
        $(#[doc = $about])*
        #[derive(Clone, Debug, PartialEq)]
        $vis struct $name {
            $($(#[doc = $doc])* pub $field: $type,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }

        impl $name {
            /// Reads one entry, or returns false if no field has its name.
            pub fn read_entry(&mut self, entry: &$crate::data::Entry, reader: &mut $crate::data::Reader) -> bool {
                let key = entry.name();
                $(if key == const { $crate::data::FieldInfo::name_of(stringify!($field)) } {
                    $crate::data::record!(@read reader, key, &mut self.$field, &entry.value $(, $range)?);
                    return true;
                })*
                false
            }

            /// One field's value, or None if no field has this name.
            #[allow(dead_code, reason = "few records are read field by field")]
            pub fn write_entry(&self, name: &str) -> Option<$crate::data::Value> {
                $(if name == const { $crate::data::FieldInfo::name_of(stringify!($field)) } {
                    return Some($crate::data::Field::write(&self.$field));
                })*
                None
            }

            pub const NAMES: &[&str] = &[$($crate::data::FieldInfo::name_of(stringify!($field)),)*];
        }

        impl $crate::data::Field for $name {
            fn read(&mut self, node: &$crate::data::Node, reader: &mut $crate::data::Reader) -> $crate::base::Result<()> {
                $(if node.entries().is_err() {
                    return $short(self, node, reader);
                })?
                for entry in node.fields(Self::NAMES)? {
                    if !self.read_entry(entry, reader) {
                        reader.unknown(entry, $what, Self::NAMES.iter().copied());
                    }
                }
                Ok(())
            }

            fn write(&self) -> $crate::data::Value {
                let values = [$($crate::data::Field::write(&self.$field),)*];
                let entries = Self::NAMES.iter().zip(values).map(|(name, value)| $crate::data::Entry::new(name, value));
                $crate::data::Value::Map(entries.collect())
            }

            fn luau(records: &mut Vec<$crate::data::RecordInfo>) -> String {
                let defaults = Self::default();
                let fields = vec![$($crate::data::FieldInfo {
                    name: $crate::data::FieldInfo::name_of(stringify!($field)),
                    summary: concat!($($doc,)* "").trim(),
                    luau: <$type as $crate::data::Field>::luau(records),
                    default: $crate::data::Field::write(&defaults.$field),
                },)*];
                let summary = concat!($($about,)* "").trim();
                if records.iter().all(|known| known.name != stringify!($name)) {
                    records.push($crate::data::RecordInfo { name: stringify!($name), summary, fields });
                }
                concat!(stringify!($name) $(, " | ", $short_type)?).into()
            }
        }
    };
    (@read $reader:ident, $key:ident, $field:expr, $node:expr) => { $reader.read($key, $field, $node) };
    (@read $reader:ident, $key:ident, $field:expr, $node:expr, $range:expr) => { $reader.read_within($key, $field, $node, $range) };
}

/// An enum that is written as one of a few names. The first is the default.
macro_rules! choice {
    ($(#[doc = $about:literal])* $vis:vis enum $name:ident { $first:ident = $first_text:literal, $($variant:ident = $text:literal,)* }) => {
        $(#[doc = $about])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        $vis enum $name {
            #[default]
            $first,
            $($variant,)*
        }

        impl $name {
            pub const ALL: &[Self] = &[Self::$first, $(Self::$variant,)*];
            pub const NAMES: &[&str] = &[$first_text, $($text,)*];

            pub fn name(self) -> &'static str {
                Self::NAMES[self as usize]
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::NAMES.iter().position(|known| *known == name).map(|index| Self::ALL[index])
            }
        }

        impl $crate::data::Field for $name {
            fn read(&mut self, node: &$crate::data::Node, _: &mut $crate::data::Reader) -> $crate::base::Result<()> {
                let name = node.text()?;
                let unknown = || node.error(format!("unknown choice {name:?}")).help($crate::base::advice(name, Self::NAMES));
                *self = Self::from_name(name).ok_or_else(unknown)?;
                Ok(())
            }

            fn write(&self) -> $crate::data::Value {
                $crate::data::Value::Text(self.name().into())
            }

            fn luau(_: &mut Vec<$crate::data::RecordInfo>) -> String {
                Self::NAMES.iter().map(|name| format!("{name:?}")).collect::<Vec<_>>().join(" | ")
            }
        }
    };
}

pub(crate) use {choice, record};
