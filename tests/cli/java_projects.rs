//! Maven and Gradle projects, from `init` to `diff`.

use std::process::Command;

use crate::support::{Project, assert_has, git};

const PRICES: &str = "src/main/java/org/example/prices/Prices.java";
const ORDER: &str = r#"package shop;
public final class Order {
  private final int count;
  private Order(int count) { this.count = count; }
  /** <pre>{@code Order.of("3 items")}</pre> */
  public static Order of(String text) { return new Order(Integer.parseInt(text.split(" ")[0])); }
  public static Order of(int count) { return new Order(count); }
  public static Builder builder() { return new Builder(); }
  public long price(int kind) {
    long price = 0;
    try {
      switch (kind) {
        case 1: price = 3L * count; break;
        case 2: case 3: price = new StringBuilder(count > 5 ? "ab" : "a").length(); break;
        case 4242: throw new IllegalStateException();
        default: for (int at = 0; at < 3; at++) price += at;
      }
    } catch (IllegalStateException error) {
      return -1;
    }
    return price;
  }
  public static final class Builder {
    private int count;
    private Builder() {}
    public Builder count(int count) { this.count = count; return this; }
    public Order build() { return new Order(count); }
  }
}"#;

#[test]
fn a_maven_project_goes_from_init_to_diff() {
    let project = Project::copy_of("examples/maven");
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, step);
    }
    assert_has(
        &project.run("init pom.xml --output a.mumt.toml").stdout,
        r#"parse(text: near("12.50", "-3.05"))"#,
    );
    let found = project.run("discover --write --seed 1 --only format");
    assert_has(&found.stdout, r#"format(-1) = "0.01""#);
    project.write(
        "a.mumt.toml",
        "[functions]
        format = { java = 'org.example.prices.Prices:format', params = ['cents: int(0, 9999)'] }
        [relations]
        last = 'format(cents)[-1] == str(cents)[-1]'",
    );
    let score = project.run("score org.example.prices --groups 20 --seed 1");
    ["Prices.java (", "unreached"].iter().for_each(|part| assert_has(&score.stdout, part));

    git(&project, "clean -fdq");
    project.replace(PRICES, "rest < 10", "rest <= 10");
    assert_has(&project.run("diff --seed 1").stdout, "differs  format");
    project.replace(PRICES, "rest <= 10", "wrest");
    assert_has(&project.refusal("diff"), "cannot find symbol");
}

