//! `vis review`

use std::path::{Path, PathBuf};

use super::log_args::{LogArgs, Summary};
use super::{App, ExitCode, input, signals, stdin, values};
use crate::forge::{Forge, TOKEN_VARIABLES};
use crate::protocol::{Error, Event, Kind, Level, Result, Turn};
use crate::render::words::counted;
use crate::render::{self, TurnProgress};
use crate::review::{self, PartObserver, Review, ReviewRequest, SEVERITIES, Severity};
use crate::session::upload;
use crate::turn::TurnOptions;

/// GitHub drops a step's summary that is larger than 1 MiB.
const MAX_SUMMARY_BYTES: usize = 500_000;

/// Review a change, and print or post the findings
///
/// The change is all since the merge base with --base. Without that, it is the CI job's pull or merge
/// request, or else the uncommitted work. AGENTS.md and skills are taken from the base.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis review
  vis review --base origin/main --fail-on high \"pay attention to locking\"
  vis review --json > review.json && vis review --from review.json --post")]
#[command(mut_arg("schema", |flag| flag.hide(true)))]
#[command(mut_arg("allow", |flag| flag.help("What the tools may do: read, also write in the workspace, also use the network, or all [default: read]")))]
pub struct Args {
    /// What to look for, besides the usual
    #[arg(value_name = "PROMPT", conflicts_with = "from")]
    prompt: Option<String>,
    /// Review the change since the merge base with REF
    #[arg(long, value_name = "REF", conflicts_with = "from", value_parser = values::not_blank)]
    base: Option<String>,
    /// What to print [default: text]
    #[arg(long, value_name = "FORMAT", ignore_case = true)]
    format: Option<Format>,
    /// Exit 6 if a finding has this severity or a higher one
    #[arg(long, value_name = "SEVERITY", ignore_case = true, value_parser = values::choice::<Severity>(SEVERITIES))]
    fail_on: Option<Severity>,
    /// Post the review to the job's pull or merge request, with $GITHUB_TOKEN or $GITLAB_TOKEN
    #[arg(long)]
    post: bool,
    /// Take the review that `vis review --json` saved in FILE, and ask no model; `-` reads it from stdin
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// How many parts of a large change are reviewed at once
    #[arg(short, long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: u16,
    /// Continue the session of this name in this workspace, or start it; further parts get NAME-2 and so on
    #[arg(long, help_heading = "Session")]
    name: Option<String>,
    #[command(flatten)]
    options: TurnOptions,
    /// Run this review at most once to completion, however often it is sent with KEY
    #[arg(long, value_name = "KEY", help_heading = "Session")]
    idempotency_key: Option<String>,
    /// Your own label for the turns, kept in their records
    #[arg(long, value_name = "ID", help_heading = "Session")]
    client_id: Option<String>,
    /// Stop once all the parts together have cost this many US dollars
    #[arg(long, value_name = "USD", value_parser = values::dollars, help_heading = "Tools and limits")]
    max_cost: Option<f64>,
    #[command(flatten)]
    log: LogArgs,
}

#[derive(Debug, Clone, Copy, clap::ValueEnum)]
enum Format {
    /// For a terminal or a log
    Text,
    /// Markdown
    Md,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// GitLab's Code Quality report
    Gitlab,
    /// For reviewdog
    Rdjson,
}

pub fn run(app: &App, args: Args) -> Result<ExitCode> {
    let summary = args.log.open_summary()?;
    Ok(run_review(app, args, &summary).unwrap_or_else(|error| summary.fail_unstarted(app, "review", error)))
}

fn run_review(app: &App, args: Args, summary: &Summary) -> Result<ExitCode> {
    args.check(app)?;
    let (format, fail_on) = (args.format, args.fail_on);
    let forge = args.post.then(|| Forge::of_this_job(&app.vis)).transpose()?;
    let mut review = match &args.from {
        Some(path) => read_saved(path)?,
        None => ask_model(app, args)?,
    };

    let posted =
        forge.filter(|_| review.has_result() && app.cancel.reason().is_none()).map(|forge| post(app, &forge, &review));
    let gate = fail_on.and_then(|severity| review.require_below(severity).err());
    let errors: Vec<_> = [review.error.take(), posted.and_then(Result::err), gate].into_iter().flatten().collect();
    let redactor = app.vis.redactor();
    let mut errors: Vec<_> = errors.into_iter().map(|error| redactor.error(error)).collect();
    review.error = errors.first().cloned();
    errors.extend(print(app, &review, format).err());
    errors.iter().filter(|error| error.kind != Kind::OutputClosed).for_each(render::tell_error);
    let code = errors.first().map_or(0, |error| error.kind.exit_code());
    Ok(summary.append(code, || render::review_markdown(&review, &|_| false, MAX_SUMMARY_BYTES)))
}

