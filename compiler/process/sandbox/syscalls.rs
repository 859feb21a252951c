//! Refuses the system calls by which a tool could get past Landlock or outlive its time.

use std::collections::BTreeMap;
use std::error::Error;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// For each system call, the cases in which it is caught. An empty list catches every case.
type CaughtCalls = BTreeMap<i64, Vec<SeccompRule>>;

/// The low bits of a socket's type. The others are flags.
const SOCKET_TYPE_MASK: i32 = 0xf;
/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 0x4000_0000;

// The positions of the arguments of `socket` and `socketpair`.
const DOMAIN_ARGUMENT: u8 = 0;
const TYPE_ARGUMENT: u8 = 1;
const PROTOCOL_ARGUMENT: u8 = 2;

const ALWAYS_REFUSED: [i64; 10] = [
    // io_uring makes sockets without calling `socket`.
    libc::SYS_io_uring_setup,
    libc::SYS_listen,
    // These reach the keys, shared memory and messages that other processes keep in the kernel.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    libc::SYS_shmget,
    libc::SYS_shmat,
    libc::SYS_msgget,
    libc::SYS_msgsnd,
    libc::SYS_msgrcv,
];

/// The sockets that a tool may make with `socket`.
#[derive(Clone, Copy)]
pub enum AllowedSockets {
    None,
    /// Landlock decides which ports these may connect to.
    Tcp,
}

pub fn restrict(allowed: AllowedSockets) -> Result<(), Box<dyn Error>> {
    install(refused_calls(allowed)?, libc::EACCES)?;
    // kfc ends a tool by its process group, so no process may leave that. These calls seem to
    // succeed, so that a tool which makes one carries on.
    install(in_every_case(&[libc::SYS_setsid, libc::SYS_setpgid]), 0)
}

fn refused_calls(allowed: AllowedSockets) -> Result<CaughtCalls, BackendError> {
    let mut refused = in_every_case(&ALWAYS_REFUSED);
    let sockets = match allowed {
        AllowedSockets::None => Vec::new(),
        AllowedSockets::Tcp => all_but_tcp()?,
    };
    refused.insert(libc::SYS_socket, sockets);

    // One of a pair of datagram sockets can send to any socket that has a name.
    let datagrams = vec![has_type(libc::SOCK_DGRAM)?, has_type(libc::SOCK_RAW)?];
    refused.insert(libc::SYS_socketpair, datagrams);

    // TCP Fast Open connects without `connect`, which is the call that Landlock checks.
    let sends = [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)];
    for (call, flags_argument) in sends {
        let fast_open = has_bits(flags_argument, libc::MSG_FASTOPEN, libc::MSG_FASTOPEN)?;
        refused.insert(call, vec![fast_open]);
    }
    Ok(refused)
}

fn in_every_case(calls: &[i64]) -> CaughtCalls {
    calls.iter().map(|&call| (call, Vec::new())).collect()
}

/// The cases of `socket` with another domain, protocol or type than TCP has.
fn all_but_tcp() -> Result<Vec<SeccompRule>, BackendError> {
    const DEFAULT_PROTOCOL: i32 = 0;
    let mut cases = vec![
        is_neither(DOMAIN_ARGUMENT, [libc::AF_INET, libc::AF_INET6])?,
        is_neither(PROTOCOL_ARGUMENT, [DEFAULT_PROTOCOL, libc::IPPROTO_TCP])?,
    ];
    // seccomp has no "differs" under a mask, so every other type is listed.
    for kind in (0..=SOCKET_TYPE_MASK).filter(|kind| *kind != libc::SOCK_STREAM) {
        cases.push(has_type(kind)?);
    }
    Ok(cases)
}

fn is_neither(argument: u8, [first, second]: [i32; 2]) -> Result<SeccompRule, BackendError> {
    let differs = |value: i32| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, value as u64)
    };
    SeccompRule::new(vec![differs(first)?, differs(second)?])
}

fn has_type(kind: i32) -> Result<SeccompRule, BackendError> {
    has_bits(TYPE_ARGUMENT, SOCKET_TYPE_MASK, kind)
}

fn has_bits(argument: u8, mask: i32, value: i32) -> Result<SeccompRule, BackendError> {
    let comparison = SeccompCmpOp::MaskedEq(mask as u64);
    let condition =
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, comparison, value as u64);
    SeccompRule::new(vec![condition?])
}

/// Makes each of `calls` do nothing, and give `errno`.
fn install(mut calls: CaughtCalls, errno: i32) -> Result<(), Box<dyn Error>> {
    if cfg!(target_arch = "x86_64") {
        // No tool needs the second numbers, so they are caught whatever their arguments.
        let aliases: Vec<_> = calls.keys().map(|call| (call | X32_BIT, Vec::new())).collect();
        calls.extend(aliases);
    }
    let caught = SeccompAction::Errno(errno as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, caught, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
