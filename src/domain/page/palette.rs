//! A page's colours. The owner's are kept as given wherever text stays readable.

use std::fmt;
use std::str::FromStr;

use super::accent::{Accent, BLACK, MIN_CONTRAST, WHITE};
use super::look::{Scheme, Theme};
use crate::products::Settings;

/// A background needs this contrast with black or white, so that muted text reads on its shades.
const BACKGROUND_CONTRAST: f64 = 7.0;
/// WCAG's level for the edge of a field.
const EDGE_CONTRAST: f64 = 3.0;

/// The settings that a page's stylesheet is made from. Their text form is the stylesheet's name.
#[derive(Debug, Clone, Copy, Default)]
pub struct Style {
    pub theme: Theme,
    pub scheme: Scheme,
    pub accent: Accent,
    pub background: Option<Accent>,
}

impl Style {
    pub fn of(Settings { look, accent, .. }: &Settings) -> Self {
        Self {
            theme: look.theme,
            scheme: look.scheme,
            accent: *accent,
            background: look.background,
        }
    }

    /// Returns the colours for a device. Under the automatic scheme, the owner's background is used
    /// only for the mode that it fits, and the theme's own for the other.
    pub fn palette(self, prefers_dark: bool) -> Palette {
        let is_dark = self.scheme == Scheme::Dark || (self.scheme == Scheme::Auto && prefers_dark);
        let fits =
            |colour: &Accent| self.scheme != Scheme::Auto || is_dark_colour(*colour) == is_dark;
        let usual = match (self.theme, is_dark) {
            (Theme::Spotlight, false) => [0xfb, 0xfb, 0xfc],
            (Theme::Spotlight, true) => [0x0c, 0x0c, 0x11],
            (Theme::Editorial, false) => [0xf8, 0xf4, 0xec],
            (Theme::Editorial, true) => [0x19, 0x17, 0x14],
            (Theme::Poster, false) => [0xf6, 0xf5, 0xf0],
            (Theme::Poster, true) => [0x11, 0x11, 0x11],
        };
        Palette::on(self.background.filter(fits).unwrap_or(Accent(usual)), self.accent)
    }
}

impl fmt::Display for Style {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}-{}-{}", self.theme, self.scheme, self.accent.hex())?;
        if let Some(colour) = self.background {
            write!(f, "-{}", colour.hex())?;
        }
        Ok(())
    }
}

impl FromStr for Style {
    type Err = anyhow::Error;

    fn from_str(name: &str) -> anyhow::Result<Self> {
        let mut parts = name.splitn(4, '-');
        let mut next = || parts.next().unwrap_or_default();
        let theme = next().parse()?;
        let scheme = next().parse()?;
        let accent = next().parse()?;
        let background = parts.next().map(str::parse).transpose()?;
        Ok(Self { theme, scheme, accent, background })
    }
}

fn is_dark_colour(colour: Accent) -> bool {
    colour.contrast(WHITE) > colour.contrast(BLACK)
}

pub struct Palette {
    pub is_dark: bool,
    pub page: Accent,
    pub surface: Accent,
    pub sunken: Accent,
    /// The page with some of the accent in it.
    pub glow: Accent,
    pub line: Accent,
    pub text: Accent,
    pub muted: Accent,
    pub accent: Accent,
    pub accent_text: Accent,
}

impl Palette {
    fn on(background: Accent, accent: Accent) -> Self {
        let is_dark = is_dark_colour(background);
        let (ink, paper) = if is_dark { (WHITE, BLACK) } else { (BLACK, WHITE) };
        let page = background.shifted(paper, &[ink], BACKGROUND_CONTRAST);
        let shades = Self {
            is_dark,
            page,
            surface: page.mixed(WHITE, if is_dark { 4 } else { 75 }),
            sunken: page.mixed(ink, if is_dark { 8 } else { 4 }),
            glow: page.mixed(accent, 16),
            line: page.mixed(ink, if is_dark { 15 } else { 11 }),
            text: page.mixed(ink, 92),
            muted: page.mixed(ink, 62),
            accent,
            accent_text: accent,
        };
        let readable = |colour| shades.readable(colour, MIN_CONTRAST);
        Self {
            text: readable(shades.text),
            muted: readable(shades.muted),
            accent_text: readable(accent),
            ..shades
        }
    }

    fn backgrounds(&self) -> [Accent; 4] {
        [self.page, self.surface, self.sunken, self.glow]
    }

    fn readable(&self, colour: Accent, contrast: f64) -> Accent {
        colour.shifted(if self.is_dark { WHITE } else { BLACK }, &self.backgrounds(), contrast)
    }

    /// Writes the colours as CSS custom properties.
    pub fn to_css(&self) -> String {
        let tone = |light, dark| {
            self.readable(Accent(if self.is_dark { dark } else { light }), MIN_CONTRAST)
        };
        let colours = [
            ("page", self.page),
            ("surface", self.surface),
            ("sunken", self.sunken),
            ("glow", self.glow),
            ("line", self.line),
            ("outline", self.line.mixed(self.text, 12)),
            ("edge", self.readable(self.line, EDGE_CONTRAST)),
            ("text", self.text),
            ("muted", self.muted),
            ("good", tone([0x14, 0x6c, 0x43], [0x6f, 0xd4, 0x9c])),
            ("bad", tone([0xb4, 0x23, 0x18], [0xff, 0x9b, 0x91])),
            ("warn", tone([0x8a, 0x5a, 0x00], [0xf0, 0xc0, 0x60])),
            ("accent", self.accent),
            ("accent-ink", self.accent.ink()),
            ("accent-text", self.accent_text),
        ];
        let colours = colours.map(|(name, colour)| format!("--{name}: {colour};")).join(" ");
        format!("color-scheme: {}; {colours}", if self.is_dark { "dark" } else { "light" })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn colours(step: usize) -> impl Iterator<Item = Accent> {
        (0..1u32 << 24)
            .step_by(step)
            .map(u32::to_be_bytes)
            .map(|[_, rgb @ ..]| Accent(rgb))
            .chain([WHITE])
    }

    #[test]
    fn text_is_readable_whatever_the_owner_picks() {
        for (background, accent) in
            colours(99_991).flat_map(|it| colours(1_299_709).map(move |accent| (it, accent)))
        {
            let palette = Palette::on(background, accent);
            for text in [palette.text, palette.muted, palette.accent_text] {
                let worst = palette
                    .backgrounds()
                    .map(|it| text.contrast(it))
                    .into_iter()
                    .fold(21.0, f64::min);
                assert!(worst >= MIN_CONTRAST, "{accent} on {background}");
            }
        }
    }

    #[test]
    fn colours_that_read_well_are_kept_as_given() {
        let style: Style = "poster-auto-0b3d91-ffe9c9".parse().unwrap();
        let (light, dark) = (style.palette(false), style.palette(true));
        assert_eq!((Some(light.page), light.accent_text), (style.background, style.accent));
        assert!(dark.is_dark && dark.accent == style.accent && dark.accent_text != style.accent);
        assert_eq!(style.to_string(), "poster-auto-0b3d91-ffe9c9");
    }
}
