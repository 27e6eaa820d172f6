//! Builds the cage's file tree, and a Landlock rule for each part of it. Runs in pid 1.

use std::ffi::CStr;
use std::os::fd::{AsFd, BorrowedFd, OwnedFd};

use rustix::fs::{self, CWD, FileType, Gid, Mode, OFlags, ResolveFlags, Uid};
use rustix::io::{Errno, Result as Sys};
use rustix::mount::{
    self, FsMountFlags, FsOpenFlags, MountAttrFlags as Attr, MountPropagationFlags, MoveMountFlags, OpenTreeFlags,
    UnmountFlags,
};

use crate::Access;
use crate::error::{Failure, Step};
use crate::landlock::{self, Ruleset};
use crate::layout::{Kind, Node};
use crate::sys::restrict_mount;

/// Each with its minor number among the memory devices.
const DEVICES: [(&CStr, &CStr, u32); 5] = [
    (c"/dev/null", c"dev/null", 3),
    (c"/dev/zero", c"dev/zero", 5),
    (c"/dev/full", c"dev/full", 7),
    (c"/dev/random", c"dev/random", 8),
    (c"/dev/urandom", c"dev/urandom", 9),
];

const DESCRIPTOR_LINKS: [(&CStr, &CStr); 4] = [
    (c"dev/fd", c"/proc/self/fd"),
    (c"dev/stdin", c"/proc/self/fd/0"),
    (c"dev/stdout", c"/proc/self/fd/1"),
    (c"dev/stderr", c"/proc/self/fd/2"),
];

const FOLDER_MODE: Mode = Mode::from_raw_mode(0o755);
const INERT: Attr = Attr::MOUNT_ATTR_NOSUID.union(Attr::MOUNT_ATTR_NODEV);
const READ_ONLY: Attr = Attr::MOUNT_ATTR_RDONLY;

/// The root and its devices. It is built on top of the host's root, where the host's paths still lead to the host's files.
pub fn begin(ruleset: &Ruleset) -> Result<OwnedFd, Failure<'static>> {
    // The plan may be long in coming, and until then the host can still take its mounts away.
    part_from_host(MountPropagationFlags::DOWNSTREAM)?;
    let root = new_mount(c"tmpfs", [("mode", c"755")], Attr::MOUNT_ATTR_NOSUID).step("make the cage's root")?;
    attach(&root, CWD, c"/").step("mount the cage's root")?;
    ruleset.allow(&root, landlock::LIST).step("add a Landlock rule")?;
    add_devices(root.as_fd(), ruleset).step("make /dev")?;
    Ok(root)
}

fn part_from_host(how: MountPropagationFlags) -> Result<(), Failure<'static>> {
    mount::mount_change(c"/", how | MountPropagationFlags::REC).step("part the cage's mounts from the host's")
}

fn add_devices(root: BorrowedFd, ruleset: &Ruleset) -> Sys<()> {
    fs::mkdirat(root, c"dev", FOLDER_MODE)?;
    ruleset.allow(open_path(root, c"dev")?, landlock::LIST | landlock::OF_A_FILE)?;
    for (host, name, minor) in DEVICES {
        // A node costs less than a mount, but only the host's own root may make one.
        if fs::mknodat(root, name, FileType::CharacterDevice, 0o666.into(), fs::makedev(1, minor)).is_err() {
            make_mount_point(root, name, false)?;
            attach(&copy_tree(host, READ_ONLY)?, root, name)?;
        }
    }
    Ok(())
}

fn add_proc(root: BorrowedFd, ruleset: &Ruleset) -> Sys<()> {
    // The option hides pid 1, which shares the caller's memory.
    let proc = new_mount(c"proc", [("hidepid", c"ptraceable")], INERT | READ_ONLY | Attr::MOUNT_ATTR_NOEXEC)?;
    make_mount_point(root, c"proc", true)?;
    attach(&proc, root, c"proc")?;
    ruleset.allow(&proc, landlock::READ)?;
    DESCRIPTOR_LINKS.iter().try_for_each(|&(name, target)| fs::symlinkat(target, root, name))
}

pub struct Builder<'a> {
    pub ruleset: &'a Ruleset,
    pub owner: (Uid, Gid),
}

