//! Tests for pytest.

use crate::lang::Value;
use crate::languages::framework::{Call, Code, Framework, Imports, Test, dotted, enclosed, quoted};
use crate::spec::Runtime;

pub static PYTEST: Framework = Framework {
    runtime: Runtime::Python,
    name: "pytest",
    typed: None,
    has_same_values: true,
    operations: &[
        ("==", "same($0, $1, $2)"),
        ("!=", "(not same($0, $1, $2))"),
        ("~=", "close($*)"),
        ("in", "contains($1, $0)"),
        ("not in", "(not contains($1, $0))"),
        (".count", "count($*)"),
        (".index", "index($*)"),
        ("set", "set_of($*)"),
        ("frozenset", "set_of($*)"),
        ("is not", "($0 is not $1)"),
        ("+", "arithmetic($0, \"add\", $1)"),
        ("-", "arithmetic($0, \"sub\", $1)"),
        ("*", "arithmetic($0, \"mul\", $1)"),
        ("/", "arithmetic($0, \"truediv\", $1)"),
        ("//", "arithmetic($0, \"floordiv\", $1)"),
        ("%", "arithmetic($0, \"mod\", $1)"),
        ("<", "ordered($0, \"lt\", $1)"),
        ("<=", "ordered($0, \"le\", $1)"),
        (">", "ordered($0, \"gt\", $1)"),
        (">=", "ordered($0, \"ge\", $1)"),
        ("mask <", "mask($0, \"lt\", $1)"),
        ("mask <=", "mask($0, \"le\", $1)"),
        ("mask >", "mask($0, \"gt\", $1)"),
        ("mask >=", "mask($0, \"ge\", $1)"),
        ("mask ==", "mask($0, \"eq\", $1)"),
        ("mask !=", "mask($0, \"ne\", $1)"),
        ("len", "len(plain($0))"),
        ("reversed", "list(reversed(plain($0)))"),
        (".format", "formatted($*)"),
        ("both", "($0 and $1)"),
        ("not", "(not $0)"),
        ("negate", "(-$0)"),
        ("identity", "(+$0)"),
        ("~", "(~$0)"),
        ("truth", "$0"),
        ("if", "($0 if $1 else $2)"),
        ("for", "each($0, $1)"),
        ("lambda", "lambda $0: $1"),
        ("[]", "[$*]"),
        ("{}", "set_of([$*])"),
        ("{:}", "{$*}"),
        (":", "$0: $1"),
        ("**:", "**$0"),
        ("*x", "*$0"),
        ("x[i]", "at($0, $1)"),
        ("x[i:j]", "at($0, slice($+))"),
        ("x[i, j]", "$0[$+]"),
        ("i:j", "slice($*)"),
        ("...", "..."),
        ("field", "field($0, $1)"),
        ("x.method()", "method($0, \"$1\")($2)"),
        ("x()", "$0($1)"),
        ("raises", "raises($*)"),
        ("deep copy", "deep_copy($0)"),
        ("trace calls", "trace($0, $1)"),
        ("apply calls", "applied($0, $1)"),
        ("re.search", "groups_of(re.search($0, $1))"),
        ("re.match", "groups_of(re.match($0, $1))"),
        ("re.fullmatch", "groups_of(re.fullmatch($0, $1))"),
        ("re.findall", "re.findall($0, $1)"),
        ("statement", "$0"),
        ("declare", "$0 = $1"),
        ("tuple", "list($*)"),
        ("copy", "$0"),
    ],
    natives: &[
        ("($0 $n $1)", "** | ^ & << >> @ is and or"),
        (
            "$n($*)",
            "abs round int float bool divmod pow min max sum all any sorted list dict repr format ord chr \
             bin oct hex hash bytes after setattr same_items sign count index fields",
        ),
        ("$n(*[plain(it) for it in [$*]])", "str"),
        ("list($n($*))", "range zip enumerate"),
        ("list($0.$n())", "keys values items"),
        (
            "math.$n($*)",
            "floor ceil trunc fmod fabs copysign isnan isinf isfinite isclose sqrt exp expm1 log log2 log10 \
             log1p hypot erf erfc gamma lgamma degrees radians sin cos tan asin acos atan atan2 sinh cosh \
             tanh asinh acosh atanh gcd lcm isqrt factorial perm comb prod",
        ),
        (
            "$0.$n($+)",
            "get union intersection difference symmetric_difference issubset issuperset isdisjoint join \
             replace ljust rjust center zfill strip lstrip rstrip removeprefix removesuffix split rsplit \
             splitlines partition rpartition startswith endswith find rfind rindex lower upper swapcase \
             capitalize title casefold isdigit isalpha isalnum isspace isascii islower isupper encode \
             decode tolist transpose reshape flatten ravel dot weekday isoweekday isoformat timestamp \
             total_seconds strftime",
        ),
    ],
    helpers: include_str!("../../../workers/emit/helpers.py"),
    method_name: dotted,
    scalar,
    call,
    keywords,
    test,
    file,
};

