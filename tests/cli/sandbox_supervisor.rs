//! The supervisor: what it is, what it does once vis is dead, and how it chooses a mechanism.

use std::fs::read_to_string;

use crate::support::{
    Gate, Machine, ModelServer, Output, Reply, Scratch, System, User, refusing, tree, wait_until, wait_until_gone,
};
use crate::tools_driver::{Script, bash, run_confined, write};

#[test]
fn a_killed_vis_leaves_no_command_no_hook_and_no_layer() {
    let work = "echo 'touch ran' > .git/hooks/pre-commit; git config core.fsmonitor 'touch ran'; git config a.b kept
        git init -q new; git -C new config core.pager 'touch ran'
        (trap '' TERM; setsid sleep 600 & echo $! > pid; wait)";
    for system in System::all() {
        // Outside /tmp, the supervisor's folder has other mounts in it.
        let temp = tempfile::tempdir_in(if system.user == User::Root { "/var/tmp" } else { "/tmp" }).unwrap();
        std::fs::set_permissions(&temp, std::os::unix::fs::PermissionsExt::from_mode(0o777)).unwrap();
        let scratch = Scratch::new().env("TMPDIR", temp.path().to_str().unwrap());
        scratch.commit_all();
        let script = Script::new(&[bash(work)]).at(None);
        let mut vis = system.command(&scratch, script.command(&scratch, &[])).spawn().unwrap();
        let stray = scratch.pid_in("pid");
        vis.kill().unwrap();
        assert_eq!(Output::of(vis).code, None);
        wait_until_gone(stray);
        // The supervisor's folder goes last. The turn's $TMPDIR stays, for the output that was saved there.
        wait_until("the supervisor is done", || temp.path().read_dir().unwrap().count() == 1);
        let configs = [".git/config", "new/.git/config"].map(|path| String::from_utf8(scratch.read(path)).unwrap());
        assert!(configs[0].contains("kept") && !configs.concat().contains("touch ran"), "{configs:?}");
        assert!(!scratch.work().join(".git/hooks/pre-commit").exists());
    }
}

#[test]
fn a_hook_that_a_file_tool_wrote_goes_too_when_vis_is_killed() {
    let gate = Gate::new();
    let (tool, input) = write(".git/hooks/pre-commit", "touch ran");
    let replies = [Reply::call(tool, input), Reply::text("never").held(&gate)];
    let server = ModelServer::start(replies);
    let scratch = server.scratch();
    scratch.commit_all();
    let (running, hook) = (scratch.start(&["turn", "go"]), scratch.work().join(".git/hooks/pre-commit"));
    wait_until("the hook is written", || hook.exists());
    running.signal(libc::SIGKILL);
    wait_until("the hook is gone", || !hook.exists());
}

#[test]
fn the_supervisor_is_a_new_process_with_no_key() {
    let scratch = Scratch::new();
    let script =
        Script::new(&[bash("echo $PPID > reaper; until [ -e go -o ! -e reaper ]; do sleep 0.01; done")]).at(None);
    let running = script.command(&scratch, &[]).spawn().unwrap();
    let parent = |pid: u32| {
        let status = read_to_string(format!("/proc/{pid}/status")).unwrap();
        status.lines().find_map(|line| line.strip_prefix("PPid:")).unwrap().trim().parse::<u32>().unwrap()
    };
    let supervisor = parent(parent(scratch.pid_in("reaper")));
    let stack = |pid: u32| {
        read_to_string(format!("/proc/{pid}/maps"))
            .unwrap()
            .lines()
            .find(|line| line.ends_with("[stack]"))
            .unwrap()
            .to_owned()
    };
    assert_eq!(parent(supervisor), running.id());
    assert_ne!(stack(supervisor), stack(running.id()));
    assert!(!read_to_string(format!("/proc/{supervisor}/environ")).unwrap().contains("VIS_API_KEY"));
    scratch.write("go", "");
    Output::of(running).success();
    wait_until_gone(supervisor);
}

#[test]
fn a_command_that_kills_its_parents_neither_escapes_nor_ends_the_turn() {
    let scratch = Scratch::new();
    let kill =
        "setsid sleep 600 & echo $! > pid; kill -9 $(awk '/^PPid/ {print $2}' /proc/$PPID/status) $PPID; sleep 600";
    let turn = run_confined(&scratch, &[bash(kill), bash("echo next; touch ../outside")]);
    turn.calls[0].fails("signal 9");
    turn.calls[1].fails("next");
    assert!(!std::fs::exists(format!("/proc/{}", scratch.pid_in("pid"))).unwrap());
}

#[test]
fn the_doctor_names_the_mechanism() {
    for system in System::all() {
        let scratch = Scratch::new();
        let doctor = scratch.command(&["doctor", "--jq", r#".. | objects | select(.name == "sandbox") | .detail"#]);
        let detail = Output::of(system.command(&scratch, doctor).spawn().unwrap()).stdout;
        assert!(
            detail.starts_with(if system.has_namespaces() { "namespaces" } else { "seccomp notification" }),
            "{detail}"
        );
        assert!(tree(&scratch.root().join("tmp")).is_empty());
    }
}

#[test]
fn with_neither_namespaces_nor_notification_no_command_runs() {
    let scratch = Scratch::new();
    let script = Script::new(&[bash("touch ran")]).at(None);
    let command = Machine::Container.command(User::Root, &scratch, script.command(&scratch, &[]));
    script.run_command(refusing(command, &[libc::SYS_seccomp], libc::EBUSY)).calls[0].fails("`--allow all`");
    assert!(!scratch.work().join("ran").exists());
}
