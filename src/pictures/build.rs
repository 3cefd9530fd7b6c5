//! Prepares the fonts.

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use skera::{DEFAULT_DROP_TABLES, DEFAULT_LAYOUT_FEATURES, Plan, SubsetFlags};
use skrifa::raw::collections::IntSet;
use skrifa::string::StringId;
use skrifa::{FontRef, Tag};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    println!("cargo::rerun-if-changed=build.rs");
    let folder = env::var("OUT_DIR")?;

    for (name, font) in [
        ("sans", damascene_fonts_inter::INTER_VARIABLE),
        ("mono", damascene_fonts_jetbrains_mono::JETBRAINS_MONO_VARIABLE),
        ("serif", oxifont_bundled::NOTO_SERIF_REGULAR),
    ] {
        let file = Path::new(&folder).join(name);
        // Link previews are drawn with the whole font.
        fs::write(file.with_extension("font"), font)?;
        let quality: u8 = if env::var("PROFILE")? == "release" { 11 } else { 5 };
        fs::write(
            file.with_extension("woff2"),
            ttf2woff2::encode(&latin_part(font)?, quality.into())?,
        )?;
    }
    Ok(())
}

/// Cuts a font down to Latin letters and punctuation. A browser takes others from its own fonts.
fn latin_part(whole: &[u8]) -> Result<Vec<u8>> {
    let font = FontRef::new(whole)?;

    let characters = (0x20..=0x17f).chain(0x2010..=0x203a).chain([0x20ac, 0x2122, 0x2192]);
    let features = DEFAULT_LAYOUT_FEATURES.iter().copied().chain([Tag::new(b"tnum")]);
    // The names include the copyright and the licence.
    let names = (0..=14).map(StringId::new);
    let plan = Plan::new(
        &IntSet::empty(),
        &characters.collect(),
        &font,
        SubsetFlags::SUBSET_FLAGS_NO_HINTING,
        &DEFAULT_DROP_TABLES.iter().copied().collect(),
        &IntSet::all(),
        &features.collect(),
        &names.collect(),
        &IntSet::all(),
    );
    Ok(skera::subset_font(&font, &plan)?)
}
