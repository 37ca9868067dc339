//! The command that starts each runtime's worker.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use sha2::{Digest, Sha256};

use super::confinement::{NO_KERNEL_LAYER, kernel_confines};
use super::loading::Callee;
use super::templates::{Import, ImportKey, Templates};
use crate::lang::FunctionId;
use crate::languages::{self, Entry, LoadError, Start, Variant};
use crate::scratch::Scratch;
use crate::spec::{Diagnostic, Function, Location, Reset, Runtime, Spec};

/// The first function that a process runs, and the text of its variant.
type BuildKey = (usize, Option<Arc<str>>);
type Build = Result<Vec<PathBuf>, LoadError>;

pub struct Launcher {
    pub folder: PathBuf,
    import_roots: Vec<PathBuf>,
    mirror: Option<[PathBuf; 2]>,
    zone: Option<&'static str>,
    /// The spec's, each with its root.
    pub functions: Arc<[Function]>,
    /// Each runtime's interpreter, as its first worker reported it.
    pub interpreters: Mutex<HashMap<Runtime, PathBuf>>,
    builds: Mutex<HashMap<BuildKey, Build>>,
    pub templates: Arc<Templates>,
    /// The folder of each worker that runs from a file.
    scripts: Mutex<HashMap<&'static str, Scratch>>,
}

impl Launcher {
    pub fn new(spec: &Spec) -> Self {
        let mut functions = spec.functions.clone();
        languages::assign_roots(spec.folder(), &mut functions);
        let folder = path::absolute(spec.folder()).unwrap_or_else(|_| spec.folder().into());
        let (import_roots, mirror) = (spec.import_roots.clone(), spec.mirror.clone());
        let (interpreters, builds, scripts) = Default::default();
        let (functions, zone) = (functions.into(), spec.zone);
        let templates = Templates::shared_or_new();
        Self { folder, import_roots, mirror, zone, functions, interpreters, builds, templates, scripts }
    }

    /// What a process that is started for `function` has in common with any that may be copied in its place.
    pub fn import_key(
        &self,
        function: FunctionId,
        variant: Option<&Variant>,
        import: Import,
    ) -> Option<ImportKey> {
        let own = &self.functions[function];
        let Location { runtime, container, options, .. } = &own.location;
        // Copies would give each group of a stateful function the same random numbers. And only in confinement is
        // it known that a process has left nothing behind.
        let can_be_copied = languages::launch(*runtime).can_fork
            && !self.functions.iter().any(Function::is_stateful)
            && variant.is_none_or(|variant| variant.traces)
            && own.location.is_confined()
            && kernel_confines();
        can_be_copied.then(|| {
            let places =
                (&self.folder, &self.import_roots, &self.mirror, self.zone, runtime, options, container);
            let traced = variant.map(|variant| (&variant.path, variant.is_coarse));
            let mut digest = Sha256::new_with_prefix(format!(
                "{places:?}{traced:?}{import:?}{}",
                own.uses_domain("array")
            ));
            // mumt writes some modules itself, under one name.
            digest.update(std::fs::read(self.folder.join(container)).unwrap_or_default());
            digest.update(variant.map_or("", |variant| &variant.text));
            digest.finalize().into()
        })
    }

    /// What a process with this command has in common with any that may be renewed in its place.
    pub fn renewal_key(&self, function: FunctionId, command: &Command, import: Import) -> Option<ImportKey> {
        let location = &self.functions[function].location;
        let can_be_renewed = languages::launch(location.runtime).can_renew
            && matches!(import, Import::First)
            && !self.functions.iter().any(Function::is_stateful)
            && location.is_confined();
        can_be_renewed.then(|| Sha256::digest(format!("{command:?}")).into())
    }

    /// All that runs in the process of `function`: the functions, and their resets, by id.
    fn entries(&self, function: FunctionId) -> Vec<Entry<'_>> {
        let mut entries = Vec::new();
        for (id, own) in self.functions.iter().enumerate() {
            if !own.location.shares_process(&self.functions[function].location) {
                continue;
            }
            entries.push(Entry { id, location: &own.location, function: Some(own) });
            if let Some(Reset::Call(reset)) = &own.reset
                && reset.runtime == own.location.runtime
            {
                let id = Callee::Reset(FunctionId::at(id)).wire_id(&self.functions);
                entries.push(Entry { id, location: reset, function: None });
            }
        }
        entries
    }

    fn script(&self, name: &'static str, text: &str) -> io::Result<PathBuf> {
        let mut scripts = self.scripts.lock().unwrap_or_else(PoisonError::into_inner);
        if !scripts.contains_key(name) {
            let folder = Scratch::new()?;
            std::fs::write(folder.path().join(name), text)?;
            scripts.insert(name, folder);
        }
        Ok(scripts[name].path().join(name))
    }

    fn built(&self, function: FunctionId, variant: Option<&Variant>) -> Build {
        let launch = languages::launch(self.functions[function].location.runtime);
        let Some(build) = launch.build else {
            let written = launch.script.into_iter().map(|(name, text)| self.script(name, text));
            return written.collect::<io::Result<_>>().map_err(|error| {
                let message = format!("cannot write in {}: {error}", env::temp_dir().display());
                Diagnostic::new(None, message).help("TMPDIR names another place".to_string()).into()
            });
        };
        let entries = self.entries(function);
        let mut builds = self.builds.lock().unwrap_or_else(PoisonError::into_inner);
        let key = (entries[0].id, variant.map(|variant| variant.text.clone()));
        builds.entry(key).or_insert_with(|| build(&self.folder, &entries, variant)).clone()
    }

    pub fn command(
        &self,
        function: FunctionId,
        variant: Option<&Variant>,
        covers: bool,
    ) -> Result<Command, LoadError> {
        let (built, function) = (self.built(function, variant)?, &self.functions[function]);
        let runtime = function.location.runtime;
        if runtime == Runtime::Worker && function.location.is_confined() && !kernel_confines() {
            return Err(
                Diagnostic::new(None, format!("{NO_KERNEL_LAYER}, which `confine = true` needs")).into()
            );
        }
        let interpreter =
            self.interpreters.lock().unwrap_or_else(PoisonError::into_inner).get(&runtime).cloned();
        let start = Start {
            folder: &self.folder,
            function,
            built: &built,
            variant,
            interpreter: interpreter.as_deref(),
            covers,
        };
        let mut command = (languages::launch(runtime).command)(&start);
        // The worker runs in the spec's folder, but these were written for the user's.
        let module_paths = languages::ALL.iter().filter_map(|language| language.launch.search_path);
        for (name, first) in
            module_paths.map(|name| (name, &self.import_roots[..])).chain([("PATH", &[][..])])
        {
            command.envs(absolute_search_path(name, first).map(|paths| (name, paths)));
        }
        command.envs(self.mirror.iter().flat_map(serde_json::to_string).map(|trees| ("MUMT_MIRROR", trees)));
        command.envs(self.zone.map(|zone| ("TZ", zone))).current_dir(&self.folder);
        Ok(command)
    }
}

fn absolute_search_path(name: &str, first: &[PathBuf]) -> Option<OsString> {
    let paths = env::var_os(name).filter(|paths| !paths.is_empty());
    let own = paths
        .iter()
        .flat_map(env::split_paths)
        .filter_map(|folder| path::absolute(Path::new(".").join(folder)).ok());
    env::join_paths(first.iter().cloned().chain(own)).ok().filter(|paths| !paths.is_empty())
}
