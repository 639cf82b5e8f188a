//! What a shell sees: completions, help and pipes.

use std::io::pipe;

use crate::project::Project;

#[test]
fn completions_know_the_commands_and_their_options() {
    let project = Project::empty();
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = project.toolcast(&format!("completions {shell}")).success();
        assert!(script.contains("diff") && script.contains("deny-warnings"), "{shell}");
    }
}

#[test]
fn help_has_examples() {
    let project = Project::empty();
    for command in
        ["", "init", "import", "check", "build", "diff", "serve", "schema", "completions"]
    {
        let help = project.toolcast(&format!("{command} --help")).success();
        let (_, examples) = help.split_once("Examples:").expect(command);
        assert!(examples.contains(&format!("toolcast {command}")), "{help}");
    }
}

#[test]
fn a_closed_pipe_leaves_the_exit_status_as_it_would_be() {
    let project = Project::built();
    let cases = [
        ("check", 0),
        ("check --format json", 0),
        ("check src/main.rs", 1),
        ("check absent.yaml", 2),
        ("build", 0),
        ("diff catalog.yaml catalog.yaml", 0),
        ("init new", 0),
        ("schema", 0),
        ("completions bash", 0),
        ("--help", 0),
    ];
    for (words, status) in cases {
        let (reader, writer) = pipe().unwrap();
        drop(reader);
        let mut command = project.command(env!("CARGO_BIN_EXE_toolcast"), words);
        command.stdout(writer.try_clone().unwrap()).stderr(writer);
        assert_eq!(command.status().unwrap().code(), Some(status), "{words}");
    }
}
