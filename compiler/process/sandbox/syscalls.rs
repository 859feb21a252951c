//! Refuses the system calls by which a tool could get past Landlock or outlive its time.

use std::collections::BTreeMap;
use std::error::Error;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

/// For each call, the cases in which it is caught. With none, it always is.
type CaughtCalls = BTreeMap<i64, Vec<SeccompRule>>;

/// The low bits of a socket's type. The others are flags.
const SOCKET_TYPE: i32 = 0xf;
/// On x86-64, each call has a second number with this bit set.
const X32_BIT: i64 = 0x4000_0000;

pub fn restrict(allows_tcp: bool) -> Result<(), Box<dyn Error>> {
    let mut refused = CaughtCalls::new();
    // io_uring makes sockets by itself, and the rest reach what other processes keep in the kernel.
    let always = [
        libc::SYS_io_uring_setup,
        libc::SYS_listen,
        libc::SYS_add_key,
        libc::SYS_keyctl,
        libc::SYS_request_key,
        libc::SYS_shmget,
        libc::SYS_shmat,
        libc::SYS_msgget,
        libc::SYS_msgsnd,
        libc::SYS_msgrcv,
    ];
    refused.extend(always.map(|call| (call, Vec::new())));
    refused.insert(libc::SYS_socket, if allows_tcp { all_but_tcp()? } else { Vec::new() });
    // One of a pair of datagram sockets can send to any socket that has a name.
    let datagrams = [libc::SOCK_DGRAM, libc::SOCK_RAW].map(|kind| has_bits(1, SOCKET_TYPE, kind));
    refused.insert(libc::SYS_socketpair, datagrams.into_iter().collect::<Result<_, _>>()?);
    // TCP Fast Open connects without `connect`, which is the call that Landlock checks.
    for (call, flags) in [(libc::SYS_sendto, 3), (libc::SYS_sendmsg, 2), (libc::SYS_sendmmsg, 3)] {
        refused.insert(call, vec![has_bits(flags, libc::MSG_FASTOPEN, libc::MSG_FASTOPEN)?]);
    }
    install(refused, libc::EACCES)?;

    // kfc ends a tool by its process group, so none may leave. Tools that try go on as if they had.
    install([libc::SYS_setsid, libc::SYS_setpgid].map(|call| (call, Vec::new())).into(), 0)
}

fn all_but_tcp() -> Result<Vec<SeccompRule>, BackendError> {
    let differs = |argument, value: i32| {
        SeccompCondition::new(argument, SeccompCmpArgLen::Dword, SeccompCmpOp::Ne, value as u64)
    };
    let mut cases = vec![
        SeccompRule::new(vec![differs(0, libc::AF_INET)?, differs(0, libc::AF_INET6)?])?,
        SeccompRule::new(vec![differs(2, 0)?, differs(2, libc::IPPROTO_TCP)?])?,
    ];
    for kind in (0..=SOCKET_TYPE).filter(|kind| *kind != libc::SOCK_STREAM) {
        cases.push(has_bits(1, SOCKET_TYPE, kind)?);
    }
    Ok(cases)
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
        let aliases: Vec<_> = calls.keys().map(|call| (call | X32_BIT, Vec::new())).collect();
        calls.extend(aliases);
    }
    let caught = SeccompAction::Errno(errno as u32);
    let architecture = std::env::consts::ARCH.try_into()?;
    let filter = SeccompFilter::new(calls, SeccompAction::Allow, caught, architecture)?;
    Ok(seccompiler::apply_filter(&BpfProgram::try_from(filter)?)?)
}
