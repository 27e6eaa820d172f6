//! `aromba-publish`, as an author and a maintainer use it.

mod authors;
mod building;
mod deployed;
mod guides;
mod history;
mod keys;
mod lint_output;
mod lint_rules;
mod pinning;
mod rotation;
mod sources;
mod stock_tools;
mod withdrawing;

use aromba_tests::{Draft, Ran, World, tree};
use serde_json::Value;

/// What these tests ask of a world, beyond what all tests do.
trait Maintainer {
    /// A skill's entry in the built index.
    fn entry(&self, name: &str) -> Value;
    /// The versions in its history file.
    fn history(&self, name: &str) -> Vec<Value>;
    /// `build --json` into the folder `out`, with the key `secrets/KEY.key`.
    fn build_with(&self, key: &str, out: &str, more: &[&str]) -> Ran;
    fn check(&self, catalog: &str, more: &[&str]) -> Ran;
    /// Runs `aromba-publish --json`, which must refuse with this code and change no file of the world.
    fn declines(&self, args: &[&str], code: &str) -> Ran;
    fn declines_to_build(&self, more: &[&str], code: &str) -> Ran;
    /// A build is refused for just this lint error.
    fn breaks_rule(&self, rule: &str) -> Ran;
}

const BUILD: [&str; 6] = ["build", "skills", "--sign-with", "secrets/release.key", "--out", "catalog"];

impl Maintainer for World {
    fn entry(&self, name: &str) -> Value {
        let index = self.read_json("catalog/index.json");
        items(&index["skills"]).iter().find(|entry| entry["name"] == name).cloned().unwrap_or_default()
    }

    fn history(&self, name: &str) -> Vec<Value> {
        items(&self.read_json(&format!("catalog/{}", text(&self.entry(name)["history"]["url"])))["versions"]).to_vec()
    }

    fn build_with(&self, key: &str, out: &str, more: &[&str]) -> Ran {
        let key = format!("secrets/{key}.key");
        self.publish(&[&["build", "skills", "--json", "--sign-with", &key, "--out", out], more].concat())
    }

    fn check(&self, catalog: &str, more: &[&str]) -> Ran {
        self.publish(&[&["check", catalog, "--json", "--trust", &self.fingerprint()], more].concat())
    }

    #[track_caller]
    fn declines(&self, args: &[&str], code: &str) -> Ran {
        let before = tree(self.root());
        let ran = self.publish(&[&["--json"], args].concat()).refused(code);
        assert_eq!(tree(self.root()), before, "the refusal changed something: {ran}");
        ran
    }

    #[track_caller]
    fn declines_to_build(&self, more: &[&str], code: &str) -> Ran {
        self.declines(&[&BUILD, more].concat(), code)
    }

    #[track_caller]
    fn breaks_rule(&self, rule: &str) -> Ran {
        let ran = self.declines_to_build(&["--first-release"], "lint-failed");
        assert_eq!(rules(&ran, "error"), [rule], "{ran}");
        ran
    }
}

fn released(drafts: &[Draft]) -> World {
    let world = World::with_keys();
    world.release(drafts);
    world
}

/// The rule of each problem of this severity, in a JSON report.
fn rules(report: &Ran, severity: &str) -> Vec<String> {
    let report = report.json();
    let problems = items(&report["problems"]).iter().filter(|problem| problem["severity"] == severity);
    problems.map(|problem| text(&problem["rule"]).into()).collect()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is no text"))
}

#[track_caller]
fn items(value: &Value) -> &[Value] {
    value.as_array().unwrap_or_else(|| panic!("{value} is no list"))
}

/// A capability with every key but its digests.
fn unpinned(name: &str, host: &str) -> Draft {
    let capability =
        format!("binary = '{host}/program-{{arch}}' # ours\nmodel = '{host}/model.bin'\nargs = ['{{input}}']");
    Draft::new(name).key("kind", "'capability'").permissions("network = true").table("capability", &capability)
}
