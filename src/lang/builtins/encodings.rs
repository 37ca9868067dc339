//! Built-ins between text and bytes.

use super::{Arguments, Builtin, OnObject, general};
use crate::lang::limits::check_items;
use crate::lang::{Fallible, Fault, Value};

const OPTIONS: &[&str] = &["encoding", "errors"];

pub const TABLE: &[Builtin] = &[
    general("str", 0, 3, |a| match a.optional(1, "encoding") {
        Some(_) => decode(a),
        None => Ok(a.positional.first().map(Value::to_python_str).unwrap_or_default().into()),
    })
    .with(OPTIONS)
    .objects(OnObject::Own),
    general("bytes", 0, 3, bytes).with(OPTIONS),
    general("encode", 1, 3, encode).with(OPTIONS),
    general("decode", 1, 3, decode).with(OPTIONS),
    general("hex", 1, 2, |a| match &a[0] {
        Value::Bytes(bytes) => {
            let pairs: Vec<String> = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            Ok(pairs.join(a.optional(1, "sep").map_or(Ok(""), Value::text)?).into())
        }
        number => super::numbers::in_base(number, "#x"),
    })
    .with(&["sep"]),
    general("fromhex", 1, 1, |a| {
        let runs =
            a[0].text()?.split_ascii_whitespace().map(const_hex::decode).collect::<Result<Vec<_>, _>>();
        runs.map(|runs| Value::Bytes(runs.concat().into())).map_err(|error| Fault::new(error.to_string()))
    }),
];

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// A byte for each character up to this one.
    Narrow(u8),
    /// With the reader and the writer of its byte order.
    Utf16(fn([u8; 2]) -> u16, fn(u16) -> [u8; 2]),
}

fn encoding(args: &Arguments<'_>) -> Fallible<Encoding> {
    let name = args.optional(1, "encoding").map_or(Ok("utf8"), Value::text)?;
    Ok(match name.to_lowercase().replace(['-', '_'], "").as_str() {
        "utf8" => Encoding::Utf8,
        "ascii" => Encoding::Narrow(127),
        "latin1" | "iso88591" => Encoding::Narrow(255),
        "utf16le" => Encoding::Utf16(u16::from_le_bytes, u16::to_le_bytes),
        "utf16be" => Encoding::Utf16(u16::from_be_bytes, u16::to_be_bytes),
        _ => return Err(Fault::new("the encodings are utf-8, ascii, latin-1, utf-16-le and utf-16-be")),
    })
}

/// The units, with those that have no counterpart treated as `errors` says.
fn mended<T: Copy>(
    args: &Arguments<'_>,
    units: impl Iterator<Item = Option<T>>,
    stand_in: T,
) -> Fallible<Vec<T>> {
    match args.optional(2, "errors").map_or(Ok("strict"), Value::text)? {
        "strict" => units
            .collect::<Option<_>>()
            .ok_or_else(|| Fault::new(format!("{} is not valid in this encoding", args[0].abridged(40)))),
        "ignore" => Ok(units.flatten().collect()),
        "replace" => Ok(units.map(|unit| unit.unwrap_or(stand_in)).collect()),
        _ => Err(Fault::new("`errors` is strict, ignore or replace")),
    }
}

fn encode(args: &Arguments<'_>) -> Fallible<Value> {
    let text = args[0].text()?;
    Ok(Value::Bytes(match encoding(args)? {
        Encoding::Utf8 => text.as_bytes().into(),
        Encoding::Narrow(last) => {
            mended(args, text.chars().map(|c| u8::try_from(c).ok().filter(|&byte| byte <= last)), b'?')?
                .into()
        }
        Encoding::Utf16(_, write) => text.encode_utf16().flat_map(write).collect(),
    }))
}

fn decode(args: &Arguments<'_>) -> Fallible<Value> {
    let Value::Bytes(bytes) = &args[0] else { return Err(Fault::expected("bytes", &args[0])) };
    let fault_if = |is_faulty: bool| is_faulty.then_some(None);
    let chars: Vec<Option<char>> = match encoding(args)? {
        Encoding::Utf8 => (bytes.utf8_chunks())
            .flat_map(|chunk| chunk.valid().chars().map(Some).chain(fault_if(!chunk.invalid().is_empty())))
            .collect(),
        Encoding::Narrow(last) => bytes.iter().map(|&byte| (byte <= last).then_some(byte.into())).collect(),
        Encoding::Utf16(read, _) => {
            let (pairs, rest) = bytes.as_chunks();
            let units = pairs.iter().copied().map(read);
            char::decode_utf16(units).map(Result::ok).chain(fault_if(!rest.is_empty())).collect()
        }
    };
    Ok(String::from_iter(mended(args, chars.into_iter(), char::REPLACEMENT_CHARACTER)?).into())
}

fn bytes(args: &Arguments<'_>) -> Fallible<Value> {
    let byte = |item: &Value| u8::try_from(item.index()?).map_err(|_| Fault::new("a byte is from 0 to 255"));
    Ok(Value::Bytes(match args.positional.first() {
        None => Default::default(),
        Some(Value::Text(_)) => return encode(args),
        Some(Value::Int(count @ 0..)) => {
            check_items(*count as usize).map(|()| vec![0; *count as usize])?.into()
        }
        Some(items) => items.items()?.iter().map(byte).collect::<Fallible<_>>()?,
    }))
}
