//! The memory of a test with all that it starts.
//!
//! It is measured and not capped: a cap on address space stops Go, V8 and the sanitizers at their
//! start, and a failed allocation would look like any other failure.

use std::collections::HashSet;
use std::sync::Once;

use bytesize::ByteSize;
use nix::sys::resource::{Resource, getrlimit, setrlimit};
use nix::unistd;
use sysinfo::{Pid, Process, ProcessRefreshKind, ProcessesToUpdate, System};

/// Half of the machine's or the container's memory, shared between `workers`.
pub fn default_limit(workers: usize) -> ByteSize {
    let mut system = System::new();
    system.refresh_memory();
    let container = system.cgroup_limits().map(|it| it.total_memory);
    let total = system.total_memory().min(container.unwrap_or(u64::MAX));
    ByteSize(total / 2 / workers as u64)
}

/// A child, its process group, and their descendants.
#[derive(Default)]
pub struct Family {
    system: Option<System>,
    /// Kept between looks, since an orphan no longer shows where it came from.
    members: HashSet<Pid>,
}

impl Family {
    /// The resident memory of the family of `child`.
    pub fn memory(&mut self, child: u32) -> ByteSize {
        ByteSize(self.look(child).map(Process::memory).sum())
    }

    /// Also reaches those that have left the process group.
    pub fn kill(&mut self, child: u32) {
        for member in self.look(child) {
            member.kill();
        }
    }

    fn look(&mut self, child: u32) -> impl Iterator<Item = &Process> {
        let system = self.system.get_or_insert_with(system);
        let memory = ProcessRefreshKind::nothing().with_memory().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::All, true, memory);
        let (all, group) = (system.processes(), group_of(child));
        // The group's leader is ours, and has to outlive the rest.
        let is_in_group = |id: u32| group.is_some_and(|it| it != id) && group_of(id) == group;
        let members = &mut self.members;
        members.retain(|it| all.contains_key(it));
        members.extend(all.keys().filter(|it| is_in_group(it.as_u32())));
        while let Some(new) = all.values().find(|it| {
            !members.contains(&it.pid()) && it.parent().is_some_and(|it| members.contains(&it))
        }) {
            members.insert(new.pid());
        }
        members.iter().map(|it| &all[it])
    }
}

fn group_of(id: u32) -> Option<u32> {
    let id = unistd::Pid::from_raw(id.try_into().ok()?);
    let group = unistd::getpgid(Some(id)).ok()?;
    group.as_raw().try_into().ok()
}

fn system() -> System {
    static SET_UP: Once = Once::new();
    // sysinfo raises the limit on open files, which the tests would inherit.
    SET_UP.call_once(|| {
        let limit = getrlimit(Resource::RLIMIT_NOFILE);
        sysinfo::set_open_files_limit(0);
        let _ = limit.and_then(|(soft, hard)| setrlimit(Resource::RLIMIT_NOFILE, soft, hard));
    });
    System::new()
}
