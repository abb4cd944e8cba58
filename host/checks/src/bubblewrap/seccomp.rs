//! The system calls through which a check could get around its limits.

use std::collections::BTreeMap;
use std::io;

use seccompiler::{
    BackendError, BpfProgram, SeccompAction, SeccompCmpArgLen, SeccompCmpOp, SeccompCondition,
    SeccompFilter, SeccompRule,
};

const DENIED: [libc::c_long; 10] = [
    // Would undo the CPU limit.
    libc::SYS_sched_setaffinity,
    // Would hold memory that no process maps. Programs fall back to a file in the scratch space.
    libc::SYS_memfd_create,
    libc::SYS_shmget,
    libc::SYS_msgget,
    // Would open sockets where this filter cannot see it.
    libc::SYS_io_uring_setup,
    // The caller's keyrings are inherited, whatever the namespaces.
    libc::SYS_add_key,
    libc::SYS_keyctl,
    libc::SYS_request_key,
    // Kernel interfaces that no test suite needs.
    libc::SYS_bpf,
    libc::SYS_userfaultfd,
];

/// On x86-64, the same calls can be made again with this bit set in their numbers.
const X32: i64 = 0x4000_0000;

/// The filter as bubblewrap reads it. A denied call fails as one that the kernel lacks.
pub(super) fn filter() -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    for instruction in program().map_err(io::Error::other)? {
        bytes.extend(instruction.code.to_ne_bytes());
        bytes.extend([instruction.jt, instruction.jf]);
        bytes.extend(instruction.k.to_ne_bytes());
    }
    Ok(bytes)
}

#[allow(clippy::useless_conversion, reason = "c_long has 32 bits on some targets")]
fn program() -> Result<BpfProgram, BackendError> {
    // A virtual machine's sockets to its host belong to no network namespace.
    let vsock =
        SeccompCondition::new(0, SeccompCmpArgLen::Dword, SeccompCmpOp::Eq, libc::AF_VSOCK as u64)?;
    let calls = DENIED
        .into_iter()
        .map(|call| (call, Vec::new()))
        .chain([(libc::SYS_socket, vec![SeccompRule::new(vec![vsock])?])]);
    let mut rules = BTreeMap::new();
    for (call, conditions) in calls {
        rules.insert(i64::from(call) | X32, conditions.clone());
        rules.insert(i64::from(call), conditions);
    }
    let denial = SeccompAction::Errno(libc::ENOSYS as u32);
    SeccompFilter::new(rules, SeccompAction::Allow, denial, std::env::consts::ARCH.try_into()?)?
        .try_into()
}
