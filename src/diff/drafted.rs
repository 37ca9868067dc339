//! Compares functions that have no spec: drafts their inputs, and tells which are new or gone.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::changes::Changes;
use super::compare::{Guesses, Loads, Settings, compare, take_differences};
use super::edges::Freedom;
use super::files::packages_of;
use super::result::{Compared, Standing};
use crate::domain::TypeKind;
use crate::engine::Progress;
use crate::init::{self, Draft, DraftFunction, Learning, Listed, Loading};
use crate::lang::rewrite::identifier;
use crate::lang::{FunctionId, Value};
use crate::languages::{Origin, Parameter, Signature};
use crate::spec::{Spec, SpecError};

/// With guessed inputs, a call that takes this long has probably been given too much. A long `--time` raises it.
const TIMEOUT: Duration = Duration::from_secs(1);
/// Wider domains reach past the constants of the changed code, up to this.
const LARGEST_NUMBER: f64 = 1e18;

const MOST_RELEARNT: usize = 6;

/// A draft of the new code, with what the old code has.
pub struct Drafted {
    pub draft: Draft,
    old: Vec<Listed>,
}

impl Drafted {
    pub fn of(targets: &[String], loading: Loading<'_>, settings: Settings<'_>) -> Result<Self, SpecError> {
        let loading = Loading { is_exhaustive: true, ..loading };
        let old_loading = Loading { elsewhere: Some(settings.elsewhere), is_lenient: true, ..loading };
        let (path, cancel) = (PathBuf::from(format!("diff{}", crate::spec::SUFFIX)), settings.cancel);
        let (draft, old) = std::thread::scope(|scope| {
            let old = scope.spawn(|| init::list(targets, old_loading, cancel).unwrap_or_default());
            (
                init::draft(targets, loading, &path, cancel),
                old.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            )
        });
        Ok(Self { draft: draft?, old })
    }

    fn old_signature(&self, function: &DraftFunction) -> Option<&Signature> {
        let (container, symbol) = function.place();
        let modules = self.old.iter().filter(|module| are_one(&module.container, container));
        modules.flat_map(|module| &module.listing.functions).find(|signature| signature.name == symbol)
    }

    /// The public functions that only the old code has.
    pub fn removed(&self) -> Vec<Compared> {
        let is_kept = |module: &Listed, name: &str| {
            self.draft
                .functions
                .iter()
                .any(|function| function.place().1 == name && are_one(function.place().0, &module.container))
                || self.draft.skipped.iter().any(|skipped| skipped.0 == name || skipped.0 == module.container)
        };
        let all = self
            .old
            .iter()
            .flat_map(|module| module.listing.functions.iter().map(move |signature| (module, signature)));
        let gone =
            all.filter(|(module, signature)| !signature.is_helper && !is_kept(module, &signature.name));
        gone.map(|(module, signature)| {
            Compared::plain(
                &signature.name,
                Standing::Removed,
                format!("only the old {} has it", module.container),
            )
        })
        .collect()
    }

    /// With these functions alone, and what makes their objects.
    pub fn only(&self, names: &[String]) -> Self {
        let mut draft = self.draft.clone();
        draft.functions.retain(|_| !names.is_empty());
        draft.keep_only(names);
        Self { draft, old: self.old.clone() }
    }

