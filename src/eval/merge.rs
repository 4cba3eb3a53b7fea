//! Combines the results of shards, or of separate evaluations of the same tasks.

use super::record::{Evaluation, Run, TaskRecord, TaskStatus};
use crate::protocol::{Error, Kind, Result};

pub fn merge(parts: Vec<Evaluation>) -> Result<Evaluation> {
    let (rows, mut tasks) = (rows_of(&parts)?, Vec::<TaskRecord>::new());
    rows.iter().try_for_each(|(name, _)| check_shards(name, &parts))?;
    for part in parts {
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
    Ok(Evaluation::new(rows, tasks))
}

/// The name and the fingerprint of each.
fn rows_of(parts: &[Evaluation]) -> Result<Vec<(String, Option<String>)>> {
    let mut rows = Vec::<(String, Option<String>)>::new();
    for row in parts.iter().flat_map(|part| &part.results) {
        match rows.iter_mut().find(|(name, _)| *name == row.name) {
            None => rows.push((row.name.clone(), row.fingerprint.clone())),
            Some((_, known @ None)) => known.clone_from(&row.fingerprint),
            Some((name, known)) if row.fingerprint.is_some() && *known != row.fingerprint => {
                let message = format!("the results have rows named `{name}` with different models or options");
                return Err(Error::new(Kind::InvalidInput, message)
                    .with_hint("give every shard the same flags, or each variant a name of its own"));
            }
            Some(_) => {}
        }
    }
    Ok(rows)
}

/// A row must have been run on all the tasks: at once, or in every shard of one split.
fn check_shards(name: &str, parts: &[Evaluation]) -> Result<()> {
    const MAX_NAMED: usize = 10;
    let with_row = parts.iter().filter(|part| part.results.iter().any(|row| row.name == name));
    let shards: Vec<_> = with_row.map(|part| part.shard.unwrap_or([1, 1])).collect();
    let missing = |&[_, count]: &[u64; 2]| {
        let numbers = (1..=count).filter(|&number| !shards.contains(&[number, count]));
        numbers.take(MAX_NAMED).map(|number| format!("{number}/{count}")).collect::<Vec<_>>()
    };
    match shards.iter().map(missing).min_by_key(Vec::len).filter(|missing| !missing.is_empty()) {
        None => Ok(()),
        Some(missing) => Err(Error::new(Kind::InvalidInput, format!("`{name}` lacks shards: {}", missing.join(", ")))
            .with_hint("name the result of every shard, even of one that had no tasks")),
    }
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
