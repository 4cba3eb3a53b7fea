//! `vis workspace`

use super::App;
use crate::protocol::Result;
use crate::render;
use crate::workspace::FileList;

/// Print the workspace's root or its files
#[derive(Debug, clap::Subcommand)]
pub enum Command {
    /// Print the top of the git checkout, or the working folder outside one
    #[command(after_help = "Example:\n  cd \"$(vis workspace root)\"")]
    Root,
    /// List the untracked files that git does not ignore, then the tracked ones, relative to the root
    #[command(after_help = "Example:\n  vis workspace files -z | xargs -0 wc -l")]
    Files {
        /// Walk the folder and ignore nothing; this needs no repository
        #[arg(long)]
        all: bool,
        /// End each path with NUL, and escape nothing
        #[arg(short = 'z', long)]
        null: bool,
    },
}

pub fn run(app: &App, command: &Command) -> Result<()> {
    let workspace = app.vis.workspace();
    match *command {
        Command::Root => {
            if !workspace.is_git() {
                render::tell("not in a git repository, so the workspace is the working folder");
            }
            app.printer.value(&app.vis.workspace_name(), || app.vis.workspace_name())
        }
        Command::Files { all, null } => {
            print_files(app, &if all { workspace.all_files() } else { workspace.git_files()? }, null)
        }
    }
}

fn print_files(app: &App, list: &FileList, ends_in_nul: bool) -> Result<()> {
    list.warnings.iter().for_each(|warning| render::tell_warning(warning));
    if app.printer.wants_json {
        return app.printer.json(&list.paths.iter().map(|path| String::from_utf8_lossy(path)).collect::<Vec<_>>());
    }
    let mut output = Vec::new();
    for path in &list.paths {
        if ends_in_nul {
            output.extend_from_slice(path);
        } else {
            push_escaped(&mut output, path);
        }
        output.push(if ends_in_nul { 0 } else { b'\n' });
    }
    let stdout = &app.printer.stdout;
    if stdout.is_terminal() {
        return stdout.text(&String::from_utf8_lossy(&output));
    }
    if ends_in_nul {
        return stdout.bytes(&output);
    }
    output.utf8_chunks().try_for_each(|chunk| stdout.text(chunk.valid()).and_then(|()| stdout.bytes(chunk.invalid())))
}

/// As in every list for a pipe, but on bytes, since a path need not be UTF-8.
fn push_escaped(output: &mut Vec<u8>, path: &[u8]) {
    for &byte in path {
        match byte {
            b'\\' | b'\t' | b'\n' | b'\r' => output.extend(byte.escape_ascii()),
            _ => output.push(byte),
        }
    }
}
