//! A catalog on a web host that is not at its best.

use std::time::Duration;
use std::{fs, thread};

use aromba_tests::{Answer, Draft, Pace, WebHost, binary, run};

use crate::{catalog, hosted, offered, worker};

fn paths(host: &WebHost) -> Vec<String> {
    host.take_requests().into_iter().map(|request| request.path).collect()
}

#[test]
fn a_catalog_installs_from_below_a_sub_path() {
    let world = catalog();
    let host = WebHost::serve(world.root());
    world.init(&format!("{}/catalog", host.url())).ok();
    world.install("alpha");
    assert!(paths(&host).iter().all(|path| path.starts_with("/catalog/") && !path.contains("//")));
}

#[test]
fn an_index_that_kept_its_etag_is_not_fetched_again() {
    let (world, host) = hosted();
    assert_eq!(world.verify(&["refresh", "--json"]).ok().json()["changed"], false);
    assert_eq!(paths(&host), ["/root/2.json", "/index.json"]);
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    world.verify(&["refresh"]).ok();
    assert_eq!(offered(&world, "alpha"), "1.0.1");
}

#[test]
fn a_damaged_copy_of_the_index_is_fetched_again_whatever_its_etag() {
    let (world, _host) = hosted();
    let stored = world.path("prefix/var/lib/aromba/catalog");
    fs::write(&stored, fs::read_to_string(&stored).unwrap().replace("The alpha", "The other")).unwrap();
    world.refuses(&["show", "alpha"], "bad-signature").says("refresh");
    world.install("alpha");
}

#[test]
fn a_host_that_answers_everything_with_a_page_is_named_for_it() {
    let (world, host) = hosted();
    for page in ["<!doctype html>".into(), "\u{feff}\n<html>".into(), "<p>Sign in</p>".repeat(10_000)] {
        host.script(move |_, _| Answer::new(200, page.clone()).header("Content-Type", "text/html; charset=utf-8"));
        world.refuses(&["refresh"], "html-page").says("HTML page");
    }
    host.on("/pkg/", |_, _| Answer::new(200, "<p>Sign in</p>".repeat(100)).header("Content-Type", "text/html"));
    world.refuses(&["install", "alpha", "--yes"], "html-page");
    host.behave();
    world.install("alpha");
}

#[test]
fn forbidden_means_no_newer_root_and_a_server_error_does_not() {
    let (world, host) = hosted();
    host.on("root/2.json", |_, _| Answer::new(403, "<Error>AccessDenied</Error>"));
    world.verify(&["refresh"]).ok();
    host.on("root/2.json", |_, _| Answer::new(500, ""));
    world.refuses(&["refresh"], "http-status").says("500");
}

#[test]
fn passing_trouble_is_tried_again_and_lasting_trouble_is_not() {
    let (world, host) = hosted();
    host.on("/pkg/", |before, usual| match before {
        0 => Answer::new(503, ""),
        1 => Answer::new(429, "").header("Retry-After", "0"),
        2 => usual.pace(Pace::DropAfter(0)),
        _ => usual,
    });
    world.install("alpha");
    for (status, wait) in [(400, "0"), (429, "3600")] {
        host.take_requests();
        host.script(move |_, _| Answer::new(status, "").header("Retry-After", wait));
        world.refuses(&["refresh"], "http-status").says(&status.to_string());
        assert_eq!(paths(&host).len(), 1);
    }
}

#[test]
fn an_index_that_changes_between_two_tries_is_not_pieced_together() {
    let (world, host) = hosted();
    let older = fs::read(world.path("catalog/index.json")).unwrap();
    world.release(&[Draft::simple("alpha").version("1.0.1")]);
    host.on("index.json", move |before, usual| match before {
        0 => Answer::new(200, older.clone()).pace(Pace::DropAfter(older.len() - 9)),
        _ => usual,
    });
    world.verify(&["refresh"]).ok();
    assert_eq!(offered(&world, "alpha"), "1.0.1");
}

