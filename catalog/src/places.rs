//! Which places can be read, and who may write where. Judged on declared paths, and again on resolved ones at each run.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::path::{components, contains, name_matches};

pub const HOMES: &[&str] = &["/root", "/home/*"];

/// Hidden from every cage, even under a declared parent.
pub const FENCED: &[&str] = &[
    "/etc/aromba",
    "/etc/credstore*",
    "/etc/gshadow*",
    "/etc/krb5.keytab",
    "/etc/letsencrypt/accounts",
    "/etc/letsencrypt/archive/*/privkey*",
    "/etc/letsencrypt/keys",
    "/etc/letsencrypt/live/*/privkey*",
    "/etc/mysql/debian.cnf",
    "/etc/nginx/*.key",
    "/etc/nginx/*/*.key",
    "/etc/pki/tls/private",
    "/etc/security/opasswd",
    "/etc/shadow*",
    "/etc/ssh/ssh_host_*_key",
    "/etc/ssl/private",
    "/etc/sudoers*",
    "/etc/wireguard",
    "/opt/aromba",
    "/var/backups/gshadow*",
    "/var/backups/shadow*",
    "/var/lib/aromba",
    "/var/lib/caddy/.local/share/caddy/acme",
    "/var/lib/caddy/.local/share/caddy/certificates/*/*/*.key",
    "/var/lib/caddy/.local/share/caddy/pki/authorities/*/*.key",
    "/var/lib/systemd/credential.secret",
];

/// Hidden in every home, with no exception.
pub const HOME_FENCED: &[&str] = &[".ssh", ".config/aromba", ".config/aromba-publish", ".local/share/aromba"];

/// Hidden in every home, but for one file inside that a skill names exactly.
pub const HOME_CREDENTIAL_FOLDERS: &[&str] = &[
    ".aws",
    ".azure",
    ".config/gcloud",
    ".config/gh",
    ".config/rclone",
    ".docker",
    ".gnupg",
    ".kube",
    ".local/share/keyrings",
    ".minisign",
    ".password-store",
];

/// Hidden in every home, unless a skill names the file exactly.
pub const HOME_CREDENTIAL_FILES: &[&str] = &[
    ".bash_history",
    ".cargo/credentials",
    ".cargo/credentials.toml",
    ".claude/.credentials.json",
    ".config/git/credentials",
    ".git-credentials",
    ".my.cnf",
    ".mysql_history",
    ".netrc",
    ".npmrc",
    ".pgpass",
    ".psql_history",
    ".pypirc",
    ".rclone.conf",
    ".s3cfg",
    ".vault-token",
    ".zsh_history",
];

/// The kernel's own trees and the host's sockets; the cage brings its own.
const UNDECLARABLE: &[&str] = &["/proc", "/dev", "/run", "/var/run", "/var/lock"];

const SCRATCH: &[&str] = &["/tmp", "/var/tmp", "/var/log", "/var/cache", "/var/backups", "/var/lib/aromba-backups"];

const HOME_CACHES: &[&str] = &[
    ".cache/composer",
    ".cache/go-build",
    ".cache/node-gyp",
    ".cache/pip",
    ".cache/pnpm",
    ".cache/pypoetry",
    ".cache/uv",
    ".cache/yarn",
    ".cargo/git",
    ".cargo/registry",
    ".local/share/pnpm/store",
    ".npm",
    ".pnpm-store",
    ".yarn/berry/cache",
];

const PROJECTS: &[&str] = &["/srv", "/var/www", "/mnt", "/data", "/opt/*", "/root/*", "/home/*/*"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadPlace {
    Open,
    /// A credential file of a home, named exactly. It needs the PIN.
    Credential,
    Fenced,
    Undeclarable,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WritePlace {
    /// Temporary files, logs, caches and backups: any chore may write there.
    Scratch,
    /// Code and data: yellow and red chores only.
    Project,
    Forbidden,
}

pub fn read_place(path: impl AsRef<Path>) -> ReadPlace {
    let path = path.as_ref();
    if components(path).next().is_none() || UNDECLARABLE.iter().any(|place| may_lie_in(place, path)) {
        return ReadPlace::Undeclarable;
    }
    if within(FENCED, path) {
        return ReadPlace::Fenced;
    }
    let Some(inside) = inside_home(path) else { return ReadPlace::Open };
    let is_exact = !path.as_os_str().as_bytes().contains(&b'*');
    let is_one_of = |places: &[&str]| places.iter().any(|place| inside.strip_prefix("/") == Ok(Path::new(place)));
    if within(HOME_FENCED, &inside) || is_one_of(HOME_CREDENTIAL_FOLDERS) {
        ReadPlace::Fenced
    } else if within(HOME_CREDENTIAL_FOLDERS, &inside) || within(HOME_CREDENTIAL_FILES, &inside) {
        if is_exact { ReadPlace::Credential } else { ReadPlace::Fenced }
    } else {
        ReadPlace::Open
    }
}

pub fn write_place(path: impl AsRef<Path>) -> WritePlace {
    let path = path.as_ref();
    if read_place(path) != ReadPlace::Open || may_lie_in("/opt/aromba", path) {
        WritePlace::Forbidden
    } else if within(SCRATCH, path) || inside_home(path).is_some_and(|inside| within(HOME_CACHES, &inside)) {
        WritePlace::Scratch
    } else if within(PROJECTS, path) {
        WritePlace::Project
    } else {
        WritePlace::Forbidden
    }
}

fn within(places: &[&str], path: &Path) -> bool {
    places.iter().any(|place| contains(place, path))
}

/// Whether anything that `pattern` matches is `place` or lies below it.
fn may_lie_in(place: &str, pattern: &Path) -> bool {
    let mut parts = components(pattern);
    components(Path::new(place)).all(|name| parts.next().is_some_and(|part| name_matches(part, name)))
}

/// The rest of a path in a home, as if that home were `/`.
fn inside_home(path: &Path) -> Option<PathBuf> {
    let home = HOMES.iter().find(|home| contains(home, path))?;
    let rest = components(path).skip(components(Path::new(home)).count());
    Some(std::iter::once(&b"/"[..]).chain(rest).map(OsStr::from_bytes).collect())
}
