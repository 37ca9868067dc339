//! Takes functions out of a draft, and keeps it whole: every named domain that is used can still be made.

use std::collections::BTreeSet;

use super::draft::{Draft, DraftFunction};

impl Draft {
    /// Keeps these functions, and as helpers those that make their objects. No names means all.
    pub fn keep_only(&mut self, names: &[String]) {
        if !names.is_empty() {
            self.functions
                .iter_mut()
                .for_each(|function| function.is_helper = !names.contains(&function.name));
            self.drop_unused_helpers();
        }
    }

    /// A draft of just `function`, and the functions that make its arguments.
    pub fn around(&self, function: &DraftFunction) -> Self {
        let is_maker = |other: &&DraftFunction| {
            other.name != function.name
                && self.domains.iter().any(|domain| domain.makers.contains(&other.name))
        };
        let makers = self.functions.iter().filter(|_| !function.needs().is_empty()).filter(is_maker);
        let helpers =
            makers.map(|maker| DraftFunction { is_helper: true, fills_objects: false, ..maker.clone() });
        let own = DraftFunction { is_helper: false, ..function.clone() };
        let mut draft = Self {
            path: self.path.clone(),
            domains: self.domains.clone(),
            sequences: self.sequences.clone(),
            functions: helpers.chain([own]).collect(),
            ..Self::default()
        };
        draft.drop_unused_helpers();
        draft
    }

    /// Removes these functions. Those whose objects only they could make go to `skipped`.
    pub fn remove(&mut self, names: &[String]) {
        self.functions.retain(|function| !names.contains(&function.name));
        self.drop_absent_makers();
        while let Some((at, domain)) = self.first_with_no_domain() {
            let function = self.functions.remove(at);
            if !function.is_helper {
                self.skipped.push((function.label(), format!("every maker of `{domain}` is left out")));
            }
            self.drop_absent_makers();
        }
        self.drop_unused_helpers();
    }

    pub(super) fn drop_unused_helpers(&mut self) {
        let mut waiting: Vec<_> = self.functions.iter().filter(|function| !function.is_helper).collect();
        let needs = BTreeSet::from_iter(waiting.iter().flat_map(|function| function.needs()));
        let fillers = self.functions.iter().filter(|function| function.is_helper && function.fills_objects);
        waiting.extend(fillers.filter(|filler| filler.needs().iter().any(|need| needs.contains(need))));
        let mut used: BTreeSet<String> = waiting.iter().map(|function| function.name.clone()).collect();
        while let Some(function) = waiting.pop() {
            for domain in self.domains.iter().filter(|domain| function.needs().contains(&domain.name)) {
                let makers = self.functions.iter().filter(|maker| domain.makers.contains(&maker.name));
                waiting.extend(makers.filter(|maker| used.insert(maker.name.clone())));
            }
        }
        self.functions.retain(|function| used.contains(&function.name));
        self.drop_absent_makers();
    }

    fn drop_absent_makers(&mut self) {
        for domain in &mut self.domains {
            domain.makers.retain(|maker| self.functions.iter().any(|function| function.name == *maker));
        }
        self.domains.retain(|domain| !domain.makers.is_empty());
    }

    /// The place of a function that needs a domain which is gone, and that domain.
    fn first_with_no_domain(&self) -> Option<(usize, String)> {
        let is_gone = |need: &String| self.domains.iter().all(|domain| domain.name != *need);
        self.functions
            .iter()
            .enumerate()
            .find_map(|(at, function)| Some((at, function.needs().into_iter().find(is_gone)?)))
    }
}
