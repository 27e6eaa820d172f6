//! Minisign keys and signatures, each bound to a role by its trusted comment.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use semver::Version;

use crate::{Digest, Error, Result, text};

/// A minisign public key: two bytes of algorithm, eight of id, and the key itself.
#[derive(Clone, Debug)]
pub struct PublicKey([u8; 42]);

impl PublicKey {
    /// The id as `minisign` prints it.
    pub fn id(&self) -> String {
        hex::encode_upper(self.0[2..10].iter().rev().copied().collect::<Vec<u8>>())
    }
}

/// The id is not signed, so one key under two ids is still one key.
impl PartialEq for PublicKey {
    fn eq(&self, other: &Self) -> bool {
        self.0[10..] == other.0[10..]
    }
}

impl Eq for PublicKey {}

/// Reads the key's line alone, or a whole `.pub` file.
impl FromStr for PublicKey {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text::tidy(text);
        let line = text.trim().lines().next_back().unwrap_or_default().trim();
        let bytes = BASE64_STANDARD.decode(line).ok().filter(|bytes| bytes.starts_with(b"Ed"));
        bytes
            .and_then(|bytes| bytes.try_into().ok())
            .map(Self)
            .ok_or_else(|| "not a minisign Ed25519 public key".into())
    }
}

impl fmt::Display for PublicKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&BASE64_STANDARD.encode(self.0))
    }
}

crate::stored_as_text!(PublicKey);

/// What a signature is for. Its text is the trusted comment.
#[derive(Clone, Copy)]
pub enum Role<'a> {
    Root(u64),
    Index { catalog: Digest, serial: u64 },
    Skill { catalog: Digest, name: &'a str, version: &'a Version },
}

impl fmt::Display for Role<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Root(number) => write!(f, "aromba root {number}"),
            Self::Index { catalog, serial } => write!(f, "aromba index {catalog} {serial}"),
            Self::Skill { catalog, name, version } => write!(f, "aromba skill {catalog} {name} {version}"),
        }
    }
}

/// A good signature whose role is still to be checked.
pub(super) struct Signed<'k> {
    pub signer: &'k PublicKey,
    comment: String,
}

impl Signed<'_> {
    pub fn require_role(&self, what: &str, role: Role) -> Result<()> {
        if self.comment == role.to_string() {
            return Ok(());
        }
        let message = format!("{what} was signed as `{}`, not as `{role}`", self.comment);
        Err(Error::new("wrong-role", message, TAMPERED))
    }
}

pub(super) const TAMPERED: &str = "try again later; if it stays so, the catalog's host is not to be trusted";

pub(super) fn verify<'k>(what: &str, bytes: &[u8], signature: &[u8], keys: &'k [PublicKey]) -> Result<Signed<'k>> {
    let signature = minisign_verify::Signature::decode(&String::from_utf8_lossy(signature))
        .map_err(|_| Error::new("signature-malformed", format!("the signature of {what} is malformed"), TAMPERED))?;
    let mut refusal = None;
    for signer in keys {
        let key = minisign_verify::PublicKey::from_base64(&signer.to_string());
        match key.and_then(|key| key.verify(bytes, &signature, false)) {
            Ok(()) => return Ok(Signed { signer, comment: signature.trusted_comment().into() }),
            Err(minisign_verify::Error::UnexpectedKeyId) => {}
            Err(_) => {
                refusal = Some(Error::new("bad-signature", format!("{what} does not match its signature"), TAMPERED))
            }
        }
    }
    Err(refusal.unwrap_or_else(|| {
        let trusted = text::list(keys.iter().map(PublicKey::id));
        Error::new("wrong-key", format!("{what} is signed by another key than the trusted {trusted}"), TAMPERED)
    }))
}
