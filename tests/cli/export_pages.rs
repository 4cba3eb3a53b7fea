//! `vis sessions export --format md|html`

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;
use sha2::{Digest, Sha256};

use crate::attachments::png;
use crate::support::{ModelServer, Reply, Scratch};

/// A session named `s` with reasoning, calls, an edit and a failed turn.
fn worked_session() -> Scratch {
    let edit = json!({"path": "a.sql", "edits": [{"oldText": "-- old", "newText": "<new>"}]});
    let scratch = ModelServer::start([
        Reply::call("bash", json!({"command": "printf '````\\n# escaped\\n'; exit 1"})).thinking("Let me look."),
        Reply::call("edit", edit),
        Reply::text("# Done\n\nIt is a **Vec<u8>**, see [docs](https://example.com/a?b&c).\n\n|n|\n|-:|\n|1|"),
        Reply::error(402, "no such model"),
        Reply::text("other"),
    ])
    .scratch();
    scratch.write("a.sql", "-- old\n");
    scratch.vis(&["turn", "fix <it>", "--name", "s"]).success();
    scratch.vis(&["turn", "again", "-s", "s"]).exits(1);
    scratch
}

fn export(scratch: &Scratch, format: &str) -> String {
    scratch.vis(&["sessions", "export", "--all", "--format", format]).success().stdout
}

#[track_caller]
fn assert_in_order(page: &str, parts: &[&str]) {
    parts.iter().fold(page, |rest, part| rest.split_once(part).unwrap_or_else(|| panic!("no {part:?} in {rest}")).1);
}

#[test]
fn html_tells_the_whole_story() {
    assert_in_order(
        &export(&worked_session(), "html"),
        &[
            "<title>fix &lt;it&gt;</title>",
            "<summary>Reasoning</summary>",
            "Let me look.",
            "<details class=\"call\" open><summary><b>bash</b>",
            "badge failed",
            "<span class=\"removed\">--- old\n</span><span class=\"added\">+&lt;new&gt;\n</span>",
            "<h3>Done</h3>",
            "<strong>Vec&lt;u8&gt;</strong>",
            "<a href=\"https://example.com/a?b&amp;c\"",
            "<td class=\"right\">1</td>",
            "Changed 1 file",
            "30 tokens in, 15 out",
            "Turn 2",
            "no such model",
            "</html>",
        ],
    );
}

#[test]
fn the_policy_allows_the_pages_own_style_and_nothing_else() {
    let page = export(&worked_session(), "html");
    let style = page.split_once("<style>").unwrap().1.split_once("</style>").unwrap().0;
    let hash = BASE64_STANDARD.encode(Sha256::digest(style));
    assert_in_order(&page, &[&format!("\"default-src 'none'; style-src 'sha256-{hash}'; img-src data:;"), "<title>"]);
    assert!(!["<script", " style=", "url(", "@import"].iter().any(|active| page.contains(active)));
}

#[test]
fn markdown_keeps_tool_text_in_a_longer_fence() {
    assert_in_order(
        &export(&worked_session(), "md"),
        &[
            "# fix \\<it\\>\n",
            "## Turn 1 · completed",
            "> fix \\<it>\n",
            "> Let me look.",
            "**Tool call (failed):** bash",
            "`````text\n````\n# escaped\n",
            "\n`````\n",
            "```diff\n--- a.sql\n",
            "It is a **Vec\\<u8>**, see [docs](https://example.com/a?b&c).",
            "**Changed:** a.sql",
            "## Turn 2 · failed",
            "**Error:** ",
        ],
    );
}

#[test]
fn images_are_inline_unless_they_are_for_the_model_alone() {
    let scratch = ModelServer::start([Reply::call("read", json!({"path": "2.png"})), Reply::text("ok")]).scratch();
    (1..=4).for_each(|side| _ = scratch.write(format!("{side}.png"), png(side, side)));
    scratch.vis(&["turn", "look", "--name", "s", "-f", "1.png"]).success();
    scratch.vis(&["attach", "s", "3.png", "--audience", "user"]).success();
    scratch.vis(&["attach", "s", "4.png", "--audience", "model"]).success();
    let page = export(&scratch, "html");
    let is_inline =
        |side| page.contains(&format!("\"data:image/png;base64,{}\"", BASE64_STANDARD.encode(png(side, side))));
    assert_eq!([1, 2, 3, 4].map(is_inline), [true, true, true, false]);
    assert!(page.contains("4.png (image/png"));
}

#[test]
fn an_imported_type_or_filename_makes_nothing_active() {
    let scratch = ModelServer::start([Reply::text("ok")]).scratch();
    scratch.write("drawing.svg", "<svg xmlns='http://www.w3.org/2000/svg' onload='alert(1)'/>");
    scratch.vis(&["turn", "look", "-f", "drawing.svg"]).success();
    let lines = export(&scratch, "jsonl").replace("drawing.svg", r#"\"><script>alert(1)</script>"#);
    for media_type in ["image/svg+xml", "image/png", r#"image/png\" onerror=\"alert(1)"#] {
        let other = Scratch::new();
        other.vis_with_stdin(&["sessions", "import", "-"], lines.replace("text/plain", media_type)).success();
        let page = export(&other, "html");
        assert!(page.contains("&quot;&gt;&lt;script&gt;"));
        assert!(!["<script", "<img", "<svg", "onerror=\""].iter().any(|active| page.contains(active)), "{page}");
    }
}

#[test]
fn several_sessions_share_a_page_and_a_wrong_name_writes_nothing() {
    let scratch = worked_session();
    scratch.vis(&["turn", "second session"]).success();
    let parts = ["<h1>2 sessions</h1>", "href=\"#s1\"", "href=\"#s2\"", "id=\"s1\"", "id=\"s2\"", "second session"];
    assert_in_order(&export(&scratch, "html"), &parts);
    assert_in_order(&export(&scratch, "markdown"), &["# fix", "\n\n# second session\n"]);
    assert_eq!(scratch.vis(&["sessions", "export", "s", "nobody", "--format", "html"]).exits(3).stdout, "");
    scratch.vis(&["sessions", "export", "s", "--format", "md", "--json"]).exits(2);
    assert!(export(&Scratch::new(), "html").contains("<h1>0 sessions</h1>"));
}