    /// Compares the functions that are no helpers. Without `changes`, their packages are searched for them.
    pub fn compare(
        mut self,
        changes: Option<&Changes>,
        settings: Settings<'_>,
    ) -> Result<Vec<Compared>, SpecError> {
        let start = Instant::now();
        let mut all = self.set_aside_new_functions(settings);
        let unlearnt = self.draft.clone();
        all.extend(learn_and_compare(unlearnt.clone(), changes, settings)?);
        if let Some(draft) = self.with_defaults(&all) {
            // The first pass leaves a sixth of the time.
            compare_again(
                &mut all,
                draft,
                changes,
                Settings { time: settings.time.map(|time| time / 6), ..settings },
            )?;
        }
        // New code that refuses nearly everything says little of what the old code took.
        let is_shallow = |function: &&DraftFunction| {
            all.iter().any(|own| own.name == function.label() && own.needs_other_inputs)
        };
        let shallow: Vec<String> = unlearnt
            .functions
            .iter()
            .filter(is_shallow)
            .take(MOST_RELEARNT)
            .map(|function| function.name.clone())
            .collect();
        let has_changes = changes.is_some_and(|changes| !changes.changed.is_empty())
            || all.iter().any(|compared| !compared.unreached.is_empty());
        if !shallow.is_empty() && has_changes {
            let mut draft = Draft { elsewhere: Some(settings.elsewhere.clone()), ..unlearnt };
            draft.keep_only(&shallow);
            let time = settings.time.map(|time| time.saturating_sub(start.elapsed()));
            compare_again(&mut all, draft, changes, Settings { time, ..settings })?;
        }
        Ok(all)
    }

    /// The functions with no difference yet, without the arguments whose defaults may have changed.
    fn with_defaults(&self, all: &[Compared]) -> Option<Draft> {
        let is_open = |function: &DraftFunction| {
            all.iter().any(|compared| {
                compared.name == function.label()
                    && matches!(compared.standing, Standing::Same | Standing::Shallow)
            })
        };
        let (mut draft, mut names) = (self.draft.clone(), Vec::new());
        for function in draft.functions.iter_mut().filter(|function| is_open(function)) {
            let Some(old) = self.old_signature(function) else { continue };
            let is_unchanged = |new: &Parameter| {
                let is_twin = |known: &Parameter| {
                    known.name == new.name && known.has_default && known.default == new.default
                };
                new.has_default && old.params.iter().any(is_twin)
            };
            let (has_keywords, mut follows_a_gap) = (function.has_keywords, false);
            let is_shorter = leave_out(function, |param| {
                follows_a_gap = param.optional && (!is_unchanged(param) || (follows_a_gap && !has_keywords));
                follows_a_gap
            });
            names.extend(is_shorter.then(|| function.name.clone()));
        }
        draft.keep_only(&names);
        (!names.is_empty()).then_some(draft)
    }

    /// Takes out what the old code lacks: functions, and optional parameters.
    fn set_aside_new_functions(&mut self, settings: Settings<'_>) -> Vec<Compared> {
        let (mut aside, mut names) = (Vec::new(), Vec::new());
        for at in 0..self.draft.functions.len() {
            let function = &self.draft.functions[at];
            let (container, old) = (function.place().0, self.old_signature(function).cloned());
            let module = self.old.iter().find(|module| are_one(&module.container, container));
            let failure = module
                .and_then(|module| module.listing.skipped.iter().find(|(name, _)| *name == module.container));
            let is_new_file = Path::new(container).is_file()
                && !settings.elsewhere.counterpart(container.as_ref()).exists();
            let is_symbol_only = failure.is_some()
                && self
                    .old
                    .iter()
                    .any(|module| module.container == container && !module.listing.functions.is_empty());
            match (old, failure.filter(|_| !is_new_file && !is_symbol_only)) {
                (Some(old), _) if let Some(reason) = incompatibility(function, &old) => {
                    names.push(function.name.clone());
                    aside.extend(
                        (!function.is_helper)
                            .then(|| Compared::plain(&function.label(), Standing::Incompatible, reason)),
                    );
                }
                (Some(old), _) => keep_shared_parameters(&mut self.draft.functions[at], &old),
                _ if module.is_none() => {}
                (None, failure) => {
                    names.push(function.name.clone());
                    aside.extend((!function.is_helper).then(|| match failure {
                        Some((_, cause)) => Compared::skipped(
                            &function.label(),
                            format!("its old version does not load: {cause}"),
                        ),
                        None => Compared::plain(
                            &function.label(),
                            Standing::Added,
                            "the old code does not have it",
                        ),
                    }));
                }
            }
        }
        let known = self.draft.skipped.len();
        self.draft.remove(&names);
        aside.extend(skipped_in(&self.draft.skipped.split_off(known)));
        aside
    }
}

