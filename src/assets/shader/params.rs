//! Fills a shader's `struct Params` from a material's `params`.
//!
//! The layout of the struct is read from the parsed shader. Offsets and sizes here are in *words* of four bytes, since
//! every member is made of 32-bit numbers.

use std::ops::Range;

use naga::{Expression, Handle, Literal, Module, Scalar, Type, TypeInner, VectorSize};

use super::cost::size_of_type;
use super::validation::CombinedSource;
use crate::base::{Color, Diagnostic, Name, Result, advice, limits};
use crate::data::{Entry, Node, Value, read_as};

const BYTES_PER_WORD: usize = 4;

/// The content of a `struct Params` as the GPU reads it, padded with zeros to the largest size allowed.
pub type PackedParams = [u32; limits::SHADER_PARAMS / BYTES_PER_WORD];

/// The result of laying out a material's params.
pub struct Packing {
    /// These are always usable: an entry that does not fit is skipped, and its member keeps its default.
    pub params: PackedParams,
    /// The error of the first entry that was skipped.
    pub first_problem: Option<Diagnostic>,
}

/// The layout and the defaults of one shader's `struct Params`. It has no members if there is no such struct.
pub(super) struct Params {
    members: Vec<Member>,
    /// The value of the shader's `const defaults`, or zeros if it has none.
    defaults: PackedParams,
}

impl Params {
    pub fn from_module(module: &Module, combined: &CombinedSource) -> Result<Self> {
        let Some((params_type, _)) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Params")) else {
            return Ok(Self { members: Vec::new(), defaults: [0; _] });
        };

        let members = read_members(module, params_type, combined)?;
        let defaults = read_defaults(module, params_type, &members);
        Ok(Self { members, defaults })
    }

    /// Returns the defaults with `entries` written over them. `shader_path` is for error messages.
    pub fn pack(&self, entries: &[Entry], shader_path: &str) -> Packing {
        let mut packed = self.defaults;
        let mut first_problem = None;

        for entry in entries {
            let name = entry.name();
            let Some(member) = self.members.iter().find(|member| member.name == name) else {
                if first_problem.is_none() {
                    first_problem = Some(self.unknown_param(entry, shader_path));
                }
                continue;
            };

            if let Err(mut problem) = member.write(&entry.value, &mut packed)
                && first_problem.is_none()
            {
                problem.message = format!("the param `{name}` of {shader_path}: {}", problem.message);
                first_problem = Some(problem);
            }
        }
        Packing { params: packed, first_problem }
    }

    fn unknown_param(&self, entry: &Entry, shader_path: &str) -> Diagnostic {
        let name = entry.name();
        let known_names = self.members.iter().map(|member| &member.name);
        let problem = entry.key.error(format!("there is no param `{name}` in the `Params` of {shader_path}"));
        problem.help(advice(name, known_names))
    }
}

/// One member of a `struct Params`.
struct Member {
    name: Name,
    /// Where it starts in the struct, in words.
    offset: usize,
    ty: MemberType,
}

impl Member {
    /// Returns the words of a [`PackedParams`] that hold this member.
    fn word_range(&self) -> Range<usize> {
        self.offset..self.offset + self.ty.word_count()
    }

    /// Writes the value of `node` into this member's words. On an error, `packed` is unchanged.
    fn write(&self, node: &Node, packed: &mut PackedParams) -> Result<()> {
        let words = &mut packed[self.word_range()];
        match self.ty {
            MemberType::F32 => words[0] = read_f32(node)?.to_bits(),
            MemberType::I32 => words[0] = read_i32(node)?.cast_unsigned(),
            MemberType::U32 => words[0] = read_u32(node)?,
            MemberType::Vec2 => words.copy_from_slice(&read_vec2(node)?.map(f32::to_bits)),
            MemberType::Vec3 => words.copy_from_slice(&read_vec3(node)?.map(f32::to_bits)),
            MemberType::Vec4 => words.copy_from_slice(&read_vec4(node)?.map(f32::to_bits)),
        }
        Ok(())
    }
}

/// The types that a member may have. The vectors are of `f32`.
#[derive(Clone, Copy)]
enum MemberType {
    F32,
    I32,
    U32,
    Vec2,
    Vec3,
    Vec4,
}

impl MemberType {
    fn from_naga(ty: &TypeInner) -> Option<Self> {
        match *ty {
            TypeInner::Scalar(Scalar::F32) => Some(Self::F32),
            TypeInner::Scalar(Scalar::I32) => Some(Self::I32),
            TypeInner::Scalar(Scalar::U32) => Some(Self::U32),
            TypeInner::Vector { size: VectorSize::Bi, scalar: Scalar::F32 } => Some(Self::Vec2),
            TypeInner::Vector { size: VectorSize::Tri, scalar: Scalar::F32 } => Some(Self::Vec3),
            TypeInner::Vector { size: VectorSize::Quad, scalar: Scalar::F32 } => Some(Self::Vec4),
            _ => None,
        }
    }

