//! How fast a server is asked. All threads and specs share one pace for each server.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock, Mutex, MutexGuard};
use std::time::{Duration, Instant};

use url::{Origin, Url};

use crate::service::http::is_loopback;
use crate::target::{Cancel, Halt};

/// Requests a second to a server on another machine.
const MODEST_RATE: f64 = 10.0;
const TICK: Duration = Duration::from_millis(20);

pub struct Pace {
    /// When the next request may leave.
    next: Arc<Mutex<Instant>>,
    gap: Duration,
}

fn gap(server: &Url, rate: Option<f64>) -> Duration {
    rate.or((!is_loopback(server)).then_some(MODEST_RATE))
        .map_or(Duration::ZERO, |rate| Duration::from_secs_f64(1.0 / rate))
}

impl Pace {
    pub fn of(server: &Url, rate: Option<f64>) -> Self {
        static SERVERS: LazyLock<Mutex<HashMap<Origin, Arc<Mutex<Instant>>>>> = LazyLock::new(Mutex::default);
        let mut servers = SERVERS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let next = servers.entry(server.origin()).or_insert_with(|| Arc::new(Mutex::new(Instant::now())));
        Self { next: next.clone(), gap: gap(server, rate) }
    }

    fn next(&self) -> MutexGuard<'_, Instant> {
        self.next.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn wait_for_turn(&self, cancel: &Cancel) -> Result<(), Halt> {
        while !cancel.is_requested() {
            let (mut next, now) = (self.next(), Instant::now());
            if *next <= now {
                *next = now + self.gap;
                return Ok(());
            }
            let wait = (*next - now).min(TICK);
            drop(next);
            std::thread::sleep(wait);
        }
        Err(Halt::Cancelled)
    }

    /// Holds back every thread.
    pub fn pause(&self, time: Duration) {
        let mut next = self.next();
        *next = (*next).max(Instant::now() + time);
    }
}

#[test]
fn only_loopback_has_no_rate_limit_by_default() {
    let gap_for = |url: &str| gap(&url.parse().unwrap(), None).as_millis();
    assert_eq!(["http://localhost:1", "http://127.0.0.2", "http://[::1]/"].map(gap_for), [0; 3]);
    assert_eq!(
        ["https://api.example", "http://192.0.2.1", "http://localhost.example"].map(gap_for),
        [100; 3]
    );
}
