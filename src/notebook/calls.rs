//! Every call of the notebook, declared once for the command line, the model and the gateway.

use clap::Subcommand;
use serde::Deserialize;
use serde_json::{Value, json};

use super::ideas::{self, IdeaFilter, Link, NewIdea};
use super::{Notebook, graph};
use crate::protocol::{Level, Result};

fn active() -> Option<String> {
    Some("active".into())
}

#[derive(Debug, Deserialize, Subcommand)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum NotesCall {
    /// List the pages, oldest first
    #[command(after_help = "Example:\n  vis notes pages --json")]
    Pages {},
    /// Print a page; `active` is the branch's first
    #[command(after_help = "Example:\n  vis notes read inbox")]
    Read { page: String },
    /// Replace a page, or make it
    #[command(after_help = "Example:\n  vis notes write plan - < plan.md")]
    Write {
        page: String,
        #[arg(allow_hyphen_values = true)]
        content: String,
    },
    /// Add a block to a page
    #[command(after_help = "Example:\n  vis notes append inbox '- [ ] add a test'")]
    Append {
        page: String,
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// What goes before it [default: an empty line]
        #[arg(long, allow_hyphen_values = true)]
        sep: Option<String>,
    },
    /// Remove a page; its children move to its parent
    #[command(after_help = "Example:\n  vis notes delete plan")]
    Delete { page: String },
    /// Make a page, and print its id
    #[command(after_help = "Example:\n  vis notes create 'Release plan' --parent inbox")]
    Create {
        name: String,
        #[arg(long)]
        title: Option<String>,
        /// "" makes a root
        #[arg(long, default_value = "active")]
        #[serde(default = "active")]
        parent: Option<String>,
        /// Its first Markdown
        #[arg(long, allow_hyphen_values = true)]
        source: Option<String>,
    },
    /// Find the pages that hold a text, in any case
    #[command(after_help = "Example:\n  vis notes search flaky")]
    Search {
        #[arg(allow_hyphen_values = true)]
        query: String,
        /// [default: 20]
        #[arg(long)]
        limit: Option<usize>,
    },
    /// Print the whole notebook
    #[command(after_help = "Example:\n  vis notes assembled > notebook.md")]
    Assembled {},
    /// List the pages by parent
    #[command(after_help = "Example:\n  vis notes tree --json")]
    Tree {},
    /// List a page's children
    #[command(after_help = "Example:\n  vis notes children home")]
    Children { page: String },
    /// Add an empty fence headed FENCE SRC
    #[command(after_help = "Example:\n  vis notes add-block inbox db books")]
    AddBlock { page: String, fence: String, src: String },
    /// Add an image: a URL, or files/NAME
    #[command(after_help = "Example:\n  vis notes add-image inbox files/plot.png")]
    AddImage { page: String, src: String },
    /// Add a video
    #[command(after_help = "Example:\n  vis notes add-youtube inbox \"$url\"")]
    AddYoutube { page: String, src: String },
    /// Add a PDF
    #[command(after_help = "Example:\n  vis notes add-pdf inbox files/paper.pdf")]
    AddPdf { page: String, src: String },
    /// Keep data as a file of the branch
    #[command(after_help = "Example:\n  vis notes save-file plot.png - < plot.png")]
    SaveFile {
        name: String,
        #[arg(allow_hyphen_values = true)]
        data: String,
        /// The data is in base64
        #[arg(long)]
        #[serde(default)]
        base64: bool,
    },
    /// Fetch a URL into the branch's files
    #[command(after_help = "Example:\n  vis notes download-to-files \"$url\" paper.pdf")]
    DownloadToFiles { url: String, name: Option<String> },
    /// List a page's blocks
    #[command(after_help = "Example:\n  vis notes parsed inbox --json")]
    Parsed { page: String },
    /// List a page's headings
    #[command(after_help = "Example:\n  vis notes headings inbox")]
    Headings { page: String },
    /// List a page's tasks
    #[command(after_help = "Example:\n  vis notes tasks inbox")]
    Tasks { page: String },
    /// List a page's Markdown tables
    #[command(after_help = "Example:\n  vis notes tables inbox --json")]
    Tables { page: String },
    /// List the ideas that a page refers to
    #[command(after_help = "Example:\n  vis notes ideas inbox")]
    Ideas { page: String },
    /// List a page's databases, with their rows
    #[command(after_help = "Example:\n  vis notes databases inbox --json")]
    Databases { page: String },
    /// List a page's plugins
    #[command(after_help = "Example:\n  vis notes plugins inbox")]
    Plugins { page: String },
    /// List a page's Python handlers
    #[command(after_help = "Example:\n  vis notes handlers inbox")]
    Handlers { page: String },
    /// List a page's refs, with their values
    #[command(after_help = "Example:\n  vis notes refs inbox")]
    Refs { page: String },
    /// Write the cell of a two-way ref such as !books::#1::title=
    #[command(after_help = "Example:\n  vis notes set-ref '!books::#1::title=' Dune")]
    SetRef {
        token: String,
        #[arg(allow_hyphen_values = true)]
        value: String,
    },
    /// Make a table
    #[command(after_help = "Example:\n  vis notes create-table books title year")]
    CreateTable {
        table: String,
        #[serde(default)]
        columns: Vec<String>,
    },
    /// Add rows to a table, from JSON or CSV
    #[command(after_help = "Example:\n  vis notes insert books - < books.csv")]
    Insert {
        table: String,
        #[arg(value_parser = |text: &str| Ok::<Value, String>(text.into()))]
        rows: Value,
    },
    /// List a table's rows
    #[command(after_help = "Example:\n  vis notes rows books")]
    Rows { table: String },
    /// Run one of a page's handlers, unconfined: by its name, its action or its number
    #[command(after_help = "Example:\n  vis notes run inbox tidy.py")]
    Run { page: String, handler: String },
}

