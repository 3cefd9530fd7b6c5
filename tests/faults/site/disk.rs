//! A small file system in memory, which can be filled without touching a real disk.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::process::output_of;

const BYTES: u64 = 192 << 20;
const ADVICE: &str = "cannot mount a tmpfs to fill. That takes Linux, and root or user \
                      namespaces. To skip this fault, pass `--without full-disk`";

/// Runs `program` where it may mount, and where its mounts end with it however it ends.
pub fn with_own_mounts(program: &Path) -> Result<Command> {
    let is_root = output_of(Command::new("id").arg("-u"))? == "0";
    let unshare = |program: &Path| {
        let mut command = Command::new("unshare");
        command.args((!is_root).then_some("--map-root-user")).arg("--mount").arg(program);
        command
    };
    output_of(&mut unshare("true".as_ref())).context(ADVICE)?;
    Ok(unshare(program))
}

pub struct Disk(PathBuf);

impl Disk {
    pub fn mount(folder: &Path) -> Result<Self> {
        let arguments = ["-t", "tmpfs", "-o", &format!("size={BYTES}"), "tmpfs"];
        output_of(Command::new("mount").args(arguments).arg(folder)).context(ADVICE)?;
        Ok(Self(folder.into()))
    }

    pub fn fill(&self) -> Result<()> {
        match io::copy(&mut io::repeat(0).take(BYTES), &mut File::create(self.filler())?) {
            Err(error) if error.kind() == ErrorKind::StorageFull => Ok(()),
            other => bail!("the disk did not fill up: {other:?}"),
        }
    }

    pub fn make_room(&self) -> Result<()> {
        Ok(fs::remove_file(self.filler())?)
    }

    fn filler(&self) -> PathBuf {
        self.0.join("filler")
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = output_of(Command::new("umount").arg("--lazy").arg(&self.0));
    }
}
