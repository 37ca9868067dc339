//! The ways in which a call gives no value.

use std::panic::{catch_unwind, AssertUnwindSafe};
use std::sync::Mutex;

use crate::value::Value;

pub type Outcome<T = Value> = Result<T, Failure>;

pub enum Failure {
    /// The code returned an `Err`: the names that it goes by, the most telling first, and how it prints.
    Refusal(Vec<String>, String),
    Panic {
        message: String,
        place: Option<(String, u32)>,
    },
    /// An argument is of the right kind, but its type has no such value.
    OutOfRange(String),
    /// An argument is of another kind.
    Misfit(String),
    /// An object has no such operation.
    Lacks(String),
    /// A result cannot be sent.
    Unsupported(String),
}

/// `debug` is how the error prints, which for an enum starts with its variant.
pub fn refusal(class: &str, is_enum: bool, debug: Option<String>) -> Failure {
    let message = debug.unwrap_or_default();
    let variant =
        message.split(|letter: char| !letter.is_alphanumeric() && letter != '_').next().unwrap_or_default();
    let own = [format!("{class}::{variant}"), variant.into()]
        .into_iter()
        .filter(|_| is_enum && !variant.is_empty());
    Failure::Refusal(own.chain([class.into(), "Err".into()]).collect(), message)
}

/// The message and the place of the last panic, in any thread.
static LAST_PANIC: Mutex<Option<Failure>> = Mutex::new(None);

pub fn record_panics() {
    let usual = std::env::var_os("MUMT_FOREGROUND").map(|_| std::panic::take_hook());
    std::panic::set_hook(Box::new(move |info| {
        usual.iter().for_each(|print| print(info));
        let text = info.payload().downcast_ref::<String>().map(String::as_str);
        let message = text.or(info.payload().downcast_ref::<&str>().copied()).unwrap_or_default().into();
        let place = info.location().map(|place| (place.file().into(), place.line()));
        if let Ok(mut last) = LAST_PANIC.lock() {
            *last = Some(Failure::Panic { message, place });
        }
    }));
}

pub fn caught<T>(work: impl FnOnce() -> Outcome<T>) -> Outcome<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|payload| {
        if let Ok(failure) = payload.downcast::<Failure>() {
            return Err(*failure);
        }
        let last = LAST_PANIC.lock().ok().and_then(|mut last| last.take());
        Err(last.unwrap_or(Failure::Panic { message: String::new(), place: None }))
    })
}

impl Failure {
    pub fn name(&self) -> &str {
        match self {
            Self::Refusal(names, _) => &names[0],
            // The compiler's own checks all word it so. A documented panic must not excuse them.
            Self::Panic { message, .. }
                if message.starts_with("attempt to") && message.ends_with("with overflow") =>
            {
                "overflow"
            }
            Self::Panic { .. } => "panic",
            Self::OutOfRange(_) => "out of range",
            Self::Misfit(_) | Self::Lacks(_) => "bad argument",
            Self::Unsupported(_) => "unsupported result",
        }
    }

    /// As the protocol has it. `shown` gives a file's path for the user, if it is the crate's.
    pub fn described(&self, rejects: &[Value], shown: &dyn Fn(&str) -> Option<String>) -> Value {
        let is_listed = rejects.iter().any(|name| name.as_text() == Some(self.name()));
        let (message, classes, place) = match self {
            Self::Refusal(names, message) => (message, names.iter().map(String::as_str).collect(), None),
            Self::Panic { message, place } => {
                let place = place.as_ref().and_then(|(file, line)| Some(format!("{}:{line}", shown(file)?)));
                (message, vec![self.name(), "panic"], place)
            }
            Self::OutOfRange(message)
            | Self::Misfit(message)
            | Self::Lacks(message)
            | Self::Unsupported(message) => (message, Vec::new(), None),
        };
        Value::record(vec![
            ("name", Value::text(self.name())),
            ("message", Value::Text(message.chars().take(2000).collect())),
            ("place", place.map_or(Value::None, Value::Text)),
            ("rejected", Value::Bool(is_listed || matches!(self, Self::Refusal(..) | Self::OutOfRange(_)))),
            ("is_deliberate", Value::Bool(matches!(self, Self::Refusal(..)))),
            ("lacks", Value::Bool(matches!(self, Self::Lacks(_)))),
            ("classes", Value::List(classes.into_iter().map(Value::text).collect())),
        ])
    }
}
