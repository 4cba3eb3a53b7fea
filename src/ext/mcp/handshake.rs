//! Starts or reaches a server, and greets it in the lifecycle that it speaks.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rmcp::RoleClient;
use rmcp::model::{ErrorCode, ProtocolVersion};
use rmcp::service::{ClientInitializeError, ClientLifecycleMode, RunningService, serve_client_with_lifecycle};
use tokio::net::unix::pipe;
use tokio::sync::watch;

use super::client::Client;
use super::config::{Roots, Server, Transport};
use super::http::{self, root_cause};
use super::oauth::Account;
use super::stdio::{Stdio, StrayOutput};
use crate::ext::HostEnv;
use crate::ext::fault::Fault;
use crate::ext::process::Child;
use crate::process::Streams;

pub(super) type Service = RunningService<RoleClient, Arc<Client>>;

/// All that it takes to reach a server.
pub(super) struct Target {
    pub name: String,
    pub server: Server,
    pub account: Option<Arc<Account>>,
    pub host_env: Arc<HostEnv>,
}

pub(super) struct Greeted {
    pub service: Service,
    pub child: Option<Child>,
    pub stray_output: watch::Receiver<StrayOutput>,
}

struct Failure {
    cause: String,
    kind: FailureKind,
}

#[derive(PartialEq)]
enum FailureKind {
    /// The server said that it speaks other versions of the protocol.
    OtherVersion,
    /// It answered, but not with a greeting.
    Refused,
    /// Another lifecycle would fare no better.
    Final,
}

impl Failure {
    fn last(cause: String) -> Self {
        Self { cause, kind: FailureKind::Final }
    }
}

impl Target {
    /// `initialize` goes first. Older servers exit or stay silent at a request that comes before it, and one that speaks
    /// both lifecycles may be able to ask its questions only in the older.
    pub async fn greet(&self) -> Result<Greeted, Fault> {
        let older = match self.greet_by("initialize", ClientLifecycleMode::Initialize).await {
            Ok(greeted) => return Ok(greeted),
            Err(failure) if failure.kind == FailureKind::Final => return Err(Fault::Down(failure.cause)),
            Err(failure) => failure,
        };
        let discover = ClientLifecycleMode::Discover { preferred_versions: vec![ProtocolVersion::V_2026_07_28] };
        let newer = match self.greet_by("server/discover", discover).await {
            Ok(greeted) => return Ok(greeted),
            Err(failure) => failure,
        };
        if let Transport::Http(remote) = &self.server.transport
            && http::speaks_sse(remote, self.account.as_ref()).await
        {
            return Err(Fault::Down(format!("speaks only {}", super::config::OLD_SSE)));
        }
        Err(Fault::Down(if older.kind == FailureKind::OtherVersion { newer.cause } else { older.cause }))
    }

    async fn greet_by(&self, method: &str, lifecycle: ClientLifecycleMode) -> Result<Greeted, Failure> {
        let Self { name, server, account, host_env } = self;
        let (sender, mut stray_output) = watch::channel(StrayOutput::default());
        let (limit, began) = (host_env.start_timeout().duration, Instant::now());
        let client = Arc::new(Client::new(name.clone(), self.root(), server.roots));
        let unstarted = |cause: String| Failure::last(format!("could not be started: {cause}"));
        let (child, greeted) = match &server.transport {
            Transport::Http(remote) => {
                let transport = http::transport(remote, account.clone()).map_err(unstarted)?;
                // Any other part of a URL may hold a key.
                let origin = remote.url.origin().ascii_serialization();
                tracing::debug!(host = name, origin, "connecting to an MCP server");
                (None, tokio::time::timeout(limit, serve_client_with_lifecycle(client, transport, lifecycle)).await)
            }
            Transport::Stdio { program, arguments, variables, cwd } => {
                let mut all = host_env.variables();
                all.extend(variables.iter().map(|(name, value)| (name.into(), value.into())));
                let arguments: Vec<_> = arguments.iter().map(String::as_str).collect();
                let view = host_env.view.as_deref();
                let spawned = over_pipes(sender, |streams| {
                    Child::spawn(name.clone(), program, &arguments, all, cwd, view, streams)
                });
                let (child, transport) = spawned.map_err(|cause| unstarted(cause.to_string()))?;
                tracing::debug!(host = name, ?program, "started a host");
                let greeting = serve_client_with_lifecycle(client, transport, lifecycle);
                (Some(child), tokio::time::timeout(limit, greeting).await)
            }
        };
        log_request(name, method, began);
        // A banner before the greeting does no harm.
        let printed = stray_output.borrow_and_update().clone();
        let Failure { cause, kind } = match greeted {
            Ok(Ok(service)) => return Ok(Greeted { service, child, stray_output }),
            Ok(Err(error)) => self.failure(&error, child.as_ref()).await,
            Err(_) => Failure::last(Fault::late(host_env.start_timeout()).to_string()),
        };
        if let Some(child) = child {
            child.stop(Duration::ZERO).await;
        }
        let cause = match printed.complaint {
            Some(complaint) if printed.is_fatal => complaint,
            Some(complaint) => format!("{complaint}, and {cause}"),
            None => cause,
        };
        Err(Failure { cause: account.iter().fold(cause, |cause, account| account.redact(&cause)), kind })
    }

    /// A draft's mount is seen only by the servers that vis starts. To any other, the checkout's path is the checkout.
    fn root(&self) -> Option<url::Url> {
        let folder = match (&self.server.transport, &self.host_env.view) {
            (Transport::Http(_), Some(view)) => &view.draft,
            _ => &self.host_env.root,
        };
        url::Url::from_file_path(folder).ok().filter(|_| self.server.roots != Roots::Withheld)
    }

    async fn failure(&self, error: &ClientInitializeError, child: Option<&Child>) -> Failure {
        use ClientInitializeError::{ConnectionClosed, JsonRpcError, NoCompatibleProtocolVersion, TransportError};
        let cause = match (error, child) {
            (ConnectionClosed(_) | TransportError { .. }, Some(child)) => {
                return Failure::last(child.wait_for_exit().await);
            }
            (TransportError { error, .. }, None) => {
                if let Some(denial) = http::denial(error, self.account.as_deref()) {
                    return Failure::last(denial.words);
                }
                let cause = format!("could not be reached: {}", root_cause(error));
                if http::is_unanswered(error) {
                    return Failure::last(cause);
                }
                cause
            }
            _ => format!("gave no valid greeting: {}", root_cause(error)),
        };
        let is_other_version = matches!(error, NoCompatibleProtocolVersion { .. })
            || matches!(error, JsonRpcError(it) if it.code == ErrorCode::UNSUPPORTED_PROTOCOL_VERSION);
        Failure { cause, kind: if is_other_version { FailureKind::OtherVersion } else { FailureKind::Refused } }
    }
}

pub(super) fn log_request(host: &str, method: &str, began: Instant) {
    tracing::debug!(host, method, ms = began.elapsed().as_millis(), "a request to a host ended");
}

fn over_pipes(
    stray_output: watch::Sender<StrayOutput>,
    spawn: impl FnOnce(Streams) -> io::Result<Child>,
) -> io::Result<(Child, Stdio)> {
    let (their_input, input) = io::pipe()?;
    let (output, their_output) = io::pipe()?;
    let child = spawn(Streams { input: Some(their_input.into()), output: Some(their_output.into()) })?;
    let (input, output) = (pipe::Sender::from_owned_fd(input.into())?, pipe::Receiver::from_owned_fd(output.into())?);
    Ok((child, Stdio::new(input, output, stray_output)))
}
