//! Whatever a turn does, and wherever it, an `apply` or an `undo` is killed, the user's files come back as the user left
//! them. `VIS_PROPERTY_RUNS=500` runs the long form.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use fastrand::Rng;
use serde_json::json;

use crate::journal::wait_for_journals;
use crate::support::{ModelServer, Received, Reply, Scratch, Wire};

const PATHS: [&str; 10] =
    ["clean", "src/clean", "dirty", "untracked", "secret.rot", "text.txt", "local.db", "data/rows", "new", "data/new"];
const SETUP: &str = r"set -e; git init -q; git config user.name test; git config user.email test@example.com
    git config filter.rot.clean 'tr a-z n-za-m'; git config filter.rot.smudge 'tr a-z n-za-m'
    printf '*.rot filter=rot\n*.txt text=auto\n' > .gitattributes; printf '*.db\ndata/\n' > .gitignore
    mkdir src data bulk; for f in clean src/clean dirty secret.rot $(seq -f bulk/%g 40); do echo first $f > $f; done
    printf 'mixed\r\nends\n' > text.txt; find . -type f ! -path './.git/*' -exec touch -d '1 hour ago' {} +
    git add -A; git commit -qm files; git branch kept; for f in dirty untracked local.db data/rows; do echo own $f > $f; done";

type Files = BTreeMap<PathBuf, Vec<u8>>;

/// The user, who edits files while the turn waits for the model.
struct User {
    random: Rng,
    work: PathBuf,
    /// As they would be had no turn run.
    files: Files,
    is_at_work: bool,
    steps_left: usize,
    /// The model's last call, if that was to a file tool.
    write: Option<Reply>,
}

impl User {
    fn edit(&mut self) {
        let path = Path::new(self.random.choice(PATHS).unwrap());
        if self.random.u8(..5) == 0 && std::fs::remove_file(self.work.join(path)).is_ok() {
            self.files.remove(path);
            return;
        }
        // It is binary, so that no two versions merge.
        let content = format!("\0user {}\n", self.random.u64(..));
        std::fs::create_dir_all(self.work.join(path).parent().unwrap()).unwrap();
        std::fs::write(self.work.join(path), &content).unwrap();
        self.files.insert(path.into(), content.into());
    }

    fn next_reply(&mut self, request: &Received) -> Reply {
        let is_refused =
            request.tool_results().pop().is_some_and(|result| result.contains(vis::internals::UNSEEN_FILE));
        if let Some(write) = self.write.clone().filter(|_| is_refused) {
            return write;
        }
        if self.is_at_work && self.random.bool() {
            self.edit();
        }
        let Some(left) = self.steps_left.checked_sub(1) else { return Reply::text("done") };
        self.steps_left = left;
        let (random, mark) = (&mut self.random, format!("turn {left}"));
        let [one, other] = [(); 2].map(|()| random.choice(PATHS).unwrap());
        self.write = (random.u8(..5) == 0).then(|| Reply::call("write", json!({"path": one, "content": mark})));
        if let Some(write) = &self.write {
            return write.clone();
        }
        let commands = [
            format!("echo {mark} > {one}"),
            format!("echo {mark} >> {one}; sleep 0.02"),
            format!("rm {one}"),
            format!("mv {one} {other}"),
            format!("for f in bulk/*; do echo {mark} >> $f; done"),
            format!("mv data assets-{left}"),
            "git clean -qfdx".into(),
            "git reset -q --hard".into(),
            "git stash -q --all; git stash clear".into(),
            "git branch -qD kept".into(),
            "rm -rf .git".into(),
        ];
        let command = [(); 2].map(|()| random.choice(&commands).unwrap().as_str()).join("; ");
        Reply::call("bash", json!({"command": command}))
    }
}

