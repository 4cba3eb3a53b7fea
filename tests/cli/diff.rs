//! `sessions diff`: its default session, `--stat`, and the memory that it takes.

use serde_json::json;

use crate::support::{Scratch, shell_model, tree};

const FILES: &str = r"seq 100 > edited; seq 200 300 > moved; seq 400 500 > reworked; seq 3 > gone; printf 'a\0' > data
    printf 'caf\351\n' > latin; ln -s edited link";
const CHANGE: &str = r#"sed -i '1d; s/^50$/a\nb/' edited; mv moved there; mv reworked shifted; echo 1 >> shifted; rm gone link
    printf 'b\0' > data; printf 'th\351\n' > latin; printf '"\\\té\n' > link; echo > 'new one'"#;

fn project(scratch: Scratch, script: &str) -> Scratch {
    scratch.shell(script).success();
    scratch.commit_all();
    scratch
}

#[test]
fn diff_and_apply_default_to_the_latest_session_of_the_workspace() {
    let server = shell_model();
    let scratch = project(server.scratch(), "mkdir sub ../other");
    for command in ["diff", "apply"] {
        scratch.vis(&["sessions", command]).exits(3).says("no session has run in");
    }
    scratch.vis(&["turn", "--draft", "--name", "first", "echo 1 > one"]).success();
    scratch.vis(&["turn", "--draft", "echo 2 > two"]).success();
    scratch.shell("cd ../other && vis turn 'echo 3 > three'").success();
    assert_eq!(scratch.shell("cd sub && vis sessions diff --jq '.files[].path'").success().stdout, "two\n");
    scratch.vis(&["turn", "-s", "first", "true"]).success();
    // A variable that a script left empty must not stand for the latest.
    scratch.vis(&["sessions", "apply", ""]).exits(3);
    assert_eq!(scratch.vis(&["sessions", "apply", "--jq", ".[].path"]).success().stdout, "one\n");
    assert_eq!(scratch.read("one"), b"1\n");
}

#[test]
fn stat_counts_lines_as_git_does() {
    let server = shell_model();
    let scratch = project(server.scratch(), FILES);
    scratch.vis(&["turn", CHANGE]).success();
    let rows = scratch.vis(&["sessions", "diff", "--stat", "--json"]).success().json();
    assert_eq!(
        rows[0],
        json!({"path": "data", "status": "modified", "added": null, "removed": null, "old_path": null})
    );
    let as_numstat = r#".[] | "\(.added // "-")\t\(.removed // "-")\t\([.old_path // empty, .path] | join(" => "))""#;
    scratch.git(&["add", "-A"]);
    assert_eq!(
        scratch.vis(&["sessions", "diff", "--stat", "--jq", as_numstat]).success().stdout,
        scratch.git(&["diff", "--cached", "--numstat"])
    );
    let text = scratch.vis(&["sessions", "diff", "--stat"]).success().stdout;
    assert!(
        text.contains("modified\t2\t2\tedited\t\n") && text.contains("renamed\t1\t0\tshifted\treworked\n"),
        "{text}"
    );
}

#[test]
fn the_patch_is_the_same_streamed_or_filtered_and_applies() {
    let server = shell_model();
    let scratch = project(server.scratch(), FILES);
    scratch.vis(&["turn", &format!("{CHANGE}; yes é | head -50000 > long")]).success();
    let streamed = scratch.vis(&["sessions", "diff", "--json"]).success().json();
    assert_eq!(scratch.vis(&["sessions", "diff", "--jq", "."]).success().json(), streamed);
    let patch = streamed["patch"].as_str().unwrap();
    assert_eq!(scratch.vis(&["sessions", "diff", "--jq", ".patch"]).success().stdout, format!("{patch}\n"));
    let copy = project(Scratch::new(), FILES);
    copy.write("../patch", patch);
    copy.shell("git apply ../patch && rm -rf .git").success();
    scratch.shell("rm -rf .git").success();
    assert_eq!(tree(&copy.work()), tree(&scratch.work()));
}

/// Python is small, and reports on its child alone.
#[cfg(target_os = "linux")]
#[test]
fn memory_does_not_grow_with_the_size_of_the_change() {
    const PEAK_KIB: &str = "import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)";
    let server = shell_model();
    let scratch = project(server.scratch(), "true").env("PEAK", PEAK_KIB);
    for (name, files) in [("small", 1), ("large", 40)] {
        let write = format!("for n in $(seq {files}); do yes $n $(seq 40) | head -c 500000 > $n; done");
        scratch.vis(&["turn", "--draft", "--name", name, &write]).success();
    }
    for flags in ["", "--json", "--jq .patch", "--jq .draft", "--stat"] {
        let [small, large] = ["small", "large"].map(|name| {
            let peak = scratch.shell(&format!("python3 -c \"$PEAK\" vis sessions diff {name} {flags}")).success();
            peak.stdout.trim().parse::<u64>().unwrap()
        });
        assert!(large < small + 10_000, "`{flags}` took {small} KiB for 0.5 MB, and {large} KiB for 20 MB");
    }
}
