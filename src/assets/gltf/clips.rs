//! Imports a file's animations as [`Clip`]s.
//!
//! In glTF, an animation is a list of *channels*. Each names a property of one node, and a *sampler* that holds the
//! keyframes: their times as its `input`, and their values as its `output`.

use glam::Vec4;
use gltf::json::Index;
use gltf::json::accessor::Accessor;
use gltf::json::animation::{self, Animation};

use super::{Importer, check_index, check_limit, damaged, look_up, require_valid};
use crate::assets::model::{Channel, Clip, Interpolation, Property, unit_rotation};
use crate::base::{Bounded, Result, limits};

const MAX_CLIPS: usize = limits::MODEL_NODES;
/// Every node may animate its translation, rotation, scale and morph weights.
const MAX_CHANNELS_PER_CLIP: usize = limits::MODEL_NODES * 4;

/// The memory of one keyframe value, in `f32`s.
const FLOATS_PER_VALUE: usize = 4;
/// The memory of a [`Channel`] without its keyframes, in `f32`s.
const FLOATS_PER_CHANNEL: usize = 16;

impl Importer<'_, '_> {
    pub(super) fn import_clips(&mut self) -> Result<()> {
        check_limit(self.root.animations.len(), MAX_CLIPS, "clips")?;

        for (index, animation) in self.root.animations.iter().enumerate() {
            check_limit(animation.channels.len(), MAX_CHANNELS_PER_CLIP, "channels in a clip")?;

            let name = match &animation.name {
                Some(name) if !name.is_empty() => name.into(),
                _ => index.to_string().into(),
            };
            let mut clip = Clip { name, duration: 0.0, channels: Vec::new() };
            for channel in &animation.channels {
                self.import_channel(&mut clip, animation, channel)?;
            }
            self.model.clips.push(clip);
        }
        Ok(())
    }

    /// Adds one of the file's channels to `clip`. A channel of morph weights becomes one [`Channel`] for each weight.
    fn import_channel(&mut self, clip: &mut Clip, animation: &Animation, channel: &animation::Channel) -> Result<()> {
        let sampler = look_up(&animation.samplers, channel.sampler, "animation sampler")?;
        check_index(&self.root.nodes, channel.target.node, "node")?;
        let node = channel.target.node.value();

        let times = self.read_scalars(sampler.input)?;
        if times.is_empty() || !times.is_sorted() {
            return Err(damaged(format!("the times of the clip {:?} do not rise", clip.name)));
        }
        clip.duration = clip.duration.at_least(times[times.len() - 1]);

        let interpolation = interpolation_of(sampler)?;
        let properties = self.animated_properties(&channel.target)?;
        let Some(&first_property) = properties.first() else {
            // The channel animates the morph weights of a node that has none.
            return Ok(());
        };

        let all_values = self.read_keyframe_values(sampler.output, first_property)?;
        let values_per_property = times.len() * interpolation.values_per_keyframe();
        if all_values.len() != values_per_property * properties.len() {
            return Err(damaged(format!("the clip {:?} has unequal numbers of times and values", clip.name)));
        }

        // The memory of the first channel was reserved when its accessors were read.
        let extra_channels = properties.len() as u64 - 1;
        let floats_per_extra_channel = values_per_property * FLOATS_PER_VALUE + FLOATS_PER_CHANNEL;
        self.reserve_floats(extra_channels * floats_per_extra_channel as u64)?;

        // The file interleaves the values: one for each property, then the next for each, and so on.
        for (offset, &property) in properties.iter().enumerate() {
            let mut values: Vec<Vec4> = all_values[offset..].iter().step_by(properties.len()).copied().collect();
            if property == Property::Rotation && interpolation == Interpolation::Linear {
                // Spherical interpolation needs unit quaternions.
                for value in &mut values {
                    *value = unit_rotation(*value).into();
                }
            }
            clip.channels.push(Channel { node, property, interpolation, times: times.clone(), values });
        }
        Ok(())
    }

    /// Returns what a channel animates: one part of a node's transform, or each of its morph weights.
    fn animated_properties(&self, target: &animation::Target) -> Result<Vec<Property>> {
        let properties = match require_valid(target.path, "animated property")? {
            animation::Property::Translation => vec![Property::Translation],
            animation::Property::Rotation => vec![Property::Rotation],
            animation::Property::Scale => vec![Property::Scale],
            animation::Property::MorphTargetWeights => match self.weight_ranges.get(&target.node.value()) {
                Some(weights) => weights.clone().map(Property::Weight).collect(),
                None => Vec::new(),
            },
        };
        Ok(properties)
    }

    /// Reads the keyframe values for a kind of property, each widened to four components.
    fn read_keyframe_values(&mut self, accessor: Index<Accessor>, property: Property) -> Result<Vec<Vec4>> {
        match property {
            Property::Weight(_) => {
                let weights = self.read_scalars(accessor)?;
                Ok(weights.into_iter().map(Vec4::splat).collect())
            }
            Property::Translation | Property::Rotation | Property::Scale => {
                let vectors = self.read_accessor::<4>(accessor)?;
                Ok(vectors.into_iter().map(Vec4::from).collect())
            }
        }
    }
}

fn interpolation_of(sampler: &animation::Sampler) -> Result<Interpolation> {
    match require_valid(sampler.interpolation, "interpolation")? {
        animation::Interpolation::Step => Ok(Interpolation::Step),
        animation::Interpolation::Linear => Ok(Interpolation::Linear),
        animation::Interpolation::CubicSpline => Ok(Interpolation::Cubic),
    }
}
