//! From one signature to a function of the draft.

use std::path::Path;

use super::draft::{DraftFunction, DraftParam};
use super::examples::{Given, as_long_as_its_partner};
use crate::domain::{DraftDomain, Guesser, Lack, TypeKind};
use crate::lang::rewrite::identifier;
use crate::languages::{Language, Origin, Parameter, Role, Signature};

/// `Span` for `spans.Span`.
pub fn last_part(name: &str) -> &str {
    name.rsplit('.').next().unwrap_or(name)
}

/// `fee` for a function, `Span` for a constructor and `Span_union` for a member.
pub fn usual_name(signature: &Signature, container: &str) -> String {
    let own = last_part(&signature.name);
    let owner = signature.name.rsplit('.').nth(1);
    identifier(&match (signature.class.as_deref().map(last_part), owner) {
        (Some(class), _)
            if signature.role == Role::Constructor
                && class != "default"
                && (owner != Some(class) || own == "new") =>
        {
            class.into()
        }
        (Some(class), Some("default")) => format!("{class}_{own}"),
        (Some(_), Some(owner)) => format!("{owner}_{own}"),
        _ if own == "default" => {
            Path::new(container).file_stem().unwrap_or_default().to_string_lossy().into()
        }
        _ => own.into(),
    })
}

/// The function, as yet with no name; or why it cannot be called.
pub fn draft(
    language: &Language,
    container: &str,
    signature: &Signature,
    guesser: &Guesser<'_>,
) -> Result<DraftFunction, String> {
    let keys =
        vec![(language.runtime.key().into(), language.runtime.join(container, &signature.name).into())];
    let mut function = DraftFunction {
        about: signature.about.clone(),
        container: container.into(),
        keys,
        rejects: signature.raises.clone(),
        signature: Some(signature.clone().into()),
        has_keywords: language.has_keywords,
        may_omit_arguments: language.reading.is_some_and(|reading| reading.may_omit_arguments),
        has_objects: language.runtime.has_objects(),
        ..DraftFunction::default()
    };
    for (at, param @ Parameter { name, kind, optional, default, .. }) in signature.params.iter().enumerate() {
        let mut guesser = guesser.clone();
        let domain = guesser.domain(name, kind, default).map(|domain| in_own_zones(domain, language));
        let Guesser { has_guessed: is_guess, is_untyped, is_makeshift, .. } = guesser;
        let follows_a_gap = !language.has_keywords && !function.left_out.is_empty();
        // With all its parameters at their defaults, a function would have nothing to vary.
        let is_poor = is_makeshift || ((is_untyped || kind.is_free_text()) && at > 0);
        let given =
            Given::to(param, signature).filter(|_| domain.is_err() || is_makeshift || !kind.is_exact());
        match domain {
            _ if let Some(given) = given.filter(|_| !(*optional && follows_a_gap)) => {
                let domain = as_long_as_its_partner(given.domain(param), at, signature);
                function.params.push(DraftParam::new(name, in_own_zones(domain, language), given.origin));
            }
            _ if *optional && (follows_a_gap || is_poor) => function.left_out.push(name.clone()),
            Err(_) if *optional => function.left_out.push(name.clone()),
            Err(Lack::Maker(class)) => return Err(format!("no `{class}` can be made for it")),
            Err(Lack::Domain(kind)) => {
                return Err(format!(
                    "no domain stands for `{name}`, of type {kind}; wrap it in a function that takes plain values"
                ));
            }
            Ok(domain) => {
                if kind.kind == TypeKind::Bigint && function.keys.len() == 1 {
                    function.keys.push(("bigint".into(), true.into()));
                }
                function.declared.extend(kind.constraint(&identifier(name)));
                function.params.push(DraftParam {
                    is_guess,
                    is_untyped,
                    ..DraftParam::new(name, domain, Origin::Type)
                });
            }
        }
    }
    Ok(function)
}

fn in_own_zones(domain: DraftDomain, language: &Language) -> DraftDomain {
    let zones = language.reading.map_or(&[][..], |reading| reading.zones);
    domain.rewritten(&mut |part| {
        (matches!(part, DraftDomain::Datetime(_)) && !zones.is_empty())
            .then_some(DraftDomain::Datetime(zones))
    })
}
