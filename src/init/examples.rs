//! From the values that an author gave a parameter to domains.

use indexmap::IndexSet;

use crate::domain::{DraftDomain, DraftLengths, Type, TypeKind, ZONES, are_kin};
use crate::lang::Value;
use crate::lang::rewrite::identifier;
use crate::languages::{Example, Origin, Parameter, Signature};
use crate::sorting::Sorting;

/// A draft stays readable with this many examples for a parameter, each of this many items or letters.
const MOST_EXAMPLES: usize = 16;
const HEAVIEST: usize = 400;

/// What the examples gave one parameter.
#[derive(Clone, Debug, Default)]
pub struct Given {
    /// With repeats, so that those of one call stand at one place.
    pub values: Vec<Value>,
    pub origin: Origin,
}

impl Given {
    pub fn to(param: &Parameter, signature: &Signature) -> Option<Self> {
        let light: Vec<_> =
            signature.examples.iter().filter(|example| example.args.weight() <= HEAVIEST).collect();
        let spread = light.iter().step_by(light.len().div_ceil(MOST_EXAMPLES).max(1));
        // An option that only one example gives must not be lost.
        let all: Vec<_> = if param.optional { light.iter().collect() } else { spread.collect() };
        let found = all
            .into_iter()
            .filter_map(|example| Some((as_declared(example.args.get(&param.name)?, param), example.source)));
        let (mut values, origins): (Vec<Value>, Vec<Origin>) =
            found.filter(|(value, _)| is_writable(value)).unzip();
        if param.optional || signature.params.len() == 1 {
            values = distinct(values);
        }
        values.truncate(MOST_EXAMPLES);
        let origin =
            origins.iter().copied().find(|origin| *origin == Origin::Tests).or(origins.first().copied())?;
        Some(Self { values, origin }).filter(|given| given.values.iter().any(|value| *value != Value::None))
    }

    /// Its values by kind, the most frequent first. `None` is not among them.
    pub fn kinds(&self) -> Vec<Vec<Value>> {
        let mut kinds: Vec<Vec<Value>> = Vec::new();
        for value in self.values.iter().filter(|value| **value != Value::None) {
            match kinds.iter_mut().find(|kind| are_kin(&kind[0], value)) {
                Some(kind) => kind.push(value.clone()),
                None => kinds.push(vec![value.clone()]),
            }
        }
        // Code for a container mostly hands its items to the code for a plain value, so that wins a tie.
        let is_container = |value: &Value| value.as_list().is_some() || matches!(value, Value::Record(_));
        kinds.order_by_key(|kind| (std::cmp::Reverse(kind.len()), is_container(&kind[0])));
        kinds
    }

    /// The likeliest domain for `param`. An option takes only texts that were seen.
    pub fn domain(&self, param: &Parameter) -> DraftDomain {
        let mut kinds = self.kinds();
        // Documentation likes to show off the odd kinds of value, so the type's first kind is preferred.
        let main = param.kind.main();
        let mut values =
            kinds.swap_remove(kinds.iter().position(|kind| main.may_take(&kind[0])).unwrap_or(0));
        if param.has_default && are_kin(&param.default, &values[0]) {
            values.insert(0, param.default.clone());
        }
        let domain = match values[0] {
            Value::Text(_) if param.optional => DraftDomain::OneOf(distinct(values)),
            _ => domain_of(
                &values,
                if main.kind == TypeKind::List && values[0].as_list().is_none() { &param.kind } else { main },
            ),
        };
        let may_lack = self.values.contains(&Value::None) && param.optional
            || (param.has_default && param.default == Value::None);
        if may_lack { DraftDomain::Optional(domain.into()) } else { domain }
    }
}

/// Examples may spell bytes as a list of numbers.
fn as_declared(value: &Value, param: &Parameter) -> Value {
    let byte = |item: &Value| if let Value::Int(own) = item { u8::try_from(*own).ok() } else { None };
    let items = value.as_list().filter(|_| param.kind.main().kind == TypeKind::Bytes);
    let bytes = items.and_then(|items| items.iter().map(byte).collect::<Option<Vec<u8>>>());
    bytes.map_or_else(|| value.clone(), |own| Value::Bytes(own.into()))
}

/// Lists that are equally long in every example belong together, even if the code does not check that.
pub fn as_long_as_its_partner(domain: DraftDomain, at: usize, signature: &Signature) -> DraftDomain {
    let length = |example: &Example, param: &Parameter| Some(example.args.get(&param.name)?.as_list()?.len());
    let is_partner = |other: &&Parameter| {
        let both = signature
            .examples
            .iter()
            .filter_map(|example| Some((length(example, &signature.params[at])?, length(example, other))));
        let both: Vec<_> = both.collect();
        !other.optional
            && both.iter().all(|(own, theirs)| Some(*own) == *theirs)
            && both.iter().any(|(own, _)| *own > 3)
    };
    let Some(partner) = signature.params[..at].iter().find(is_partner) else { return domain };
    domain.rewritten(&mut |part| match part {
        DraftDomain::List(item, _) => {
            Some(DraftDomain::List(item.clone(), DraftLengths::Like(identifier(&partner.name))))
        }
        _ => None,
    })
}

