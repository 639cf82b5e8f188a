//! The data folder. Everything in it is private to its owner.

use std::{
    fs::{self, File},
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, ensure};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use tempfile::NamedTempFile;

use super::Vault;
use crate::secret;

const LOCK: &str = "lock";
const MASTER_KEY: &str = "master.key";
const SQLITE: &str = "store.sqlite";
/// The server's `--database-url`, encrypted, so that `token` and `admin` find the same database.
const DATABASE_URL: &str = "database-url";
const MIN_MASTER_KEY: usize = 32;

pub struct Folder {
    path: PathBuf,
}

impl Folder {
    pub fn at(path: &Path) -> Result<Self> {
        Ok(Self { path: std::path::absolute(path)? })
    }

    pub fn is_used(&self) -> bool {
        self.path.join(LOCK).exists()
    }

    /// Creates the folder if need be. This process alone sets it up, until the file is dropped.
    pub fn lock(&self) -> Result<File> {
        if !self.path.exists() {
            create_private_folder(&self.path)?;
            self.write(".gitignore", "*")?;
        }
        let lock = touch(&self.path.join(LOCK))?;
        lock.lock()?;
        Ok(lock)
    }

    pub fn ensure_master_key(&self) -> Result<()> {
        if self.path.join(MASTER_KEY).exists() {
            Ok(())
        } else {
            self.write(MASTER_KEY, &secret::random())
        }
    }

    /// The vault of the key in `file`, or else of the folder's own.
    pub fn vault(&self, file: Option<&Path>) -> Result<Vault> {
        let own = self.path.join(MASTER_KEY);
        let path = file.unwrap_or(&own);
        let master = fs::read_to_string(path).with_context(|| {
            format!("cannot read the master key {}; name it with --master-key-file", path.display())
        })?;
        ensure!(
            master.trim().len() >= MIN_MASTER_KEY,
            "{} must hold at least {MIN_MASTER_KEY} random characters",
            path.display()
        );
        Vault::new(master.trim())
    }

    pub fn sqlite_url(&self) -> Result<String> {
        let path = self.path.join(SQLITE);
        // SQLite would make it readable by all. Its journal files take the same permissions.
        if !path.exists() {
            touch(&path)?;
        }
        let path = path.to_str().context("the data folder's path is not UTF-8")?;
        Ok(format!("sqlite:{}", utf8_percent_encode(path, NON_ALPHANUMERIC)))
    }

    pub fn remembered_url(&self, vault: &Vault) -> Result<Option<String>> {
        match fs::read_to_string(self.path.join(DATABASE_URL)) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
            encrypted => Ok(Some(String::from_utf8(vault.decrypt(&encrypted?)?)?)),
        }
    }

    pub fn remember_url(&self, vault: &Vault, url: Option<&str>) -> Result<()> {
        let path = self.path.join(DATABASE_URL);
        match url {
            Some(url) => self.write(DATABASE_URL, &vault.encrypt(url.as_bytes())?),
            None if path.exists() => Ok(fs::remove_file(path)?),
            None => Ok(()),
        }
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let mut file = NamedTempFile::new_in(&self.path)?;
        writeln!(file, "{text}")?;
        file.as_file().sync_all()?;
        file.persist(self.path.join(name))?;
        Ok(())
    }
}

pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders
        .recursive(true)
        .create(path)
        .with_context(|| format!("cannot create {}", path.display()))
}

fn touch(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
        .create(true)
        .append(true)
        .open(path)
        .with_context(|| format!("cannot write {}", path.display()))
}