fn files_in(work: &Path) -> Files {
    let entries = walkdir::WalkDir::new(work).into_iter().filter_entry(|entry| entry.file_name() != ".git");
    let files = entries.map(Result::unwrap).filter(|entry| entry.file_type().is_file());
    files.map(|it| (it.path().strip_prefix(work).unwrap().to_owned(), std::fs::read(it.path()).unwrap())).collect()
}

/// Kills the command at a random point of the time that it last took, and says whether that came before its end.
fn kill(scratch: &Scratch, arguments: &[&str], random: &mut Rng, takes: &mut Duration) -> bool {
    let (limit, began) = (takes.mul_f64(random.f64() * 1.3), Instant::now());
    let mut child = scratch.command(arguments).spawn().unwrap();
    while began.elapsed() < limit && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_micros(200));
    }
    let _ = child.kill();
    let is_killed = child.wait().unwrap().code().is_none();
    *takes = if is_killed { takes.mul_f64(1.1) } else { began.elapsed() };
    is_killed
}

#[test]
fn no_version_of_a_users_file_is_lost() {
    let runs = std::env::var("VIS_PROPERTY_RUNS").map_or(25, |runs| runs.parse().unwrap());
    let (mut times, mut kills) = ([Duration::from_millis(200); 3], [0; 3]);
    for seed in 0..runs {
        println!("seed {seed}");
        let mut random = Rng::with_seed(seed);
        let is_draft = random.u8(..4) == 0;
        let (work, files, steps_left) = (PathBuf::new(), Files::new(), random.usize(1..6));
        let user = User { random: random.fork(), work, files, is_at_work: !is_draft, steps_left, write: None };
        let user = Arc::new(Mutex::new(user));
        let answering = user.clone();
        let scratch =
            ModelServer::answering(Wire::Chat, move |request| answering.lock().unwrap().next_reply(request)).scratch();
        scratch.shell(SETUP).success();
        let branches = scratch.git(&["branch", "-v"]);
        user.lock().map(|mut user| (user.work, user.files) = (scratch.work(), files_in(&scratch.work()))).unwrap();
        let mut run = |kind: usize, arguments: &[&str], random: &mut Rng| {
            kills[kind] += usize::from(kill(&scratch, arguments, random, &mut times[kind]));
        };

        run(0, &["turn", "--name", "s", "go", if is_draft { "--draft" } else { "--json" }], &mut random);
        user.lock().unwrap().is_at_work = false;
        wait_for_journals(&scratch);
        if random.bool() && !is_draft {
            // No supervisor sees a file tool die, so for a moment longer its one file counts as the turn's.
            if user.lock().unwrap().write.is_some() {
                std::thread::sleep(Duration::from_millis(350));
            }
            user.lock().unwrap().edit();
        }
        if scratch.vis(&["sessions", "turns", "s"]).code == Some(0) {
            let undo = ["sessions", "undo", "s", "--skip-conflicts"];
            for _ in 0..3 {
                let is_apply = random.bool();
                run(1 + usize::from(is_apply), if is_apply { &["sessions", "apply", "s"] } else { &undo }, &mut random);
            }
            scratch.vis(&[&undo[..], &["--all"]].concat()).success();
        }

        let (mut found, wanted) = (files_in(&scratch.work()), &user.lock().unwrap().files);
        // A turn that only adds ignored files has nothing to undo.
        found.retain(|path, _| wanted.contains_key(path) || !(path.starts_with("data") || path == "local.db"));
        let text = |files: &Files| {
            format!(
                "{:#?}",
                files.iter().map(|(path, bytes)| format!("{path:?} {}", bytes.escape_ascii())).collect::<Vec<_>>()
            )
        };
        assert!(
            found == *wanted,
            "seed {seed}\n{}",
            similar::TextDiff::from_lines(text(wanted), text(&found)).unified_diff()
        );
        assert_eq!(scratch.git(&["branch", "-v"]), branches, "seed {seed}");
    }
    println!("killed {} turns, {} runs of undo and {} of apply", kills[0], kills[1], kills[2]);
}