impl Builder<'_> {
    pub fn finish<'n>(&self, root: BorrowedFd, nodes: &'n [Node]) -> Result<(), Failure<'n>> {
        part_from_host(MountPropagationFlags::PRIVATE)?;
        // It needs no plan, but earlier it would hold up the launcher, which has the longer way to go.
        add_proc(root, self.ruleset).step("mount /proc")?;
        self.furnish(root, true, nodes)?;
        restrict_mount(root, READ_ONLY, false).step("make the cage's root read-only")
    }

    /// Places `nodes` in `holder`, which is either the cage's own memory or a folder of the host.
    fn furnish<'n>(&self, holder: BorrowedFd, is_ours: bool, nodes: &'n [Node]) -> Result<(), Failure<'n>> {
        for node in nodes {
            let Some((mount, is_folder)) = self.make(holder, node).step_on("prepare", &node.at)? else { continue };
            let attached = if is_ours {
                make_mount_point(holder, &node.name, is_folder).and_then(|()| attach(&mount, holder, &node.name))
            } else {
                open_path(holder, &node.name).and_then(|place| attach(&mount, place.as_fd(), c""))
            };
            attached.step_on("mount", &node.at)?;
            self.furnish(mount.as_fd(), matches!(node.kind, Kind::Memory { .. }), &node.inner)?;
            if let Kind::Memory { writable: false, .. } = node.kind {
                restrict_mount(mount.as_fd(), READ_ONLY, false).step_on("seal", &node.at)?;
            }
        }
        Ok(())
    }

    /// Makes a node. A mount is returned unattached, with whether it is a folder.
    fn make(&self, holder: BorrowedFd, node: &Node) -> Sys<Option<(OwnedFd, bool)>> {
        let name = node.name.as_c_str();
        match &node.kind {
            Kind::Host { source, is_folder, access } => {
                let (attributes, rights) = match access {
                    Access::Read => (INERT | READ_ONLY, landlock::READ),
                    Access::Write | Access::Private => (INERT, landlock::WRITE),
                };
                let tree = match copy_tree(source, attributes) {
                    // It has gone since the plan was made.
                    Err(Errno::NOENT) if *access == Access::Read => return Ok(None),
                    copied => copied?,
                };
                self.ruleset.allow(&tree, if *is_folder { rights } else { rights & landlock::OF_A_FILE })?;
                return Ok(Some((tree, *is_folder)));
            }
            Kind::Memory { options, writable } => {
                let memory = new_mount(c"tmpfs", options.iter().map(|(key, value)| (*key, value.as_c_str())), INERT)?;
                self.ruleset.allow(&memory, if *writable { landlock::WRITE } else { landlock::LIST })?;
                return Ok(Some((memory, true)));
            }
            // Not even root can open a device on a mount that forbids devices.
            Kind::Blocked => return Ok(Some((copy_tree(c"/dev/null", INERT | READ_ONLY)?, false))),
            Kind::File { bytes, mode } => self.write_file(holder, name, bytes, Mode::from_raw_mode(*mode))?,
            Kind::Folder => fs::mkdirat(holder, name, FOLDER_MODE)?,
            Kind::Link(target) => fs::symlinkat(target.as_c_str(), holder, name)?,
            Kind::Inbox => {
                fs::mknodat(holder, name, FileType::Fifo, 0o622.into(), 0)?;
                self.ruleset.allow(open_path(holder, name)?, landlock::SEND)?;
            }
        }
        Ok(None)
    }

    fn write_file(&self, holder: BorrowedFd, name: &CStr, mut bytes: &[u8], mode: Mode) -> Sys<()> {
        let file = fs::openat(holder, name, OFlags::WRONLY | OFlags::CREATE | OFlags::EXCL | OFlags::CLOEXEC, mode)?;
        while !bytes.is_empty() {
            bytes = bytes.get(rustix::io::write(&file, bytes)?..).ok_or(Errno::IO)?;
        }
        if !mode.contains(Mode::ROTH) {
            fs::fchown(&file, Some(self.owner.0), Some(self.owner.1))?;
        }
        self.ruleset.allow(&file, landlock::READ & landlock::OF_A_FILE)
    }
}

/// Makes `root` the root, and lets go of the host's tree.
pub fn enter(root: BorrowedFd) -> Result<(), Failure<'static>> {
    rustix::process::fchdir(root)
        .and_then(|()| rustix::process::pivot_root(c".", c"."))
        .step("enter the cage's root")?;
    mount::unmount(c".", UnmountFlags::DETACH).step("let go of the host's mounts")
}

/// Refuses links, so that the path opened is the path that the caller judged.
fn open_path(from: BorrowedFd, path: &CStr) -> Sys<OwnedFd> {
    fs::openat2(from, path, OFlags::PATH | OFlags::CLOEXEC, Mode::empty(), ResolveFlags::NO_SYMLINKS)
}

fn copy_tree(source: &CStr, attributes: Attr) -> Sys<OwnedFd> {
    let whole = OpenTreeFlags::OPEN_TREE_CLONE | OpenTreeFlags::AT_RECURSIVE;
    let flags = whole | OpenTreeFlags::AT_EMPTY_PATH | OpenTreeFlags::OPEN_TREE_CLOEXEC;
    let tree = mount::open_tree(open_path(CWD, source)?, c"", flags)?;
    restrict_mount(tree.as_fd(), attributes, true)?;
    Ok(tree)
}

fn new_mount<'a>(
    kind: &CStr,
    options: impl IntoIterator<Item = (&'a str, &'a CStr)>,
    attributes: Attr,
) -> Sys<OwnedFd> {
    let context = mount::fsopen(kind, FsOpenFlags::FSOPEN_CLOEXEC)?;
    options.into_iter().try_for_each(|(key, value)| mount::fsconfig_set_string(&context, key, value))?;
    mount::fsconfig_create(&context)?;
    mount::fsmount(&context, FsMountFlags::FSMOUNT_CLOEXEC, attributes)
}

fn make_mount_point(holder: BorrowedFd, name: &CStr, is_folder: bool) -> Sys<()> {
    if is_folder {
        fs::mkdirat(holder, name, FOLDER_MODE)
    } else {
        fs::mknodat(holder, name, FileType::RegularFile, Mode::empty(), 0)
    }
}

fn attach(mount: &OwnedFd, holder: BorrowedFd, name: &CStr) -> Sys<()> {
    let flags = MoveMountFlags::MOVE_MOUNT_F_EMPTY_PATH | MoveMountFlags::MOVE_MOUNT_T_EMPTY_PATH;
    mount::move_mount(mount, c"", holder, name, flags)
}
