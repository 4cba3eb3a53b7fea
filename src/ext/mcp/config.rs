//! Servers as `.mcp.json` and the settings name them. Each agent spells that file its own way.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde_json::{Map, Value};
use url::Url;

use super::expansion::Expander;
use crate::file::{SAVE_AS_UTF8, decode_text, find_program, read_head};
use crate::provider::http::is_loopback;
use crate::settings::{Scope, Settings, parse_duration, plain};

const MAX_BYTES: usize = 1 << 20;
const MAX_SERVERS: usize = 100;
const TABLES: [&str; 3] = ["mcpServers", "servers", "mcp"];
const URLS: [&str; 3] = ["url", "serverUrl", "httpUrl"];
const OTHER_JSON: [&str; 4] = ["package.json", "package-lock.json", "tsconfig.json", "jsconfig.json"];
pub(super) const OLD_SSE: &str = "the old SSE transport, which is not supported; give its streamable HTTP URL, which \
mostly ends in /mcp, or run a bridge such as `mcp-remote` as its `command`";

#[derive(Debug, Clone)]
pub(super) struct Server {
    pub transport: Transport,
    /// In place of the setting `extensions.call_timeout`.
    pub timeout: Option<Duration>,
    pub roots: Roots,
}

/// Whether a server is told of the workspace.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Roots {
    Withheld,
    /// Unless it turns out to have folders of its own.
    Offered,
    Given,
}

#[derive(Debug, Clone)]
pub(super) enum Transport {
    Stdio { program: PathBuf, arguments: Vec<String>, variables: BTreeMap<String, String>, cwd: PathBuf },
    Http(Box<Remote>),
}

#[derive(Debug, Clone)]
pub(super) struct Remote {
    pub url: Url,
    pub headers: BTreeMap<String, String>,
    /// None where it is turned off, or a header takes its place.
    pub oauth: Option<OAuth>,
}

#[derive(Debug, Clone)]
pub(super) struct OAuth {
    pub client_id: Option<String>,
    pub client_secret: Option<String>,
    pub uses_client_credentials: bool,
    pub scopes: Vec<String>,
    pub callback_port: Option<u16>,
    /// The only authorization server that the server may name.
    pub issuer: Option<String>,
}

/// The file itself, or the one that makes a folder a package.
pub(in crate::ext) fn configuration_at(path: &Path) -> Option<PathBuf> {
    if path.is_dir() {
        return [".mcp.json", "mcp.json"].into_iter().map(|name| path.join(name)).find(|file| file.is_file());
    }
    let name = path.file_name()?.to_string_lossy().to_lowercase();
    ((name.ends_with(".json") || name.ends_with(".jsonc")) && !OTHER_JSON.contains(&&*name)).then(|| path.to_owned())
}

/// Each server's name and entry.
pub(super) fn read(path: &Path) -> Result<Map<String, Value>, String> {
    let path = configuration_at(path).unwrap_or_else(|| path.to_owned());
    match read_head(&path, MAX_BYTES).map_err(|cause| cause.to_string())? {
        (bytes, true) => servers_in(&decode_text(&bytes).ok_or_else(|| format!("it is not text; {SAVE_AS_UTF8}"))?),
        _ => Err(format!("it is larger than {} MiB", MAX_BYTES >> 20)),
    }
}

fn servers_in(text: &str) -> Result<Map<String, Value>, String> {
    let file: Option<Value> = jsonc_parser::parse_to_serde_value(text, &Default::default())
        .map_err(|cause| format!("it is not valid JSON: {cause}"))?;
    let file = file.unwrap_or_else(|| Map::new().into());
    let is_server = |entry: &Value| field(entry, &["command"]).or(field(entry, &URLS)).is_some();
    let servers = match (field(&file, &TABLES), &file) {
        (Some(Value::Object(servers)), _) => servers,
        (None, Value::Object(servers)) if servers.values().all(is_server) => servers,
        _ => return Err(r#"it must have the form {"mcpServers": {"NAME": {"command": …} or {"url": …}}}"#.into()),
    };
    if servers.len() > MAX_SERVERS {
        return Err(format!("it names more than {MAX_SERVERS} servers"));
    }
    Ok(servers.clone())
}

/// The settings `mcp.NAME.…`. A server belongs to the highest scope that sets anything of it.
pub(in crate::ext) fn in_settings(settings: &Settings, is_wanted: fn(Scope) -> bool) -> Vec<(String, Value)> {
    let mut servers: BTreeMap<&String, (Scope, Value)> = BTreeMap::new();
    for entry in settings.mcp_servers() {
        let ([_, name, path @ ..], Some(value)) = (entry.setting.key.parts(), &entry.value) else { continue };
        let (scope, server) = servers.entry(name).or_insert((entry.scope, Value::Null));
        *scope = entry.scope.max(*scope);
        *path.iter().fold(server, |table, part| &mut table[part]) = value.clone();
    }
    servers.into_iter().filter(|(_, (scope, _))| is_wanted(*scope)).map(|(name, it)| (name.clone(), it.1)).collect()
}

/// The first of `names` that is set, whatever its letter case and underscores.
fn field<'a>(entry: &'a Value, names: &[&str]) -> Option<&'a Value> {
    let is_named = |key: &str, name: &str| key.trim().replace('_', "").eq_ignore_ascii_case(name);
    let named = |name: &&str| entry.as_object()?.iter().find(|(key, it)| is_named(key, name) && !it.is_null());
    names.iter().find_map(named).map(|(_, value)| value)
}

