//! Draws the picture that chat apps and social sites show for a link.

use anyhow::Context;
use askama::Template;
use image::imageops::{self, FilterType};
use image::{DynamicImage, Rgba, RgbaImage};
use resvg::tiny_skia::{Pixmap, Transform};
use resvg::usvg::{self, FontData, FontKey, FontResolver};
use skrifa::instance::Size;
use skrifa::{FontRef, MetadataProvider};

use crate::fonts::{self, Font, MONO, SANS, SERIF};
use crate::shrink::shrink;
use crate::{decode, resize, tone};
use domain::page::accent::Accent;
use domain::page::logo::{LogoTraits, Tone};
use domain::page::look::Theme;
use domain::page::palette::{Palette, Style};
use domain::page::picture::{LARGE_SIDE, SMALL_SIDE};

pub const WIDTH: u32 = 1200;
pub const HEIGHT: u32 = 630;
const MARGIN: f32 = 80.0;
const TEXT_WIDTH: f32 = WIDTH as f32 - 2.0 * MARGIN;
const LOGO_HEIGHT: u32 = 56;
const LOGO_WIDTH: u32 = 360;
const LOGO_MIDDLE: i64 = 90;
/// The room between a logo and the edge of the plate behind it.
const PLATE_MARGIN: u32 = 12;

pub struct Card {
    pub style: Style,
    pub logo: Option<Vec<u8>>,
    pub logo_replaces_name: bool,
    pub name: String,
    /// The line above a ticket's number.
    pub lead_in: Option<String>,
    /// The first that our fonts can write is drawn.
    pub headlines: Vec<String>,
    pub footnote: String,
}

/// A line of text, at its left end.
struct Line {
    text: String,
    x: f32,
    y: f32,
    size: f32,
    style: TextStyle,
    colour: Accent,
}

#[derive(Clone, Copy)]
struct TextStyle {
    font: &'static Font,
    weight: u16,
    /// Between letters, as a part of their size.
    spacing: f32,
}

#[derive(Template)]
#[template(path = "visitor/link_preview.svg", escape = "html")]
struct Drawing {
    theme: Theme,
    palette: Palette,
    is_ticket: bool,
    lines: Vec<Line>,
}

impl TextStyle {
    fn width(self, text: &str, size: f32) -> f32 {
        let Ok(font) = FontRef::new(self.font.whole) else { return 0.0 };
        let location = font.axes().location([("wght", f32::from(self.weight)), ("opsz", size)]);
        let glyphs = font.charmap();
        let metrics = font.glyph_metrics(Size::new(size), &location);
        let advance =
            |c: char| metrics.advance_width(glyphs.map(c)?).map(|it| it + self.spacing * size);
        text.chars().filter_map(advance).sum()
    }

    /// Drops the characters that the font lacks, such as emoji. Returns `None` if that would drop a
    /// letter or digit, or if the text has none.
    fn drawable(self, text: &str) -> Option<String> {
        let glyphs = FontRef::new(self.font.whole).ok()?.charmap();
        let kept: String =
            text.chars().filter(|c| glyphs.map(*c).is_some() && !c.is_control()).collect();
        let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).count();
        if letters(text) == 0 || letters(&kept) != letters(text) {
            return None;
        }
        Some(kept.trim().to_owned())
    }

    fn wrap(self, text: &str, size: f32, width: f32) -> Vec<String> {
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            match lines
                .last_mut()
                .filter(|line| self.width(&format!("{line} {word}"), size) <= width)
            {
                Some(line) => line.extend([" ", word]),
                None => lines.push(word.into()),
            }
        }
        lines
    }

    /// The largest size at which the text fits, with lines of like length.
    fn fit(self, text: &str, largest: u16, height: f32) -> (f32, Vec<String>) {
        let fits = |size: &f32| {
            let lines = self.wrap(text, *size, TEXT_WIDTH);
            lines.len() as f32 * size <= height
                && lines.iter().all(|line| self.width(line, *size) <= TEXT_WIDTH)
        };
        let size = (20..=largest).rev().step_by(4).map(f32::from).find(fits).unwrap_or(20.0);
        let count = self.wrap(text, size, TEXT_WIDTH).len();
        let mut narrowest_first =
            (12..=20_u8).map(|part| self.wrap(text, size, TEXT_WIDTH * f32::from(part) / 20.0));
        (size, narrowest_first.find(|lines| lines.len() == count).unwrap_or_default())
    }

    /// As many of its words as fit on a line.
    fn cut(self, text: &str, size: f32, width: f32) -> String {
        match &self.wrap(text, size, width - size)[..] {
            [] => String::new(),
            [whole] => whole.clone(),
            [start, ..] => format!("{start}…"),
        }
    }
}

