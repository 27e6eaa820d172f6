//! The seccomp filter and the identities, seen from inside.

use aromba_tests::require;
use libc::{AF_INET, AF_NETLINK, AF_UNIX, AF_VSOCK, ENOSYS, EPERM, SOCK_DGRAM, SOCK_SEQPACKET, SOCK_STREAM, c_long};

use super::{Rig, for_each_identity};
use crate::{Identity, Layers};

/// Makes each call with these arguments in Perl, and returns its errno, or 0.
fn errnos(rig: &Rig, layers: Layers, calls: &[(c_long, String)]) -> Vec<i32> {
    let call =
        |(number, arguments): &(c_long, String)| format!("print syscall({number}, {arguments}) < 0 ? $! + 0 : 0, ' ';");
    let script = format!("$buffer = 'x' x 64; $path = '/scratch/f'; {}", calls.iter().map(call).collect::<String>());
    let (_, output) = rig.attempt(layers, &["/usr/bin/perl", "-e", &script]).unwrap();
    output.split_whitespace().map(|errno| errno.parse().expect(&output)).collect()
}

#[test]
fn the_filter_refuses_what_would_reach_past_the_other_walls() {
    require!("/usr/bin/perl");
    // Each is harmless, or has arguments that the kernel rejects with another error.
    let table = [
        (libc::SYS_unshare, "0".into(), EPERM),
        (libc::SYS_clone, format!("{}, 0, 0, 0, 0", libc::CLONE_NEWUSER | libc::CLONE_FS), EPERM),
        (libc::SYS_clone3, "0, 0".into(), ENOSYS),
        (libc::SYS_setns, "-1, 0".into(), EPERM),
        (libc::SYS_mount, "0, 0, 0, 0, 0".into(), EPERM),
        (libc::SYS_open_tree, "-1, 0, 0".into(), EPERM),
        (libc::SYS_ptrace, "2, 99999, 0, 0".into(), EPERM),
        (libc::SYS_process_vm_readv, "99999, 0, 0, 0, 0, 0".into(), EPERM),
        (libc::SYS_ioctl, format!("-1, {}, 0", libc::TIOCSTI), EPERM),
        (libc::SYS_ioctl, format!("-1, {}, 0", libc::TIOCSTI | 1 << 32), EPERM),
        (libc::SYS_socket, format!("{AF_UNIX}, {SOCK_STREAM}, 0"), EPERM),
        (libc::SYS_socket, format!("{AF_NETLINK}, {SOCK_DGRAM}, {}", libc::NETLINK_USERSOCK), EPERM),
        (libc::SYS_socketpair, format!("{AF_UNIX}, {SOCK_DGRAM}, 0, $buffer"), EPERM),
    ];
    // Whether a kernel has these at all, or refuses them by itself, varies.
    let optional = [
        (libc::SYS_open_by_handle_at, "-1, 0, 0".into(), EPERM),
        (libc::SYS_io_uring_setup, "0, 0".into(), ENOSYS),
        (libc::SYS_bpf, "-1, 0, 0".into(), EPERM),
        (libc::SYS_keyctl, "-1, 0, 0, 0, 0".into(), EPERM),
        (libc::SYS_socket, format!("{AF_VSOCK}, -1, 0"), EPERM),
        (libc::SYS_getpid | 0x4000_0000, "0".into(), ENOSYS),
    ];
    let (calls, refusals): (Vec<_>, Vec<_>) =
        table.iter().chain(&optional).cloned().map(|(call, arguments, errno)| ((call, arguments), errno)).unzip();
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        assert_eq!(errnos(&rig, rig.layers(), &calls), refusals, "{identity:?}");
        let unfiltered = errnos(&rig, Layers { seccomp: false, ..rig.layers() }, &calls[..table.len()]);
        for ((call, errno), refusal) in calls.iter().zip(unfiltered).zip(&refusals) {
            assert_ne!(errno, *refusal, "{call:?} fails the same way without the filter, as {identity:?}");
        }
    });
}

#[test]
fn the_filter_keeps_connected_pairs_and_internet_sockets() {
    require!("/usr/bin/perl");
    let calls = [
        (libc::SYS_socketpair, format!("{AF_UNIX}, {}, 0, $buffer", SOCK_STREAM | libc::SOCK_CLOEXEC)),
        (libc::SYS_sendto, "unpack('i', $buffer), $path, 1, 0, 0, 0".into()),
        (libc::SYS_socketpair, format!("{AF_UNIX}, {SOCK_SEQPACKET}, 0, $buffer")),
        (libc::SYS_socket, format!("{AF_INET}, {SOCK_DGRAM}, 0")),
        (libc::SYS_socket, format!("{AF_NETLINK}, {SOCK_DGRAM}, {}", libc::NETLINK_ROUTE)),
    ];
    for_each_identity(|identity| {
        let rig = Rig::new(identity);
        assert_eq!(errnos(&rig, rig.layers(), &calls), [0; 5], "{identity:?}");
    });
}

#[test]
fn root_can_make_neither_a_setuid_file_nor_a_device() {
    require!("root", "/usr/bin/perl");
    let (here, create) = (libc::AT_FDCWD, libc::O_CREAT | libc::O_WRONLY);
    let calls = [
        (libc::SYS_openat, format!("{here}, $path, {create}, 04755")),
        (libc::SYS_mknodat, format!("{here}, $path, {} | 04755, 0", libc::S_IFREG)),
        (libc::SYS_openat2, format!("{here}, $path, $buffer, 24")),
        (libc::SYS_mknodat, format!("{here}, $path, {} | 0600, {}", libc::S_IFCHR, libc::makedev(1, 3))),
        (libc::SYS_openat, format!("{here}, $path, {create}, 0755")),
        (libc::SYS_fchmodat, format!("{here}, $path, 04755")),
        (libc::SYS_fchmodat, format!("{here}, $path, 02755")),
        (libc::SYS_fchmod, "1, 04755".into()),
        (libc::SYS_fchmodat, format!("{here}, $path, 01700")),
    ];
    let _turn = super::turn();
    for identity in [Identity::Root, Identity::Owner { uid: 0, gid: 0 }] {
        let rig = Rig::new(identity);
        let errnos = errnos(&rig, Layers { landlock: 0, ..rig.layers() }, &calls);
        assert_eq!(errnos, [EPERM, EPERM, ENOSYS, EPERM, 0, EPERM, EPERM, EPERM, 0], "{identity:?}");
    }
}

#[test]
fn each_identity_has_its_capabilities_and_no_others() {
    for_each_identity(|identity| {
        let capabilities = match identity {
            Identity::Reader => 0b100,
            Identity::Root => 0b1010,
            Identity::Owner { .. } | Identity::Caller => 0,
        };
        let (rig, (uid, gid)) = (Rig::new(identity), identity.ids());
        let status = rig.sh(
            rig.layers(),
            "cat /proc/self/status; echo nice $(nice) session $(cut -d' ' -f6 /proc/$$/stat) of $$ below $PPID",
        );
        for line in [
            format!("Uid:\t{uid}\t{uid}\t{uid}\t{uid}\n"),
            format!("Gid:\t{gid}\t{gid}\t{gid}\t{gid}\n"),
            format!("CapPrm:\t{capabilities:016x}\n"),
            format!("CapEff:\t{capabilities:016x}\n"),
            "SigBlk:\t0000000000000000\n".into(),
            "NoNewPrivs:\t1\n".into(),
            "\nnice 1".into(),
            " session 3 of 3 below 1\n".into(),
        ] {
            assert!(status.contains(&line), "{identity:?} lacks {line:?} in {status}");
        }
    });
}