pub fn skipped_in(notes: &[(String, String)]) -> impl Iterator<Item = Compared> {
    notes.iter().map(|(name, why)| Compared::skipped(name, why))
}

fn are_one(container: &str, other: &str) -> bool {
    let real = |path: &str| Path::new(path).canonicalize().ok();
    container == other || real(container).is_some_and(|own| Some(own) == real(other))
}

/// Why a call that the old version took is refused now. Only a language with keywords checks its arguments.
fn incompatibility(function: &DraftFunction, old: &Signature) -> Option<String> {
    let new = function.signature.as_ref().filter(|_| function.has_keywords)?;
    let takes = |(at, was): (usize, &Parameter)| match new.params.iter().position(|now| now.name == was.name)
    {
        Some(place) => was.is_keyword_only || (place == at && !new.params[place].is_keyword_only),
        None => was.name.starts_with('_') && at < new.params.len(),
    };
    let required = |own: &Signature| own.params.iter().filter(|param| !param.optional).count();
    let shown = |own: &Signature| {
        let name = |param: &Parameter| {
            format!(
                "{}{}{}",
                param.name,
                if param.is_keyword_only { "=" } else { "" },
                if param.optional { "?" } else { "" }
            )
        };
        Vec::from_iter(own.params.iter().map(name)).join(", ")
    };
    (required(new) > required(old) || !old.params.iter().enumerate().all(takes))
        .then(|| format!("its parameters were ({}), and are ({})", shown(old), shown(new)))
}

/// A parameter that is new and optional keeps its default, as it does for today's callers.
fn keep_shared_parameters(function: &mut DraftFunction, old: &Signature) {
    if function.signature.as_ref().is_some_and(|signature| signature.params.len() > old.params.len()) {
        leave_out(function, |param| {
            param.optional && old.params.iter().all(|known| known.name != param.name)
        });
    }
}

/// Whether the function had such a parameter.
fn leave_out(function: &mut DraftFunction, mut is_left_out: impl FnMut(&Parameter) -> bool) -> bool {
    let Some(mut signature) = function.signature.as_deref().cloned() else { return false };
    let names: Vec<String> = signature
        .params
        .extract_if(.., |param| is_left_out(param))
        .map(|param| identifier(&param.name))
        .collect();
    function.params.retain(|param| !names.contains(&param.name));
    function.signature = Some(signature.into());
    !names.is_empty()
}

/// The calls that tests show, as far as their arguments are known or have defaults.
fn shown_calls(function: &DraftFunction) -> Vec<Vec<Option<Value>>> {
    let Some(signature) = &function.signature else { return Vec::new() };
    let row = |example: &crate::languages::Example| {
        let mut row = vec![None; function.params.len()];
        for param in &signature.params {
            let left_out = if function.has_keywords {
                param.has_default.then(|| param.default.clone())
            } else {
                let is_receiver = signature.has_receiver() && param.name == "self";
                (function.may_omit_arguments && !is_receiver).then(Value::undefined_argument)
            };
            if let Some(at) = function.position(param) {
                row[at] = example.args.get(&param.name).cloned().or(left_out);
            }
        }
        row
    };
    signature.examples.iter().filter(|example| example.source == Origin::Tests).map(row).collect()
}

fn freedoms(function: &DraftFunction) -> Vec<Freedom> {
    let declared = function.signature.iter().flat_map(|signature| &signature.params);
    let freedom = |name: &String| {
        let param = declared.clone().find(|param| identifier(&param.name) == *name);
        let is_untyped = param.is_some_and(|param| param.kind.main().is_vague());
        let is = |kind: TypeKind| param.is_some_and(|param| param.kind.main().kind == kind);
        Freedom {
            name: name.clone(),
            is_bounded: param.is_none_or(|param| param.kind.is_bounded()),
            is_untyped,
            may_be_undefined: !function.has_keywords
                && (is_untyped || param.is_some_and(|param| param.optional)),
            may_hold_undefined: !function.has_keywords
                && (is_untyped || is(TypeKind::Options) || is(TypeKind::Map)),
            is_map: is(TypeKind::Map),
        }
    };
    function.params.iter().map(|param| freedom(&param.name)).collect()
}

