//! A domain as written in a spec. It may depend on earlier variables, and is then built for each group.

use std::borrow::Cow;
use std::sync::Arc;

use super::construction::{Construction, make};
use super::{Cells, Content, CorpusRequest, Domain, NoSources, Purpose, Sources};
use crate::lang::ast::{Call, Stance};
use crate::lang::resolve::{Scope, resolve};
use crate::lang::suggest::closest_or_all;
use crate::lang::{Evaluator, Expr, Fallible, Fault, Kind, Mistake, NoCalls, Span, Stop, Value};

#[derive(Clone, Debug)]
pub enum Template {
    Fixed(Arc<Domain>),
    If(Expr, Box<[Template; 2]>),
    Made(Box<Construction>),
}

#[derive(Debug)]
struct Constructor {
    name: &'static str,
    /// `D` is a domain, `?` marks an optional parameter and `*` any number of them.
    params: &'static [&'static str],
    example: &'static str,
}

impl Constructor {
    fn has_fields(&self) -> bool {
        matches!(self.name, "record" | "options")
    }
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
    constructor("list", &["D", "min", "max", "?unique", "?sorted"], "list(int(0, 9), 0, 10)"),
    constructor("tuple", &["*D"], "tuple(int(0, 9), bool())"),
    constructor("record", &["*D"], "record(id=int(0, 9), name=text(1, 9))"),
    constructor("optional", &["D", "?absent"], "optional(int(0, 9))"),
    constructor("either", &["*D"], "either(int(0, 9), text(1, 9))"),
    constructor(
        "datetime",
        &["lo", "hi", "?zones", "?places"],
        "datetime(\"2000-01-01\", \"2030-12-31\", zones=[\"UTC\"])",
    ),
    constructor("duration", &["lo", "hi", "?places"], "duration(0, 86400)"),
    constructor("frame", &["D", "min", "max", "?unique"], "frame(record(amount=int(0, 9)), 0, 10)"),
    constructor("dict", &["D", "D", "min", "max"], "dict(text(1, 9), int(0, 9), 0, 5)"),
    constructor("options", &["*D"], "options(width=int(1, 9), strict=bool())"),
    constructor("edit_of", &["value"], "edit_of(a)"),
    constructor("calls", &["*D"], "calls(put=[int(0, 9), bool()], get=[int(0, 9)], max=20)"),
    constructor("apply", &["D", "D"], "apply(result_of(Stack), calls(push=[int(0, 9)]))"),
    constructor("json", &[], "json()"),
    constructor("near", &["*values"], "near(\"1.2.3\", \"2.0.0-rc.1\")"),
    constructor("result_of", &["function"], "result_of(parse)"),
    constructor("files", &["pattern", "?content"], "files(\"corpus/**/*.py\")"),
    constructor("column", &["file", "heading", "?content"], "column(\"reviews.csv\", \"text\")"),
];

fn find(name: &str) -> Option<&'static Constructor> {
    CONSTRUCTORS.iter().find(|constructor| constructor.name == name)
}

/// How many of this constructor's first arguments are domains.
pub fn domain_arguments(name: &str) -> usize {
    match find(name).map_or(&[][..], |constructor| constructor.params) {
        ["*D"] => usize::MAX,
        params => params.iter().filter(|param| **param == "D").count(),
    }
}

pub fn is_constructor(name: &str) -> bool {
    find(name).is_some()
}

impl Template {
    /// Reads `expr` as a domain whose arguments may use `scope`.
    pub fn compile(expr: &Expr, scope: Scope<'_>) -> Result<Self, Vec<Mistake>> {
        Self::compile_from(expr, scope, &NoSources, Purpose::Variable)
    }

    /// As [`Self::compile`], for a domain that may name functions and files.
    pub fn compile_from(
        expr: &Expr,
        scope: Scope<'_>,
        sources: &dyn Sources,
        purpose: Purpose,
    ) -> Result<Self, Vec<Mistake>> {
        let mut compiler = Compiler { scope, sources, purpose, mistakes: Vec::new() };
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
            Self::Made(made) => make(made, earlier).map(|domain| Cow::Owned(Arc::new(domain))),
        }
    }
}