impl Args {
    fn check(&self, app: &App) -> Result<()> {
        let usage = |message: &str, hint: &str| Err(Error::new(Kind::Usage, message).with_hint(hint));
        if self.options.schema.is_some() {
            return usage("a review has its own schema", "leave out --schema, or use `vis turn`");
        }
        if self.options.verify_first || self.options.require_change {
            return usage("--verify-first and --require-change are for turns that change files", "leave them out");
        }
        if app.printer.wants_json && matches!(self.format, Some(Format::Text | Format::Md | Format::Github)) {
            return usage("this --format is not JSON, so it cannot go with --json or --jq", "leave out one of them");
        }
        if self.post
            && self.from.is_none()
            && [self.options.allow, self.options.verify_allow].contains(&Some(Level::All))
        {
            let hint = "save the review with --json, and post it with --from in a step of its own";
            return usage("with no sandbox, commands could read the token that --post needs", hint);
        }
        Ok(())
    }
}

fn read_saved(path: &Path) -> Result<Review> {
    match input::is_stdin(path) {
        true => Review::read("stdin", &stdin::read()?),
        false => Review::read(&path.to_string_lossy(), &upload::read_file(path)?),
    }
}

fn ask_model(app: &App, args: Args) -> Result<Review> {
    let Args { prompt, base, post, jobs, name, idempotency_key, client_id, max_cost, log, options, .. } = args;
    let mut options = TurnOptions { name, idempotency_key, client_id, max_cost, ..options };
    // Files may be pipes, so they are read once for all the parts.
    let uploads = input::read_files(&std::mem::take(&mut options.file))?;
    let prompt = if prompt.as_deref() == Some("-") { Some(input::prompt_from_stdin()?) } else { prompt };
    let mut origin = app.origin.unattended("review");
    origin.withheld_variables = if post { &TOKEN_VARIABLES } else { &[] };

    signals::cancel_on_signals(app.cancel.clone())?;
    // A review prints nothing until it ends, so a person at a terminal gets the progress too.
    let is_watched = !log.quiet && console::Term::stderr().is_term();
    let progress = if is_watched { render::Progress::start() } else { log.start_progress() };
    let request = ReviewRequest { base, prompt, uploads, options, origin, width: jobs.into() };
    review::run(&app.vis, request, &app.cancel, |part| progress.turn(part.map(|it| format!("part {it}")).as_deref()))
}

impl PartObserver for TurnProgress {
    fn observe(&self, event: &Event) {
        self.show_with_notices(event);
    }

    fn close(self, turn: &Turn) {
        self.finish(turn);
    }
}

fn post(app: &App, forge: &Forge, review: &Review) -> Result<()> {
    let posted = forge.post(review, &app.cancel)?;
    if let Some(refusal) = &posted.refusal {
        let warning = format!("comments were refused, so their findings are in the summary: {refusal}");
        render::tell_warning(&app.vis.redactor().text(&warning));
    }
    let new = counted(posted.new_comments as u64, "new comment");
    render::tell(&format!("posted the review, with {new}; {} there already", posted.known_comments));
    Ok(())
}

fn print(app: &App, review: &Review, format: Option<Format>) -> Result<()> {
    let (printer, stdout) = (&app.printer, &app.printer.stdout);
    let Some(format) = format.or((!printer.wants_json).then_some(Format::Text)) else { return printer.json(review) };
    if !review.has_result() {
        return Ok(());
    }
    if !matches!(format, Format::Text | Format::Md) {
        render::skipped_lines(review).iter().for_each(|line| render::tell(line));
    }
    match format {
        Format::Text => stdout.styled(&render::review_text(review, stdout.is_terminal())),
        Format::Md => stdout.text(&render::review_markdown(review, &|_| false, usize::MAX)),
        Format::Github => stdout.verbatim(&render::github_annotations(review)),
        Format::Sarif => printer.json(&render::sarif(review)),
        Format::Gitlab => printer.json(&render::code_quality(review)),
        Format::Rdjson => printer.json(&render::rdjson(review)),
    }
}
