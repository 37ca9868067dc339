//! What a parameter's name says about its values.

/// Words in a parameter's name, the kind that they suggest, and the range if it is a number.
const BY_NAME: &[(&str, &str, (f64, f64))] = &[
    ("lat latitude", "float", (-90.0, 90.0)),
    ("lon lng longitude", "float", (-180.0, 180.0)),
    ("p prob probability rate ratio fraction share quantile q", "float", (0.0, 1.0)),
    ("percent percentage pct percentile", "float", (0.0, 100.0)),
    ("amount price cost total balance salary income subtotal principal", "float", (0.0, 50_000.0)),
    (
        "width height length radius side weight mass distance area volume sigma scale speed",
        "float",
        (0.1, 100.0),
    ),
    ("year", "int", (1900.0, 2100.0)),
    ("month", "int", (1.0, 12.0)),
    ("day", "int", (1.0, 28.0)),
    ("n k m i j count size index qty quantity age days years months pieces steps", "int", (0.0, 100.0)),
    (
        "xs ys data values vals items nums numbers arr array list seq sequence samples sample iterable \
            vector vec weights",
        "list",
        (-1000.0, 1000.0),
    ),
    ("s s1 s2 str string text word name title line sentence message path url", "text", (0.0, 0.0)),
    ("point coord coords coordinate coordinates", "pair", (0.0, 0.0)),
    ("bytes buf buffer payload", "bytes", (0.0, 0.0)),
    ("flag is has enabled", "bool", (0.0, 0.0)),
];

/// The kind of value that `name` suggests, and its range if it is a number.
pub fn suggested(name: &str) -> Option<(&'static str, (f64, f64))> {
    let words = words(name);
    let is_named = |known: &str| known.split(' ').any(|word| words.iter().any(|it| it == word));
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
