#![no_main]

#[path = "../../verifier/src/bin/aromba-worker/http.rs"]
mod http;

// The input is what a chore sends to the host proxy, and also what a host answers.
libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let Ok(head) = http::read_head(&mut &*input) else { return };
    http::rewrite_response(&head);
    let Some(http::Wish { name, head: Some(sent), .. }) = http::parse_wish(&head) else { return };

    // What is sent on is one whole request, for the host that was judged.
    let mut headers = [httparse::EMPTY_HEADER; 300];
    let mut request = httparse::Request::new(&mut headers);
    assert_eq!(request.parse(&sent), Ok(httparse::Status::Complete(sent.len())));
    let hosts: Vec<_> = request.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("host")).collect();
    assert!(hosts.len() == 1 && hosts[0].value.starts_with(name.as_bytes()));
});
