//! When to set a window's surface up again. The surface itself is behind a trait, so that this is tested without one.

/// Why a surface gave no image.
#[derive(Clone, Copy, Debug)]
pub enum Refusal {
    /// It timed out, or the window is hidden.
    Busy,
    Outdated,
    Lost,
}

pub trait Surface {
    type Image;

    fn configure(&mut self, size: [u32; 2]);
    /// Replaces a surface that was lost.
    fn recreate(&mut self);
    /// An image, and whether it still suits the window.
    fn acquire(&mut self) -> Result<(Self::Image, bool), Refusal>;
}

pub struct Swapchain<S> {
    pub surface: S,
    configured: Option<[u32; 2]>,
}

impl<S: Surface> Swapchain<S> {
    pub fn new(surface: S) -> Self {
        Self { surface, configured: None }
    }

    /// The image to draw into. None means: skip this frame, and ask again for the next.
    pub fn next(&mut self, size: [u32; 2]) -> Option<S::Image> {
        if size.contains(&0) {
            return None;
        }
        for _ in 0..2 {
            if self.configured.take() != Some(size) {
                self.surface.configure(size);
            }
            match self.surface.acquire() {
                Ok((image, suits)) => {
                    self.configured = suits.then_some(size);
                    return Some(image);
                }
                Err(Refusal::Busy) => {
                    self.configured = Some(size);
                    return None;
                }
                Err(Refusal::Outdated) => {}
                Err(Refusal::Lost) => self.surface.recreate(),
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Stays outdated until it is configured, and lost until it is replaced, as a driver's does.
    #[derive(Default)]
    struct Fake {
        size: Option<[u32; 2]>,
        fault: Option<Refusal>,
        configurations: u32,
    }

    impl Surface for Fake {
        type Image = [u32; 2];

        fn configure(&mut self, size: [u32; 2]) {
            assert!(!size.contains(&0), "a driver refuses an empty surface");
            self.fault.take_if(|fault| matches!(fault, Refusal::Outdated));
            self.size = Some(size);
            self.configurations += 1;
        }

        fn recreate(&mut self) {
            (self.size, self.fault) = (None, None);
        }

        fn acquire(&mut self) -> Result<([u32; 2], bool), Refusal> {
            let fault = self.fault.take_if(|fault| matches!(fault, Refusal::Busy)).or(self.fault);
            fault.map_or_else(|| Ok((self.size.expect("a new surface must be configured"), true)), Err)
        }
    }

    #[test]
    fn w1_a_window_of_zero_size_draws_nothing_and_recovers() {
        let mut chain = Swapchain::new(Fake::default());
        let drawn = [[8, 6], [8, 6], [0, 0], [8, 0], [4, 3]].map(|size| chain.next(size));
        assert_eq!(drawn, [Some([8, 6]), Some([8, 6]), None, None, Some([4, 3])]);
        assert_eq!(chain.surface.configurations, 2);
    }

    #[test]
    fn w1_an_outdated_lost_or_timed_out_surface_recovers() {
        for (fault, draws_at_once) in [(Refusal::Outdated, true), (Refusal::Lost, true), (Refusal::Busy, false)] {
            let mut chain = Swapchain::new(Fake::default());
            chain.next([8, 6]);
            chain.surface.fault = Some(fault);
            assert_eq!(chain.next([8, 6]).is_some(), draws_at_once, "{fault:?}");
            assert_eq!(chain.next([8, 6]), Some([8, 6]), "{fault:?}");
        }
    }
}
