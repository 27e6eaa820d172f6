//! The PIN. Only its Argon2 hash is stored, and wrong tries slow the next, in any process.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::Duration;

use argon2::password_hash::phc::PasswordHash;
use argon2::password_hash::{PasswordHasher, PasswordVerifier};
use argon2::{Argon2, Params};
use aromba_catalog::{Error, Result, limits};
use aromba_io::lock::{Lock, Sharing};
use aromba_io::{files, terminal};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::store::Store;
use crate::store::document::{self, Format};

const SHORTEST: usize = 4;
const FIRST_DELAY: Duration = Duration::from_millis(500);
const LONGEST_DELAY: Duration = Duration::from_secs(300);

/// Proof that the PIN was given. It is good for one thing, so it cannot be cloned.
pub struct Ticket(());

#[derive(Serialize, Deserialize)]
struct Stored {
    format: Format,
    hash: String,
}

#[derive(Serialize, Deserialize)]
struct WrongTries {
    format: Format,
    count: u32,
    last: Timestamp,
}

/// Argon2id with 9 MiB and four passes: as strong as the usual 19 MiB and two, and kinder to a small server.
fn hasher() -> Argon2<'static> {
    Params::new(9 * 1024, 4, 1, None).expect("the costs are in range").into()
}

fn hash_path(store: &Store) -> PathBuf {
    store.etc().join("pin.json")
}

fn tries_path(store: &Store) -> PathBuf {
    store.etc().join("pin-tries.json")
}

pub fn is_set(store: &Store) -> bool {
    hash_path(store).exists()
}

/// A PIN that is fit to be set.
pub struct NewPin(String);

impl NewPin {
    /// From the file, or else typed twice at the terminal.
    pub fn choose(pin_file: Option<&Path>) -> Result<Self> {
        let pin = obtain(pin_file, "Choose a PIN: ", "a new PIN")?;
        if pin.chars().count() < SHORTEST || pin.contains('\n') {
            let message = format!("a PIN is one line of at least {SHORTEST} characters");
            return Err(Error::new("pin-unfit", message, "choose another; letters are fine too"));
        }
        if pin_file.is_none() && terminal::ask_unseen("The same again: ")?.trim() != pin {
            return Err(Error::new("pin-differs", "the two PINs differ", "try again"));
        }
        Ok(Self(pin))
    }

    pub fn set(self, store: &Store) -> Result<Ticket> {
        let hash = hasher().hash_password(self.0.as_bytes()).map_err(|error| damaged(store, error))?.to_string();
        let _lock = Lock::wait(store.etc(), Sharing::Exclusive)?;
        document::write(&hash_path(store), &Stored { format: Format, hash })?;
        files::remove(&tries_path(store))?;
        Ok(Ticket(()))
    }
}

/// Takes the PIN from the file, or else from the terminal. `purpose` ends the sentence "PIN to …".
pub fn check(store: &Store, pin_file: Option<&Path>, purpose: &str) -> Result<Ticket> {
    let stored: Stored = document::read(&hash_path(store))?.ok_or_else(|| {
        let message = format!("it takes the PIN to {purpose}, and none is set");
        Error::new("pin-not-set", message, "run `aromba-verify pin set`").needs_consent()
    })?;
    let hash = PasswordHash::new(&stored.hash).map_err(|error| damaged(store, error))?;
    let pin = obtain(pin_file, &format!("PIN to {purpose}: "), &format!("the PIN to {purpose}"))?;

    let _one_try_at_a_time = Lock::wait(store.etc(), Sharing::Exclusive)?;
    let earlier: Option<WrongTries> = document::read(&tries_path(store))?;
    earlier.iter().for_each(sit_out);
    // Counted as wrong before it is judged, so that killing the process gains no free try.
    let count = earlier.map_or(1, |earlier| earlier.count.saturating_add(1));
    document::write(&tries_path(store), &WrongTries { format: Format, count, last: Timestamp::now() })?;
    if hasher().verify_password(pin.as_bytes(), &hash).is_err() {
        return Err(Error::new(
            "wrong-pin",
            "the PIN is wrong",
            "try again; `aromba-verify pin set` chooses a new one",
        )
        .needs_consent());
    }
    files::remove(&tries_path(store))?;
    Ok(Ticket(()))
}

fn sit_out(tries: &WrongTries) {
    let delay = FIRST_DELAY.saturating_mul(2u32.saturating_pow(tries.count)).min(LONGEST_DELAY);
    let passed = Timestamp::now().duration_since(tries.last).try_into().unwrap_or_default();
    let left = delay.saturating_sub(passed);
    if !left.is_zero() {
        terminal::say(format_args!("Waiting {} s after a wrong PIN", left.as_secs_f64().ceil()));
        std::thread::sleep(left);
    }
}

/// A command has one --pin-file and may need the PIN several times, but a pipe can be read only once.
pub fn read_file(path: &Path) -> Result<String> {
    static PIN: OnceLock<Result<String>> = OnceLock::new();
    PIN.get_or_init(|| Ok(files::read_text(path, limits::SECRET)?.trim().into())).clone()
}

fn obtain(pin_file: Option<&Path>, prompt: &str, wanted: &str) -> Result<String> {
    match pin_file {
        Some(path) => read_file(path),
        None if terminal::is_attended() => match terminal::ask_unseen(prompt)?.trim() {
            "" => Err(super::declined()),
            pin => Ok(pin.into()),
        },
        None => {
            let message = format!("there is no terminal to ask for {wanted}");
            Err(Error::new("needs-pin", message, "give it with --pin-file FILE").needs_consent())
        }
    }
}

fn damaged(store: &Store, cause: impl std::fmt::Display) -> Error {
    Error::new("malformed", format!("{}: {cause}", hash_path(store).display()), "run `aromba-verify pin set`")
}
