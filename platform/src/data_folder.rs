//! The folder where a server keeps its keys, private to its owner.

use std::{
    fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};
use aws_lc_rs::signature::{ECDSA_P256_SHA256_FIXED_SIGNING, EcdsaKeyPair};
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use tempfile::NamedTempFile;

use crate::cli::Usage;

const KEYS: &str = "keys.json";
const DEPLOYMENT: &str = "server.json";

pub struct DataFolder(PathBuf);

#[derive(Serialize, Deserialize)]
pub struct Keys {
    /// A P-256 key in PKCS #8, which signs access tokens.
    pub signing: Vec<u8>,
    /// Signs task ids and request state.
    pub sealing: [u8; 32],
}

/// What the server last started as, which `token` needs to know.
#[derive(Serialize, Deserialize)]
pub struct Deployment {
    pub public_url: String,
    pub scopes: Vec<String>,
}

impl DataFolder {
    pub fn create(path: &Path) -> Result<Self> {
        let mut folders = fs::DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
        if !path.exists() {
            folders
                .recursive(true)
                .create(path)
                .with_context(|| format!("cannot create {}", path.display()))?;
            fs::write(path.join(".gitignore"), "*\n")?;
        }
        Ok(Self(path.into()))
    }

    /// A folder in which a server has run.
    pub fn open(path: &Path) -> Result<(Self, Deployment)> {
        let folder = Self(path.into());
        let unused = || {
            Usage(format!(
                "no server has used {}; start one, or name its folder with --data-dir",
                path.display()
            ))
        };
        let deployment = folder.read(DEPLOYMENT)?.ok_or_else(unused)?;
        Ok((folder, deployment))
    }

    /// The keys, which are made on first use.
    pub fn keys(&self) -> Result<Keys> {
        if let Some(keys) = self.read(KEYS)? {
            return Ok(keys);
        }
        let pair = EcdsaKeyPair::generate(&ECDSA_P256_SHA256_FIXED_SIGNING)?;
        let mut keys = Keys { signing: pair.to_pkcs8v1()?.as_ref().into(), sealing: [0; 32] };
        aws_lc_rs::rand::fill(&mut keys.sealing)?;
        match self.staged(&keys)?.persist_noclobber(self.0.join(KEYS)) {
            // Another process got there first, and its keys stand.
            Err(lost) if lost.error.kind() == ErrorKind::AlreadyExists => self.keys(),
            persisted => Ok(persisted.map(|_| keys)?),
        }
    }

    pub fn record(&self, deployment: &Deployment) -> Result<()> {
        self.staged(deployment)?.persist(self.0.join(DEPLOYMENT))?;
        Ok(())
    }

    fn read<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let path = self.0.join(name);
        let parsed = match fs::read(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            bytes => bytes.and_then(|bytes| Ok(serde_json::from_slice(&bytes)?)),
        };
        parsed.with_context(|| format!("cannot read {}", path.display()))
    }

    fn staged(&self, value: &impl Serialize) -> Result<NamedTempFile> {
        let mut file = NamedTempFile::new_in(&self.0)
            .with_context(|| format!("cannot write in {}", self.0.display()))?;
        file.write_all(&serde_json::to_vec(value)?)?;
        file.as_file().sync_all()?;
        Ok(file)
    }
}
