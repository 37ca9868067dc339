//! With `MUMT_LOG=debug`, what drafting could not read, and discovery's rulings, go to standard error.

use log::{LevelFilter, Log, Metadata, Record};

struct Stderr;

impl Log for Stderr {
    /// Libraries log too, and theirs may have a request's credentials.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.target().starts_with("mumt::")
    }

    fn log(&self, record: &Record<'_>) {
        if self.enabled(record.metadata()) {
            eprintln!("debug: {}", record.args().to_string().replace(char::is_control, " "));
        }
    }

    fn flush(&self) {}
}

pub fn start() {
    let level = std::env::var("MUMT_LOG").ok().and_then(|level| level.parse::<LevelFilter>().ok());
    if let Some(level) = level.filter(|_| log::set_logger(&Stderr).is_ok()) {
        log::set_max_level(level);
    }
}
