//! The core settings' keys, each with the type of its value. Code reads a setting only through one of these.

use std::marker::PhantomData;
use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;

use super::value::parse_duration;
use crate::protocol::{Level, Reasoning};

#[derive(Clone, Copy)]
pub struct TypedKey<T> {
    pub name: &'static str,
    value_type: PhantomData<fn() -> T>,
}

const fn key<T>(name: &'static str) -> TypedKey<T> {
    TypedKey { name, value_type: PhantomData }
}

pub const MODEL: TypedKey<&str> = key("model");
pub const FALLBACK_MODEL: TypedKey<&str> = key("fallback_model");
pub const BASE_URL: TypedKey<&str> = key("base_url");
pub const API_KEY: TypedKey<&str> = key("api_key");
pub const REASONING: TypedKey<Reasoning> = key("reasoning");
pub const CONTEXT_WINDOW: TypedKey<u64> = key("context_window");
pub const MAX_OUTPUT_TOKENS: TypedKey<u64> = key("max_output_tokens");

pub const MAX_STEPS: TypedKey<u64> = key("max_steps");
pub const TIMEOUT: TypedKey<Duration> = key("timeout");
pub const MAX_COST: TypedKey<f64> = key("max_cost");
pub const COMMAND_TIMEOUT: TypedKey<Duration> = key("command_timeout");
pub const CHECK_TIMEOUT: TypedKey<Duration> = key("check_timeout");

pub const ALLOW: TypedKey<Level> = key("allow");
pub const SANDBOX_WRITABLE: TypedKey<&str> = key("sandbox.writable");
pub const SANDBOX_READABLE: TypedKey<&str> = key("sandbox.readable");
pub const SANDBOX_PASS_ENV: TypedKey<&str> = key("sandbox.pass_env");
pub const SANDBOX_HOSTS: TypedKey<Vec<String>> = key("sandbox.hosts");
pub const PROTECT: TypedKey<Vec<String>> = key("protect");
pub const DRAFT_SETUP: TypedKey<&str> = key("draft.setup");

pub const REQUEST_IDLE_TIMEOUT: TypedKey<Duration> = key("request.idle_timeout");
pub const REQUEST_KEY_TIMEOUT: TypedKey<Duration> = key("request.key_timeout");
pub const RETRY_ATTEMPTS: TypedKey<u64> = key("retry.attempts");
pub const RETRY_DELAY: TypedKey<Duration> = key("retry.delay");
pub const RETRY_MAX_WAIT: TypedKey<Duration> = key("retry.max_wait");

pub const EXTENSIONS_REQUIRED: TypedKey<Vec<String>> = key("extensions.required");
pub const EXTENSIONS_START_TIMEOUT: TypedKey<Duration> = key("extensions.start_timeout");
pub const EXTENSIONS_CALL_TIMEOUT: TypedKey<Duration> = key("extensions.call_timeout");
pub const EXTENSIONS_CACHE_TIME: TypedKey<Duration> = key("extensions.cache_time");
pub const PYTHON_PROGRAM: TypedKey<&str> = key("python.program");
pub const PYTHON_SDK: TypedKey<&str> = key("python.sdk");
pub const PYTHON_ENVIRONMENT: TypedKey<&str> = key("python.environment");
pub const PYTHON_TOOL_TIMEOUT: TypedKey<Duration> = key("python.tool_timeout");
pub const PI_NODE: TypedKey<&str> = key("pi.node");
pub const PI_PACKAGE: TypedKey<&str> = key("pi.package");
pub const PI_USER_FOLDER: TypedKey<bool> = key("pi.user_folder");
pub const PI_HOOK_TIMEOUT: TypedKey<Duration> = key("pi.hook_timeout");
pub const SERVE_PATIENCE: TypedKey<Duration> = key("serve.patience");
pub const EXTRA_TOOLS: TypedKey<Vec<String>> = key("extra_tools");
pub const INTROSPECTION: TypedKey<bool> = key("introspection");

/// A type that a setting's value can be read as.
pub trait FromSetting<'a>: Sized {
    fn from_setting(value: &'a Value) -> Option<Self>;
}

impl FromSetting<'_> for Duration {
    fn from_setting(value: &Value) -> Option<Self> {
        parse_duration(value.as_str()?)
    }
}

macro_rules! read_with_serde {
    ($($value_type:ty),*) => {$(
        impl<'a> FromSetting<'a> for $value_type {
            fn from_setting(value: &'a Value) -> Option<Self> {
                Self::deserialize(value).ok()
            }
        }
    )*};
}

read_with_serde!(&'a str, bool, u64, f64, Vec<String>, Level, Reasoning);
