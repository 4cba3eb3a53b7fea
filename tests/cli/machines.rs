//! Each machine and user that the sandbox's tests run on is what it claims to be.

use serde_json::{Value, json};

use crate::support::{Machine, Output, Scratch, User};
use crate::tools_driver::{Script, bash};

/// Makes each call in a child, and prints how it ended. But for `unshare` and `clone`, the arguments are invalid.
const PROBE: &str = r#"
import ctypes, errno, json, os, sys
libc = ctypes.CDLL(None, use_errno=True)
def attempt(numbers: list[int]) -> str:
    if (child := os.fork()) == 0:
        result = libc.syscall(*map(ctypes.c_long, numbers + [0] * 5))
        os._exit(ctypes.get_errno() if result < 0 else 0)
    return errno.errorcode.get(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), "ok")
calls = {name: attempt(numbers) for name, numbers in json.loads(sys.argv[1]).items()}
status = dict(line.split(":", 1) for line in open("/proc/self/status"))
print(json.dumps({"calls": calls, "uid": os.getuid(), "pid": os.getpid(), "folder": os.getcwd(),
                  "capabilities": int(status["CapPrm"], 16), "variable": os.environ["GREETING"]}))
"#;

fn probe(machine: Machine, user: User) -> Value {
    let calls = json!({
        "user": [libc::SYS_unshare, libc::CLONE_NEWUSER],
        "net": [libc::SYS_unshare, libc::CLONE_NEWNET],
        "mnt": [libc::SYS_unshare, libc::CLONE_NEWNS],
        "clone": [libc::SYS_clone, libc::CLONE_NEWUSER | libc::SIGCHLD],
        "clone3": [libc::SYS_clone3],
        "setns": [libc::SYS_setns, -1],
        "mount": [libc::SYS_mount],
        "open_tree": [libc::SYS_open_tree, -1],
        "pidfd_getfd": [libc::SYS_pidfd_getfd, -1],
    });
    let scratch = Scratch::new();
    let mut command = scratch.program("python3");
    command.args(["-c", PROBE, &calls.to_string()]).env("GREETING", "hello");
    let child = machine.command(user, &scratch, command).spawn().unwrap();
    let pid = child.id();
    let seen = Output::of(child).success().json();
    assert_eq!(
        [&seen["pid"], &seen["folder"], &seen["variable"]],
        [&json!(pid), &json!(scratch.work()), &json!("hello")]
    );
    seen
}

#[test]
fn each_machine_refuses_what_it_should_and_each_user_has_the_right_privileges() {
    let limits = || std::fs::read_to_string("/proc/sys/user/max_user_namespaces").unwrap();
    let limits_before = limits();
    for machine in Machine::ALL {
        for user in User::ALL {
            let seen = probe(machine, user);
            let case = format!("{machine:?}, {user:?}: {seen}");
            let is_root = user == User::Root;
            let unshare = match machine {
                Machine::Namespaces => "ok",
                Machine::NoNamespaces => "ENOSPC",
                Machine::Container => "EPERM",
            };
            let privileged = if is_root { unshare } else { "EPERM" };
            let results = ["user", "clone", "net", "mnt"].map(|call| seen["calls"][call].as_str().unwrap());
            assert_eq!(results, [unshare, unshare, privileged, privileged], "{case}");
            let is_container = machine == Machine::Container;
            assert_eq!(seen["calls"]["clone3"] == "ENOSYS", is_container, "{case}");
            for call in ["setns", "mount", "open_tree", "pidfd_getfd"] {
                assert_eq!(seen["calls"][call] == "EPERM", is_container, "{call} on {case}");
            }
            assert_eq!(seen["uid"] == 0, is_root, "{case}");
            assert_eq!(seen["capabilities"] == 0, !is_root, "{case}");
            assert_eq!(seen["capabilities"] == 0xa804_25fb_u64, is_root && is_container, "{case}");
        }
    }
    assert_eq!(limits(), limits_before);
}

#[test]
fn each_user_runs_vis_on_each_machine_with_the_tools_of_whoever_runs_the_tests() {
    const TOOLS: &str = "type -P python3 git cargo";
    for machine in Machine::ALL {
        for user in User::ALL {
            let scratch = Scratch::new();
            let tools = scratch.shell(TOOLS).success().stdout;
            let turn = Script::new(&[bash("id -u | tee uid"), bash(TOOLS)]).run_on(machine, user, &scratch, &[]);
            assert_eq!(turn.calls[0].ok() == "0\n", user == User::Root, "{machine:?}");
            assert_eq!(turn.calls[0].ok().as_bytes(), scratch.read("uid"));
            assert_eq!(turn.calls[1].ok(), tools, "{machine:?}, {user:?}");
        }
    }
}
