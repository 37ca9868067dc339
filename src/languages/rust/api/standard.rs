//! What is known of the standard library's types and traits.

use super::types::{Borrow, Type, Wrapper, with_arguments};

const IPV4: &[&str] = &["0.0.0.0", "10.0.0.1", "192.168.1.255", "255.255.255.255"];
const IPV6: &[&str] = &["::", "::1", "2001:db8::8a2e:370:7334", "fe80::1"];
const ANY_IP: &[&str] = &["0.0.0.0", "10.0.0.1", "192.168.1.255", "::1", "2001:db8::8a2e:370:7334"];

/// A type of another crate, by where it is defined.
pub fn standard_type(origin: &[&str], args: Vec<Type>) -> Type {
    let first = || Box::new(args.first().cloned().unwrap_or(Type::UNIT));
    let both = |second: Type| Box::new([*first(), args.get(1).cloned().unwrap_or(second)]);
    let (module, name) = match origin {
        ["std" | "core" | "alloc", module, .., name] => (*module, *name),
        // Many crates have an alias of this name, with their own error.
        [.., "Result"] => return Type::Result(both(Type::other("Error"))),
        _ => return Type::other(origin.last().copied().unwrap_or_default()),
    };
    let path = format!("std::{module}::{name}");
    let wrapper = |wrapper: Wrapper| Type::Wrapper(wrapper, first());
    match (module, name) {
        ("string", "String") => Type::string(),
        ("path", "Path" | "PathBuf") => Type::Text { written: path, owned: "std::path::PathBuf" },
        ("net", "Ipv4Addr") => Type::Parsed(path, IPV4),
        ("net", "Ipv6Addr") => Type::Parsed(path, IPV6),
        ("net", "IpAddr") => Type::Parsed(path, ANY_IP),
        ("net", "SocketAddr") => Type::Parsed(path, &["10.0.0.1:80", "[::1]:8080"]),
        ("time", "Duration") => Type::Duration,
        ("cmp", "Ordering") => Type::Ordering,
        ("marker", "PhantomData") => Type::Phantom,
        ("num", "NonZero") => Type::NonZero(first()),
        ("num", _) if let Some(int) = name.strip_prefix("NonZero") => {
            Type::NonZero(Type::int(&int.to_lowercase()).into())
        }
        ("boxed", "Box") if matches!(args.first(), Some(Type::Items(_) | Type::Shown)) => *first(),
        ("boxed", "Box") => wrapper(Wrapper::Box),
        ("rc", "Rc") => wrapper(Wrapper::Rc),
        ("sync", "Arc") => wrapper(Wrapper::Arc),
        ("borrow", "Cow") => wrapper(Wrapper::Cow),
        ("cell", "Cell") => wrapper(Wrapper::Cell),
        ("cell", "RefCell") => wrapper(Wrapper::RefCell),
        ("num", "Wrapping") => wrapper(Wrapper::Wrapping),
        ("cmp", "Reverse") => wrapper(Wrapper::Reverse),
        ("vec", "Vec") => Type::vec(*first()),
        ("collections", "VecDeque" | "LinkedList" | "BinaryHeap" | "HashSet" | "BTreeSet") => {
            Type::List(path, first())
        }
        ("collections", "HashMap" | "BTreeMap") => Type::Map(path, both(Type::UNIT)),
        ("ops", "Range") => Type::Range(first(), false),
        ("ops", "RangeInclusive") => Type::Range(first(), true),
        ("option", "Option") => Type::Option(first()),
        (_, "Result") => Type::Result(both(Type::other("Error"))),
        ("slice", "Iter") => Type::Items(Type::Ref(Borrow::Shared, first()).into()),
        ("vec", "IntoIter" | "Drain") => Type::Items(first()),
        _ => Type::Other { name: name.into(), written: Some(with_arguments(&path, &args)) },
    }
}

/// A type that has another crate's trait, whose argument or item is `inner`. `None` if an integer may do.
pub fn fitting(origin: &[&str], inner: Option<Type>) -> Option<Type> {
    let item = || inner.clone().unwrap_or(Type::Key);
    Some(match origin {
        [.., "AsRef" | "AsMut" | "Borrow" | "BorrowMut" | "Into" | "TryInto"] => inner?.owned(),
        [.., "IntoIterator"] => Type::vec(item()),
        [.., "Iterator" | "DoubleEndedIterator" | "ExactSizeIterator" | "FusedIterator"] => {
            Type::Items(item().into())
        }
        [.., "FromIterator" | "Extend"] if inner == Some(Type::Char) => Type::string(),
        [.., "FromIterator" | "Extend"] => Type::vec(item()),
        [.., "RangeBounds"] => Type::Range(item().into(), false),
        [_, "io", .., "Read" | "BufRead" | "Seek"] => Type::Reader,
        [_, "io", .., "Write"] => Type::vec(Type::int("u8")),
        [_, "fmt", .., "Write"] => Type::string(),
        [_, "hash", .., "BuildHasher"] => {
            let written = "std::hash::BuildHasherDefault::<std::collections::hash_map::DefaultHasher>";
            Type::Other { name: "BuildHasher".into(), written: Some(written.into()) }
        }
        [.., "Float" | "FloatCore" | "Real" | "RealField"] => Type::Float("f64".into()),
        [.., "Unsigned"] => Type::int("u32"),
        _ => return None,
    })
}

/// Whether the methods of this trait are called. The others need a formatter, a runtime or the like.
pub fn is_callable((module, name): (&str, &str)) -> bool {
    ["ops", "cmp", "clone", "default", "convert", "str", "iter", "hash", "io"].contains(&module)
        && name != "Drop"
        || (module == "fmt" && ["Display", "Debug", "Write"].contains(&name))
}

/// The operator that a method of a standard trait stands for, as the worker names it.
pub fn operator(method: &str) -> Option<&'static str> {
    const OPERATORS: [(&str, &str); 12] = [
        ("add", "+"),
        ("sub", "-"),
        ("mul", "*"),
        ("div", "/"),
        ("rem", "%"),
        ("bitand", "&"),
        ("bitor", "|"),
        ("bitxor", "^"),
        ("shl", "<<"),
        ("shr", ">>"),
        ("index", "[]"),
        ("not", "invert"),
    ];
    OPERATORS.iter().find(|(name, _)| *name == method).map(|(_, symbol)| *symbol)
}

/// Whether relations reach a trait through operators and built-ins, so that its methods need no entry in a spec.
pub fn is_incidental(name: &str) -> bool {
    let names = "PartialEq PartialOrd Ord Clone Debug Hash Iterator DoubleEndedIterator ExactSizeIterator IntoIterator Deref DerefMut IndexMut AsMut";
    names.split(' ').any(|own| own == name)
}
