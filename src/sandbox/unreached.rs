//! The hosts that a command could not reach, as told by its own error messages. Only connections through the proxy or
//! the broker are seen first-hand, and a turn that lists no host has no proxy.

use std::sync::LazyLock;

use regex::Regex;

use super::platform::listening_ports;

const MAX_HOSTS: usize = 8;

/// How curl and git, Node, Go, Java, ssh, wget, PostgreSQL and urllib3 name a host that did not resolve.
const UNRESOLVED: &str = r#"(?xi-u)
    (?: resolve\ host(?:name|\ address)?:? | getaddrinfo\ (?:EAI_AGAIN|ENOTFOUND) | dial\ tcp:\ lookup
      | UnknownHostException: | translate\ host\ name | failed\ to\ resolve )
    \ ['"`]? ( [a-z0-9][a-z0-9._-]* )"#;
/// Not just any number: "Errno 111" is the refusal itself.
const PORT_NUMBER: &str = r"(?-u)(?:[:/]|, ?|port[ =]|-p ?)([0-9]{2,5})\b";
/// uv and others tell the cause on one line, and the URL on another.
const NAME_SERVER_DOWN: &str = "failure in name resolution";
const OF_REQUESTS: [&str; 3] = ["fetch", "request", "download"];
const URL_HOST: &str = r"(?-u)https?://(?:[!-.0-?A-~]*@)?([a-z0-9][a-z0-9._-]*)";
const REFUSED: [&str; 4] = ["connection refused", "econnrefused", "failed to connect", "couldn't connect"];
const NO_NAME: [&str; 5] = ["resolve", "getaddrinfo", "lookup", "unknownhost", "host name"];

/// The hosts, each with its port if known. A refused port counts only if the machine itself listens on it.
pub(crate) fn unreached_hosts(command: &str, output: &str) -> Vec<(String, Option<u16>)> {
    static NAME: LazyLock<Regex> = LazyLock::new(|| Regex::new(UNRESOLVED).expect("the pattern is valid"));
    static PORT: LazyLock<Regex> = LazyLock::new(|| Regex::new(PORT_NUMBER).expect("the pattern is valid"));
    static URL: LazyLock<Regex> = LazyLock::new(|| Regex::new(URL_HOST).expect("the pattern is valid"));
    let output = output.to_ascii_lowercase();
    let lines_with = |words: &'static [&str]| output.lines().filter(|line| words.iter().any(|it| line.contains(it)));
    let names = lines_with(&NO_NAME).filter_map(|line| Some(NAME.captures(line)?[1].to_owned()));
    // Package managers "fail to resolve" much that is no host.
    let mut hosts: Vec<_> = names.filter(|name| name.contains('.')).map(|name| (name, None)).collect();
    if hosts.is_empty() && output.contains(NAME_SERVER_DOWN) {
        let urls = lines_with(&OF_REQUESTS).filter_map(|line| Some(URL.captures(line)?[1].to_owned()));
        hosts.extend(urls.take(1).map(|name| (name, None)));
    }
    if lines_with(&REFUSED).next().is_some() {
        let listening = listening_ports();
        let found = lines_with(&REFUSED).chain([command]).flat_map(|text| PORT.captures_iter(text));
        let ports = found.filter_map(|port| port[1].parse().ok()).filter(|port| listening.contains(port));
        hosts.extend(ports.map(|port| ("localhost".to_owned(), Some(port))));
    }
    hosts.dedup();
    hosts.truncate(MAX_HOSTS);
    hosts
}

#[cfg(test)]
mod tests {
    use super::unreached_hosts;

    #[test]
    fn the_name_is_found_in_the_messages_of_common_programs() {
        for output in [
            "curl: (6) Could not resolve host: db.example.com",
            "npm error request to https://db.example.com/x failed, reason: getaddrinfo EAI_AGAIN db.example.com",
            "dial tcp: lookup db.example.com on 127.0.0.53:53: connection refused",
            "java.net.UnknownHostException: db.example.com: Temporary failure in name resolution",
            "Failed to fetch: https://me@db.example.com/simple/\n cause: Temporary failure in name resolution",
            "ssh: Could not resolve hostname db.example.com: Temporary failure in name resolution",
            "psql: error: could not translate host name \"db.example.com\" to address",
            "NameResolutionError(\"<HTTPSConnection>: Failed to resolve 'db.example.com' ([Errno -3])\")",
        ] {
            assert_eq!(unreached_hosts("", output)[0], ("db.example.com".into(), None), "{output}");
        }
        assert_eq!(unreached_hosts("", "error[E0433]: failed to resolve import"), []);
    }
}
