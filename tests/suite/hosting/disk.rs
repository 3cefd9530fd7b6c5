//! The real binary on real file systems.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;

use tempfile::TempDir;
use tokio::process::Command;

use super::*;

const PUBLIC: (&str, &str) = ("WAITLIST_BASE_URL", "https://list.example");
const DISK_BYTES: u64 = 32 << 20;

#[tokio::test]
async fn a_public_server_refuses_a_disk_that_will_not_last() {
    let (site, memory) = (Installation::new().await, TempDir::new_in("/dev/shm").unwrap());
    let database = ("DATABASE_URL", &*sqlite_in(&memory, "list.db"));
    let unset = ("WAITLIST_ALLOW_EPHEMERAL", "");
    // A server that got past the check would stop at this port.
    let taken = ("WAITLIST_LISTEN", &*site.relay.address.to_string());
    let run = site.run(&["serve"], &[PUBLIC, database, unset, taken], "").await;
    for words in ["tmpfs", "Mount a volume", "PostgreSQL", "WAITLIST_ALLOW_EPHEMERAL=true"] {
        assert!(!run.succeeded && run.stderr.contains(words), "{run:?}");
    }
    assert_eq!(fs::read_dir(&memory).unwrap().count(), 0);
    let doctor = site.run(&["doctor"], &[PUBLIC, database, unset], "").await;
    assert!(!doctor.succeeded && doctor.stdout.contains("tmpfs"), "{doctor:?}");

    for allowed in [[PUBLIC, database, ("WAITLIST_ALLOW_EPHEMERAL", "true")], [database; 3]] {
        let server = site.serve(&[&[unset], &allowed[..]].concat()).await;
        assert_eq!(server.join(ANN).await, 202);
    }
}

/// Runs the calling test again where it may mount, and where its mounts end with it. True there.
async fn has_own_mounts() -> bool {
    const INSIDE: &str = "WAITLIST_TEST_HAS_OWN_MOUNTS";
    if std::env::var_os(INSIDE).is_some() {
        return true;
    }
    let test = std::thread::current().name().unwrap().to_owned();
    let mut again = Command::new("unshare");
    again.args(["--map-root-user", "--mount"]).arg(std::env::current_exe().unwrap());
    again.args(["--exact", &test, "--include-ignored"]).env(INSIDE, "yes");
    let output = again.output().await.unwrap();
    let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(said.contains("1 passed"), "{said}");
    false
}

struct Disk(TempDir);

impl Disk {
    async fn mount() -> Self {
        let disk = Self(TempDir::new().unwrap());
        disk.run_mount(&["-t", "tmpfs", "-o", &format!("size={DISK_BYTES}"), "tmpfs"]).await;
        disk
    }

    async fn run_mount(&self, arguments: &[&str]) {
        let status = Command::new("mount").args(arguments).arg(self.0.path()).status().await;
        assert!(status.unwrap().success());
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn take_up(&self, name: &str, bytes: u64) -> io::Result<u64> {
        io::copy(&mut io::repeat(1).take(bytes), &mut File::create(self.path(name))?)
    }

    fn fill(&self, name: &str) {
        assert_eq!(self.take_up(name, DISK_BYTES).unwrap_err().kind(), ErrorKind::StorageFull);
    }
}

impl Drop for Disk {
    fn drop(&mut self) {
        let _ = std::process::Command::new("umount").arg("--lazy").arg(self.0.path()).status();
    }
}

/// `export` and `backup` succeed with Ann in them, and `doctor` fails with these words.
async fn assert_rescued(site: &Installation, database: Settings<'_>, complaint: &str) {
    let export = site.run(&["export"], database, "").await;
    assert!(export.succeeded && export.stdout.contains(ANN), "{export:?}");
    let backup = site.run(&["backup", "copy.jsonl.gz"], database, "").await;
    assert!(backup.succeeded && backup.stdout.contains("1 entry"), "{backup:?}");
    let doctor = site.run(&["doctor"], database, "").await;
    assert!(!doctor.succeeded && doctor.stdout.contains(complaint), "{doctor:?}");
}

#[tokio::test]
#[ignore = "needs root or user namespaces, to mount a small disk"]
async fn a_filling_disk_is_told_of_and_a_full_one_keeps_nothing_from_its_owner() {
    if !has_own_mounts().await {
        return;
    }
    let (site, disk) = (Installation::new().await, Disk::mount().await);
    let url = sqlite_in(&disk.0, "list.db");
    let database = [("DATABASE_URL", &*url), ("WAITLIST_PRODUCTS", "launch")];
    let app = TestApp::with(&database).await;
    app.member(ANN).await;
    app.owner().await.open("/admin").await.never_says("disk");

    disk.take_up("most", DISK_BYTES / 10 * 8).unwrap();
    app.owner().await.open("/admin").await.says("disk is filling up");
    worker::webhooks::check_alerts(&app.node).await.unwrap();
    assert_eq!(app.texts("SELECT kind FROM alerts").await, ["disk.low"]);
    let doctor = site.run(&["doctor"], &database, "").await;
    assert!(doctor.succeeded && doctor.stdout.contains("warn  database"), "{doctor:?}");
    let mut server = site.serve(&database).await;
    eventually("the log warns", async || server.log().contains("disk is filling up")).await;
    assert_eq!(server.get("/ready").send().await.unwrap().status(), 200);
    server.end_with("TERM").await;

    // An empty log has no room of its own to write in.
    app.node.db.empty_log().await.unwrap();
    disk.fill("rest");
    app.join("bob@example.com").await.is(503);
    app.get("/ready").await.is(503);
    let owner = app.browser();
    let door = owner.open("/admin").await.form("Sign in");
    let home = door.with("email", OWNER).with("password", PASSWORD).submit().await;
    home.is(200).says("disk is full");
    owner.get("/admin/export.csv").await.is(200).has(ANN);
    assert_rescued(&site, &database, "disk is full").await;
    let mut server = site.serve(&database).await;
    assert_eq!(server.get("/ready").send().await.unwrap().status(), 503);
    server.end_with("TERM").await;

    fs::remove_file(disk.path("rest")).unwrap();
    app.get("/ready").await.is(200);
    owner.open("/admin").await.is(200).never_says("disk is full");

    // With no server, there is no room for the files through which SQLite reads.
    app.node.db.close().await;
    drop((app, owner));
    assert!(!disk.path("list.db-shm").exists());
    disk.fill("rest");
    assert_rescued(&site, &database, "disk is full").await;
}

#[tokio::test]
#[ignore = "needs root or user namespaces, to mount a small disk"]
async fn a_read_only_folder_is_exported_and_backed_up_with_what_a_killed_server_left() {
    if !has_own_mounts().await {
        return;
    }
    let nothing: &[&str] = &[];
    for (signal, removed) in [("TERM", nothing), ("KILL", &[]), ("KILL", &["list.db-shm"])] {
        let (site, disk) = (Installation::new().await, Disk::mount().await);
        let url = sqlite_in(&disk.0, "list.db");
        let database = [("DATABASE_URL", &*url), ("WAITLIST_PRODUCTS", "launch")];
        let mut server = site.serve(&database).await;
        assert_eq!(server.join(ANN).await, 202);
        server.end_with(signal).await;
        removed.iter().for_each(|name| fs::remove_file(disk.path(name)).unwrap());
        disk.run_mount(&["-o", "remount,bind,ro"]).await;

        assert_rescued(&site, &database, "takes no writes").await;
        let serve = site.run(&["serve"], &database, "").await;
        assert!(!serve.succeeded && serve.stderr.contains("cannot write"), "{serve:?}");
    }
}
