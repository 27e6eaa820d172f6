//! An OpenMotoko `manifest.json`, as a manifest and tool schemas. The tools' scripts remain to be written.

use aromba_catalog::manifest::Kind;
use aromba_catalog::package::Files;
use aromba_catalog::{Error, Result, limits, name};
use aromba_io::files;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::find::Found;
use super::manifest::{self, Draft, Head};
use super::{pages, tool_schema};
use crate::formats::notes::Notes;

type Rest = Map<String, Value>;

#[derive(Deserialize)]
struct Motoko {
    id: String,
    version: Option<String>,
    description: Option<String>,
    license: Option<String>,
    #[serde(default)]
    capabilities: Capabilities,
    #[serde(default)]
    tools: Vec<Tool>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Capabilities {
    network: bool,
    filesystem: Filesystem,
    shell: bool,
    env: Vec<String>,
    #[serde(flatten)]
    rest: Rest,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Filesystem {
    enabled: bool,
    paths: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Tool {
    name: String,
    description: Option<String>,
    #[serde(default)]
    input_schema: Rest,
    #[serde(flatten)]
    rest: Rest,
}

pub fn convert(found: &Found, notes: &mut Notes) -> Result<Draft> {
    let motoko: Motoko =
        serde_json::from_str(&files::read_text(&found.file, limits::SETTINGS_FILE)?).map_err(|error| {
            Error::new("bad-foreign-manifest", format!("it is not an OpenMotoko manifest: {error}"), "correct the JSON")
        })?;
    let name = manifest::name(Some(motoko.id.clone()), &motoko.id, notes)?;
    let mut files = Files::new();
    motoko.tools.into_iter().for_each(|tool| add_tool(tool, &mut files, notes));
    let secrets = secrets(&motoko.capabilities.env, notes);
    let description = motoko.description.unwrap_or_else(|| {
        notes.changed.push("it states no description, so its name serves as one".into());
        motoko.rest.get("name").and_then(Value::as_str).unwrap_or(&name).into()
    });
    let head = Head {
        name,
        kind: if secrets.is_empty() { Kind::Chores } else { Kind::Integration },
        version: manifest::version(motoko.version, notes),
        description: manifest::description(&description, notes),
        license: motoko.license,
        homepage: None,
    };
    let permissions = suggested_permissions(&motoko.capabilities, notes);
    notes.left_out.extend(motoko.rest.keys().map(|key| format!("the key `{key}`")));
    found.others.iter().for_each(|relative| pages::leave_out(found, relative, notes));
    Ok(head.finish(files, &(permissions + &secrets)))
}

fn add_tool(tool: Tool, files: &mut Files, notes: &mut Notes) {
    let name = if name::is_tool_name(&tool.name) { tool.name.clone() } else { manifest::slug(&tool.name) };
    let path = format!("tools/{name}.json");
    if name.is_empty() || files.contains_key(&path) {
        return notes.left_out.push(format!("the tool `{}`, which gives no name of its own", tool.name));
    }
    if name != tool.name {
        notes.changed.push(format!("the tool `{}` is now `{name}`", tool.name));
    }
    notes.left_out.extend(tool.rest.keys().map(|key| format!("the key `{key}` of the tool `{name}`")));
    let description = tool.description.filter(|text| !text.trim().is_empty()).unwrap_or(tool.name);
    files.insert(path, format!("{:#}\n", tool_schema::narrow(&name, description, tool.input_schema, notes)).into());
    notes.to_write.push(format!("tools/{name}.sh"));
}

/// What the source could do is written as comments: only the author of the new scripts can grant it.
fn suggested_permissions(capabilities: &Capabilities, notes: &mut Notes) -> String {
    let mut table = String::from("\n[permissions]\n");
    if capabilities.network {
        table += "# network = true\n# hosts = []\n";
        notes.left_out.push("`capabilities.network` is not granted: it is a comment in skill.toml".into());
    }
    if capabilities.filesystem.enabled {
        table += &format!(
            "# paths_read = {}\n",
            Value::from(&capabilities.filesystem.paths[..]).to_string().replace('\x7f', "")
        );
        notes.left_out.push("`capabilities.filesystem` is not granted: it is a comment in skill.toml".into());
    }
    if capabilities.shell {
        notes.left_out.push("`capabilities.shell`: a tool runs in the cage, and nothing outside it".into());
    }
    notes.left_out.extend(capabilities.rest.keys().map(|key| format!("the key `capabilities.{key}`")));
    table
}

fn secrets(variables: &[String], notes: &mut Notes) -> String {
    let mut tables = String::new();
    for variable in variables {
        let line = format!("name = \"{variable}\"");
        if name::is_tool_name(variable) && !tables.contains(&line) {
            tables += &format!("\n[[secrets]]\n{line}\nabout = \"The value of {variable}\"\n");
            notes.changed.push(format!("the variable {variable} is now the secret $AROMBA_SECRETS/{variable}"));
        } else {
            notes.left_out.push(format!("the variable `{variable}`, which gives no secret's name of its own"));
        }
    }
    tables
}
