//! A stand-in for the Docker engine, after its API reference. The client that talks to it is Docker's real one.

use std::sync::{Arc, Mutex};
use std::{fs, thread};

use aromba_tests::program;
use serde_json::{Value, json};
use tiny_http::{Header, Response};

use crate::server::Server;

#[derive(Default)]
pub struct State {
    /// Each as `GET /containers/{id}/json` gives it, with its `Status` in the list and its `Log` on top.
    pub containers: Vec<Value>,
    /// Sizes, in bytes, of what nothing uses.
    pub images: Vec<u64>,
    pub volumes: Vec<(&'static str, u64)>,
    pub build_cache: u64,
    /// Every request that was no read.
    pub changes: Vec<String>,
}

pub struct Engine {
    socket: Arc<tiny_http::Server>,
    pub state: Arc<Mutex<State>>,
}

/// A container that has never restarted, and would not be.
pub fn container(name: &str, state: &str, status: &str) -> Value {
    json!({
        "Id": name, "Name": format!("/{name}"), "Status": status, "Log": [], "RestartCount": 0,
        "LogPath": format!("/var/lib/docker/containers/{name}/{name}-json.log"),
        "State": { "Status": state, "ExitCode": 0, "OOMKilled": false, "FinishedAt": "0001-01-01T00:00:00Z" },
        "Config": { "Tty": false, "Env": ["DATABASE=not-for-chores"] },
        "HostConfig": { "RestartPolicy": { "Name": "no" }, "LogConfig": { "Type": "json-file" } },
    })
}

impl Engine {
    /// Puts the client in the server, and installs the skill that needs it.
    pub fn start(server: &Server, skill: &str) -> Self {
        fs::copy(program("docker").unwrap(), server.path("/usr/bin/docker")).unwrap();
        server.install(skill);
        let socket = Arc::new(tiny_http::Server::http_unix(&server.path("/run/docker.sock")).unwrap());
        let engine = Self { socket: socket.clone(), state: Arc::default() };
        let state = engine.state.clone();
        thread::spawn(move || {
            for request in socket.incoming_requests() {
                let body = state.lock().unwrap().answer(request.method().as_str(), request.url());
                let version: Header = "Api-Version: 1.43".parse().unwrap();
                drop(request.respond(Response::from_data(body).with_header(version)));
            }
        });
        engine
    }

    pub fn set_containers(&self, containers: &[Value]) {
        self.state.lock().unwrap().containers = containers.to_vec();
    }
}

impl Drop for Engine {
    fn drop(&mut self) {
        self.socket.unblock();
    }
}

impl State {
    fn answer(&mut self, method: &str, url: &str) -> Vec<u8> {
        if !["GET", "HEAD"].contains(&method) {
            self.changes.push(url.into());
        }
        let path: Vec<&str> = url.split('?').next().unwrap().split('/').skip(2).collect();
        let named = |name: &str| self.containers.iter().find(|container| container["Id"] == name).unwrap();
        let answer = match path[..] {
            ["containers", "json"] => self.containers.iter().map(summary).collect(),
            ["containers", name, "json"] => named(name).clone(),
            ["containers", name, "logs"] => return frames(&named(name)["Log"]),
            ["images", "json"] => self.image_list(),
            ["volumes"] => json!({ "Volumes": self.volume_list() }),
            ["system", "df"] => json!({
                "LayersSize": self.images.iter().sum::<u64>(), "Images": self.image_list(),
                "Volumes": self.volume_list(), "BuildCache": [{ "ID": "a", "Size": self.build_cache }],
            }),
            ["images", "prune"] => json!({
                "ImagesDeleted": [{ "Deleted": "sha256:0" }], "SpaceReclaimed": self.images.drain(..).sum::<u64>(),
            }),
            ["build", "prune"] => json!({ "SpaceReclaimed": std::mem::take(&mut self.build_cache) }),
            _ => json!({}),
        };
        answer.to_string().into()
    }

    fn image_list(&self) -> Value {
        let image = |(at, size)| json!({ "Id": format!("sha256:{at:064}"), "Size": size, "Containers": 0 });
        self.images.iter().enumerate().map(image).collect()
    }

    fn volume_list(&self) -> Value {
        let volume = |(name, size): &(_, _)| json!({ "Name": name, "UsageData": { "Size": size, "RefCount": 0 } });
        self.volumes.iter().map(volume).collect()
    }
}

fn summary(container: &Value) -> Value {
    json!({
        "Id": container["Id"], "Names": [container["Name"]],
        "State": container["State"]["Status"], "Status": container["Status"],
    })
}

/// The last 200 lines with their times, each behind a header that names its stream. They take the two in turns.
fn frames(log: &Value) -> Vec<u8> {
    let lines = log.as_array().unwrap();
    let frame = |(at, line): (usize, &Value)| {
        let text = format!("2027-01-02T10:00:00.{at:09}Z {}\n", line.as_str().unwrap());
        [&[2 - (at % 2) as u8, 0, 0, 0], &(text.len() as u32).to_be_bytes(), text.as_bytes()].concat()
    };
    lines.iter().enumerate().skip(lines.len().saturating_sub(200)).flat_map(frame).collect()
}
