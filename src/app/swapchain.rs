//! Gets the image for each frame from a window's surface, and configures or replaces the surface when it must.
//!
//! The surface is behind a trait, so that this is tested without a GPU. `Display` is the real one.

/// How often one frame asks for an image: once, and once more after repairing the surface.
const ACQUIRE_ATTEMPTS: usize = 2;

/// An image that a surface gave.
pub enum Acquired<Image> {
    Optimal(Image),
    /// The image can be used, but the surface no longer matches the window and should be configured again.
    Suboptimal(Image),
}

/// Why a surface gave no image.
#[derive(Clone, Copy, Debug)]
pub enum AcquireError {
    /// It timed out, or the window is hidden.
    Busy,
    /// It must be configured again.
    Outdated,
    /// It must be replaced.
    Lost,
}

/// The part of a window that a GPU draws into.
pub trait Surface {
    type Image;

    /// Sets the size of its images in pixels. Neither side is zero.
    fn configure(&mut self, size: [u32; 2]);

    /// Replaces a surface that was lost. The new one is not configured.
    fn recreate(&mut self);

    /// Returns the next image to draw into.
    fn acquire(&mut self) -> Result<Acquired<Self::Image>, AcquireError>;
}

/// A surface that is kept configured for its window's size.
pub struct Swapchain<S> {
    pub surface: S,
    /// This is `None` when the surface must be configured before its next image.
    configured_size: Option<[u32; 2]>,
}

impl<S: Surface> Swapchain<S> {
    pub fn new(surface: S) -> Self {
        Self { surface, configured_size: None }
    }

    /// Returns the image to draw into, for a window of this size in pixels. On `None`, skip this frame and ask again
    /// for the next.
    pub fn next_image(&mut self, size: [u32; 2]) -> Option<S::Image> {
        if size.contains(&0) {
            return None;
        }
        for _ in 0..ACQUIRE_ATTEMPTS {
            if self.configured_size != Some(size) {
                self.surface.configure(size);
                self.configured_size = Some(size);
            }
            match self.surface.acquire() {
                Ok(Acquired::Optimal(image)) => return Some(image),
                Ok(Acquired::Suboptimal(image)) => {
                    self.configured_size = None;
                    return Some(image);
                }
                Err(AcquireError::Busy) => return None,
                Err(AcquireError::Outdated) => self.configured_size = None,
                Err(AcquireError::Lost) => {
                    self.surface.recreate();
                    self.configured_size = None;
                }
            }
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A surface that stays outdated until it is configured, and lost until it is replaced, as a driver's does.
    #[derive(Default)]
    struct Fake {
        size: Option<[u32; 2]>,
        fault: Option<AcquireError>,
        configurations: u32,
    }

    impl Surface for Fake {
        type Image = [u32; 2];

        fn configure(&mut self, size: [u32; 2]) {
            assert!(!size.contains(&0), "a driver refuses an empty surface");
            if matches!(self.fault, Some(AcquireError::Outdated)) {
                self.fault = None;
            }
            self.size = Some(size);
            self.configurations += 1;
        }

        fn recreate(&mut self) {
            self.size = None;
            self.fault = None;
        }

        fn acquire(&mut self) -> Result<Acquired<[u32; 2]>, AcquireError> {
            match self.fault {
                None => Ok(Acquired::Optimal(self.size.expect("a new surface must be configured"))),
                Some(AcquireError::Busy) => {
                    self.fault = None;
                    Err(AcquireError::Busy)
                }
                Some(fault) => Err(fault),
            }
        }
    }

    #[test]
    fn a_window_of_zero_size_draws_nothing_and_recovers() {
        let mut chain = Swapchain::new(Fake::default());
        let drawn = [[8, 6], [8, 6], [0, 0], [8, 0], [4, 3]].map(|size| chain.next_image(size));
        assert_eq!(drawn, [Some([8, 6]), Some([8, 6]), None, None, Some([4, 3])]);
        assert_eq!(chain.surface.configurations, 2);
    }

    #[test]
    fn an_outdated_lost_or_timed_out_surface_recovers() {
        for (fault, draws_at_once) in
            [(AcquireError::Outdated, true), (AcquireError::Lost, true), (AcquireError::Busy, false)]
        {
            let mut chain = Swapchain::new(Fake::default());
            chain.next_image([8, 6]);
            chain.surface.fault = Some(fault);
            assert_eq!(chain.next_image([8, 6]).is_some(), draws_at_once, "{fault:?}");
            assert_eq!(chain.next_image([8, 6]), Some([8, 6]), "{fault:?}");
        }
    }
}
