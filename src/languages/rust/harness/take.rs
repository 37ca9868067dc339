//! The code that turns a value of the protocol into an argument.

use crate::languages::rust::api::{Borrow, Type, Wrapper, escaped};

/// An expression of type `wanted`, from `value`, an expression of type `&Value`. It may use `?`.
/// The error is the type that no value stands for.
pub fn take(wanted: &Type, value: &str) -> Result<String, String> {
    let lack = || wanted.to_string();
    let written = || wanted.written().ok_or_else(lack);
    let items = |item: &Type| match item.is_byte() {
        true => Ok(format!("bytes({value})?")),
        false => Ok::<_, String>(format!("items({value}, |v| Ok({}))?", take(item, "v")?)),
    };
    Ok(match wanted {
        Type::Int(_) | Type::Key => format!("int::<{}>({value})?", written()?),
        Type::Float(name) => format!("(float({value})? as {name})"),
        Type::Bool => format!("flag({value})?"),
        Type::Char | Type::Parsed(..) => format!("parsed::<{}>({value})?", written()?),
        Type::Text { owned, .. } => format!("{owned}::from(text({value})?)"),
        Type::Duration => format!("duration({value})?"),
        Type::Ordering => format!("int::<i8>({value})?.cmp(&0)"),
        Type::NonZero(inner) => {
            format!("{}::new({}).ok_or_else(|| out_of_range(\"NonZero\"))?", written()?, take(inner, value)?)
        }
        Type::Wrapper(wrapper, inner) => {
            let (path, inner) = (wrapper.path(), take(&inner.owned(), value)?);
            match wrapper {
                Wrapper::Cow => format!("{}::Owned({inner})", written()?),
                Wrapper::Wrapping | Wrapper::Reverse => format!("{path}({inner})"),
                _ => format!("{}::from({inner})", written()?),
            }
        }
        Type::Tuple(parts) if parts.is_empty() => "()".into(),
        Type::Tuple(parts) => {
            let each =
                parts.iter().enumerate().map(|(at, part)| Ok(take(part, &format!("(&p[{at}])"))? + ","));
            format!(
                "{{ let p = parts({value}, {})?; ({}) }}",
                parts.len(),
                each.collect::<Result<String, String>>()?
            )
        }
        Type::Slice(item) => items(item)?,
        Type::Array(item, Some(length)) => format!("array::<_, {length}>({})?", items(item)?),
        Type::List(path, item) if path == "Vec" => items(item)?,
        Type::List(_, item) => format!("{}.into_iter().collect::<{}>()", items(item)?, written()?),
        Type::Map(_, sides) => {
            format!("{}.into_iter().collect::<{}>()", items(&Type::Tuple(sides.to_vec()))?, written()?)
        }
        Type::Range(end, has_end) => {
            let (start, end) = (take(end, "(&p[0])")?, take(end, "(&p[1])")?);
            format!("{{ let p = parts({value}, 2)?; {start}..{}{end} }}", if *has_end { "=" } else { "" })
        }
        Type::Option(inner) => {
            format!("(match {value} {{ Value::None => None, v => Some({}) }})", take(inner, "v")?)
        }
        Type::Result(sides) => format!("Ok({})", take(&sides[0], value)?),
        Type::Ref(borrow, inner)
            if matches!(**inner, Type::Own(_)) && inner.class().is_some() && *borrow != Borrow::Static =>
        {
            let way = if *borrow == Borrow::Mutable { "lent" } else { "borrowed" };
            format!("{way}::<{}>({value})?", inner.written().ok_or_else(lack)?)
        }
        Type::Ref(borrow, inner) => {
            let owned = take(&inner.owned(), value)?;
            // The code may keep what it was promised for ever.
            let kept = if *borrow == Borrow::Static {
                format!("Box::leak(Box::new({owned}))")
            } else {
                format!("keep({owned})")
            };
            borrowed_from(&kept, *borrow, inner)
        }
        Type::Own(own) if let Some(names) = &own.names => {
            let arms = String::from_iter(
                names.iter().map(|name| format!("{name:?} => {}::{}, ", own.path, escaped(name))),
            );
            format!("(match text({value})?.as_str() {{ {arms}_ => return Err(out_of_range({:?})) }})", lack())
        }
        Type::Own(_) => format!("moved::<{}>({value})?", written()?),
        Type::Items(item) => format!("{}.into_iter()", items(item)?),
        Type::Reader => format!("std::io::Cursor::new(bytes({value})?)"),
        Type::Phantom => "std::marker::PhantomData".into(),
        Type::Callback(params, result) if !callbacks_for(params, result).is_empty() => {
            let typed =
                params.iter().enumerate().map(|(at, param)| Some(format!("x{at}: {},", param.written()?)));
            let given = String::from_iter((0..params.len()).map(|at| format!("Plain::to_value(&x{at}),")));
            let (typed, result) =
                (typed.collect::<Option<String>>().ok_or_else(lack)?, take(result, "(&r)")?);
            format!(
                "{{ let f = callback({value})?; move |{typed}| or_unwind(|| {{ let r = f(&[{given}]); Ok({result}) }}) }}"
            )
        }
        _ => return Err(lack()),
    })
}

/// A reference to `inner`, from one that may change its owned form.
pub fn borrowed_from(owner: &str, borrow: Borrow, inner: &Type) -> String {
    let stars = if inner.owned() == *inner { "*" } else { "**" };
    format!("(&{}{stars}{owner})", if borrow == Borrow::Mutable { "mut " } else { "" })
}

/// The simple functions that have this signature.
pub fn callbacks_for(params: &[Type], result: &Type) -> &'static [&'static str] {
    let is_number = |own: &Type| matches!(own.referent(), Type::Key | Type::Int(_) | Type::Float(_));
    match (params.len(), result) {
        _ if !params.iter().all(is_number) => &[],
        (1, Type::Bool) => &["is_positive"],
        (1, Type::Int(name)) if name.starts_with('u') => &["identity", "double"],
        (1, Type::Key | Type::Int(_) | Type::Float(_)) => &["identity", "negate", "double"],
        (2, Type::Ordering) => &["compare"],
        (2, Type::Key | Type::Int(_) | Type::Float(_)) => &["add"],
        _ => &[],
    }
}
