//! The Streamable HTTP transport: listening, and keeping connections within bounds.

mod access;
mod endpoint;
mod sessions;
mod token;

use std::convert::Infallible;
use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::TokioIo;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{Semaphore, watch};
use tokio::time::{sleep, timeout};
use tokio_util::sync::CancellationToken;

pub(crate) use access::Access;
use endpoint::Endpoint;

use crate::error::Error;
use crate::limits;
use crate::server::Server;

/// Serves until the process is asked to stop.
pub(crate) async fn serve(
    server: Server,
    address: SocketAddr,
    access: Access,
) -> Result<(), Error> {
    let listener =
        TcpListener::bind(address).await.map_err(|source| Error::Bind { address, source })?;
    let mut stop = pin!(stop_signal()?);
    eprintln!("lmp-mcp: listening on http://{}{}", listener.local_addr()?, endpoint::PATH);
    if let Some(file) = &access.token_file {
        eprintln!("lmp-mcp: clients must send the bearer token in {}", file.display());
    }

    let endpoint = Arc::new(Endpoint::new(server, access));
    let slots = Arc::new(Semaphore::new(limits::CONNECTIONS));
    let stopping = CancellationToken::new();
    loop {
        let next = async { (slots.clone().acquire_owned().await, listener.accept().await) };
        match tokio::select! { next = next => next, () = &mut stop => break } {
            (slot, Ok((stream, _))) => {
                let connection = converse(stream, endpoint.clone(), stopping.clone());
                tokio::spawn(async move {
                    connection.await;
                    drop(slot);
                });
            }
            // Usually a shortage of descriptors, which passes.
            (_, Err(error)) => {
                eprintln!("lmp-mcp: cannot accept a connection: {error}");
                sleep(Duration::from_millis(100)).await;
            }
        }
    }
    drop(listener);
    stopping.cancel();
    let all_closed = slots.acquire_many(limits::CONNECTIONS as u32);
    if timeout(limits::SHUTDOWN_GRACE, all_closed).await.is_err() {
        eprintln!("lmp-mcp: stopping with requests unfinished");
    }
    Ok(())
}

/// Serves one connection. Whenever no request is being worked on, the clock runs against the client:
/// that one rule covers slow headers, an idle connection and a reply that nobody reads.
async fn converse(stream: TcpStream, endpoint: Arc<Endpoint>, stopping: CancellationToken) {
    // Only latency depends on it.
    drop(stream.set_nodelay(true));
    let (working, mut activity) = watch::channel(false);
    let service = service_fn(move |request| {
        let (endpoint, working) = (endpoint.clone(), working.clone());
        async move {
            working.send_replace(true);
            let response = endpoint.respond(request).await;
            working.send_replace(false);
            Ok::<_, Infallible>(response)
        }
    });
    let mut builder = http1::Builder::new();
    builder.header_read_timeout(None).max_buf_size(limits::HEADER_BYTES);
    let mut connection = pin!(builder.serve_connection(TokioIo::new(stream), service));
    let mut closing = false;
    loop {
        let idle = !*activity.borrow_and_update();
        tokio::select! {
            biased;
            _ = &mut connection => return,
            _ = activity.changed() => {}
            () = stopping.cancelled(), if !closing => {
                closing = true;
                connection.as_mut().graceful_shutdown();
            }
            () = sleep(limits::CLIENT_TIMEOUT), if idle => return,
        }
    }
}

#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! { _ = terminate.recv() => {}, _ = interrupt.recv() => {} }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}
