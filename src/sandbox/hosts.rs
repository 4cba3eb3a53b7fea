//! The hosts that commands may reach at `read` and `write`: `--allow-host` and `sandbox.hosts`.

use std::fmt;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::protocol::{Error, Kind, Result};

const MAX_NAME_LENGTH: usize = 253;
const LOCALHOST: [IpAddr; 2] = [IpAddr::V4(Ipv4Addr::LOCALHOST), IpAddr::V6(Ipv6Addr::LOCALHOST)];

/// A list of `HOST[:PORT]` entries, in the order given and without repeats.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Vec<String>", into = "Vec<String>")]
pub struct Hosts(Vec<HostEntry>);

impl Hosts {
    /// Each text holds any number of entries, separated by commas, semicolons or white space.
    pub fn parse(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self> {
        let mut hosts = Self::default();
        for text in texts {
            let words = text.as_ref().split(|letter: char| letter.is_whitespace() || matches!(letter, ',' | ';'));
            for word in words.filter(|word| !word.is_empty()) {
                hosts.add(word.parse()?);
            }
        }
        Ok(hosts)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The listed loopback addresses, each with its port, or with none if every port is listed.
    pub fn loopback(&self) -> Vec<(IpAddr, Option<u16>)> {
        let mut loopback = Vec::new();
        for listed in self.addresses().filter(|(address, _)| address.is_loopback()) {
            if !loopback.contains(&listed) {
                loopback.push(listed);
            }
        }
        loopback
    }

    /// Whether this very address is listed. What a listed name resolves to does not count.
    pub fn allows_address(&self, target: SocketAddr) -> bool {
        let wanted = target.ip().to_canonical();
        self.addresses().any(|(address, port)| address == wanted && port.is_none_or(|port| port == target.port()))
    }

    /// The entries that allow nothing beyond `ceiling`.
    pub fn within(&self, ceiling: &Self) -> Self {
        Self(self.0.iter().filter(|entry| ceiling.0.iter().any(|wider| wider.covers(entry))).cloned().collect())
    }

    /// Whether `host` is listed, with this port if one is given.
    pub fn lists(&self, host: &str, port: Option<u16>) -> bool {
        Host::parse(host).is_some_and(|host| match port {
            Some(port) => self.allows(&host, port),
            None => self.0.iter().any(|entry| entry.matches(&host)),
        })
    }

    /// Whether a client may ask for `host`. Where a name leads is judged by [`Self::may_dial`].
    pub(super) fn allows(&self, host: &Host, port: u16) -> bool {
        host.addresses().into_iter().any(|address| self.allows_address((address, port).into()))
            || self.0.iter().any(|entry| entry.matches(host) && entry.port.is_none_or(|listed| listed == port))
    }

    /// Whether a listed name may lead to `target`. Whoever runs the name's DNS chooses that address.
    pub(super) fn may_dial(&self, target: SocketAddr) -> bool {
        !is_restricted(target.ip()) || self.allows_address(target)
    }

    fn addresses(&self) -> impl Iterator<Item = (IpAddr, Option<u16>)> {
        let exact = self.0.iter().filter(|entry| !entry.is_wildcard);
        exact.flat_map(|entry| entry.host.addresses().into_iter().map(|address| (address, entry.port)))
    }

    fn add(&mut self, entry: HostEntry) {
        if !self.0.contains(&entry) {
            self.0.push(entry);
        }
    }
}

impl FromIterator<Self> for Hosts {
    fn from_iter<T: IntoIterator<Item = Self>>(lists: T) -> Self {
        let mut hosts = Self::default();
        for entry in lists.into_iter().flat_map(|list| list.0) {
            hosts.add(entry);
        }
        hosts
    }
}

impl TryFrom<Vec<String>> for Hosts {
    type Error = String;

    fn try_from(texts: Vec<String>) -> Result<Self, String> {
        Self::parse(texts).map_err(|error| error.in_full())
    }
}

impl From<Hosts> for Vec<String> {
    fn from(hosts: Hosts) -> Self {
        hosts.0.iter().map(HostEntry::to_string).collect()
    }
}

impl fmt::Display for Hosts {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Vec::from(self.clone()).join(", "))
    }
}

/// A host in its one spelling: a name in lower-case ASCII with no trailing dot, or an address that is not IPv4-mapped.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Host {
    Name(String),
    Address(IpAddr),
}

