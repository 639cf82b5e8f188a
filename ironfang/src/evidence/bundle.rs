//! A ZIP of named files, with a signed manifest that lists them all.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{BufReader, Read, Seek, SeekFrom, Write},
};

use anyhow::{Context, Result, ensure};
use jiff::Timestamp;
use serde::{Deserialize, Serialize, de::DeserializeOwned};
use serde_json::{Map, Value};

use super::{
    Signer, canonical,
    signer::{PublicKey, Signature},
    zip,
};
use crate::hex;

const FORMAT: &str = "ironfang/evidence/v1";
const MANIFEST: &str = "manifest.json";
const SIGNATURE: &str = "signature.json";
const MAX_JSON_BYTES: u64 = 64 << 20;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    pub format: String,
    pub product: String,
    pub generated_at: Timestamp,
    pub files: Vec<FileEntry>,
    /// The product's own members.
    #[serde(flatten)]
    pub details: Map<String, Value>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct FileEntry {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

impl FileEntry {
    pub fn of(path: &str, bytes: &[u8]) -> Self {
        Self { path: path.into(), bytes: bytes.len() as u64, sha256: hex::sha256(bytes) }
    }
}

/// Writes each file straight to `out`, so a bundle need not fit in memory.
pub struct BundleWriter<W> {
    out: W,
    directory: zip::Directory,
    files: Vec<FileEntry>,
}

/// A finished bundle.
pub struct Sealed<W> {
    pub out: W,
    pub signature: Signature,
}

impl<W: Write> BundleWriter<W> {
    pub fn new(out: W) -> Self {
        Self { out, directory: zip::Directory::default(), files: Vec::new() }
    }

    /// Adds a file. Each part of its path is made of letters, digits and `._-`.
    pub fn add(&mut self, path: &str, bytes: &[u8]) -> Result<FileEntry> {
        self.directory.write_file(&mut self.out, path, bytes)?;
        let entry = FileEntry::of(path, bytes);
        self.files.push(entry.clone());
        Ok(entry)
    }

    /// Adds the manifest, with the members of the object `details`, and its signature.
    pub fn seal(
        mut self,
        signer: &Signer,
        product: &str,
        details: &impl Serialize,
        generated_at: Timestamp,
    ) -> Result<Sealed<W>> {
        let manifest = canonical(&Manifest {
            format: FORMAT.into(),
            product: product.into(),
            generated_at,
            files: self.files,
            details: serde_json::from_value(serde_json::to_value(details)?)?,
        })?;
        let signature = signer.sign(MANIFEST, &manifest, generated_at);
        self.directory.write_file(&mut self.out, MANIFEST, &manifest)?;
        self.directory.write_file(&mut self.out, SIGNATURE, &canonical(&signature)?)?;
        self.out.write_all(&self.directory.finish())?;
        Ok(Sealed { out: self.out, signature })
    }
}

/// A bundle whose signature is good, and whose files are exactly those of its manifest.
pub struct Bundle {
    pub manifest: Manifest,
    pub signature: Signature,
    contents: Contents,
}

struct Contents {
    file: File,
    /// Each file as it was found, with the offset of its bytes.
    found: BTreeMap<String, (FileEntry, u64)>,
}

impl Bundle {
    pub fn open(file: File, trusted: &[PublicKey]) -> Result<Self> {
        let (mut found, mut order) = (BTreeMap::new(), Vec::new());
        zip::read(BufReader::new(&file), |path, offset, bytes| {
            ensure!(!found.contains_key(&path), "{path} is there twice");
            found.insert(path.clone(), (FileEntry::of(&path, bytes), offset));
            order.push(path);
            Ok(())
        })?;
        let contents = Contents { file, found };

        let (signed, stated) = (contents.read(MANIFEST)?, contents.read(SIGNATURE)?);
        let signature: Signature = serde_json::from_slice(&stated).context(SIGNATURE)?;
        signature.check(MANIFEST, &signed, trusted)?;
        let manifest: Manifest = serde_json::from_slice(&signed).context(MANIFEST)?;
        ensure!(manifest.format == FORMAT, "this release cannot read {:?}", manifest.format);
        ensure!(
            signature.signed_at == manifest.generated_at && canonical(&signature)? == stated,
            "{SIGNATURE} has been altered"
        );

        for entry in &manifest.files {
            ensure!(contents.find(&entry.path)?.0 == *entry, "{} has been altered", entry.path);
        }
        let listed = manifest.files.iter().map(|it| &*it.path).chain([MANIFEST, SIGNATURE]);
        for (path, listed) in order.iter().zip(listed.map(Some).chain([None])) {
            ensure!(listed == Some(path), "{path} is not in the manifest, or is out of place");
        }
        Ok(Self { manifest, signature, contents })
    }

    /// The product's own members of the manifest.
    pub fn details<T: DeserializeOwned>(&self) -> Result<T> {
        serde_json::from_value(self.manifest.details.clone().into()).context(MANIFEST)
    }

    /// The size and hash of one of its files.
    pub fn entry(&self, path: &str) -> Result<&FileEntry> {
        Ok(&self.contents.find(path)?.0)
    }

    /// One of its JSON files.
    pub fn json<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        serde_json::from_slice(&self.contents.read(path)?).context(path.to_owned())
    }
}

impl Contents {
    fn find(&self, path: &str) -> Result<&(FileEntry, u64)> {
        self.found.get(path).with_context(|| format!("{path} is missing"))
    }

    fn read(&self, path: &str) -> Result<Vec<u8>> {
        let (entry, offset) = self.find(path)?;
        ensure!(entry.bytes <= MAX_JSON_BYTES, "{path} is over 64 MiB");
        let (mut file, mut bytes) = (&self.file, vec![0; entry.bytes as usize]);
        file.seek(SeekFrom::Start(*offset))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }
}
