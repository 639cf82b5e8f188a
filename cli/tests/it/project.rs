//! A scratch copy of the example shop.

use std::{
    collections::BTreeMap,
    fs,
    path::{Path, PathBuf},
    process::Command,
    time::SystemTime,
};

use tempfile::TempDir;

pub const EXAMPLE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/shop");

/// A tool for the example's last product.
pub const TRACK: &str = "
      track:
        description: Where a parcel is.
        effect: read
        input: { code: string }
        output: { depot: string }
";

pub struct Project(TempDir);

/// How a command ended.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
        Self { status: output.status.code().unwrap(), stdout, stderr }
    }

    /// The standard output of a command that must have succeeded.
    #[track_caller]
    pub fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout
    }

    /// The standard error of a command that must have ended with `status`.
    #[track_caller]
    pub fn failure(self, status: i32) -> String {
        assert_eq!(self.status, status, "{self:?}");
        self.stderr
    }
}

impl Project {
    pub fn empty() -> Self {
        Self(TempDir::new_in(env!("CARGO_TARGET_TMPDIR")).unwrap())
    }

    /// The example's hand-written files.
    pub fn new() -> Self {
        let project = Self::empty();
        for name in ["catalog.yaml", "src/main.rs", "src/shipping.rs"] {
            project.write(name, fs::read(Path::new(EXAMPLE).join(name)).unwrap());
        }
        project
    }

    /// The same after a first build.
    pub fn built() -> Self {
        let project = Self::new();
        project.toolcast("build").success();
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Writes a file in one step, by renaming, as many editors do.
    pub fn save(&self, name: &str, text: &str) {
        self.write("unsaved", text);
        fs::rename(self.path("unsaved"), self.path(name)).unwrap();
    }

    pub fn append(&self, name: &str, text: &str) {
        self.write(name, self.read(name) + text);
    }

    #[track_caller]
    pub fn replace(&self, name: &str, from: &str, to: &str) {
        let text = self.read(name);
        assert!(text.contains(from), "{name} has no `{from}`");
        self.write(name, text.replace(from, to));
    }

    /// `program` with these words as its arguments, to be run in the project's folder.
    pub fn command(&self, program: impl AsRef<Path>, words: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(words.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn toolcast(&self, words: &str) -> Run {
        Run::of(&mut self.command(env!("CARGO_BIN_EXE_toolcast"), words))
    }

    /// Every file, with when it was written and what it holds.
    pub fn files(&self) -> BTreeMap<PathBuf, (SystemTime, Vec<u8>)> {
        let (mut files, mut pending) = (BTreeMap::new(), vec![self.0.path().to_owned()]);
        while let Some(path) = pending.pop() {
            if path.is_dir() {
                pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
            } else {
                let written = path.metadata().unwrap().modified().unwrap();
                files.insert(path.clone(), (written, fs::read(path).unwrap()));
            }
        }
        files
    }
}
