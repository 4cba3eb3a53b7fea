//! Seeded simulations of an evaluation's intervals, and of its test for a drop.

use fastrand::Rng;
use vis::internals::{Tally, chance_of_drop, interval};

const TRIALS: u32 = 2000;

/// Draws a task's own chance of passing, such that the mean over all tasks is the second argument.
type Difficulty = fn(&mut Rng, f64) -> f64;

const ALIKE: Difficulty = |_, mean| mean;
const SPREAD: Difficulty = |rng, mean| rng.f64().powf(1.0 / mean - 1.0);
const ALL_OR_NOTHING: Difficulty = |rng, mean| f64::from(rng.f64() < mean);

fn runs(rng: &mut Rng, chance: f64, runs: u32) -> Tally {
    Tally { runs, passed: (0..runs).filter(|_| rng.f64() < chance).count() as u32 }
}

fn share(trials: u32, mut is_so: impl FnMut() -> bool) -> f64 {
    (0..trials).filter(|_| is_so()).count() as f64 / f64::from(trials)
}

fn holds(tasks: &[Tally], rate: f64) -> bool {
    interval(tasks).is_none_or(|[low, high]| (low..=high).contains(&rate))
}

#[test]
fn the_interval_holds_the_true_rate_however_alike_the_repeats_are() {
    let (mut rng, mut all) = (Rng::with_seed(1), Vec::new());
    for difficulty in [ALIKE, SPREAD, ALL_OR_NOTHING] {
        for (count, repeat) in [(5, 5), (10, 1), (10, 3), (20, 1), (20, 5), (50, 3)] {
            for rate in [0.1, 0.3, 0.5, 0.8] {
                let coverage = share(TRIALS, || {
                    let task = |_| {
                        // Outages take a tenth of the runs.
                        let (chance, counted) = (difficulty(&mut rng, rate), runs(&mut rng, 0.9, repeat).passed);
                        runs(&mut rng, chance, counted)
                    };
                    holds(&(0..count).map(task).collect::<Vec<_>>(), rate)
                });
                assert!(coverage >= 0.90, "{coverage} for {count} tasks, {repeat} repeats and the rate {rate}");
                all.push(coverage);
            }
        }
    }
    let (least, mean) = (all.iter().copied().fold(1.0, f64::min), all.iter().sum::<f64>() / all.len() as f64);
    println!("{} cases: at least {least:.3}, and {mean:.3} on average", all.len());
    assert!((0.945..0.98).contains(&mean), "{mean}");
}

#[test]
fn an_interval_that_took_repeats_for_tasks_would_not() {
    let mut rng = Rng::with_seed(2);
    let coverage = share(TRIALS, || {
        let chances: Vec<_> = (0..20).map(|_| ALL_OR_NOTHING(&mut rng, 0.5)).collect();
        holds(&chances.repeat(5).into_iter().map(|chance| runs(&mut rng, chance, 1)).collect::<Vec<_>>(), 0.5)
    });
    println!("{coverage:.3}");
    assert!(coverage < 0.8, "{coverage}");
}

#[test]
fn single_runs_give_wilsons_interval_and_only_repeats_that_differ_narrow_it() {
    let of = |runs, passes: &[u32]| {
        let tasks: Vec<_> = passes.iter().map(|&passed| Tally { runs, passed }).collect();
        interval(&tasks).unwrap().map(|end| (end * 1000.0).round() as u32)
    };
    assert_eq!(of(1, &[1, 1, 1, 1, 1, 0, 0, 0, 0, 0]), [237, 763]);
    assert_eq!(of(4, &[4, 4, 4, 4, 4, 0, 0, 0, 0, 0]), [237, 763]);
    assert_eq!(of(4, &[2; 10]), [352, 648]);
    assert_eq!((of(3, &[0; 10]), of(3, &[3; 10])), ([0, 278], [722, 1000]));
    assert_eq!(interval(&[Tally::default()]), None);
}

#[test]
fn noise_is_seldom_taken_for_a_drop_and_a_large_drop_is_mostly_found() {
    let mut rng = Rng::with_seed(3);
    let mut alarms = |repeat, factor: f64| {
        share(500, || {
            let pair = |_| {
                let chance = SPREAD(&mut rng, 0.6);
                (runs(&mut rng, chance, repeat), runs(&mut rng, chance * factor, repeat))
            };
            chance_of_drop(&(0..30).map(pair).collect::<Vec<_>>()) <= 0.05
        })
    };
    let found = [alarms(1, 1.0), alarms(3, 1.0), alarms(1, 0.5), alarms(3, 0.5)];
    println!("{found:?}");
    assert!(found[0] <= 0.05 && found[1] <= 0.05 && found[3] > 0.95, "{found:?}");
    let (passed, failed) = (Tally { runs: 1, passed: 1 }, Tally { runs: 1, passed: 0 });
    assert!((chance_of_drop(&[(passed, failed); 5]) - 1.0 / 32.0).abs() < 1e-12);
}
