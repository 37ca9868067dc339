//! Results on stdout; notices and a progress bar on stderr.

use std::fmt::Display;
use std::io::{IsTerminal, Write};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Mutex, OnceLock};
use std::thread::JoinHandle;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

use crate::commands::Event;
use crate::engine::Progress;

/// A step that ends sooner shows no bar.
const QUIET_TIME: Duration = Duration::from_millis(400);
const REFRESH: Duration = Duration::from_millis(100);

/// The first error in writing to stdout.
pub static UNWRITTEN: OnceLock<std::io::Error> = OnceLock::new();
/// The thread that shows the current step, until the sender is dropped.
static BAR: Mutex<Option<(Sender<()>, JoinHandle<()>)>> = Mutex::new(None);

/// Prints a result.
pub fn say(text: impl Display) {
    written(writeln!(anstream::stdout(), "{text}"));
}

/// Notes how a write to stdout went. A reader that has gone away, as after `| head`, is no error.
pub fn written(result: std::io::Result<()>) {
    if let Err(error) = result
        && error.kind() != std::io::ErrorKind::BrokenPipe
    {
        UNWRITTEN.get_or_init(|| error);
    }
}

/// Prints what is not a result, so that stdout can be JSON alone.
pub fn note(text: impl Display) {
    let _ = writeln!(anstream::stderr(), "{text}");
}

/// The sink for what all commands have in common: steps and notices.
pub fn tell(event: Event<'_>) {
    let has_terminal = || std::io::stderr().is_terminal();
    let bar = || BAR.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    match event {
        Event::StepBegun { name, total, progress } if has_terminal() => {
            let (name, progress, (sender, ended)) = (name.to_string(), progress.clone(), mpsc::channel());
            let lasts = move |time| ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout);
            *bar() = Some((sender, std::thread::spawn(move || show_bar(name, total, &progress, lasts))));
        }
        Event::StepEnded => {
            if let Some((sender, thread)) = bar().take() {
                drop(sender);
                // The bar must be gone before anything else is printed.
                let _ = thread.join();
            }
        }
        Event::Log(text) if !has_terminal() => note(text),
        Event::Notice(text) => note(text),
        _ => {}
    }
}

/// `lasts` waits for some time, and says whether the step is still going on.
fn show_bar(name: String, total: Option<u64>, progress: &Progress, lasts: impl Fn(Duration) -> bool) {
    if !lasts(QUIET_TIME) {
        return;
    }
    let template = match total {
        Some(_) => "{spinner} {msg} [{bar:30}] {human_pos}/{human_len} {elapsed}",
        None => "{spinner} {msg} {human_pos} {elapsed}",
    };
    let style = ProgressStyle::with_template(template).expect("the template is valid").progress_chars("=> ");
    let bar =
        ProgressBar::new(total.unwrap_or(0)).with_style(style).with_message(name).with_elapsed(QUIET_TIME);
    while lasts(REFRESH) {
        bar.set_position(progress.done());
        bar.tick();
    }
    bar.finish_and_clear();
}
