//! The worker protocol's messages. `docs/workers.md` and `workers/README.md` are its reference.

use std::path::PathBuf;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::compiled::Compiled;
use super::coverage::Watching;
use super::outcome::{Outcome, Raised};
use super::recipes::Items;
use super::{packed, pickle};
use crate::lang::json::SAFE_INTEGER;
use crate::lang::{Recipe, Value, limits};
use crate::languages::{Encoding, Launch};

/// A little-endian `u32` length, then one byte for the kind.
pub const HEADER: usize = 5;
/// The kind of a frame that is one line of JSON, with no header.
const LINE: u8 = b'L';
const LARGEST_PAYLOAD: usize = 256 << 20;

#[derive(Debug, PartialEq)]
pub struct Frame {
    pub kind: u8,
    pub payload: Vec<u8>,
}

impl Frame {
    pub fn write_to(&self, bytes: &mut Vec<u8>) {
        if self.kind == LINE {
            return bytes.extend(self.payload.iter().chain(b"\n"));
        }
        bytes.extend((self.payload.len() as u32).to_le_bytes());
        bytes.push(self.kind);
        bytes.extend(&self.payload);
    }

    /// Removes the first frame from `bytes`, if all of it is there.
    pub fn take_from(bytes: &mut Vec<u8>) -> Result<Option<Self>, String> {
        let Some(&[a, b, c, d, kind]) = bytes.first_chunk::<HEADER>() else { return Ok(None) };
        let length = u32::from_le_bytes([a, b, c, d]) as usize;
        if length > LARGEST_PAYLOAD {
            return Err(too_large());
        }
        let frame =
            bytes.get(HEADER..HEADER + length).map(|payload| Self { kind, payload: payload.to_vec() });
        bytes.drain(..frame.as_ref().map_or(0, |_| HEADER + length));
        Ok(frame)
    }

    /// Removes the first line that is a JSON object. Other lines are the target's own printing.
    pub fn take_line(bytes: &mut Vec<u8>) -> Result<Option<Self>, String> {
        while let Some(end) = bytes.iter().position(|&byte| byte == b'\n') {
            let payload: Vec<u8> = bytes.drain(..=end).collect();
            if payload.starts_with(b"{") {
                return Ok(Some(Self { kind: LINE, payload }));
            }
        }
        if bytes.len() > LARGEST_PAYLOAD { Err(too_large()) } else { Ok(None) }
    }

    /// The first frame for a worker that is sent its modules.
    pub fn modules(launch: &Launch) -> Option<Self> {
        launch.has_modules().then(|| Self { kind: b'M', payload: launch.modules.concat().into() })
    }

    /// Asks a worker for a copy of itself, if it is the process that has this id.
    pub fn fork(process: u32) -> Self {
        Self { kind: b'F', payload: process.to_string().into() }
    }

    /// `request` in this encoding.
    pub fn request(encoding: Encoding, request: &impl Serialize) -> Self {
        let json = serde_json::to_vec(request).expect("a request has only text keys");
        match encoding {
            Encoding::Packed | Encoding::Flat => {
                let mut payload = Vec::new();
                packed::write(&serde_json::from_slice(&json).unwrap_or_default(), &mut payload);
                Self { kind: b'P', payload }
            }
            Encoding::Lines => Self { kind: LINE, payload: json },
            Encoding::Json | Encoding::Pickled => Self { kind: b'J', payload: json },
        }
    }

    /// Adds a line to the help of a reply that says why code did not load. Any other reply stays as it is.
    pub fn with_help(self, line: &str) -> Self {
        let is_failure =
            |reply: LoadReply| reply.error.is_some() && reply.cause.is_none() && reply.wanted.is_empty();
        let (true, Ok(mut reply)) = (self.parse().is_ok_and(is_failure), self.parse::<serde_json::Value>())
        else {
            return self;
        };
        reply["help"] = reply["help"].as_str().map_or(line.into(), |own| format!("{own}\n{line}")).into();
        Self::request(Encoding::Json, &reply)
    }