#[test]
fn redirects_are_followed_but_not_for_ever() {
    let (world, host) = hosted();
    let mirror = WebHost::serve(world.path("catalog"));
    let elsewhere = mirror.url();
    host.script(move |request, _| Answer::redirect(&format!("{elsewhere}{}", request.path)));
    world.install("alpha");
    assert!(paths(&mirror).iter().any(|path| path.starts_with("/pkg/alpha")));

    host.script(|request, _| Answer::redirect(&request.path));
    world.refuses(&["refresh"], "too-many-redirects");
    let file = format!("file://{}", world.path("catalog/index.json").display());
    host.script(move |_, _| Answer::redirect(&file));
    world.refuses(&["refresh"], "insecure-redirect");
}

#[test]
fn a_password_goes_to_its_own_host_alone_and_into_no_message() {
    let world = catalog();
    let (host, mirror) = (WebHost::serve(world.path("catalog")), WebHost::serve(world.path("catalog")));
    let elsewhere = mirror.url();
    host.script(move |request, _| match request.header("authorization") {
        Some("Basic YW5uOmh1bnRlcjI=") => Answer::redirect(&format!("{elsewhere}{}", request.path)),
        _ => Answer::new(401, ""),
    });
    world.init(&format!("http://ann:hunter2@{}/", host.address())).ok().never_says("hunter2");
    assert!(mirror.take_requests().iter().all(|request| request.header("authorization").is_none()));
    world.verify(&["config"]).ok().says(&host.address()).never_says("hunter2");

    let troubles: [fn() -> Answer; 4] = [
        || Answer::new(401, ""),
        || Answer::redirect("/again"),
        || Answer::new(200, "").pace(Pace::Endless),
        || Answer::new(200, "cut").pace(Pace::DropAfter(0)),
    ];
    for trouble in troubles {
        host.script(move |_, _| trouble());
        world.verify(&["refresh"]).exits(1).says(&host.address()).never_says("hunter2");
    }
    for mistyped in ["http://ann:hunter2/x@", "htp://ann:hunter2@"] {
        world.init(&format!("{mistyped}{}", host.address())).exits(1).never_says("hunter2");
    }
}

#[test]
fn the_proxy_variables_are_followed() {
    let (world, host) = hosted();
    let proxy = WebHost::serve(world.path("catalog"));
    let refresh = |variables: &[(&str, &str)]| {
        run(world.command(binary("aromba-verify")).arg("refresh").envs(variables.iter().copied())).ok();
    };
    refresh(&[("http_proxy", &format!("http://ann:hunter2@{}", proxy.address()))]);
    let asked = proxy.take_requests();
    assert_eq!(asked[0].target, format!("{}/root/2.json", host.url()));
    assert_eq!(asked[0].header("proxy-authorization"), Some("Basic YW5uOmh1bnRlcjI="));
    assert!(paths(&host).is_empty());

    refresh(&[("HTTP_PROXY", &proxy.url()), ("NO_PROXY", "127.0.0.1")]);
    assert!(paths(&proxy).is_empty() && !paths(&host).is_empty());
}

/// All wait out the same deadline, so they share a test.
#[test]
fn a_host_that_drips_and_a_worker_that_hangs_each_meet_a_deadline() {
    let (world, host) = hosted();
    host.script(|_, _| Answer::new(200, [b' '; 60_000]).pace(Pace::Drip(100, Duration::from_secs(1))));
    thread::scope(|scope| {
        scope.spawn(|| worker::refresh_with_worker("exec sleep 600").refused("too-slow"));
        if aromba_tests::has(&["perl".as_ref()]) {
            // An urgent byte makes a socket seem ready, and is not there to be read.
            let urgent = "exec perl -MSocket -e 'send STDOUT, 1, MSG_OOB; sleep 600'";
            scope.spawn(|| worker::refresh_with_worker(urgent).refused("too-slow"));
        }
        world.refuses(&["refresh"], "too-slow").says("20 s");
    });
}
