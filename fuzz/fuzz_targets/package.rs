#![no_main]

use std::io::{Read, Write};

use aromba_catalog::package::{Files, unpack};
use flate2::{Compression, write::GzEncoder};
use tar::Header;

// The input is the archive. Its checksums are mended, as no mutation would get past them.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let mut archive = input.to_vec();
    for block in archive.chunks_exact_mut(512).filter(|block| block[257] == b'u') {
        let mut header = Header::from_byte_slice(block).clone();
        header.set_cksum();
        block.copy_from_slice(header.as_bytes());
    }
    let mut gzip = GzEncoder::new(Vec::new(), Compression::none());
    gzip.write_all(&archive).unwrap();
    let Ok(files) = unpack(&gzip.finish().unwrap()) else { return };

    // What we accept, another reader must see the same way.
    let mut seen = Files::new();
    for entry in tar::Archive::new(&archive[..]).entries().unwrap() {
        let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
        entry.read_to_end(&mut bytes).unwrap();
        let path = entry.path().unwrap();
        assert!(path.components().all(|part| matches!(part, std::path::Component::Normal(_))));
        seen.insert(path.to_string_lossy().into(), bytes);
    }
    assert_eq!(seen, files);
});
