//! A relation that may hold: how it ranks, and when another makes it redundant.

use super::form::{Form, Identity};
use crate::lang::FunctionId;
use crate::spec::{OperatorClass, RelationText};

/// How much a relation says. The order is the ranking.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Tier {
    Symmetry,
    #[default]
    Equality,
    Identity,
    Guarded,
    Independence,
    Order,
    Bound,
    /// Shown only with `--all`.
    Weak,
}

/// What it would mean if the relation held only in part.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Nature {
    /// A symmetry or a round trip. Code is seldom meant to keep one in part.
    Structural,
    /// As structural, and so unlikely by chance that holding for a tenth of the inputs is telling.
    Spelling,
    /// What the operation is for, as that pages join up. Any failure is telling.
    Contract,
    /// A law of arithmetic, which piecewise code may keep in one piece only.
    Law,
    /// It may well hold mostly, with nothing wrong.
    #[default]
    Tendency,
}

/// A reason to think that the author meant a relation to hold.
#[derive(Clone, Debug)]
pub struct Sign {
    /// The share of groups in which it must hold for the sign to be believed.
    pub least: f64,
    pub reason: String,
}

#[derive(Clone, Debug, Default)]
pub struct Candidate {
    pub text: RelationText,
    /// What reports call its operator or law. Nothing is decided by it.
    pub operator: String,
    pub identity: Identity,
    pub sign: Option<Sign>,
    /// The other function that it calls.
    pub partner: Option<FunctionId>,
    pub rule: String,
    pub tier: Tier,
    pub nature: Nature,
    /// The slots that its operator changes, and the view that it compares. No slots: it is no follow-up.
    pub slots: Vec<usize>,
    pub view: usize,
    /// How often it held in screening, where that was not a matter of course.
    pub share: f64,
    /// Where it failed in screening, another rule for the same follow-up mostly held.
    pub is_piecewise: bool,
    /// The `abs_tol` that it may be given, if what it compares is noisy.
    pub noise: Option<f64>,
    /// How often it would fail by chance, where that is known without a control.
    pub chance: Option<f64>,
    /// It stands for a call that crashes.
    pub is_crash: bool,
}

impl Candidate {
    pub fn new(name: impl Into<String>, holds: String, tier: Tier, nature: Nature) -> Self {
        let text = RelationText { name: name.into(), holds: holds.into(), ..RelationText::default() };
        Self {
            operator: text.name.clone(),
            identity: Identity::built_in(&text.name),
            text,
            tier,
            nature,
            share: 1.0,
            ..Self::default()
        }
    }

    pub fn is_exact(&self) -> bool {
        self.tier <= Tier::Independence
    }

    fn is_monotone(&self) -> bool {
        self.identity.is(OperatorClass::Translation) || self.identity.is(OperatorClass::Scaling)
    }

    /// Whether `self` speaks of the view of `other`: the same one, or the whole output with the same rule.
    fn spans_view(&self, other: &Self) -> bool {
        self.view == other.view || (self.view == 0 && self.is_exact() && self.tier != Tier::Guarded)
    }

    /// Whether a reader who knows `held` would learn next to nothing from this.
    pub fn is_implied(&self, held: &[&Candidate]) -> bool {
        if self.slots.is_empty() {
            return false;
        }
        let sure = || held.iter().filter(|it| it.tier != Tier::Guarded && it.spans_view(self));
        let is_mirrored = sure().any(|swap| match swap.slots[..] {
            [a, b]
                if (swap.identity.form, swap.rule.as_str()) == (Form::Swap, "equal")
                    && self.identity.form != Form::Swap =>
            {
                self.slots.contains(&b) && !self.slots.contains(&a)
            }
            _ => false,
        });
        let has_idle_slot = sure().any(|it| {
            it.tier == Tier::Independence
                && it.identity.form == Form::Replace
                && self.slots.iter().any(|slot| it.slots.contains(slot))
        });
        let is_made_of_parts = self.slots.len() > 1
            && !matches!(self.identity.form, Form::Swap | Form::Replace)
            && self
                .slots
                .iter()
                .any(|slot| sure().any(|it| it.slots == [*slot] && it.is_akin(self) && it.is_exact()));
        is_mirrored
            || has_idle_slot
            || is_made_of_parts
            || held.iter().any(|it| it.slots == self.slots && it.spans_view(self) && it.covers(self))
    }

    pub fn is_akin(&self, other: &Self) -> bool {
        self.identity.key == other.identity.key || self.identity.implies.contains(&other.identity.key)
    }

    fn covers(&self, other: &Self) -> bool {
        let is_akin = self.identity.implies.contains(&other.identity.key);
        let is_same = self.identity.key == other.identity.key
            && match self.identity.form {
                Form::Period => self.rule == other.rule,
                Form::Switch | Form::Reflect => self.sides_are(other),
                _ => true,
            };
        match (self.tier, other.tier) {
            (Tier::Guarded, Tier::Guarded) => is_akin || (is_same && self.rule == other.rule),
            (Tier::Guarded, _) => false,
            (Tier::Order | Tier::Bound | Tier::Weak, _) if other.is_exact() => false,
            (_, Tier::Order) => is_same || is_akin || (self.is_monotone() && other.is_monotone()),
            (Tier::Order, Tier::Bound) => false,
            _ => is_same || is_akin,
        }
    }

    /// Whether both begin with the same call.
    fn sides_are(&self, other: &Self) -> bool {
        let lead = |it: &Self| it.text.holds.content.split(')').next().map(String::from);
        lead(self) == lead(other)
    }
}
