//! A domain as written in a spec. It may depend on earlier variables, and is then built for each group.

use std::borrow::Cow;
use std::sync::Arc;

use super::{Domain, Lengths, Pattern, USUALLY_ABSENT};
use crate::lang::ast::{Call, Stance};
use crate::lang::resolve::{Scope, resolve};
use crate::lang::suggest::closest_or_all;
use crate::lang::{Evaluator, Expr, Fallible, Fault, Key, Kind, Mistake, NoCalls, Span, Stop, Value, limits};

#[derive(Clone, Debug)]
pub enum Template {
    Fixed(Arc<Domain>),
    If(Expr, Box<[Template; 2]>),
    Made(Box<Construction>),
}

/// A constructor with its arguments in declared order.
#[derive(Clone, Debug)]
pub struct Construction {
    constructor: &'static Constructor,
    domains: Vec<Template>,
    /// An optional argument that was not given is `None`.
    values: Vec<Option<Expr>>,
    field_names: Vec<String>,
    span: Span,
}

#[derive(Debug)]
struct Constructor {
    name: &'static str,
    /// `D` is a domain, `?` marks an optional parameter and `*` any number of them.
    params: &'static [&'static str],
    example: &'static str,
}

const fn constructor(
    name: &'static str,
    params: &'static [&'static str],
    example: &'static str,
) -> Constructor {
    Constructor { name, params, example }
}

const CONSTRUCTORS: &[Constructor] = &[
    constructor("int", &["lo", "hi"], "int(0, 100)"),
    constructor("float", &["lo", "hi", "?places"], "float(0, 100)"),
    constructor("decimal", &["lo", "hi", "places"], "decimal(0, 100, 2)"),
    constructor("date", &["lo", "hi"], "date(\"2000-01-01\", \"2030-12-31\")"),
    constructor("array", &["D", "shape", "?dtype"], "array(float(-1, 1), [3, 3], \"float64\")"),
    constructor("bool", &[], "bool()"),
    constructor("one_of", &["*values"], "one_of(\"a\", \"b\")"),
    constructor("text", &["min", "max", "?alphabet"], "text(0, 20)"),
    constructor("bytes", &["min", "max"], "bytes(0, 20)"),
    constructor("regex", &["pattern", "?min", "?max"], "regex(\"[a-z]+\")"),
    constructor("list", &["D", "min", "max"], "list(int(0, 9), 0, 10)"),
    constructor("tuple", &["*D"], "tuple(int(0, 9), bool())"),
    constructor("record", &["*D"], "record(id=int(0, 9), name=text(1, 9))"),
    constructor("optional", &["D", "?absent"], "optional(int(0, 9))"),
    constructor("either", &["*D"], "either(int(0, 9), text(1, 9))"),
];

impl Template {
    /// Reads `expr` as a domain whose arguments may use `scope`.
    pub fn compile(expr: &Expr, scope: Scope<'_>) -> Result<Self, Vec<Mistake>> {
        let mut compiler = Compiler { scope, mistakes: Vec::new() };
        compiler.template(expr).filter(|_| compiler.mistakes.is_empty()).ok_or(compiler.mistakes)
    }

    pub fn fixed(&self) -> Option<&Domain> {
        if let Self::Fixed(domain) = self { Some(domain) } else { None }
    }

    /// The domain, given the earlier variables. It is an error if there is none, as in `int(1, 0)`.
    #[inline]
    pub fn build(&self, earlier: &[Value]) -> Fallible<Cow<'_, Arc<Domain>>> {
        match self {
            Self::Fixed(domain) => Ok(Cow::Borrowed(domain)),
            Self::If(condition, branches) => {
                branches[usize::from(!value(condition, earlier)?.truthy())].build(earlier)
            }
            Self::Made(construction) => construction.make(earlier).map(|domain| Cow::Owned(Arc::new(domain))),
        }
    }
}

fn value(expr: &Expr, earlier: &[Value]) -> Fallible<Value> {
    Evaluator::new(earlier, &mut NoCalls).eval(expr).map_err(|stop| match stop {
        Stop::Fault(fault) => fault,
        _ => Fault::new("a domain cannot call the spec's functions"),
    })
}

/// `record({"a-b": D})`, for fields whose names are not identifiers, as if they were keywords.
fn as_keywords(call: &Call) -> Call {
    let mut spread = call.clone();
    let positional: Vec<Expr> = spread.args.drain(..call.positional_count()).collect();
    for arg in positional {
        let Kind::Record(parts) = &arg.kind else { return call.clone() };
        for pair in parts.chunks(2) {
            let Kind::Literal(Value::Text(name)) = &pair[0].kind else { return call.clone() };
            spread.keywords.push((name.to_string(), pair[0].span));
            spread.args.push(pair[1].clone());
        }
    }
    spread
}

