//! When one relation leaves a reader nothing to learn from another.

use super::candidate::{Candidate, Derivation};
use super::rule::{Rule, Tier};
use crate::spec::{Form, OperatorClass};

impl Derivation {
    pub fn shares_a_slot(&self, other: &Self) -> bool {
        self.slots.iter().any(|slot| other.slots.contains(slot))
    }

    fn is_monotone(&self) -> bool {
        self.operator.is(OperatorClass::Translation) || self.operator.is(OperatorClass::Scaling)
    }

    /// Whether `other` has the same operator, or one that this one's implies.
    fn is_akin(&self, other: &Self) -> bool {
        self.operator.form == other.operator.form || self.operator.implies.contains(&other.operator.form)
    }

    /// Whether a relation of this derivation and tier says all that `other` does, on the same slots and view.
    fn covers(&self, tier: Tier, other: &Self, other_tier: Tier) -> bool {
        let is_implied = self.operator.implies.contains(&other.operator.form);
        let is_same = self.operator.form == other.operator.form
            && match self.operator.form {
                Form::Period => self.rule == other.rule,
                Form::Switch | Form::Reflect => self.follow_up == other.follow_up,
                _ => true,
            };
        match (tier, other_tier) {
            (Tier::Guarded, Tier::Guarded) => is_implied || (is_same && self.rule == other.rule),
            (Tier::Guarded, _) => false,
            (Tier::Order | Tier::Bound | Tier::Weak, _) if other_tier <= Tier::Independence => false,
            (_, Tier::Order) => is_same || is_implied || (self.is_monotone() && other.is_monotone()),
            (Tier::Order, Tier::Bound) => false,
            _ => is_same || is_implied,
        }
    }
}

impl Candidate {
    /// Whether a reader who knows `held` would learn next to nothing from this.
    pub fn is_implied<'h>(&self, held: impl IntoIterator<Item = &'h Self>) -> bool {
        let Some(own) = self.derivation() else { return false };
        let implies = |known: &Self| {
            let Some(theirs) = known.derivation() else { return false };
            let is_sure = known.tier != Tier::Guarded;
            // What holds exactly of the whole output holds of each view of it.
            let spans_view = theirs.view == own.view || (theirs.view == 0 && known.is_exact() && is_sure);
            let is_mirrored = matches!((theirs.operator.form, theirs.rule, &theirs.slots[..]),
                (Form::Swap, Rule::Equal, [a, b])
                    if own.operator.form != Form::Swap && own.slots.contains(b) && !own.slots.contains(a));
            let has_idle_slot = (known.tier, theirs.operator.form) == (Tier::Independence, Form::Replace)
                && own.shares_a_slot(theirs);
            let is_made_of_parts = own.slots.len() > 1
                && !matches!(own.operator.form, Form::Swap | Form::Replace)
                && theirs.slots.len() == 1
                && own.shares_a_slot(theirs)
                && theirs.is_akin(own)
                && known.is_exact();
            let is_covered = theirs.slots == own.slots && theirs.covers(known.tier, own, self.tier);
            spans_view && (is_covered || (is_sure && (is_mirrored || has_idle_slot || is_made_of_parts)))
        };
        held.into_iter().any(implies)
    }

    /// Whether `known`, which holds, leaves this one no way to.
    pub fn is_ruled_out_by(&self, known: &Self) -> bool {
        let is_excluded = match (self.derivation(), known.derivation()) {
            (Some(own), Some(theirs)) => {
                let is_shift = own.operator.is(OperatorClass::Translation)
                    || own.operator.form == Form::Period
                    || own.rule == Rule::Complement;
                // A function that is odd or even has to treat a shift differently on either side of zero.
                (theirs.is_akin(own) || (is_shift && theirs.operator.form == Form::Negate))
                    && own.shares_a_slot(theirs)
            }
            _ => self.has_source_of(known),
        };
        known.is_exact() && (is_excluded || self.is_implied([known]))
    }
}
