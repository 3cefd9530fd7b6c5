//! Makes a picture smaller as its rows arrive, so that the large one is never in memory. Each new
//! pixel is the average of the area that it covers.

use image::RgbaImage;

/// Red, green and blue, each multiplied by alpha so that clear pixels lend no colour; then alpha.
type Sum = [u64; 4];

/// Lengths are counted in units that make both pictures' pixels whole: an old pixel is
/// `new_width` wide and `new_height` high, and a new one `old_width` and `old_height`.
pub struct Shrinker {
    old_width: u64,
    old_height: u64,
    new_width: u64,
    new_height: u64,
    /// The latest old row, at the new width.
    narrowed: Vec<Sum>,
    /// The new row that is being filled, and how much of its height is missing.
    sums: Vec<Sum>,
    height_left: u64,
    pixels: Vec<u8>,
}

/// The largest size of the same shape with no side above `side`. It is never an enlargement.
pub fn size_within((width, height): (u32, u32), side: u32) -> (u32, u32) {
    let longest = u64::from(width.max(height).max(side));
    let scale = |length: u32| (u64::from(length) * u64::from(side) + longest / 2) / longest;
    (scale(width).max(1) as u32, scale(height).max(1) as u32)
}

/// Shrinks a picture that is in memory already.
pub fn shrink(picture: &RgbaImage, size: (u32, u32)) -> Option<RgbaImage> {
    let mut shrinker = Shrinker::new(picture.dimensions(), size);
    shrinker.add_rows(picture, 4);
    shrinker.finish()
}

impl Shrinker {
    /// No side may be 0, and no new side longer than the old one.
    pub fn new((old_width, old_height): (u32, u32), (new_width, new_height): (u32, u32)) -> Self {
        Self {
            old_width: old_width.into(),
            old_height: old_height.into(),
            new_width: new_width.into(),
            new_height: new_height.into(),
            narrowed: vec![[0; 4]; new_width as usize],
            sums: vec![[0; 4]; new_width as usize],
            height_left: old_height.into(),
            pixels: Vec::with_capacity(4 * new_width as usize * new_height as usize),
        }
    }

    /// Takes whole rows of grey or RGB, with alpha where `channels` is 2 or 4.
    pub fn add_rows(&mut self, rows: &[u8], channels: usize) {
        for row in rows.chunks_exact(self.old_width as usize * channels) {
            self.narrow(row, channels);
            let inside = self.new_height.min(self.height_left);
            self.add_narrowed(inside);
            if self.height_left == 0 {
                self.finish_row();
                self.add_narrowed(self.new_height - inside);
            }
        }
    }

    /// Returns the small picture, or `None` if rows are missing.
    pub fn finish(self) -> Option<RgbaImage> {
        RgbaImage::from_raw(self.new_width as u32, self.new_height as u32, self.pixels)
    }

    fn narrow(&mut self, row: &[u8], channels: usize) {
        let mut column = 0;
        let mut sum = [0; 4];
        let mut width_left = self.old_width;
        for pixel in row.chunks_exact(channels) {
            let (red, green, blue, alpha) = match *pixel {
                [grey] => (grey, grey, grey, u8::MAX),
                [grey, alpha] => (grey, grey, grey, alpha),
                [red, green, blue] => (red, green, blue, u8::MAX),
                [red, green, blue, alpha, ..] => (red, green, blue, alpha),
                [] => continue,
            };
            let alpha = alpha as u64;
            let value = [red as u64 * alpha, green as u64 * alpha, blue as u64 * alpha, alpha];
            if self.new_width < width_left {
                add(&mut sum, &value, self.new_width);
                width_left -= self.new_width;
                continue;
            }
            // This pixel ends a new one, and what is left of it starts the next.
            add(&mut sum, &value, width_left);
            self.narrowed[column] = sum;
            column += 1;
            let rest = self.new_width - width_left;
            sum = [0; 4];
            add(&mut sum, &value, rest);
            width_left = self.old_width - rest;
        }
    }

    fn add_narrowed(&mut self, height: u64) {
        for (sum, value) in self.sums.iter_mut().zip(&self.narrowed) {
            add(sum, value, height);
        }
        self.height_left -= height;
    }

    fn finish_row(&mut self) {
        let area = self.old_width * self.old_height;
        let divide = |sum: u64, by: u64| (sum + by / 2).checked_div(by).unwrap_or(0) as u8;
        for sum in &mut self.sums {
            let [red, green, blue, alpha] = std::mem::take(sum);
            self.pixels.extend_from_slice(&[
                divide(red, alpha),
                divide(green, alpha),
                divide(blue, alpha),
                divide(alpha, area),
            ]);
        }
        self.height_left = self.old_height;
    }
}

fn add(sum: &mut Sum, value: &Sum, weight: u64) {
    sum[0] += value[0] * weight;
    sum[1] += value[1] * weight;
    sum[2] += value[2] * weight;
    sum[3] += value[3] * weight;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_pixel_is_the_average_of_its_area_and_clear_pixels_lend_no_colour() {
        let mut shrinker = Shrinker::new((3, 3), (2, 2));
        shrinker.add_rows(&[90, 0, 0, 0, 90, 0, 0, 0, 0], 1);
        let greys = Vec::from_iter(shrinker.finish().unwrap().pixels().map(|pixel| pixel[0]));
        assert_eq!(greys, [50, 10, 10, 10]);

        let mut shrinker = Shrinker::new((2, 1), (1, 1));
        shrinker.add_rows(&[255, 255, 0, 0], 2);
        assert_eq!(shrinker.finish().unwrap().into_raw(), [255, 255, 255, 128]);
    }
}
