//! Builds a crate's worker, once for each content.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{LazyLock, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::api::Api;
use super::cargo::{Refusal, Workshop};
use super::harness::Harness;
use super::inputs::Inputs;
use super::instrument::{Level, Marked};
use super::package::{self, Found};
use crate::languages::build::{LoadCause, LoadError, cannot_write, compile, fingerprint, once, stamp, write};
use crate::languages::launch::{Entry, Variant};
use crate::spec::{Diagnostic, Location};

/// Of the compiler's errors, so many are shown.
const MOST_SHOWN: usize = 5;

/// What building the crate as it is has shown.
#[derive(Default, Serialize, Deserialize)]
pub struct Findings {
    level: Level,
    /// The parts of the harness that do not compile, by their places, each with the compiler's reason.
    pub left_out: BTreeMap<usize, String>,
    /// The folder in which the compiler saw the package.
    stand_in: PathBuf,
}

pub struct Crate {
    pub found: Found,
    pub inputs: Inputs,
    options: Vec<String>,
    /// In the cache. It has the program, and all that a variant's build starts from.
    folder: PathBuf,
}

/// The program, and the package's folder.
pub fn worker(
    folder: &Path,
    entries: &[Entry<'_>],
    variant: Option<&Variant>,
) -> Result<Vec<PathBuf>, LoadError> {
    let own = Crate::build(folder, entries[0].location)?;
    let is_own_edit = |variant: &&Variant| {
        let text = std::fs::read_to_string(&variant.path).unwrap_or_default();
        own.inputs.sources.contains(&variant.path) && text.trim_start_matches('\u{feff}') != &*variant.text
    };
    let built = variant.filter(is_own_edit).map_or(Ok(own.folder.clone()), |variant| own.vary(variant))?;
    Ok(vec![built.join("worker"), own.found.package.folder().into()])
}

/// A project may choose its own compiler.
fn compiler_at(home: &Path) -> Result<String, LoadError> {
    static KNOWN: LazyLock<Mutex<HashMap<PathBuf, String>>> = LazyLock::new(Mutex::default);
    let mut known = KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if !known.contains_key(home) {
        known.insert(
            home.into(),
            compile(Command::new("rustc").arg("-vV").current_dir(home), "the crate", super::ADVICE)?,
        );
    }
    Ok(known[home].clone())
}

fn keep(file: &Path, folder: &Path, name: &str) -> Result<(), LoadError> {
    std::fs::copy(file, folder.join(name)).map(drop).map_err(|error| cannot_write(folder, error))
}

impl Crate {
    /// `folder` is the spec's.
    pub fn build(folder: &Path, location: &Location) -> Result<Self, LoadError> {
        let start = folder.join(location.project.as_deref().unwrap_or(Path::new("")));
        let found = package::find(&start, &location.container)?;
        let (inputs, options) = (Inputs::of(&found)?, location.options.clone());
        let setting =
            [compiler_at(&found.home)?, std::env::var("RUSTFLAGS").unwrap_or_default(), inputs.key.clone()];
        let own = stamp(&std::env::current_exe().unwrap_or_default());
        let key = fingerprint(
            setting
                .iter()
                .chain(&options)
                .map(String::as_bytes)
                .chain([&own[..], found.package.name.as_bytes()]),
        );
        let unbuilt = Self { found, inputs, options, folder: PathBuf::new() };
        Ok(Self { folder: once(key, |output| unbuilt.build_into(output))?, ..unbuilt })
    }

    pub fn findings(&self) -> Findings {
        let stored = std::fs::read(self.folder.join("findings.json")).unwrap_or_default();
        serde_json::from_slice(&stored).unwrap_or_default()
    }

    pub fn api(&self) -> Result<Api, LoadError> {
        self.api_in(&self.folder.join("api.json"), &self.findings().stand_in)
    }

    fn api_in(&self, file: &Path, stand_in: &Path) -> Result<Api, LoadError> {
        let json = std::fs::read(file).ok().and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let api = json.and_then(|json| Api::read(json, stand_in));
        api.ok_or_else(|| {
            let message = format!(
                "mumt cannot read what this version of rustdoc says of `{}`",
                self.found.package.name
            );
            Diagnostic::new(None, message)
                .help("a newer mumt may, or set RUSTUP_TOOLCHAIN to 1.95".to_string())
                .into()
        })
    }

    fn build_into(&self, output: &Path) -> Result<(), LoadError> {
        let workshop = Workshop::open(&self.found, &self.inputs, &self.options, None)?;
        workshop.lay_out(BTreeMap::new())?;
        let documented = match workshop.document()? {
            Ok(file) => file,
            // The compiler says it better, and sees more.
            Err(refusal) => {
                return Err(self.failure(&workshop.build("fn main() {}")?.err().unwrap_or(refusal), None));
            }
        };
        let stand_in = workshop.stand_in(self.found.package.folder());
        let api = self.api_in(&documented, &stand_in)?;
        keep(&documented, output, "api.json")?;
        let mut findings = Findings { stand_in, ..Findings::default() };
        let program = loop {
            match (self.assemble(&workshop, &api, &mut findings, None)?, findings.level.next()) {
                (Ok(program), _) => break program,
                (Err(refusal), Some(level)) if !refusal.complaints.is_empty() => {
                    log::debug!("{:?} does not compile: {}", findings.level, refusal.complaints[0].rendered);
                    findings.level = level;
                }
                (Err(refusal), _) => return Err(self.failure(&refusal, None)),
            }
        };
        keep(&program, output, "worker")?;
        keep(&workshop.lock_file(), output, "Cargo.lock")?;
        write(output, "findings.json", serde_json::to_vec(&findings).unwrap_or_default()).map(drop)
    }

    fn vary(&self, variant: &Variant) -> Result<PathBuf, LoadError> {
        let file = variant.path.strip_prefix(&self.inputs.base).unwrap_or(&variant.path);
        let key = fingerprint([
            self.folder.as_os_str().as_encoded_bytes(),
            file.as_os_str().as_encoded_bytes(),
            variant.text.as_bytes(),
        ]);
        once(key, |output| {
            let workshop = Workshop::open(
                &self.found,
                &self.inputs,
                &self.options,
                Some(&self.folder.join("Cargo.lock")),
            )?;
            let built = self.assemble(&workshop, &self.api()?, &mut self.findings(), Some(variant))?;
            keep(&built.map_err(|refusal| self.failure(&refusal, Some(&variant.path)))?, output, "worker")
        })
    }

    /// Builds the program, less the parts of the harness that the compiler's errors fall in.
    fn assemble(
        &self,
        workshop: &Workshop<'_>,
        api: &Api,
        findings: &mut Findings,
        variant: Option<&Variant>,
    ) -> Result<Result<PathBuf, Refusal>, LoadError> {
        let Marked { texts, sites } =
            Marked::new(&self.found.package, &self.inputs.sources, findings.level, variant);
        workshop.lay_out(texts)?;
        let home = self.found.package.folder();
        let files =
            Vec::from_iter(self.inputs.sources.iter().map(|file| file.strip_prefix(home).unwrap_or(file)));
        let harness = Harness::new(api, (&workshop.stand_in(home), &files), sites.as_deref());
        loop {
            let refusal = match workshop.build(&harness.text(&findings.left_out))? {
                Err(refusal) => refusal,
                built => return Ok(built),
            };
            let known = findings.left_out.len();
            for complaint in &refusal.complaints {
                for part in complaint.harness_lines.iter().filter_map(|line| harness.part_at(*line)) {
                    log::debug!("left out of the worker: {}", complaint.rendered);
                    findings.left_out.entry(part).or_insert_with(|| complaint.message.clone());
                }
            }
            if findings.left_out.len() == known {
                return Ok(Err(refusal));
            }
        }
    }

    /// It has the lines that the errors fall on, in the file that is `varied`.
    fn failure(&self, Refusal { complaints, said }: &Refusal, varied: Option<&Path>) -> LoadError {
        let places = complaints.iter().flat_map(|complaint| &complaint.places);
        let lines = places.filter(|(file, _)| Some(&**file) == varied).map(|(_, line)| *line).collect();
        let help =
            match String::from_iter(complaints.iter().take(MOST_SHOWN).map(|own| own.rendered.as_str())) {
                errors if errors.is_empty() => format!("cargo says:\n{said}"),
                errors => format!("rustc says:\n{}", errors.trim_end()),
            };
        let diagnostic =
            Diagnostic::new(None, format!("`{}` does not compile", self.found.package.name)).help(help);
        LoadError { cause: LoadCause::Malformed(lines), diagnostic }
    }
}
