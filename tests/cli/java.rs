//! Java sources and classes.

use serde_json::json;

use crate::support::{Project, assert_has, found, spec};

const KINDS: &str = r#"
package shop;
import java.math.*; import java.time.*; import java.util.*;
public class Kinds {
  enum Tier { BASIC, GOLD }
  record Item(String name, int qty, Tier tier) {}
  static String which(int x) { return "int"; }
  static String which(long x) { return "long"; }
  static String which(double x) { return "double"; }
  static String which(String x) { return "text"; }
  Map<String, Object> echo(List<Item> items, Map<String, Long> m, int[][] grid) { return Map.of("items", items, "m", m, "grid", grid); }
  static BigInteger square(BigInteger n) { return n.multiply(n); }
  static BigDecimal tenth(BigDecimal d) { return d.movePointLeft(1); }
  static LocalDate next(LocalDate d) { return d.plusMonths(1); }
  static void sort(double[] xs) { System.out.println(Helper.NOISE); Arrays.sort(xs); }
}"#;

const SPEC: &str = r#"
[functions]
of_int = { java = "src/shop/Kinds.java:which", params = ["i: int(0, 9)"] }
of_long = { java = "src/shop/Kinds.java:which", params = ["l: int(0, 2 ** 40)"] }
of_float = { java = "src/shop/Kinds.java:which", params = ["x: float(0, 9)"] }
of_any = { java = "src/shop/Kinds.java:which" }
square = { java = "src/shop/Kinds.java:square", params = ["n: int(0, 2 ** 90)"] }
tenth = { java = "src/shop/Kinds.java:tenth", params = ["d: decimal(-99, 99, 2)"] }
next = { java = "src/shop/Kinds.java:next", params = ['day: date("1999-01-01", "2001-01-01")'] }
sort = { java = "src/shop/Kinds.java:sort", params = ["xs: list(float(-9, 9), 0, 5)"] }
gcd = { java = "java.lang.Math:floorMod", params = ["a: int(-99, 99)", "b: int(1, 9)"] }

[functions.echo]
java = "src/shop/Kinds.java:echo"
params = ['items: list(record(name=text(0, 3), qty=int(0, 9), tier=one_of("BASIC", "GOLD")), 0, 3)', "m: record(k=int(0, 9))", "grid: list(list(int(0, 9), 0, 2), 0, 2)"]

[relations]
overloads = "[of_int(i), of_long(l), of_float(x), of_any('a'), of_any(0.5)] == ['int', 'long', 'double', 'text', 'double']"
structures = "echo(items, m, grid) == {'items': items, 'm': m, 'grid': grid}"
big = "square(n) == n * n"
exact = "tenth(d) == 0.1 * d"
dates = "next(day) == add_months(day, 1)"
in_place = "sort(xs) == sorted(xs)"
jdk = "gcd(a, b) == a % b"
"#;

#[test]
fn the_example_holds_with_its_special_values() {
    assert_eq!(Project::example("java").expect_all_hold("--groups 3000").len(), 8);
}

#[test]
fn all_kinds_of_value_cross_and_overloads_follow_the_domains() {
    let helper = "package shop; class Helper { static String NOISE = \"x\"; }";
    let project = Project::new(&[
        ("src/shop/Kinds.java", KINDS),
        ("src/shop/Helper.java", helper),
        ("a.mumt.toml", SPEC),
    ]);
    project.expect_all_hold("--groups 300");
    assert_has(&project.run("init src/shop/Kinds.java:tenth -o -").stdout, "d: decimal(0, 10000, 2)");
    found(
        &project.discover("src/shop/Kinds.java:square --operators double"),
        "holds",
        "square(2 * n) == 4 * square(n)",
    );
}

#[test]
fn exceptions_and_exits_are_findings_and_load_errors_are_shown_as_they_are() {
    let java = |body: &str| {
        Project::compiled(
            "Code.java",
            &format!("class Code {{\nstatic int f(int n) {{ {body} }} }}"),
            &spec(&["n: int(0, 99)"], "f(n) >= 0"),
        )
    };
    for (body, wanted) in [
        ("return 1 / (n == 5 ? 0 : 1);", "ArithmeticException: / by zero (at Code.java:2)"),
        ("if (n == 5) System.exit(3); return n;", "exit code 3"),
    ] {
        let relation = java(body).expect("error", "--groups 100");
        assert_has(relation["message"].as_str().unwrap(), wanted);
        assert_eq!(relation["counterexample"]["vars"], json!({"n": 5}));
    }
    assert_has(&java("return m;").refusal("check"), "Code.java:2: error: cannot find symbol");
    let project = java("return n;");
    project.replace("a.mumt.toml", "int(0, 99)", "text(0, 9)");
    assert_has(&project.refusal("check"), "it takes (int)");
    project.replace("a.mumt.toml", "Code.java:f", "no.Such:f");
    assert_has(&project.refusal("check"), "there is no class `no.Such`");
}

#[test]
fn a_drafted_char_fits_a_char() {
    let project =
        Project::new(&[("Code.java", "public class Code { public static int f(char c) { return c; } }")]);
    assert_eq!(project.run("init Code.java -o a.mumt.toml").code, 0);
    project.write(
        "a.mumt.toml",
        project.read("a.mumt.toml").replace("[relations]", "") + "\n[relations]\nr = 'f(c) == ord(c)'",
    );
    project.expect("holds", "--groups 2000");
}
