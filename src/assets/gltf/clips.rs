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
        let property = match known(channel.target.path, "animated property")? {
            animation::Property::Translation => Property::Translation,
            animation::Property::Rotation => Property::Rotation,
            animation::Property::Scale => Property::Scale,
            animation::Property::MorphTargetWeights => {
                self.lacks("morph targets");
                return Ok(());
            }
        };
        let (curve, values_per_key) = match known(sampler.interpolation, "interpolation")? {
            Interpolation::Step => (Curve::Step, 1),
            Interpolation::Linear => (Curve::Linear, 1),
            Interpolation::CubicSpline => (Curve::Cubic, 3),
        };
        let mut values: Vec<Vec4> = self.read::<4>(sampler.output)?.into_iter().map(Vec4::from).collect();
        if values.len() != times.len() * values_per_key {
            return Err(damaged(format!("the clip {:?} has unequal numbers of times and values", clip.name)));
        }
        if (property, curve) == (Property::Rotation, Curve::Linear) {
            values.iter_mut().for_each(|value| *value = unit_rotation(*value).into());
        }
        clip.channels.push(Channel { node: channel.target.node.value(), property, curve, times, values });
        Ok(())
    }
}
