#![no_main]

// The input is a tool's schema and, after a form feed, the arguments of a call.
libfuzzer_sys::fuzz_target!(|input: &str| {
    let (schema, arguments) = input.split_once('\x0c').unwrap_or((input, "{}"));
    let files = [("tools/peek.json", schema.as_bytes()), ("tools/peek.sh", b"#!/bin/sh\n")];
    let (Some(listing), Ok(arguments)) = (aromba_fuzz::judge(&files), serde_json::from_str(arguments)) else { return };
    for (name, value) in listing.tools[0].variables(&arguments).unwrap_or_default() {
        assert!(aromba_catalog::name::is_identifier(name.strip_prefix("T_").unwrap()) && !value.contains('\0'));
    }
});
