//! Bringing the files on disk into line with a build, without touching any that toolcast did not write.

use std::{
    collections::{BTreeMap, BTreeSet},
    fmt, fs,
    io::{ErrorKind, Write},
    path::{Component, Path, PathBuf},
};

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

/// Lists the files that the last build wrote, which are the only ones a build may replace or delete.
const LEDGER: &str = "generated/files.txt";
const LEDGER_HEADER: &str = "# Written by toolcast, which replaces or deletes only these files.\n";

/// What a build would change.
pub struct Changes {
    writes: Vec<(PathBuf, String)>,
    deletions: Vec<PathBuf>,
}

impl Changes {
    pub fn plan(root: &Path, files: BTreeMap<String, String>) -> Result<Self> {
        // A file that only shares the ledger's name gives no right to the files that it lists.
        let last_ledger = read(&root.join(LEDGER))?.filter(|text| text.starts_with(LEDGER_HEADER));
        let listed = last_ledger.iter().flat_map(|text| text.lines().chain([LEDGER]));
        let owned: BTreeSet<&str> = listed.filter(|path| is_output(path)).collect();
        let ledger = files.keys().fold(LEDGER_HEADER.to_owned(), |text, path| text + path + "\n");
        let gone = owned.iter().filter(|path| **path != LEDGER && !files.contains_key(**path));
        let deletions = gone.map(|path| root.join(path)).filter(|path| path.is_file()).collect();

        let mut writes = Vec::new();
        for (name, text) in [(LEDGER.to_owned(), ledger)].into_iter().chain(files) {
            let path = root.join(&name);
            match read(&path)? {
                Some(current) if current == text => {}
                Some(_) if !owned.contains(name.as_str()) => {
                    bail!(
                        "{} was not written by toolcast, so it is left alone; move it, or choose another folder with --out",
                        path.display()
                    )
                }
                _ => writes.push((path, text)),
            }
        }
        Ok(Self { writes, deletions })
    }

    pub fn count(&self) -> usize {
        self.writes.len() + self.deletions.len()
    }

    /// Writes every file beside its place first, so that a full disk or a refused folder changes nothing.
    pub fn apply(self) -> Result<()> {
        let staged = self.writes.iter().map(|(path, text)| {
            Ok((
                stage(path, text).with_context(|| format!("cannot write {}", path.display()))?,
                path,
            ))
        });
        let staged = staged.collect::<Result<Vec<_>>>()?;
        for path in &self.deletions {
            fs::remove_file(path).with_context(|| format!("cannot delete {}", path.display()))?;
        }
        for (file, path) in staged {
            file.persist(path).with_context(|| format!("cannot replace {}", path.display()))?;
        }
        Ok(())
    }
}

/// Each file on a new line.
impl fmt::Display for Changes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.writes.iter().try_for_each(|(path, _)| write!(f, "\n  {}", path.display()))?;
        self.deletions.iter().try_for_each(|path| write!(f, "\n  {} (removed)", path.display()))
    }
}

/// A file's text, with the line ends that a checkout may have converted put back.
fn read(path: &Path) -> Result<Option<String>> {
    match fs::read(path) {
        Ok(bytes) => Ok(Some(String::from_utf8_lossy(&bytes).replace("\r\n", "\n"))),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) => Err(error).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Whether a line of the ledger names a place that a build can have written.
fn is_output(path: &str) -> bool {
    let is_inside = Path::new(path).components().all(|part| matches!(part, Component::Normal(_)));
    is_inside && (path.starts_with("generated/") || path.starts_with("site/"))
}

pub fn stage(path: &Path, text: &str) -> std::io::Result<NamedTempFile> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut builder = tempfile::Builder::new();
    // A temporary file is private by default, and a web server must be able to read the site.
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    let mut file = builder.tempfile_in(folder)?;
    file.write_all(text.as_bytes())?;
    Ok(file)
}