#[test]
fn overloads_factories_and_builders_are_drafted_and_their_lines_are_seen() {
    let project =
        Project::new(&[("build.gradle.kts", "plugins { java }"), ("src/main/java/shop/Order.java", ORDER)]);
    let drafted = project.run("init Order").stdout;
    for part in
        ["Order_of(count: int(", r#""3 items""#, "Builder_build(self: apply(builder_object, calls(count=["]
    {
        assert_has(&drafted, part);
    }
    project.write(
        "Order.mumt.toml",
        "[functions]
        order = { java = 'shop.Order:Order.of', params = ['count: int(0, 9)'] }
        price = { java = 'shop.Order:Order.price', params = ['self: result_of(order)', 'kind: int(0, 9)'] }
        [relations]
        r = 'price(self, kind) >= 0'",
    );
    assert_has(&project.run("check --groups 300").stdout, "ran src/main/java/shop/Order.java:15, 18-19");
}

/// Puts a library with one class, and its pom, where a build tool would have.
fn install(project: &Project, folder: &str, name: &str, (source, needs): (&str, &str)) {
    project.write(&format!("made/{name}.java"), source);
    project.write(
        &format!("{folder}/{name}-1.0.pom"),
        format!("<project><dependencies>{needs}</dependencies></project>"),
    );
    let run = |line: String| {
        let words = Vec::from_iter(line.split(' '));
        assert!(
            Command::new(words[0])
                .args(&words[1..])
                .current_dir(project.path(""))
                .status()
                .unwrap()
                .success()
        );
    };
    run(format!("javac -cp made -d made made/{name}.java"));
    run(format!("jar cf {folder}/{name}-1.0.jar -C made lib/{name}.class"));
}

fn dependency(name: &str, version: &str) -> String {
    format!("<dependency><groupId>org.lib</groupId><artifactId>{name}</artifactId>{version}</dependency>")
}

#[test]
fn libraries_come_from_the_build_tools_caches_and_a_missing_one_names_the_command() {
    let managed = dependency("Outer", "<version>${outer}</version>");
    let project = Project::new(&[
        (
            "pom.xml",
            &format!(
                "<project><artifactId>top</artifactId><properties><outer>1.0</outer></properties><dependencyManagement><dependencies>{managed}</dependencies></dependencyManagement></project>"
            ),
        ),
        (
            "app/pom.xml",
            &format!(
                "<project><parent><artifactId>top</artifactId></parent><artifactId>app</artifactId><dependencies>{}</dependencies></project>",
                dependency("Outer", "")
            ),
        ),
        (
            "app/src/main/java/app/App.java",
            "package app; public class App { public static int f(int n) { return lib.Outer.g(core.Core.h(n)); } }",
        ),
        ("core/pom.xml", "<project><artifactId>core</artifactId></project>"),
        (
            "core/src/main/java/core/Core.java",
            "package core; public class Core { public static int h(int n) { return 2 * n; } }",
        ),
        (
            "app/a.mumt.toml",
            "functions.f = { java = 'app.App:f', params = ['n: int(0, 9)'] }\nrelations.r = 'f(n) == 2 * n + 1'",
        ),
    ]);
    let home = project.path("home");
    let project = project.with("GRADLE_USER_HOME", home.join(".gradle")).with("HOME", home);
    let refusal = project.refusal("init .");
    ["has not fetched `org.lib:Outer:1.0`", "run `mvn compile`"]
        .iter()
        .for_each(|part| assert_has(&refusal, part));

    let inner = "package lib; public class Inner { public static int one() { return 1; } }";
    install(&project, "home/.m2/repository/org/lib/Inner/1.0", "Inner", (inner, ""));
    let outer = "package lib; public class Outer { public static int g(int n) { return n + Inner.one(); } }";
    let folder = "home/.gradle/caches/modules-2/files-2.1/org.lib/Outer/1.0/0a1b";
    install(&project, folder, "Outer", (outer, &dependency("Inner", "<version>1.0</version>")));
    project.expect_all_hold("--groups 10");

    ["pom.xml", "app/pom.xml", "core/pom.xml"]
        .iter()
        .for_each(|file| std::fs::remove_file(project.path(file)).unwrap());
    project.write("settings.gradle", "include 'app', 'core'");
    project.write("core/build.gradle", "");
    project.write(
        "gradle/libs.versions.toml",
        "versions.v = '1.0'\nlibraries.the-outer = { module = 'org.lib:Outer', version.ref = 'v' }",
    );
    for line in [
        "implementation libs.the.outer",
        "api(\"org.lib:Outer:$v\")",
        "implementation group: 'org.lib', name: 'Outer', version: '1.0'",
    ] {
        project.write("app/build.gradle", format!("dependencies {{\n  {line}\n}}"));
        project.expect_all_hold("--groups 10");
    }
}

#[test]
fn diff_tells_apart_values_that_only_a_java_caller_can() {
    let changes = [
        ("BigDecimal", "scale", ["BigDecimal.valueOf(x).setScale(2)", "BigDecimal.valueOf(x).setScale(3)"]),
        (
            "Optional<Integer>",
            "absent",
            ["x > 0 ? Optional.of(x) : Optional.empty()", "x > 0 ? Optional.of(x) : null"],
        ),
        ("Object", "boxed", ["(long) x", "x"]),
        (
            "SortedSet<Integer>",
            "sorted",
            ["new TreeSet<>(List.of(x, 0))", "new TreeSet<>(List.of(x, 0)).descendingSet()"],
        ),
    ];
    let source = |side: usize| {
        let methods = changes.map(|(kind, name, values)| {
            format!("public static {kind} {name}(int x) {{ return {}; }}\n", values[side])
        });
        format!(
            "package p;\nimport java.math.*;\nimport java.util.*;\npublic class A {{\n{}}}",
            methods.concat()
        )
    };
    let project =
        Project::new(&[("build.gradle.kts", "plugins { java }"), ("src/main/java/p/A.java", &source(0))]);
    for step in ["init -q", "add -A", "commit -qm first"] {
        git(&project, step);
    }
    project.write("src/main/java/p/A.java", source(1));
    let run = project.run("diff --seed 1");
    changes.iter().for_each(|(_, name, _)| assert_has(&run.stdout, &format!("differs  {name}")));
}
