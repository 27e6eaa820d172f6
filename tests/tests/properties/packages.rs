use std::io::Read;

use aromba_catalog::package::{Files, pack, unpack};
use flate2::read::GzDecoder;
use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::sample::Index;

fn files() -> impl Strategy<Value = Files> {
    // Sizes around a tar block, and paths long enough to need the header's prefix field.
    let content = prop_oneof![0..40usize, 510..515usize, 1023..1026usize].prop_flat_map(|size| vec(any::<u8>(), size));
    btree_map("([a-z é]{1,20}/){0,3}[a-z][a-z0-9.]{0,80}", content, 0..6)
}

proptest! {
    #![proptest_config(crate::cases(100))]

    #[test]
    fn a_package_unpacks_to_the_files_that_were_packed(files in files()) {
        prop_assert_eq!(unpack(&pack(&files).unwrap()).unwrap(), files);
    }

    #[test]
    fn another_tar_reader_sees_the_same_files(files in files()) {
        let packed = pack(&files).unwrap();
        let mut seen = Files::new();
        for entry in tar::Archive::new(GzDecoder::new(&packed[..])).entries().unwrap() {
            let (mut entry, mut bytes) = (entry.unwrap(), Vec::new());
            entry.read_to_end(&mut bytes).unwrap();
            seen.insert(entry.path().unwrap().to_str().unwrap().into(), bytes);
        }
        prop_assert_eq!(seen, files);
    }

    #[test]
    fn a_package_that_is_cut_off_is_refused(files in files(), cut: Index) {
        let packed = pack(&files).unwrap();
        prop_assert_eq!(unpack(&packed[..cut.index(packed.len())]).unwrap_err().code, "package-damaged");
    }

    #[test]
    fn a_package_with_bytes_after_its_end_is_refused(files in files(), more in vec(any::<u8>(), 1..30)) {
        let packed = [pack(&files).unwrap(), more].concat();
        prop_assert_eq!(unpack(&packed).unwrap_err().code, "package-trailing-data");
    }

    #[test]
    fn a_changed_byte_never_gives_other_files(files in files(), place: Index, change in 1..=255u8) {
        let mut packed = pack(&files).unwrap();
        *place.get_mut(&mut packed) ^= change;
        prop_assert!(unpack(&packed).ok().is_none_or(|unpacked| unpacked == files));
    }
}