    /// A packed reply to `cover` has what was reached, and then the outcomes.
    pub fn without_coverage(self) -> Self {
        let mut rest = &self.payload[..];
        match self.kind == b'P' && packed::read(&mut rest, 0).is_some() {
            true => Self { payload: rest.into(), ..self },
            false => self,
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, String> {
        let parsed = match self.kind {
            b'P' => {
                serde_json::to_value(packed::read(&mut &self.payload[..], 0)).and_then(serde_json::from_value)
            }
            _ => serde_json::from_slice(&self.payload),
        };
        parsed.map_err(|error| format!("the worker's reply is not valid: {error}"))
    }
}

fn too_large() -> String {
    format!("the result is too large: the limit is {} MB", LARGEST_PAYLOAD >> 20)
}

#[derive(Serialize)]
#[serde(tag = "op", rename_all = "lowercase")]
pub enum Request<'a> {
    Load(Load<'a>),
    Call {
        id: usize,
        rows: &'a [&'a [Value]],
    },
    Do {
        id: usize,
        rows: Vec<Items<'a>>,
    },
    #[serde(rename = "call")]
    CallWithRecipes {
        id: usize,
        rows: Vec<Items<'a>>,
        recipes: bool,
    },
    /// As a call. With `fresh`, what earlier calls reached is forgotten.
    Cover {
        id: usize,
        rows: Vec<Items<'a>>,
        recipes: bool,
        fresh: bool,
        by_row: bool,
    },
    /// `kernel`: the kernel's layer is there too.
    Confine {
        container: &'a str,
        kernel: bool,
    },
    Vary {
        container: &'a str,
        path: &'a std::path::Path,
        text: &'a str,
        switch: usize,
        traces: bool,
        coarse: bool,
    },
    /// With no `routine`, it takes the last swap back.
    Swap {
        container: &'a str,
        path: &'a std::path::Path,
        routine: Option<&'a crate::languages::Swap>,
    },
    Signatures {
        container: &'a str,
        symbol: &'a str,
        class: Option<String>,
    },
    Hits {
        container: &'a str,
    },
    Files {
        container: &'a str,
    },
    Renew {
        container: &'a str,
    },
    Import {
        container: &'a str,
    },
    /// What earlier workers have compiled.
    Recall {
        container: &'a str,
        compiled: Compiled,
    },
}

#[derive(Default, Serialize)]
pub struct Load<'a> {
    pub id: usize,
    pub container: &'a str,
    pub symbol: &'a str,
    pub params: Option<Vec<String>>,
    pub fixed: Value,
    pub rejects: &'a [String],
    pub bigint: Vec<bool>,
    pub batch: bool,
    /// A call may leave out some parameter.
    pub optional: bool,
    /// Some parameter is an `array`.
    pub arrays: bool,
    /// For the Java worker: the class, and the kind of each parameter, by which it chooses an overload.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class: Option<String>,
    pub kinds: Vec<String>,
    /// Results may be described as objects.
    pub objects: bool,
    /// For each parameter, where it has frames.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub frames: Vec<Option<crate::domain::FrameLayout>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct LoadReply {
    pub error: Option<String>,
    pub help: Option<String>,
    pub cause: Option<ReportedCause>,
    /// The worker cannot take the variant that it was sent.
    pub restart: bool,
    /// A name that was not found, and those that exist.
    pub wanted: String,
    pub known: Vec<String>,
    pub sources: Vec<PathBuf>,
    pub constants: Vec<Value>,
    #[serde(flatten)]
    pub calling: crate::languages::Calling,
    pub executable: Option<PathBuf>,
    pub compiled: Compiled,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ReportedCause {
    Malformed,
    #[serde(other)]
    Other,
}

#[derive(Deserialize)]
struct CallReply {
    results: Vec<Value>,
    #[serde(default)]
    errors: Vec<(usize, Raised)>,
}

/// In JSON, binary columns when each argument is a float in every row, or an integer in every row.
/// `fixed` is for a worker that is not told of it when it loads.
pub fn call(encoding: Encoding, id: usize, rows: &[&[Value]], fixed: &Value) -> Frame {
    let quick = match encoding {
        Encoding::Packed => Some(Frame { kind: b'P', payload: packed::call("call", id, rows, &[]) }),
        Encoding::Flat => Some(Frame { kind: b'P', payload: packed::flat_call(id, rows, fixed) }),
        Encoding::Lines => None,
        Encoding::Json | Encoding::Pickled
            if rows.first().is_some_and(|row| row.iter().any(Value::is_array)) =>
        {
            let rows = rows.iter().copied().map(Items).collect();
            Some(Frame::request(encoding, &Request::CallWithRecipes { id, rows, recipes: false }))
        }
        Encoding::Json => columns(id, rows),
        Encoding::Pickled => {
            columns(id, rows).or_else(|| Some(Frame { kind: b'K', payload: pickle::call(id, rows)? }))
        }
    };
    quick.unwrap_or_else(|| Frame::request(encoding, &Request::Call { id, rows }))
}

/// As [`call`], for rows that are all operations, or are all calls and have recipes among their arguments.
pub fn call_with_recipes(encoding: Encoding, id: usize, rows: &[&[Value]]) -> Frame {
    let (items, are_operations) =
        (rows.iter().copied().map(Items).collect(), Recipe::operation(rows[0]).is_some());
    match encoding {
        Encoding::Packed => Frame {
            kind: b'P',
            payload: packed::call(if are_operations { "do" } else { "call" }, id, rows, &[]),
        },
        _ if are_operations => Frame::request(encoding, &Request::Do { id, rows: items }),
        _ => Frame::request(encoding, &Request::CallWithRecipes { id, rows: items, recipes: true }),
    }
}

/// As [`call`] or [`call_with_recipes`], and it asks what the calls reach.
pub fn cover(encoding: Encoding, id: usize, rows: &[&[Value]], recipes: bool, watching: Watching) -> Frame {
    let Watching { is_fresh: fresh, by_row } = watching;
    if encoding == Encoding::Packed {
        let op = if Recipe::operation(rows[0]).is_some() { "do" } else { "call" };
        return Frame {
            kind: b'P',
            payload: packed::call(op, id, rows, &[("covers", true), ("fresh", fresh)]),
        };
    }
    let rows = rows.iter().copied().map(Items).collect();
    Frame::request(encoding, &Request::Cover { id, rows, recipes, fresh, by_row })
}

fn columns(id: usize, rows: &[&[Value]]) -> Option<Frame> {
    let first = rows.first().filter(|first| {
        !first.is_empty() && first.iter().all(|arg| matches!(arg, Value::Float(_) | Value::Int(_)))
    })?;
    let mut payload = Vec::with_capacity(16 + first.len() * (1 + 8 * rows.len()));
    payload.extend([id, rows.len(), first.len()].into_iter().flat_map(|n| (n as u32).to_le_bytes()));
    payload.extend(first.iter().map(|value| if value.is_float() { b'd' } else { b'q' }));
    payload.resize(payload.len().next_multiple_of(8), 0);
    for (at, model) in first.iter().enumerate() {
        for row in rows {
            payload.extend(match (model, row.get(at).filter(|_| row.len() == first.len())?) {
                (Value::Float(_), Value::Float(x)) => x.to_le_bytes(),
                (Value::Int(_), Value::Int(n)) if (-SAFE_INTEGER..=SAFE_INTEGER).contains(n) => {
                    n.to_le_bytes()
                }
                _ => return None,
            });
        }
    }
    Some(Frame { kind: b'B', payload })
}

pub fn outcomes(reply: &Frame, count: usize) -> Result<Vec<Outcome>, String> {
    let numbers = |read: fn([u8; 8]) -> Value| {
        reply.payload.as_chunks().0.iter().map(move |bytes| Outcome::Value(read(*bytes)))
    };
    let mut outcomes: Vec<Outcome> = match reply.kind {
        b'd' => numbers(|bytes| Value::Float(f64::from_le_bytes(bytes))).collect(),
        b'q' => numbers(|bytes| Value::Int(i64::from_le_bytes(bytes))).collect(),
        b'n' => numbers(|bytes| untyped_number(f64::from_le_bytes(bytes))).collect(),
        b'P' => packed::outcomes(&reply.payload).ok_or("the worker's reply is not valid")?,
        _ => {
            let CallReply { results, errors } = reply.parse()?;
            if reply.payload.len() > limits::ITEMS {
                let heaviest = results.iter().map(Value::weight).max().unwrap_or(0);
                limits::check_items(heaviest).map_err(|fault| fault.message().to_string())?;
            }
            let mut outcomes: Vec<Outcome> = results.into_iter().map(Outcome::Value).collect();
            for (at, raised) in errors {
                let outcome =
                    outcomes.get_mut(at).ok_or("the worker reported an error for a call it was not given")?;
                *outcome = raised.into();
            }
            outcomes
        }
    };
    if outcomes.len() != count {
        return Err(format!("the worker answered {} of {count} calls", outcomes.len()));
    }
    // A worker that stops a call itself makes none of those that follow.
    outcomes.truncate(outcomes.iter().position(Outcome::is_fatal).map_or(count, |at| at + 1));
    Ok(outcomes)
}

/// A number from a runtime that has only floats: a whole one is an integer.
fn untyped_number(x: f64) -> Value {
    let n = x as i64;
    let is_whole = (n as f64).to_bits() == x.to_bits() && (-SAFE_INTEGER..=SAFE_INTEGER).contains(&n);
    if is_whole { Value::Int(n) } else { Value::Float(x) }
}
