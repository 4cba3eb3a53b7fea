//! The sandbox beyond its table: variables, hidden folders in the workspace, instructions, and its absence.

use std::process::Command;

use serde_json::json;

use crate::support::{ModelServer, Output, Reply, Scratch, refusing};
use crate::tools_driver::{FIND_VIS, Script, bash, read, run, run_confined, write};

#[test]
fn commands_get_no_provider_key_and_below_all_no_other_secret_unless_it_is_passed() {
    let names = ["VIS_API_KEY", "ANTHROPIC_API_KEY", "DEPLOY_TOKEN", "DB_PASSWORD", "KEYBOARD"];
    let scratch = names.iter().fold(Scratch::new(), |scratch, name| scratch.env(name, "made-up"));
    let probe = [bash(&format!("for name in {}; do [ -z \"${{!name}}\" ] || echo $name; done", names.join(" ")))];
    assert_eq!(run_confined(&scratch, &probe).calls[0].ok(), "KEYBOARD\n");
    assert_eq!(run(&scratch, &probe).calls[0].ok(), "DEPLOY_TOKEN\nDB_PASSWORD\nKEYBOARD\n");
    scratch.vis(&["settings", "set", "sandbox.pass_env", "DB_PASSWORD,ANTHROPIC_API_KEY"]).success();
    assert_eq!(run_confined(&scratch, &probe).calls[0].ok(), "DB_PASSWORD\nKEYBOARD\n");
}

#[test]
fn the_environment_of_vis_itself_cannot_be_read() {
    let turn = run_confined(
        &Scratch::new(),
        &[bash(&format!("{FIND_VIS}; cat /proc/$vis/environ")), read("/proc/self/environ")],
    );
    turn.calls.iter().for_each(|call| call.fails("`--allow all`"));
}

#[test]
fn a_denial_is_told_on_stderr_once() {
    let touch = || Reply::call("bash", json!({"command": "touch file"}));
    let server = ModelServer::start([touch(), touch(), Reply::text("Could not.")]);
    let output = server.scratch().env("VIS_ALLOW", "read").vis(&["turn", "go"]).success();
    assert_eq!(output.stderr.matches("the sandbox stopped a tool: this turn may only read").count(), 1, "{output:?}");
}

#[test]
fn a_turn_runs_from_the_home_folder_whose_secrets_stay_hidden() {
    let scratch = Scratch::new();
    let home = scratch.work();
    let scratch = scratch.env("HOME", home.to_str().unwrap());
    for (path, text) in [(".ssh/id", "word hush"), (".vis/note", "word hush"), ("project/file", "word plain")] {
        scratch.write(path, text);
    }
    let allowed = [
        bash("echo 1 > project/new && ls"),
        write("top", "1\n"),
        bash("echo 2 >> top"),
        ("grep", json!({"pattern": "word"})),
    ];
    let refused =
        [bash("cat .ssh/id"), bash("cat .vis/note"), read(".ssh/id"), write(".aws/config", ""), bash("touch new")];
    let turn = run_confined(&scratch, &[&allowed[..], &refused, &[bash("mv .ssh project/keys")]].concat());
    let outputs: Vec<_> = turn.calls[..4].iter().map(|call| call.ok()).collect();
    assert!(outputs[3].contains("plain") && !turn.record.to_string().contains("hush"), "{}", turn.record);
    turn.calls[4..9].iter().for_each(|call| call.fails("`--allow all`"));
    turn.calls[8].fails("the write tool can add files");
    turn.calls[9].fails("Permission denied");
    assert_eq!(scratch.read("top"), b"1\n2\n");
    assert_eq!(turn.record["files_changed"], json!(["project/new", "top"]));
}

#[test]
fn a_home_deep_in_the_checkout_is_hidden_and_its_neighbours_are_not() {
    let scratch = Scratch::new();
    let home = scratch.work().join(".cache/vis");
    let scratch = scratch.env("VIS_HOME", home.to_str().unwrap());
    scratch.write(".cache/other/file", "");
    scratch.write("code", "");
    scratch.commit_all();
    let work = "echo 1 > code && touch .cache/other/new && git add code";
    let turn = run_confined(&scratch, &[bash(work), bash("head -c 6 .cache/vis/vis.db")]);
    turn.calls[0].ok();
    turn.calls[1].fails("vis's own home is hidden");
    assert_eq!(turn.record["files_changed"], json!([".cache/other/new", "code"]));
}

#[test]
fn a_setting_shows_a_credential_folder_but_never_the_home_of_vis() {
    let scratch = Scratch::new().env("VIS_SANDBOX_READABLE", "~/.aws:~/.vis").env("VIS_SANDBOX_WRITABLE", "~/.vis");
    scratch.write("../home/.aws/config", "region");
    let steps = [bash("cat ~/.aws/config"), read("~/.aws/config"), bash("touch ~/.aws/new"), bash("cat ~/.vis/vis.db")];
    let turn = run_confined(&scratch, &steps);
    assert!(turn.calls[..2].iter().all(|call| call.ok().contains("region")));
    turn.calls[2..].iter().for_each(|call| call.fails("the sandbox"));
}

