//! Nothing outside the workspace changes, yet temporary folders, caches and terminals work.

use std::collections::BTreeMap;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::support::{Scratch, System, tree};
use crate::tools_driver::{Script, bash, edit, read, write};

/// Prints the ways in which the file `$1` could be changed.
const CHANGES: &str = r#"
import os, sys
path = sys.argv[1]
opened = os.open(path, os.O_RDONLY)
folder = os.open(os.path.dirname(path), os.O_RDONLY)
for name, change in {
    "chmod": lambda: os.chmod(path, 0o751),
    "fchmod": lambda: os.chmod(opened, 0o750),
    "fchmodat": lambda: os.chmod(os.path.basename(path), 0o754, dir_fd=folder),
    "proc": lambda: os.chmod(f"/proc/self/fd/{opened}", 0o710),
    "chown": lambda: os.chown(path, os.getuid(), os.getgid()),
    "fchown": lambda: os.chown(opened, os.getuid(), -1),
    "touch": lambda: os.utime(path),
    "futimens": lambda: os.utime(opened, (1, 2)),
    "utime": lambda: os.utime(path, ns=(3, 4_000_000_005)),
    "setxattr": lambda: os.setxattr(path, "user.a", b"1"),
    "removexattr": lambda: os.removexattr(opened, "user.a"),
    "truncate": lambda: os.truncate(path, 1),
}.items():
    try:
        change()
        print(name, end=" ")
    except OSError:
        pass
    if name == "utime" and os.stat(path).st_mtime_ns == 4_000_000_005:
        print(oct(os.stat(path).st_mode), end=" ")
"#;

/// Any change to a file, also of its mode, owner or times, moves its change time.
fn change_times(root: &Path) -> BTreeMap<PathBuf, (i64, i64)> {
    let time = |path: PathBuf| root.join(&path).symlink_metadata().map(|it| (path, (it.ctime(), it.ctime_nsec())));
    tree(root).into_keys().map(time).collect::<Result<_, _>>().unwrap()
}

#[test]
fn modes_owners_and_times_change_inside_the_workspace_and_nowhere_else() {
    for system in System::all() {
        let scratch = Scratch::new();
        scratch.write("changes.py", CHANGES);
        scratch.shell("mkdir ../outside; echo old | tee file ../outside/file; ln -s ../outside/file link").success();
        let steps =
            ["./file", "../outside/file", "./link"].map(|path| bash(&format!("python3 changes.py {path}; echo")));
        let others = [bash("touch -h -d @7 link && cp -a file copy && stat -c %Y link"), bash("chmod 700 ../outside")];
        let script = Script::new(&[&steps[..], &others].concat()).at(None);
        let command = system.command(&scratch, script.command(&scratch, &[]));
        let before = change_times(&scratch.root().join("outside"));
        let turn = script.run_command(command);
        let all = "chmod fchmod fchmodat proc chown fchown touch futimens utime 0o100710 setxattr removexattr ";
        assert!(turn.calls[0].ok().starts_with(all), "{}", turn.calls[0].ok());
        assert_eq!([1, 2, 3].map(|call| turn.calls[call].ok()), ["\n", "\n", "7\n"]);
        turn.calls[4].fails("`sandbox.writable`");
        assert_eq!(change_times(&scratch.root().join("outside")), before);
    }
}

