//! Views: the output as a whole, and each of its fields on its own.

use super::constants::rounding_step;
use crate::lang::ast::CompareOp;
use crate::lang::{Expr, Formula, Value};
use crate::sorting::Sorting;

const MOST_VIEWS: usize = 13;
const DEEPEST: usize = 2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    Number,
    Bool,
    Text,
    Numbers,
    List,
    Other,
}

/// Whether an object's fields are views too.
#[derive(Clone, Copy, PartialEq)]
pub enum Objects {
    Opened,
    Closed,
}

#[derive(Clone, Debug)]
pub struct View {
    /// An expression over the output `x`.
    pub template: Expr,
    formula: Formula,
    /// A word for names; empty for the whole output.
    pub label: String,
    pub shape: Shape,
    /// It has no floats, so `==` can compare it.
    pub is_exact: bool,
    /// It is an array or a date, to which a number can be added as it stands.
    pub is_additive: bool,
    pub step: Option<f64>,
    /// The median size of its numbers.
    pub typical: f64,
}

impl View {
    pub fn of_call(&self, call: &Expr) -> Expr {
        self.template.substituted(&[("x", call)])
    }

    /// `None` where it is missing, a NaN, or not of the usual shape.
    pub fn of_output(&self, output: &Value) -> Option<Value> {
        let value = self.formula.value(std::slice::from_ref(output)).filter(|value| !value.has_nan())?;
        (self.shape == Shape::Other || value != Value::None).then_some(value)
    }

    /// The same kind of value, where `template` gives it from an object. Only the worker can then read it.
    #[cfg(feature = "cli")]
    pub fn through(self, template: &Expr, label: &str) -> Self {
        Self { template: template.clone(), label: label.into(), ..self }
    }

    pub fn is_whole(&self) -> bool {
        self.template.as_name().is_some()
    }

    pub fn is_length(&self) -> bool {
        self.template.calls("len")
    }

    /// Whether its numbers have all of a float's digits, so that the last ones may be off.
    pub fn is_noisy(&self) -> bool {
        !self.is_exact && self.step.is_none()
    }

    /// A gap that is negligible beside its usual values, if it is noisy.
    pub fn noise(&self) -> Option<f64> {
        let exponent = (self.typical.clamp(1e-3, 1e3) * 1e-10).log10().round();
        format!("1e{exponent}").parse().ok().filter(|_| self.is_noisy())
    }

    pub fn equals(&self) -> CompareOp {
        if self.is_exact { CompareOp::Eq } else { CompareOp::Close }
    }
}

/// The views that vary among `outputs`, the whole output first.
pub fn views(outputs: &[Value], objects: Objects) -> Vec<View> {
    let mut views = Vec::new();
    collect((outputs, objects), (Expr::name("x"), String::new()), 0, &mut views);
    views
}

/// A key as a part of a name.
pub fn word_for(key: &Value) -> String {
    key.to_python_str().replace(|letter: char| !letter.is_alphanumeric(), "_")
}

fn collect(
    (outputs, objects): (&[Value], Objects),
    (template, label): (Expr, String),
    depth: usize,
    views: &mut Vec<View>,
) {
    let Some(formula) = Formula::of(&template, &["x".into()]).filter(|_| views.len() < MOST_VIEWS) else {
        return;
    };
    let all: Vec<Value> =
        outputs.iter().filter_map(|output| formula.value(std::slice::from_ref(output))).collect();
    let present: Vec<Value> =
        all.iter().filter(|value| **value != Value::None && !value.has_nan()).cloned().collect();
    let varies = all.len() == outputs.len() && all.iter().any(|value| *value != all[0]);
    let Some(first) = present.first().filter(|_| varies) else { return };
    let every = |test: &dyn Fn(&Value) -> bool| present.iter().all(test);
    let shape = match first {
        _ if every(&Value::is_number) => Shape::Number,
        _ if every(&|value| matches!(value, Value::Bool(_))) => Shape::Bool,
        _ if every(&|value| matches!(value, Value::Text(_) | Value::Bytes(_))) => Shape::Text,
        _ if every(&|value| value.as_list().is_some_and(|items| items.iter().all(Value::is_number))) => {
            Shape::Numbers
        }
        _ if every(&|value| value.as_list().is_some() || matches!(value, Value::Set(_))) => Shape::List,
        _ => Shape::Other,
    };
    let leaves = Value::leaves(&present);
    let mut sizes: Vec<f64> =
        leaves.iter().filter_map(|leaf| leaf.as_f64()).map(f64::abs).filter(|x| x.is_normal()).collect();
    sizes.order_by(f64::total_cmp);
    views.push(View {
        template: template.clone(),
        formula,
        label: label.clone(),
        shape,
        is_exact: !leaves.iter().any(|leaf| leaf.is_float()),
        is_additive: matches!(first, Value::Array(_) | Value::Date(_)),
        step: rounding_step(&sizes).filter(|_| sizes.len() >= 20),
        typical: sizes.get(sizes.len() / 2).copied().unwrap_or(0.0),
    });
    let is_tuple =
        first.length().is_some_and(|length| length <= 8 && every(&|value| value.length() == Some(length)));
    let field = |key: &Value| (template.field(key), word_for(key));
    let measure =
        |formula, word: &str| vec![(Expr::template(formula, &[("x", &template)]), word.to_string())];
    let opened = first.as_object().and_then(|object| {
        object.fields().filter(|_| objects == Objects::Opened).or(object.content.as_ref())
    });
    let parts: Vec<(Expr, String)> = match (opened.unwrap_or(first), first.as_list()) {
        _ if depth >= DEEPEST => Vec::new(),
        (Value::Duration(_), _) => measure("x.total_seconds()", "seconds"),
        (Value::Record(fields), _) => fields.keys().map(|key| field(&key.0)).collect(),
        (Value::Row(row), _) => row.names.iter().map(|name| field(&name.as_str().into())).collect(),
        (_, Some(items)) if is_tuple => {
            (0..items.len()).map(|at| (template.field(&at.into()), format!("{label}{at}"))).collect()
        }
        _ if matches!(shape, Shape::List | Shape::Numbers) => measure("len(x)", "length"),
        _ => Vec::new(),
    };
    parts.into_iter().for_each(|part| collect((outputs, objects), part, depth + 1, views));
}