impl Host {
    /// Reads a host as URLs and resolvers do, to which `0x7f.1` and `2130706433` are addresses and not names.
    pub fn parse(text: &str) -> Option<Self> {
        let parsed = text.parse().map(url::Host::Ipv6).or_else(|_| url::Host::parse(text));
        match parsed.ok()? {
            url::Host::Ipv4(address) => Some(Self::Address(address.into())),
            url::Host::Ipv6(address) => Some(Self::Address(address.to_canonical())),
            url::Host::Domain(name) => {
                let name = name.strip_suffix('.').unwrap_or(&name);
                is_plain_name(name).then(|| Self::Name(name.to_owned()))
            }
        }
    }

    /// The addresses that stand for this host in the list.
    fn addresses(&self) -> Vec<IpAddr> {
        match self {
            Self::Address(address) => vec![*address],
            Self::Name(name) if name == "localhost" => LOCALHOST.into(),
            Self::Name(_) => vec![],
        }
    }

    /// Where this host is, if that takes no DNS. Every name under `localhost` is loopback (RFC 6761).
    pub fn known_addresses(&self) -> Vec<IpAddr> {
        match self {
            Self::Name(name) if name.ends_with(".localhost") => LOCALHOST.into(),
            _ => self.addresses(),
        }
    }

    /// As `HOST[:PORT]`, with an IPv6 address in brackets.
    pub fn with_port(&self, port: Option<u16>) -> String {
        let host = if matches!(self, Self::Address(IpAddr::V6(_))) { format!("[{self}]") } else { self.to_string() };
        match port {
            Some(port) => format!("{host}:{port}"),
            None => host,
        }
    }
}

impl fmt::Display for Host {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Name(name) => name.fmt(out),
            Self::Address(address) => address.fmt(out),
        }
    }
}

fn is_plain_name(name: &str) -> bool {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_');
    let is_label = |label: &str| !label.is_empty() && label.bytes().all(is_plain);
    name.len() <= MAX_NAME_LENGTH && !name.starts_with('-') && name.split('.').all(is_label)
}

/// Whether an address is this machine's, its link's, or a cloud's metadata service.
pub(super) fn is_restricted(address: IpAddr) -> bool {
    /// The metadata services of Alibaba, Azure and Oracle. The other clouds use a link-local address.
    const METADATA: [[u8; 4]; 3] = [[100, 100, 100, 200], [168, 63, 129, 16], [192, 0, 0, 192]];
    match address.to_canonical() {
        IpAddr::V4(address) => {
            address.octets()[0] == 0
                || address.is_loopback()
                || address.is_link_local()
                || address.is_multicast()
                || address.is_broadcast()
                || METADATA.contains(&address.octets())
        }
        IpAddr::V6(address) => match address.segments() {
            // `::`, `::1`, IPv4-compatible and NAT64 addresses are judged by their last 32 bits.
            [0, 0, 0, 0, 0, 0, ..] | [0x64, 0xff9b, 0, 0, 0, 0, ..] => {
                is_restricted(Ipv4Addr::from_bits(address.to_bits() as u32).into())
            }
            // The metadata services of AWS, Google and Oracle.
            [0xfd00, 0xec2, ..] | [0xfd20, 0xce, ..] | [0xfd00, 0xc1, ..] => true,
            _ => address.is_unicast_link_local() || address.is_multicast(),
        },
    }
}

#[derive(Debug, Clone, PartialEq)]
struct HostEntry {
    host: Host,
    /// Whether the entry stands for the names below `host`, at any depth, and not for `host` itself.
    is_wildcard: bool,
    /// None for every port.
    port: Option<u16>,
}

impl HostEntry {
    fn covers(&self, other: &Self) -> bool {
        let covers_host = match &other.host {
            domain if other.is_wildcard => self.is_wildcard && (self.host == *domain || self.matches(domain)),
            Host::Address(address) => !self.is_wildcard && self.host.addresses().contains(address),
            name => self.matches(name),
        };
        covers_host && self.port.is_none_or(|port| other.port == Some(port))
    }

    fn matches(&self, host: &Host) -> bool {
        match (&self.host, host) {
            (Host::Name(domain), Host::Name(name)) if self.is_wildcard => {
                name.strip_suffix(domain).is_some_and(|rest| rest.ends_with('.'))
            }
            (listed, host) => listed == host,
        }
    }
}

