//! `vis ext login` and `vis ext logout`

use std::io::IsTerminal;
use std::process::{Command, Stdio};

use serde_json::json;
use url::Url;

use crate::admin::extensions;
use crate::cli::App;
use crate::cli::shared_args::ExtensionArgs;
use crate::ext::{Logout, PendingLogin, runtime};
use crate::protocol::Result;
use crate::render::{tell, tell_warning};
use crate::settings::variable;

/// Log in to an MCP server with OAuth, in a browser on this machine or on another
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext login tracker")]
pub struct LoginArgs {
    /// The server's name
    name: String,
    /// Only print the page to open
    #[arg(long)]
    no_browser: bool,
    #[command(flatten)]
    given: ExtensionArgs,
}

/// Remove an MCP server's tokens, and have them revoked
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  vis ext logout tracker")]
pub struct LogoutArgs {
    /// The server's name
    name: String,
    #[command(flatten)]
    given: ExtensionArgs,
}

pub fn login(app: &App, LoginArgs { name, no_browser, given }: &LoginArgs) -> Result<()> {
    let server = extensions::server(&app.vis, &given.extensions, name)?;
    if server.account.uses_client_credentials() {
        runtime::wait_for(server.account.try_client_credentials())?;
        let text = || format!("The client credentials of `{name}` work. It needs no login.");
        return app.printer.value(&json!({"name": name, "is_stored": false, "scopes": null}), text);
    }
    let pending = runtime::wait_for(server.account.clone().begin_login())?;
    tell(&format!("Open this page to log in to `{name}`:\n\n  {}\n", pending.page));
    tell("A browser on another machine ends at a page that does not load. Paste that page's address here.");
    if !no_browser {
        open_browser(&pending.page);
    }
    read_pasted_address(&pending);
    let scopes = runtime::wait_for(pending.finish())?;
    server.forget_lists();
    app.printer.value(&json!({"name": name, "is_stored": true, "scopes": scopes}), || format!("Logged in to `{name}`."))
}

pub fn logout(app: &App, LogoutArgs { name, given }: &LogoutArgs) -> Result<()> {
    let server = extensions::server(&app.vis, &given.extensions, name)?;
    let outcome = runtime::wait_for(server.account.clone().log_out())?;
    server.forget_lists();
    if let Logout::Forgotten(why) = &outcome {
        tell_warning(&format!("the authorization server may still take the tokens: {why}"));
    }
    let (was_logged_in, is_revoked) = (!matches!(outcome, Logout::NotLoggedIn), matches!(outcome, Logout::Revoked));
    let text = || if was_logged_in { format!("Logged out of `{name}`.") } else { format!("`{name}` had no login.") };
    app.printer.value(&json!({"name": name, "was_logged_in": was_logged_in, "is_revoked": is_revoked}), text)
}

fn open_browser(page: &Url) {
    let has_desktop = variable("DISPLAY").or_else(|| variable("WAYLAND_DISPLAY")).is_some();
    let usual = if cfg!(target_os = "macos") { Some("open") } else { has_desktop.then_some("xdg-open") };
    let usual = usual.filter(|_| std::io::stderr().is_terminal()).map(str::to_owned);
    let Some(program) = variable("BROWSER").or(usual) else { return };
    let mut browser = Command::new(&program);
    browser.arg(page.as_str()).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if let Err(cause) = browser.spawn() {
        tell_warning(&format!("cannot start the browser `{program}`: {cause}"));
    }
}

/// On a thread that is left behind if the browser comes back by itself.
fn read_pasted_address(pending: &PendingLogin) {
    let (page, pasted) = (pending.page.clone(), pending.pasted.clone());
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(std::io::Result::ok).filter(|line| !line.trim().is_empty()) {
            match Url::parse(line.trim()).ok().filter(|url| PendingLogin::is_callback(&page, url)) {
                Some(callback) => return drop(pasted.send(callback)),
                None => tell_warning("that is not where this login ends; paste the whole address, with its `code=`"),
            }
        }
    });
}
