//! `vis doctor`

use super::{App, ExitCode};
use crate::admin::{self, Finding, Health};
use crate::protocol::Result;
use crate::render::{self, Cell, Tabular};

/// Check the store, settings, keys and sandbox, and say how to mend each fault
///
/// No provider is contacted. Exits with 1 if a check finds a fault; warnings and notes are no faults.
#[derive(Debug, clap::Args)]
#[command(after_help = "Examples:
  vis doctor --fix
  vis doctor --jq '.[] | select(.status != \"ok\")'")]
pub struct Args {
    /// Fetch what extensions and the chosen model need, and make vis's home owner-only
    #[arg(long)]
    fix: bool,
    /// With --fix, download the local model even if the settings choose another
    #[arg(long, requires = "fix")]
    local_model: bool,
}

pub fn run(app: &App, args: &Args) -> Result<ExitCode> {
    let findings = admin::doctor(&app.settings, args.fix, args.local_model);
    if app.printer.stdout.is_terminal() {
        // A table would cut off the fixes.
        app.printer.value(&findings, || findings.iter().map(paragraph).collect())?;
    } else {
        app.printer.list(&findings)?;
    }
    let faults: Vec<_> = findings.iter().filter(|row| row.status == Health::Fault).map(|row| row.name).collect();
    if !faults.is_empty() {
        render::tell(&format!("found a fault in: {}", faults.join(", ")));
    }
    Ok(ExitCode::from(!faults.is_empty()))
}

fn paragraph(finding: &Finding) -> String {
    let fix = finding.fix.iter().map(|fix| format!("\nfix: {fix}")).collect::<String>();
    let text = format!("{}{fix}", finding.detail).replace('\n', &format!("\n{:22}", ""));
    format!("{:9}{:13}{text}\n", word(finding.status), finding.name)
}

fn word(status: Health) -> &'static str {
    match status {
        Health::Ok => "ok",
        Health::Note => "note",
        Health::Warning => "warning",
        Health::Fault => "fault",
    }
}

impl Tabular for Finding {
    const COLUMNS: &'static [&'static str] = &["name", "status", "detail", "fix"];

    fn cells(&self) -> Vec<Cell> {
        vec![
            Cell::Word(self.name.into()),
            Cell::Word(word(self.status).into()),
            Cell::Text(self.detail.clone()),
            Cell::or_unknown(self.fix.clone(), Cell::Text),
        ]
    }
}
