//! Every combination that the sandbox treats differently: the machines and users, and older or restricted kernels.

use std::os::unix::process::CommandExt;
use std::process::Command;

use seccompiler::{BpfProgram, SeccompAction, SeccompFilter};

use super::{Machine, Scratch, User};

/// Makes vis take the kernel's Landlock for the version in `$LANDLOCK_ABI`.
const OLDER_LANDLOCK: &str = r#"
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
long syscall(long number, long a, long b, long c, long d, long e, long f) {
    long (*real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
    long result = real(number, a, b, c, d, e, f);
    int asks_version = number == 444 && c == 1;
    return asks_version && result > atol(getenv("LANDLOCK_ABI")) ? atol(getenv("LANDLOCK_ABI")) : result;
}
"#;

#[derive(Clone, Copy, Debug)]
pub struct System {
    pub machine: Machine,
    pub user: User,
    pub kernel: Kernel,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kernel {
    Real,
    /// With this version of Landlock. Ubuntu 24.04 has 4, and Debian 12 has 2.
    Landlock(u8),
    /// As under Ubuntu's AppArmor: `unshare` works, and what follows it is refused.
    PowerlessNamespaces,
}

impl System {
    pub fn all() -> Vec<Self> {
        let real = Machine::ALL.into_iter().flat_map(|machine| User::ALL.map(|user| (machine, user, Kernel::Real)));
        let others = [
            (Machine::Namespaces, User::Ordinary, Kernel::PowerlessNamespaces),
            (Machine::Namespaces, User::Ordinary, Kernel::Landlock(2)),
            (Machine::NoNamespaces, User::Ordinary, Kernel::Landlock(4)),
            (Machine::Container, User::Root, Kernel::Landlock(4)),
        ];
        real.chain(others).map(|(machine, user, kernel)| Self { machine, user, kernel }).collect()
    }

    pub fn has_namespaces(self) -> bool {
        self.machine == Machine::Namespaces && self.kernel != Kernel::PowerlessNamespaces
    }

    /// As [`Machine::command`]. It also names the system in the output of a test that fails.
    pub fn command(self, scratch: &Scratch, mut command: Command) -> Command {
        println!("on {self:?}");
        if let Kernel::Landlock(version) = self.kernel {
            scratch.write("../older.c", OLDER_LANDLOCK);
            scratch.shell("cc -shared -fPIC -o ../older.so ../older.c -ldl").success();
            command.env("LD_PRELOAD", scratch.root().join("older.so")).env("LANDLOCK_ABI", version.to_string());
        }
        let command = self.machine.command(self.user, scratch, command);
        match self.kernel {
            Kernel::PowerlessNamespaces => refusing(command, &[libc::SYS_mount], libc::EACCES),
            _ => command,
        }
    }
}

/// The command, with these system calls failing.
pub fn refusing(mut command: Command, calls: &[i64], errno: i32) -> Command {
    let (calls, refusal) = (calls.iter().map(|&call| (call, vec![])).collect(), SeccompAction::Errno(errno as u32));
    let processor = std::env::consts::ARCH.try_into().unwrap();
    let filter = BpfProgram::try_from(SeccompFilter::new(calls, SeccompAction::Allow, refusal, processor).unwrap());
    let filter = filter.unwrap();
    // SAFETY: this makes two system calls.
    unsafe { command.pre_exec(move || seccompiler::apply_filter(&filter).map_err(std::io::Error::other)) };
    command
}
