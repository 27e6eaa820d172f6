use aromba_tests::Answer;
use serde_json::json;

const PAGE: &str = r#"<!DOCTYPE html><html><head><title>Proxy</title><style>p > a { color: red }</style></head>
<body><nav><ul><li>Menu entry</li></ul></nav><main class="[&>p]:wide">
<h2>proxy_pass</h2><!-- a <b>comment</b> --><script>if (a<b) document.write("<p>scripted</p>")</script>
<p>Use   <code>&lt;url&gt;</code> &amp;amp;
more.</p><pre>location / {
    proxy_pass $up;
}</pre><ul><li>One</li><li>Two<svg viewBox="0 0 1 1"><title>icon</title></svg></li></ul></main><footer>Legal</footer></body></html>"#;

#[test]
fn a_page_comes_back_as_text_in_parts_and_only_from_the_named_hosts() {
    let server = server!("docs");
    let host = server.stand_in(&["nginx.org", "blog.example"]);
    let long = format!("<p>{}</p><p>The end.</p>", "déjà vu ".repeat(2000));
    host.script(move |request, usual| {
        let html = |page: &str| Answer::new(200, page).header("Content-Type", "text/html; charset=utf-8");
        match request.path.trim_start_matches('/') {
            "proxy" => html(PAGE),
            "long" => html(&long),
            "moved" => Answer::redirect("/proxy"),
            "away" => Answer::redirect("https://blog.example/proxy"),
            "logo" => Answer::new(200, [0x89, 0, 1]).header("Content-Type", "image/png"),
            _ => usual,
        }
    });
    let read = |url: &str, part: u32| server.tool("docs/read_docs", json!({"url": url, "part": part}));

    let text = "## proxy_pass\n\nUse <url> &amp; more.\n\nlocation / {\n    proxy_pass $up;\n}\n\n- One\n- Two";
    assert_eq!(read("https://nginx.org/proxy", 1).ok().stdout.trim(), text);
    assert_eq!(read("https://nginx.org/moved", 1).ok().stdout.trim(), text);

    let first =
        read("https://nginx.org/long", 1).ok().says("[Part 1 of 2]").never_says("The end").never_says("\u{fffd}");
    assert!((11_000..=12_000).contains(&first.stdout.len()));
    read("https://nginx.org/long", 2).ok().says("The end.");
    read("https://nginx.org/long", 3).exits(1).says("no part 3");
    read("https://nginx.org/nothing", 1).exits(1).says("status 404");
    read("https://nginx.org/logo", 1).exits(1).says("image/png");

    host.take_requests();
    for url in ["https://blog.example/proxy", "https://nginx.org/away"] {
        read(url, 1).exits(1).says("the documentation hosts that this tool may reach");
    }
    read("file:///etc/passwd", 1).exits(1).says("must match");
    assert!(host.take_requests().iter().all(|request| request.header("host") == Some("nginx.org")));
}
