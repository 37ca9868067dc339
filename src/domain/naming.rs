//! What a parameter's name says about its values.

use super::types::TypeKind::{self, Bool, Bytes, Float, Int, List, Text, Tuple};

/// A kind of type, and its range if it is a number.
pub type Suggestion = (TypeKind, (f64, f64));

/// Words in a parameter's name, the kind that they suggest, and the range if it is a number.
const BY_NAME: &[(&str, TypeKind, (f64, f64))] = &[
    ("lat latitude", Float, (-90.0, 90.0)),
    ("lon lng longitude", Float, (-180.0, 180.0)),
    ("p prob probability rate ratio fraction share quantile q", Float, (0.0, 1.0)),
    ("percent percentage pct percentile", Float, (0.0, 100.0)),
    ("amount price cost total balance salary income subtotal principal", Float, (0.0, 50_000.0)),
    (
        "width height length radius side weight mass distance area volume sigma scale speed",
        Float,
        (0.1, 100.0),
    ),
    ("year", Int, (1900.0, 2100.0)),
    ("month", Int, (1.0, 12.0)),
    ("day", Int, (1.0, 28.0)),
    ("n k m i j count size index qty quantity age days years months pieces steps", Int, (0.0, 100.0)),
    (
        "xs ys data values vals items nums numbers arr array list seq sequence samples sample iterable \
            vector vec weights",
        List,
        (-1000.0, 1000.0),
    ),
    ("s s1 s2 str string text word name title line sentence message path url", Text, (0.0, 0.0)),
    ("point coord coords coordinate coordinates", Tuple, (0.0, 0.0)),
    ("bytes buf buffer payload", Bytes, (0.0, 0.0)),
    ("flag is has enabled", Bool, (0.0, 0.0)),
];

pub fn suggested(name: &str) -> Option<Suggestion> {
    let words = words(name);
    let is_named = |known: &str| known.split(' ').any(|word| words.iter().any(|own| own == word));
    BY_NAME.iter().find(|(known, ..)| is_named(known)).map(|&(_, kind, range)| (kind, range))
}

/// What a parameter of a list operation does, other than filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Role {
    Order,
    PageSize,
    PageNumber,
    Offset,
}

pub fn role(name: &str) -> Option<Role> {
    let squeezed = name.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "");
    Some(match squeezed.as_str() {
        "limit" | "size" | "pagesize" | "perpage" | "pagelimit" | "top" | "take" | "rows" | "maxresults" => {
            Role::PageSize
        }
        "page" | "pagenumber" | "pagenum" | "pageno" | "pageindex" => Role::PageNumber,
        "offset" | "skip" | "start" | "startat" | "startindex" | "pageoffset" => Role::Offset,
        "order" | "orderby" | "ordering" | "direction" | "desc" | "descending" | "asc" | "ascending"
        | "reverse" => Role::Order,
        other if other.starts_with("sort") => Role::Order,
        _ => return None,
    })
}

/// The lower-case words of `unit_price`, `unitPrice` or `lat1`.
pub fn words(name: &str) -> Vec<String> {
    let spaced: String = name
        .chars()
        .flat_map(|c| [c.is_uppercase().then_some('_'), Some(c.to_ascii_lowercase())])
        .flatten()
        .collect();
    let words =
        spaced.split('_').flat_map(|word| [word, word.trim_end_matches(|c: char| c.is_ascii_digit())]);
    words.map(String::from).collect()
}
