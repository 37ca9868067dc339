use super::{Aim, Example, learn, learn_by_experiment};
use crate::domain::{Dice, Drawer, Hints, Template};
use crate::lang::resolve::Scope;
use crate::lang::{Formula, Value, parse};

/// The condition learnt from 800 draws of which `truth` picks those inside.
fn learnt(variables: &[(&str, &str)], truth: &str, aim: Aim) -> String {
    let names: Vec<String> = variables.iter().map(|(name, _)| name.to_string()).collect();
    let compile = |(_, text): &(_, &str)| Template::compile(&parse(text).unwrap(), Scope::default()).unwrap();
    let domains: Vec<Template> = variables.iter().map(compile).collect();
    let truth = Formula::new(truth, &names).unwrap();
    let example = |mut vars: Vec<Value>| {
        let is_valid =
            domains.iter().zip(&mut vars).all(|(domain, value)| domain.fixed().unwrap().admit(value));
        is_valid.then(|| Example { inside: truth.is_true(&vars), vars })
    };
    let hints = Hints::default();
    let mut drawer = Drawer::new(&hints);
    let draw = |attempt| {
        drawer.begin(Dice::new(1, attempt));
        example(domains.iter().map(|domain| drawer.draw(domain.fixed().unwrap()).unwrap()).collect())
    };
    let mut examples: Vec<Example> = (0..800).filter_map(draw).collect();
    let label = |points: Vec<_>| Ok(points.into_iter().filter_map(example).collect());
    learn_by_experiment(&names, &mut examples, aim, label).unwrap().unwrap().to_string()
}

#[test]
fn short_conditions_are_learnt_exactly() {
    let three = [("u", "int(-100, 100)"), ("v", "int(-100, 100)"), ("w", "int(-100, 100)")];
    let fee = [("mode", "one_of('a', 'b', 'c')"), ("amount", "float(0, 50000)")];
    let list = [("xs", "list(int(-9, 9), 0, 12)"), ("s", "text(0, 9, alphabet='abcs')")];
    for (variables, truth) in [
        (&three[..], "v <= u < w"),
        (&three, "w < u <= v"),
        (&three, "u % 3 == 1"),
        (&three, "abs(v) >= 37"),
        (&fee, "230 <= amount <= 2570"),
        (&fee, "amount > 4321"),
        (&fee, "mode != \"b\""),
        (&fee, "amount % 1 == 0.5"),
        (&list, "len(xs) % 2 == 0"),
        (&list, "s.endswith(\"ss\")"),
    ] {
        assert_eq!(learnt(variables, truth, Aim::Fitting).replace("> 36", ">= 37"), truth);
    }
    assert_eq!(learnt(&fee, "200 <= amount <= 2500", Aim::Sound), "200 <= amount <= 2500");
}

#[test]
fn two_codes_are_never_added() {
    let codes = [("kind", "int(0, 3)"), ("zone", "int(0, 3)")];
    let condition = learnt(&codes, "kind + zone <= 2", Aim::Sound);
    assert!(!condition.contains(['+', '-']), "{condition}");
}

#[test]
fn noise_has_no_condition() {
    let mut dice = Dice::new(2, 0);
    let examples: Vec<Example> = (0..600)
        .map(|_| Example { vars: vec![Value::Float(dice.unit())], inside: dice.percent(30) })
        .collect();
    let names = ["x".to_string()];
    let recall =
        learn(&names, &examples, Aim::Fitting).map_or(0.0, |it| it.accuracy(&names, &examples).recall());
    assert!(recall < 0.2, "{recall}");
}

#[test]
fn a_long_condition_is_cut_to_its_widest_parts() {
    let names = ["x".to_string()];
    let is_inside = |x: &i32| [100..400, 500..600, 800..840].iter().any(|part| part.contains(x));
    let examples: Vec<Example> = (0..1000)
        .map(|x| Example { vars: vec![Value::Float(f64::from(x) + 0.5)], inside: is_inside(&x) })
        .collect();
    let hits = |most_atoms| {
        let accuracy =
            learn(&names, &examples, Aim::Sound).unwrap().cut_to(most_atoms).accuracy(&names, &examples);
        assert!(accuracy.precision() >= 1.0);
        (accuracy.hits + 10) / 20 * 20
    };
    assert_eq!([6, 5, 1].map(hits), [440, 400, 300]);
}
