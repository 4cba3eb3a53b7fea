//! Compares an evaluation with an earlier one, task by task.

use std::path::{Path, PathBuf};

use super::record::{Comparison, Evaluation, TaskRecord};
use super::statistics::{Tally, chance_of_drop};
use crate::protocol::{Error, Kind, Result};

/// The share of unchanged evaluations that may be taken for regressions. The rows divide it among them.
const FALSE_ALARMS: f64 = 0.05;

pub struct Baseline {
    path: PathBuf,
    earlier: Evaluation,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        Ok(Self { path: path.to_owned(), earlier: Evaluation::read(path)? })
    }

    /// The baseline's row for `name`, which is one of `rows`. One row is compared with one whatever their names.
    fn row_for(&self, name: &str, rows: usize) -> Option<&str> {
        match &self.earlier.results[..] {
            [only] if rows == 1 => Some(&only.name),
            all => all.iter().map(|row| row.name.as_str()).find(|earlier| *earlier == name),
        }
    }

    fn tally(&self, row: &str, task: &TaskRecord) -> Option<Tally> {
        let is_same = |earlier: &&TaskRecord| (&earlier.id, &earlier.fingerprint) == (&task.id, &task.fingerprint);
        Some(self.earlier.tasks.iter().find(is_same)?.tally(row)).filter(|tally| tally.runs > 0)
    }

    /// Fails if no run of these rows and tasks could be compared. Call this before anything is paid for.
    pub fn check_fits(&self, names: &[&str], tasks: &[TaskRecord]) -> Result<()> {
        let rows: Vec<_> = names.iter().filter_map(|name| self.row_for(name, names.len())).collect();
        if rows.is_empty() {
            let earlier: Vec<_> = self.earlier.results.iter().map(|row| row.name.as_str()).collect();
            return Err(self
                .unfit(&format!("its rows are named {}", earlier.join(", ")))
                .with_hint("give a model or a variant the same name in both"));
        }
        if !rows.iter().any(|row| tasks.iter().any(|task| self.tally(row, task).is_some())) {
            return Err(self.unfit("it has counted none of these tasks").with_hint(
                "a task is the same if its id, prompt, files, ref, setup, checks and hidden files are; make a new baseline",
            ));
        }
        Ok(())
    }

    fn unfit(&self, why: &str) -> Error {
        Error::new(Kind::InvalidInput, format!("nothing can be compared with {}: {why}", self.path.display()))
    }

    /// Fills in each row's `baseline`. Fails on a regression, and if a complete evaluation has nothing to compare.
    pub fn compare(&self, now: &mut Evaluation) -> Result<()> {
        let paired = |name: &str| {
            let row = self.row_for(name, now.results.len())?;
            let pairs = now.tasks.iter().filter_map(|task| Some((self.tally(row, task)?, task.tally(name))));
            let pairs: Vec<_> = pairs.filter(|(_, now)| now.runs > 0).collect();
            (!pairs.is_empty()).then_some((row, pairs))
        };
        let paired: Vec<_> = now.results.iter().map(|row| paired(&row.name)).collect();
        let compared = paired.iter().flatten().count();
        if compared == 0 && now.is_complete() && !now.tasks.is_empty() {
            return Err(self.unfit("no task was counted in both").with_hint("make a new baseline"));
        }
        let mut drops = Vec::new();
        for (row, paired) in now.results.iter_mut().zip(paired) {
            row.baseline = paired.map(|(name, pairs)| comparison(name, &pairs, FALSE_ALARMS / compared as f64));
            if let Some(drop) = row.baseline.as_ref().filter(|it| it.is_regression) {
                let (before, now) = (drop.rate_before * 100.0, drop.rate_now * 100.0);
                drops.push(format!("{} fell from {before:.0}% to {now:.0}%", row.name));
            }
        }
        if drops.is_empty() {
            return Ok(());
        }
        Err(Error::new(Kind::Regression, format!("a regression against {}: {}", self.path.display(), drops.join(", ")))
            .with_hint("--html shows each run; if the drop is accepted, save this result as the baseline"))
    }
}

fn comparison(name: &str, pairs: &[(Tally, Tally)], threshold: f64) -> Comparison {
    let p_value = chance_of_drop(pairs);
    let all_failed: Vec<_> = pairs.iter().map(|&(before, now)| (before, Tally { passed: 0, ..now })).collect();
    Comparison {
        name: name.to_owned(),
        tasks: pairs.len() as u32,
        rate_before: pairs.iter().map(|pair| pair.0).sum::<Tally>().rate().unwrap_or_default(),
        rate_now: pairs.iter().map(|pair| pair.1).sum::<Tally>().rate().unwrap_or_default(),
        p_value,
        is_regression: p_value <= threshold,
        has_enough_runs: chance_of_drop(&all_failed) <= threshold,
    }
}