pub(super) fn value(expr: &Expr, earlier: &[Value]) -> Fallible<Value> {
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
    sources: &'a dyn Sources,
    purpose: Purpose,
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
        let named = self.sources.names();
        let unknown = |name: &str| match name {
            "str" | "string" => Some("did you mean `text`?".to_string()),
            "integer" | "long" => Some("did you mean `int`?".to_string()),
            "enum" | "choice" => Some("did you mean `one_of`?".to_string()),
            _ => {
                closest_or_all(name, "domains", named.iter().copied().chain(names().map(|name| name as &str)))
            }
        };
        match &expr.kind {
            Kind::If(parts) => {
                let (condition, yes, no) =
                    (self.value(&parts[1]), self.template(&parts[0]), self.template(&parts[2]));
                Some(Template::If(condition, Box::new([yes?, no?])))
            }
            Kind::Call(call) => match find(&call.name) {
                Some(constructor) if ["result_of", "files", "column"].contains(&constructor.name) => {
                    let args = self.arrange(constructor, call)?.into_iter().filter_map(|(_, arg)| arg);
                    self.fixed(self.sourced(constructor.name, args.collect()), expr.span)
                }
                Some(constructor) if constructor.name == "calls" => self.calls(constructor, call, expr.span),
                Some(constructor) if constructor.has_fields() => {
                    self.construction(constructor, &as_keywords(call), expr.span)
                }
                Some(constructor) => self.construction(constructor, call, expr.span),
                None => self.refuse(
                    call.name_span,
                    format!("unknown domain `{}`", call.name),
                    unknown(&call.name),
                ),
            },
            Kind::Name(name, _) if let Some(recursion) = self.sources.recursion(name) => {
                Some(Template::Fixed(Arc::new(Domain::Recursive(recursion))))
            }
            Kind::Name(name, _) => {
                let example =
                    find(name).map(|known| format!("write it in full, such as `{}`", known.example));
                self.refuse(expr.span, format!("`{name}` is not a domain"), example.or_else(|| unknown(name)))
            }
            _ => self.refuse(expr.span, "expected a domain".into(), closest_or_all("", "domains", names())),
        }
    }

    fn construction(&mut self, constructor: &Constructor, call: &Call, span: Span) -> Option<Template> {
        let known = self.mistakes.len();
        let mut made = Construction {
            constructor: constructor.name,
            span,
            purpose: self.purpose,
            ..Construction::default()
        };
        for (param, arg) in self.arrange(constructor, call)? {
            match arg {
                Some(arg) if param.ends_with('D') => made.domains.extend(self.template(arg)),
                Some(Expr { kind: Kind::Star(_), span }) => {
                    self.refuse(*span, "a domain's arguments must be written out".into(), None)?;
                }
                _ => made.values.push(arg.map(|arg| self.value(arg))),
            }
        }
        if self.mistakes.len() > known {
            return None;
        }
        if constructor.has_fields() {
            made.field_names = call.keywords.iter().map(|(name, _)| name.clone()).collect();
        }
        self.finished(made)
    }

    /// A keyword with a list is a method, so one may also be called `min` or `max`.
    fn calls(&mut self, constructor: &Constructor, call: &Call, span: Span) -> Option<Template> {
        let (call, known) = (as_keywords(call), self.mistakes.len());
        let usage = || Some(format!("for example, `{}`", constructor.example));
        let mut made = Construction {
            constructor: constructor.name,
            span,
            values: vec![None, None],
            ..Construction::default()
        };
        for ((name, _), arg) in call.keywords.iter().zip(&call.args[call.positional_count()..]) {
            match (&arg.kind, ["min", "max"].iter().position(|bound| bound == name)) {
                (Kind::List(params), _) => {
                    let tuple = Expr { span: arg.span, ..Expr::call("tuple", params.clone()) };
                    made.domains.extend(self.template(&tuple));
                    made.field_names.push(name.clone());
                }
                (_, Some(bound)) => made.values[bound] = Some(self.value(arg)),
                _ => self.refuse(
                    arg.span,
                    format!("`{name}` needs a list of its arguments' domains"),
                    usage(),
                )?,
            }
        }
        if made.field_names.is_empty() || call.positional_count() > 0 {
            return self.refuse(call.name_span, "`calls` takes methods, each by its name".into(), usage());
        }
        if self.mistakes.len() > known { None } else { self.finished(made) }
    }

    fn finished(&mut self, made: Construction) -> Option<Template> {
        let span = made.span;
        let is_fixed = made.domains.iter().all(|domain| domain.fixed().is_some())
            && made.values.iter().flatten().all(Expr::is_constant);
        if is_fixed { self.fixed(make(&made, &[]), span) } else { Some(Template::Made(Box::new(made))) }
    }

    fn fixed(&mut self, domain: Fallible<Domain>, span: Span) -> Option<Template> {
        let domain = domain.map_err(|fault| self.mistakes.push(fault.into_mistake(span))).ok()?;
        Some(Template::Fixed(Arc::new(domain)))
    }

    /// A domain of results, of files or of cells. Its arguments are written out, since it is made only once.
    fn sourced(&self, constructor: &str, args: Vec<&Expr>) -> Fallible<Domain> {
        let text = |at: usize| match &args[at].kind {
            Kind::Literal(Value::Text(text)) => Ok(text.to_string()),
            Kind::Name(name, _) if constructor == "result_of" => Ok(name.clone()),
            _ if constructor == "result_of" => {
                Err(Fault::new("expected the name of one of the spec's functions").at(args[at].span))
            }
            _ => Err(Fault::new("expected text in quotes").at(args[at].span)),
        };
        let request = match constructor {
            "result_of" => return Ok(Domain::ResultOf(self.sources.maker(&text(0)?)?, self.purpose)),
            "column" => CorpusRequest::Column {
                file: text(0)?,
                heading: text(1)?,
                cells: match (args.len() > 2).then(|| text(2)).transpose()?.as_deref() {
                    None => Cells::Unstated,
                    Some("text") => Cells::Text,
                    Some("number") => Cells::Numbers,
                    Some(_) => return Err(Fault::new("expected \"text\" or \"number\"").at(args[2].span)),
                },
            },
            _ => CorpusRequest::Files {
                pattern: text(0)?,
                content: match (args.len() > 1).then(|| text(1)).transpose()?.as_deref() {
                    None | Some("text") => Content::Text,
                    Some("bytes") => Content::Bytes,
                    Some("path") => Content::Path,
                    Some(_) => {
                        return Err(Fault::new("expected \"text\", \"bytes\" or \"path\"").at(args[1].span));
                    }
                },
            },
        };
        Ok(Domain::Corpus(self.sources.corpus(&request)?, self.purpose))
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
            let stray = if of.has_fields() { positional } else { call.keywords.len() };
            if stray > 0 || (call.args.is_empty() && matches!(of.name, "one_of" | "either" | "near")) {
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

/// Stands in for a domain that has mistakes, so that the rest of a spec can still be checked.
impl Default for Template {
    fn default() -> Self {
        Self::Fixed(Arc::new(Domain::Bool))
    }
}
