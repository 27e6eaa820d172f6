//! Reads `skill.toml`, and holds it to the rules of its kind.

use semver::Version;

use super::document::{Document, Table};
use super::permissions;
use crate::limits::{DESCRIPTION_CHARS, MIB, NAME_CHARS};
use crate::manifest::{Capability, Kind, Manifest, Secret, Suggest, Weight};
use crate::{name, text};

/// What the manifest is judged against, besides itself.
pub struct Surroundings<'a> {
    pub folder: Option<&'a str>,
    pub community: bool,
    pub bytes_on_disk: u64,
}

/// Gives a manifest whenever its kind is known, so that the other files can still be checked. Where the document has
/// errors, stand-ins fill the gaps.
pub fn read(document: &Document, text: &str, around: &Surroundings) -> Option<Manifest> {
    let mut top = document.parse(text, None)?;
    let name: Option<String> = top.required("name", "\"my-skill\"");
    let kind = top.required("kind", "\"chores\"");
    let version = top.required("version", "\"1.0.0\"");
    let description: Option<String> = top.required("description", "\"What it does, in a sentence\"");
    let min_aromba = match kind {
        Some(Kind::Bundle) => top.optional("min_aromba"),
        _ => top.required("min_aromba", concat!('"', env!("CARGO_PKG_VERSION"), '"')),
    };
    name.iter().for_each(|name| check_name(document, name, around.folder));
    description.iter().for_each(|text| check_sentence(document, "description", text));
    let manifest = Manifest {
        name: name.unwrap_or_default(),
        kind: kind.unwrap_or(Kind::Chores),
        version: version.unwrap_or(Version::new(0, 0, 0)),
        description: description.unwrap_or_default(),
        min_aromba: min_aromba.unwrap_or(Version::new(0, 0, 0)),
        needs: top.list("needs").unwrap_or_default(),
        license: top.optional("license"),
        homepage: top.optional("homepage"),
        tags: top.list("tags").unwrap_or_default(),
        members: top.list("members").unwrap_or_default(),
        weight: top.table("weight").map(|table| read_weight(document, table)).unwrap_or_default(),
        permissions: top.table("permissions").map(permissions::read).unwrap_or_default(),
        suggest: Suggest { when: top.table("suggest").and_then(|mut table| table.list("when")).unwrap_or_default() },
        capability: top.table("capability").and_then(|table| read_capability(document, table)),
        secrets: top.tables("secrets", read_secret),
    };
    check_values(document, &manifest);
    permissions::check(document, &manifest.permissions);
    kind?;
    check_kind(document, &manifest, around);
    check_weight(document, &manifest, around.bytes_on_disk);
    Some(manifest)
}

fn read_weight(document: &Document, mut table: Table) -> Weight {
    Weight {
        disk_mb: megabytes(document, "weight.disk_mb", table.optional("disk_mb")),
        ram_mb: megabytes(document, "weight.ram_mb", table.optional("ram_mb")),
    }
}

fn megabytes(document: &Document, path: &str, value: Option<f64>) -> f64 {
    let value = value.unwrap_or_default();
    if !(0.0..1e9).contains(&value) {
        document.error("bad-value", path, format!("{value} is not a size in MB"), "write zero or a positive number");
    }
    value
}

fn read_secret(mut table: Table) -> Option<Secret> {
    let name = table.required("name", "\"token\"");
    let about = table.required("about", "\"What it is, and where to get it\"");
    let optional = table.optional("optional").unwrap_or_default();
    Some(Secret { name: name?, about: about?, optional })
}

fn read_capability(document: &Document, mut table: Table) -> Option<Capability> {
    let binary = table.required("binary", "\"https://example.org/program-linux-{arch}\"");
    let (binary_amd64, binary_arm64) = (table.optional("binary_amd64"), table.optional("binary_arm64"));
    let (model, model_sha256) = (table.optional("model"), table.optional("model_sha256"));
    let model_mb = megabytes(document, "capability.model_mb", table.optional("model_mb"));
    let args = table.list("args").unwrap_or_default();
    Some(Capability { binary: binary?, binary_amd64, binary_arm64, model, model_sha256, model_mb, args })
}

fn check_name(document: &Document, name: &str, folder: Option<&str>) {
    if !name::is_name(name) {
        document.error("bad-name", "name", format!("`{name}` cannot be a skill's name"), name::RULE);
    } else if name::RESERVED.contains(&name) {
        let message = format!("`{name}` would collide with a folder of the catalog");
        document.error("reserved-name", "name", message, "choose another name");
    } else if let Some(folder) = folder.filter(|folder| *folder != name) {
        let message = format!("the skill is named `{name}`, but its folder `{folder}`");
        document.error("name-mismatch", "name", message, "rename one to match the other");
    }
}

pub fn check_sentence(document: &Document, path: &str, text: &str) {
    let (length, key) = (text.chars().count(), path.rsplit('.').next().unwrap_or(path));
    if text.trim().is_empty() {
        document.error("bad-value", path, format!("the {key} is empty"), "write a few words");
    } else if length > DESCRIPTION_CHARS {
        let message = format!("the {key} has {length} characters, and the limit is {DESCRIPTION_CHARS}");
        document.error("too-long", path, message, "keep it to a sentence or two");
    }
}

