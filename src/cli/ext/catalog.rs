//! `vis ext catalog`

use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};

use crate::admin::extensions::Inventory;
use crate::cli::App;
use crate::cli::shared_args::ExtensionArgs;
use crate::ext::{Catalog, Freshness, Origin};
use crate::file::{SAVE_AS_UTF8, decode_text};
use crate::protocol::{Error, Kind, Result};
use crate::render::{catalog_markdown, catalog_text, tell_warning};
use crate::session::upload::read_file;

/// Print the reference of every tool, command, setting and hook
///
/// It calls no tool, and starts no host whose extension is unchanged.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis ext catalog --jq '.[] | select(.kind == \"tool\") | .signature'
  vis ext catalog --trust --scope project --format md > TOOLS.md
  vis ext catalog --trust --scope project --check TOOLS.md")]
pub struct Args {
    /// Only this extension, tool or command; vis's own tools are `built-in`
    name: Option<String>,
    #[command(flatten)]
    given: ExtensionArgs,
    /// What to print [default: text, and md with --check]
    #[arg(long, ignore_case = true)]
    format: Option<Format>,
    /// Which extensions to cover
    #[arg(long, ignore_case = true, default_value = "all")]
    scope: Scope,
    /// Fail unless FILE is what would be printed. Every host is asked anew
    #[arg(long, value_name = "FILE")]
    check: Option<PathBuf>,
    /// Ask every host anew
    #[arg(long)]
    refresh: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    /// A page to commit: in a stable order, and with no path of this machine
    #[value(alias = "markdown")]
    Md,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Scope {
    All,
    /// Leave out your own
    Project,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let last = if args.scope == Scope::Project { Origin::Project } else { Origin::User };
    let freshness = if args.refresh || args.check.is_some() { Freshness::Fresh } else { Freshness::Cached };
    let found = Inventory::load(&app.vis, &args.given.extensions, last, freshness)?;
    if args.check.is_some() { found.require_all() } else { found.require() }?;
    found.extensions.warnings().iter().for_each(|warning| tell_warning(warning));
    let catalog = match &args.name {
        Some(name) => found.catalog().narrowed_to(name)?,
        None => found.catalog(),
    };
    // Freeing every schema takes time, and the process is about to end.
    let (catalog, _) = (ManuallyDrop::new(catalog), ManuallyDrop::new(found));
    match (&args.check, args.format) {
        (Some(file), format) => {
            check(file, &page(app, &catalog, format.unwrap_or(Format::Md)))?;
            if app.printer.wants_json { app.printer.json(&catalog.entries) } else { Ok(()) }
        }
        _ if app.printer.wants_json => app.printer.json(&catalog.entries),
        (None, format) => app.printer.stdout.text(&page(app, &catalog, format.unwrap_or(Format::Text))),
    }
}

fn page(app: &App, catalog: &Catalog, format: Format) -> String {
    if format == Format::Text {
        return catalog_text(catalog);
    }
    // Servers put their folders in descriptions and defaults.
    let places = [(Some(app.vis.workspace().root().to_owned()), "."), (dirs::home_dir(), "~")];
    let places =
        places.into_iter().filter_map(|(path, mark)| Some((path.filter(|path| path.parent().is_some())?, mark)));
    places.fold(catalog_markdown(catalog), |page, (path, mark)| without_path(&page, &path.to_string_lossy(), mark))
}

/// Only where it is a whole path or the start of one: `/work` is not in `/workshop` or `a/work`.
fn without_path(page: &str, path: &str, mark: &str) -> String {
    let is_name = |c: char| c.is_alphanumeric() || matches!(c, '_' | '-');
    let mut pieces = page.split(path);
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |done, rest| {
        let is_inside = done.ends_with(is_name) || rest.starts_with(is_name);
        done + if is_inside { path } else { mark } + rest
    })
}

/// An editor's line ends, encoding and trailing spaces make no page stale.
fn check(file: &Path, current: &str) -> Result<()> {
    let committed = decode_text(&read_file(file)?).ok_or_else(|| {
        Error::new(Kind::InvalidInput, format!("{} is not text", file.display())).with_hint(SAVE_AS_UTF8)
    })?;
    let lines = |text: &str| text.trim_end().lines().map(|line| line.trim_end().to_owned()).collect::<Vec<_>>();
    let (old, new) = (lines(&committed), lines(current));
    let Some(at) = (0..old.len().max(new.len())).find(|&at| old.get(at) != new.get(at)) else { return Ok(()) };
    let wanted = new.get(at).map_or("not be there".into(), |line| format!("be {:?}", format!("{line:.200}")));
    Err(Error::new(Kind::Stale, format!("{} is stale: line {} should {wanted}", file.display(), at + 1))
        .with_hint(format!("run this again with `--format md > {}` in place of --check", file.display())))
}
