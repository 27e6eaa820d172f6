//! Over so few letters, patterns and paths meet often.

use std::sync::LazyLock;

use aromba_catalog::path::PathPattern;
use aromba_catalog::places::{self, ReadPlace, WritePlace, read_place, write_place};
use proptest::prelude::*;
use proptest::sample::select;

pub fn pattern() -> impl Strategy<Value = PathPattern> {
    r"(/(\*|a|b|ab|a\*|\*b|\*a\*|a\*b|\.a|\.\*)){1,2}".prop_map(|text| text.parse().unwrap())
}

/// Every path of up to two names, with and without one more below.
pub static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| {
    let names = ["a", "b", "ab", "ba", "aab", "bab", ".a", ".ab", "c"];
    let below = |first: &'static str| names.iter().map(move |second| format!("/{first}/{second}"));
    let two = names.into_iter().flat_map(below);
    two.flat_map(|path| [format!("{path}/c"), path]).chain(names.map(|name| format!("/{name}"))).collect()
});

/// The rule, written as simply as it can be.
pub fn covers(pattern: &PathPattern, path: &str) -> bool {
    fn fits(part: &str, name: &str) -> bool {
        match part.strip_prefix('*') {
            Some(rest) => (0..=name.len()).any(|skipped| fits(rest, &name[skipped..])),
            None if part.is_empty() => name.is_empty(),
            None => name.starts_with(&part[..1]) && fits(&part[1..], &name[1..]),
        }
    }
    let mut names = path.split('/');
    let skips = |part: &str, name: &str| part.starts_with('*') && name.starts_with('.');
    pattern.as_str().split('/').all(|part| names.next().is_some_and(|name| fits(part, name) && !skips(part, name)))
}

proptest! {
    #![proptest_config(crate::cases(500))]

    #[test]
    fn a_pattern_contains_the_paths_that_the_plain_rule_gives(pattern in pattern()) {
        for path in PATHS.iter() {
            prop_assert_eq!(pattern.contains(path), covers(&pattern, path), "{}", path);
        }
    }

    #[test]
    fn a_contained_pattern_reaches_nothing_that_its_container_does_not(outer in pattern(), inner in pattern()) {
        prop_assert!(outer.contains(&outer));
        if outer.contains(&inner) {
            prop_assert_eq!(PATHS.iter().find(|path| covers(&inner, path) && !covers(&outer, path)), None);
        }
    }

    #[test]
    fn no_path_with_a_step_up_is_contained(pattern in pattern(), path in r"(/(a|b|\.)){0,3}/\.\.(/(a|b)){0,2}") {
        prop_assert!(!pattern.contains(&path));
        prop_assert!(path.parse::<PathPattern>().is_err());
    }

    #[test]
    fn a_longer_name_is_not_below_a_shorter_one(folder in "(/[a-c]{1,3}){1,3}", more in "[a-c.-]{1,3}(/a)?") {
        let neighbour = format!("{folder}{more}");
        prop_assert!(!folder.parse::<PathPattern>().unwrap().contains(neighbour));
    }

    #[test]
    fn nothing_in_a_fenced_place_can_be_read_or_written(
        place in select(places::FENCED), name in "[a-z]{1,3}", below in "(/[a-z*]){0,2}", slashes in "/{1,3}",
    ) {
        let path: PathPattern = (place.replace('*', &name) + &below).replace('/', &slashes).parse().unwrap();
        prop_assert_eq!((read_place(&path), write_place(&path)), (ReadPlace::Fenced, WritePlace::Forbidden));
    }
}
