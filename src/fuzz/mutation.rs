//! Turns a fuzzer's input into changes to a valid text.

/// Takes the input as pairs of a place and a new byte for it.
pub fn changed_by(input: &[u8], text: String) -> Vec<u8> {
    let mut changed = text.into_bytes();
    for change in input.chunks_exact(2) {
        let at = usize::from(change[0]) % changed.len();
        changed[at] = change[1];
    }
    changed
}
