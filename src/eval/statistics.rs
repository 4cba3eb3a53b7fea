//! How sure a pass rate is, and whether it has dropped.

use std::iter::Sum;

/// The normal quantile of a two-sided 95% interval.
const Z: f64 = 1.959_964;

/// The counted runs of one task, or of several.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Tally {
    pub runs: u32,
    pub passed: u32,
}

impl Tally {
    pub fn rate(self) -> Option<f64> {
        (self.runs > 0).then(|| f64::from(self.passed) / f64::from(self.runs))
    }
}

impl Sum for Tally {
    fn sum<I: Iterator<Item = Self>>(tallies: I) -> Self {
        tallies.fold(Self::default(), |sum, it| Self { runs: sum.runs + it.runs, passed: sum.passed + it.passed })
    }
}

/// The 95% interval of the pass rate on tasks like these: Wilson's, on the effective number of runs.
pub fn interval(tasks: &[Tally]) -> Option<[f64; 2]> {
    let tasks: Vec<_> = tasks.iter().copied().filter(|task| task.runs > 0).collect();
    let rate = tasks.iter().copied().sum::<Tally>().rate()?;
    let size = effective_runs(&tasks, rate);
    let centre = (rate + Z * Z / (2.0 * size)) / (1.0 + Z * Z / size);
    let half = Z * (rate * (1.0 - rate) / size + (Z / (2.0 * size)).powi(2)).sqrt() / (1.0 + Z * Z / size);
    Some([if rate == 0.0 { 0.0 } else { centre - half }, if rate == 1.0 { 1.0 } else { centre + half }])
}

/// How many independent runs would give the variance that is seen between the tasks. Repeats that always agree are
/// worth one run for each task.
fn effective_runs(tasks: &[Tally], rate: f64) -> f64 {
    let sum =
        |term: &dyn Fn(f64, f64) -> f64| tasks.iter().map(|it| term(it.runs.into(), it.passed.into())).sum::<f64>();
    let (count, runs) = (tasks.len() as f64, sum(&|runs, _| runs));
    let least = runs * runs / sum(&|runs, _| runs * runs);
    if tasks.len() == 1 || rate == 0.0 || rate == 1.0 {
        return least;
    }
    let variance = count / (count - 1.0) * sum(&|runs, passed| (passed - rate * runs).powi(2)) / (runs * runs);
    // A variance from few tasks is itself unsure.
    (rate * (1.0 - rate) / variance * (Z / student_quantile(count - 1.0)).powi(2)).min(runs).max(least)
}

/// Student's counterpart of [`Z`], by the first terms of its series.
fn student_quantile(freedom: f64) -> f64 {
    Z + (Z.powi(3) + Z) / (4.0 * freedom) + (5.0 * Z.powi(5) + 16.0 * Z.powi(3) + 3.0 * Z) / (96.0 * freedom * freedom)
}

/// The chance of as few passes now, or fewer, if each task is as likely to pass now as before. Each pair is one task,
/// before and now. The test is exact: it counts the ways to deal each task's results to the two sides.
pub fn chance_of_drop(pairs: &[(Tally, Tally)]) -> f64 {
    let mut chances = vec![1.0];
    for &(before, now) in pairs {
        let of_task = deals(before, now);
        let mut next = vec![0.0; chances.len() + of_task.len() - 1];
        for (so_far, chance) in chances.iter().enumerate() {
            for (passes, of_these) in of_task.iter().enumerate() {
                next[so_far + passes] += chance * of_these;
            }
        }
        chances = next;
    }
    let passed: u32 = pairs.iter().map(|(_, now)| now.passed).sum();
    chances[..=passed as usize].iter().sum::<f64>().min(1.0)
}

/// The hypergeometric chance of each number of passes among the runs of `now`.
fn deals(before: Tally, now: Tally) -> Vec<f64> {
    let all: Tally = [before, now].into_iter().sum();
    let log_ways = |of: u32, chosen: u32| match chosen <= of {
        true => (0..chosen).map(|index| (f64::from(of - index) / f64::from(index + 1)).ln()).sum(),
        false => f64::NEG_INFINITY,
    };
    let ways = |passes| log_ways(all.passed, passes) + log_ways(all.runs - all.passed, now.runs - passes);
    (0..=now.runs).map(|passes| (ways(passes) - log_ways(all.runs, now.runs)).exp()).collect()
}
