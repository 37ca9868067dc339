//! A temporary project, and the `mumt` binary run inside it.
#![allow(dead_code)] // Each test binary uses a part.

pub mod differential;
mod released;
pub mod server;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value as Json;

pub struct Project {
    folder: tempfile::TempDir,
    environment: Vec<(String, OsString)>,
}

pub struct Run {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

impl Project {
    pub fn new(files: &[(&str, &str)]) -> Self {
        // Every test also shows that spaces and accents in the path do no harm.
        let folder = tempfile::Builder::new().prefix("mumt café ").tempdir().unwrap();
        let project = Self { folder, environment: Vec::new() };
        files.iter().for_each(|(name, content)| project.write(name, content));
        project
    }

    /// `f` from `source`; `rest` is the spec after the line that locates it.
    pub fn python(source: &str, rest: &str) -> Self {
        Self::new(&[
            ("code.py", source),
            ("a.mumt.toml", &format!("[functions.f]\npython = 'code.py:f'\n{rest}")),
        ])
    }

    pub fn node(source: &str, rest: &str) -> Self {
        Self::new(&[
            ("code.js", source),
            ("a.mumt.toml", &format!("[functions.f]\nnode = 'code.js:f'\n{rest}")),
        ])
    }

    /// `f` from a C or Java file.
    pub fn compiled(file: &str, source: &str, rest: &str) -> Self {
        let key = file.rsplit('.').next().unwrap();
        Self::new(&[(file, source), ("a.mumt.toml", &format!("[functions.f]\n{key} = '{file}:f'\n{rest}"))])
    }

    /// A copy of the files in a folder of `examples/`.
    pub fn example(name: &str) -> Self {
        let project = Self::new(&[]);
        for entry in repository("examples")
            .join(name)
            .read_dir()
            .unwrap()
            .flatten()
            .filter(|entry| entry.path().is_file())
        {
            std::fs::copy(entry.path(), project.folder.path().join(entry.file_name())).unwrap();
        }
        project
    }

    /// A copy of a folder of the repository, and all below it.
    pub fn copy_of(folder: &str) -> Self {
        let project = Self::new(&[]);
        let mut copy = Command::new("cp");
        assert!(
            copy.arg("-R")
                .arg(repository(folder).join("."))
                .arg(project.folder.path())
                .status()
                .unwrap()
                .success()
        );
        project
    }

    /// Checks that each relation has the status that the start of its name gives, on seeds 1 to `seeds`.
    #[track_caller]
    pub fn expect_named_verdicts(&self, seeds: u64, flags: &str) {
        for seed in 1..=seeds {
            let is_wrong = |relation: &Json| {
                let right: &[&str] = match relation["name"].as_str().unwrap().split('_').next().unwrap() {
                    "true" => &["holds"],
                    "false" => &["violated"],
                    "broken" => &["error"],
                    "empty" => &["untested"],
                    "unsure" => &["violated", "untested"],
                    other => panic!("`{other}` names no verdict"),
                };
                !right.iter().any(|status| relation["status"] == *status)
            };
            let relations = self.check(&format!("--seed {seed} {flags}"));
            let show = |relation: &Json| {
                ["name", "status", "holds", "message", "counterexample"]
                    .map(|key| relation[key].to_string())
                    .join(" ")
            };
            let wrong: Vec<String> =
                relations.iter().filter(|relation| is_wrong(relation)).map(show).collect();
            assert!(wrong.is_empty(), "seed {seed}:\n{}", wrong.join("\n"));
        }
    }

