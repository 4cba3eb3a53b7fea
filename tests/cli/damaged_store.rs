//! A store with a block of zeros in it, as a failing disk leaves: a command gives what it gave before, or fails.

use serde_json::json;

use crate::support::{ModelServer, Reply, Scratch, Wire, scale};

const BLOCK: usize = 4096;
const FILES: [&str; 2] = ["vis.db", "vis.db-wal"];
const EXPORT: &[&str] = &["sessions", "export", "--all"];

fn words(random: &mut fastrand::Rng, count: usize) -> String {
    (0..count).map(|_| format!("w{} ", random.u16(..300))).collect()
}

/// It has rows that share a page, that fill one and that span several, in the database and in its log.
fn filled(server: &ModelServer) -> Scratch {
    let (scratch, mut random) = (server.scratch(), fastrand::Rng::with_seed(3));
    let jobs: String = (0..60).map(|_| format!("{}\n", json!({"prompt": words(&mut random, 20)}))).collect();
    scratch.vis_with_stdin(&["batch", "-"], jobs).success();
    for size in [1200, 5000] {
        scratch.write("notes.txt", words(&mut random, size));
        let (title, request) = (words(&mut random, size), words(&mut random, size));
        scratch.vis(&["turn", "--name", "long", "--title", &title, "-f", "notes.txt", &request]).success();
        scratch.vis(&["turn", "--title", &title, &format!("seq {size} > made")]).success();
    }
    scratch.database().execute_batch("PRAGMA wal_checkpoint(TRUNCATE)").unwrap();
    scratch.vis(&["turn", "the newest"]).success();
    scratch
}

fn model() -> ModelServer {
    ModelServer::answering(Wire::Chat, |request| match request.user_texts().pop().unwrap() {
        command if command.starts_with("seq") && request.tool_results().is_empty() => {
            Reply::call("bash", json!({"command": command}))
        }
        said => Reply::text(said),
    })
}

/// Puts the store's files back as they were, but for one block.
fn zero(scratch: &Scratch, sound: &[Vec<u8>; 2], file: usize, block: usize) {
    std::fs::remove_dir_all(scratch.vis_home()).unwrap();
    let mut files = sound.clone();
    files[file].chunks_mut(BLOCK).nth(block).unwrap().fill(0);
    for (name, bytes) in FILES.iter().zip(files) {
        scratch.write(scratch.vis_home().join(name), bytes);
    }
}

/// `VIS_TEST_BLOCKS=1000` is the long form, which tries every block.
#[test]
fn with_any_block_zeroed_a_command_gives_the_same_or_fails() {
    let server = model();
    let scratch = filled(&server);
    let sound = FILES.map(|name| scratch.read(scratch.vis_home().join(name)));
    let commands = [
        EXPORT,
        &["sessions", "export", "--all", "--format", "md"],
        &["sessions", "export", "long"],
        &["sessions", "read", "long", "--json"],
        &["sessions", "list", "--all", "--json"],
        &["sessions", "search", "w7", "--all", "--json"],
    ];
    let answers = commands.map(|command| scratch.vis(command).success().stdout);
    let mut failures = 0;
    // A damaged log leaves an earlier state of the store, which only a backup must refuse.
    for (file, tried) in [(0, commands.len()), (1, 1)] {
        let mut blocks: Vec<_> = (0..sound[file].len().div_ceil(BLOCK)).collect();
        fastrand::Rng::with_seed(5).shuffle(&mut blocks);
        for block in blocks.into_iter().take(scale("VIS_TEST_BLOCKS", 24)) {
            zero(&scratch, &sound, file, block);
            for (command, answer) in commands.iter().zip(&answers).take(tried) {
                let (output, case) = (scratch.vis(command), format!("{command:?}, block {block} of {}", FILES[file]));
                if output.code == Some(0) {
                    assert!(output.stdout == *answer, "{case}");
                } else {
                    assert!(output.code == Some(1) && output.stderr.contains("damaged"), "{case}: {}", output.stderr);
                    failures += 1;
                }
            }
        }
    }
    assert!(failures > 10, "{failures}");
}

#[test]
fn rows_that_were_zeroed_at_the_end_of_a_page_are_not_passed_over() {
    let server = model();
    let scratch = filled(&server);
    let sql = "SELECT pageno FROM dbstat WHERE name = 'sessions' AND pagetype = 'leaf' ORDER BY ncell DESC";
    let page: u32 = scratch.database().query_row(sql, [], |row| row.get(0)).unwrap();
    // Closing that connection has folded the log in.
    let sound = [scratch.read(scratch.vis_home().join("vis.db")), Vec::new()];
    zero(&scratch, &sound, 0, page as usize * 2 - 1);
    assert_eq!(scratch.vis(EXPORT).exits(1).says("is damaged").stdout, "");
    scratch.vis(&["sessions", "list", "--all"]).exits(1).says("is damaged");
}

#[test]
fn a_damaged_log_fails_backups_until_the_loss_is_accepted() {
    let server = model();
    let scratch = filled(&server);
    let sound = FILES.map(|name| scratch.read(scratch.vis_home().join(name)));
    zero(&scratch, &sound, 1, 0);
    scratch.vis(&["turn", "goes on"]).success();
    scratch.vis(EXPORT).exits(1).says("vis.db-wal.damaged");
    scratch.vis(&["doctor"]).exits(1).says("store");
    std::fs::remove_file(scratch.vis_home().join("vis.db-wal.damaged")).unwrap();
    assert!(scratch.vis(EXPORT).success().stdout.contains("goes on"));
}

#[test]
fn a_request_that_really_holds_nuls_is_no_damage() {
    let server = model();
    let scratch = server.scratch();
    let request = format!("before{}after\0", "\0".repeat(5000));
    scratch.vis_with_stdin(&["batch", "-"], json!({"prompt": request}).to_string()).success();
    assert!(scratch.vis(EXPORT).success().stdout.contains(&json!(request).to_string()));
}
