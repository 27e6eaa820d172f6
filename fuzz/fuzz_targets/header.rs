#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Some(listing) = aromba_fuzz::judge(&[("chores/work.sh", input)]) else { return };
    for path in listing.grant(&listing.chores[0]).paths_write {
        assert!(path.as_ref().starts_with("/srv") || path.as_ref().starts_with("/var/log"), "{path}");
    }
});