    pub fn with(mut self, variable: &str, value: impl Into<OsString>) -> Self {
        self.environment.push((variable.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn replace(&self, name: &str, old: &str, new: &str) {
        assert!(self.read(name).contains(old), "{name} has no {old:?}");
        self.write(name, self.read(name).replace(old, new));
    }

    /// `arguments` are split at spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_mumt"));
        command.env("XDG_CACHE_HOME", env!("CARGO_TARGET_TMPDIR"));
        command
            .args(arguments.split_whitespace())
            .current_dir(self.folder.path())
            .envs(self.environment.clone());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        self.command(arguments).output().unwrap().into()
    }

    /// The relations of `mumt check` on seed 1 unless told otherwise, with no failure saved from before.
    #[track_caller]
    pub fn check(&self, flags: &str) -> Vec<Json> {
        let _ = std::fs::remove_dir_all(self.path(".mumt"));
        let seed = if flags.contains("--seed") { "" } else { "--seed 1" };
        // Explaining takes time, so a test that wants it says `--explain`.
        let flags = if flags.contains("explain") {
            flags.replace("--explain", "")
        } else {
            format!("{flags} --no-explain")
        };
        let run = self.run(&format!("check --format json {seed} {flags}"));
        let relations = run.json()["relations"].as_array().unwrap().clone();
        assert!(!relations.is_empty(), "nothing was checked: {}", run.stderr);
        assert_eq!(run.code, i32::from(relations.iter().any(|relation| relation["status"] != "holds")));
        relations
    }

    /// The only relation, which must have this status.
    #[track_caller]
    pub fn expect(&self, status: &str, flags: &str) -> Json {
        let [relation] = self.check(flags).try_into().unwrap();
        assert_eq!(relation["status"], status, "{relation:#}");
        relation
    }

    #[track_caller]
    pub fn expect_all_hold(&self, flags: &str) -> Vec<Json> {
        let relations = self.check(flags);
        relations.iter().for_each(|relation| assert_eq!(relation["status"], "holds", "{relation:#}"));
        relations
    }

    /// The relations of `mumt discover` on seed 1. By its exit code, it has explored some function.
    #[track_caller]
    pub fn discover(&self, flags: &str) -> Vec<Json> {
        let run = self.run(&format!("discover --format json --seed 1 {flags}"));
        let relations = run.json()["relations"].as_array().unwrap().clone();
        assert_eq!(run.code, i32::from(relations.iter().any(|relation| relation["status"] == "suspect")));
        relations
    }

    /// As [`Self::discover`], where some relations must be found, and all must hold.
    #[track_caller]
    pub fn discover_no_suspect(&self, flags: &str) -> Vec<Json> {
        let relations = self.discover(flags);
        assert!(!relations.is_empty(), "no relation was found");
        relations.iter().for_each(|relation| assert_eq!(relation["status"], "holds", "{relation:#}"));
        relations
    }

    #[track_caller]
    pub fn wait_until(&self, has_happened: impl Fn() -> bool) {
        let start = std::time::Instant::now();
        while !has_happened() {
            assert!(start.elapsed().as_secs() < 120, "it never happened");
            std::thread::sleep(std::time::Duration::from_millis(20));
        }
    }

    /// The message of a command that must exit 2 and print no result.
    #[track_caller]
    pub fn refusal(&self, arguments: &str) -> String {
        let run = self.run(arguments);
        assert_eq!((run.code, run.stdout.as_str()), (2, ""), "{}", run.stderr);
        run.stderr
    }
}

impl From<std::process::Output> for Run {
    fn from(output: std::process::Output) -> Self {
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code().unwrap_or(-1), stdout, stderr }
    }
}

impl Run {
    #[track_caller]
    pub fn json(&self) -> Json {
        serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no JSON:\n{}\n{}", self.stdout, self.stderr))
    }
}

/// The end of a spec: one function's parameters and one relation.
pub fn spec(params: &[&str], holds: &str) -> String {
    format!("params = {params:?}\n[relations.r]\nholds = {holds:?}\n")
}

#[track_caller]
pub fn assert_has(text: &str, wanted: &str) {
    assert!(text.contains(wanted), "expected {wanted:?} in:\n{text}");
}

/// The relation with this text, which must have this status.
#[track_caller]
pub fn found<'a>(relations: &'a [Json], status: &str, holds: &str) -> &'a Json {
    let show =
        |relation: &Json| format!("{} {} when {}", relation["status"], relation["holds"], relation["when"]);
    let listing: Vec<String> = relations.iter().map(show).collect();
    let relation =
        relations.iter().find(|relation| relation["holds"] == holds && relation["status"] == status);
    relation.unwrap_or_else(|| panic!("no {status} {holds:?} among {listing:#?}"))
}

/// What a seed fixes of each relation, however the run was spread.
pub fn verdicts(relations: &[Json]) -> Vec<[&Json; 3]> {
    relations.iter().map(|relation| ["name", "status", "counterexample"].map(|key| &relation[key])).collect()
}

/// `arguments` are split at spaces.
#[track_caller]
pub fn git(project: &Project, arguments: &str) -> String {
    let mut command = Command::new("git");
    command.args(["-c", "user.name=test", "-c", "user.email=test@example.org", "-c", "commit.gpgsign=false"]);
    let output = command.args(arguments.split(' ')).current_dir(project.path("")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}
