//! The relations of `subjects/semver.mumt.toml`, as proptest tests.

use proptest::prelude::*;
use semver::{Version, VersionReq};

const TEXT: &str = "(0|[1-9][0-9]?)[.][0-3][.][0-3](-[a-c1-3]{1,2}([.][a-c1-3]{1,2})?)?([+][a-c0-3]{1,2})?";

fn version(text: &str) -> Version {
    Version::parse(text).unwrap()
}

fn meets(sign: &str, bound: &str, text: &str) -> bool {
    VersionReq::parse(&format!("{sign}{bound}")).unwrap().matches(&version(text))
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 0, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn round_trip(a in TEXT) {
        prop_assert_eq!(version(&a).to_string(), a);
    }

    #[test]
    fn mirror(a in TEXT, b in TEXT) {
        prop_assert_eq!(version(&a).cmp(&version(&b)), version(&b).cmp(&version(&a)).reverse());
    }

    #[test]
    fn at_least(a in TEXT, b in TEXT) {
        prop_assert_eq!(meets(">=", &a, &b), meets(">", &a, &b) || meets("=", &a, &b));
    }

    #[test]
    fn caret_has_tilde(a in TEXT) {
        prop_assert!(!meets("~", &a, &a) || meets("^", &a, &a));
    }
}
