use std::io::Cursor;

use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::cache::{Asset, Loader};
use crate::base::{Diagnostic, Result, limits};
use crate::files::Bytes;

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
        let alpha = match () {
            () if alphas().all(|alpha| alpha == 255) => Alpha::Opaque,
            () if alphas().all(|alpha| alpha == 255 || alpha == 0) => Alpha::Holes,
            () => Alpha::Graded,
        };
        Self { width, height, rgba, alpha }
    }

    pub(super) fn decode(loader: &mut Loader, bytes: &[u8]) -> Result<Self> {
        let format = image::guess_format(bytes).ok().filter(|it| matches!(it, ImageFormat::Png | ImageFormat::Jpeg));
        let format =
            format.ok_or_else(|| Diagnostic::new("it is not a PNG or JPEG").help("save it as one of those"))?;
        // The JPEG decoder would fill in what is missing with grey.
        let last = |marker: [u8; 2]| bytes.windows(2).rposition(|pair| pair == marker);
        if format == ImageFormat::Jpeg && last([0xff, 0xd9]) <= last([0xff, 0xda]) {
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

fn too_large(size: &str) -> Diagnostic {
    Diagnostic::new(format!("{size}it is past the limit of {} pixels a side", limits::IMAGE_SIDE)).help("scale it down")
}

fn undecodable(cause: ImageError) -> Diagnostic {
    if matches!(cause, ImageError::Limits(_)) { too_large("") } else { damaged(cause) }
}

pub(super) fn damaged(cause: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::new(format!("the file is damaged: {cause}")).help("export it again")
}
