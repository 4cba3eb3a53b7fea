//! Sessions as one self-contained page. Stored text enters it through `text` and `prose` alone, and
//! a content security policy forbids scripts and loads as a second defence.

mod chart;
mod eval;
mod head;
mod text;
mod turn;

pub use self::eval::{eval_page_run, eval_page_start};
use self::head::head;
use self::text::{badge, text};
use super::outline;
use super::words::{counted, dollars, one_line, utc_time};
use crate::protocol::{Session, Status, Turn};
use crate::session::Document;

pub const PAGE_END: &str = "</main>\n</body>\n</html>\n";

/// All that comes before the first session. Several get a table of contents.
pub fn page_start(sessions: &[Session]) -> String {
    let (title, contents) = match sessions {
        [one] => (text(&one_line(outline::title(one), 200)), String::new()),
        _ => (counted(sessions.len() as u64, "session"), contents(sessions)),
    };
    head(&title, "", "") + &contents
}

fn contents(sessions: &[Session]) -> String {
    let row = |(number, session): (usize, &Session)| {
        let cost = session.cost_usd.map(|cost| format!(" · {}", dollars(cost))).unwrap_or_default();
        let about = format!("{} · {}{cost}", utc_time(session.created_at), counted(session.turn_count.into(), "turn"));
        link_row(&format!("s{number}"), outline::title(session), &about, session.status)
    };
    let rows: String = (1..).zip(sessions).map(row).collect();
    format!("<h1>{}</h1>\n<nav><ol>\n{rows}</ol></nav>\n", counted(sessions.len() as u64, "session"))
}

/// `number` is the session's place on the page, from 1.
pub fn page_session(number: usize, document: &Document) -> String {
    let Document { session, turns, attachments } = document;
    let fact = |(label, value): (&str, String)| format!("<dt>{label}</dt><dd>{}</dd>\n", text(&value));
    let facts: String = outline::session_facts(session).into_iter().map(fact).collect();
    let mut html = format!(
        "<article id=\"s{number}\">\n<header><h1>{}</h1>{}</header>\n<dl>\n{facts}</dl>\n{}{}",
        text(outline::title(session)),
        badge(session.status),
        turn_links(number, turns),
        turn::attachments(attachments),
    );
    html.extend((1..).zip(turns).map(|(place, turn)| turn::section(&anchor(number, place), place, turn)));
    html + "</article>\n"
}

/// A few turns are quicker to scroll through than to pick from.
fn turn_links(session: usize, turns: &[Turn]) -> String {
    if turns.len() < 4 {
        return String::new();
    }
    let row = |(place, turn): (usize, &Turn)| {
        link_row(&anchor(session, place), turn.shown_request(), &utc_time(turn.created_at), Some(turn.status))
    };
    let rows: String = (1..).zip(turns).map(row).collect();
    let open = if turns.len() <= 12 { " open" } else { "" };
    format!("<details class=\"aside\"{open}><summary>Turns</summary><nav><ol>\n{rows}</ol></nav></details>\n")
}

fn anchor(session: usize, turn: usize) -> String {
    format!("s{session}-t{turn}")
}

fn link_row(anchor: &str, label: &str, about: &str, status: Option<Status>) -> String {
    let label = text(&one_line(label, 120));
    format!("<li><a href=\"#{anchor}\">{label}</a><span class=\"quiet\">{about}</span>{}</li>\n", badge(status))
}
