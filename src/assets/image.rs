//! Decodes PNG and JPEG images to RGBA pixels, whether they are files of their own or textures inside a model.

use std::io::Cursor;

use glam::{Vec2, Vec2Swizzles, Vec4};
use image::{DynamicImage, ImageDecoder, ImageError, ImageFormat, ImageReader};

use super::loader::{Asset, Loader, damaged};
use crate::base::{Diagnostic, Result, limits};
use crate::files::Bytes;

const BYTES_PER_PIXEL: usize = 4;

/// The JPEG marker that starts a run of pixel data.
const JPEG_START_OF_SCAN: [u8; 2] = [0xff, 0xda];
/// The JPEG marker that ends the file.
const JPEG_END_OF_IMAGE: [u8; 2] = [0xff, 0xd9];

/// A decoded image. Its size is in pixels.
pub struct Image {
    pub width: u32,
    pub height: u32,
    /// The pixels, row by row from the top. They are in sRGB, and alpha is not premultiplied.
    pub rgba: Vec<u8>,
    pub alpha: Alpha,
}

/// How an image uses its alpha channel, which decides whether drawing it needs blending.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alpha {
    /// Every pixel is fully opaque.
    Opaque,
    /// Every pixel is either fully opaque or fully transparent.
    Binary,
    /// Some pixels are partly transparent.
    Partial,
}

impl Alpha {
    fn of_pixels(rgba: &[u8]) -> Self {
        let alphas = || rgba.chunks_exact(BYTES_PER_PIXEL).map(|pixel| pixel[3]);
        if alphas().all(|alpha| alpha == u8::MAX) {
            Self::Opaque
        } else if alphas().all(|alpha| alpha == u8::MAX || alpha == 0) {
            Self::Binary
        } else {
            Self::Partial
        }
    }
}

impl Image {
    /// Makes an image from its pixels, and scans them to set `alpha`.
    pub fn new(width: u32, height: u32, rgba: Vec<u8>) -> Self {
        let alpha = Alpha::of_pixels(&rgba);
        Self { width, height, rgba, alpha }
    }

    /// Decodes a PNG or a JPEG, and turns it upright if its metadata says that it is rotated.
    pub(super) fn decode(loader: &mut Loader, bytes: &[u8]) -> Result<Self> {
        let format = match image::guess_format(bytes) {
            Ok(format @ (ImageFormat::Png | ImageFormat::Jpeg)) => format,
            _ => return Err(Diagnostic::new("it is not a PNG or JPEG").help("save it as one of those")),
        };
        if format == ImageFormat::Jpeg && is_truncated_jpeg(bytes) {
            return Err(damaged("it ends early"));
        }

        // This reads only the header, so the size is checked before the pixels take any memory.
        let mut decoder = ImageReader::with_format(Cursor::new(bytes), format).into_decoder().map_err(decode_error)?;
        let (width, height) = decoder.dimensions();
        if width.max(height) > limits::IMAGE_SIDE {
            return Err(too_large(Some((width, height))));
        }
        loader.reserve(width as usize * height as usize * BYTES_PER_PIXEL)?;

        let orientation = decoder.orientation().map_err(decode_error)?;
        let mut decoded = DynamicImage::from_decoder(decoder).map_err(decode_error)?;
        decoded.apply_orientation(orientation);
        Ok(Self::new(decoded.width(), decoded.height(), decoded.into_rgba8().into_raw()))
    }
}

impl Asset for Image {
    const NOUN: &str = "image";

    fn load(loader: &mut Loader, bytes: Bytes) -> Result<Self> {
        Self::decode(loader, &bytes)
    }
}

/// Converts a material's `region`, a rectangle within its image, to fractions of the image's size. `None` is the whole
/// image. A region with any number above 1 is in pixels. Any other is in fractions already.
pub fn region_in_fractions(region: Option<Vec4>, image_size: Vec2) -> Vec4 {
    const WHOLE_IMAGE: Vec4 = Vec4::new(0.0, 0.0, 1.0, 1.0);

    let region = region.unwrap_or(WHOLE_IMAGE);
    let is_in_pixels = region.max_element() > 1.0;
    if is_in_pixels { region / image_size.xyxy() } else { region }
}

/// Returns whether a JPEG has no end marker after its last scan. The decoder would fill the missing part with grey.
fn is_truncated_jpeg(bytes: &[u8]) -> bool {
    let last_offset_of = |marker: [u8; 2]| bytes.windows(2).rposition(|pair| pair == marker);
    let Some(end) = last_offset_of(JPEG_END_OF_IMAGE) else {
        return true;
    };
    last_offset_of(JPEG_START_OF_SCAN).is_some_and(|scan| scan > end)
}

/// Makes the error for an image with too many pixels. `size` is its width and height, if they are known.
fn too_large(size: Option<(u32, u32)>) -> Diagnostic {
    let prefix = match size {
        Some((width, height)) => format!("at {width} by {height} pixels "),
        None => String::new(),
    };
    let message = format!("{prefix}it is past the limit of {} pixels a side", limits::IMAGE_SIDE);
    Diagnostic::new(message).help("scale it down")
}

fn decode_error(cause: ImageError) -> Diagnostic {
    match cause {
        ImageError::Limits(_) => too_large(None),
        cause => damaged(cause),
    }
}