#[derive(Debug, Deserialize, Subcommand)]
#[serde(tag = "call", rename_all = "snake_case")]
pub enum IdeasCall {
    /// Make an idea
    #[command(after_help = "Example:\n  vis ideas create 'Cache the index' --tags speed")]
    Create(NewIdea),
    /// Make an idea in a page, with the text's hashtags as its tags
    #[command(after_help = "Example:\n  vis ideas ingest 'Cache the index #speed' inbox")]
    Ingest {
        #[arg(allow_hyphen_values = true)]
        text: String,
        note: String,
        #[arg(long)]
        r#type: Option<String>,
        #[arg(long, value_delimiter = ',')]
        #[serde(default, deserialize_with = "ideas::tag_list")]
        extra_tags: Vec<String>,
        /// The idea whose ref it follows
        #[arg(long)]
        after: Option<String>,
    },
    /// Split a text's hashtags off
    #[command(after_help = "Example:\n  vis ideas parse-tags 'Cache it #speed' --json")]
    ParseTags {
        #[arg(allow_hyphen_values = true)]
        text: String,
    },
    /// Print one idea
    #[command(after_help = "Example:\n  vis ideas get \"$id\"")]
    Get { idea_id: String },
    /// List all ideas
    #[command(after_help = "Example:\n  vis ideas all --json")]
    All {},
    /// List the ideas that pass all the filters
    #[command(after_help = "Example:\n  vis ideas find --tag speed")]
    Find(IdeaFilter),
    /// List all links, or one idea's
    #[command(after_help = "Example:\n  vis ideas edges \"$id\"")]
    Edges { idea_id: Option<String> },
    /// List the ideas that are one link away
    #[command(after_help = "Example:\n  vis ideas neighbors \"$id\"")]
    Neighbors { idea_id: String },
    /// Link two ideas, once for each type
    #[command(after_help = "Example:\n  vis ideas link \"$id\" \"$other\" supports")]
    Link(Link),
    /// Put an idea's ref into a page
    #[command(after_help = "Example:\n  vis ideas insert-into-note \"$id\" inbox")]
    InsertIntoNote {
        idea_id: String,
        note: String,
        /// The idea whose ref it follows
        #[arg(long)]
        after: Option<String>,
    },
    /// Draw all ideas and their links
    #[command(after_help = "Example:\n  vis ideas graph | dot -Tsvg > ideas.svg")]
    Graph {
        #[arg(long, value_enum, ignore_case = true, default_value_t)]
        #[serde(default)]
        format: graph::Format,
    },
}

