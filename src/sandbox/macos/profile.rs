//! A plan as a Seatbelt profile. Paths are only ever parameters, so no name can change the profile's meaning.
//!
//! Of the rules for one operation, the last that matches decides. A rule for `file-write-unlink` comes before any for
//! `file-write*`, wherever it stands.

use std::collections::BTreeSet;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};
use std::path::{Path, PathBuf};

use super::Port;
use crate::protocol::Level;
use crate::sandbox::{Access, Hosts, Network, SandboxPlan};

const BASE: &str = include_str!("base.sb");

/// The extension marks the terminals that commands opened themselves.
const DEVICES: &str = r#"(allow file-read-data (literal "/dev"))
(allow file-read-data file-write-data (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (literal "/dev/ptmx"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys") (extension "com.apple.sandbox.pty")))"#;

/// trustd fetches the URLs that a certificate names, so it is kept from a turn that may reach no host.
const CERTIFICATE_CHECKS: &str =
    r#"(allow mach-lookup (global-name "com.apple.trustd") (global-name "com.apple.trustd.agent"))"#;

const OPEN_NETWORK: &str = r#"(allow network-bind network-inbound (local ip "*:*"))
(allow network-outbound (remote ip "*:*"))
(allow network-outbound (literal "/private/var/run/mDNSResponder"))
(allow system-socket (require-all (socket-domain AF_SYSTEM) (socket-protocol 2)))
(allow network-outbound (control-name "com.apple.netsrc"))
(allow mach-lookup
  (global-name "com.apple.dnssd.service")
  (global-name "com.apple.networkd")
  (global-name "com.apple.SystemConfiguration.DNSConfiguration"))"#;

const LOOPBACK: &str = r#"(allow network-bind (local ip "*:*"))
(allow network-inbound (local ip "localhost:*"))
(allow network-outbound (remote ip "localhost:*"))"#;

pub(super) struct Profile {
    pub text: String,
    /// The text refers to each path by its [`parameter_name`].
    pub paths: Vec<PathBuf>,
}

pub(super) fn parameter_name(index: usize) -> String {
    format!("PATH_{index}")
}

impl Profile {
    /// `services` are the ports that the machine listens on.
    pub fn new(plan: &SandboxPlan, services: &BTreeSet<Port>) -> Self {
        let mut profile = Self { text: BASE.into(), paths: Vec::new() };
        let places = places(plan);
        for (path, access) in &places {
            profile.add_place(path, *access);
        }
        for path in pinned(plan, &places) {
            let path = profile.parameter(path);
            profile.add(&format!("(deny file-write-unlink file-write-create file-clone (literal {path}))"));
        }
        profile.add(DEVICES);
        match &plan.network {
            Network::Open => profile.add(OPEN_NETWORK),
            Network::Private(hosts) => profile.add_loopback(hosts, services),
        }
        let lists_hosts = matches!(&plan.network, Network::Private(hosts) if !hosts.is_empty());
        if lists_hosts || plan.policy.level() >= Level::Network {
            profile.add(CERTIFICATE_CHECKS);
        }
        profile
    }

    fn add_place(&mut self, path: &Path, access: Access) {
        let below = format!("(subpath {})", self.parameter(path));
        let verdict = |needed| if access >= needed { "allow" } else { "deny" };
        let (read, write) = (verdict(Access::Read), verdict(Access::Write));
        self.add(&format!("({read} file-read* {below})"));
        if access == Access::Write && path.starts_with("/dev") {
            self.add(&format!("(allow file-write-data file-ioctl {below})"));
            return;
        }
        self.add(&format!("({write} file-write* {below})"));
        self.add(&format!("({write} network-bind network-inbound (local unix-socket {below}))"));
        self.add(&format!("({write} network-outbound (remote unix-socket {below}))"));
    }

    fn add_loopback(&mut self, hosts: &Hosts, services: &BTreeSet<Port>) {
        // Seatbelt has one name for all local addresses, so listing 127.0.0.2 must not open a port.
        let localhost: [IpAddr; 2] = [Ipv4Addr::LOCALHOST.into(), Ipv6Addr::LOCALHOST.into()];
        let is_listed = |port| localhost.iter().any(|&address| hosts.allows_address((address, port).into()));
        self.add(LOOPBACK);
        for service in services.iter().filter(|service| !is_listed(service.number())) {
            let protocol = match service {
                Port::Tcp(_) => "tcp",
                Port::Udp(_) => "udp",
            };
            self.add(&format!("(deny network-outbound (remote {protocol} \"localhost:{}\"))", service.number()));
        }
    }

    fn parameter(&mut self, path: &Path) -> String {
        let index = self.paths.iter().position(|known| known == path).unwrap_or_else(|| {
            self.paths.push(path.components().collect());
            self.paths.len() - 1
        });
        format!("(param \"{}\")", parameter_name(index))
    }

    fn add(&mut self, rules: &str) {
        self.text.push_str(rules);
        self.text.push('\n');
    }
}

/// The places that have a rule, each after those above it.
fn places(plan: &SandboxPlan) -> Vec<(PathBuf, Access)> {
    let places = plan.policy.rule_paths_where(|_| true).map(|path| (path.to_owned(), plan.policy.access(path)));
    let mut places: Vec<_> = places.chain([(plan.copies(), Access::Write)]).collect();
    places.sort_by_key(|(path, _)| path.components().count());
    places
}

/// The writable folders that must stay where they are, since rules follow paths and not files. Moving or cloning one
/// would uncover what is hidden below it, and a link in place of the workspace would mislead vis.
fn pinned<'a>(plan: &SandboxPlan, places: &'a [(PathBuf, Access)]) -> BTreeSet<&'a Path> {
    let is_writable = |path: &Path| plan.policy.access(path) == Access::Write;
    let mut pinned = BTreeSet::new();
    for (path, access) in places {
        if *access < Access::Write {
            pinned.extend(path.ancestors().filter(|folder| is_writable(folder)));
        } else if !path.starts_with("/dev") && !path.parent().is_some_and(is_writable) {
            pinned.insert(path);
        }
    }
    pinned
}

#[cfg(test)]
mod tests {
    use std::ffi::OsString;
    use std::os::unix::ffi::OsStringExt;
    use std::sync::Arc;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::sandbox::{Policy, SandboxPaths};

    fn plan(level: Level, workspace: &Path, network: Network) -> SandboxPlan {
        let places = SandboxPaths {
            workspace: workspace.into(),
            vis_home: workspace.join("deep/vis"),
            cache: Some(workspace.join("cache")),
            ..SandboxPaths::default()
        };
        let policy = Arc::new(Policy::new(level, places));
        SandboxPlan { policy, network, caches: Vec::new(), folder: "/no/turn".into(), abi: 0, view_mounts: Vec::new() }
    }

    fn profile(level: Level, network: Network, services: &[Port]) -> Profile {
        Profile::new(&plan(level, "/no/work".as_ref(), network), &services.iter().copied().collect())
    }

    fn private(hosts: &str) -> Network {
        Network::Private(Hosts::parse([hosts]).unwrap())
    }

    /// The verdict of the last rule that names `operation` and has a parameter that matches `path`.
    fn verdict(profile: &Profile, operation: &str, path: &Path) -> Option<bool> {
        let matches = |rule: &&str| {
            let mut paths = profile.paths.iter().enumerate();
            paths.any(|(index, place)| {
                let has = |filter| rule.contains(&format!("({filter} (param \"{}\"))", parameter_name(index)));
                (has("subpath") && path.starts_with(place)) || (has("literal") && path == place)
            })
        };
        let rules = profile.text.lines().filter(|rule| rule.split(' ').any(|word| word == operation));
        rules.rev().find(matches).map(|rule| rule.starts_with("(allow"))
    }

    #[test]
    fn the_rules_for_files_and_unix_sockets_say_what_the_policy_says() {
        for level in [Level::Read, Level::Write, Level::Network] {
            let plan = plan(level, "/no/work".as_ref(), private(""));
            let profile = Profile::new(&plan, &BTreeSet::new());
            for name in ["a", "deep/a", "deep/vis/vis.db", "deep/vis/skills/a", "cache/a", "/no/else", "/dev/disk0"] {
                let path = Path::new("/no/work").join(name);
                let access = plan.policy.access(&path);
                assert_eq!(verdict(&profile, "file-read*", &path), Some(access >= Access::Read), "{name}");
                for operation in ["file-write*", "network-bind", "network-outbound"] {
                    assert_eq!(verdict(&profile, operation, &path), Some(access == Access::Write), "{name}");
                }
            }
            assert_eq!(verdict(&profile, "file-write*", &plan.copies().join("a")), Some(true));
            assert_eq!(verdict(&profile, "file-write*", &plan.folder().join("a")), Some(false));
            assert_eq!(verdict(&profile, "file-write-data", "/dev/null".as_ref()), Some(true));
            assert_eq!(verdict(&profile, "file-write*", "/dev/null".as_ref()), Some(false));
        }
    }

    #[test]
    fn the_workspace_and_the_folders_above_a_hidden_one_cannot_be_moved_or_cloned() {
        let profile = profile(Level::Write, private(""), &[]);
        for operation in ["file-write-unlink", "file-write-create", "file-clone"] {
            for path in ["/no/work", "/no/work/deep", "/no/turn/caches"] {
                assert_eq!(verdict(&profile, operation, path.as_ref()), Some(false), "{path}");
            }
            assert_eq!(verdict(&profile, operation, "/no/work/deep/a".as_ref()), None);
        }
    }

    #[test]
    fn the_machines_ports_are_closed_unless_they_are_listed() {
        let closed = |network| {
            let text = profile(Level::Write, network, &[Port::Tcp(80), Port::Tcp(5432), Port::Udp(53)]).text;
            let after_loopback = text.split_once(LOOPBACK).map_or("", |(_, rest)| rest);
            let ports = after_loopback.lines().filter_map(|rule| rule.strip_prefix("(deny network-outbound (remote "));
            ports.collect::<String>().replace("\"localhost:", "").replace("\"))", ";")
        };
        assert_eq!(closed(private("")), "tcp 80;tcp 5432;udp 53;");
        assert_eq!(closed(private("localhost:5432")), "tcp 80;udp 53;");
        assert_eq!(closed(private("example.com:80, 127.0.0.2:5432")), "tcp 80;tcp 5432;udp 53;");
        assert_eq!(closed(private("127.0.0.1")), "");
    }

    #[test]
    fn names_and_certificates_are_looked_up_only_where_hosts_can_be_reached() {
        for (level, network, resolves, checks_certificates) in [
            (Level::Write, private(""), false, false),
            (Level::Write, private("example.com"), false, true),
            (Level::Network, private(""), false, true),
            (Level::Network, Network::Open, true, true),
        ] {
            let text = profile(level, network, &[]).text;
            assert_eq!(text.contains("mDNSResponder"), resolves);
            assert_eq!(text.contains("(remote ip \"*:*\")"), resolves);
            assert_eq!(text.contains("trustd"), checks_certificates);
            assert_eq!(text.matches('(').count(), text.matches(')').count());
        }
    }

    fn hostile_name() -> impl Strategy<Value = OsString> {
        let syntax = prop::sample::select(vec!["\"", "\\", "))", "(allow default)", "\n", ";", "#\"", ".*", "é"]);
        let bytes = prop::collection::vec(any::<u8>(), 1..4);
        let parts = prop::collection::vec(prop_oneof![syntax.prop_map(Vec::from), bytes], 1..8);
        parts.prop_map(|parts| {
            let bytes = parts.concat().into_iter().filter(|byte| !b"/\0".contains(byte));
            OsString::from_vec(bytes.chain(*b"x").collect())
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, ..ProptestConfig::default() })]

        #[test]
        fn a_path_is_a_parameter_and_leaves_the_text_as_it_is(name in hostile_name()) {
            let of = |workspace: &Path| Profile::new(&plan(Level::Write, workspace, private("")), &BTreeSet::new());
            let workspace = Path::new("/no/work").join(name);
            let hostile = of(&workspace);
            prop_assert_eq!(&hostile.text, &of("/no/work/plain".as_ref()).text);
            prop_assert_eq!(verdict(&hostile, "file-write*", &workspace.join("a")), Some(true));
            prop_assert_eq!(verdict(&hostile, "file-read*", &workspace.join("deep/vis/a")), Some(false));
        }
    }
}
