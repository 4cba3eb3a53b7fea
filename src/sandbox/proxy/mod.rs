//! The way to the network for a turn's commands: HTTP, HTTP tunnels and SOCKS5, to listed hosts and past filters.

mod access;
mod dial;
mod error;
mod http;
mod socks;
mod target;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::io::copy_bidirectional;
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::sync::oneshot;

use self::access::AccessControl;
use super::Hosts;
use crate::protocol::{DeniedHost, Hook, new_runtime};

/// How long to wait after a failed `accept`, which mostly means that no file descriptor is free.
const ACCEPT_RETRY: Duration = Duration::from_millis(50);

/// Nothing runs until it is given a listener. Dropping it closes its listeners and connections.
pub struct Proxy {
    access: Arc<AccessControl>,
    thread: Mutex<Option<RuntimeThread>>,
}

impl Proxy {
    /// With no `hosts`, every host is open to what the filters let pass.
    pub fn new(hosts: Option<Hosts>, filters: Vec<Arc<dyn Hook>>) -> Self {
        Self { access: Arc::new(AccessControl::new(hosts, filters)), thread: Mutex::default() }
    }

    /// Serves HTTP, CONNECT and SOCKS5 on `listener`.
    pub fn serve(&self, listener: std::net::TcpListener) -> io::Result<()> {
        let access = self.access.clone();
        self.accept(listener, move |client| serve_client(access.clone(), client))
    }

    /// Pipes each connection of `listener` to `target`.
    pub fn relay(&self, listener: std::net::TcpListener, target: SocketAddr) -> io::Result<()> {
        self.accept(listener, move |mut client| async move {
            let mut server = dial::connect(&[target]).await?;
            copy_bidirectional(&mut client, &mut server).await.map(drop)
        })
    }

    /// Records a connection that was refused elsewhere. Text that is no name or address is left out.
    pub fn note_denied(&self, host: &str, port: Option<u16>) {
        self.access.note_denied(host, port);
    }

    /// The first hosts that were denied, in order and without repeats.
    pub fn denied(&self) -> Vec<DeniedHost> {
        self.access.denied()
    }

    pub fn has_filters(&self) -> bool {
        self.access.has_filters()
    }

    fn accept<F>(
        &self,
        listener: std::net::TcpListener,
        serve: impl Fn(TcpStream) -> F + Send + 'static,
    ) -> io::Result<()>
    where
        F: Future<Output = io::Result<()>> + Send + 'static,
    {
        let runtime = self.runtime()?;
        let _entered = runtime.enter();
        listener.set_nonblocking(true)?;
        let listener = TcpListener::from_std(listener)?;
        runtime.spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((client, _)) => {
                        let _ = client.set_nodelay(true);
                        tokio::spawn(serve(client));
                    }
                    Err(_) => tokio::time::sleep(ACCEPT_RETRY).await,
                }
            }
        });
        Ok(())
    }

    fn runtime(&self) -> io::Result<Handle> {
        let mut thread = self.thread.lock();
        match &*thread {
            Some(thread) => Ok(thread.handle.clone()),
            None => Ok(thread.insert(RuntimeThread::start()?).handle.clone()),
        }
    }
}

async fn serve_client(access: Arc<AccessControl>, client: TcpStream) -> io::Result<()> {
    let mut first = [0];
    client.peek(&mut first).await?;
    if first == [socks::VERSION] { socks::serve(&access, client).await } else { http::serve(&access, client).await }
}

/// A runtime on a thread of its own, since the turn's thread blocks at times. Its tasks end when this is dropped.
struct RuntimeThread {
    handle: Handle,
    _stop: oneshot::Sender<()>,
}

impl RuntimeThread {
    fn start() -> io::Result<Self> {
        let (stop, stopped) = oneshot::channel();
        let (send_handle, handle) = std::sync::mpsc::channel();
        std::thread::Builder::new().name("proxy".into()).spawn(move || match new_runtime() {
            Ok(runtime) => {
                let _ = send_handle.send(Ok(runtime.handle().clone()));
                let _ = runtime.block_on(stopped);
            }
            Err(error) => drop(send_handle.send(Err(io::Error::other(error.message)))),
        })?;
        Ok(Self { handle: handle.recv().map_err(io::Error::other)??, _stop: stop })
    }
}
