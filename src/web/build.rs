//! Cargo does not notice by itself when a file is added to a folder that is embedded.

fn main() {
    println!("cargo::rerun-if-changed=../../static");
}
