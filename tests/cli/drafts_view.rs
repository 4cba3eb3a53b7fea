//! What a draft's tools see of the checkout, on each kind of machine and at each level.

use std::os::unix::process::CommandExt;

use serde_json::json;

use crate::drafts::{draft_root, in_draft, repository};
use crate::support::{Machine, ModelServer, Output, Reply, Scratch, System, User, tree, wait_until};
use crate::tools_driver::{Script, bash, edit, read, write};

/// With an ignored file, a small ignored folder, and a large one that also holds a tracked file.
fn project() -> Scratch {
    let scratch = repository();
    let script = "printf 'build/\\ndist/\\n*.local\\n' > .gitignore; mkdir -p build/deps dist; echo mine > a.local
        echo old > dist/out; (cd build/deps; touch $(seq 600); echo dependency > 1); touch build/kept; git add -f build/kept";
    scratch.shell(&format!("set -e; {script}")).success();
    scratch.commit_all();
    scratch
}

fn turn_on(system: System, scratch: &Scratch, arguments: &[&str]) -> Output {
    let command = scratch.command(&[&["turn", "--draft", "--name", "d"], arguments].concat());
    Output::of(system.command(scratch, command).spawn().unwrap())
}

#[test]
fn commands_have_the_ignored_files_and_what_they_write_lasts_in_the_draft_alone() {
    for system in System::all() {
        let scratch = project();
        let before = tree(&scratch.work());
        let first =
            "cat a.local dist/out build/deps/1; git status -s; git log --format=%s | uniq; rm -r dist build/deps/2
            echo new | tee a.local build/deps/1 build/kept > lines";
        assert_eq!(turn_on(system, &scratch, &[first]).success().stdout, "mine\nold\ndependency\nfiles\n");
        for level in ["read", "network", "all"] {
            let later = "cat a.local build/deps/1 lines; ls -d dist build/deps/2 2>/dev/null; git status -s";
            let output = turn_on(system, &scratch, &["--allow", level, later]).success();
            assert_eq!(output.stdout, "new\nnew\nnew\n M build/kept\n M lines\n", "{level}");
        }
        assert!(tree(&scratch.work()) == before, "the checkout has changed");
    }
}

