//! Erasure, for what importing keeps. A row cannot be taken out of a file in any format and
//! encoding, so an upload that may hold the person is deleted whole. Its owner has the original.

use db::Conn;
use db::import::runs;
use db::import::uploads::{self, Import, ImportFile, ImportState};
use db::line::corrected_addresses;
use domain::id::Id;
use domain::line::address::EmailAddress;
use domain::products::Slug;
use import::may_hold;

const FAILURE: &str = "Someone who may be in the file has been erased, so it is deleted. \
                       Any import leaves them out.";
const NEUTRAL_NAME: &str = "a file";

pub async fn forget(
    tx: &mut Conn,
    product: &Slug,
    entries: &[Id],
    addresses: &[EmailAddress],
) -> db::Result<()> {
    if addresses.is_empty() {
        return Ok(());
    }
    let names_one = |name: &str| may_hold(name.as_bytes(), addresses);
    for run in runs::all(tx).await? {
        if run.product == *product && names_one(&run.file_name) {
            runs::rename(tx, run.id, NEUTRAL_NAME).await?;
        }
    }
    // Only a hash is left of a corrected address, so no file can be searched for it.
    let was_corrected = corrected_addresses::any_of(tx, entries).await?;
    for import in uploads::all(tx).await? {
        if import.product != *product {
            continue;
        }
        if names_one(&import.file_name) {
            uploads::rename(tx, import.id, NEUTRAL_NAME).await?;
        }
        if !was_corrected && !upload_may_hold(tx, &import, addresses).await? {
            continue;
        }
        // An import that is running goes on, and leaves the person out.
        if uploads::mark_erased(tx, import.id, FAILURE).await? != Some(ImportState::Running) {
            // This deletes all of a small file. The worker deletes the rest of a large one.
            uploads::shrink(tx, import.id, ImportFile::Upload).await?;
            uploads::shrink(tx, import.id, ImportFile::Refused).await?;
        }
    }
    Ok(())
}

async fn upload_may_hold(
    tx: &mut Conn,
    import: &Import,
    addresses: &[EmailAddress],
) -> db::Result<bool> {
    if may_hold(import.failure.as_deref().unwrap_or_default().as_bytes(), addresses) {
        return Ok(true);
    }
    for file in [ImportFile::Upload, ImportFile::Refused] {
        // Joins wait for the product's lock meanwhile, so a file of several chunks is not searched.
        if uploads::count_chunks(tx, import.id, file).await? > 1 {
            return Ok(true);
        }
        let bytes = uploads::chunk(tx, import.id, file, 0).await?;
        if bytes.is_some_and(|bytes| may_hold(&bytes, addresses)) {
            return Ok(true);
        }
    }
    Ok(false)
}
