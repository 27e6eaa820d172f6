//! Signs what `aromba-publish` never would, as the thief of a test's own keys could.

use std::fs;
use std::io::Write;
use std::path::Path;

use aromba_catalog::{Digest, index};
use base64::prelude::{BASE64_STANDARD, Engine};
use blake2::{Blake2b512, Digest as _};
use ed25519_dalek::{Signer, SigningKey};
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use tar::{EntryType, Header};

use crate::{World, write};

/// A minisign key.
#[derive(Clone)]
pub struct Key {
    pub id: [u8; 8],
    secret: SigningKey,
}

impl Key {
    /// From a secret key's file that has no password.
    pub fn read(path: &Path) -> Self {
        let bytes = BASE64_STANDARD.decode(fs::read_to_string(path).unwrap().lines().nth(1).unwrap()).unwrap();
        Self { id: bytes[54..62].try_into().unwrap(), secret: SigningKey::try_from(&bytes[62..94]).unwrap() }
    }

    pub fn made_up(number: u8) -> Self {
        Self { id: [number; 8], secret: SigningKey::from_bytes(&[number; 32]) }
    }

    /// As a root document lists it.
    pub fn public(&self) -> String {
        BASE64_STANDARD.encode([b"Ed", &self.id[..], self.secret.verifying_key().as_bytes()].concat())
    }

    pub fn sign(&self, bytes: &[u8], comment: &str) -> String {
        let signature = self.secret.sign(&Blake2b512::digest(bytes)).to_bytes();
        let with_comment = self.secret.sign(&[&signature, comment.as_bytes()].concat()).to_bytes();
        let first = BASE64_STANDARD.encode([b"ED", &self.id[..], &signature].concat());
        let last = BASE64_STANDARD.encode(with_comment);
        format!("untrusted comment: forged\n{first}\ntrusted comment: {comment}\n{last}\n")
    }
}

/// The world's published index, to be edited and signed again.
pub struct Forger<'a> {
    world: &'a World,
    /// At first, the real release key.
    pub key: Key,
    /// At first, with the next serial.
    pub index: Value,
}

impl<'a> Forger<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut index = world.read_json("catalog/index.json");
        index["serial"] = json!(index["serial"].as_u64().unwrap() + 1);
        Self { world, key: Key::read(&world.path("secrets/release.key")), index }
    }

    pub fn entry(&mut self, name: &str) -> &mut Value {
        self.index["skills"].as_array_mut().unwrap().iter_mut().find(|entry| entry["name"] == name).unwrap()
    }

    /// Makes these bytes the skill's package, with a true size, digest and signature.
    pub fn package(&mut self, name: &str, bytes: &[u8]) -> &mut Self {
        let (sha256, version) = (Digest::of(bytes), self.entry(name)["version"].as_str().unwrap().parse().unwrap());
        let url = index::package_path(name, &version, sha256);
        write(self.world.path("catalog").join(&url), bytes);
        let signature = self.key.sign(bytes, &format!("aromba skill {} {name} {version}", self.world.fingerprint()));
        self.entry(name)["package"] =
            json!({ "url": url, "size": bytes.len(), "sha256": sha256, "signature": signature });
        self
    }

    pub fn publish(&self) {
        self.publish_as(&format!("aromba index {} {}", self.world.fingerprint(), self.index["serial"]));
    }

    /// With another trusted comment.
    pub fn publish_as(&self, comment: &str) {
        let (bytes, catalog) = (self.index.to_string().into_bytes(), self.world.path("catalog"));
        write(catalog.join(index::signature_path(Digest::of(&bytes))), self.key.sign(&bytes, comment));
        write(catalog.join(index::FILE), bytes);
    }

    /// Publishes root number `version`: the one before it, as `edit` changes it, signed by these keys.
    pub fn root(&self, version: u64, signers: &[&Key], edit: impl FnOnce(&mut Value)) {
        let folder = self.world.path("catalog/root");
        let before = format!("catalog/root/{}.json", version - 1);
        let mut root = self.world.read_json(&before);
        (root["version"], root["previous"]) = (json!(version), json!(Digest::of(self.world.read(&before).as_bytes())));
        edit(&mut root);
        let bytes = root.to_string().into_bytes();
        for key in signers {
            let name = format!("{version}.{:016X}.minisig", u64::from_le_bytes(key.id));
            write(folder.join(name), key.sign(&bytes, &format!("aromba root {version}")));
        }
        write(folder.join(format!("{version}.json")), bytes);
    }
}

/// A tar header with any path and type. The size need not be true.
pub fn tar_header(path: &str, kind: EntryType, size: u64) -> Header {
    let mut header = Header::new_ustar();
    header.as_old_mut().name[..path.len()].copy_from_slice(path.as_bytes());
    header.set_entry_type(kind);
    header.set_size(size);
    header.set_cksum();
    header
}

/// A gzip of a tar archive of these entries, in this order.
pub fn tarball<'e>(entries: impl IntoIterator<Item = (&'e str, EntryType, &'e [u8])>) -> Vec<u8> {
    let mut archive = tar::Builder::new(Vec::new());
    for (path, kind, bytes) in entries {
        archive.append(&tar_header(path, kind, bytes.len() as u64), bytes).unwrap();
    }
    gzip(&archive.into_inner().unwrap())
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}
