//! Tests for JUnit 5. A relation has no types, so its values are `Object`s and its calls go through reflection.

use crate::lang::Value;
use crate::languages::framework::{Call, Code, Framework, Imports, Test, enclosed, quoted};
use crate::spec::Runtime;

const EQUALITY: [&str; 2] =
    [include_str!("../../../workers/java/Parts.java"), include_str!("../../../workers/java/Comparison.java")];

pub static JUNIT: Framework = Framework {
    runtime: Runtime::Java,
    name: "junit",
    typed: None,
    has_same_values: false,
    operations: &[
        ("==", "same($0, $1, $2)"),
        ("!=", "!same($0, $1, $2)"),
        ("~=", "close($*)"),
        ("is", "Objects.equals($0, $1)"),
        ("is not", "!Objects.equals($0, $1)"),
        ("in", "contains($1, $0)"),
        ("not in", "!contains($1, $0)"),
        ("both", "($0 && $1)"),
        ("and", "(truth($0) ? (Object) $1 : false)"),
        ("or", "(truth($0) ? (Object) $0 : $1)"),
        ("not", "!truth($0)"),
        ("negate", "arithmetic(-1, \"*\", $0)"),
        ("identity", "$0"),
        ("truth", "truth($0)"),
        ("bool", "truth($0)"),
        ("if", "(truth($1) ? (Object) $0 : $2)"),
        ("for", "each($0, $1)"),
        ("lambda", "lambda(($0) -> $1)"),
        ("raises", "raises($*)"),
        ("trace calls", "trace($0, $1)"),
        ("apply calls", "after($0, subject -> trace(subject, $1))"),
        ("[]", "listOf(new Object[] {$*})"),
        ("{}", "setOf(listOf(new Object[] {$*}))"),
        ("{:}", "mapOf($*)"),
        (":", "$0, $1"),
        ("x[i]", "at($0, $1)"),
        ("x[i:j]", "slice($*)"),
        ("field", "at($0, $1)"),
        ("x.method()", "invoke($0, $1, new Object[] {$2})"),
        ("statement", "$0;"),
        ("declare", "Object $0 = $1;"),
        ("set", "setOf($0)"),
        ("len", "list($0).size()"),
        ("str", "String.valueOf((Object) $0)"),
        ("hash", "Objects.hashCode($0)"),
        ("float", "real($0)"),
        ("sign", "Math.signum(real($0))"),
        ("abs", "(order($0, 0) < 0 ? arithmetic(-1, \"*\", $0) : $0)"),
        ("isnan", "Double.isNaN(real($0))"),
        ("isfinite", "Double.isFinite(real($0))"),
        ("reversed", "slice(list($0), null, null, -1)"),
        ("sorted", "sorted($0)"),
        ("min", "at(sorted($*), 0)"),
        ("max", "at(sorted($*), -1)"),
        ("sum", "list($0).stream().reduce(0, (sum, term) -> arithmetic(sum, \"+\", term))"),
        ("all", "list($0).stream().allMatch(one -> truth(one))"),
        ("any", "list($0).stream().anyMatch(one -> truth(one))"),
        ("same_items", "sameItems($0, $1)"),
        ("lower", "((String) $0).toLowerCase(Locale.ROOT)"),
        ("upper", "((String) $0).toUpperCase(Locale.ROOT)"),
        ("strip", "((String) $0).strip()"),
    ],
    natives: &[
        ("arithmetic($0, \"$n\", $1)", "+ - * / // % **"),
        ("(order($0, $1) $n 0)", "< <= > >="),
        ("$n($*)", "after list"),
        (
            "Math.$n(real($0))",
            "floor ceil sqrt cbrt exp expm1 log log10 log1p sin cos tan asin acos atan sinh cosh tanh",
        ),
    ],
    helpers: include_str!("../../../workers/emit/Helpers.java"),
    method_name: |name| Ok(quoted(name)),
    scalar,
    call,
    keywords: super::dialect::DIALECT.keywords,
    test,
    file,
};

