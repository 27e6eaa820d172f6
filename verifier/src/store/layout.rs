//! Where everything lies.

use std::env;
use std::path::{Path, PathBuf};

use aromba_catalog::{Error, Result};
use aromba_io::{PathContext, durable};

/// Aromba's three folders, under one prefix.
pub struct Store {
    prefix: PathBuf,
    opt: PathBuf,
    var: PathBuf,
    etc: PathBuf,
}

impl Store {
    /// Root's prefix is `/`, and another user's lies in their data folder. Nothing is created or read yet.
    pub fn at(prefix: Option<&Path>) -> Result<Self> {
        let prefix = match prefix {
            Some(prefix) => std::path::absolute(prefix).at("use the prefix", prefix)?,
            None if rustix::process::geteuid().is_root() => "/".into(),
            None => data_folder()?.join("aromba"),
        };
        let (opt, var, etc) = (prefix.join("opt/aromba"), prefix.join("var/lib/aromba"), prefix.join("etc/aromba"));
        Ok(Self { prefix, opt, var, etc })
    }

    /// Makes the folders, durably. Only their owner can enter those with settings and records.
    pub fn create(&self) -> Result<()> {
        let open = [self.skills(), self.prefix.join("var/lib"), self.prefix.join("etc")].map(|folder| (folder, 0o755));
        let private = [self.etc.clone(), self.records(), self.pending(), self.locks()].map(|folder| (folder, 0o700));
        open.iter().chain(&private).try_for_each(|(folder, mode)| durable::make_folder(folder, *mode))
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Whether this is the machine's own store, the only one that may use its systemd.
    pub fn is_system_wide(&self) -> bool {
        self.prefix == Path::new("/")
    }

    /// The folders that no cage may see.
    pub fn own_folders(&self) -> [PathBuf; 3] {
        [&self.opt, &self.var, &self.etc].map(PathBuf::clone)
    }

    pub fn var(&self) -> &Path {
        &self.var
    }

    pub fn etc(&self) -> &Path {
        &self.etc
    }

    pub fn skills(&self) -> PathBuf {
        self.opt.join("skills")
    }

    pub fn skill(&self, name: &str) -> PathBuf {
        self.skills().join(name)
    }

    pub(super) fn records(&self) -> PathBuf {
        self.var.join("records")
    }

    pub(super) fn pending(&self) -> PathBuf {
        self.var.join("pending")
    }

    pub fn locks(&self) -> PathBuf {
        self.var.join("locks")
    }

    pub fn models(&self, skill: &str) -> PathBuf {
        self.var.join("models").join(skill)
    }

    pub fn secrets(&self, skill: &str) -> PathBuf {
        self.etc.join("secrets").join(skill)
    }

    /// What the owner turned on, set and approved for a skill's chores.
    pub fn settings(&self, skill: &str) -> PathBuf {
        self.var.join("settings").join(skill)
    }

    pub fn state(&self, skill: &str) -> PathBuf {
        self.var.join("state").join(skill)
    }

    pub fn receipts(&self, skill: &str) -> PathBuf {
        self.var.join("receipts").join(skill)
    }

    pub fn alerts(&self, skill: &str) -> PathBuf {
        self.var.join("alerts").join(skill)
    }

    pub fn snapshots(&self, skill: &str) -> PathBuf {
        self.var.join("snapshots").join(skill)
    }

    /// What `remove` takes, besides the record.
    pub(super) fn taken_by_remove(&self, skill: &str) -> [PathBuf; 5] {
        [self.skill(skill), self.models(skill), self.secrets(skill), self.settings(skill), self.alerts(skill)]
    }

    /// What stays until `remove --purge`.
    pub fn taken_by_purge(&self, skill: &str) -> [PathBuf; 3] {
        [self.state(skill), self.receipts(skill), self.snapshots(skill)]
    }
}

fn data_folder() -> Result<PathBuf> {
    let chosen = env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|folder| folder.is_absolute());
    chosen
        .or_else(|| {
            Some(PathBuf::from(env::var_os("HOME")?).join(".local/share")).filter(|folder| folder.is_absolute())
        })
        .ok_or_else(|| Error::new("no-home", "HOME is not set", "give a folder with --prefix"))
}
