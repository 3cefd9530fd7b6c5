//! The themes' fonts, as `build.rs` prepares them. All three are under the SIL Open Font License.

pub struct Font {
    /// The file's name, without its extension.
    pub name: &'static str,
    pub family: &'static str,
    pub whole: &'static [u8],
    /// The Latin subset, which browsers download.
    pub woff2: &'static [u8],
}

macro_rules! font {
    ($name:literal, $family:literal) => {
        Font {
            name: $name,
            family: $family,
            whole: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".font")),
            woff2: include_bytes!(concat!(env!("OUT_DIR"), "/", $name, ".woff2")),
        }
    };
}

pub static SANS: Font = font!("sans", "Inter");
pub static SERIF: Font = font!("serif", "Noto Serif");
pub static MONO: Font = font!("mono", "JetBrains Mono");
pub static ALL: [&Font; 3] = [&SANS, &SERIF, &MONO];
