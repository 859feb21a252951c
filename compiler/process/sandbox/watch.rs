//! Counts the processes and the memory of a tool's whole group.
//!
//! The kernel's own limit on processes counts all of a user's, and does not bind root. Its limit on
//! memory is for each process alone.

use std::fs;
use std::time::{Duration, Instant};

use super::limits;
use crate::process::run::Exit;

const INTERVAL: Duration = Duration::from_millis(50);

/// The function takes the id of a process group, and says which limit the group has passed.
pub fn watcher() -> impl FnMut(u32) -> Option<Exit> {
    let mut last_look = Instant::now();
    move |group| {
        if last_look.elapsed() < INTERVAL {
            return None;
        }
        last_look = Instant::now();
        passed_limit(group)
    }
}

fn passed_limit(group: u32) -> Option<Exit> {
    let mut processes = 0;
    let mut pages = 0;
    // `/proc` also holds what is no process, and a process may end while it is being read.
    for entry in fs::read_dir("/proc").ok()?.flatten() {
        if let Ok(status) = fs::read(entry.path().join("stat"))
            && let Some(resident) = pages_if_in(group, &String::from_utf8_lossy(&status))
        {
            processes += 1;
            pages += resident;
        }
    }

    if processes > limits::PROCESSES {
        Some(Exit::OverLimit("processes"))
    } else if pages * rustix::param::page_size() as u64 > limits::MEMORY_BYTES {
        Some(Exit::OverLimit("memory"))
    } else {
        None
    }
}

/// The resident pages of a process, from its line in `/proc/PID/stat`.
fn pages_if_in(group: u32, status: &str) -> Option<u64> {
    // These count from the end of the program's name, which may itself hold any text.
    const GROUP_FIELD: usize = 2;
    const RESIDENT_FIELD: usize = 21;
    let fields: Vec<_> = status.rsplit_once(") ")?.1.split(' ').collect();
    if fields.get(GROUP_FIELD)?.parse() != Ok(group) {
        return None;
    }
    fields.get(RESIDENT_FIELD)?.parse().ok()
}
