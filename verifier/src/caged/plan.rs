//! From a job to the plan of its cage.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};

use aromba_cage::{Access, Entry, Identity, Limits, PROXY_PORT, Plan, What, system_entries};
use aromba_catalog::grant::Grant;
use aromba_catalog::network::Network;
use aromba_catalog::{Error, Result, limits, package, params};
use aromba_io::PathContext;

use super::prepare::HOME_IN_STATE;
use super::{Job, Program, SEARCH_PATH, Target, covers, job};

// No skill can declare a path in /run, so these collide with none. `commands.sh` knows the last two.
const SKILL: &str = "/run/aromba/skill";
const STATE: &str = "/run/aromba/state";
const SECRETS: &str = "/run/aromba/secrets";
const COMMANDS: &str = "/run/aromba/bin";
const CAPABILITY: &str = "/run/aromba/capability";
const SPARE_TEMP: &str = "/run/aromba/tmp";
const INBOX: &str = "/run/aromba/warden";
pub const REPLIES: &str = "/run/aromba/replies";

pub fn identity(grant: &Grant, target: Option<&Target>) -> Identity {
    match target {
        _ if !rustix::process::geteuid().is_root() => Identity::Caller,
        Some(&Target { uid, gid, .. }) => Identity::Owner { uid, gid },
        None if grant.paths_write.is_empty() => Identity::Reader,
        None => Identity::Root,
    }
}

pub fn network(grant: &Grant) -> aromba_cage::Network {
    match grant.network {
        Network::None => aromba_cage::Network::None,
        Network::Hosts(_) => aromba_cage::Network::Proxied,
        Network::Any => aromba_cage::Network::Host,
    }
}

/// Whether a call could be granted. Otherwise `ask` and `request` refuse by themselves.
pub fn awaits_replies(grant: &Grant) -> bool {
    !(grant.asks.is_empty() && grant.requests.is_empty())
}

/// The folder lies in memory, of which a small server has little to spare.
pub fn temp_bytes() -> u64 {
    let memory = rustix::system::sysinfo();
    limits::CAGE_TEMP.min(memory.totalram * u64::from(memory.mem_unit) / 4)
}

pub fn plan<'a>(job: &Job<'a>, identity: Identity) -> Result<Plan<'a>> {
    let network = network(job.grant);
    let mut draft = Draft(Plan {
        entries: [system_entries(network), covers::entries(job.view)].concat(),
        identity,
        network,
        command: Vec::new(),
        environment: Vec::new(),
        working_folder: "/".into(),
        merge_stderr: matches!(job.program, Program::Chore { .. }),
        limits: Limits { time: job.timeout, tasks: limits::CAGE_TASKS, output_bytes: limits::CAGE_OUTPUT },
    });
    match job.program {
        Program::Chore { script, state } => {
            draft.add_script(job, script);
            draft.add_chore_means(job, state)?;
        }
        Program::Tool { script } => {
            draft.add_script(job, script);
            draft.set("HOME", SKILL);
        }
        Program::Capability { binary, model, input, args } => draft.add_capability(binary, model, input, args)?,
    }
    draft.add_environment(job);
    Ok(draft.0)
}

struct Draft<'a>(Plan<'a>);

impl<'a> Draft<'a> {
    fn add(&mut self, at: impl Into<PathBuf>, what: What<'a>) {
        self.0.entries.push(Entry::new(at, what));
    }

    fn set(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.0.environment.push((name.into(), value.as_ref().into()));
    }

    fn add_script(&mut self, job: &Job<'a>, script: &str) {
        for (path, bytes) in job.files {
            self.add(Path::new(SKILL).join(path), What::File { bytes, mode: package::mode_of(path) });
        }
        self.add(SECRETS, What::Folder);
        for (name, bytes) in job.secrets {
            self.add(Path::new(SECRETS).join(name), What::File { bytes, mode: 0o400 });
        }
        self.set("AROMBA_SKILL", SKILL);
        self.set("AROMBA_SECRETS", SECRETS);
        self.0.command = vec![Path::new(SKILL).join(script).into()];
    }

    fn add_chore_means(&mut self, job: &Job, state: &Path) -> Result<()> {
        let source = fs::canonicalize(state).at("find", state)?;
        self.add(STATE, What::Host { source, is_folder: true, access: Access::Private });
        self.set("AROMBA_STATE", STATE);
        self.set("HOME", Path::new(STATE).join(HOME_IN_STATE));
        self.0.working_folder = STATE.into();
        if let Some(target) = &job.view.target {
            self.set("AROMBA_TARGET", &target.folder);
        }

        let shows_hosts_temp =
            [&job.view.read, &job.view.write].iter().any(|places| places.contains_key(Path::new("/tmp")));
        self.add_temp(if shows_hosts_temp { SPARE_TEMP } else { "/tmp" });

        self.add(Path::new(COMMANDS).join("ask"), What::File { bytes: include_bytes!("commands.sh"), mode: 0o555 });
        for name in ["request", "alert"] {
            self.add(Path::new(COMMANDS).join(name), What::Link("ask".into()));
        }
        self.add(INBOX, What::Inbox);
        if awaits_replies(job.grant) {
            self.add(REPLIES, What::Scratch { bytes: 8 * limits::MIB });
        }
        Ok(())
    }

    fn add_temp(&mut self, at: &str) {
        self.add(at, What::Scratch { bytes: temp_bytes() });
        self.set("TMPDIR", at);
    }

    fn add_capability(&mut self, binary: &Path, model: Option<&Path>, input: &Path, args: &[String]) -> Result<()> {
        self.add_temp("/tmp");
        self.set("HOME", "/tmp");
        self.0.working_folder = "/tmp".into();
        let input_at = Path::new("/tmp/input").with_extension(input.extension().unwrap_or_default());
        let input = self.add_file(input, input_at)?;
        let mut keep_name =
            |file: &Path| self.add_file(file, Path::new(CAPABILITY).join(file.file_name().unwrap_or_default()));
        let (binary, model) = (keep_name(binary)?, model.map(keep_name).transpose()?.unwrap_or_default());
        let args = args.iter().map(|arg| arg.replace("{model}", &model).replace("{input}", &input));
        self.0.command = [binary].into_iter().chain(args).map(OsString::from).collect();
        Ok(())
    }

    /// Shows one file of the host, read-only, and returns its path in the cage.
    fn add_file(&mut self, file: &Path, at: PathBuf) -> Result<String> {
        if !fs::metadata(file).at("read", file)?.is_file() {
            return Err(Error::new("not-a-file", format!("{} is not a plain file", file.display()), "name a file"));
        }
        let (source, at) = (fs::canonicalize(file).at("read", file)?, at.to_string_lossy().into_owned());
        self.add(&at, What::Host { source, is_folder: false, access: Access::Read });
        Ok(at)
    }

    fn add_environment(&mut self, job: &Job) {
        let lent = job.view.admitted.toolchains.iter().map(|toolchain| job::programs_of(toolchain).into_os_string());
        let search_path: Vec<OsString> =
            [COMMANDS.into()].into_iter().chain(lent).chain([SEARCH_PATH.into()]).collect();
        self.set("PATH", search_path.join(OsStr::new(":")));
        self.set("LANG", "C.UTF-8");
        if self.0.network == aromba_cage::Network::Proxied {
            for name in ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"] {
                self.set(name, format!("http://127.0.0.1:{PROXY_PORT}"));
            }
        }
        for (name, value) in params::variables(job.params).chain(job.environment.iter().cloned()) {
            self.set(&name, value);
        }
    }
}