/// Whether a spec can spell it.
pub fn is_writable(value: &Value) -> bool {
    !value.holds_objects()
        && !value.holds_recipes()
        && value.weight() <= HEAVIEST
        && crate::lang::Formula::new(&format!("{value:#}"), &[])
            .and_then(|formula| formula.value(&[]))
            .is_some()
}

pub fn distinct<T: std::hash::Hash + Eq>(values: impl IntoIterator<Item = T>) -> Vec<T> {
    values.into_iter().collect::<IndexSet<_>>().into_iter().collect()
}

/// For values of one kind: ranges where they are numbers, since those have edges to try, and otherwise `near`.
pub fn domain_of(values: &[Value], of: &Type) -> DraftDomain {
    ranges(values, of).unwrap_or_else(|| DraftDomain::Near(values.to_vec()))
}

fn ranges(values: &[Value], of: &Type) -> Option<DraftDomain> {
    let of = if of.kind == TypeKind::Optional { of.of.first().unwrap_or(of) } else { of };
    match values.first()? {
        first if !values.iter().all(|value| are_kin(first, value)) => None,
        Value::Bool(_) => Some(DraftDomain::Bool),
        Value::Date(_) => Some(DraftDomain::Date),
        Value::Duration(_) => Some(DraftDomain::Duration),
        Value::Moment(moment) => Some(DraftDomain::Datetime(if moment.zone.is_some() { ZONES } else { &[] })),
        Value::Int(_) | Value::Float(_) | Value::Big(_) => number_range(values, of),
        Value::List(first) => {
            let lists: Vec<&[Value]> = values.iter().filter_map(Value::as_list).collect();
            let unknown = Type::default();
            let part = |at: usize| of.of.get(at).unwrap_or(&unknown);
            let is_fixed =
                (1..=4).contains(&first.len()) && lists.iter().all(|list| list.len() == first.len());
            if is_fixed && (of.kind == TypeKind::Tuple || (of.kind != TypeKind::List && lists.len() > 1)) {
                let column = |at: usize| {
                    ranges(&lists.iter().map(|list| list[at].clone()).collect::<Vec<_>>(), part(at))
                };
                return (0..first.len()).map(column).collect::<Option<_>>().map(DraftDomain::Tuple);
            }
            let (items, longest) = (lists.concat(), lists.iter().map(|list| list.len()).max()?);
            let are_texts = !items.is_empty() && items.iter().all(|item| item.as_text().is_some());
            let item = match are_texts {
                true => DraftDomain::Near(distinct(items).into_iter().take(MOST_EXAMPLES).collect()),
                false => ranges(&items, part(0))?,
            };
            Some(DraftDomain::list(item, 1, longest.clamp(12, 40)))
        }
        _ => None,
    }
}

/// Up to a power of ten well past the examples. Fractions of one stay so.
fn number_range(values: &[Value], of: &Type) -> Option<DraftDomain> {
    let numbers: Vec<f64> = values.iter().filter_map(Value::as_f64).filter(|x| x.is_finite()).collect();
    let (least, largest) =
        (numbers.iter().copied().reduce(f64::min)?, numbers.iter().fold(0.0, |most, x| x.abs().max(most)));
    let is_float = of.kind == TypeKind::Float || values.iter().any(Value::is_float);
    let size = if largest <= 1.0 && numbers.iter().any(|x| x.fract() != 0.0) {
        1.0
    } else {
        10f64.powf((2.0 * largest).max(10.0).log10().ceil()).min(1e300)
    };
    let lo = of.ge.or(of.gt.map(|gt| gt + if is_float { 1e-6 } else { 1.0 })).unwrap_or(if least < 0.0 {
        -size
    } else {
        0.0
    });
    let (lo, hi) = of.held((lo, of.le.unwrap_or(size)));
    (lo <= hi).then_some(if is_float { DraftDomain::Float(lo, hi) } else { DraftDomain::Int(lo, hi) })
}

/// In a language that lets any argument be left out, examples show which may be: the untyped ones at the end that an
/// example of the function, or of another with a parameter of that name, does without.
pub fn mark_optional(functions: &mut [Signature]) {
    let omitted = |signature: &Signature| {
        let given = |example: &Example| {
            signature.params.iter().rposition(|param| example.args.get(&param.name).is_some())
        };
        let fewest = signature.examples.iter().filter_map(given).min();
        fewest.map_or(Vec::new(), |last| {
            signature.params[last + 1..].iter().map(|param| param.name.clone()).collect()
        })
    };
    let names: IndexSet<String> = functions.iter().flat_map(omitted).collect();
    for signature in functions {
        let own = omitted(signature);
        let may_lack = |param: &Parameter| {
            own.contains(&param.name) || (signature.examples.is_empty() && names.contains(&param.name))
        };
        let first = 1 + usize::from(signature.has_receiver());
        let start = signature
            .params
            .iter()
            .enumerate()
            .skip(first)
            .find(|(_, param)| param.kind.kind == TypeKind::Unknown && may_lack(param))
            .map(|(at, _)| at);
        signature.params.iter_mut().skip(start.unwrap_or(usize::MAX)).for_each(|param| param.optional = true);
    }
}
