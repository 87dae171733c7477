//! Fills a shader's `struct Params` from a material's `params`.

use naga::{Expression, Handle, Literal, Module, ScalarKind, TypeInner};

use super::GameText;
use crate::base::{Color, Diagnostic, Name, Result, advice, limits};
use crate::data::{Entry, Node, Value, read_as};

/// The struct as the GPU reads it.
pub type PackedParams = [u32; limits::SHADER_PARAMS / 4];

pub(super) struct Params {
    members: Vec<Member>,
    defaults: PackedParams,
}

struct Member {
    name: Name,
    /// In words of four bytes, as is `width`.
    offset: usize,
    width: usize,
    kind: ScalarKind,
}

impl Params {
    pub fn of(module: &Module, game: &GameText) -> Result<Self> {
        let mut params = Self { members: Vec::new(), defaults: [0; _] };
        let Some((handle, ty)) = module.types.iter().find(|(_, ty)| ty.name.as_deref() == Some("Params")) else {
            return Ok(params);
        };
        let TypeInner::Struct { members, span: bytes } = &ty.inner else { return Ok(params) };
        let error = |message: String| game.error(module.types.get_span(handle), message);
        if *bytes as usize > limits::SHADER_PARAMS {
            return Err(error(format!("`Params` is past the limit of {} bytes", limits::SHADER_PARAMS)));
        }
        for member in members {
            let name = Name::from(member.name.as_deref().unwrap_or_default());
            let (width, kind) = match module.types[member.ty].inner {
                TypeInner::Scalar(scalar) if scalar.width == 4 => (1, scalar.kind),
                TypeInner::Vector { size, scalar: naga::Scalar::F32 } => (size as usize, ScalarKind::Float),
                _ => {
                    let problem = error(format!("the param `{name}` has a type that a material cannot fill"));
                    return Err(problem.help("use f32, i32, u32, vec2f, vec3f or vec4f"));
                }
            };
            params.members.push(Member { name, offset: member.offset as usize / 4, width, kind });
        }
        let mut constants = module.constants.iter().map(|(_, constant)| constant);
        if let Some(defaults) = constants.find(|it| it.ty == handle && it.name.as_deref() == Some("defaults")) {
            let slots = params.members.iter().flat_map(|member| member.offset..member.offset + member.width);
            slots.zip(flatten(module, defaults.init)).for_each(|(slot, word)| params.defaults[slot] = word);
        }
        Ok(params)
    }

    pub fn pack(&self, entries: &[Entry], path: &str) -> (PackedParams, Result<()>) {
        let (mut packed, mut outcome) = (self.defaults, Ok(()));
        for entry in entries {
            let name = entry.name();
            match self.members.iter().find(|member| member.name == name).map(|it| (it, it.words(&entry.value))) {
                Some((member, Ok(words))) => {
                    packed[member.offset..][..member.width].copy_from_slice(&words[..member.width])
                }
                _ if outcome.is_err() => {}
                Some((_, Err(mut problem))) => {
                    problem.message = format!("the param `{name}` of {path}: {}", problem.message);
                    outcome = Err(problem);
                }
                None => {
                    let problem = entry.key.error(format!("there is no param `{name}` in the `Params` of {path}"));
                    outcome = Err(problem.help(advice(name, self.members.iter().map(|member| &member.name))));
                }
            }
        }
        (packed, outcome)
    }
}

impl Member {
    fn words(&self, node: &Node) -> Result<[u32; 4]> {
        let one = |word| [word, 0, 0, 0];
        let floats = match (self.width, &node.value, self.kind) {
            (1, Value::Bool(flag), ScalarKind::Float) => [f32::from(*flag); 4],
            (1, Value::Bool(flag), _) => return Ok(one(u32::from(*flag))),
            (1, _, ScalarKind::Uint) => return Ok(one(read_as::<u32>(node)?)),
            (1, _, ScalarKind::Sint) => return Ok(one(read_as::<i32>(node)?.cast_unsigned())),
            (1, ..) => [node.float()?; 4],
            (2, Value::Vector(vector), _) => vector.as_vec3().extend(0.0).to_array(),
            (2, ..) => node.floats().map(|[x, y]| [x, y, 0.0, 0.0])?,
            (_, Value::Text(_), _) => read_as::<Color>(node).map_err(Diagnostic::from)?.linear().to_array(),
            (4, Value::List(items), _) if items.len() != 3 => node.floats()?,
            _ => node.vector()?.extend(1.0).to_array(),
        };
        Ok(floats.map(f32::to_bits))
    }
}

/// The words of a constant, in order.
fn flatten(module: &Module, expression: Handle<Expression>) -> Vec<u32> {
    match &module.global_expressions[expression] {
        Expression::Literal(Literal::F32(number)) => vec![number.to_bits()],
        Expression::Literal(Literal::I32(number)) => vec![number.cast_unsigned()],
        Expression::Literal(Literal::U32(number)) => vec![*number],
        Expression::Constant(constant) => flatten(module, module.constants[*constant].init),
        Expression::Splat { size, value } => flatten(module, *value).repeat(*size as usize),
        Expression::Compose { components, .. } => components.iter().flat_map(|part| flatten(module, *part)).collect(),
        Expression::ZeroValue(ty) => vec![0; module.types[*ty].inner.size(module.to_ctx()) as usize / 4],
        _ => vec![0],
    }
}
