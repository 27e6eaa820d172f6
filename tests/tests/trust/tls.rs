//! HTTPS, and whose certificates count.

use aromba_tests::{Answer, Authority, Ran, WebHost, World, binary, require, run, write};

use crate::catalog;

/// The authority's certificate is in `ca.pem`.
fn secure(authority: &Authority) -> (World, WebHost) {
    let world = catalog();
    write(world.path("ca.pem"), authority.pem());
    let host = WebHost::serve_tls(world.path("catalog"), authority);
    (world, host)
}

fn init(world: &World, host: &WebHost, variables: &[(&str, &str)], more: &[&str]) -> Ran {
    let mut command = world.command(binary("aromba-verify"));
    command.args(["init", &host.url(), "--trust", &world.fingerprint(), "--json"]).args(more);
    run(command.envs(variables.iter().copied()))
}

#[test]
fn a_private_ca_counts_once_it_is_named_or_in_the_systems_store() {
    let authority = Authority::default();
    let (world, host) = secure(&authority);
    init(&world, &host, &[], &[]).refused("tls").says("SSL_CERT_FILE");
    assert!(host.take_requests().is_empty() && world.server_state().is_empty());
    init(&world, &host, &[("SSL_CERT_FILE", "ca.pem")], &[]).ok();
    world.refuses(&["refresh"], "tls");

    write(world.path("saved.pem"), format!("\u{feff}{}", authority.pem().replace('\n', "\r\n")));
    world.verify(&["config", "ca_file", "saved.pem"]).ok();
    world.install("alpha");
}

#[test]
fn a_ca_file_that_only_its_owner_can_read_still_counts() {
    let (world, host) = secure(&Authority::default());
    run(world.command("chmod").args(["600", "ca.pem"])).ok();
    init(&world, &host, &[("SSL_CERT_FILE", "ca.pem")], &[]).ok();
    init(&world, &host, &[], &["--ca-file", "ca.pem"]).ok();
}

#[test]
fn a_ca_file_without_a_certificate_is_named_for_it() {
    let (world, host) = secure(&Authority::default());
    init(&world, &host, &[], &["--ca-file", "pin"]).refused("bad-ca-file");
}

#[test]
fn a_certificate_that_has_expired_or_is_for_another_name_is_refused() {
    let (mut expired, mut misnamed) = (Authority::default(), Authority::default());
    expired.leaf.not_after = rcgen::date_time_ymd(2020, 1, 1);
    misnamed.leaf.subject_alt_names.truncate(1);
    for (authority, cause) in [(expired, "expired"), (misnamed, "not valid for name")] {
        let (world, host) = secure(&authority);
        init(&world, &host, &[], &["--ca-file", "ca.pem"]).refused("tls").says(cause);
    }
}

#[test]
fn https_never_redirects_to_http() {
    let (world, host) = secure(&Authority::default());
    let plain = WebHost::serve(world.path("catalog"));
    let elsewhere = plain.url();
    host.script(move |request, _| Answer::redirect(&format!("{elsewhere}{}", request.path)));
    init(&world, &host, &[], &["--ca-file", "ca.pem"]).refused("insecure-redirect");
    assert!(plain.take_requests().is_empty());
}

#[test]
fn a_company_proxy_with_its_own_ca_works() {
    let (company, (world, host)) = (Authority::default(), secure(&Authority::default()));
    let proxy = WebHost::intercepting_proxy(world.path("catalog"), &company);
    write(world.path("company.pem"), company.pem());
    init(&world, &host, &[("https_proxy", &proxy.url())], &[]).refused("tls");
    init(&world, &host, &[("https_proxy", &proxy.url()), ("SSL_CERT_FILE", "company.pem")], &[]).ok();
    init(&world, &host, &[("HTTPS_PROXY", &proxy.url())], &["--ca-file", "company.pem"]).ok();
    assert_eq!(proxy.take_requests()[0].target, host.address());
    assert!(host.take_requests().is_empty());
}

#[test]
fn plain_http_reads_none_of_the_systems_certificates() {
    require!("strace");
    let (world, _host) = crate::hosted();
    let mut strace = world.command("strace");
    strace.env_remove("SSL_CERT_FILE").args(["-f", "-e", "trace=%file"]).arg(binary("aromba-verify")).arg("refresh");
    run(&mut strace).ok().says("aromba-worker").never_says("/ssl/");
}