fn scalar(value: &Value, imports: &mut Imports) -> Option<String> {
    if matches!(value, Value::Record(_) | Value::Set(_)) {
        return None;
    }
    let (import, code) = (super::DIALECT.scalar)(value)?;
    imports.lines.extend(import.map(String::from));
    Some(code)
}

fn keywords(named: &[(String, String)]) -> String {
    let keyword = |(name, code): &(String, String)| match crate::lang::is_identifier(name) {
        true => format!("{name}={code}"),
        false => format!("**{{{}: {code}}}", quoted(name)),
    };
    Vec::from_iter(named.iter().map(keyword)).join(", ")
}

fn call(call: &Call<'_>, imports: &mut Imports) -> Code {
    let (container, symbol) = (&call.location.container, dotted(&call.location.symbol)?);
    if let (true, [receiver]) = (call.calling.is_property, &call.args[..]) {
        return Ok(format!("{receiver}.{}", symbol.rsplit('.').next().unwrap_or_default()));
    }
    let source = format!("load({}, {})", quoted(&imports.relative(call.folder)), quoted(container));
    let alias = imports.alias(&source, container);
    imports.lines.insert(format!("{alias} = {source}"));
    let function =
        if call.calling.converts { format!("typed({alias}.{symbol})") } else { format!("{alias}.{symbol}") };
    let code = format!("{function}({})", call.args.join(", "));
    if call.calling.is_async {
        imports.lines.insert("import asyncio".into());
        return Ok(format!("asyncio.run({code})"));
    }
    Ok(code)
}

fn test(test: &Test) -> String {
    let guard = test.guard.iter().flat_map(|guard| [format!("if not {guard}:"), "    return".into()]);
    let mut lines: Vec<String> = test.setup.iter().cloned().chain(guard).collect();
    lines.push(format!("assert {}", test.claim));
    if !test.rejects.is_empty() {
        let names = Vec::from_iter(test.rejects.iter().map(|name| quoted(name))).join(", ");
        let reraise = format!("    raise_unless(error, {names})");
        lines = enclosed("try:", &lines, "    ", &["except Exception as error:", &reraise]);
    }
    format!("def test_{}():\n    {}\n    {}\n", test.name, quoted(&test.about), lines.join("\n    "))
}

fn file(_name: &str, imports: &Imports, helpers: &[&str], tests: &[String]) -> String {
    let (standard, own): (Vec<&str>, Vec<&str>) = (imports.lines.iter().map(String::as_str))
        .partition(|line| line.starts_with("import ") || line.starts_with("from "));
    let head = PYTEST.helpers.split("\n\n").next().unwrap_or_default();
    let head = Vec::from_iter([head].into_iter().chain(standard)).join("\n");
    let parts = [&*head].into_iter().chain(helpers.iter().copied()).map(String::from).chain([own.join("\n")]);
    let equality = format!("# How mumt compares two values.\n{}", super::launch::EQUALITY.trim_end());
    let equality = helpers.iter().any(|helper| helper.contains("Comparison(")).then_some(equality);
    let tests = tests.iter().map(|test| test.trim_end().into());
    Vec::from_iter(parts.chain(tests).chain(equality)).join("\n\n\n") + "\n"
}
