//! A program that prints its commit, built from each kind of source.

use std::{fs, path::Path, process::Command};

use tempfile::TempDir;

const MAIN: &str = r#"fn main() { print!("{}", toolcast_commit::commit!().unwrap_or("none")) }"#;

#[test]
#[ignore = "needs git"]
fn the_commit_is_the_programs_own_wherever_its_source_came_from() {
    let scratch = TempDir::new().unwrap();
    let root = scratch.path();
    let run = |folder: &Path, line: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-ec", line]).current_dir(folder).env_remove("SOURCE_COMMIT");
        shell.env("CARGO_TARGET_DIR", root.join("target")).env("CARGO", env!("CARGO"));
        let output = shell.output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().trim().to_owned()
    };
    let built = |folder: &Path| run(folder, "\"$CARGO\" run --offline --quiet");
    let project = root.join("project");
    fs::create_dir_all(project.join("src")).unwrap();
    let manifest = format!(
        "[workspace]\n[package]\nname = 'app'\nedition = '2024'\n\
         [dependencies]\ntoolcast-commit.path = {:?}",
        env!("CARGO_MANIFEST_DIR")
    );
    for (name, text) in [
        ("Cargo.toml", &*manifest),
        ("src/main.rs", MAIN),
        (".git_archival.txt", "node: $Format:%H$"),
        (".gitattributes", ".git_archival.txt export-subst"),
    ] {
        fs::write(project.join(name), text).unwrap();
    }
    let commit = "git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false \
                  commit --quiet --allow-empty --message change; git rev-parse HEAD";

    let first = run(&project, &format!("git init --quiet; git add .; {commit}"));
    assert_eq!(built(&project), first);
    let second = run(&project, commit);
    assert_eq!(built(&project), second);
    assert_eq!(run(&project, "SOURCE_COMMIT=given \"$CARGO\" run --offline --quiet"), "given");

    // Cargo itself needs no git program, so this one fails.
    let install = "mkdir bin; ln -s /usr/bin/false bin/git; PATH=$PWD/bin:$PATH CARGO_HOME=$PWD/home \
                   \"$CARGO\" install --quiet --debug --git file://$PWD/project; home/bin/app";
    assert_eq!(run(root, install), second);

    // Both are inside a repository whose commit is not theirs. Their files are newer than any build.
    run(&project, &format!("mkdir archive; git archive {first} | tar -xm -C archive"));
    assert_eq!(built(&project.join("archive")), first);
    run(&project, "mkdir copy; cp -R Cargo.toml src copy");
    assert_eq!(built(&project.join("copy")), "none");
}