struct Compiler<'a> {
    scope: Scope<'a>,
    mistakes: Vec<Mistake>,
}

impl Compiler<'_> {
    fn refuse<T>(&mut self, span: Span, message: String, help: Option<String>) -> Option<T> {
        self.mistakes.push(Mistake::new(span, message).help(help));
        None
    }

    fn value(&mut self, expr: &Expr) -> Expr {
        let mut expr = expr.clone();
        self.mistakes.extend(resolve(&mut expr, self.scope, Stance::Neutral));
        expr
    }

    fn template(&mut self, expr: &Expr) -> Option<Template> {
        let names = || CONSTRUCTORS.iter().map(|constructor| constructor.name);
        let find = |name: &str| CONSTRUCTORS.iter().find(|constructor| constructor.name == name);
        let unknown = |name: &str| match name {
            "str" | "string" => Some("did you mean `text`?".to_string()),
            "integer" | "long" => Some("did you mean `int`?".to_string()),
            "enum" | "choice" => Some("did you mean `one_of`?".to_string()),
            _ => closest_or_all(name, "domains", names()),
        };
        match &expr.kind {
            Kind::If(parts) => {
                let (condition, yes, no) =
                    (self.value(&parts[1]), self.template(&parts[0]), self.template(&parts[2]));
                Some(Template::If(condition, Box::new([yes?, no?])))
            }
            Kind::Call(call) => match find(&call.name) {
                Some(constructor) if call.name == "record" => {
                    self.construction(constructor, &as_keywords(call), expr.span)
                }
                Some(constructor) => self.construction(constructor, call, expr.span),
                None => self.refuse(
                    call.name_span,
                    format!("unknown domain `{}`", call.name),
                    unknown(&call.name),
                ),
            },
            Kind::Name(name, _) => {
                let example =
                    find(name).map(|known| format!("write it in full, such as `{}`", known.example));
                self.refuse(expr.span, format!("`{name}` is not a domain"), example.or_else(|| unknown(name)))
            }
            _ => self.refuse(expr.span, "expected a domain".into(), closest_or_all("", "domains", names())),
        }
    }

    fn construction(
        &mut self,
        constructor: &'static Constructor,
        call: &Call,
        span: Span,
    ) -> Option<Template> {
        let known = self.mistakes.len();
        let mut construction = Construction {
            constructor,
            domains: Vec::new(),
            values: Vec::new(),
            field_names: Vec::new(),
            span,
        };
        for (param, arg) in self.arrange(constructor, call)? {
            match arg {
                Some(arg) if param.ends_with('D') => construction.domains.extend(self.template(arg)),
                Some(Expr { kind: Kind::Star(_), span }) => {
                    self.refuse(*span, "a domain's arguments must be written out".into(), None)?;
                }
                _ => construction.values.push(arg.map(|arg| self.value(arg))),
            }
        }
        if self.mistakes.len() > known {
            return None;
        }
        if constructor.name == "record" {
            construction.field_names = call.keywords.iter().map(|(name, _)| name.clone()).collect();
        }
        let is_fixed = construction.domains.iter().all(|domain| domain.fixed().is_some())
            && construction.values.iter().flatten().all(Expr::is_constant);
        if !is_fixed {
            return Some(Template::Made(Box::new(construction)));
        }
        let domain =
            construction.make(&[]).map_err(|fault| self.mistakes.push(fault.into_mistake(span))).ok()?;
        Some(Template::Fixed(Arc::new(domain)))
    }

    /// Pairs each of the constructor's parameters with its argument.
    fn arrange<'e>(
        &mut self,
        of: &Constructor,
        call: &'e Call,
    ) -> Option<Vec<(&'static str, Option<&'e Expr>)>> {
        let usage = Some(format!("for example, `{}`", of.example));
        let positional = call.positional_count();
        if let [param] = of.params
            && param.starts_with('*')
        {
            let stray = if of.name == "record" { positional } else { call.keywords.len() };
            if stray > 0 || (call.args.is_empty() && matches!(of.name, "one_of" | "either")) {
                return self.refuse(
                    call.name_span,
                    format!("these are not arguments for `{}`", of.name),
                    usage,
                );
            }
            return Some(call.args.iter().map(|arg| (*param, Some(arg))).collect());
        }
        let names = || of.params.iter().map(|param| param.trim_start_matches('?'));
        if let Some(extra) = call.args[..positional].get(of.params.len()) {
            return self.refuse(extra.span, format!("too many arguments for `{}`", of.name), usage);
        }
        let mut arranged: Vec<_> =
            (0..).zip(of.params).map(|(at, &p)| (p, call.args[..positional].get(at))).collect();
        for ((keyword, span), arg) in call.keywords.iter().zip(&call.args[positional..]) {
            match names().position(|name| name == keyword) {
                Some(at) if at >= positional => arranged[at].1 = Some(arg),
                Some(_) => return self.refuse(*span, format!("`{keyword}` is given twice"), usage),
                None => {
                    let help = closest_or_all(keyword, "parameters", names());
                    return self.refuse(*span, format!("`{}` has no parameter `{keyword}`", of.name), help);
                }
            }
        }
        match arranged.iter().find(|(param, arg)| arg.is_none() && !param.starts_with('?')) {
            Some(("D", _)) => self.refuse(call.name_span, format!("`{}` needs a domain", of.name), usage),
            Some((param, _)) => {
                self.refuse(call.name_span, format!("`{}` needs its `{param}`", of.name), usage)
            }
            None => Some(arranged),
        }
    }
}

