//! The built-in functions. Each can also be written as a method: `lower(s)` is `s.lower()`.

mod arrays;
mod characters;
mod collections;
pub mod dates;
mod encodings;
pub mod kinds;
mod letters;
mod numbers;
mod patterns;
mod text;
mod times;
mod transforms;

use super::resolve::wrong_count;
use super::{Fallible, Fault, Value, arith, array, bounds};

const MANY: usize = usize::MAX;
const ANY_KEYWORD: &str = "**";

#[derive(Debug)]
pub struct Builtin {
    pub name: &'static str,
    /// The fewest and the most positional arguments.
    counts: (usize, usize),
    pub keywords: &'static [&'static str],
    body: Body,
    /// Whether these arguments give the same answer whatever code made them, since one is empty.
    emptiness: fn(&[Value]) -> bool,
    pub on_object: OnObject,
}

/// What a built-in makes of an argument that is an object.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OnObject {
    /// It takes the plain value that the object is, if it is one.
    Content,
    /// As `Content`, for a record whose keys and fields are only moved about.
    Entries,
    /// It takes the object as it is.
    Whole,
    /// The object does it, as `len`.
    Own,
    /// As `Own`, and that changes the object.
    Changed,
    /// It gives the object's public fields.
    Fields,
    /// It gives the object's own truth value.
    Truth,
    /// It takes what the object's own iteration gives.
    Items,
    /// As `Items`, and objects among those are ordered by their own `<`.
    Ordered,
    /// As `Items`, and objects among those are added by their own `+`.
    Added,
    /// As `Items`, and objects among those give their own truth values.
    Truths,
    /// As `Items`, and objects among those are compared with each other.
    Members,
    /// As `Members` for the first argument, in which the second is looked for.
    Sought,
    /// As `Members`, for the first of each pair.
    Pairs,
    /// It takes the object's own `str`.
    Text,
}

#[derive(Debug)]
enum Body {
    /// A real function of one float. As in Python, leaving its domain or range is an error.
    Real(fn(f64) -> f64),
    /// Numbers to a number; its rounding bound is found by trying it around its arguments.
    Numeric(Code),
    /// Anything else; it passes rounding bounds through by itself.
    General(Code),
}

#[derive(Clone, Copy)]
pub struct Arguments<'a> {
    pub positional: &'a [Value],
    /// A `key` holds the key of each item.
    pub keywords: &'a [(&'a str, Value)],
    /// It was written `a.name(...)`, which for an array has numpy's meaning.
    pub is_method: bool,
    /// Arithmetic must carry rounding bounds.
    pub bounded: bool,
}

impl Arguments<'_> {
    fn keyword(&self, name: &str) -> Option<&Value> {
        self.keywords.iter().find(|(keyword, _)| *keyword == name).map(|(_, value)| value)
    }

    /// An argument that may be given by position, by name, as `None` or not at all.
    fn optional(&self, position: usize, name: &str) -> Option<&Value> {
        self.positional.get(position).or_else(|| self.keyword(name)).filter(|value| **value != Value::None)
    }

    /// Arithmetic, with rounding bounds if they are wanted.
    fn arithmetic(&self) -> array::Apply {
        if self.bounded { bounds::binary } else { arith::binary }
    }

    fn optional_index(&self, position: usize, name: &str) -> Fallible<Option<i64>> {
        self.optional(position, name).map(Value::index).transpose()
    }
}

impl std::ops::Index<usize> for Arguments<'_> {
    type Output = Value;

    fn index(&self, position: usize) -> &Value {
        &self.positional[position]
    }
}

