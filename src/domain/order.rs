//! Lists whose items never fall.

use std::cmp::Ordering;
use std::sync::LazyLock;

use crate::lang::compare::order;
use crate::lang::{Formula, Value};

static SORTED: LazyLock<Option<Formula>> = LazyLock::new(|| Formula::new("sorted(items)", &["items".into()]));

pub fn is_ascending(items: &[Value]) -> bool {
    items.windows(2).all(|pair| order(&pair[0], &pair[1]).is_ok_and(Ordering::is_le))
}

/// A list whose items have no order stays as it is, and so is no member.
pub fn ascending(list: Value) -> Value {
    SORTED.as_ref().and_then(|sorted| sorted.value(std::slice::from_ref(&list))).unwrap_or(list)
}