impl Card {
    pub fn draw(&self) -> anyhow::Result<Vec<u8>> {
        let logo = self.logo.as_deref().map(|bytes| self.sized_logo(bytes)).transpose()?;
        let gap = if self.logo_replaces_name { 0.0 } else { 18.0 };
        let (drawing, logo_left) =
            self.lay_out(logo.as_ref().map_or(0.0, |logo| logo.width() as f32 + gap));
        let mut picture = draw_svg(&drawing.render()?)?;
        if let Some(logo) = logo {
            imageops::overlay(
                &mut picture,
                &logo,
                logo_left as i64,
                LOGO_MIDDLE - i64::from(logo.height() / 2),
            );
        }
        Ok(resize::jpeg(&picture)?)
    }

    /// A logo that would vanish on the card comes on a plate, as it does on the page.
    fn sized_logo(&self, bytes: &[u8]) -> anyhow::Result<RgbaImage> {
        let stored = decode::open(bytes, SMALL_SIDE)?.decode()?;
        let (width, height) = stored.dimensions();
        let traits = LogoTraits { width, height, tone: tone::of(&stored) };
        let logo = scale(stored, traits.size_within(LOGO_WIDTH, LOGO_HEIGHT))?;
        let is_on_accent = self.style.theme == Theme::Poster;
        let is_on_dark = self.style.palette(false).is_dark;
        let colour = match traits.tone {
            Tone::Dark if is_on_accent || is_on_dark => Rgba([0xff; 4]),
            Tone::Light if is_on_accent || !is_on_dark => Rgba([0x1b, 0x1b, 0x20, 0xff]),
            _ => return Ok(logo),
        };
        let with_margins = |length| length + 2 * PLATE_MARGIN;
        let mut plate =
            RgbaImage::from_pixel(with_margins(logo.width()), with_margins(logo.height()), colour);
        imageops::overlay(&mut plate, &logo, PLATE_MARGIN.into(), PLATE_MARGIN.into());
        Ok(plate)
    }

    /// Also gives where the logo starts.
    fn lay_out(&self, logo_width: f32) -> (Drawing, f32) {
        let theme = self.style.theme;
        let palette = self.style.palette(false);
        let set = |font, weight, spacing| TextStyle { font, weight, spacing };
        let (large, small, name_style) = match theme {
            Theme::Spotlight => {
                (set(&SANS, 700, -0.03), set(&SANS, 400, 0.0), set(&SANS, 700, -0.01))
            }
            Theme::Editorial => {
                (set(&SERIF, 400, -0.03), set(&SERIF, 400, 0.0), set(&SERIF, 400, 0.0))
            }
            Theme::Poster => (set(&SANS, 900, -0.03), set(&MONO, 500, 0.0), set(&MONO, 800, 0.0)),
        };
        let (ink, quiet, vivid) = match theme {
            Theme::Poster => (palette.accent.ink(), palette.accent.ink(), palette.accent.ink()),
            _ => (palette.text, palette.muted, palette.accent_text),
        };
        let left = |width: f32| {
            if theme == Theme::Spotlight { (WIDTH as f32 - width) / 2.0 } else { MARGIN }
        };
        let line = |text: String, style: TextStyle, size, y, colour| Line {
            x: left(style.width(&text, size)),
            text,
            y,
            size,
            style,
            colour,
        };
        let short = |text: &str, style: TextStyle, size| {
            style.drawable(text).map(|it| style.cut(&it, size, TEXT_WIDTH - logo_width))
        };

        let name = short(&self.name, name_style, 40.0).filter(|_| !self.logo_replaces_name);
        let name = name.unwrap_or_default();
        let logo_left = left(logo_width + name_style.width(&name, 40.0));
        let mut lines =
            vec![Line { x: logo_left + logo_width, ..line(name, name_style, 40.0, 104.0, ink) }];
        let is_ticket = self.lead_in.is_some();
        if let Some(lead_in) = &self.lead_in
            && let Some(text) = short(lead_in, small, 40.0)
        {
            lines.push(line(text, small, 40.0, 215.0, quiet));
        }

        let cased =
            |text: &String| if theme == Theme::Poster { text.to_uppercase() } else { text.clone() };
        let headline =
            self.headlines.iter().find_map(|it| large.drawable(&cased(it))).unwrap_or_default();
        let (largest, middle, colour) =
            if is_ticket { (232, 340.0, vivid) } else { (124, 312.0, ink) };
        let (size, rows) = large.fit(&headline, largest, 290.0);
        let first = middle + size * (0.36 - 0.52 * (rows.len() as f32 - 1.0));
        for (index, row) in rows.into_iter().enumerate() {
            lines.push(line(row, large, size, first + 1.04 * size * index as f32, colour));
        }

        let size = 32.0;
        let footnote = short(&self.footnote, small, size).unwrap_or_default();
        lines.push(line(footnote, small, size, 558.0, quiet));
        (Drawing { theme, palette, is_ticket, lines }, logo_left)
    }
}

