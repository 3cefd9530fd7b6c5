//! Finds out on which backgrounds a logo would vanish.

use image::RgbaImage;

use domain::page::accent::{Accent, BLACK, WHITE};
use domain::page::logo::Tone;

/// Below these contrasts with black and with white, a colour is lost on a dark or a light page.
const LOST_ON_DARK: f64 = 2.2;
const LOST_ON_LIGHT: f64 = 1.4;

/// Only the outline counts, since the inside has the rest of the logo for a background.
pub fn of(logo: &RgbaImage) -> Tone {
    let is_clear = |x, y| logo.get_pixel_checked(x, y).is_some_and(|pixel| pixel[3] < 128);
    let (mut clear, mut outline, mut dark, mut light) = (0, 0, 0, 0);
    for (x, y, pixel) in logo.enumerate_pixels() {
        let beside = [(x.wrapping_sub(1), y), (x + 1, y), (x, y.wrapping_sub(1)), (x, y + 1)];
        if is_clear(x, y) {
            clear += 1;
        } else if beside.iter().any(|&(x, y)| is_clear(x, y)) {
            let colour = Accent([pixel[0], pixel[1], pixel[2]]);
            outline += 1;
            dark += u32::from(colour.contrast(BLACK) < LOST_ON_DARK);
            light += u32::from(colour.contrast(WHITE) < LOST_ON_LIGHT);
        }
    }
    // An app's icon is clear only at its corners, and so is its own background.
    let fills_its_box = 10 * clear < logo.width() * logo.height();
    if fills_its_box || 4 * dark.max(light) <= outline {
        Tone::Any
    } else if dark >= light {
        Tone::Dark
    } else {
        Tone::Light
    }
}
