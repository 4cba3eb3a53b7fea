//! From a line to a request.

use std::collections::HashMap;
use std::path::Path;
use std::str::FromStr;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use super::lines::Line;
use super::options::{Options, Parser, plain, text};
use crate::engine::{Budget, Target, TurnRequest, read_schema, upload_file};
use crate::protocol::{Error, Kind, Result, Schema, Upload, sha256_hex};

/// A job that brings a schema of its own beyond these has it compiled anew.
const MAX_KEPT_SCHEMAS: usize = 64;

pub struct Job {
    pub line: usize,
    pub id: String,
    pub request: Result<TurnRequest>,
}

/// One of the parts that jobs are split into, by their ids alone.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    number: u64,
    count: u64,
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let parts = text.split_once('/').and_then(|(i, n)| Some((i.trim().parse().ok()?, n.trim().parse().ok()?)));
        let shard = parts.filter(|(number, count)| (1..=*count).contains(number));
        shard.map(|(number, count)| Self { number, count }).ok_or("expected I/N with I from 1 to N, such as 2/8")
    }
}

impl Shard {
    /// The shards of one run may be different releases of vis, so this must never change.
    fn holds(self, id: &str) -> bool {
        u64::from_str_radix(&sha256_hex(id.as_bytes())[..16], 16).unwrap_or(0) % self.count == self.number - 1
    }
}

/// What all the jobs of a run have in common.
pub struct Run {
    pub id: String,
    pub defaults: Options,
    pub shard: Option<Shard>,
    pub budget: Option<Budget>,
}

pub struct Jobs {
    run: Run,
    parser: Parser,
    /// Files that every job gets, and schemas, are read once: they may be pipes.
    files: HashMap<String, Upload>,
    schemas: HashMap<String, Schema>,
    /// Most jobs have the options of the one before.
    latest: Option<(Options, TurnRequest)>,
    /// The line of each id that was given.
    lines: HashMap<String, usize>,
}

impl Jobs {
    /// Fails if the defaults name a file or a schema that cannot be used.
    pub fn new(run: Run) -> Result<Self> {
        let given = |name| run.defaults.0.get(name).cloned().unwrap_or_default().into_iter();
        let files = given("file").map(|path| Ok((path.clone(), upload(&path)?))).collect::<Result<_>>()?;
        let schemas = given("schema").map(|it| Ok((it.clone(), read_schema(&it)?))).collect::<Result<_>>()?;
        Ok(Self { run, parser: Parser::new(), files, schemas, latest: None, lines: HashMap::new() })
    }

    /// None for a job of another shard. A job with no id goes by its line's number.
    pub fn job(&mut self, Line { number, text }: Line) -> Option<Job> {
        let mut fields = text.and_then(fields);
        let id = fields.as_mut().ok().and_then(|fields| take(fields, "id").or_else(|| take(fields, "clientid")));
        let id = match id {
            Some(Value::Array(_) | Value::Object(_) | Value::Bool(_)) => {
                fields = Err(bad("`id` must be a string or a number"));
                None
            }
            id => id.map(self::text).filter(|id| !id.trim().is_empty()),
        };
        let name = id.clone().unwrap_or_else(|| number.to_string());
        if self.run.shard.is_some_and(|shard| !shard.holds(&name)) {
            return None;
        }
        let first = id.map_or(number, |id| *self.lines.entry(id).or_insert(number));
        if first != number {
            fields = Err(bad(&format!("the id `{name}` is already that of line {first}")));
        }
        Some(Job { line: number, request: fields.and_then(|fields| self.request(&name, fields)), id: name })
    }

    fn request(&mut self, id: &str, mut fields: Map<String, Value>) -> Result<TurnRequest> {
        let (prompt, mut options) = (take(&mut fields, "prompt"), self.run.defaults.clone());
        fields.into_iter().try_for_each(|(field, value)| self.parser.set(&mut options, &field, value))?;
        let prompt = match prompt {
            Some(Value::String(prompt)) if !prompt.trim().is_empty() => prompt,
            _ => return Err(bad("it needs a `prompt`, as a string that is not empty")),
        };
        let mut given = |name| options.0.remove(name).unwrap_or_default().into_iter();
        let uploads = given("file").map(|path| self.files.get(&path).cloned().map_or_else(|| upload(&path), Ok));
        let uploads = uploads.collect::<Result<_>>()?;
        let schema = given("schema").next().map(|given| self.schema(given)).transpose()?;
        let mut request = TurnRequest {
            prompt,
            uploads,
            schema,
            channel: "batch".into(),
            client_id: Some(id.to_owned()),
            is_literal: true,
            only_reads_by_default: true,
            budgets: self.run.budget.iter().cloned().collect(),
            ..self.with_options(&options)?
        };
        if request.idempotency_key.is_none() && request.target != Target::Ephemeral {
            let identity = json!([self.run.id, id, request.hash(), options]);
            request.idempotency_key = Some(format!("batch:{}", &sha256_hex(identity.to_string().as_bytes())[..32]));
        }
        Ok(request)
    }

    fn with_options(&mut self, options: &Options) -> Result<TurnRequest> {
        let request = match self.latest.take() {
            Some((latest, request)) if latest == *options => request,
            _ => self.parser.request(options)?,
        };
        self.latest = Some((options.clone(), request.clone()));
        Ok(request)
    }

    fn schema(&mut self, given: String) -> Result<Schema> {
        let schema = self.schemas.get(&given).cloned().map_or_else(|| read_schema(&given), Ok)?;
        if self.schemas.len() < MAX_KEPT_SCHEMAS {
            self.schemas.insert(given, schema.clone());
        }
        Ok(schema)
    }
}

fn fields(line: String) -> Result<Map<String, Value>> {
    let form = r#"write a job as {"id": "a", "prompt": "…"}, on one line"#;
    match line.trim_start().chars().next() {
        Some('{') => serde_json::from_str(line.trim()).map_err(|cause| {
            let cause = cause.to_string().replace(" at line 1 column ", " at column ");
            bad(&format!("it opens with a brace, but is not JSON: {cause}")).with_hint(form)
        }),
        Some('[') if serde_json::from_str::<IgnoredAny>(&line).is_ok() => Err(bad("it is a list").with_hint(form)),
        _ => Ok(Map::from_iter([("prompt".to_owned(), line.into())])),
    }
}

fn take(fields: &mut Map<String, Value>, name: &str) -> Option<Value> {
    let field = fields.keys().find(|field| plain(field) == name)?.clone();
    fields.remove(&field).filter(|value| !value.is_null())
}

fn upload(path: &str) -> Result<Upload> {
    if path == "-" { Err(bad("a job cannot take a file from stdin")) } else { upload_file(Path::new(path)) }
}

fn bad(fault: &str) -> Error {
    Error::new(Kind::InvalidInput, fault)
}
