//! What tests that mumt writes in Rust may carry. An empty line ends each.

fn hash_of<T: std::hash::Hash + ?Sized>(value: &T) -> i64 {
    let mut hasher = std::collections::hash_map::DefaultHasher::new();
    value.hash(&mut hasher);
    std::hash::Hasher::finish(&hasher) as i64
}

fn close(a: f64, b: f64, relative: f64, absolute: f64, allow_nan: bool) -> bool {
    let gap = (a - b).abs();
    let is_near = gap.is_finite() && gap <= absolute.max(relative * a.abs().max(b.abs()));
    a == b || is_near || (allow_nan && a.is_nan() && b.is_nan())
}

/// It rounds down, as a relation's `//` does.
fn floor_div(a: i128, b: i128) -> i128 {
    (a - modulo(a, b)) / b
}

/// It has the divisor's sign, as a relation's `%` does.
fn modulo(a: i128, b: i128) -> i128 {
    (a % b + b) % b
}

fn sorted<T: PartialOrd>(mut items: Vec<T>) -> Vec<T> {
    items.sort_by(|a, b| a.partial_cmp(b).unwrap());
    items
}

/// A place below zero counts from the end.
fn item_at<T>(mut items: Vec<T>, place: i128) -> T {
    items.swap_remove(if place < 0 { items.len() as i128 + place } else { place } as usize)
}

fn slice_of<T>(items: Vec<T>, start: i128, end: i128) -> Vec<T> {
    let length = items.len() as i128;
    let [start, end] = [start, end].map(|at| if at < 0 { length + at } else { at }.clamp(0, length) as usize);
    items.into_iter().take(end).skip(start).collect()
}