impl FromStr for HostEntry {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        const FORMS: &str = "write HOST or HOST:PORT, as in example.com, *.example.com:443, 10.0.0.5:5432 or [::1]:80";
        let refuse = |fault: &str, hint: &str| {
            Error::new(Kind::Usage, format!("the host `{}` {fault}", text.escape_debug())).with_hint(hint)
        };
        if text.contains("://") {
            // The URL is not quoted, since it may hold a password.
            let url = url::Url::parse(text).ok();
            let host = url.as_ref().and_then(|url| Some(Host::parse(url.host_str()?)?.with_port(url.port())));
            let hint = host.map_or(FORMS.to_owned(), |host| format!("give its host alone: {host}"));
            return Err(Error::new(Kind::Usage, "a URL was given in place of a host").with_hint(hint));
        }
        if text.contains('@') {
            return Err(Error::new(Kind::Usage, "a host takes no user name or password").with_hint(FORMS));
        }
        if text.contains('/') {
            return Err(refuse("has a path or is a range of addresses", "list each host or address by itself"));
        }
        if text.parse::<Ipv6Addr>().is_ok() {
            return Err(refuse("needs brackets", "write an IPv6 address as [::1], or with a port as [::1]:80"));
        }
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, Some(port)),
            _ => (text, None),
        };
        if host == "*" {
            return Err(refuse("stands for every host", "pass --allow network, or name a domain: *.example.com"));
        }
        let (is_wildcard, spelling) = host.strip_prefix("*.").map_or((false, host), |domain| (true, domain));
        let host = Host::parse(spelling).filter(|_| spelling.starts_with('[') || !spelling.contains(':'));
        let host = host.ok_or_else(|| refuse("is not a name or an address", FORMS))?;
        if let Host::Address(address) = host {
            // `8080` and `010.0.0.1` are addresses too, but hardly those that were meant.
            let is_usual = spelling.starts_with('[') || spelling.trim_end_matches('.') == address.to_string();
            if is_wildcard || !is_usual {
                return Err(refuse("is not a name or an address", FORMS));
            }
            if address.is_unspecified() {
                return Err(refuse("is no address to connect to", "write localhost for this machine"));
            }
        }
        let port = port.map(|digits| {
            let port = digits.parse().ok().filter(|port| *port != 0);
            port.ok_or_else(|| refuse("has no valid port", "give a port from 1 to 65535, or none for every port"))
        });
        Ok(Self { host, is_wildcard, port: port.transpose()? })
    }
}

