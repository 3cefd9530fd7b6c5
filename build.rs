//! Rebuilds when a file is added to, or changed in, a folder that the binary embeds.

fn main() {
    for folder in ["locales", "migrations", "static"] {
        println!("cargo::rerun-if-changed={folder}");
    }
}
