//! What the sandbox refused, and what would allow it.

use std::fmt;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Denial {
    ReadOnly,
    Outside,
    Credentials,
    VisHome,
    Checkout,
    BesideHidden,
    Network,
    UnixSocket,
    Processes,
}

impl fmt::Display for Denial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ReadOnly => "this turn may only read; `--allow write` lets it change the workspace",
            Self::Outside => {
                "only the workspace and the turn's own $TMPDIR are writable; the setting `sandbox.writable` adds a \
                 folder, and `--allow all` lifts the limit"
            }
            Self::Credentials => {
                "credentials are hidden; the setting `sandbox.readable` shows a folder, and `--allow all` shows all"
            }
            Self::VisHome => "vis's own home is hidden, except at `--allow all`",
            Self::Checkout => {
                "the user's checkout is closed to a draft that cannot be mounted over it, yet something names it by \
                 its path; `--setup` can install the project in the draft, and with namespaces and VIS_HOME outside \
                 the checkout the draft is mounted"
            }
            Self::BesideHidden => {
                "commands cannot add or remove entries in a folder that holds vis's home, its cache or credentials, \
                 but the write tool can add files; move those elsewhere, or use `--allow all`"
            }
            Self::Network => {
                "commands reach only the turn's own servers; `--allow-host HOST[:PORT]` allows a host, and \
                 `--allow network` allows all"
            }
            Self::UnixSocket => "Unix sockets outside the writable folders are closed, except at `--allow all`",
            Self::Processes => "other processes and root's powers are out of reach, except at `--allow all`",
        })
    }
}
