//! The system call filter.
//!
//! The kernel compiles the filter and tries it on every call number at each start, so it is a short search tree whose
//! leaves share their verdicts.

use libc::{
    BPF_ABS, BPF_ALU, BPF_AND, BPF_JEQ, BPF_JGE, BPF_JMP, BPF_JSET, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter,
};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

const SYS_STATMOUNT: c_long = 457;
const SYS_LISTMOUNT: c_long = 458;
const SYS_FCHMODAT2: c_long = 452;
const SYS_OPEN_TREE_ATTR: c_long = 467;
/// Calls from here on, x32's among them, are newer than this filter and seem not to exist.
const FIRST_UNKNOWN: u32 = 470;

const FORBIDDEN: &[c_long] = &[
    libc::SYS_mount,
    libc::SYS_umount2,
    libc::SYS_pivot_root,
    libc::SYS_chroot,
    libc::SYS_open_tree,
    libc::SYS_move_mount,
    libc::SYS_fsopen,
    libc::SYS_fspick,
    libc::SYS_mount_setattr,
    SYS_OPEN_TREE_ATTR,
    libc::SYS_unshare,
    libc::SYS_setns,
    libc::SYS_open_by_handle_at,
    libc::SYS_fanotify_init,
    libc::SYS_bpf,
    libc::SYS_perf_event_open,
    libc::SYS_userfaultfd,
    libc::SYS_syslog,
    libc::SYS_ptrace,
    libc::SYS_process_vm_readv,
    libc::SYS_process_vm_writev,
    libc::SYS_pidfd_getfd,
    libc::SYS_add_key,
    libc::SYS_request_key,
    libc::SYS_keyctl,
];

/// Programs fall back from these to older calls, whose arguments a filter can read.
const ABSENT: &[c_long] = &[libc::SYS_clone3, libc::SYS_io_uring_setup, SYS_STATMOUNT, SYS_LISTMOUNT];

const NEW_NAMESPACES: i32 = libc::CLONE_NEWNS
    | libc::CLONE_NEWUSER
    | libc::CLONE_NEWPID
    | libc::CLONE_NEWNET
    | libc::CLONE_NEWIPC
    | libc::CLONE_NEWUTS
    | libc::CLONE_NEWCGROUP;

/// The filter. With `forbid_setid`, no file can be given the setuid or setgid bit.
pub fn filter(forbid_setid: bool) -> Vec<sock_filter> {
    let mut code = Backwards::default();
    let allow = code.statement(BPF_RET, libc::SECCOMP_RET_ALLOW);
    let forbid = code.statement(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::EPERM as u32);
    let absent = code.statement(BPF_RET, libc::SECCOMP_RET_ERRNO | libc::ENOSYS as u32);

    let mut rules: Vec<_> = FORBIDDEN.iter().map(|&call| (call, forbid)).collect();
    rules.extend(ABSENT.iter().map(|&call| (call, absent)));
    rules.push((libc::SYS_clone, code.if_any_bit(0, NEW_NAMESPACES as u32, forbid, allow)));
    code.if_one_of(&[libc::TIOCSTI as i32, libc::TIOCLINUX as i32], forbid, allow);
    rules.push((libc::SYS_ioctl, code.load_argument(1)));
    rules.extend(socket_rules(&mut code, allow, forbid));
    if forbid_setid {
        rules.extend(setid_rules(&mut code, allow, forbid));
        rules.push((libc::SYS_openat2, absent));
    }
    rules.sort_unstable();

    let search = code.search(&rules, allow);
    code.jump(BPF_JGE, FIRST_UNKNOWN, absent, search);
    let native = code.load(std::mem::offset_of!(libc::seccomp_data, nr));
    code.jump(BPF_JEQ, ARCHITECTURE, native, absent);
    code.load(std::mem::offset_of!(libc::seccomp_data, arch));
    code.0.reverse();
    code.0
}

