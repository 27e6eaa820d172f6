//! Minisign keys and signatures, each bound to a role by its trusted comment.

use std::fmt;
use std::str::FromStr;

use base64::prelude::{BASE64_STANDARD, Engine};
use ed25519_dalek::{Signature, VerifyingKey};
use semver::Version;

use super::Body;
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

/// The four lines of a `.minisig`, but for the first, which nothing covers.
struct Minisig {
    /// `ED` signs a file's BLAKE2b-512. The older `Ed` is refused.
    algorithm: [u8; 2],
    key_id: [u8; 8],
    of_file: Signature,
    comment: String,
    of_comment: Signature,
}

impl Minisig {
    fn parse(text: &str) -> Option<Self> {
        let mut lines = text.lines().skip(1);
        let second = BASE64_STANDARD.decode(lines.next()?).ok()?;
        let (&algorithm, rest) =
            second.split_first_chunk().filter(|(algorithm, _)| [b"ED", b"Ed"].contains(algorithm))?;
        let (&key_id, of_file) = rest.split_first_chunk()?;
        let comment = lines.next()?.strip_prefix("trusted comment: ")?.into();
        let of_comment = Signature::from_slice(&BASE64_STANDARD.decode(lines.next()?).ok()?).ok()?;
        Some(Self { algorithm, key_id, of_file: Signature::from_slice(of_file).ok()?, comment, of_comment })
    }

    fn is_by(&self, key: &PublicKey, hash: &[u8; 64]) -> bool {
        let with_comment = [&self.of_file.to_bytes(), self.comment.as_bytes()].concat();
        let signed_both = |key: VerifyingKey| {
            key.verify_strict(hash, &self.of_file).and(key.verify_strict(&with_comment, &self.of_comment))
        };
        self.algorithm == *b"ED" && VerifyingKey::try_from(&key.0[10..]).and_then(signed_both).is_ok()
    }
}

pub(super) fn verify<'k>(what: &str, body: &Body, signature: &[u8], keys: &'k [PublicKey]) -> Result<Signed<'k>> {
    let signature = Minisig::parse(&String::from_utf8_lossy(signature))
        .ok_or_else(|| Error::new("signature-malformed", format!("the signature of {what} is malformed"), TAMPERED))?;
    let mut named = keys.iter().filter(|key| key.0[2..10] == signature.key_id).peekable();
    if named.peek().is_none() {
        let trusted = text::list(keys.iter().map(PublicKey::id));
        return Err(Error::new(
            "wrong-key",
            format!("{what} is signed by another key than the trusted {trusted}"),
            TAMPERED,
        ));
    }
    let hash = body.blake2b();
    match named.find(|key| signature.is_by(key, &hash)) {
        Some(signer) => Ok(Signed { signer, comment: signature.comment }),
        None => Err(Error::new("bad-signature", format!("{what} does not match its signature"), TAMPERED)),
    }
}