#[test]
fn a_relative_folder_in_a_setting_is_refused() {
    let server = ModelServer::start([]);
    server.scratch().env("VIS_SANDBOX_WRITABLE", "build").vis(&["turn", "go"]).exits(2).says("not an absolute path");
}

#[test]
fn instructions_and_skills_are_read_under_the_policy_through_links_too() {
    let scratch = Scratch::new();
    let skill = |text: &str| format!("---\ndescription: {text}\n---\n");
    scratch.write("../home/.ssh/SKILL.md", skill("hush"));
    scratch.write("../shared/SKILL.md", skill("linked skill"));
    scratch.write("../home/.vis/skills/own/SKILL.md", skill("own skill"));
    let links = "mkdir -p .agents/skills/file; ln -s ~/.ssh/SKILL.md AGENTS.md; cd .agents/skills
        ln -s ~/.ssh/SKILL.md file/SKILL.md; ln -s ~/.ssh folder; ln -s ../../../shared shared";
    scratch.shell(links).success();
    let script = Script::new(&[read("~/.vis/skills/own/SKILL.md"), bash("cat ~/.vis/skills/own/SKILL.md")]).at(None);
    let turn = script.run(&scratch, &[]);
    let prompt = script.system_prompt();
    assert!(prompt.contains("linked skill") && prompt.contains("own skill") && !prompt.contains("hush"), "{prompt}");
    assert!(turn.calls.iter().all(|call| call.ok().contains("own skill")));
    for told in ["ignored AGENTS.md: it leads to", "ignored the skill .agents/skills/file/SKILL.md", "`--allow all`"] {
        assert!(turn.warnings().contains(told), "{}", turn.warnings());
    }
    let unconfined = Script::new(&[]);
    unconfined.run(&scratch, &[]);
    assert!(unconfined.system_prompt().contains("hush"));
}

/// As on a kernel that was built without Landlock.
fn without_landlock(command: Command) -> Command {
    refusing(command, &[libc::SYS_landlock_create_ruleset], libc::ENOSYS)
}

#[test]
fn without_a_sandbox_bash_is_withheld_and_the_file_tools_keep_to_the_policy() {
    let calls = [write("inside", ""), write("../outside", ""), bash("touch ran")];
    let server = ModelServer::start([Reply::calls(calls.clone()), Reply::text("Done.")]);
    let scratch = server.scratch();
    let turn = |args: &[&str]| Output::of(without_landlock(scratch.command(args)).spawn().unwrap()).success();
    let made = || ["inside", "../outside", "ran"].map(|path| scratch.work().join(path).exists());
    turn(&["turn", "go"]).says("`bash` is withheld").says("`--allow all` runs commands");
    assert_eq!(server.requests()[0].tool_names(), ["read", "edit", "write", "give_up"]);
    assert_eq!(made(), [true, false, false]);

    server.push(Reply::calls(calls));
    server.push(Reply::text("Done."));
    assert!(!turn(&["turn", "-c", "again", "--allow", "all"]).stderr.contains("withheld"));
    assert_eq!(made(), [true; 3]);
}

#[test]
fn no_tool_makes_vis_drop_its_locks_on_the_store() {
    let scratch = Scratch::new();
    run(&scratch, &[]);
    scratch.shell("ln ~/.vis/vis.db hard; ln ~/.vis/vis.db-shm shared; ln -s ~/.vis/vis.db AGENTS.md").success();
    let locks = || bash(&format!("{FIND_VIS}; grep -c \"POSIX.* $vis \" /proc/locks"));
    let grep = ("grep", json!({"pattern": "SQLite", "path": "~/.vis"}));
    let refused = [read("~/.vis/vis.db"), read("hard"), read("shared"), write("~/.vis/vis.db", "")];
    let turn = run(&scratch, &[&refused[..], &[grep, locks()]].concat());
    turn.calls[..4].iter().for_each(|call| call.fails("vis's own store"));
    assert_eq!(turn.calls[5].ok(), "2\n");
}

#[test]
fn the_temporary_folder_goes_with_the_turn_and_saved_output_after_a_day() {
    let scratch = Scratch::new();
    let left = || scratch.shell("cd $TMPDIR; find . -mindepth 1 -printf '%y\\n' | sort | tr -d '\\n'").stdout;
    run_confined(&scratch, &[bash("mkdir -p $TMPDIR/a/b && chmod 0 $TMPDIR/a")]).calls[0].ok();
    assert_eq!(left(), "");
    let spill = || run_confined(&scratch, &[bash("touch $TMPDIR/scrap; seq 3000")]).calls[0].ok();
    let saved = spill().rsplit_once(": ").unwrap().1.trim_end_matches(']').to_owned();
    spill();
    assert_eq!(left(), "ddff");
    assert!(run_confined(&scratch, &[read(&saved)]).calls[0].ok().contains("1\n"));
    scratch.shell("mkdir $TMPDIR/vis-other; touch -d '25 hours ago' $TMPDIR/*").success();
    spill();
    assert_eq!(left(), "ddf");
    assert!(scratch.root().join("tmp/vis-other").exists() && !std::fs::exists(saved).unwrap());
}
