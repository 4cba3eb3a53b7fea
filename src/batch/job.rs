//! From a line of a job file to a turn's input and options.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use serde::de::IgnoredAny;
use serde_json::{Map, Value, json};

use crate::protocol::{Error, Kind, Result, Schema, Upload, sha256_hex};
use crate::session::upload;
use crate::turn::{TurnInput, TurnOptions, TurnOrigin, field_name, field_text, read_schema};

/// A job that brings a schema of its own beyond these has it compiled anew.
const MAX_KEPT_SCHEMAS: usize = 64;

pub struct Job {
    pub line: usize,
    pub id: String,
    pub turn: Result<(TurnInput, TurnOptions)>,
    /// The values of the parser's extra fields.
    pub extra: HashMap<&'static str, Value>,
}

/// One of the parts that jobs are split into, by their ids alone.
#[derive(Debug, Clone, Copy)]
pub struct Shard {
    /// From 1.
    pub number: u64,
    pub count: u64,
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
    pub fn holds(self, id: &str) -> bool {
        u64::from_str_radix(&sha256_hex(id.as_bytes())[..16], 16).unwrap_or(0) % self.count == self.number - 1
    }
}

/// What all the jobs of a run have in common.
pub struct BatchRun {
    pub id: String,
    pub defaults: TurnOptions,
    pub origin: TurnOrigin,
    pub shard: Option<Shard>,
}

pub struct JobParser {
    run: BatchRun,
    /// Files that every job gets, and schemas, are read once: they may be pipes.
    files: HashMap<PathBuf, Upload>,
    schemas: HashMap<String, Schema>,
    /// The line of each id that was given.
    lines: HashMap<String, usize>,
    extra_fields: &'static [&'static str],
}

impl JobParser {
    /// Fails if a default is wrong, or names a file or a schema that cannot be used.
    pub fn new(run: BatchRun) -> Result<Self> {
        let defaults = &run.defaults;
        defaults.check_values()?;
        let files = defaults.file.iter().map(|path| Ok((path.clone(), read_upload(path)?))).collect::<Result<_>>()?;
        let schemas = defaults.schema.iter().map(|it| Ok((it.clone(), read_schema(it)?))).collect::<Result<_>>()?;
        Ok(Self { run, files, schemas, lines: HashMap::new(), extra_fields: &[] })
    }

    /// Has these fields passed on to the caller, and not read as options.
    pub fn with_extra_fields(self, extra_fields: &'static [&'static str]) -> Self {
        Self { extra_fields, ..self }
    }

    /// None for a job of another shard. A job with no id goes by its line's number.
    pub fn parse(&mut self, number: usize, text: Result<String>) -> Option<Job> {
        let mut fields = text.and_then(fields);
        let id = fields.as_mut().ok().and_then(|fields| take(fields, "id").or_else(|| take(fields, "clientid")));
        let id = match id {
            Some(Value::Array(_) | Value::Object(_) | Value::Bool(_)) => {
                fields = Err(bad("`id` must be a string or a number"));
                None
            }
            id => id.map(field_text).filter(|id| !id.trim().is_empty()),
        };
        let name = id.clone().unwrap_or_else(|| number.to_string());
        if self.run.shard.is_some_and(|shard| !shard.holds(&name)) {
            return None;
        }
        let first = id.map_or(number, |id| *self.lines.entry(id).or_insert(number));
        if first != number {
            fields = Err(bad(&format!("the id `{name}` is already that of line {first}")));
        }
        let taken = |&field: &&'static str| Some((field, take(fields.as_mut().ok()?, &field_name(field))?));
        let extra = self.extra_fields.iter().filter_map(taken).collect();
        Some(Job { line: number, turn: fields.and_then(|fields| self.turn(&name, fields)), id: name, extra })
    }

    fn turn(&mut self, id: &str, mut fields: Map<String, Value>) -> Result<(TurnInput, TurnOptions)> {
        let prompt = take(&mut fields, "prompt");
        let data = take(&mut fields, "input").map(|data| data.as_str().map_or_else(|| data.to_string(), str::to_owned));
        let mut options = self
            .run
            .defaults
            .with_fields(fields, |field, known| unknown_field(field, &[known, self.extra_fields].concat()))?;
        let mut input = match prompt {
            Some(Value::String(prompt)) if !prompt.trim().is_empty() => {
                TurnInput::from_origin(prompt, self.run.origin.clone())
            }
            _ => return Err(bad("it needs a `prompt`, as a string that is not empty")),
        };
        options.check().map_err(|error| bad(&error.message))?;
        if let Some(data) = data.filter(|data| !data.is_empty()) {
            input.uploads.push(upload::from_text("input", &data));
        }
        for path in std::mem::take(&mut options.file) {
            input.uploads.push(self.files.get(&path).cloned().map_or_else(|| read_upload(&path), Ok)?);
        }
        input.schema = options.schema.take().map(|given| self.schema(given)).transpose()?;
        if options.idempotency_key.is_none() && !options.ephemeral {
            // A later release must find the keys of a run that an earlier one began, so this form must not change.
            let identity = json!([self.run.id, id, input.hash(&options), options.to_flags()?]);
            options.idempotency_key = Some(format!("batch:{}", &sha256_hex(identity.to_string().as_bytes())[..32]));
        }
        Ok((input, TurnOptions { client_id: Some(id.to_owned()), literal: true, ..options }))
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
    let field = fields.keys().find(|field| field_name(field) == name)?.clone();
    fields.remove(&field).filter(|value| !value.is_null())
}

fn unknown_field(field: &str, known: &[&str]) -> Result<()> {
    let distance = |name: &str| strsim::damerau_levenshtein(&field_name(name), &field_name(field));
    let nearest = known.iter().copied().chain(["id", "prompt", "input"]).min_by_key(|name| (distance(name), *name));
    let guess = nearest.filter(|name| distance(name) <= 2).map(|name| format!("did you mean `{name}`? "));
    Err(bad(&format!("a job has no field `{field}`")).with_hint(format!(
        "{}its fields are `id`, `prompt`, `input` and the flags of `vis turn`, as in `max_steps`",
        guess.unwrap_or_default()
    )))
}

fn read_upload(path: &Path) -> Result<Upload> {
    if path == "-" { Err(bad("a job cannot take a file from stdin")) } else { upload::from_file(path) }
}

fn bad(fault: &str) -> Error {
    Error::new(Kind::InvalidInput, fault)
}
