//! Combines the results of shards, or of separate evaluations of the same tasks.

use super::record::{Evaluation, Run, TaskRecord, TaskStatus};
use crate::protocol::{Error, Kind, Result};

pub fn merge(parts: Vec<Evaluation>) -> Result<Evaluation> {
    let (mut names, mut tasks) = (Vec::new(), Vec::<TaskRecord>::new());
    for part in parts {
        for row in part.results {
            if !names.contains(&row.name) {
                names.push(row.name);
            }
        }
        for task in part.tasks {
            let is_same = |known: &&mut TaskRecord| {
                known.id == task.id && known.fingerprint.is_some() == task.fingerprint.is_some()
            };
            match tasks.iter_mut().find(is_same) {
                None => tasks.push(task),
                Some(known) if known.fingerprint != task.fingerprint => {
                    return Err(Error::new(
                        Kind::InvalidInput,
                        format!("the results have two different tasks `{}`", task.id),
                    )
                    .with_hint("merge only results of the same tasks file"));
                }
                Some(known) if known.status != TaskStatus::Counted => *known = task,
                Some(known) => task.runs.into_iter().for_each(|run| add(&mut known.runs, run)),
            }
        }
    }
    tasks.sort_by_key(|task| task.line);
    Ok(Evaluation::new(names.iter().map(String::as_str), tasks))
}

/// No run counts twice, and one that was judged takes the place of an earlier try that was not.
fn add(runs: &mut Vec<Run>, run: Run) {
    let has_same_place = |known: &Run| (&known.name, known.repeat) == (&run.name, run.repeat);
    runs.retain(|known| known.outcome.is_counted() || !has_same_place(known));
    let is_known =
        |known: &Run| has_same_place(known) && (known.session_id == run.session_id || !run.outcome.is_counted());
    if !runs.iter().any(is_known) {
        runs.push(run);
    }
}