impl Construction {
    fn make(&self, earlier: &[Value]) -> Fallible<Domain> {
        let given = |expr: &Option<Expr>| expr.as_ref().map_or(Ok(Value::None), |expr| value(expr, earlier));
        let values = self.values.iter().map(given).collect::<Fallible<Vec<_>>>()?;
        let built = self.domains.iter().map(|domain| domain.build(earlier).map(Cow::into_owned));
        let mut domains = built.collect::<Fallible<Vec<_>>>()?;
        let at = |place: usize| {
            move |fault: Fault| fault.at(self.values[place].as_ref().map_or(self.span, |e| e.span))
        };
        let integer = |place: usize| {
            let whole = super::whole(&values[place]).and_then(|n| n.as_big());
            whole.ok_or_else(|| {
                at(place)(Fault::new(format!("expected a whole number, found {}", values[place])))
            })
        };
        let count = |place: usize, most: usize| {
            let count = usize::try_from(integer(place)?).ok().filter(|&count| count <= most);
            count.ok_or_else(|| at(place)(Fault::new(format!("expected a number from 0 to {most}"))))
        };
        let ordered = |in_order: bool| match in_order {
            true => Ok(()),
            false => Err(Fault::new(format!(
                "the domain is empty: no value is from {} to {}",
                values[0], values[1]
            ))),
        };
        let lengths = || {
            let (min, max) = (count(0, limits::ITEMS)?, count(1, limits::ITEMS)?);
            ordered(min <= max).map(|()| Lengths { min, max })
        };
        let domain = match self.constructor.name {
            "int" => {
                let (lo, hi) = (integer(0)?, integer(1)?);
                ordered(lo <= hi)?;
                Domain::integers(&lo.into(), &hi.into())
            }
            "decimal" => {
                let places = count(2, 15)? as u32;
                let [lo, hi] = Domain::decimal_counts([&values[0], &values[1]], places).map_err(at(0))?;
                ordered(lo.as_big() <= hi.as_big())?;
                Domain::Decimal(Arc::new(Domain::integers(&lo, &hi)), places)
            }
            "date" => {
                let (lo, hi) = (
                    Domain::day_count(&values[0]).map_err(at(0))?,
                    Domain::day_count(&values[1]).map_err(at(1))?,
                );
                ordered(lo.as_i64() <= hi.as_i64())?;
                Domain::Date(Arc::new(Domain::integers(&lo, &hi)))
            }
            "array" => {
                let dtype = dtype(&domains[0], &values[1]).map_err(at(1))?;
                Domain::Array(nested(domains.remove(0), &values[0]).map_err(at(0))?, dtype.into())
            }
            "float" => {
                let (lo, hi) = (values[0].number().map_err(at(0))?, values[1].number().map_err(at(1))?);
                ordered(lo <= hi && lo < f64::INFINITY && hi > f64::NEG_INFINITY)?;
                let places = (values[2] != Value::None).then(|| count(2, 15)).transpose()?;
                Domain::Float { lo, hi, places: places.map(|places| places as u32) }
            }
            "bool" => Domain::Bool,
            "one_of" => Domain::OneOf(values.clone()),
            "text" if values[2] == Value::None => Domain::Text(lengths()?, None),
            "text" => match values[2].text().map_err(at(2))? {
                "" => return Err(at(2)(Fault::new("the alphabet has no letters"))),
                letters => Domain::Text(lengths()?, Some(letters.chars().collect())),
            },
            "bytes" => Domain::Bytes(lengths()?),
            "regex" => {
                let end = |place: usize| {
                    (values[place] != Value::None).then(|| count(place, limits::ITEMS)).transpose()
                };
                let (min, max) = (end(1)?, end(2)?);
                let lengths =
                    min.or(max).map(|_| Lengths { min: min.unwrap_or(0), max: max.unwrap_or(limits::ITEMS) });
                // In quotes `\b` is a backspace, which in a pattern can only be meant as a word's edge.
                let pattern =
                    values[0].text().and_then(|source| Pattern::new(&source.replace('\x08', r"\b"), lengths));
                Domain::Regex(Arc::new(pattern.map_err(at(0))?))
            }
            "either" => Domain::Either(domains),
            "list" => Domain::List(domains.remove(0), lengths()?),
            "tuple" => Domain::Tuple(domains),
            "record" => Domain::Record(
                self.field_names.iter().map(|name| Key(name.as_str().into())).zip(domains).collect(),
            ),
            _ if values[0] == Value::None => Domain::Optional(domains.remove(0), USUALLY_ABSENT),
            _ => {
                let share = values[0].as_f64().filter(|share| (0.0..=1.0).contains(share));
                let share = share.ok_or_else(|| at(0)(Fault::new("expected a share from 0 to 1")))?;
                Domain::Optional(domains.remove(0), (100.0 * share).round() as u8)
            }
        };
        limits::check_items(domain.greatest_weight()).map(|()| domain)
    }
}

