//! What is declared of a setting, and every setting of the core.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Type, keys};

/// Where a value comes from. Each beats those before it, and a flag beats them all.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Scope {
    Default,
    Global,
    Project,
    Group,
    Session,
    Environment,
}

impl Scope {
    /// Those in which a value can be stored.
    pub const STORED: &[Self] = &[Self::Global, Self::Project, Self::Group, Self::Session];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Default => "default",
            Self::Global => "global",
            Self::Project => "project",
            Self::Group => "group",
            Self::Session => "session",
            Self::Environment => "environment",
        }
    }
}

/// One setting, or a family of them: a part of the key in capitals stands for a name of the user's.
#[derive(Debug, Clone)]
pub struct Declaration {
    pub key: String,
    pub value_type: Type,
    pub default: Option<Value>,
    pub scopes: Vec<Scope>,
    pub description: String,
    /// The setting that this one is shown under.
    pub parent: Option<String>,
    pub is_secret: bool,
    /// A lower value only takes something away from a turn, so a project needs no trust to lower it.
    pub is_safe: bool,
    /// The extension that declares it.
    pub owner: Option<String>,
    /// Sets a secret apart from those of the same key in other projects.
    pub vault: Option<String>,
}

impl Declaration {
    pub fn new(key: &str, value_type: Type, description: &str) -> Self {
        let (key, description) = (key.to_owned(), description.to_owned());
        let scopes = Scope::STORED.to_vec();
        Self {
            key,
            value_type,
            default: None,
            scopes,
            description,
            parent: None,
            is_secret: false,
            is_safe: false,
            owner: None,
            vault: None,
        }
    }

    fn or(self, default: impl Into<Value>) -> Self {
        Self { default: Some(default.into()), ..self }
    }

    fn under(self, parent: &str) -> Self {
        Self { parent: Some(parent.to_owned()), ..self }
    }

    fn in_files_only(self) -> Self {
        Self { scopes: vec![Scope::Global, Scope::Project], ..self }
    }

    fn safe(self) -> Self {
        Self { is_safe: true, ..self }
    }

    pub fn secret(self) -> Self {
        Self { is_secret: true, scopes: vec![Scope::Global], ..self }
    }
}

pub const LEVELS: &[&str] = &["read", "write", "network", "all"];
pub const REASONING_LEVELS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max"];

/// In the order of `settings list`, where a parent comes just before its children.
pub(super) fn core() -> Vec<Declaration> {
    [model(), limits(), sandbox(), requests(), extensions(), providers(), provider_models(), servers()]
        .into_iter()
        .flatten()
        .collect()
}

fn model() -> Vec<Declaration> {
    let child = |key, value_type, description| Declaration::new(key, value_type, description).under(keys::MODEL.name);
    vec![
        Declaration::new(keys::MODEL.name, Type::Text, "The model, as PROVIDER/MODEL"),
        child(
            keys::FALLBACK_MODEL.name,
            Type::Text,
            "The model that takes over when the first one's retries are spent",
        ),
        child(keys::BASE_URL.name, Type::Url, "Where to send the model's requests, in place of its provider's own URL"),
        child(keys::API_KEY.name, Type::Text, "The key for the model, in place of its provider's own").secret(),
        child(keys::REASONING.name, Type::choice(REASONING_LEVELS), "How hard the model thinks"),
        child(
            keys::CONTEXT_WINDOW.name,
            Type::LIMIT,
            "The model's input limit in tokens, in place of the model table's",
        ),
        child(keys::MAX_OUTPUT_TOKENS.name, Type::LIMIT, "The most tokens in one reply"),
    ]
}

