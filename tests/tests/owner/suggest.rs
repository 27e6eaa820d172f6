//! `suggest`, by the evidence on this host.

use std::net::TcpListener;

use aromba_tests::{Draft, World, write};

use crate::{networked, publish};

fn when(draft: Draft, signs: &[&str]) -> Draft {
    draft.table("suggest", &format!("when = {signs:?}"))
}

fn suggested(world: &World) -> Vec<String> {
    let answer = world.verify(&["suggest", "--json"]).ok().json();
    answer["suggestions"].as_array().unwrap().iter().map(|one| one["name"].as_str().unwrap().into()).collect()
}

#[test]
fn at_most_three_are_suggested_with_their_evidence_the_best_supported_first() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = listener.local_addr().unwrap().port();
    let sign = format!("port:{port}");
    let world = World::published(&[
        when(Draft::simple("absent"), &["binary:no-such-program", "path:/no/such/*"]),
        when(Draft::simple("b-shell"), &["binary:sh"]),
        when(Draft::simple("c-shell"), &["binary:sh"]),
        when(Draft::simple("d-shell"), &["binary:sh"]),
        when(Draft::simple("a-unreviewed").community(), &["binary:sh"]),
        when(Draft::simple("a-unmet").key("needs", "['no-such-program']"), &["binary:sh"]),
        when(Draft::simple("listener"), &[&sign, "path:/et*"]),
    ]);
    assert_eq!(suggested(&world), ["listener", "b-shell", "c-shell"]);
    world.verify(&["suggest"]).ok().says(&format!("because something listens on port {port} and /etc exists"));
    world.install("listener");
    assert_eq!(suggested(&world), ["b-shell", "c-shell", "d-shell"]);
}

#[test]
fn a_bundle_is_suggested_once_its_whole_stack_is_found() {
    let world = World::published(&[Draft::simple("notes")]);
    let sign = format!("path:{}", world.path("project").display());
    let members = [
        when(Draft::simple("shell"), &["binary:sh"]),
        when(Draft::simple("app"), &[&sign]),
        when(networked("web"), &["binary:sh"]),
    ];
    publish(&world, &[&members[..], &[Draft::bundle("stack", &["shell", "app", "web", "notes"])]].concat());
    assert_eq!(suggested(&world), ["shell", "web"]);
    write(world.path("project"), "");
    assert_eq!(suggested(&world), ["stack", "web"]);
}