impl NotesCall {
    /// The least `--allow` for it.
    pub fn level(&self) -> Level {
        use NotesCall::*;
        match self {
            Run { .. } => Level::All,
            DownloadToFiles { .. } => Level::Network,
            Write { .. } | Append { .. } | Delete { .. } | Create { .. } | SaveFile { .. } | SetRef { .. } => {
                Level::Write
            }
            AddBlock { .. }
            | AddImage { .. }
            | AddYoutube { .. }
            | AddPdf { .. }
            | CreateTable { .. }
            | Insert { .. } => Level::Write,
            _ => Level::Read,
        }
    }
}

impl IdeasCall {
    pub fn level(&self) -> Level {
        let writes =
            matches!(self, Self::Create(_) | Self::Ingest { .. } | Self::Link(_) | Self::InsertIntoNote { .. });
        if writes { Level::Write } else { Level::Read }
    }
}

impl Notebook {
    /// `python` runs handlers.
    pub fn notes(&self, call: NotesCall, python: &str) -> Result<Value> {
        use NotesCall::*;
        let done = |outcome: Result<()>| outcome.map(|()| json!(true));
        Ok(match call {
            Pages {} => json!(self.pages()?),
            Read { page } => self.read(&page)?.into(),
            Write { page, content } => done(self.edit(&page, |_| Some(content)))?,
            Append { page, text, sep } => done(self.append(&page, &text, sep.as_deref()))?,
            Delete { page } => done(self.delete(&page))?,
            Create { name, title, parent, source } => {
                self.create(&name, title, parent, source.unwrap_or_default())?.into()
            }
            Search { query, limit } => self.search(&query, limit.unwrap_or(20))?.into(),
            Assembled {} => self.assembled()?.into(),
            Tree {} => json!(self.tree()?),
            Children { page } => json!(self.tree()?.remove(&self.page_id(&page)?).unwrap_or_default()),
            AddBlock { page, fence, src } => done(self.add_block(&page, &fence, &src))?,
            AddImage { page, src } => done(self.add_block(&page, "image", &src))?,
            AddYoutube { page, src } => done(self.add_block(&page, "youtube", &src))?,
            AddPdf { page, src } => done(self.add_block(&page, "pdf", &src))?,
            SaveFile { name, data, base64 } => self.save_text(&name, data, base64)?.into(),
            DownloadToFiles { url, name } => self.download(&url, name)?.into(),
            Parsed { page } => json!(self.blocks(&page)?),
            Headings { page } => self.blocks_of_type(&page, "heading")?,
            Tasks { page } => self.blocks_of_type(&page, "task")?,
            Tables { page } => self.markdown_tables(&page)?,
            Ideas { page } => self.ideas_in(&page)?.into(),
            Databases { page } => self.databases(&page)?,
            Plugins { page } => self.plugins(&page)?,
            Handlers { page } => self.handlers(&page)?.into(),
            Refs { page } => self.refs(&page)?,
            SetRef { token, value } => done(self.set_ref(&token, value))?,
            CreateTable { table, columns } => done(self.create_table(&table, &columns))?,
            Insert { table, rows } => self.insert(&table, rows)?.into(),
            Rows { table } => self.table_rows(&table)?.into(),
            Run { page, handler } => self.run_handler(&page, &handler, python)?,
        })
    }

    pub fn ideas(&self, call: IdeasCall) -> Result<Value> {
        use IdeasCall::*;
        Ok(match call {
            Create(idea) => self.create_idea(idea)?,
            Ingest { text, note, r#type, extra_tags, after } => {
                let (content, mut tags) = ideas::parse_tags(&text);
                tags.extend(extra_tags);
                self.create_idea(NewIdea { content, tags, r#type, note: Some(note), after, ..NewIdea::default() })?
            }
            ParseTags { text } => json!(ideas::parse_tags(&text)),
            Get { idea_id } => self.idea(&idea_id)?.into(),
            All {} => self.all_ideas()?.into(),
            Find(filter) => self.find(&filter)?.into(),
            Edges { idea_id } => self.edges(idea_id.as_deref())?.into(),
            Neighbors { idea_id } => self.neighbors(&idea_id)?.into(),
            Link(link) => self.link(link)?,
            InsertIntoNote { idea_id, note, after } => self.insert_into_note(&idea_id, &note, after.as_deref())?,
            Graph { format } => graph::draw(format, &self.all_ideas()?, &self.edges(None)?).into(),
        })
    }
}
