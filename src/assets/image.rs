use std::io::Cursor;

use glam::{Vec2, Vec2Swizzles, Vec4};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::cache::{Asset, Loader, damaged};
use crate::base::{Diagnostic, Result, limits};
use crate::files::Bytes;

/// The markers that start a run of pixels, and that end the file.
const JPEG_SCAN: [u8; 2] = [0xff, 0xda];
const JPEG_END: [u8; 2] = [0xff, 0xd9];

pub struct Image {
    pub width: u32,
    pub height: u32,
    /// Rows from the top, in sRGB, not premultiplied.
    pub rgba: Vec<u8>,
    pub alpha: Alpha,
}

/// How much of its alpha channel an image uses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    Opaque,
    /// Each pixel is either solid or clear.
    Holes,
    Graded,
}

impl Image {
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        let alphas = || rgba.chunks_exact(4).map(|pixel| pixel[3]);
        let alpha = if alphas().all(|alpha| alpha == 255) {
            Alpha::Opaque
        } else if alphas().all(|alpha| alpha == 255 || alpha == 0) {
            Alpha::Holes
        } else {
            Alpha::Graded
        };
        Self { width, height, rgba, alpha }
    }

    pub(super) fn decode(loader: &mut Loader, bytes: &[u8]) -> Result<Self> {
        let format = image::guess_format(bytes).ok().filter(|it| matches!(it, ImageFormat::Png | ImageFormat::Jpeg));
        let format =
            format.ok_or_else(|| Diagnostic::new("it is not a PNG or JPEG").help("save it as one of those"))?;
        // The JPEG decoder would fill in what is missing with grey.
        let last = |marker: [u8; 2]| bytes.windows(2).rposition(|pair| pair == marker);
        if format == ImageFormat::Jpeg && last(JPEG_END) <= last(JPEG_SCAN) {
            return Err(damaged("it ends early"));
        }
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(undecodable)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > limits::IMAGE_SIDE {
            return Err(too_large(&format!("at {width} by {height} pixels ")));
        }
        loader.reserve(width as usize * height as usize * 4)?;
        let orientation = decoder.orientation().map_err(undecodable)?;
        let mut picture = DynamicImage::from_decoder(decoder).map_err(undecodable)?;
        picture.apply_orientation(orientation);
        Ok(Self::new(picture.width(), picture.height(), picture.into_rgba8().into_raw()))
    }
}

impl Asset for Image {
    const NOUN: &str = "image";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        Self::decode(loader, &bytes)
    }
}

/// The part of an image that a `region` names, in fractions. One with a number above 1 is in pixels.
pub fn region_in_fractions(region: Option<Vec4>, image_size: Vec2) -> Vec4 {
    let region = region.unwrap_or(Vec4::new(0.0, 0.0, 1.0, 1.0));
    if region.max_element() > 1.0 { region / image_size.xyxy() } else { region }
}

fn too_large(size: &str) -> Diagnostic {
    Diagnostic::new(format!("{size}it is past the limit of {} pixels a side", limits::IMAGE_SIDE)).help("scale it down")
}

fn undecodable(cause: ImageError) -> Diagnostic {
    if matches!(cause, ImageError::Limits(_)) { too_large("") } else { damaged(cause) }
}