fn check_values(document: &Document, manifest: &Manifest) {
    let each = |key: &str, items: &[&String], is_good: fn(&str) -> bool, fix: &str| {
        for (at, item) in items.iter().enumerate() {
            if !is_good(item) {
                document.error("bad-name", &format!("{key}.{at}"), format!("`{item}` cannot stand in `{key}`"), fix);
            } else if items[..at].contains(item) {
                document.error("duplicate", &format!("{key}.{at}"), format!("`{item}` is listed twice"), "remove one");
            }
        }
    };
    let is_need = |need: &str| need.split('|').all(name::is_program);
    each("needs", &Vec::from_iter(&manifest.needs), is_need, "name a program, or choices such as \"npm|pnpm\"");
    each("members", &Vec::from_iter(&manifest.members), name::is_name, name::RULE);
    each("tags", &Vec::from_iter(&manifest.tags), |tag| (1..=64).contains(&tag.chars().count()), "use a word or two");
    let secrets = Vec::from_iter(manifest.secrets.iter().map(|secret| &secret.name));
    each("secrets", &secrets, name::is_tool_name, "use letters, digits, and single inner `-` or `_`");

    // The version is part of the package's file name.
    if manifest.version.to_string().len() > NAME_CHARS {
        let message = format!("the version has more than {NAME_CHARS} characters");
        document.error("too-long", "version", message, "shorten what follows its three numbers");
    }

    let capability = manifest.capability.as_ref();
    let addresses = [
        ("homepage", manifest.homepage.as_ref()),
        ("capability.binary", capability.map(|capability| &capability.binary)),
        ("capability.model", capability.and_then(|capability| capability.model.as_ref())),
    ];
    for (path, address) in addresses {
        if let Some(address) = address.filter(|address| !text::is_web_address(address)) {
            document.error("bad-value", path, format!("`{address}` is not a web address"), "begin it with https://");
        }
    }
}

fn check_kind(document: &Document, manifest: &Manifest, around: &Surroundings) {
    let (kind, permissions) = (manifest.kind, &manifest.permissions);
    let scripts = kind.has_scripts();
    // Each key, whether it is used, and whether this kind may use it.
    let keys = [
        ("members", !manifest.members.is_empty(), kind == Kind::Bundle),
        ("capability", document.has("capability"), kind == Kind::Capability),
        ("secrets", !manifest.secrets.is_empty(), scripts),
        ("permissions.paths_read", !permissions.paths_read.is_empty(), scripts),
        ("permissions.paths_write", !permissions.paths_write.is_empty(), scripts),
        ("permissions.root_commands", !permissions.root_commands.is_empty(), scripts),
        ("permissions.asks", !permissions.asks.is_empty(), scripts),
        ("permissions.hosts", !permissions.hosts.is_empty(), scripts),
        ("permissions.network", permissions.network, scripts || kind == Kind::Capability),
    ];
    for (path, _, _) in keys.into_iter().filter(|(_, used, allowed)| *used && !allowed) {
        document.error(
            "wrong-kind",
            path,
            format!("a {kind} skill cannot have `{path}`"),
            "remove it, or change the kind",
        );
    }
    let lacks =
        |what: &str, fix: &str| document.error("missing-key", "kind", format!("this {kind} has no {what}"), fix);
    match kind {
        Kind::Bundle if manifest.members.is_empty() => lacks("members", "add `members = [\"git\", \"nginx\"]`"),
        Kind::Integration if !document.has("secrets.0") => {
            lacks("secret", "add `[[secrets]]`, or make it a chores skill")
        }
        Kind::Capability if !document.has("capability") => lacks("`[capability]`", "add it, with `binary` and `args`"),
        Kind::Capability if !permissions.network => {
            lacks("network for its download", "set `network = true` in `[permissions]`")
        }
        _ => {}
    }
    if around.community && !permissions.root_commands.is_empty() {
        let message = "a community skill cannot have root commands";
        document.error(
            "community-root-command",
            "permissions.root_commands",
            message,
            "remove them until it is promoted",
        );
    }
    manifest.capability.iter().for_each(|capability| check_capability(document, capability));
}

fn check_capability(document: &Document, capability: &Capability) {
    let wants_model = capability.model_sha256.is_some() || capability.args.iter().any(|arg| arg.contains("{model}"));
    if wants_model && capability.model.is_none() {
        document.error("missing-key", "capability", "`capability.model` is missing", "add the model's address");
    } else if !capability.is_pinned() && !document.has_errors() {
        let message = "the capability lacks a digest, so `build` leaves it out";
        document.warning("unpinned", "capability", message, "run `aromba-publish pin` on it");
    }
    for (at, arg) in capability.args.iter().enumerate() {
        if name::placeholder(arg).is_some_and(|name| name != "input" && name != "model") || arg.contains('\0') {
            let path = format!("capability.args.{at}");
            document.error("bad-value", &path, format!("`{arg}` stands for nothing"), "use `{input}` or `{model}`");
        }
    }
}

fn check_weight(document: &Document, manifest: &Manifest, bytes_on_disk: u64) {
    let (stated, real) = (manifest.weight.disk_mb, bytes_on_disk as f64 / MIB as f64);
    if manifest.kind != Kind::Bundle && (0.0..real).contains(&stated) {
        let message = format!("`weight.disk_mb` is {stated}, but the files take {}", text::size(bytes_on_disk));
        let fix = format!("set `disk_mb = {}` in `[weight]`", (real * 100.0).ceil() / 100.0);
        document.error("weight-understated", "weight.disk_mb", message, fix);
    }
}
