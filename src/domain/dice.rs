//! The source of randomness. Its streams are part of what a seed means, so they must not change.

use std::hash::Hasher;

use rand_xoshiro::Xoshiro256PlusPlus;
use rand_xoshiro::rand_core::{Rng, SeedableRng};

pub struct Dice(Xoshiro256PlusPlus);

impl Dice {
    /// A seed of its own for one named use of `seed`.
    pub fn stream(seed: u64, name: &str) -> u64 {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(name.as_bytes());
        Self::new(hasher.finish(), seed).word()
    }

    /// The dice of one attempt. Seeding is cheap, so no attempt depends on another.
    #[inline]
    pub fn new(stream: u64, attempt: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(stream ^ attempt.wrapping_mul(0xd134_2543_de82_ef95)))
    }

    #[inline]
    pub fn word(&mut self) -> u64 {
        self.0.next_u64()
    }

    /// One of `0..count`.
    #[inline]
    pub fn below(&mut self, count: usize) -> usize {
        ((u128::from(self.word()) * count as u128) >> 64) as usize
    }

    #[inline]
    pub fn between(&mut self, lo: i64, hi: i64) -> i64 {
        let count = u128::from(hi.abs_diff(lo)) + 1;
        lo.wrapping_add(((u128::from(self.word()) * count) >> 64) as i64)
    }

    /// In `[0, 1)`.
    #[inline]
    pub fn unit(&mut self) -> f64 {
        (self.word() >> 11) as i64 as f64 / (1u64 << 53) as f64
    }

    #[inline]
    pub fn percent(&mut self, chance: usize) -> bool {
        self.below(100) < chance
    }

    pub fn sign(&mut self) -> f64 {
        if self.word() >> 63 == 0 { 1.0 } else { -1.0 }
    }

    pub fn pick<'a, T>(&mut self, items: &'a [T]) -> Option<&'a T> {
        items.get(self.below(items.len()))
    }

    /// Between two positive floats, each binade about as likely as any other.
    #[inline]
    pub fn magnitude(&mut self, small: f64, large: f64) -> f64 {
        f64::from_bits(self.between(small.to_bits() as i64, large.max(small).to_bits() as i64) as u64)
    }
}
