//! The data folder. Everything in it is private to its owner.

use std::{
    collections::BTreeMap,
    fs::{self, File},
    io::{self, ErrorKind, Write},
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
/// How many migrations of each part SQLite has, as JSON. Every release reads this first.
const SCHEMA: &str = "schema.json";
const FILES: &str = "blobs";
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
        Ok(format!("sqlite:{}", utf8_percent_encode(&self.sqlite_path()?, NON_ALPHANUMERIC)))
    }

    pub fn sqlite_path(&self) -> Result<String> {
        let path = self.path.join(SQLITE);
        // SQLite would make it readable by all. Its journal files take the same permissions.
        if !path.exists() {
            touch(&path)?;
        }
        Ok(path.to_str().context("the data folder's path is not UTF-8")?.into())
    }

    pub fn schema(&self) -> Result<BTreeMap<String, usize>> {
        let path = self.path.join(SCHEMA);
        let schema = unless_missing(fs::read(&path)).and_then(|json| {
            Ok(json.map(|json| serde_json::from_slice(&json)).transpose()?.unwrap_or_default())
        });
        schema.with_context(|| format!("cannot read {}", path.display()))
    }

    pub fn note_schema(&self, schema: &BTreeMap<String, usize>) -> Result<()> {
        if self.schema()? != *schema {
            self.write(SCHEMA, &serde_json::to_string(schema)?)?;
        }
        Ok(())
    }

    pub fn remembered_url(&self, vault: &Vault) -> Result<Option<String>> {
        let encrypted = unless_missing(fs::read_to_string(self.path.join(DATABASE_URL)))?;
        encrypted.map(|url| Ok(String::from_utf8(vault.decrypt(&url)?)?)).transpose()
    }

    pub fn remember_url(&self, vault: &Vault, url: Option<&str>) -> Result<()> {
        let path = self.path.join(DATABASE_URL);
        match url {
            Some(url) => self.write(DATABASE_URL, &vault.encrypt(url.as_bytes())?),
            None if path.exists() => Ok(fs::remove_file(path)?),
            None => Ok(()),
        }
    }

    /// Whether the folder `other` is this one, or is or would be in it.
    pub fn contains(&self, other: &Path) -> bool {
        let existing = other.ancestors().find_map(|it| it.canonicalize().ok());
        let both = self.path.canonicalize().ok().zip(existing);
        both.is_some_and(|(own, other)| other.starts_with(own))
    }

    pub fn copy_master_key(&self, to: &Self) -> Result<()> {
        to.write(MASTER_KEY, fs::read_to_string(self.path.join(MASTER_KEY))?.trim())
    }

    /// Copies the stored files, and counts them.
    pub fn copy_files(&self, to: &Self) -> Result<usize> {
        copy_tree(&self.path.join(FILES), &to.path.join(FILES))
    }

    pub fn rename(self, to: &Path) -> Result<()> {
        fs::rename(&self.path, to).with_context(|| format!("cannot create {}", to.display()))?;
        [to].into_iter().chain(to.parent()).try_for_each(sync_folder)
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

/// A server may delete an expired file meanwhile, or rename one that it has finished writing.
fn copy_tree(from: &Path, to: &Path) -> Result<usize> {
    let reading = |path: &Path| format!("cannot read {}", path.display());
    let Some(entries) = unless_missing(fs::read_dir(from)).with_context(|| reading(from))? else {
        return Ok(0);
    };
    create_private_folder(to)?;
    let mut count = 0;
    for entry in entries {
        let entry = entry?;
        let (from, to) = (entry.path(), to.join(entry.file_name()));
        if from.is_dir() {
            count += copy_tree(&from, &to)?;
        } else if let Some(mut file) =
            unless_missing(File::open(&from)).with_context(|| reading(&from))?
        {
            let mut copy = touch(&to)?;
            let copied = io::copy(&mut file, &mut copy).and_then(|_| copy.sync_all());
            copied.with_context(|| format!("cannot copy {}", from.display()))?;
            count += 1;
        }
    }
    sync_folder(to)?;
    Ok(count)
}

/// Makes a folder's entries durable, where the system lets a folder be opened.
fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(path)?.sync_all()?;
    }
    Ok(())
}

fn unless_missing<T>(outcome: io::Result<T>) -> io::Result<Option<T>> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        outcome => outcome.map(Some),
    }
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
