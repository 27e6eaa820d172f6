//! Each wall alone, and all of them at each Landlock ABI.

use std::fs;
use std::os::unix::fs::MetadataExt;

use aromba_tests::require;

use super::{Rig, abis, for_each_identity};
use crate::{Layers, landlock};

const READ_BOTH: &str = "cat read/file other/file";

#[test]
fn with_neither_wall_an_undeclared_file_is_read() {
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        assert_eq!(rig.sh(Layers { mounts: false, landlock: 0, ..rig.layers() }, READ_BOTH), "content\ncontent\n");
    });
}

#[test]
fn the_mounts_alone_stop_an_undeclared_read() {
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        let output = rig.sh(Layers { landlock: 0, seccomp: false, ..rig.layers() }, READ_BOTH);
        assert_eq!(output, "content\ncat: other/file: No such file or directory\n", "{identity:?}");
    });
}

#[test]
fn landlock_alone_stops_an_undeclared_read_and_write() {
    if landlock::abi() == 0 {
        require!("/a kernel with Landlock");
    }
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        for landlock in abis().filter(|&abi| abi > 0) {
            let layers = Layers { mounts: false, seccomp: false, landlock, ..rig.layers() };
            let output = rig.sh(layers, &format!("{READ_BOTH}; rm read/file"));
            let denied = "cat: other/file: Permission denied\nrm: cannot remove 'read/file': Permission denied\n";
            assert_eq!(output, format!("content\n{denied}"), "{identity:?} at ABI {landlock}");
        }
    });
}

#[test]
fn at_every_abi_what_is_declared_works_and_nothing_else_does() {
    require!("/usr/bin/perl");
    let script = r#"
        sub try { print "$_[0] ", $_[1] ? "works" : "fails", "\n" }
        try "read", open(F, "<", "read/file");
        try "create", mkdir("write/$ARGV[0]") && open(F, ">", "write/$ARGV[0]/new");
        try "rename", rename("write/$ARGV[0]/new", "write/moved");
        try "scratch", open(F, ">", "/scratch/new");
        try "stderr", open(F, ">", "/dev/stderr");
        try "undeclared", stat("other/file") ? 1 : 0;
        try "append", open(F, ">>", "read/file");
        try "truncate", truncate("read/file", 0);
        try "chmod", chmod(0600, "read/file");
        try "touch", utime(undef, undef, "read/file");
        try "link", link("read/file", "write/linked");
        try "root", mkdir("/new");
        try "device", chmod(0600, "/dev/null");
    "#;
    let expected = "read works\ncreate works\nrename works\nscratch works\nstderr works\nundeclared fails\n\
        append fails\ntruncate fails\nchmod fails\ntouch fails\nlink fails\nroot fails\ndevice fails\n";
    for_each_identity(|identity| {
        let rig = Rig::new(identity).writing();
        for abi in abis() {
            let layers = Layers::of(&rig.plan, abi);
            assert_eq!(layers.landlock, if abi == 1 { 0 } else { abi });
            let (_, output) = rig.attempt(layers, &["/usr/bin/perl", "-e", script, &abi.to_string()]).unwrap();
            assert_eq!(output, expected, "{identity:?} at ABI {abi}");
        }
        let untouched = fs::metadata(rig.path("read/file")).unwrap();
        assert_eq!((untouched.len(), untouched.mode() & 0o777), (8, 0o777));
    });
}

#[test]
fn a_program_that_only_reads_keeps_landlock_at_abi_1() {
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        for abi in abis() {
            let layers = Layers::of(&rig.plan, abi);
            assert_eq!(layers.landlock, abi);
            let script = "cd /scratch && mkdir a && echo kept >a/file && mv a/file . && cat file >/dev/stdout";
            assert_eq!(rig.sh(layers, script), "kept\n", "{identity:?} at ABI {abi}");
        }
    });
}