fn limits() -> Vec<Declaration> {
    const TIME_LIMIT: Type = Type::Duration { may_be_zero: false };
    let limit = |key, value_type, description| Declaration::new(key, value_type, description).safe();
    vec![
        limit(keys::MAX_STEPS.name, Type::LIMIT, "The most model replies in one turn").or(1000),
        limit(keys::TIMEOUT.name, TIME_LIMIT, "The longest that one turn may take"),
        limit(
            keys::MAX_COST.name,
            Type::Number { may_be_zero: false },
            "The most that one turn may cost, in US dollars",
        ),
        limit(
            keys::COMMAND_TIMEOUT.name,
            TIME_LIMIT,
            "The longest that a command may take, unless the model asks for more",
        )
        .or("5m"),
        limit(keys::CHECK_TIMEOUT.name, TIME_LIMIT, "The longest that a command of --verify or --setup may take")
            .or("1h"),
    ]
}

fn sandbox() -> Vec<Declaration> {
    let child = |key, separator, description| {
        Declaration::new(key, Type::Separated(separator), description).under(keys::ALLOW.name).in_files_only()
    };
    vec![
        Declaration::new(keys::ALLOW.name, Type::choice(LEVELS), "How much the tools may do").or("write").safe(),
        child(keys::SANDBOX_WRITABLE.name, ":", "More folders that tools may write to, separated as in PATH"),
        child(keys::SANDBOX_READABLE.name, ":", "Credential folders that tools may read, separated as in PATH"),
        child(keys::SANDBOX_PASS_ENV.name, ",", "Secret variables that commands still get, separated by commas"),
        Declaration::new(
            keys::SANDBOX_HOSTS.name,
            Type::Hosts,
            "The hosts that commands may reach at `read` and `write`",
        )
        .under(keys::ALLOW.name)
        .in_files_only(),
        Declaration::new(
            keys::PROTECT.name,
            Type::Globs,
            "Paths that no tool or command may change; the scopes add up",
        )
        .safe(),
        Declaration::new(keys::DRAFT_SETUP.name, Type::Text, "The command that prepares a new draft").in_files_only(),
    ]
}

fn requests() -> Vec<Declaration> {
    let wait = |key, description| Declaration::new(key, Type::Duration { may_be_zero: true }, description);
    vec![
        wait(keys::REQUEST_IDLE_TIMEOUT.name, "How long a provider may stay silent").or("5m"),
        Declaration::new(
            keys::REQUEST_KEY_TIMEOUT.name,
            Type::Duration { may_be_zero: false },
            "How long a key command, or a request for a token, may take",
        )
        .or("60s"),
        Declaration::new(
            keys::RETRY_ATTEMPTS.name,
            Type::Count { min: 0 },
            "How often a failed request is sent again, in an outage too",
        ),
        wait(keys::RETRY_DELAY.name, "The wait before the first retry; it doubles each time")
            .or("500ms")
            .under(keys::RETRY_ATTEMPTS.name),
        wait(keys::RETRY_MAX_WAIT.name, "How long an outage is waited out, and the longest Retry-After")
            .or("5m")
            .under(keys::RETRY_ATTEMPTS.name),
    ]
}

