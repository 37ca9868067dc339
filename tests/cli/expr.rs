//! `mumt expr` and `mumt failures`.

use serde_json::Value as Json;

use crate::support::{Project, assert_has};

const DEFECTIVE: &str = "import math
def sin(x): return math.sin(x) + (1e-3 if x > 1e6 else 0)
def exp(x): return math.exp(x) * (1 + 1e-9 * (2 < x < 3))
";

/// The reports on expressions given one a line.
fn analyse(project: &Project, lines: &str, flags: &str) -> Vec<Json> {
    project.write("formulas.txt", lines);
    let run = project.run(&format!("expr --file formulas.txt --format json --seed 1 {flags}"));
    run.json()["expressions"].as_array().unwrap().clone()
}

fn blame(report: &Json) -> (&str, &str) {
    let part = |key: &str| report["culprit"][key].as_str().unwrap_or("none");
    (part("cause"), part("text"))
}

fn defective() -> Project {
    let function = |name| format!("[functions.{name}]\npython = 'lib.py:{name}'\n");
    Project::new(&[("lib.py", DEFECTIVE), ("lib.mumt.toml", &(function("sin") + &function("exp")))])
}

#[test]
fn the_papers_expressions_get_their_true_verdicts_on_each_runtime() {
    let cancels = "173746*sin(1e22) + 94228*log(17.1) - 78487*exp(0.42)";
    let lines = format!(
        "sin(1e22)\n[sin(60)*1932] + [cos(18.4)*7849 - sin(1e22)*173746] + 83269*log(14.8)\n\
         173746*sin(1e22) + log(17.1*94228) - exp(0.42)*78487\n{cancels}"
    );
    for runtime in ["python", "node", "java", "c"] {
        let reports = analyse(&Project::new(&[]), &lines, &format!("--runtime {runtime}"));
        for (report, exact) in
            reports.iter().zip([-0.8522008497671888, 378925.6301522715, -267506.3929083699])
        {
            assert_eq!((blame(report).0, &report["verdict"]), ("none", &"accurate".into()), "{runtime}");
            assert!((report["exact"].as_f64().unwrap() / exact - 1.0).abs() < 1e-15);
        }
        assert_eq!(blame(&reports[3]), ("cancellation", cancels), "{runtime}");
    }
}

#[test]
fn each_cause_is_named_at_its_node() {
    let cases = [
        ("1 / (sqrt(x + 1) - sqrt(x))", "cancellation", "sqrt(x + 1) - sqrt(x)"),
        ("2 * Math.sin(x / 3)", "sensitive", "Math.sin(x / 3)"),
        ("log(np.exp(800))", "overflow", "np.exp(800)"),
        ("log(exp(-800))", "underflow", "exp(-800)"),
        ("1 + sqrt(-x)", "domain", "sqrt(-x)"),
        ("{x + 1}^2", "none", "none"),
    ];
    let reports = analyse(&Project::new(&[]), &cases.map(|it| it.0).join("\r\n\r\n"), "--at x=1e15");
    assert_eq!(reports.iter().map(blame).collect::<Vec<_>>(), cases.map(|it| (it.1, it.2)));
}

#[test]
fn an_injected_defect_is_named_inside_a_larger_expression() {
    let lines = "3 * sin(2e6) + exp(1)\nsin(5) * sqrt(exp(2.5) + 1)\nsin(5) + exp(7)";
    let reports = analyse(&defective(), lines, "--spec lib.mumt.toml");
    assert_eq!(blame(&reports[0]), ("defect", "sin(2e6)"));
    assert_eq!(blame(&reports[1]), ("defect", "exp(2.5)"));
    assert_eq!(reports[2]["verdict"], "accurate");
    let mut nodes = reports[0]["nodes"].as_array().unwrap().iter();
    assert!(nodes.any(|it| it["text"] == "sin(2e6)" && it["violated"][0].is_object()), "no relation saw it");
}

#[test]
fn a_domain_is_searched_for_its_worst_point() {
    let reports = analyse(&Project::new(&[]), "(1 - cos(x)) / x^2", "--over x:float(1e-9,10)");
    assert_eq!(blame(&reports[0]), ("cancellation", "1 - cos(x)"));
    assert!(reports[0]["at"]["x"].as_f64().unwrap() < 1e-4);
}

#[test]
fn an_ill_formed_expression_gets_a_caret() {
    let project = Project::new(&[]);
    assert_has(&project.refusal("expr sin(1]+2"), "^");
    assert_has(&project.refusal("expr sinn(1)"), "`sin`");
    assert_has(&project.refusal("expr x+1"), "--at");
}

#[test]
fn findings_of_both_commands_are_listed_and_cleared() {
    let project = Project::example("median");
    assert_eq!(project.run("check --only rotate --no-explain").code, 1);
    let drawn = project.run("expr (1e16+1)-1e16");
    assert_eq!(drawn.code, 1);
    assert_has(&drawn.stdout, "◀ cancellation");
    let listed = project.run("failures --format json").json();
    let commands: Vec<&Json> =
        listed["failures"].as_array().unwrap().iter().map(|it| &it["command"]).collect();
    assert_eq!(commands, ["check", "expr"]);
    assert_has(&project.run("failures --clear").stdout, "Cleared 2");
    assert_has(&project.run("failures").stdout, "0 saved failures");
}

#[test]
fn where_the_truth_is_zero_the_step_that_cancels_is_blamed() {
    let reports = analyse(&Project::new(&[]), "0.1 + 0.2 - 0.3\n2 * (sqrt(2) * sqrt(2) - 2) + 0", "");
    assert_eq!(blame(&reports[0]), ("cancellation", "0.1 + 0.2 - 0.3"));
    assert_eq!(blame(&reports[1]), ("cancellation", "sqrt(2) * sqrt(2) - 2"));
}

#[test]
fn a_short_flag_is_told_from_a_formula_that_starts_with_a_minus() {
    let project = Project::new(&[("e.txt", "1 + 2")]);
    for (arguments, formula) in
        [("--file e.txt -j1", "1 + 2"), ("-j1 3*4", "3*4"), ("-3*4 -j1", "-3*4"), ("-j1 --at j1=2", "-j1")]
    {
        let report = project.run(&format!("expr {arguments} --format json")).json();
        assert_eq!(report["expressions"][0]["expr"], formula);
    }
    assert_has(&project.refusal("expr 1+2 --file e.txt"), "not both");
    assert_has(&project.refusal("expr 1 +2"), "in quotes");
}
