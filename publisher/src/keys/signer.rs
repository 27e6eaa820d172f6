//! A secret key in stock minisign's format, and the signatures that it makes.

use std::env;
use std::fmt::Display;
use std::path::Path;

use aromba_catalog::trust::{PublicKey, Role};
use aromba_catalog::{Error, Result, limits, text};
use aromba_io::{files, terminal};
use base64::prelude::{BASE64_STANDARD, Engine};
use blake2::{Blake2b512, Digest};
use ed25519_dalek::{Signer as _, SigningKey};
use minisign::{KeyAlgorithm, KeyPair, SecretKey};

const KEY_VARIABLE: &str = "AROMBA_RELEASE_KEY";
const PASSWORD_VARIABLE: &str = "AROMBA_KEY_PASSWORD";

pub struct Signer {
    key: SigningKey,
    id: Vec<u8>,
    public: PublicKey,
}

impl Signer {
    /// A new key, and the text of its file. `purpose` is for the comment and the prompt.
    pub fn generate(purpose: &str, with_password: bool) -> Result<(Self, String)> {
        let password = with_password.then(|| new_password(purpose)).transpose()?;
        let failed = |error: minisign::PError| Error::new("keygen-failed", error.to_string(), "run it again");
        let pair = match password.clone() {
            None => KeyPair::generate_unencrypted_keypair(KeyAlgorithm::Ed25519),
            password => KeyPair::generate_encrypted_keypair(KeyAlgorithm::Ed25519, password),
        };
        let comment = format!("aromba {purpose}, secret");
        let file = pair.and_then(|pair| pair.sk.to_box(Some(&comment))).map_err(failed)?.into_string();
        Ok((Self::parse(&file, purpose, || Ok(password.unwrap_or_default()))?, file))
    }

    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&files::read_text(path, limits::KEY)?, path.display(), || password_of(path.display()))
    }

    /// From the file, or else from the environment.
    pub fn for_release(path: Option<&Path>) -> Result<Self> {
        match (path, variable(KEY_VARIABLE)) {
            (Some(path), _) => Self::read(path),
            (None, Some(key)) => Self::parse(&text::tidy(&key), KEY_VARIABLE, || password_of(KEY_VARIABLE)),
            (None, None) => {
                let hint = format!("give --sign-with FILE, or put the file's text in {KEY_VARIABLE}");
                Err(Error::new("no-release-key", "there is no release key to sign with", hint).usage())
            }
        }
    }

    /// Reads a whole key file, or the key's line alone.
    fn parse(file: &str, name: impl Display, password: impl FnOnce() -> Result<String>) -> Result<Self> {
        let unusable = || {
            let hint = "give a `.key` file from `aromba-publish keygen` or `minisign -G`, not the `.pub`";
            Error::new("bad-key", format!("{name} is not a minisign Ed25519 secret key"), hint)
        };
        let line = file.trim().lines().next_back().unwrap_or_default().trim();
        let stored = BASE64_STANDARD.decode(line).ok().and_then(|bytes| SecretKey::from_bytes(&bytes).ok());
        let mut secret = stored.filter(|key| key.algorithm() == KeyAlgorithm::Ed25519).ok_or_else(unusable)?;
        if secret.is_encrypted() {
            secret = SecretKey::from_box(format!("\n{line}").into(), Some(password()?)).map_err(|_| {
                let hint = format!("type it again, or correct {PASSWORD_VARIABLE}");
                Error::new("wrong-password", format!("that is not the password of {name}"), hint)
            })?;
        }
        // The seed follows 54 bytes of algorithms and scrypt settings, and 8 of key id.
        let seed: [u8; 32] = secret.to_bytes()[62..94].try_into().map_err(|_| unusable())?;
        let (key, id) = (SigningKey::from_bytes(&seed), secret.keynum().to_vec());
        let public = BASE64_STANDARD.encode([b"Ed", &id[..], key.verifying_key().as_bytes()].concat());
        Ok(Self { public: public.parse().map_err(|_| unusable())?, key, id })
    }

    pub fn public(&self) -> &PublicKey {
        &self.public
    }

    /// The text of a `.minisig`. The same key, bytes and role always give the same text.
    pub fn sign(&self, bytes: &[u8], role: Role) -> String {
        let signature = self.key.sign(&Blake2b512::digest(bytes)).to_bytes();
        let comment = role.to_string();
        let of_comment = self.key.sign(&[&signature, comment.as_bytes()].concat()).to_bytes();
        format!(
            "untrusted comment: aromba\n{}\ntrusted comment: {comment}\n{}\n",
            BASE64_STANDARD.encode([b"ED", &self.id[..], &signature].concat()),
            BASE64_STANDARD.encode(of_comment)
        )
    }
}

/// CI gives a secret that was never set as an empty variable.
fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}

fn password_of(key: impl Display) -> Result<String> {
    match variable(PASSWORD_VARIABLE) {
        // A secret that was stored from a file brings its line end along, and minisign's passwords have none.
        Some(password) => Ok(password.trim_end_matches(['\r', '\n']).into()),
        None if terminal::is_attended() => terminal::ask_unseen(format_args!("Password of {key}: ")),
        None => {
            let hint = format!("run it on a terminal, or set {PASSWORD_VARIABLE}");
            Err(Error::new("password-needed", format!("{key} needs a password"), hint).needs_consent())
        }
    }
}

fn new_password(purpose: &str) -> Result<String> {
    let without = "for a key without one, give --no-password";
    let password = password_of(format_args!("the new {purpose}"))
        .map_err(|error| Error { hint: format!("{}; {without}", error.hint), ..error })?;
    if password.is_empty() {
        return Err(Error::new("password-empty", "the password is empty", without));
    }
    if password != password_of(format_args!("the new {purpose}, once more"))? {
        return Err(Error::new("passwords-differ", "the two passwords differ", "run it again"));
    }
    Ok(password)
}
