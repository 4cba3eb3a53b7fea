//! Ideas, their links, and their refs in pages.

use std::collections::HashSet;
use std::sync::LazyLock;

use regex::Regex;
use serde::{Deserialize, Deserializer};
use serde_json::{Value, json};

use super::{Notebook, blocks, invalid};
use crate::protocol::{Error, Kind, Result, new_id, now_ms};

const EDGE_TYPES: [&str; 7] =
    ["extends", "supports", "references", "contradicts", "similar_to", "example_of", "parent_of"];
const SELECT_IDEAS: &str = "SELECT _id, ideas.content, title, type, ideas.tags, parent, seq, created, color FROM";
const MAX_IDEA_BYTES: usize = 1 << 20;
/// The index knows no shorter text.
const TRIGRAM: usize = 3;

#[derive(Debug, Default, Deserialize, clap::Args)]
pub struct NewIdea {
    #[arg(allow_hyphen_values = true)]
    pub content: String,
    #[arg(long, value_delimiter = ',')]
    #[serde(default, deserialize_with = "tag_list")]
    pub tags: Vec<String>,
    /// [default: fleeting]
    #[arg(long)]
    pub r#type: Option<String>,
    /// [default: the note]
    #[arg(long)]
    pub parent: Option<String>,
    #[arg(long)]
    pub title: Option<String>,
    #[arg(long)]
    pub color: Option<String>,
    /// The page that gets its ref
    #[arg(long)]
    pub note: Option<String>,
    /// The idea whose ref it follows
    #[arg(long)]
    pub after: Option<String>,
}

#[derive(Debug, Deserialize, clap::Args)]
pub struct IdeaFilter {
    /// Part of the content, in any case
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,
    /// Part of the tags
    #[arg(long)]
    tag: Option<String>,
    #[arg(long)]
    r#type: Option<String>,
    #[arg(long)]
    parent: Option<String>,
    /// [default: 50]
    #[arg(long)]
    limit: Option<usize>,
}

#[derive(Debug, Deserialize, clap::Args)]
pub struct Link {
    source: String,
    target: String,
    /// extends, supports, references, contradicts, similar_to, example_of or parent_of; any other is references
    r#type: Option<String>,
    /// [default: 0.6]
    #[arg(long, allow_negative_numbers = true)]
    weight: Option<f64>,
    #[arg(long)]
    context: Option<String>,
}

/// A list, or a string with commas.
pub(super) fn tag_list<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(deserializer)? {
        Value::String(joined) => Ok(joined.split(',').map(str::to_owned).collect()),
        other => Option::deserialize(other).map(Option::unwrap_or_default).map_err(serde::de::Error::custom),
    }
}

fn distinct(tags: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    tags.map(|tag| tag.trim().to_owned()).filter(|tag| !tag.is_empty() && seen.insert(tag.clone())).collect()
}

/// The text without its hashtags, and the tags.
pub(super) fn parse_tags(text: &str) -> (String, Vec<String>) {
    static HASHTAG: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?:^|[^\S\n]+|(\n))#([\w-]+)").expect("it is valid"));
    (
        HASHTAG.replace_all(text, "$1").trim().replace("\n ", "\n"),
        distinct(HASHTAG.captures_iter(text).map(|found| found[2].to_owned())),
    )
}

fn short_id() -> String {
    new_id().split_off(24)
}