fn extensions() -> Vec<Declaration> {
    let time = |key, may_be_zero, description| Declaration::new(key, Type::Duration { may_be_zero }, description);
    vec![
        Declaration::new(keys::EXTENSIONS_REQUIRED.name, Type::Names, "The extensions without which no turn runs")
            .safe(),
        time(keys::EXTENSIONS_START_TIMEOUT.name, false, "How long an extension may take to start").or("30s"),
        time(keys::EXTENSIONS_CALL_TIMEOUT.name, false, "How long an extension's tool may stay silent").or("60s"),
        time(keys::EXTENSIONS_CACHE_TIME.name, true, "How long an MCP server's lists are remembered").or("1h"),
        Declaration::new(keys::PYTHON_PROGRAM.name, Type::Text, "The Python that runs extensions")
            .or("python3")
            .in_files_only(),
        Declaration::new(
            keys::PYTHON_SDK.name,
            Type::Text,
            "A folder with vis-agent in it, in place of vis's own download",
        )
        .in_files_only(),
        Declaration::new(
            keys::PYTHON_ENVIRONMENT.name,
            Type::choice(&["project", "shared"]),
            "Whether the project's .venv is used",
        )
        .or("project"),
        Declaration::new(keys::PI_NODE.name, Type::Text, "The Node that runs pi's extensions")
            .or("node")
            .in_files_only(),
        Declaration::new(
            keys::PI_PACKAGE.name,
            Type::Text,
            "The folder of pi's package, in place of the one that vis installs",
        )
        .in_files_only(),
        Declaration::new(
            keys::PI_USER_FOLDER.name,
            Type::Boolean,
            "Whether to load the extensions and packages in pi's own folder",
        )
        .or(false)
        .in_files_only(),
        Declaration::new(
            keys::PI_HOOK_TIMEOUT.name,
            Type::Duration { may_be_zero: false },
            "How long pi's extensions may take over one event",
        )
        .or("30s"),
        Declaration::new(
            keys::SERVE_PATIENCE.name,
            Type::Duration { may_be_zero: false },
            "How long `vis serve` waits for a client that neither sends nor reads",
        )
        .or("60s")
        .in_files_only(),
        Declaration::new(
            keys::PYTHON_TOOL_TIMEOUT.name,
            Type::Duration { may_be_zero: false },
            "How long a call of an @tool file may take",
        )
        .or("60s"),
        Declaration::new(
            keys::EXTRA_TOOLS.name,
            Type::Names,
            "Which of notes, ideas and subagent a turn has without --tools",
        ),
        Declaration::new(keys::INTROSPECTION.name, Type::Boolean, "Whether the model's Python may read other sessions")
            .or(false),
    ]
}

fn servers() -> Vec<Declaration> {
    let field =
        |name, value_type, text| Declaration::new(&format!("mcp.NAME.{name}"), value_type, text).in_files_only();
    let grants = ["authorization_code", "client_credentials"].map(String::from).into();
    vec![
        field("command", Type::Text, "The program of an MCP server"),
        field("args", Type::Json, "Its arguments, as a list"),
        field("env.VARIABLE", Type::Text, "A variable to give it"),
        field("cwd", Type::Text, "Its working folder, in place of the workspace"),
        field("url", Type::Text, "Its URL, in place of a program"),
        field("headers.HEADER", Type::Text, "A header to send"),
        field("oauth.client_id", Type::Text, "The OAuth client, where vis cannot register one"),
        field("oauth.client_secret_env", Type::Text, "The variable that holds that client's secret"),
        field("oauth.grant_type", Type::Choice(grants), "`client_credentials` needs no login"),
        field("oauth.scopes", Type::Text, "The scopes to ask for, with spaces between them"),
        field("oauth.callback_port", Type::Count { min: 1 }, "The port that the client was registered with"),
        field("oauth.issuer", Type::Text, "The only authorization server that it may name"),
        field("roots", Type::Boolean, "Whether it is offered the workspace as its root"),
        field("timeout", Type::Duration { may_be_zero: false }, "How long its tools may stay silent"),
        field("disabled", Type::Boolean, "Whether it is turned off"),
    ]
}