/// Internet sockets, the routing socket that name lookup reads, and connected pairs. A datagram pair could still send
/// to a path. Unix sockets are refused on every kernel, so that a program acts alike on all of them.
fn socket_rules(code: &mut Backwards, allow: Label, forbid: Label) -> [(c_long, Label); 2] {
    const TYPE_WITHOUT_FLAGS: u32 = 0xf;
    code.if_one_of(&[libc::NETLINK_ROUTE], allow, forbid);
    let netlink = code.load_argument(2);
    let other_family = code.if_one_of(&[libc::AF_NETLINK], netlink, forbid);
    code.if_one_of(&[libc::AF_INET, libc::AF_INET6], allow, other_family);
    let socket = code.load_argument(0);

    code.if_one_of(&[libc::SOCK_STREAM, libc::SOCK_SEQPACKET], allow, forbid);
    code.statement(BPF_ALU | BPF_AND, TYPE_WITHOUT_FLAGS);
    [(libc::SYS_socket, socket), (libc::SYS_socketpair, code.load_argument(1))]
}

fn setid_rules(code: &mut Backwards, allow: Label, forbid: Label) -> Vec<(c_long, Label)> {
    const CREATES: u32 = (libc::O_CREAT | (libc::O_TMPFILE & !libc::O_DIRECTORY)) as u32;
    let [second, third, fourth] =
        [1, 2, 3].map(|mode| code.if_any_bit(mode, libc::S_ISUID | libc::S_ISGID, forbid, allow));
    vec![
        (libc::SYS_fchmod, second),
        (libc::SYS_fchmodat, third),
        (SYS_FCHMODAT2, third),
        (libc::SYS_mknodat, third),
        (libc::SYS_openat, code.if_any_bit(2, CREATES, fourth, allow)),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_chmod, second),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_creat, second),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_mknod, second),
        #[cfg(target_arch = "x86_64")]
        (libc::SYS_open, code.if_any_bit(1, CREATES, third, allow)),
    ]
}

/// An instruction's distance from the end of the program.
type Label = usize;

/// A program written last instruction first, so that every jump's target is already known.
#[derive(Default)]
struct Backwards(Vec<sock_filter>);

impl Backwards {
    fn statement(&mut self, code: u32, k: u32) -> Label {
        self.0.push(sock_filter { code: code as u16, jt: 0, jf: 0, k });
        self.0.len()
    }

    fn jump(&mut self, test: u32, k: u32, yes: Label, no: Label) -> Label {
        let [jt, jf] =
            [yes, no].map(|to| u8::try_from(self.0.len() - to).expect("the filter is under 256 instructions"));
        self.0.push(sock_filter { code: (BPF_JMP | test) as u16, jt, jf, k });
        self.0.len()
    }

    fn load(&mut self, offset: usize) -> Label {
        self.statement(BPF_LD | BPF_W | BPF_ABS, offset as u32)
    }

    /// The low half, which is all that the kernel reads of the arguments judged here.
    fn load_argument(&mut self, index: usize) -> Label {
        self.load(std::mem::offset_of!(libc::seccomp_data, args) + 8 * index)
    }

    fn if_any_bit(&mut self, argument: usize, bits: u32, yes: Label, no: Label) -> Label {
        self.jump(BPF_JSET, bits, yes, no);
        self.load_argument(argument)
    }

    fn if_one_of(&mut self, values: &[i32], yes: Label, no: Label) -> Label {
        values.iter().fold(no, |next, &value| self.jump(BPF_JEQ, value as u32, yes, next))
    }

    fn search(&mut self, rules: &[(c_long, Label)], otherwise: Label) -> Label {
        if rules.len() <= 6 {
            return rules.iter().fold(otherwise, |next, &(call, rule)| self.jump(BPF_JEQ, call as u32, rule, next));
        }
        let (low, high) = rules.split_at(rules.len() / 2);
        let (above, below) = (self.search(high, otherwise), self.search(low, otherwise));
        self.jump(BPF_JGE, high[0].0 as u32, above, below)
    }
}