impl Server {
    /// None for a server that is turned off. `path` is the file or package that holds the entry.
    pub fn read(entry: &Value, path: Option<&Path>, root: &Path) -> Result<Option<Self>, String> {
        let says = |name, word: &str| field(entry, &[name]).is_some_and(|it| plain(it).eq_ignore_ascii_case(word));
        if says("disabled", "true") || says("enabled", "false") {
            return Ok(None);
        }
        let folder = path.and_then(|path| if path.is_dir() { Some(path) } else { path.parent() });
        let reader = ServerReader { entry, expander: Expander { root, folder: folder.unwrap_or(root) } };
        let kind = field(entry, &["type", "transport"]).map(plain).unwrap_or_default().to_lowercase();
        let transport = match (kind.replace(['-', '_'], "").trim(), field(entry, &["command"]), field(entry, &URLS)) {
            ("" | "stdio" | "local", Some(command), _) => reader.stdio(command)?,
            ("" | "http" | "streamablehttp" | "remote", _, Some(url)) => reader.http(url)?,
            ("" | "stdio" | "local", ..) => return Err("it needs a `command` or a `url`".into()),
            ("http" | "streamablehttp" | "remote", ..) => return Err("it needs a `url`".into()),
            ("sse", ..) => return Err(format!("its type is {OLD_SSE}")),
            _ => return Err(format!("its type `{kind:.40}` is unknown; use `stdio` or `http`")),
        };
        let roots = match field(entry, &["roots"]) {
            None if transport.suits_roots() => Roots::Offered,
            None => Roots::Withheld,
            Some(_) if says("roots", "true") => Roots::Given,
            Some(_) if says("roots", "false") => Roots::Withheld,
            Some(_) => return Err("`roots` must be true or false".into()),
        };
        Ok(Some(Self { transport, timeout: field(entry, &["timeout"]).map(timeout).transpose()?, roots }))
    }

    /// The program, and the scripts among its arguments. Other files that it is given are data, which it may change.
    pub fn files(&self) -> Vec<PathBuf> {
        let Transport::Stdio { program, arguments, cwd, .. } = &self.transport else { return Vec::new() };
        let endings = ["py", "js", "mjs", "cjs", "ts", "mts", "rb", "sh", "php", "pl", "jar"];
        let is_script = |path: &PathBuf| path.extension().is_some_and(|it| endings.iter().any(|end| it == *end));
        arguments.iter().map(|it| cwd.join(it)).filter(is_script).chain([program.clone()]).collect()
    }
}

impl Transport {
    /// Servers put roots in place of the folders that they were given, and another machine has no use for our paths.
    fn suits_roots(&self) -> bool {
        match self {
            Self::Http(remote) => is_loopback(&remote.url),
            Self::Stdio { arguments, cwd, .. } => {
                // An argument may be `--flag=FOLDER`, or a script in which a shell expands a word to a folder.
                let ends_word = |c: char| c.is_whitespace() || "=\"',;&|()".contains(c);
                let words = arguments.iter().flat_map(|it| it.split(ends_word).chain([it.as_str()]));
                let is_folder = |word: &str| word.starts_with(['~', '$']) || cwd.join(word).is_dir();
                !words.filter(|word| !word.is_empty()).any(is_folder)
            }
        }
    }
}

/// Some agents write seconds and others milliseconds; no call deserves less than a second.
fn timeout(given: &Value) -> Result<Duration, String> {
    let number = plain(given).trim().parse::<f64>().ok().map(|it| if it < 1000.0 { it } else { it / 1000.0 });
    let time = number.map_or_else(|| parse_duration(&plain(given)), |it| Duration::try_from_secs_f64(it).ok());
    time.filter(|time| !time.is_zero()).ok_or_else(|| "`timeout` must be a time, such as \"90s\"".into())
}

struct ServerReader<'a> {
    entry: &'a Value,
    expander: Expander<'a>,
}