type Code = fn(&Arguments<'_>) -> Fallible<Value>;

const fn real(name: &'static str, body: fn(f64) -> f64) -> Builtin {
    Builtin::new(name, (1, 1), Body::Real(body))
}

const fn numeric(name: &'static str, min: usize, max: usize, body: Code) -> Builtin {
    Builtin::new(name, (min, max), Body::Numeric(body))
}

const fn general(name: &'static str, min: usize, max: usize, body: Code) -> Builtin {
    Builtin::new(name, (min, max), Body::General(body))
}

impl Builtin {
    const fn new(name: &'static str, counts: (usize, usize), body: Body) -> Self {
        Self { name, counts, keywords: &[], body, emptiness: |_| false, on_object: OnObject::Content }
    }

    const fn with(self, keywords: &'static [&'static str]) -> Self {
        Self { keywords, ..self }
    }

    const fn empty_if(self, emptiness: fn(&[Value]) -> bool) -> Self {
        Self { emptiness, ..self }
    }

    const fn objects(self, on_object: OnObject) -> Self {
        Self { on_object, ..self }
    }

    pub fn is_settled_by_emptiness(&self, args: &[Value]) -> bool {
        args.len() >= self.counts.0 && (self.emptiness)(args)
    }

    /// Whether it reduces an array, as `sum` and `any` do, and so can take a mask.
    pub fn is_reduction(&self) -> bool {
        self.keywords.contains(&"axis")
    }

    pub fn changes_its_subject(&self) -> bool {
        self.on_object == OnObject::Changed
    }

    pub fn takes_keyword(&self, keyword: &str) -> bool {
        self.keywords.iter().any(|known| *known == keyword || *known == ANY_KEYWORD)
    }

    pub fn check_count(&self, given: usize) -> Fallible<()> {
        let expected = match self.counts {
            (min, max) if (min..=max).contains(&given) => return Ok(()),
            (min, MANY) => format!("at least {min}"),
            (min, max) if min == max => min.to_string(),
            (min, max) => format!("{min} to {max}"),
        };
        Err(Fault::new(wrong_count(self.name, &expected, given)))
    }

    pub fn apply(&self, args: &Arguments<'_>) -> Fallible<Value> {
        self.check_count(args.positional.len())?;
        if let (Body::Real(_) | Body::Numeric(_), [subject, rest @ ..]) = (&self.body, args.positional)
            && subject.is_array()
        {
            if let [other] = rest {
                return array::paired(subject, other, &|a, b| {
                    self.apply(&Arguments { positional: &[a.clone(), b.clone()], ..*args })
                });
            }
            return array::map(subject, &|item| {
                self.apply(&Arguments { positional: &[std::slice::from_ref(item), rest].concat(), ..*args })
            });
        }
        let plain = |positional: &[Value]| match self.body {
            Body::Real(function) => numbers::checked(self.name, positional, |xs| function(xs[0])),
            Body::Numeric(function) | Body::General(function) => function(&Arguments { positional, ..*args }),
        };
        if !args.bounded || matches!(self.body, Body::General(_)) {
            return plain(args.positional);
        }
        let own = |result: f64| {
            let x = args.positional.first().and_then(Value::as_f64).unwrap_or_default();
            let is_exact = match self.name {
                "sqrt" => result.mul_add(result, -x) == 0.0,
                "abs" | "fabs" | "copysign" | "sign" => true,
                "float" => args[0].is_float() || x.abs() < 9e15,
                _ => x == 0.0 && result.fract() == 0.0,
            };
            if is_exact { 0.0 } else { bounds::ulp(result) }
        };
        bounds::apply(args.positional, plain, own)
    }
}

fn all() -> impl Iterator<Item = &'static Builtin> {
    [
        numbers::TABLE,
        collections::TABLE,
        arrays::TABLE,
        text::TABLE,
        characters::TABLE,
        encodings::TABLE,
        dates::TABLE,
        times::TABLE,
        transforms::TABLE,
        kinds::TABLE,
        patterns::TABLE,
    ]
    .into_iter()
    .flatten()
}

pub fn find(name: &str) -> Option<&'static Builtin> {
    all().find(|builtin| builtin.name == name)
}

/// The names of the real functions of one number.
pub fn real_functions() -> impl Iterator<Item = &'static str> {
    all().filter(|builtin| matches!(builtin.body, Body::Real(_))).map(|builtin| builtin.name)
}

pub fn names<'a>() -> impl Iterator<Item = &'a str> {
    all().map(|builtin| builtin.name)
}
