//! A progress bar on stderr. It appears only on a terminal, and only once the work has lasted.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const QUIET_TIME: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);

/// Runs `work`, showing `position` out of `total` meanwhile.
pub fn showing<T>(
    label: &str,
    total: Option<u64>,
    position: impl Fn() -> u64 + Sync,
    work: impl FnOnce() -> T,
) -> T {
    let (finished, waiting) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let position = &position;
        scope.spawn(move || {
            if waiting.recv_timeout(QUIET_TIME) != Err(RecvTimeoutError::Timeout) {
                return;
            }
            let template = match total {
                Some(_) => "{spinner} {msg} [{bar:30}] {human_pos}/{human_len} {elapsed}",
                None => "{spinner} {msg} {human_pos} {elapsed}",
            };
            let style =
                ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
            let bar = ProgressBar::new(total.unwrap_or(0)).with_style(style).with_message(label.to_string());
            let bar = bar.with_elapsed(QUIET_TIME);
            while waiting.recv_timeout(REFRESH) == Err(RecvTimeoutError::Timeout) {
                bar.set_position(position());
                bar.tick();
            }
            bar.finish_and_clear();
        });
        let result = work();
        drop(finished);
        result
    })
}

/// A line for a log, where there is no terminal to show a bar on.
pub fn log(text: String) {
    if !std::io::IsTerminal::is_terminal(&std::io::stderr()) {
        super::note(text);
    }
}