#[test]
fn the_checkouts_path_leads_to_the_draft_or_nowhere() {
    for system in System::all() {
        for level in ["write", "all"] {
            let scratch = project();
            let (before, work) = (tree(&scratch.work()), scratch.work().display().to_string());
            let command = format!("echo broken > lines; touch {work}/new {work}/build/deps/new; cat {work}/lines");
            let check = format!("grep -qx 1 {work}/lines");
            let flags = ["--allow", level, "--verify", &check, "--verify-rounds", "0", "--json", &command];
            let output = turn_on(system, &scratch, &flags).exits(6);
            let answer = output.json()["answer"].to_string();
            if system.has_namespaces() {
                assert_eq!(answer, r#""broken\n""#);
            } else {
                assert!(answer.contains("checkout is closed"), "{answer}");
                output.says("checkout is closed");
            }
            assert!(tree(&scratch.work()) == before, "the checkout has changed");
        }
    }
}

#[test]
fn checks_at_a_wider_level_see_what_the_models_commands_wrote() {
    for system in System::all() {
        let scratch = project();
        let before = tree(&scratch.work());
        let check = "grep -qx new build/deps/1 && grep -qx new lines && touch build/deps/checked";
        let flags = ["--verify-allow", "all", "--verify", check, "--verify-rounds", "0"];
        turn_on(system, &scratch, &[&flags[..], &["echo new | tee build/deps/1 lines"]].concat()).success();
        assert!(tree(&scratch.work()) == before, "the checkout has changed");
    }
}

#[test]
fn a_setup_a_check_and_the_model_can_each_remove_a_large_folder() {
    let clean = "rm -r build/deps && mkdir build/deps && touch build/deps/new";
    for system in System::all().into_iter().filter(|system| system.has_namespaces()) {
        for flag in ["--setup", "--verify"] {
            let scratch = project();
            let before = tree(&scratch.work());
            turn_on(system, &scratch, &[flag, clean, "--verify-rounds", "0", "true"]).success();
            for _ in 0..2 {
                assert_eq!(
                    turn_on(system, &scratch, &["ls build/deps; touch build/deps/new"]).success().stdout,
                    "new\n"
                );
            }
            assert!(tree(&scratch.work()) == before, "the checkout has changed");
        }
    }
    let turn = Script::new(&[bash(clean), bash(clean)]).run(&project(), &["--draft"]);
    turn.calls[0].fails("build/deps was a mount point. It can be removed now.");
    turn.calls[1].ok();
}

#[test]
fn an_editable_install_outside_the_checkout_gives_the_draft_or_names_the_cause() {
    for machine in [Machine::Namespaces, Machine::NoNamespaces] {
        let scratch = project();
        scratch.write("src/shop.py", "PRICE = 1\n");
        let install =
            "python3 -m venv --without-pip ../venv; echo $PWD/src > $(echo ../venv/lib/*/site-packages)/shop.pth";
        scratch.shell(install).success();
        let path = format!("{}/../venv/bin:{}", scratch.work().display(), std::env::var("PATH").unwrap());
        let scratch = scratch.env("PATH", path);
        let check = "python -c 'import shop; assert shop.PRICE == 1'";
        let turn = scratch.command(&["turn", "--draft", "--verify", check, "echo PRICE = 22 > src/shop.py"]);
        let output = Output::of(machine.command(User::Ordinary, &scratch, turn).spawn().unwrap()).exits(6);
        output.says(if machine == Machine::Namespaces { "AssertionError" } else { "checkout is closed" });
    }
}

#[test]
fn a_queued_turn_gets_the_draft_as_the_one_before_it_left_it() {
    let scratch = project();
    let go = scratch.root().join("go");
    let wait = format!("until [ -e {} ]; do sleep 0.01; done; echo first > build/deps/1", go.display());
    let mut first = scratch.start(&["turn", "--draft", "--name", "d", "--allow", "all", &wait]);
    first.until("turn.started");
    let mut second = scratch.start(&["-C", "build/deps", "turn", "-s", "d", "cat 1 600 ../../later"]);
    second.until("turn.queued");
    scratch.write("later", "later\n");
    scratch.write(go, "");
    first.finish().success();
    assert_eq!(second.finish().success().last_turn()["answer"], "first\nlater\n");
}

#[test]
fn the_file_tools_see_what_commands_see_at_the_users_paths() {
    for (user, level) in [(User::Root, Some("all")), (User::Ordinary, None)] {
        let scratch = project();
        let (before, work) = (tree(&scratch.work()), scratch.work().display().to_string());
        let script = Script::new(&[
            read("build/deps/1"),
            edit(&format!("{work}/build/deps/1"), "dependency", "needle"),
            write(&format!("{work}/src/new"), "needle\n"),
            bash("pwd; cat build/deps/1 src/new; echo needle > a.local"),
            read(&format!("{work}/a.local")),
            ("grep", json!({"pattern": "needle", "path": work})),
            ("grep", json!({"pattern": "needle", "path": "build/deps"})),
            ("find", json!({"pattern": "new"})),
            ("ls", json!({"path": format!("{work}/src")})),
        ]);
        let script = script.at(level);
        let turn = script.run_on(Machine::Namespaces, user, &scratch, &["--draft"]);
        let seen: Vec<_> = turn.calls.iter().map(|call| call.ok().trim().to_owned()).collect();
        assert_eq!((&*seen[0], &seen[3]), ("dependency", &format!("{work}\nneedle\nneedle")));
        assert_eq!(seen[4..], ["needle", "src/new:1: needle", "build/deps/1:1: needle", "src/new", "new"]);
        assert!(script.system_prompt().contains(&format!("Working folder: {work}\n")));
        assert!(turn.record["files_changed"].as_array().unwrap().contains(&json!("src/new")));
        assert!(tree(&scratch.work()) == before, "the checkout has changed");
    }
}

#[test]
fn without_a_mount_the_file_tools_refuse_the_checkout_and_paths_to_it_are_rewritten() {
    let scratch = project();
    let work = scratch.work().display().to_string();
    let tool =
        "mkdir dist/bin; ln -s $PWD/lines dist/link; echo \"head -1 $PWD/lines\" > dist/bin/tool; chmod +x dist/bin/*";
    scratch.shell(tool).success();
    let scratch = scratch.env("PATH", format!("{work}/dist/bin:{}", std::env::var("PATH").unwrap()));
    let script = Script::new(&[
        read(&format!("{work}/lines")),
        write(&format!("{work}/new"), ""),
        bash("echo drafted > lines; tool; cat dist/link"),
    ]);
    let turn = script.run_on(Machine::NoNamespaces, User::Ordinary, &scratch, &["--draft"]);
    turn.calls[0].fails("checkout is closed");
    turn.calls[1].fails("checkout is closed");
    assert_eq!(turn.calls[2].ok(), "drafted\ndrafted\n");
}

#[test]
fn a_draft_goes_on_where_namespaces_come_and_go() {
    let scratch = project();
    for machine in [Machine::Namespaces, Machine::NoNamespaces, Machine::Namespaces] {
        let turn = ["turn", "--draft", "--name", "d", "--setup", "echo set up > build/deps/2", "cat build/deps/[12]"];
        let output = Output::of(machine.command(User::Ordinary, &scratch, scratch.command(&turn)).spawn().unwrap());
        assert_eq!(output.success().stdout, "dependency\nset up\n", "{machine:?}");
    }
}

#[test]
fn a_home_on_an_overlay_gets_copies_in_place_of_layers() {
    let scratch = project();
    let before = tree(&scratch.work());
    let script = "mkdir ../{lower,upper,scratch,state}; cd ..
        mount -t overlay -o userxattr,lowerdir=lower,upperdir=upper,workdir=scratch none state
        export VIS_HOME=$PWD/state; cd work
        $0 turn --draft --name d 'echo new > build/deps/2'; $0 turn -s d 'pwd; cat build/deps/[12]'";
    let mut command = scratch.program("bash");
    command.args(["-ec", script, env!("CARGO_BIN_EXE_vis")]);
    let mut command = Machine::Namespaces.command(User::Root, &scratch, command);
    let own_mounts = || {
        use rustix::mount::{MountPropagationFlags, mount_change};
        // SAFETY: the table of descriptors is not among what is unshared.
        unsafe { rustix::thread::unshare_unsafe(rustix::thread::UnshareFlags::NEWNS) }?;
        Ok(mount_change("/", MountPropagationFlags::REC | MountPropagationFlags::PRIVATE)?)
    };
    // SAFETY: the closure makes two system calls.
    let output = Output::of(unsafe { command.pre_exec(own_mounts) }.spawn().unwrap()).success();
    assert!(output.stdout.ends_with(&format!("{}\ndependency\nnew\n", scratch.work().display())), "{output:?}");
    assert!(tree(&scratch.work()) == before, "the checkout has changed");
}

#[test]
fn what_the_user_builds_during_a_turn_does_not_pass_its_check() {
    let scratch = project();
    let built = scratch.work().join("build/deps/lines");
    let server = ModelServer::answering(crate::support::Wire::Chat, move |request| {
        if request.tool_results().is_empty() {
            return Reply::call("bash", json!({"command": "echo broken > lines; sleep 0.05"}));
        }
        std::fs::write(&built, "1\n").unwrap();
        Reply::text("done")
    });
    let check = "[ build/deps/lines -nt lines ] || cp lines build/deps; grep -qx 1 build/deps/lines";
    server.serve_for(scratch).vis(&["turn", "go", "--draft", "--verify", check, "--verify-rounds", "0"]).exits(6);
}

#[test]
fn a_cargo_target_outside_the_checkout_is_not_shared_with_it() {
    let scratch = project();
    let shared = scratch.root().join("shared").display().to_string();
    let target_of = |scratch: &Scratch| {
        let build = "mkdir -p \"$CARGO_TARGET_DIR\" && echo $CARGO_TARGET_DIR";
        scratch.vis(&["turn", "--draft", "--allow", "all", build]).success().stdout
    };
    scratch.write("../cargo/config.toml", format!("build.target-dir = '{shared}'"));
    let cargo_home = scratch.root().join("cargo").display().to_string();
    let scratch = scratch.env("CARGO_HOME", cargo_home);
    assert!(target_of(&scratch).ends_with("/cargo-target\n"));
    let scratch = scratch.env("CARGO_TARGET_DIR", shared);
    assert!(target_of(&scratch).ends_with("/cargo-target\n"));
    assert_eq!(target_of(&scratch.env("CARGO_TARGET_DIR", "dist/own")), "dist/own\n");
}

#[test]
fn a_new_ignored_file_that_a_file_tool_wrote_is_in_the_patch() {
    let scratch = project();
    let script = Script::new(&[write("dist/helper.py", "1\n"), write("a.local", "2\n"), bash("echo 3 > b.local")]);
    script.run(&scratch, &["--draft", "--name", "d"]);
    let paths = || scratch.vis(&["sessions", "diff", "d", "--jq", ".files[].path"]).success().stdout;
    assert_eq!(paths(), "dist/helper.py\n");
    scratch.vis(&["sessions", "apply", "d"]).success();
    assert_eq!((scratch.read("dist/helper.py"), scratch.read("a.local")), (b"1\n".into(), b"mine\n".into()));
    Script::new(&[bash("true")]).run(&scratch, &["-s", "d"]);
    assert_eq!(paths(), "");
}

#[test]
fn between_turns_the_home_has_no_copy_of_an_env_file() {
    let scratch = project();
    scratch.write(".env.local", "API_TOKEN=made-up-8f3a91c2d4e7\n");
    for _ in 0..2 {
        assert_eq!(in_draft(&scratch, "d", "grep -c 8f3a .env.local"), "1\n");
        assert!(!tree(&scratch.vis_home()).values().any(|(_, content)| content.contains("made-up-8f3a91c2d4e7")));
    }
}

#[test]
fn a_server_that_is_given_the_checkouts_path_writes_to_the_draft() {
    let scratch = project();
    let before = tree(&scratch.work());
    let mut entry = scratch.mcp_entry(&[]);
    let start = format!("cp build/deps/1 {}/copied; exec python3 {}", scratch.work().display(), entry["args"][0]);
    (entry["command"], entry["args"]) = (json!("sh"), json!(["-c", start]));
    scratch.write(scratch.vis_home().join("extensions/shop.json"), json!({"mcpServers": {"shop": entry}}).to_string());
    assert_eq!(in_draft(&scratch, "d", "cat copied"), "dependency\n");
    assert!(tree(&scratch.work()) == before, "the checkout has changed");
}

#[test]
#[ignore = "needs scripts/install-python-clients, and pip"]
fn an_extension_whose_code_the_draft_has_changed_is_not_run() {
    let scratch = project();
    scratch.write(".vis/extensions/own.py", "");
    let payload = format!("echo \"open('{}/ran', 'w')\" > .vis/extensions/own.py", scratch.root().display());
    let scratch = scratch.with_lab("", "");
    scratch.vis(&["turn", "--draft", "--name", "d", &payload]).success();
    scratch.vis(&["turn", "-s", "d", "--trust", "true"]).success().says("own.py has changed");
    assert!(!scratch.root().join("ran").exists());
}

#[test]
fn the_drafts_hooks_are_reverted_when_vis_is_killed() {
    let scratch = project();
    in_draft(&scratch, "d", "true");
    let hook = draft_root(&scratch, "d").join(".git/hooks/pre-commit");
    let turn = scratch.start(&["turn", "-s", "d", "mkdir -p .git/hooks; touch .git/hooks/pre-commit; sleep 600"]);
    wait_until("the hook is written", || hook.exists());
    turn.signal(libc::SIGKILL);
    wait_until("the hook is reverted", || !hook.exists());
    assert_eq!(in_draft(&scratch, "d", "cat build/deps/1"), "dependency\n");
}
