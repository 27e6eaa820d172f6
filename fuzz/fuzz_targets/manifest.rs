#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    aromba_fuzz::judge(&[("skill.toml", input)]);
});