impl fmt::Display for HostEntry {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}{}", if self.is_wildcard { "*." } else { "" }, self.host.with_port(self.port))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn hosts(text: &str) -> Hosts {
        Hosts::parse([text]).unwrap()
    }

    fn allows(list: &str, host: &str, port: u16) -> bool {
        hosts(list).allows(&Host::parse(host).unwrap(), port)
    }

    #[test]
    fn an_entry_allows_its_host_and_port_and_no_other() {
        for (list, host, port, is_allowed) in [
            ("Example.COM.", "example.com", 22, true),
            ("example.com:443", "EXAMPLE.com.", 443, true),
            ("example.com:443", "example.com", 80, false),
            ("example.com", "a.example.com", 80, false),
            ("*.example.com", "a.b.example.com", 80, true),
            ("*.example.com", "example.com", 80, false),
            ("*.example.com", "badexample.com", 80, false),
            ("*.example.com", "a.example.com.test", 80, false),
            ("bücher.example", "xn--bcher-kva.example", 80, true),
            ("192.0.2.1:80", "[::ffff:192.0.2.1]", 80, true),
            ("[::ffff:192.0.2.1]", "192.0.2.1", 80, true),
            ("192.0.2.1:80", "192.0.2.2", 80, false),
            ("localhost:80", "::1", 80, true),
            ("localhost:80", "127.0.0.2", 80, false),
            ("127.0.0.1:80", "localhost", 80, true),
            ("*.localhost", "127.0.0.1", 80, false),
            ("", "example.com", 80, false),
        ] {
            assert_eq!(allows(list, host, port), is_allowed, "{list} {host} {port}");
        }
    }

    #[test]
    fn loopback_lists_both_addresses_of_localhost_once() {
        let listed = hosts("localhost:80, 127.0.0.1:80;127.0.0.2\r\n192.0.2.1 example.com").loopback();
        assert_eq!(listed, [(LOCALHOST[0], Some(80)), (LOCALHOST[1], Some(80)), ([127, 0, 0, 2].into(), None)]);
    }

    #[test]
    fn a_ceiling_keeps_only_the_entries_that_it_covers() {
        let ceiling = hosts("*.example.com:443 example.org localhost:80");
        let covered =
            "a.example.com:443 *.example.com:443 *.a.example.com:443 example.org:22 127.0.0.1:80 localhost:80";
        assert_eq!(hosts(covered).within(&ceiling), hosts(covered));
        let beyond = "a.example.com example.com:443 *.com:443 *.example.org 127.0.0.2:80 localhost localhost:81";
        assert_eq!(hosts(beyond).within(&ceiling), Hosts::default());
    }

    #[test]
    fn odd_spellings_of_an_address_are_that_address() {
        for spelling in ["0x7f.1", "2130706433", "0177.0.0.1", "127.1", "127.0.0.1.", "[::ffff:7f00:1]"] {
            assert_eq!(Host::parse(spelling), Some(Host::Address(LOCALHOST[0])), "{spelling}");
        }
        assert!(!allows("*.example.com", "0xa9fea9fe", 80));
    }

    #[test]
    fn a_name_leads_to_a_restricted_address_only_if_that_is_listed() {
        let restricted = "127.0.0.1 127.9.9.9 169.254.169.254 169.254.0.1 224.0.0.1 255.255.255.255 100.100.100.200 \
            168.63.129.16 [::1] [fe80::1] [ff02::1] [fd00:ec2::254] [::ffff:169.254.169.254] [64:ff9b::a9fe:a9fe]";
        let at = |address: &str| format!("{address}:80").parse().unwrap();
        for address in restricted.split(' ') {
            assert!(!hosts(&format!("example.com {address}:81")).may_dial(at(address)), "{address}");
            assert!(hosts(&format!("example.com {address}:80")).may_dial(at(address)), "{address}");
        }
        for address in ["0.0.0.0", "[::]"] {
            assert!(!hosts("example.com localhost").may_dial(at(address)), "{address}");
        }
        for address in ["192.0.2.1", "10.0.0.5", "[2001:db8::1]", "[64:ff9b::c000:201]"] {
            assert!(hosts("example.com").may_dial(at(address)), "{address}");
        }
    }

    #[test]
    fn a_bad_entry_is_refused_with_the_way_out() {
        for (text, way_out) in [
            ("https://me:word@example.com:8443/simple", "alone: example.com:8443"),
            ("me:word@example.com", "HOST:PORT"),
            ("*", "--allow network"),
            ("*:443", "--allow network"),
            ("example.com:0", "1 to 65535"),
            ("example.com:65536", "1 to 65535"),
            ("example.com:", "1 to 65535"),
            ("10.0.0.0/8", "each host or address"),
            ("::1", "[::1]"),
            ("0.0.0.0:80", "localhost"),
            ("8080", "HOST:PORT"),
            (":8080", "HOST:PORT"),
            ("010.0.0.1", "HOST:PORT"),
            (".example.com", "*.example.com"),
            ("a.*.example.com", "*.example.com"),
            ("*.192.0.2.1", "*.example.com"),
        ] {
            let error = Hosts::parse([text]).unwrap_err();
            let said = error.in_full();
            assert!(error.kind == Kind::Usage && said.contains(way_out) && !said.contains(":word"), "{text}: {said}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded(2000))]

        #[test]
        fn what_parses_is_plain_and_survives_being_stored(text in r"(\*\.|\[|\]|::?|\.|0x|[0-9]{1,3}|[a-fA-F]{1,3}|\PC|\x1b){1,8}") {
            match Hosts::parse([&text]) {
                Ok(parsed) => {
                    prop_assert!(parsed.to_string().bytes().all(|byte| byte.is_ascii_alphanumeric() || b"*.-_:[], ".contains(&byte)));
                    prop_assert_eq!(serde_json::from_value::<Hosts>(serde_json::json!(parsed)).unwrap(), parsed);
                }
                Err(error) => prop_assert!(error.hint.is_some() && !error.in_full().contains('\x1b')),
            }
        }

        #[test]
        fn a_name_is_matched_in_any_spelling_and_by_whole_labels(name in "[a-w]{1,8}(\\.[a-w]{1,8}){0,3}", port in 2u16..) {
            let exact = format!("{}.:{port}", name.to_uppercase());
            let (wildcard, below, longer) = (format!("*.{exact}"), format!("a.{name}"), format!("a{name}"));
            prop_assert!(allows(&exact, &name, port) && allows(&wildcard, &below, port));
            prop_assert!(!allows(&exact, &name, port - 1) && !allows(&exact, &below, port));
            prop_assert!(!allows(&wildcard, &name, port) && !allows(&wildcard, &longer, port));
        }
    }
}
