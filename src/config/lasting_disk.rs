//! Whether a public server's SQLite file will still be there after the next deploy.

use std::path::Path;

use crate::disk;
use crate::source::{ConfigError, Source};

/// Files that Docker and Podman put in each container.
const CONTAINER_FILES: [&str; 2] = ["/.dockerenv", "/run/.containerenv"];
/// Variables that Fly.io, Heroku, Render, Railway, Cloud Run and Kubernetes set in each container.
const CONTAINER_VARIABLES: [&str; 6] = [
    "FLY_MACHINE_ID",
    "DYNO",
    "RENDER_SERVICE_ID",
    "RAILWAY_SERVICE_ID",
    "K_SERVICE",
    "KUBERNETES_SERVICE_HOST",
];

pub struct LastingDisk {
    is_required: bool,
    /// A container's root file system is replaced at each deploy, whatever its kind.
    is_in_container: bool,
}

impl LastingDisk {
    pub(super) fn read(source: &Source, is_public: bool) -> Result<Self, ConfigError> {
        let allowed = source.choice("WAITLIST_ALLOW_EPHEMERAL", &["false", "true"])?;
        Ok(Self {
            is_required: is_public && allowed != Some("true"),
            is_in_container: CONTAINER_VARIABLES.iter().any(|name| source.text(name).is_some())
                || CONTAINER_FILES.iter().any(|file| Path::new(file).exists()),
        })
    }

    /// Why the server must not keep its list in `file`, which need not exist yet.
    pub fn refusal(&self, file: &Path) -> Option<String> {
        if !self.is_required {
            return None;
        }
        // A folder that cannot be examined cannot be opened either, which has an error of its own.
        let place = if file.exists() { file } else { file.parent()? };
        let disk = match disk::ephemeral_kind(place).ok()? {
            Some(kind) => format!("a file system that does not last ({kind})"),
            None if self.is_in_container && disk::is_on_root(place).ok()? => {
                "the container's own disk".into()
            }
            None => return None,
        };
        Some(format!(
            "{} is on {disk}, so the next deploy or restart could lose the whole list. Mount a \
             volume at its folder, or point DATABASE_URL at a file on a volume or at PostgreSQL. \
             To run like this all the same, set WAITLIST_ALLOW_EPHEMERAL=true",
            file.display()
        ))
    }
}
