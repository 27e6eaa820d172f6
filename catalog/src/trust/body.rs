//! A file's bytes, with the hash that its signature covers.

use std::ops::Deref;

use blake2::{Blake2b512, Digest};

/// What is appended is hashed at once, while more is on its way.
#[derive(Clone, Default)]
pub struct Body {
    bytes: Vec<u8>,
    hasher: Box<Blake2b512>,
    hashed: usize,
}

impl Body {
    /// The first of the memory is written at once, so that the kernel provides it while bytes are still awaited.
    pub fn with_room(bytes: usize) -> Self {
        let mut room = Vec::with_capacity(bytes);
        room.resize(bytes.min(2 << 20), 1);
        room.clear();
        room.into()
    }

    pub fn append(&mut self, bytes: &[u8]) {
        self.bytes.extend_from_slice(bytes);
        self.hasher.update(&self.bytes[self.hashed..]);
        self.hashed = self.bytes.len();
    }

    pub(super) fn blake2b(&self) -> [u8; 64] {
        self.hasher.clone().chain_update(&self.bytes[self.hashed..]).finalize().into()
    }
}

impl Deref for Body {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes
    }
}

impl From<Vec<u8>> for Body {
    fn from(bytes: Vec<u8>) -> Self {
        Self { bytes, ..Self::default() }
    }
}

impl From<Body> for Vec<u8> {
    fn from(body: Body) -> Self {
        body.bytes
    }
}
