//! `vis attachments`

use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine as _};
use schemars::JsonSchema;
use serde::Serialize;

use super::{App, stdin, values};
use crate::file::decode_text;
use crate::protocol::{Attachment, AttachmentKind, Audience, Error, Kind, Result};
use crate::render;
use crate::session::attachments::{self, NewFile};
use crate::session::upload::read_file;

/// Add, list and read the files kept with a session
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Keep files with a session; the model gets them with the next turn
    ///
    /// The same filename makes the next version. A file may have up to 32 MiB. All are added, or none.
    #[command(after_help = "Examples:
  vis attachments add nightly spec.pdf screenshot.png
  make 2>&1 | vis attachments add nightly - --filename build.log --audience user")]
    Add {
        /// An id, a prefix of one, or a name
        session: String,
        /// The files; `-` is stdin
        #[arg(id = "files", value_name = "FILE", required = true)]
        files: Vec<PathBuf>,
        #[command(flatten)]
        options: AddOptions,
    },
    /// List every version of a session's files, oldest first
    #[command(after_help = "Example:\n  vis attachments list nightly --jq '.[].filename'")]
    List {
        /// An id, a prefix of one, or a name
        session: String,
        /// Only the versions of this filename
        name: Option<String>,
    },
    /// Print an attachment's record
    #[command(after_help = "Example:\n  vis attachments get nightly build.log --jq .size")]
    Get(Target),
    /// Write an attachment's exact bytes to stdout
    #[command(after_help = "Example:\n  vis attachments read nightly build.log --version -2 > previous.log")]
    Read(Target),
    /// Put an image before the model for the next request only
    #[command(after_help = "Example:\n  vis attachments show nightly screenshot.png")]
    Show(Target),
}

#[derive(Debug, clap::Args)]
pub struct AddOptions {
    /// Who the files are for; the model never gets one for `user` [default: both]
    #[arg(long, requires = "files", ignore_case = true)]
    #[arg(value_parser = values::choice::<Audience>(&["both", "user", "model"]))]
    audience: Option<Audience>,
    /// Keep the one file under this filename
    #[arg(long, value_name = "NAME", requires = "files", value_parser = filename)]
    filename: Option<String>,
}

#[derive(Debug, clap::Args)]
pub struct Target {
    /// An id, a prefix of one, or a name
    session: String,
    /// A filename, or an attachment's id or a prefix of that
    target: String,
    /// Counts from 1, or back from -1, which is the latest
    #[arg(long, value_name = "N", allow_negative_numbers = true)]
    version: Option<i64>,
}

/// An attachment with its content.
#[derive(Serialize, JsonSchema)]
pub struct AttachmentContent {
    #[serde(flatten)]
    attachment: Attachment,
    base64: String,
}

pub fn run(app: &App, command: Command) -> Result<()> {
    let printer = &app.printer;
    match command {
        Command::Add { session, files, options } => add(app, &session, &files, options),
        Command::List { session, name } => printer.list(&attachments::list(&app.session(&session)?, name.as_deref())?),
        Command::Get(it) => printer.record(&attachments::get(&app.session(&it.session)?, &it.target, it.version)?),
        Command::Read(it) => print_content(app, attachments::read(&app.session(&it.session)?, &it.target, it.version)?),
        Command::Show(it) => printer.record(&attachments::show(&app.session(&it.session)?, &it.target, it.version)?),
    }
}

pub fn add(app: &App, session: &str, paths: &[PathBuf], options: AddOptions) -> Result<()> {
    let is_stdin = |path: &PathBuf| path == Path::new("-");
    if (options.filename.is_some() && paths.len() > 1) || paths.iter().filter(|path| is_stdin(path)).count() > 1 {
        return Err(Error::new(Kind::Usage, "--filename and `-` each stand for one file")
            .with_hint("add the files in separate commands"));
    }
    let files = paths.iter().map(|path| {
        let (name, bytes) =
            if is_stdin(path) { ("stdin".into(), stdin::read()?) } else { (path.to_string_lossy(), read_file(path)?) };
        Ok(NewFile { path: options.filename.clone().unwrap_or_else(|| name.into_owned()), bytes, media_type: None })
    });
    let (added, warnings) =
        attachments::add(&app.session(session)?, files, options.audience.unwrap_or(Audience::Both))?;
    warnings.iter().for_each(|warning| render::tell_warning(warning));
    app.printer.list(&added)
}

fn filename(text: &str) -> Result<String, String> {
    if text.contains('/') { Err("a filename holds no `/`".into()) } else { values::not_blank(text) }
}

fn print_content(app: &App, attachment: Attachment) -> Result<()> {
    let (stdout, media) = (&app.printer.stdout, &attachment.media);
    if app.printer.wants_json {
        return app.printer.json(&AttachmentContent { base64: BASE64_STANDARD.encode(&media.bytes), attachment });
    }
    if !stdout.is_terminal() {
        return stdout.bytes(&media.bytes);
    }
    let text = (attachment.kind == AttachmentKind::Text).then(|| decode_text(&media.bytes)).flatten();
    stdout.line(&text.ok_or_else(|| {
        Error::new(Kind::Usage, format!("{} is not text, and would garble the terminal", media.filename))
            .with_hint("send it to a file with `> FILE`")
    })?)
}