fn compare_again(
    all: &mut [Compared],
    draft: Draft,
    changes: Option<&Changes>,
    settings: Settings<'_>,
) -> Result<(), SpecError> {
    if !settings.deadline.has_passed() {
        let settings = Settings { progress: &Progress::default(), ..settings };
        take_differences(all, learn_and_compare(draft, changes, settings)?);
    }
    Ok(())
}

fn learn_and_compare(
    mut draft: Draft,
    changes: Option<&Changes>,
    settings: Settings<'_>,
) -> Result<Vec<Compared>, SpecError> {
    let Settings { seed, jobs, cancel, time, .. } = settings;
    let cancel = &cancel.within(time.map(|time| settings.deadline.grant(time / 3)));
    let learnt = init::learn(
        &mut draft,
        Learning { seed, jobs, calls: u64::MAX, cancel, progress: &Progress::default() },
    );
    let skipped = |(name, effect): &(String, String)| {
        let function =
            draft.functions.iter().find(|function| function.name == *name && !function.is_helper)?;
        Some(Compared::skipped(&function.label(), effect))
    };
    let mut all: Vec<Compared> = learnt.effects.iter().filter_map(skipped).collect();
    draft.skipped.clear();
    draft.remove(&learnt.effects.into_iter().map(|effect| effect.0).collect::<Vec<_>>());
    all.extend(skipped_in(&draft.skipped));
    let chosen: Vec<FunctionId> =
        FunctionId::all(&draft.functions).filter(|&at| !draft.functions[at].is_helper).collect();
    if chosen.is_empty() {
        return Ok(all);
    }
    let timeout = time.map_or(TIMEOUT, |time| (time / 20).clamp(TIMEOUT, 5 * TIMEOUT));
    let parse = |draft: &Draft| {
        let mut spec = Spec::parse(&draft.path, draft.to_toml())?;
        spec.functions.iter_mut().for_each(|function| function.timeout = timeout);
        Ok::<_, SpecError>(spec)
    };
    let hurried = draft.functions.iter().filter(|function| learnt.hurried.contains(&function.name));
    let hurried: Vec<String> = hurried.map(DraftFunction::label).collect();
    log::debug!("the draft to compare:\n{}", draft.to_toml());
    let spec = parse(&draft)?;
    let loads = Loads::of(&spec, &chosen, settings);
    let found;
    let changes = match changes {
        Some(changes) => changes,
        None => {
            found = Changes::between(&packages_of(&spec, &loads.ready));
            &found
        }
    };
    for &(at, ref files) in &loads.ready {
        let own = files
            .iter()
            .flat_map(|[file, _]| changes.find(file, &spec.functions[at].location.symbol))
            .collect::<Vec<_>>();
        let constants = changes
            .reachable(&own)
            .into_iter()
            .flat_map(|id| changes.changed[&id].surroundings.numbers_in(0.0, LARGEST_NUMBER).last().copied());
        init::widen(&mut draft.functions[at], 2.0 * constants.fold(5.0, f64::max));
    }
    draft.functions.iter_mut().filter(|function| function.is_helper).for_each(init::widen_maker);
    let shown = chosen.iter().map(|&at| (at, shown_calls(&draft.functions[at]))).collect();
    let left_out = chosen.iter().map(|&at| (at, draft.functions[at].left_out.clone())).collect();
    let freedoms = chosen.iter().map(|&at| (at, freedoms(&draft.functions[at]))).collect();
    let guesses = Guesses { wide: parse(&draft).ok(), shown, left_out, freedoms };
    all.extend(compare(
        (&spec, &guesses),
        loads,
        changes,
        Settings { time: time.map(|time| time / 2), ..settings },
    ));
    for compared in all.iter_mut().filter(|compared| hurried.contains(&compared.name)) {
        let rest = compared.reason.trim_end_matches("; time ran out");
        compared.reason = format!("{rest}; time ran out while its inputs were learnt");
    }
    Ok(all)
}
