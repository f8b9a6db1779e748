//! Runs the examples on a page of the manual.

use std::env;
use std::path::Path;
use std::process::Command;

use umpire_testkit::repo::Repo;

/// Goes through a page's fenced blocks in a fresh repository. A block with a path after its
/// language is written to that path. In a `console` block, each `$ ` line is run and must print
/// the lines below it, up to a line of `...`.
pub(crate) fn run(page: &str) {
    run_with(page, &[]);
}

/// Like [`run`], with these environment variables.
pub(crate) fn run_with(page: &str, variables: &[(&str, &str)]) {
    let repo = Repo::empty();
    let mut commands = 0;
    for block in page.split("\n```").skip(1).step_by(2) {
        let (heading, body) = block.split_once('\n').expect("a block with a body");
        if let Some((_, path)) = heading.split_once(' ') {
            repo.write(path, format!("{body}\n"));
        } else if heading == "console" {
            for session in format!("\n{body}").split("\n$ ").skip(1) {
                let (command, expected) = session.split_once('\n').unwrap_or((session, ""));
                let printed = shell(command, repo.path(), variables);
                match expected.strip_suffix("...") {
                    Some(start) => assert!(printed.starts_with(start), "{command}\n{printed}"),
                    None => assert_eq!(printed.trim_end(), expected, "{command}"),
                }
                commands += 1;
            }
        }
    }
    assert!(commands > 0, "the page has no example");
}

fn shell(command: &str, folder: &Path, variables: &[(&str, &str)]) -> String {
    let binaries = Path::new(env!("CARGO_BIN_EXE_umpire"))
        .parent()
        .expect("a folder");
    let path = format!(
        "{}:{}",
        binaries.display(),
        env::var("PATH").expect("PATH is set")
    );
    let output = Command::new("sh")
        .args(["-c", command])
        .current_dir(folder)
        .env("PATH", path)
        .envs(variables.iter().copied())
        .output()
        .expect("sh starts");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "", "{command}");
    String::from_utf8_lossy(&output.stdout).into_owned()
}
