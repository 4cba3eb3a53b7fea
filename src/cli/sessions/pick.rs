//! Lets a person at a terminal pick a session.

use std::io::IsTerminal;

use console::Term;
use dialoguer::FuzzySelect;
use dialoguer::theme::ColorfulTheme;

use crate::cli::{App, signals};
use crate::protocol::{Context, Error, Kind, Result};
use crate::render;
use crate::session::Paging;
use crate::store::SessionFilter;

/// Older sessions are for `sessions search` to find.
const MAX_OFFERED: usize = 1000;

/// The id of the session that was picked.
pub fn session(app: &App) -> Result<String> {
    if !(std::io::stdin().is_terminal() && std::io::stderr().is_terminal()) {
        return Err(Error::new(Kind::Usage, "SESSION is missing, and there is no terminal to pick one at")
            .with_hint("give an id or a name; `vis sessions list` shows them"));
    }
    let paging = Paging { limit: Some(MAX_OFFERED), after: None };
    let mut sessions = app.sessions()?.list(&SessionFilter::default(), &paging)?.rows;
    if sessions.is_empty() {
        return Err(Error::new(Kind::NotFound, "there are no sessions yet").with_hint("`vis turn` starts one"));
    }
    let (terminal, theme) = (Term::stderr(), ColorfulTheme::default());
    // A line that wraps would throw off the redrawing.
    let width = usize::from(terminal.size().1).saturating_sub(3);
    let lines = sessions.iter().map(|session| console::truncate_str(&render::session_line(session), width, "…").into());
    let lines: Vec<String> = lines.collect();
    let picker = FuzzySelect::with_theme(&theme).with_prompt("Session").items(lines).default(0).max_length(15);
    let picked = signals::holding_interrupt(|| {
        let picked = picker.report(false).interact_on_opt(&terminal);
        let _ = terminal.show_cursor();
        picked
    });
    let picked = picked.or_kind(Kind::Io, || "cannot use the terminal".into())?;
    picked.map(|at| sessions.swap_remove(at).id).ok_or_else(|| Error::new(Kind::Cancelled, "no session was picked"))
}
