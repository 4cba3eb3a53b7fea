//! Every setting of the core, declared once.

/// One setting. `foo.bar_baz` is also the variable `VIS_FOO_BAR_BAZ`.
#[derive(Debug)]
pub struct Declaration {
    pub key: &'static str,
    pub value_type: Type,
    pub default: Option<&'static str>,
    pub description: &'static str,
}

#[derive(Debug)]
pub enum Type {
    Text,
    /// A whole number that is not negative.
    Count,
    /// Any number that is not negative.
    Number,
    /// Such as `90s` or `5m`.
    Duration,
    Choice(&'static [&'static str]),
}

const fn declare(
    key: &'static str,
    value_type: Type,
    default: Option<&'static str>,
    description: &'static str,
) -> Declaration {
    Declaration { key, value_type, default, description }
}

pub const LEVELS: &[&str] = &["read", "write", "network", "all"];
pub const REASONING_LEVELS: &[&str] = &["none", "minimal", "low", "medium", "high", "xhigh", "max"];

pub const DECLARATIONS: &[Declaration] = &[
    declare("model", Type::Text, None, "The model, as PROVIDER/MODEL"),
    declare("fallback_model", Type::Text, None, "The model that takes over when the first one's retries are spent"),
    declare("base_url", Type::Text, None, "Where to send the model's requests, in place of its provider's own URL"),
    declare("api_key", Type::Text, None, "The key for the model, in place of its provider's own variable"),
    declare("reasoning", Type::Choice(REASONING_LEVELS), None, "How hard the model thinks"),
    declare("context_window", Type::Count, None, "The model's input limit in tokens, in place of the model table's"),
    declare("max_output_tokens", Type::Count, None, "The most tokens in one reply"),
    declare("max_steps", Type::Count, Some("1000"), "The most model replies in one turn"),
    declare("timeout", Type::Duration, None, "The longest that one turn may take"),
    declare("max_cost", Type::Number, None, "The most that one turn may cost, in US dollars"),
    declare("allow", Type::Choice(LEVELS), Some("write"), "How much the tools may do"),
    declare("sandbox.writable", Type::Text, None, "More folders that tools may write to, separated as in PATH"),
    declare("sandbox.readable", Type::Text, None, "Credential folders that tools may read, separated as in PATH"),
    declare("sandbox.pass_env", Type::Text, None, "Secret variables that commands still get, separated by commas"),
    declare("request.idle_timeout", Type::Duration, Some("5m"), "How long a provider may stay silent"),
    declare("retry.attempts", Type::Count, Some("3"), "How often a failed request is sent again"),
    declare("retry.delay", Type::Duration, Some("500ms"), "The wait before the first retry; it doubles each time"),
    declare("retry.max_wait", Type::Duration, Some("60s"), "The longest Retry-After that is obeyed"),
];

impl Declaration {
    pub fn variable(&self) -> String {
        format!("VIS_{}", self.key.replace('.', "_").to_uppercase())
    }

    /// Says what is allowed, if `value` is not.
    pub fn check(&self, value: &str) -> Result<(), String> {
        match self.value_type {
            Type::Count if value.parse::<u64>().is_err() => Err("a whole number".into()),
            Type::Number if !value.parse().is_ok_and(|number: f64| number >= 0.0) => Err("a number".into()),
            Type::Duration if super::parse_duration(value).is_none() => Err("a duration such as 90s or 5m".into()),
            Type::Choice(choices) if !choices.contains(&value) => Err(format!("one of {}", choices.join(", "))),
            _ => Ok(()),
        }
    }
}
