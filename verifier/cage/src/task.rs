//! Threads, and processes that share this one's memory.

use std::ffi::{c_int, c_void};
use std::mem::zeroed;
use std::ptr::null_mut;

use rustix::io::{Errno, Result};
use rustix::mm::{self, MapFlags, MprotectFlags, ProtFlags};
use rustix::process::Pid;
use rustix::thread::CpuSet;

use crate::sys::{checked, exit};

/// Memory for a process that shares this one's, above a page that stops it from overflowing.
pub struct Stack(*mut c_void);

// SAFETY: a stack is only an address until it is given to `spawn`.
unsafe impl Sync for Stack {}

impl Stack {
    const BYTES: usize = 512 << 10;
    /// The largest page of any architecture here.
    const GUARD: usize = 64 << 10;

    pub fn three() -> Result<[Self; 3]> {
        Ok([Self::new()?, Self::new()?, Self::new()?])
    }

    fn new() -> Result<Self> {
        // SAFETY: the mapping is new, and only its own upper part is opened.
        unsafe {
            let stack = Self(mm::mmap_anonymous(null_mut(), Self::BYTES, ProtFlags::empty(), MapFlags::PRIVATE)?);
            let usable = MprotectFlags::READ | MprotectFlags::WRITE;
            mm::mprotect(stack.0.byte_add(Self::GUARD), Self::BYTES - Self::GUARD, usable).map(|()| stack)
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: the caller of `spawn` has seen to it that no process uses it.
        let _ = unsafe { mm::munmap(self.0, Self::BYTES) };
    }
}

/// Runs `child` in a new process that shares this one's memory, which spares the copying of a fork.
///
/// # Safety
/// The child must not allocate or take a lock, since this process may die holding it. It uses this thread's control
/// block, so two that fail at once may read each other's `errno`. This thread, the stack and the closure must last until
/// the child has ended or executed a program.
pub unsafe fn spawn<F: Fn() + Sync>(child: &F, stack: &Stack, flags: c_int) -> Result<Option<Pid>> {
    extern "C" fn enter<F: Fn()>(child: *mut c_void) -> c_int {
        // SAFETY: this is the pointer given to clone below.
        (unsafe { &*child.cast::<F>() })();
        exit()
    }

    let (flags, child) = (flags | libc::CLONE_VM | libc::SIGCHLD, std::ptr::from_ref(child).cast_mut().cast());
    // SAFETY: the stack grows down from its end, and the rest is the caller's promise.
    let pid = checked(unsafe { libc::clone(enter::<F>, stack.0.byte_add(Stack::BYTES), flags, child) })?;
    Ok(Pid::from_raw(pid as i32))
}

/// Starts a thread that, unlike the standard library's, allocates nothing to begin.
/// It is placed on one of the first `cores` if it can be, and then has the second, which must be the caller's.
pub fn start_thread<F: FnOnce() + Send + 'static>(work: F, cores: Option<[CpuSet; 2]>) -> Result<()> {
    extern "C" fn enter<F: FnOnce()>(work: *mut c_void) -> *mut c_void {
        // SAFETY: this is the box given to pthread_create below. It is freed last, as a thread's first `free` is slow.
        let mut work = unsafe { Box::from_raw(work.cast::<Option<F>>()) };
        work.take().into_iter().for_each(|work| work());
        null_mut()
    }

    let work = Box::into_raw(Box::new(Some(work)));
    // SAFETY: the attributes are initialised before their use, a `CpuSet` is a `cpu_set_t`, and the handle is detached last.
    let create = |cores: Option<[CpuSet; 2]>| unsafe {
        let (mut thread, mut attributes, size) = (0, zeroed(), size_of::<CpuSet>());
        libc::pthread_attr_init(&mut attributes);
        cores.map(|[first, _]| libc::pthread_attr_setaffinity_np(&mut attributes, size, (&raw const first).cast()));
        let refusal = libc::pthread_create(&mut thread, &attributes, enter::<F>, work.cast());
        libc::pthread_attr_destroy(&mut attributes);
        if refusal != 0 {
            return Err(Errno::from_raw_os_error(refusal));
        }
        cores.map(|[_, then]| libc::pthread_setaffinity_np(thread, size, (&raw const then).cast()));
        libc::pthread_detach(thread);
        Ok(())
    };
    // SAFETY: no thread has begun, so the box is still ours.
    create(cores).or_else(|_| create(None)).inspect_err(|_| drop(unsafe { Box::from_raw(work) }))
}
