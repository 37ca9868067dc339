//! Mapping rules: what a follow-up's output may have to do with the source's.

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::views::Shape::{self, Bool, List, Number, Numbers, Other, Text};
use crate::lang::Expr;
use crate::spec::OwnRule;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Rule {
    Equal,
    Same,
    Scaled,
    Offset,
    Affine,
    Power,
    Slope,
    Complement,
    Inverse,
    Larger,
    Smaller,
    Opposite,
    Reversed,
    Mirrored,
    Prefix,
    SameItems,
    Greater,
    Less,
    AtLeast,
    AtMost,
    Extends,
    Subset,
    Superset,
    AtLeastScaled,
    AtMostScaled,
    AtLeastSame,
    AtMostSame,
    Unequal,
    /// A fitted identity, which has no row in the table.
    Polynomial,
    /// By its place among the spec's rules.
    Own(usize),
}

/// How much a relation says. The order is the ranking.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tier {
    Symmetry,
    Equality,
    Identity,
    Guarded,
    Independence,
    Order,
    Bound,
    /// Shown only with `--all`.
    Weak,
}

/// `new` and `old` are the outputs, `same` is the operator applied to `old`, `by` is the operator's
/// variable, and `k` is the commonest value of `fit`. `==` becomes `~=` where floats are compared.
#[derive(Clone)]
pub struct RuleRow {
    pub rule: Rule,
    pub shapes: &'static [Shape],
    pub tier: Tier,
    pub holds: Expr,
    pub fit: Option<Expr>,
}

const ALL: &[Shape] = &[Number, Bool, Text, Numbers, List, Other];

/// The strongest first.
pub static TABLE: LazyLock<Vec<RuleRow>> = LazyLock::new(|| {
    use {Rule::*, Tier::*};
    type Written = (Rule, &'static [Shape], Tier, &'static str, Option<&'static str>);
    let rows: [Written; 28] = [
        (Equal, ALL, Equality, "new == old", None),
        (Same, ALL, Equality, "new == same", None),
        (Scaled, &[Number], Equality, "new == k * old", Some("new / old")),
        (Offset, &[Number], Equality, "new == old + k", Some("new - old")),
        (Affine, &[Number], Equality, "new == same + k", Some("new - same")),
        (Power, &[Number], Equality, "new == by ** k * old", Some("log(new / old) / log(by)")),
        (Slope, &[Number], Equality, "new == old + k * by", Some("(new - old) / by")),
        (Complement, &[Number], Equality, "new == k - old", Some("new + old")),
        (Inverse, &[Number], Equality, "new * old == k", Some("new * old")),
        (Larger, &[Number], Equality, "new == max(old, by)", None),
        (Smaller, &[Number], Equality, "new == min(old, by)", None),
        (Opposite, &[Bool], Equality, "new != old", None),
        (Reversed, &[Text, Numbers, List], Equality, "new == old[::-1]", None),
        (Mirrored, &[Numbers], Equality, "new == [-x for x in old[::-1]]", None),
        (Prefix, &[Text], Equality, "new == k + old", Some("new[:len(new) - len(old)]")),
        (SameItems, &[Numbers, List], Identity, "same_items(new, old)", None),
        (Greater, &[Number], Order, "new > old", None),
        (Less, &[Number], Order, "new < old", None),
        (AtLeast, &[Number, Bool], Order, "new >= old", None),
        (AtMost, &[Number, Bool], Order, "new <= old", None),
        (Extends, &[Text, Numbers, List], Order, "new[:len(old)] == old", None),
        (Subset, &[Numbers, List], Order, "issubset(new, old)", None),
        (Superset, &[Numbers, List], Order, "issuperset(new, old)", None),
        (AtLeastScaled, &[Number], Bound, "new >= k * old", Some("new / old")),
        (AtMostScaled, &[Number], Bound, "new <= k * old", Some("new / old")),
        (AtLeastSame, &[Number], Weak, "new >= same", None),
        (AtMostSame, &[Number], Weak, "new <= same", None),
        (Unequal, ALL, Weak, "new != old", None),
    ];
    let tree = |formula| Expr::template(formula, &[]);
    let row = |(rule, shapes, tier, holds, fit): (_, _, _, _, Option<_>)| RuleRow {
        rule,
        shapes,
        tier,
        holds: tree(holds),
        fit: fit.map(tree),
    };
    rows.map(row).into()
});

impl Rule {
    pub fn row(self) -> Option<&'static RuleRow> {
        TABLE.iter().find(|row| row.rule == self)
    }

    pub fn is_own(self) -> bool {
        matches!(self, Self::Own(_))
    }
}

impl RuleRow {
    pub fn of_own((place, own): (usize, &OwnRule)) -> Self {
        let OwnRule { holds, fit } = own.clone();
        Self { rule: Rule::Own(place), shapes: ALL, tier: Tier::Equality, holds, fit }
    }
}