impl ServerReader<'_> {
    fn stdio(&self, command: &Value) -> Result<Transport, String> {
        let mut words = if command.is_array() { self.list("command")? } else { vec![self.text("command", command)?] };
        words.extend(self.list("args")?);
        let variables = self.table(&["env", "environment"])?;
        let cwd = field(self.entry, &["cwd"]).map(|cwd| self.text("cwd", cwd)).transpose()?;
        let cwd = cwd.map_or(self.expander.root.to_owned(), |cwd| self.expander.root.join(cwd));
        let search_path = variables.get("PATH").map(Into::into).or_else(|| std::env::var_os("PATH"));
        let (name, arguments) = words.split_first().ok_or("`command` is empty")?;
        let program = find_program(name.trim(), search_path.as_deref(), &cwd).ok_or_else(|| {
            let advice = if name.trim().contains(' ') { "; put its arguments in `args`" } else { "" };
            format!("its command `{name:.200}` was not found{advice}")
        })?;
        Ok(Transport::Stdio { program, arguments: arguments.to_vec(), variables, cwd })
    }

    fn http(&self, url: &Value) -> Result<Transport, String> {
        let url = Url::parse(self.text("url", url)?.trim()).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
        let url = url.ok_or("`url` must begin with http:// or https://")?;
        let headers = self.table(&["headers"])?;
        let has_own_header = headers.keys().any(|name| name.trim().eq_ignore_ascii_case("authorization"));
        let oauth = match field(self.entry, &["oauth"]).unwrap_or(&Value::Null) {
            Value::Object(_) if has_own_header => return Err("it has both `oauth` and an Authorization header".into()),
            Value::Bool(false) => None,
            _ if has_own_header => None,
            entry @ (Value::Null | Value::Bool(true) | Value::Object(_)) => Some(self.oauth(entry)?),
            _ => return Err("`oauth` must be an object, or false".into()),
        };
        Ok(Transport::Http(Box::new(Remote { url, headers, oauth })))
    }

    fn oauth(&self, entry: &Value) -> Result<OAuth, String> {
        let text = |name: &str| {
            let given = field(entry, &[name]).map(|it| self.text(&format!("oauth.{name}"), it)).transpose()?;
            Ok::<_, String>(given.map(|it| it.trim().to_owned()).filter(|it| !it.is_empty()))
        };
        let in_variable = text("clientSecretEnv")?.map(|name| self.expander.expand(&format!("${{{name}}}")));
        let scopes = match field(entry, &["scopes", "scope"]) {
            Some(Value::Array(scopes)) => scopes.iter().map(|it| self.text("oauth.scopes", it)).collect(),
            scopes => scopes.iter().map(|it| self.text("oauth.scopes", it)).collect::<Result<Vec<_>, _>>(),
        }?;
        let port = text("callbackPort")?.map(|port| port.parse().or(Err("`oauth.callbackPort` must be a port")));
        let oauth = OAuth {
            client_id: text("clientId")?,
            client_secret: text("clientSecret")?.or(in_variable.transpose()?.filter(|it| !it.is_empty())),
            uses_client_credentials: match text("grantType")?.as_deref() {
                None | Some("authorization_code") => false,
                Some("client_credentials") => true,
                Some(_) => return Err("`oauth.grantType` must be authorization_code or client_credentials".into()),
            },
            scopes: scopes.iter().flat_map(|it| it.split_whitespace()).map(str::to_owned).collect(),
            callback_port: port.transpose()?,
            issuer: text("issuer")?,
        };
        match (&oauth.client_id, &oauth.client_secret) {
            (None, Some(_)) => Err("`oauth.clientSecret` needs `oauth.clientId`".into()),
            (_, None) if oauth.uses_client_credentials => {
                Err("client credentials need `oauth.clientId` and `oauth.clientSecret`".into())
            }
            _ => Ok(oauth),
        }
    }

    fn text(&self, name: &str, value: &Value) -> Result<String, String> {
        match value {
            Value::Array(_) | Value::Object(_) | Value::Null => Err(format!("`{name}` must hold text")),
            _ => self.expander.expand(&plain(value)),
        }
    }

    fn list(&self, name: &str) -> Result<Vec<String>, String> {
        let items = field(self.entry, &[name]).map(|it| it.as_array().ok_or(format!("`{name}` must be a list")));
        items.transpose()?.into_iter().flatten().map(|item| self.text(name, item)).collect()
    }

    fn table(&self, names: &[&str]) -> Result<BTreeMap<String, String>, String> {
        let table =
            field(self.entry, names).map(|it| it.as_object().ok_or(format!("`{}` must be an object", names[0])));
        let set = table.transpose()?.into_iter().flatten().filter(|(_, value)| !value.is_null());
        set.map(|(key, value)| Ok((key.clone(), self.text(key, value)?))).collect()
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use serde_json::json;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn arguments_arrive_as_they_were_written(arguments in prop::collection::vec("[^$~]{0,12}", 0..5)) {
            let text = format!("// ours\n{:#}", json!({"servers": {"s": {"command": "/bin/sh", "args": arguments}}}));
            let server = Server::read(&servers_in(&text).unwrap()["s"], None, Path::new("/")).unwrap().unwrap();
            let Transport::Stdio { arguments: read, .. } = server.transport else { panic!("{server:?}") };
            prop_assert_eq!(read, arguments);
        }
    }

    #[test]
    fn nesting_without_end_is_refused() {
        assert!(servers_in(&"[".repeat(MAX_BYTES)).is_err());
    }
}
