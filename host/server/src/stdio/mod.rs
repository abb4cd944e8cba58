//! The stdio transport: one JSON-RPC message a line, and nothing else on standard output.

mod filter;

use std::convert::Infallible;
use std::io::{self, Read, Write};
use std::thread;

use rmcp::RoleServer;
use rmcp::model::{ClientJsonRpcMessage, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use serde_json::Value;
use tokio::sync::mpsc;

pub use filter::{Action, Filter};

use crate::limits;
use crate::server::Server;

/// Serves until the input has ended and every request is answered, or until the client stops reading.
pub(crate) async fn serve(server: Server) -> io::Result<()> {
    // Threads of their own, as the runtime's standard input cannot be interrupted and would delay the exit.
    let (chunks, mut input) = mpsc::channel(4);
    thread::Builder::new().spawn(move || read_input(&chunks))?;
    let (output, lines) = mpsc::unbounded_channel();
    let writer = thread::Builder::new().spawn(move || write_output(lines))?;

    let (to_server, incoming) = mpsc::unbounded_channel();
    let (outgoing, mut from_server) = mpsc::unbounded_channel();
    // Without the SDK's handshake gate, which would refuse a `tools/list` that comes first.
    let _service = rmcp::service::serve_directly(server, Channels { incoming, outgoing }, None);

    let mut filter = Filter::default();
    let mut reading = true;
    while reading || filter.unanswered() > 0 {
        let actions = tokio::select! {
            chunk = input.recv(), if reading && filter.unanswered() < limits::STDIO_IN_FLIGHT => match chunk {
                Some(bytes) => filter.read(&bytes),
                None => {
                    reading = false;
                    filter.finish()
                }
            },
            message = from_server.recv() => match message {
                Some(message) => Vec::from_iter(filter.reply(serde_json::to_value(message)?).map(Action::Write)),
                None => return Err(io::Error::other("the protocol service stopped")),
            },
            () = output.closed() => break,
        };
        // A closed channel ends the loop on its next turn.
        for action in actions {
            match action {
                Action::Forward(message) => drop(to_server.send(*message)),
                Action::Write(reply) => drop(output.send(reply)),
            }
        }
    }
    drop(output);
    match writer.join() {
        Ok(Err(error)) if error.kind() != io::ErrorKind::BrokenPipe => Err(error),
        _ => Ok(()),
    }
}

fn read_input(chunks: &mpsc::Sender<Vec<u8>>) {
    let mut stdin = io::stdin().lock();
    let mut buffer = vec![0; 64 << 10];
    loop {
        match stdin.read(&mut buffer) {
            Ok(length) if length > 0 && chunks.blocking_send(buffer[..length].to_vec()).is_ok() => {
            }
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            _ => return,
        }
    }
}

fn write_output(mut messages: mpsc::UnboundedReceiver<Value>) -> io::Result<()> {
    while let Some(message) = messages.blocking_recv() {
        let mut line = serde_json::to_vec(&message)?;
        line.push(b'\n');
        let mut stdout = io::stdout().lock();
        stdout.write_all(&line)?;
        stdout.flush()?;
    }
    Ok(())
}

struct Channels {
    incoming: mpsc::UnboundedReceiver<ClientJsonRpcMessage>,
    outgoing: mpsc::UnboundedSender<ServerJsonRpcMessage>,
}

impl Transport<RoleServer> for Channels {
    type Error = Infallible;

    fn send(
        &mut self,
        item: ServerJsonRpcMessage,
    ) -> impl Future<Output = Result<(), Infallible>> + Send + 'static {
        // The receiver goes away only when nobody is left to tell.
        drop(self.outgoing.send(item));
        std::future::ready(Ok(()))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.incoming.recv().await
    }

    async fn close(&mut self) -> Result<(), Infallible> {
        Ok(())
    }
}