fn scalar(value: &Value, _: &mut Imports) -> Option<String> {
    Some(match value {
        Value::Float(x) if x.is_nan() => "Double.NaN".into(),
        Value::Float(x) if x.is_infinite() => format!("{}.0 / 0", x.signum()),
        Value::Big(number) => format!("new BigInteger(\"{number}\")"),
        Value::Bytes(bytes) => {
            format!(
                "new byte[] {{{}}}",
                Vec::from_iter(bytes.iter().map(|&byte| (byte as i8).to_string())).join(", ")
            )
        }
        Value::Text(text) => java_text(text),
        _ => (super::dialect::DIALECT.scalar)(value)?.1,
    })
}

/// In ASCII, since the compiler's encoding is the system's.
fn java_text(text: &str) -> String {
    let escaped = |unit: u16| match u8::try_from(unit).ok().filter(u8::is_ascii) {
        Some(byte) => char::from(byte).to_string(),
        None => format!("\\u{unit:04x}"),
    };
    quoted(text).encode_utf16().map(escaped).collect()
}

fn call(call: &Call<'_>, _: &mut Imports) -> Code {
    let class = super::sources::class(call.folder, call.location);
    let member = call.location.symbol.rsplit('.').next().unwrap_or_default();
    Ok(match &call.args[..] {
        [receiver] if call.calling.is_property => format!("at({receiver}, {})", java_text(member)),
        [receiver, rest @ ..] if call.has_receiver => {
            format!("invoke({receiver}, {}, new Object[] {{{}}})", java_text(member), rest.join(", "))
        }
        args => {
            let member = java_text(if call.calling.is_constructor { "new" } else { member });
            format!("invoke(type({}), {member}, new Object[] {{{}}})", java_text(&class), args.join(", "))
        }
    })
}

fn test(test: &Test) -> String {
    let guard = test.guard.iter().map(|guard| format!("if (!{guard}) return;"));
    let mut lines: Vec<String> = test.setup.iter().cloned().chain(guard).collect();
    lines.push(format!("assertTrue({}, {});", test.claim, java_text(&test.about)));
    if !test.rejects.is_empty() {
        let names = Vec::from_iter(test.rejects.iter().map(|name| java_text(name))).join(", ");
        let rethrow = format!("  throwUnless(error, {names});");
        lines = enclosed("try {", &lines, "  ", &["} catch (Exception error) {", &rethrow, "}"]);
    }
    format!("  @Test\n  void test_{}() throws Exception {{\n    {}\n  }}", test.name, lines.join("\n    "))
}

fn file(name: &str, _: &Imports, helpers: &[&str], tests: &[String]) -> String {
    let imports = JUNIT.helpers.lines().filter(|line| line.starts_with("import "));
    let head = format!(
        "// Regression tests, from failures that mumt found.\n\
         import static org.junit.jupiter.api.Assertions.assertTrue;\n\n{}\nimport org.junit.jupiter.api.Test;\n\nclass {} {{",
        Vec::from_iter(imports).join("\n"),
        crate::lang::rewrite::identifier(name),
    );
    // As nested classes they cannot clash with those of another test file.
    let nested = EQUALITY
        .iter()
        .filter(|_| helpers.iter().any(|helper| helper.contains("Parts(") || helper.contains("Comparison(")));
    let nested: Vec<String> = nested
        .map(|text| {
            text[text.find("/**").unwrap_or(0)..].trim_end().replacen(
                "\nfinal class",
                "\nstatic final class",
                1,
            )
        })
        .collect();
    let members = tests
        .iter()
        .map(String::as_str)
        .chain(helpers.iter().copied())
        .chain(nested.iter().map(String::as_str));
    format!("{head}\n{}\n}}\n", Vec::from_iter(members).join("\n\n"))
}
