//! Arrays that are pictures, which a report shows and does not list.

use super::Value;

/// A smaller array is easier to read as numbers.
const LEAST_SIDE: usize = 8;

#[derive(Clone, Copy)]
pub struct Picture<'a> {
    pub width: usize,
    pub height: usize,
    /// 1 for grey, 3 for colour, 4 with transparency.
    pub channels: usize,
    array: &'a Value,
}

impl Value {
    /// Rows of pixels, each of bytes or of floats from 0 to 1. Floats with no channels may as well be a matrix, so they
    /// must be too many to read.
    pub fn as_picture(&self) -> Option<Picture<'_>> {
        let Self::Array(array) = self else { return None };
        let (height, width, channels, least) = match self.shape()[..] {
            [height, width] => {
                (height, width, 1, if &*array.dtype == "uint8" { LEAST_SIDE } else { 2 * LEAST_SIDE })
            }
            [height, width, channels @ (1 | 3 | 4)] => (height, width, channels, LEAST_SIDE),
            _ => return None,
        };
        let are_pixels = width.min(height) >= least && self.has_only_shades();
        are_pixels.then_some(Picture { width, height, channels, array: self })
    }

    /// Whether each leaf is a float from 0 to 1, or another number from 0 to 255.
    pub(super) fn has_only_shades(&self) -> bool {
        self.own_leaves().iter().all(|leaf| {
            leaf.as_f64().is_some_and(|x| (0.0..=if leaf.is_float() { 1.0 } else { 255.0 }).contains(&x))
        })
    }
}

impl Picture<'_> {
    /// Row by row.
    pub fn bytes(&self) -> Vec<u8> {
        let byte = |leaf: &Value| {
            (leaf.as_f64().unwrap_or_default() * if leaf.is_float() { 255.0 } else { 1.0 }).round() as u8
        };
        self.array.own_leaves().into_iter().map(byte).collect()
    }
}
