#![no_main]

use aromba_catalog::redact::redact;
use aromba_catalog::text;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let (token, secret) = ("ghp_0123456789abcdefghij", "§a skill's own§");
    let clean = redact(&format!("{input}\n{token} {input}{secret}"), &[secret]);
    assert!(input.contains(token) || !clean.contains(token), "{clean}");
    assert!(!clean.contains(secret), "{clean}");
    assert!(!text::one_line(&text::shown_address(input)).contains(text::is_steering));
});
