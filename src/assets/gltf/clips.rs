use glam::Vec4;
use gltf::json::animation::{self, Animation, Interpolation};

use super::{Import, damaged, item, known, within};
use crate::assets::Clip;
use crate::assets::pose::{Channel, Curve, Property, unit_rotation};
use crate::base::{Result, limits};

impl Import<'_, '_> {
    pub(super) fn clips(&mut self) -> Result<()> {
        within(self.root.animations.len(), limits::MODEL_NODES, "clips")?;
        for (index, animation) in self.root.animations.iter().enumerate() {
            let name = animation.name.clone().filter(|name| !name.is_empty()).unwrap_or_else(|| index.to_string());
            let mut clip = Clip { name: name.into(), duration: 0.0, channels: Vec::new() };
            within(animation.channels.len(), limits::MODEL_NODES * 4, "channels in a clip")?;
            for channel in &animation.channels {
                self.add_channel(&mut clip, animation, channel)?;
            }
            self.model.clips.push(clip);
        }
        Ok(())
    }

    fn add_channel(&mut self, clip: &mut Clip, animation: &Animation, channel: &animation::Channel) -> Result<()> {
        let sampler = item(&animation.samplers, channel.sampler, "animation sampler")?;
        item(&self.root.nodes, channel.target.node, "node")?;
        let times = self.read::<1>(sampler.input)?.into_flattened();
        let last = times.last().filter(|_| times.is_sorted());
        let last = last.ok_or_else(|| damaged(format!("the times of the clip {:?} do not rise", clip.name)))?;
        clip.duration = clip.duration.max(*last);
        let (curve, values_per_key) = match known(sampler.interpolation, "interpolation")? {
            Interpolation::Step => (Curve::Step, 1),
            Interpolation::Linear => (Curve::Linear, 1),
            Interpolation::CubicSpline => (Curve::Cubic, 3),
        };
        let node = channel.target.node.value();
        let properties = match known(channel.target.path, "animated property")? {
            animation::Property::Translation => vec![Property::Translation],
            animation::Property::Rotation => vec![Property::Rotation],
            animation::Property::Scale => vec![Property::Scale],
            animation::Property::MorphTargetWeights => {
                self.weights.get(&node).cloned().unwrap_or_default().map(Property::Weight).collect()
            }
        };
        let values: Vec<Vec4> = match properties.first() {
            None => return Ok(()),
            Some(Property::Weight(_)) => {
                self.read::<1>(sampler.output)?.into_iter().map(|[it]| Vec4::splat(it)).collect()
            }
            Some(_) => self.read::<4>(sampler.output)?.into_iter().map(Vec4::from).collect(),
        };
        if values.len() != times.len() * values_per_key * properties.len() {
            return Err(damaged(format!("the clip {:?} has unequal numbers of times and values", clip.name)));
        }
        // Weights come interleaved, and each gets a channel of its own.
        self.spend((properties.len() as u64 - 1) * (times.len() * values_per_key * 4 + 16) as u64)?;
        for (offset, &property) in properties.iter().enumerate() {
            let is_turn = (property, curve) == (Property::Rotation, Curve::Linear);
            let own = values[offset..].iter().step_by(properties.len());
            let values = own.map(|&value| if is_turn { unit_rotation(value).into() } else { value }).collect();
            clip.channels.push(Channel { node, property, curve, times: times.clone(), values });
        }
        Ok(())
    }
}