/// Only for drawings of our own, which are opaque.
pub fn draw_svg(svg: &str) -> anyhow::Result<RgbaImage> {
    let resolvers = usvg::Resolvers { font: &OurFonts, ..usvg::Resolvers::default() };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers)?;
    let (width, height) = tree.size().to_int_size().dimensions();
    let mut pixels = Pixmap::new(width, height).context("the drawing has no size")?;
    resvg::render(&tree, Transform::default(), &mut pixels.as_mut());
    RgbaImage::from_raw(width, height, pixels.take()).context("too few pixels")
}

/// Crops an uploaded picture around its middle, and scales it to a preview's size.
pub fn crop(bytes: &[u8]) -> anyhow::Result<Vec<u8>> {
    let picture = decode::open(bytes, LARGE_SIDE)?.decode()?;
    let width = picture.width().min(picture.height() * WIDTH / HEIGHT).max(1);
    let height = (width * HEIGHT / WIDTH).max(1);
    let left = (picture.width() - width) / 2;
    let top = (picture.height() - height) / 2;
    let middle = imageops::crop_imm(&picture, left, top, width, height).to_image();
    drop(picture);
    Ok(resize::jpeg(&scale(middle, (WIDTH, HEIGHT))?)?)
}

/// Colours are weighted by their alpha meanwhile, or the black of clear pixels would grey the edges.
fn scale(mut picture: RgbaImage, (width, height): (u32, u32)) -> anyhow::Result<RgbaImage> {
    if width <= picture.width() && height <= picture.height() {
        return shrink(&picture, (width, height)).context("too few pixels");
    }
    for Rgba([colours @ .., alpha]) in picture.pixels_mut() {
        *colours = colours.map(|it| (u16::from(it) * u16::from(*alpha) / 255) as u8);
    }
    let mut scaled = DynamicImage::from(picture)
        .resize_exact(width, height, FilterType::CatmullRom)
        .into_rgba8();
    for Rgba([colours @ .., alpha]) in scaled.pixels_mut() {
        *colours =
            colours.map(|it| (u16::from(it) * 255 / u16::from(*alpha).max(1)).min(255) as u8);
    }
    Ok(scaled)
}

struct OurFonts;

impl FontResolver for OurFonts {
    fn select_font(&self, wanted: &usvg::Font) -> Option<FontKey> {
        let is_wanted =
            |font: &&Font| wanted.families().contains(&usvg::FontFamily::Named(font.family.into()));
        fonts::ALL.iter().position(is_wanted).map(|index| FontKey(index as u64))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[FontKey]) -> Option<FontKey> {
        None
    }

    fn load(&self, FontKey(index): FontKey) -> Option<FontData> {
        fonts::ALL.get(index as usize).map(|font| FontData::new(font.whole, 0))
    }
}
