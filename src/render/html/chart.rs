//! The chart of success against cost, as SVG.

use super::text::text;
use crate::eval::Row;
use crate::render::eval::{percent, range};
use crate::render::words::one_line;

// The edges of the plot, in a picture of 760 by 360.
const LEFT: f64 = 64.0;
const RIGHT: f64 = 730.0;
const TOP: f64 = 18.0;
const BOTTOM: f64 = 306.0;
/// As many as the style sheet has.
const COLOURS: usize = 6;

/// Each row is a numbered point with its interval. Where a price is unknown, time takes the place of cost.
pub fn chart(rows: &[Row]) -> String {
    let shown = || (1..).zip(rows).filter(|(_, row)| row.runs > 0);
    let has_prices = shown().all(|(_, row)| row.cost_usd.is_some()) && shown().any(|(_, row)| row.cost_usd > Some(0.0));
    let spent = |row: &Row| match has_prices {
        true => row.cost_usd.unwrap_or_default() / f64::from(row.runs),
        false => row.mean_duration_ms.unwrap_or_default() / 1000.0,
    };
    let Some(most) = shown().map(|(_, row)| spent(row)).reduce(f64::max) else { return String::new() };
    let step = tick_step(most);
    let ticks = (most * 1.05 / step).ceil().max(1.0);
    let x = |value: f64| LEFT + (RIGHT - LEFT) * value / (ticks * step);
    let y = |rate: f64| BOTTOM - (BOTTOM - TOP) * rate;
    let (what, sign, unit) = if has_prices { ("cost", "$", "") } else { ("time", "", " s") };

    let mut svg = String::new();
    for rate in [0.0, 0.25, 0.5, 0.75, 1.0] {
        let (y, label) = (y(rate), percent(rate));
        svg += &format!(
            "<path class=\"rule\" d=\"M{LEFT} {y}H{RIGHT}\"/><text class=\"end\" x=\"{}\" y=\"{y}\">{label}</text>\n",
            LEFT - 14.0
        );
    }
    let decimals = (-step.log10().floor()).max(0.0) as usize;
    for value in (0..=ticks as u32).map(|tick| f64::from(tick) * step) {
        let (x, below) = (x(value), BOTTOM + 20.0);
        svg += &format!(
            "<path class=\"rule\" d=\"M{x:.1} {TOP}V{BOTTOM}\"/><text x=\"{x:.1}\" y=\"{below}\">{sign}{value:.decimals$}{unit}</text>\n"
        );
    }
    svg += &format!("<text x=\"{}\" y=\"{}\">Mean {what} of a run</text>\n", (LEFT + RIGHT) / 2.0, BOTTOM + 44.0);
    let (mut legend, mut labels) = (String::new(), Vec::<(f64, f64)>::new());
    for (number, row) in shown() {
        let (rate, ends) = (row.rate.unwrap_or_default(), row.interval.unwrap_or_default());
        let (x, low, high, y) = (x(spent(row)), y(ends[0]), y(ends[1]), y(rate));
        // Rows often share a place, so each number goes to the nearest free one beside its point.
        let is_free = |at: &f64| labels.iter().all(|other| (other.0 - at).hypot(other.1 - y) >= 20.0);
        let side = if x < (LEFT + RIGHT) / 2.0 { 1.0 } else { -1.0 };
        let label = (0..).map(|place| x + side * (17.0 + 21.0 * f64::from(place))).find(is_free).unwrap_or(x);
        labels.push((label, y));
        let (name, colour) = (text(&one_line(&row.name, 120)), colour(number));
        svg += &format!(
            "<g class=\"point {colour}\"><title>{name}: {} ({})</title>\
             <path d=\"M{x:.1} {low:.1}V{high:.1}m-5 0h10M{x:.1} {low:.1}m-5 0h10\"/>\
             <circle cx=\"{x:.1}\" cy=\"{y:.1}\" r=\"5\"/><circle cx=\"{label:.1}\" cy=\"{y:.1}\" r=\"10\"/>\
             <text x=\"{label:.1}\" y=\"{y:.1}\">{number}</text></g>\n",
            percent(rate),
            range(ends)
        );
        legend += &format!("<span>{}{name}</span>\n", marker(number));
    }
    let why =
        if has_prices { "" } else { " Time stands in for cost, since a price is unknown or nothing was charged." };
    format!(
        "<section>\n<h2>Success against {what}</h2>\n<figure>\n\
         <svg viewBox=\"0 0 760 360\" role=\"img\" aria-label=\"Pass rate against mean {what} of a run\">\n{svg}</svg>\n\
         <div class=\"legend\">\n{legend}</div>\n\
         <figcaption>Higher and further left is better. A bar is the 95% interval.{why}</figcaption>\n</figure>\n</section>\n"
    )
}

/// A row's number in its colour.
pub fn marker(number: usize) -> String {
    format!("<span class=\"marker {}\">{number}</span>", colour(number))
}

fn colour(number: usize) -> String {
    format!("c{}", (number - 1) % COLOURS)
}

/// 1, 2 or 5 times a power of ten, such that at most six steps reach `most`.
fn tick_step(most: f64) -> f64 {
    let least = most.max(1e-6) / 6.0;
    let power = 10_f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().map(|factor| factor * power).find(|&step| step >= least).unwrap_or(10.0 * power)
}