fn providers() -> Vec<Declaration> {
    let field = |name, value_type, text| Declaration::new(&format!("providers.NAME.{name}"), value_type, text);
    let (limit_fields, styles) = (["max_tokens", "max_completion_tokens"], ["effort", "object", "switch"]);
    vec![
        field("base_url", Type::Url, "The provider's URL"),
        field("base_url_variable", Type::Text, "A variable that replaces its URL"),
        field("wire", Type::choice(&["chat", "responses", "messages"]), "Its wire format"),
        field("cloud", Type::choice(&["bedrock", "vertex", "azure"]), "The cloud whose URLs and credentials it uses"),
        field("api_key", Type::Text, "Its key, unless its variable is set").secret(),
        field("key_variable", Type::Names, "The variables that may hold its key"),
        field("key_command", Type::Text, "A shell command that prints its key, if none is set").in_files_only(),
        field("key_optional", Type::Boolean, "Whether requests may go without a key"),
        field("key_header", Type::Text, "The header for the bare key, in place of Authorization: Bearer"),
        field("default_model", Type::Text, "What its name alone stands for"),
        field("headers.HEADER", Type::Text, "A header to send"),
        field("header_variables.HEADER", Type::Text, "The variable that holds a header to send"),
        field("headers_variable", Type::Text, "A variable with a line `Name: value` for each header to send"),
        field("extra_body.FIELD", Type::Json, "A field to merge into each request"),
        field("dialect.max_tokens_field", Type::choice(&limit_fields), "Its name for the output limit"),
        field("dialect.reasoning_style", Type::choice(&styles), "How it is asked to reason"),
        field("dialect.requires_reasoning_content", Type::Boolean, "Whether each past reply needs that key"),
        field("dialect.requires_thought_signatures", Type::Boolean, "Whether each past call needs a signature"),
        field("dialect.refuses_stream_options", Type::Boolean, "Whether to leave that key out"),
        field("dialect.cache_marks_for", Type::Names, "Prefixes of the models that get cache marks"),
        field("dialect.thinking_budget_for", Type::Names, "Prefixes of the models that take a thinking budget"),
        field("dialect.reasoning_levels", Type::Names, "The levels of reasoning that it takes"),
        field("dialect.text_only_for", Type::Names, "Prefixes of the models that take no images or PDFs"),
        field("dialect.pdf_style", Type::choice(&["file", "image_url", "none"]), "The part that carries a PDF"),
        field("dialect.may_cut_prompts", Type::Boolean, "Whether a low count of tokens means that it cut the prompt"),
        field(
            "dialect.omits_finish_reason",
            Type::Boolean,
            "Whether a stream that ends with no finish reason is whole",
        ),
    ]
}

fn provider_models() -> Vec<Declaration> {
    let field =
        |name, value_type, text| Declaration::new(&format!("providers.NAME.models.ID.{name}"), value_type, text);
    let price = |name, text| field(name, Type::Number { may_be_zero: true }, text);
    vec![
        field("context_window", Type::LIMIT, "The model's input limit in tokens"),
        field("max_output_tokens", Type::LIMIT, "Its output limit in tokens"),
        field("thinks", Type::Boolean, "Whether it reasons unasked"),
        field("least_reasoning", Type::choice(REASONING_LEVELS), "The lowest level of reasoning that it takes"),
        price("price.input", "US dollars per million input tokens"),
        price("price.output", "US dollars per million output tokens"),
        price("price.cache_read", "US dollars per million tokens read from the cache"),
        price("price.cache_write", "US dollars per million tokens written to the cache"),
        field("tiers", Type::Json, "Surcharges on long requests"),
    ]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(declared: &Declaration) -> String {
        let default = declared.default.as_ref().map(|value| format!("`{}`", crate::settings::plain(value)));
        let scopes: Vec<_> = declared.scopes.iter().map(|scope| scope.as_str()).collect();
        let scopes = if declared.scopes == Scope::STORED { "all".into() } else { scopes.join(", ") };
        let mark = [(declared.is_secret, "; secret"), (declared.is_safe, "; safe")].into_iter().find(|mark| mark.0);
        let Declaration { key, value_type, description, .. } = declared;
        let (default, mark) = (default.unwrap_or_default(), mark.unwrap_or_default().1);
        format!("| `{key}` | {value_type} | {default} | {scopes}{mark} | {description} |\n")
    }

    #[test]
    fn the_table_in_the_docs_is_the_declarations() {
        let table: String = core().iter().map(row).collect();
        let documented = include_str!("../../docs/settings.md").split("|---|---|---|---|---|\n").nth(1);
        assert!(documented == Some(&table), "docs/settings.md should end with:\n{table}");
    }

    #[test]
    fn each_default_is_allowed_and_each_child_follows_its_parent() {
        let mut latest_root = String::new();
        for declared in core() {
            assert_eq!(declared.default.as_ref().and_then(|value| declared.value_type.read(value)), declared.default);
            match declared.parent {
                Some(parent) => assert_eq!(parent, latest_root),
                None => latest_root = declared.key,
            }
        }
    }
}
