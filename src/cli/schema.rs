//! `vis schema`

use clap::ValueEnum;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::App;
use super::attachments::AttachmentContent;
use super::printer::Failure;
use crate::protocol::{Attachment, Block, Event, Result, Session, Turn};
use crate::provider::ModelRow;
use crate::session::SessionReport;
use crate::transcript::{ExportLine, ImportSummary};

/// Print the JSON Schema of a record, or list the records
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis schema turn --jq '.properties | keys'")]
pub struct Args {
    /// The record
    #[arg(ignore_case = true)]
    name: Option<Record>,
}

#[derive(Debug, Clone, Copy, ValueEnum)]
enum Record {
    /// What `turn --json` prints
    Turn,
    /// A line of `--output jsonl`
    Event,
    /// An item of a turn's `content`
    Block,
    /// What a failure prints with --json when there is no turn
    Error,
    /// A row of `sessions list`
    Session,
    /// A row of `sessions search`
    SearchMatch,
    /// A row of `sessions usage`
    Usage,
    /// What `sessions read` prints
    SessionRead,
    /// A line of `sessions export`
    Export,
    /// What `sessions import` prints
    Import,
    /// What `sessions diff` prints
    Diff,
    /// A row of `sessions diff --stat`
    FileStat,
    /// A row of `sessions apply`, `undo` and `recover`
    ChangedFile,
    /// What `review --json` prints
    Review,
    /// What `eval --json` prints
    Eval,
    /// What `batch` prints for a job that did not become a turn
    JobFailure,
    /// A file kept with a session
    Attachment,
    /// What `attachments read` prints
    AttachmentRead,
    /// What `settings get`, `set` and `unset` print
    Setting,
    /// A row of `settings list`
    SettingRow,
    /// What `trust` prints
    Trust,
    /// A row of `doctor`
    Doctor,
    /// A row of `ext catalog`
    CatalogEntry,
    /// A row of `ext list` and `ext check`
    Extension,
    /// What `ext call` prints
    Call,
    /// What `ext install` and `ext remove` print
    Installed,
    /// A row of `models`
    Model,
    /// What `models login`, `logout` and `status` print
    ProviderStatus,
}

pub fn run(app: &App, args: &Args) -> Result<()> {
    let Some(record) = args.name else {
        let names = Record::value_variants().iter().filter_map(Record::to_possible_value);
        let names: Vec<_> = names.map(|value| value.get_name().to_owned()).collect();
        return app.printer.value(&names, || names.join("\n"));
    };
    let schema = match record {
        Record::Turn => of::<Turn>(),
        Record::Event => of::<Event>(),
        Record::Block => of::<Block>(),
        Record::Error => of::<Failure>(),
        Record::Session => of::<Session>(),
        Record::SearchMatch => of::<crate::session::SearchMatch>(),
        Record::Usage => of::<crate::store::UsageRow>(),
        Record::SessionRead => of::<SessionReport>(),
        Record::Export => of::<ExportLine>(),
        Record::Import => of::<ImportSummary>(),
        Record::Diff => of::<super::sessions::DiffReport>(),
        Record::FileStat => of::<crate::session::FileStat>(),
        Record::ChangedFile => of::<crate::session::ChangedFile>(),
        Record::Review => of::<crate::review::Review>(),
        Record::Eval => of::<crate::eval::Evaluation>(),
        Record::JobFailure => of::<super::batch::JobFailure>(),
        Record::Attachment => of::<Attachment>(),
        Record::AttachmentRead => of::<AttachmentContent>(),
        Record::Setting => of::<crate::admin::SettingValue>(),
        Record::SettingRow => of::<super::settings::SettingRow>(),
        Record::Trust => of::<crate::admin::TrustReport>(),
        Record::Doctor => of::<crate::admin::Finding>(),
        Record::CatalogEntry => of::<crate::ext::CatalogEntry>(),
        Record::Extension => of::<crate::admin::extensions::ExtensionRow>(),
        Record::Call => of::<super::ext::CallResult>(),
        Record::Installed => of::<crate::ext::Installed>(),
        Record::Model => of::<ModelRow>(),
        Record::ProviderStatus => of::<crate::admin::ProviderStatus>(),
    };
    app.printer.value(&schema, || format!("{:#}", schema.as_value()))
}

/// The schema of what we print, in which a field that may be null is still always there.
fn of<T: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<T>()
}