    fn word_count(self) -> usize {
        match self {
            Self::F32 | Self::I32 | Self::U32 => 1,
            Self::Vec2 => 2,
            Self::Vec3 => 3,
            Self::Vec4 => 4,
        }
    }
}

// A uniform cannot hold a `bool`, so each kind of number also takes `true` as 1 and `false` as 0.

fn read_f32(node: &Node) -> Result<f32> {
    match node.value {
        Value::Bool(flag) => Ok(f32::from(flag)),
        _ => node.float(),
    }
}

fn read_i32(node: &Node) -> Result<i32> {
    match node.value {
        Value::Bool(flag) => Ok(i32::from(flag)),
        _ => Ok(read_as(node)?),
    }
}

fn read_u32(node: &Node) -> Result<u32> {
    match node.value {
        Value::Bool(flag) => Ok(u32::from(flag)),
        _ => Ok(read_as(node)?),
    }
}

/// Reads two numbers, or the x and y of any vector.
fn read_vec2(node: &Node) -> Result<[f32; 2]> {
    let Value::Vector(vector) = &node.value else {
        return node.floats();
    };

    let xy = vector.truncate().as_vec2();
    if !xy.is_finite() {
        return Err(node.too_large_for_f32());
    }
    Ok(xy.to_array())
}

/// Reads three numbers, or a colour written as text, which becomes linear RGB.
fn read_vec3(node: &Node) -> Result<[f32; 3]> {
    match &node.value {
        Value::Text(_) => {
            let color: Color = read_as(node)?;
            Ok(color.linear().truncate().to_array())
        }
        _ => node.floats(),
    }
}

/// Reads four numbers, three with 1 as the fourth, or a colour written as text, which becomes linear RGBA.
fn read_vec4(node: &Node) -> Result<[f32; 4]> {
    match &node.value {
        Value::Text(_) => {
            let color: Color = read_as(node)?;
            Ok(color.linear().to_array())
        }
        Value::List(items) if items.len() != 3 => node.floats(),
        _ => Ok(node.vector()?.extend(1.0).to_array()),
    }
}

/// Returns the members of the type called `Params`, or none if it is not a struct.
fn read_members(module: &Module, params_type: Handle<Type>, combined: &CombinedSource) -> Result<Vec<Member>> {
    let TypeInner::Struct { members: declared_members, span: size_in_bytes } = &module.types[params_type].inner else {
        return Ok(Vec::new());
    };

    let declaration = module.types.get_span(params_type);
    if *size_in_bytes as usize > limits::SHADER_PARAMS {
        let message = format!("`Params` is past the limit of {} bytes", limits::SHADER_PARAMS);
        return Err(combined.error(declaration, message));
    }

    let mut members = Vec::new();
    for member in declared_members {
        let name = Name::from(member.name.as_deref().unwrap_or_default());
        let Some(ty) = MemberType::from_naga(&module.types[member.ty].inner) else {
            let message = format!("the param `{name}` has a type that a material cannot fill");
            return Err(combined.error(declaration, message).help("use f32, i32, u32, vec2f, vec3f or vec4f"));
        };
        members.push(Member { name, offset: member.offset as usize / BYTES_PER_WORD, ty });
    }
    Ok(members)
}

/// Returns the value of the shader's `const defaults: Params`, or zeros if it has no such constant.
fn read_defaults(module: &Module, params_type: Handle<Type>, members: &[Member]) -> PackedParams {
    let mut packed: PackedParams = [0; _];

    let mut constants = module.constants.iter().map(|(_, constant)| constant);
    let defaults =
        constants.find(|constant| constant.ty == params_type && constant.name.as_deref() == Some("defaults"));
    if let Some(defaults) = defaults {
        // The constant's words come one after another, but the struct may have padding between its members.
        let word_indices = members.iter().flat_map(Member::word_range);
        for (index, word) in word_indices.zip(constant_words(module, defaults.init)) {
            packed[index] = word;
        }
    }
    packed
}

/// Returns the numbers of a constant expression as words, in order and with no padding.
fn constant_words(module: &Module, expression: Handle<Expression>) -> Vec<u32> {
    match &module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![number.to_bits()],
        Expression::Literal(Literal::I32(number)) => vec![number.cast_unsigned()],
        Expression::Literal(Literal::U32(number)) => vec![*number],
        Expression::Constant(constant) => constant_words(module, module.constants[*constant].init),
        Expression::Splat { size, value } => constant_words(module, *value).repeat(*size as usize),
        Expression::Compose { components, .. } => {
            components.iter().flat_map(|component| constant_words(module, *component)).collect()
        }
        Expression::ZeroValue(ty) => vec![0; size_of_type(module, *ty) / BYTES_PER_WORD],
        _ => vec![0],
    }
}