/// Lists of `item` in this shape. Only the first size may be a range, or the rows would differ in length.
fn nested(item: Arc<Domain>, shape: &Value) -> Fallible<Arc<Domain>> {
    let sizes = shape.as_list().unwrap_or(std::slice::from_ref(shape));
    let size = |value: &Value| usize::try_from(value.as_i64()?).ok();
    let lengths = |at: usize| match sizes[at].as_list() {
        Some([min, max]) if at == 0 => {
            Some(Lengths { min: size(min)?, max: size(max)? }).filter(|it| it.min <= it.max)
        }
        _ => size(&sizes[at]).map(|exact| Lengths { min: exact, max: exact }),
    };
    let lists =
        (0..sizes.len()).rev().try_fold(item, |item, at| Some(Arc::new(Domain::List(item, lengths(at)?))));
    lists.filter(|_| (1..=32).contains(&sizes.len())).ok_or_else(|| {
        Fault::new("a shape is a list of sizes, of which the first may be a range: `[[2, 9], 3]`")
    })
}

/// The dtype asked for, or the usual one, if it can hold all of `item`.
fn dtype<'v>(item: &Domain, wanted: &'v Value) -> Fallible<&'v str> {
    let usual = match item.simplest() {
        Value::Float(_) => "float64",
        Value::Int(_) => "int64",
        Value::Bool(_) => "bool",
        _ => return Err(Fault::new("an array holds ints, floats or bools")),
    };
    let name = if *wanted == Value::None { usual } else { wanted.text()? };
    let bits = |prefix: &str| {
        name.strip_prefix(prefix)?.parse::<i32>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))
    };
    let (lo, hi) = match (name, bits("int"), bits("uint")) {
        ("float64" | "bool", ..) => (f64::MIN, f64::MAX),
        ("float32", ..) => (f32::MIN.into(), f32::MAX.into()),
        (_, Some(bits), _) => (-(2f64.powi(bits - 1)), 2f64.powi(bits - 1) - 1.0),
        (.., Some(bits)) => (0.0, 2f64.powi(bits) - 1.0),
        _ => {
            return Err(Fault::new("the dtypes are float32, float64, bool, and int or uint of 8 to 64 bits"));
        }
    };
    let holds_kind = name.starts_with("float") || (usual != "float64" && (name != "bool" || usual == "bool"));
    let fits = holds_kind && item.range().is_none_or(|(least, most)| lo <= least && most <= hi);
    if fits { Ok(name) } else { Err(Fault::new(format!("{name} cannot hold all of `{item}`"))) }
}

/// Stands in for a domain that has mistakes, so that the rest of a spec can still be checked.
impl Default for Template {
    fn default() -> Self {
        Self::Fixed(Arc::new(Domain::Bool))
    }
}
