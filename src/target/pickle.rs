//! A batch of calls as a Python pickle, which its worker reads several times as fast as JSON. It has only data.

use std::collections::HashMap;

use crate::lang::Value;

// Opcodes of protocol 4, as `pickletools` names them.
const PROTO: [u8; 2] = [0x80, 4];
const NONE: u8 = b'N';
const NEWTRUE: u8 = 0x88;
const NEWFALSE: u8 = 0x89;
const BININT: u8 = b'J';
const LONG1: u8 = 0x8a;
const BINFLOAT: u8 = b'G';
const BINUNICODE: u8 = b'X';
const MARK: u8 = b'(';
const LIST: u8 = b'l';
const DICT: u8 = b'd';
const TUPLE2: u8 = 0x86;
const BINPUT: u8 = b'q';
const BINGET: u8 = b'h';
const STOP: u8 = b'.';

#[derive(Default)]
struct Pickler<'v> {
    bytes: Vec<u8>,
    /// Each of the first keys is written once, and then referred to by its number.
    keys: HashMap<&'v str, u8, fnv::FnvBuildHasher>,
}

/// The pair of `id` and `rows`. `None` if they have anything but scalars, lists, and records with texts for keys.
pub fn call(id: usize, rows: &[&[Value]]) -> Option<Vec<u8>> {
    let mut pickler = Pickler::default();
    pickler.bytes.extend(PROTO.into_iter().chain([BININT]).chain((id as i32).to_le_bytes()).chain([MARK]));
    rows.iter().try_for_each(|row| pickler.list(row))?;
    pickler.bytes.extend([LIST, TUPLE2, STOP]);
    Some(pickler.bytes)
}

impl<'v> Pickler<'v> {
    fn put(&mut self, opcode: u8, content: &[u8]) {
        self.bytes.push(opcode);
        self.bytes.extend_from_slice(content);
    }

    fn text(&mut self, text: &str) -> Option<()> {
        self.put(BINUNICODE, &u32::try_from(text.len()).ok()?.to_le_bytes());
        self.bytes.extend_from_slice(text.as_bytes());
        Some(())
    }

    fn key(&mut self, key: &'v str) -> Option<()> {
        if let Some(&number) = self.keys.get(key) {
            self.put(BINGET, &[number]);
            return Some(());
        }
        self.text(key)?;
        if let Ok(number) = u8::try_from(self.keys.len()) {
            self.keys.insert(key, number);
            self.put(BINPUT, &[number]);
        }
        Some(())
    }

    fn list(&mut self, items: &'v [Value]) -> Option<()> {
        self.bytes.push(MARK);
        items.iter().try_for_each(|item| self.value(item))?;
        self.bytes.push(LIST);
        Some(())
    }

    fn value(&mut self, value: &'v Value) -> Option<()> {
        match value {
            Value::None => self.bytes.push(NONE),
            Value::Bool(flag) => self.bytes.push(if *flag { NEWTRUE } else { NEWFALSE }),
            Value::Int(n) if let Ok(small) = i32::try_from(*n) => self.put(BININT, &small.to_le_bytes()),
            Value::Int(n) => {
                self.put(LONG1, &[8]);
                self.bytes.extend(n.to_le_bytes());
            }
            Value::Float(x) => self.put(BINFLOAT, &x.to_be_bytes()),
            Value::Text(text) => self.text(text)?,
            Value::List(items) => self.list(items)?,
            Value::Record(fields) => {
                self.bytes.push(MARK);
                for (key, field) in fields.iter() {
                    let Value::Text(name) = &key.0 else { return None };
                    self.key(name)?;
                    self.value(field)?;
                }
                self.bytes.push(DICT);
            }
            _ => return None,
        }
        Some(())
    }
}
