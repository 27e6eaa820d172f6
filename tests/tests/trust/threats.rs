//! `docs/security.md` names the test behind each claim.

use std::fs;

use aromba_tests::{project, tree};

#[test]
fn every_threat_names_a_test_and_every_test_that_is_named_exists() {
    let tests = project().join("tests/tests");
    let sources = tree(&tests).into_keys().filter(|path| path.extension().is_some_and(|ending| ending == "rs"));
    let sources: String = sources.map(|path| fs::read_to_string(tests.join(path)).unwrap()).collect();
    let sources = sources.split_whitespace().collect::<Vec<_>>().join(" ");
    let page = fs::read_to_string(project().join("docs/security.md")).unwrap();
    let tables = page.split("| Threat | Rule | Test |\n|---|---|---|\n").skip(1);
    let rows: Vec<&str> = tables.flat_map(|table| table.lines().take_while(|line| line.starts_with('|'))).collect();
    assert!(rows.len() > 10);
    for row in rows {
        let named: Vec<&str> = row.rsplit('|').nth(1).unwrap().split('`').skip(1).step_by(2).collect();
        assert!(!named.is_empty(), "no test in {row}");
        for name in named {
            assert!(sources.contains(&format!("#[test] fn {name}(")), "there is no test {name}");
        }
    }
}
