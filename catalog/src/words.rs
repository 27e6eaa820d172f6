//! What a skill may do, in the plain words that the terminal and the site both print.

use serde::Serialize;

use crate::Listing;
use crate::manifest::{Evidence, Kind, Permissions};
use crate::network::Network;
use crate::path::PathPattern;
use crate::places::{ReadPlace, WritePlace, read_place, write_place};

pub const COMMUNITY: &str = "A community skill: nobody has reviewed it, so all its chores run red";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Topic {
    Read,
    Write,
    Network,
    Root,
    Asks,
}

/// One sentence of an offer, and the paths, hosts or commands that it introduces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Statement {
    pub topic: Topic,
    /// False for an absence, such as "No network".
    pub granted: bool,
    pub needs_pin: bool,
    pub text: &'static str,
    pub items: Vec<String>,
}

/// Every permission of one skill, absences too.
pub fn permissions(listing: &Listing) -> Vec<Statement> {
    let mut statements = united_permissions(&[listing]);
    if listing.manifest.kind == Kind::Capability {
        for statement in statements.iter_mut().filter(|statement| statement.topic == Topic::Network) {
            statement.text = "Downloads its files at install, checked by digest; the program runs with no network";
        }
    }
    statements
}

/// All that any of several skills may do, as for a bundle.
pub fn united_permissions(listings: &[&Listing]) -> Vec<Statement> {
    let all = Permissions::united(listings.iter().map(|listing| &listing.manifest.permissions));
    let reads = |place| paths(&all.paths_read, |path| read_place(path) == place);
    let writes = |place| paths(&all.paths_write, |path| write_place(path) == place);
    let mut requests = texts(listings.iter().flat_map(|listing| &listing.chores).flat_map(|chore| &chore.requests));
    requests.sort();
    requests.dedup();

    let mut said = Vec::new();
    let mut say = |topic, absence, grants: Vec<(&'static str, bool, Option<Vec<String>>)>| {
        let granted =
            |(text, needs_pin, items)| Some(Statement { topic, granted: true, needs_pin, text, items: items? });
        let before = said.len();
        said.extend(grants.into_iter().filter_map(granted));
        if said.len() == before {
            said.push(Statement { topic, granted: false, needs_pin: false, text: absence, items: Vec::new() });
        }
    };
    let reads_nothing =
        if all.paths_write.is_empty() { "Reads none of your files" } else { "Reads only where it can write" };
    say(
        Topic::Read,
        reads_nothing,
        vec![
            ("Can read", false, some(reads(ReadPlace::Open))),
            ("Can read a credential file", true, some(reads(ReadPlace::Credential))),
        ],
    );
    say(
        Topic::Write,
        "Changes none of your files",
        vec![
            ("Can write and delete in", false, some(writes(WritePlace::Scratch))),
            ("Can change code and data in", false, some(writes(WritePlace::Project))),
        ],
    );
    say(
        Topic::Network,
        "No network",
        vec![
            ("Can reach any host, and this server's own loopback", true, (all.reach() == Network::Any).then(Vec::new)),
            ("Can reach these hosts and no others", true, some(texts(&all.hosts))),
        ],
    );
    say(
        Topic::Root,
        "No root commands",
        vec![
            ("Its red chores can have these programs run as root", true, some(all.root_commands.clone())),
            ("With these commands and no others", true, some(requests)),
        ],
    );
    say(
        Topic::Asks,
        "Asks nothing outside its cage",
        vec![("Can ask these read-only questions", false, some(texts(&all.asks)))],
    );
    said
}

fn paths(paths: &[PathPattern], keep: impl Fn(&PathPattern) -> bool) -> Vec<String> {
    texts(paths.iter().filter(|path| keep(path)))
}

fn texts<T: ToString>(items: impl IntoIterator<Item = T>) -> Vec<String> {
    items.into_iter().map(|item| item.to_string()).collect()
}

fn some(items: Vec<String>) -> Option<Vec<String>> {
    (!items.is_empty()).then_some(items)
}

/// A sign that a server could use a skill.
pub fn evidence(evidence: &Evidence) -> String {
    match evidence {
        Evidence::Binary(program) => format!("{program} is installed"),
        Evidence::Port(port) => format!("something listens on port {port}"),
        Evidence::Container(name) => format!("a {name} container runs"),
        Evidence::Path(path) => format!("{path} exists"),
    }
}

/// A `needs` entry: "npm or pnpm".
pub fn need(need: &str) -> String {
    need.replace('|', " or ")
}