impl Notebook {
    pub(super) fn create_idea(&self, idea: NewIdea) -> Result<Value> {
        let (id, content, tags) = (short_id(), idea.content.trim(), distinct(idea.tags.into_iter()));
        let kind = idea.r#type.as_deref().unwrap_or("fleeting");
        if content.is_empty() || content.len() > MAX_IDEA_BYTES {
            return Err(invalid("an idea needs some text besides its tags, and at most 1 MiB"));
        }
        self.write(|| {
            let note = idea.note.as_deref().map(|note| self.page_id(note)).transpose()?;
            let row = (&id, content, &idea.title, kind, tags.join(", "), idea.parent.as_ref().or(note.as_ref()), now_ms(), &idea.color);
            self.db.execute("INSERT INTO ideas VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)?;
            let mut made = json!({"id": id, "seq": self.db.last_insert_rowid(), "content": content, "tags": tags, "type": kind, "note": note});
            if let Some(note) = &note {
                made["materialised"] = self.insert_into_note(&id, note, idea.after.as_deref())?;
            }
            Ok(made)
        })
    }

    pub(super) fn update_idea(&self, idea: &Value) -> Result<()> {
        let fields = ["content", "title", "type", "tags", "parent", "color", "_id"].map(|name| idea[name].as_str());
        if fields[0].is_none_or(|content| content.trim().is_empty()) {
            return Err(invalid("an idea needs some text"));
        }
        let sql = "UPDATE ideas SET content = ?, title = ?, type = ?, tags = ?, parent = ?, color = ? WHERE _id = ?";
        Ok(self.db.execute(sql, fields).map(drop)?)
    }

    pub(super) fn idea(&self, id: &str) -> Result<Option<Value>> {
        Ok(self.rows(&format!("{SELECT_IDEAS} ideas WHERE _id = ?"), [id])?.pop())
    }

    fn require_idea(&self, id: &str) -> Result<Value> {
        self.idea(id)?.ok_or_else(|| {
            Error::new(Kind::NotFound, format!("there is no idea `{id:.80}`")).with_hint("`vis ideas find` gives ids")
        })
    }

    pub(super) fn all_ideas(&self) -> Result<Vec<Value>> {
        self.rows(&format!("{SELECT_IDEAS} ideas ORDER BY seq"), [])
    }

    pub(super) fn find(&self, filter: &IdeaFilter) -> Result<Vec<Value>> {
        let (mut tests, mut values, mut phrases) = (vec!["TRUE".to_owned()], Vec::new(), Vec::new());
        for (column, wanted) in [("type", &filter.r#type), ("parent", &filter.parent)] {
            if let Some(wanted) = wanted {
                tests.push(format!("{column} = ?"));
                values.push(wanted.clone());
            }
        }
        for (column, wanted) in [("content", &filter.text), ("tags", &filter.tag)] {
            match wanted.as_deref().map(|wanted| wanted.replace('\0', "\u{fffd}")) {
                Some(long) if long.chars().count() >= TRIGRAM => {
                    phrases.push(format!("{column}: \"{}\"", long.replace('"', "\"\"")))
                }
                Some(short) => {
                    // `LIKE` knows no case beyond ASCII, so each letter is given in both of its cases.
                    let letter = |c: char| {
                        if c == ']' || c == '^' {
                            c.into()
                        } else {
                            format!("[{}{}]", c.to_lowercase(), c.to_uppercase().next().unwrap_or(c))
                        }
                    };
                    tests.push(format!("ideas.{column} GLOB ?"));
                    values.push(format!("*{}*", short.chars().map(letter).collect::<String>()));
                }
                None => {}
            }
        }
        let (mut source, mut order) = ("ideas", "seq");
        if !phrases.is_empty() {
            (source, order) = ("idea_words CROSS JOIN ideas ON seq = idea_words.rowid", "idea_words.rowid");
            tests.push("idea_words MATCH ?".into());
            values.push(phrases.join(" AND "));
        }
        let limit = filter.limit.unwrap_or(50).min(i64::MAX as usize);
        self.rows(
            &format!("{SELECT_IDEAS} {source} WHERE {} ORDER BY {order} LIMIT {limit}", tests.join(" AND ")),
            rusqlite::params_from_iter(values),
        )
    }

    pub(super) fn edges(&self, touching: Option<&str>) -> Result<Vec<Value>> {
        match touching {
            Some(id) => self.rows("SELECT * FROM edges WHERE source = ?1 OR target = ?1 ORDER BY rowid", [id]),
            None => self.rows("SELECT * FROM edges ORDER BY rowid", []),
        }
    }

    pub(super) fn neighbors(&self, id: &str) -> Result<Vec<Value>> {
        let others = "SELECT target FROM edges WHERE source = ?1 UNION SELECT source FROM edges WHERE target = ?1";
        self.rows(&format!("{SELECT_IDEAS} ideas WHERE _id IN ({others}) ORDER BY +seq"), [id])
    }

    pub(super) fn link(&self, Link { source, target, r#type, weight, context }: Link) -> Result<Value> {
        let kind = EDGE_TYPES.into_iter().find(|known| r#type.as_deref() == Some(known)).unwrap_or("references");
        if source == target || weight.is_some_and(|weight| !weight.is_finite()) {
            return Err(invalid("a link needs two different ideas, and a weight that is a number"));
        }
        self.write(|| {
            self.require_idea(&source).and(self.require_idea(&target))?;
            if let Some(known) = self
                .rows("SELECT _id FROM edges WHERE source = ? AND target = ? AND type = ?", (&source, &target, kind))?
                .pop()
            {
                return Ok(json!({"id": known["_id"], "existed": true}));
            }
            let id = short_id();
            self.db.execute(
                "INSERT INTO edges VALUES (?, ?, ?, ?, ?, ?)",
                (&id, &source, &target, kind, weight.unwrap_or(0.6), &context),
            )?;
            Ok(json!({"id": id, "source": source, "target": target, "type": kind}))
        })
    }

    pub(super) fn insert_into_note(&self, id: &str, page: &str, after: Option<&str>) -> Result<Value> {
        self.require_idea(id)?;
        let (token, mut result) = (format!("!ideas::#{id}::content="), json!({"ok": true, "where": "append"}));
        self.edit(page, |text| {
            let refs = blocks::refs(text);
            let end_of = |id: &str| {
                refs.iter().find(|it| it.db == "ideas" && it.row.strip_prefix('#') == Some(id)).map(|it| it.end)
            };
            if end_of(id).is_some() {
                result["existed"] = true.into();
                return None;
            }
            let Some(at) = after.and_then(end_of) else {
                return Some(if text.trim().is_empty() {
                    token
                } else {
                    format!("{}\n\n{token}", text.trim_end_matches('\n'))
                });
            };
            result = json!({"ok": true, "where": "after", "after": after});
            let (head, tail) = text.split_at(text[at..].find('\n').map_or(text.len(), |line_end| at + line_end));
            let gap = if tail.trim().is_empty() || tail.starts_with("\n\n") { "" } else { "\n" };
            Some(format!("{head}\n\n{token}{gap}{tail}"))
        })?;
        Ok(result)
    }
}
