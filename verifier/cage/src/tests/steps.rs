//! Plans that cannot be carried out, and the two sides of a running cage.

use std::io::{Read, Write};
use std::os::unix::fs::symlink;

use aromba_tests::require;

use super::{Rig, for_each_identity};
use crate::{Access, Ending, Entry, Network, PROXY_PORT, What, start, trace};

#[test]
fn a_link_put_in_a_judged_path_stops_the_cage_before_its_program() {
    for_each_identity(|identity| {
        let mut rig = Rig::new(identity).writing();
        symlink(rig.path("other"), rig.path("swapped")).unwrap();
        rig.plan.entries.push(Entry::host(rig.path("swapped"), true, Access::Read));
        let error = rig.attempt(rig.layers(), &["/bin/sh", "-c", ">write/ran"]).unwrap_err();
        assert_eq!(error.step, format!("prepare {}", rig.path("swapped").display()));
        assert_eq!(error.cause.raw_os_error(), Some(libc::ELOOP));
        assert!(!rig.path("write/ran").exists());
    });
}

#[test]
fn nothing_is_made_through_a_link_of_the_plan() {
    for_each_identity(|identity| {
        let mut rig = Rig::new(identity);
        rig.plan.entries.push(Entry::new("/link", What::Link(rig.path("other"))));
        rig.plan.entries.push(Entry::new("/link/made", What::Folder));
        assert_eq!(rig.attempt(rig.layers(), &["/bin/true"]).unwrap_err().step, "place /link/made");
        assert!(!rig.path("other/made").exists());
    });
}

#[test]
fn a_program_that_cannot_be_executed_is_named() {
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        let error = rig.attempt(rig.layers(), &["/bin/absent"]).unwrap_err();
        assert_eq!(error.to_string(), "could not execute /bin/absent: No such file or directory (os error 2)");
    });
}

#[test]
fn the_status_or_signal_of_the_program_is_reported() {
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        let ending = |script| rig.attempt(rig.layers(), &["/bin/sh", "-c", script]).unwrap().0;
        assert_eq!(ending("exit 7"), Ending::Exited(7));
        assert_eq!(ending("kill -PIPE $$"), Ending::Signaled(libc::SIGPIPE));
        assert_eq!(ending("kill -KILL 1 2>/dev/null; exit 3"), Ending::Exited(3));
    });
}

#[test]
fn a_chain_of_links_into_another_tree_works_and_its_neighbours_stay_hidden() {
    for_each_identity(|identity| {
        let mut rig = Rig::new(identity);
        aromba_tests::write(rig.path("other/neighbour"), "");
        symlink("../hop/file", rig.path("write/resolv.conf")).unwrap();
        symlink(rig.path("other"), rig.path("hop")).unwrap();
        rig.plan.entries.extend(trace(&rig.path("write/resolv.conf")).unwrap().entries(Access::Read));
        assert_eq!(
            rig.sh(rig.layers(), "cat write/resolv.conf; ls other write"),
            "content\nother:\nfile\n\nwrite:\nresolv.conf\n"
        );
    });
}

#[test]
fn the_listener_is_what_a_proxied_program_reaches() {
    require!("/bin/bash");
    for_each_identity(|identity| {
        let mut plan = Rig::new(identity).plan;
        let script = format!("exec 3<>/dev/tcp/127.0.0.1/{PROXY_PORT}; echo -n out >&3; cat <&3");
        (plan.network, plan.command) = (Network::Proxied, ["/bin/bash", "-c", &script].map(Into::into).into());
        plan.working_folder = "/".into();
        let mut cage = start(&plan).unwrap();
        let (mut connection, mut heard) = (cage.listener.take().unwrap().accept().unwrap().0, [0; 3]);
        connection.read_exact(&mut heard).unwrap();
        connection.write_all(b"in").unwrap();
        connection.shutdown(std::net::Shutdown::Both).unwrap();
        let mut output = Vec::new();
        assert_eq!(cage.wait(|_, bytes| output.extend_from_slice(bytes)).unwrap(), Ending::Exited(0));
        assert_eq!((&heard, &output[..]), (b"out", &b"in"[..]));
    });
}