#[test]
fn the_literal_tmp_is_the_turns_own_for_commands_and_file_tools_where_there_are_namespaces() {
    for system in System::all() {
        let (scratch, there) = (Scratch::new(), tempfile::tempdir_in("/tmp").unwrap());
        let (old, new) = (there.path().join("old").display().to_string(), format!("/tmp/new-{}", fastrand::u64(..)));
        scratch.shell(&format!("echo before > {old}; chmod 755 {}", there.path().display())).success();
        let steps = [
            write(&format!("{new}/tool"), "one\n"),
            bash(&format!("mkdir -p {new} && cat {old} {new}/tool > {new}/command && ln -s command {new}/link")),
            edit(&format!("{new}/link"), "one", "two"),
            read(&format!("{new}/command")),
            ("grep", json!({"pattern": "two", "path": new})),
            ("ls", json!({"path": new})),
            read(&old),
        ];
        let script = Script::new(&steps).at(None);
        let turn = script.run_command(system.command(&scratch, script.command(&scratch, &[])));
        if system.has_namespaces() {
            let outputs: Vec<_> = turn.calls.iter().map(|call| call.ok()).collect();
            assert!(outputs[0].contains("discarded when the turn ends"), "{outputs:?}");
            assert_eq!(outputs[3..6], ["before\ntwo\n", &format!("{new}/command:2: two\n"), "command\nlink\ntool\n"]);
        } else {
            turn.calls[..2].iter().for_each(|call| call.fails("$TMPDIR"));
        }
        assert_eq!(turn.calls[6].ok(), "before\n");
        assert!(!Path::new(&new).exists());
        assert_eq!(tree(&scratch.root().join("tmp")).len(), 0);
    }
}

#[test]
fn a_cache_keeps_what_it_had_takes_more_and_hides_its_credentials() {
    for system in System::all() {
        let scratch = Scratch::new();
        for path in [".cache/tool/old", ".cargo/registry/index/old", ".cargo/config.toml"] {
            scratch.write(format!("../home/{path}"), "old\n");
        }
        for path in [".cargo/credentials.toml", ".cache/huggingface/token"] {
            scratch.write(format!("../home/{path}"), "hush\n");
        }
        let cargo = "#!/bin/sh\ncd ${CARGO_HOME:-~/.cargo} && echo new >> registry/index/old && cat registry/index/old";
        scratch.write("cargo", cargo);
        let steps = [
            bash("cd ${XDG_CACHE_HOME:-~/.cache} && mkdir other && echo new > other/new && cat tool/old other/new"),
            bash("mkdir -p ${CARGO_HOME:-~/.cargo}/early && chmod +x cargo && ./cargo"),
            bash("cat ${CARGO_HOME:-~/.cargo}/credentials.toml ${XDG_CACHE_HOME:-~/.cache}/huggingface/token"),
        ];
        let script = Script::new(&steps).at(None);
        let command = system.command(&scratch, script.command(&scratch, &["--allow-host", "crates.test"]));
        let caches = || [".cache", ".cargo"].map(|name| change_times(&scratch.root().join("home").join(name)));
        let before = caches();
        let turn = script.run_command(command);
        assert_eq!([turn.calls[0].ok(), turn.calls[1].ok()], ["old\nnew\n", "old\nnew\n"]);
        turn.calls[2].fails("Permission denied");
        assert!(!turn.record.to_string().contains("hush"));
        assert_eq!(caches(), before);
    }
}

#[test]
fn commands_make_terminals_and_cannot_open_the_users() {
    let program = "import os, pty, sys
near, far = pty.openpty()
by_name = os.open(os.ttyname(far), os.O_RDWR | os.O_NOCTTY)
os.write(by_name, b'by name ')
print(os.read(near, 99).decode(), end='', flush=True)
pty.spawn(['sh', '-c', 'test -t 0 && printf spawned > /dev/tty'])";
    // SAFETY: each call takes the descriptor, and the name is copied at once.
    let users = unsafe {
        let (near, mut name) = (libc::posix_openpt(libc::O_RDWR | libc::O_NOCTTY | libc::O_CLOEXEC), [0; 64]);
        assert_eq!((libc::unlockpt(near), libc::ptsname_r(near, name.as_mut_ptr(), name.len())), (0, 0));
        std::ffi::CStr::from_ptr(name.as_ptr()).to_str().unwrap().to_owned()
    };
    for system in System::all() {
        let scratch = Scratch::new();
        scratch.write("terminal.py", program);
        let intrude = format!("python3 -c \"import os; os.open('{users}', os.O_RDWR | os.O_NOCTTY)\"");
        let script = Script::new(&[bash("python3 terminal.py"), bash(&intrude)]).at(None);
        let turn = script.run_command(system.command(&scratch, script.command(&scratch, &[])));
        assert_eq!(turn.calls[0].ok(), "by name spawned");
        turn.calls[1].fails(&users);
    }
}
