//! The disk that a file is on.

use std::fmt;
use std::io;
use std::path::Path;

/// The size of a file system, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Space {
    /// What is left, without the blocks that the file system reserves for root.
    pub free: u64,
    pub total: u64,
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let size = |bytes: u64| match bytes {
            ..1_000_000_000 => format!("{:.1} MB", bytes as f64 / 1e6),
            _ => format!("{:.1} GB", bytes as f64 / 1e9),
        };
        write!(f, "{} of {} is free", size(self.free), size(self.total))
    }
}

/// The space on the file system that holds `path`, which must exist.
#[cfg(unix)]
pub fn space(path: &Path) -> io::Result<Space> {
    let disk = rustix::fs::statvfs(path)?;
    Ok(Space {
        free: disk.f_bavail.saturating_mul(disk.f_frsize),
        total: disk.f_blocks.saturating_mul(disk.f_frsize),
    })
}

#[cfg(not(unix))]
pub fn space(_path: &Path) -> io::Result<Space> {
    Err(io::ErrorKind::Unsupported.into())
}

/// The kind of the file system that holds `path`, if what is on it goes with its container or
/// with a restart.
#[cfg(target_os = "linux")]
pub fn ephemeral_kind(path: &Path) -> io::Result<Option<&'static str>> {
    // The magic numbers of statfs(2). Their type differs between platforms.
    Ok(match rustix::fs::statfs(path)?.f_type as u32 {
        0x794c_7630 => Some("overlay"),
        0x0102_1994 => Some("tmpfs"),
        0x8584_58f6 => Some("ramfs"),
        _ => None,
    })
}

#[cfg(not(target_os = "linux"))]
pub fn ephemeral_kind(_path: &Path) -> io::Result<Option<&'static str>> {
    Ok(None)
}

/// Whether `path` is on the same file system as `/`, and so on no volume of its own.
#[cfg(unix)]
pub fn is_on_root(path: &Path) -> io::Result<bool> {
    use std::os::unix::fs::MetadataExt;
    Ok(path.metadata()?.dev() == Path::new("/").metadata()?.dev())
}

#[cfg(not(unix))]
pub fn is_on_root(_path: &Path) -> io::Result<bool> {
    Ok(false)
}
