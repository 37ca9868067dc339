//! Keeps the prompts that are under way, and their replies at their longest, within the limit on tokens.

use std::sync::{Condvar, Mutex, PoisonError};

const LONGEST_REPLY: u64 = 16_000;
/// With less room, a reply would be cut short, and so wasted.
const SHORTEST_REPLY: u64 = 1500;

pub struct Budget {
    /// The tokens that are neither spent nor set aside, and how many prompts are under way.
    state: Mutex<(u64, usize)>,
    change: Condvar,
}

impl Budget {
    pub fn new(tokens: u64) -> Self {
        Self { state: Mutex::new((tokens, 0)), change: Condvar::new() }
    }

    /// Sets aside a prompt's tokens and room for its reply, and gives that room. `None` if too little is left.
    pub fn reserve(&self, prompt: u64) -> Option<u64> {
        let state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        let may_get_more =
            |(free, under_way): &mut (u64, usize)| *under_way > 0 && *free < prompt + LONGEST_REPLY;
        let mut state = self.change.wait_while(state, may_get_more).unwrap_or_else(PoisonError::into_inner);
        let room =
            Some(state.0.checked_sub(prompt)?.min(LONGEST_REPLY)).filter(|&room| room >= SHORTEST_REPLY)?;
        *state = (state.0 - prompt - room, state.1 + 1);
        Some(room)
    }

    pub fn settle(&self, reserved: u64, spent: u64) {
        let mut state = self.state.lock().unwrap_or_else(PoisonError::into_inner);
        *state = ((state.0 + reserved).saturating_sub(spent), state.1 - 1);
        self.change.notify_all();
    }
}
