//! The filter, and the way in which its calls are answered.

use super::Stopped;
use libc::{BPF_ABS, BPF_JEQ, BPF_JMP, BPF_JSET, BPF_K, BPF_LD, BPF_RET, BPF_W, c_long, sock_filter};
use std::io;
use std::mem::offset_of;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd};

#[cfg(target_arch = "x86_64")]
const ARCHITECTURE: u32 = 0xc000_003e;
#[cfg(target_arch = "aarch64")]
const ARCHITECTURE: u32 = 0xc000_00b7;

/// A call with this as its sixth argument is let through.
const PASSWORD: u64 = 0x7477_696e_6368_6b21;

/// The requests of `seccomp_unotify(2)`.
const RECEIVE: u32 = 0xc050_2100;
const SEND: u32 = 0xc018_2101;
const SET_FLAGS: u32 = 0x4008_2104;
/// The two threads take turns on one core, which is much quicker. An older kernel refuses it.
const SYNC_WAKE_UP: u64 = 1;

/// A call to stop: always, or if it has one of some flags in the argument with this index.
pub struct Trap(pub c_long, pub Option<(usize, u32)>);

/// Once it is closed, every call that is trapped fails, until there is another.
pub struct Listener(OwnedFd);

/// # Safety
/// As for the call itself, which must take at most five arguments.
pub unsafe fn unfiltered(number: c_long, [a, b, c, d, e, _]: [u64; 6]) -> io::Result<i64> {
    // SAFETY: the caller's promise.
    let result = unsafe { libc::syscall(number, a, b, c, d, e, PASSWORD) };
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}

fn program(traps: impl Iterator<Item = Trap>) -> Vec<sock_filter> {
    let step = |code: u32, k: u32, unless: usize| sock_filter { code: code as u16, jt: 0, jf: unless as u8, k };
    let load = |offset: usize| step(BPF_LD | BPF_W | BPF_ABS, offset as u32, 0);
    let argument = |index: usize| offset_of!(libc::seccomp_data, args) + 8 * index;
    // The steps that follow are skipped unless the test holds.
    let when =
        |test: u32, k: u32, then: Vec<sock_filter>| [vec![step(BPF_JMP | test | BPF_K, k, then.len())], then].concat();
    let [allow, stop] =
        [libc::SECCOMP_RET_ALLOW, libc::SECCOMP_RET_USER_NOTIF].map(|what| step(BPF_RET | BPF_K, what, 0));

    let high_half = [vec![load(argument(5) + 4)], when(BPF_JEQ, (PASSWORD >> 32) as u32, vec![allow])].concat();
    let unless_password = [vec![load(argument(5))], when(BPF_JEQ, PASSWORD as u32, high_half), vec![stop]].concat();
    let mut steps = vec![
        load(offset_of!(libc::seccomp_data, arch)),
        sock_filter { jt: 1, ..step(BPF_JMP | BPF_JEQ | BPF_K, ARCHITECTURE, 0) },
        allow,
        load(offset_of!(libc::seccomp_data, nr)),
    ];
    for Trap(number, flags) in traps {
        let flagged = |(index, flags)| {
            [vec![load(argument(index))], when(BPF_JSET, flags, unless_password.clone()), vec![allow]].concat()
        };
        steps.extend(when(BPF_JEQ, number as u32, flags.map_or_else(|| unless_password.clone(), flagged)));
    }
    [steps, vec![allow]].concat()
}

/// For every thread of this process, and all that they start. Of two traps for one call, the first counts.
pub fn install(traps: impl Iterator<Item = Trap>) -> io::Result<Listener> {
    let mut steps = program(traps);
    let program = libc::sock_fprog { len: steps.len() as u16, filter: steps.as_mut_ptr() };
    let flags = libc::SECCOMP_FILTER_FLAG_NEW_LISTENER
        | libc::SECCOMP_FILTER_FLAG_TSYNC
        | libc::SECCOMP_FILTER_FLAG_TSYNC_ESRCH;
    // SAFETY: the one pointer is to a program that outlives the call, and the kernel copies it. The descriptor is new.
    unsafe {
        libc::prctl(libc::PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
        let arguments = [libc::SECCOMP_SET_MODE_FILTER.into(), flags, (&raw const program) as u64, 0, 0, 0];
        let listener = unfiltered(libc::SYS_seccomp, arguments)? as i32;
        libc::ioctl(listener, SET_FLAGS as _, SYNC_WAKE_UP);
        Ok(Listener(OwnedFd::from_raw_fd(listener)))
    }
}

impl Listener {
    pub fn answer_one(&self, decide: impl FnOnce(&Stopped) -> Decision) {
        // SAFETY: it is plain numbers, which the kernel wants to be zeros.
        let mut request: libc::seccomp_notif = unsafe { std::mem::zeroed() };
        // SAFETY: the pointer is to what this request fills in. It fails if the call was interrupted.
        if unsafe { libc::ioctl(self.0.as_raw_fd(), RECEIVE as _, &raw mut request) } != 0 {
            return;
        }
        let call = Stopped { thread: request.pid, number: request.data.nr.into(), arguments: request.data.args };
        let (val, error, flags) = match decide(&call) {
            None => (0, 0, libc::SECCOMP_USER_NOTIF_FLAG_CONTINUE as u32),
            Some(Ok(value)) => (value, 0, 0),
            Some(Err(error)) => (0, -error.raw_os_error().unwrap_or(libc::EIO), 0),
        };
        let response = libc::seccomp_notif_resp { id: request.id, val, error, flags };
        // SAFETY: the pointer is to what this request reads.
        unsafe { libc::ioctl(self.0.as_raw_fd(), SEND as _, &raw const response) };
    }
}

/// The result that a call gets. With none, it goes on by itself.
pub(crate) type Decision = Option<io::Result<i64>>;
