//! The server's process, and the lines that go to and from it.

use std::ffi::OsString;
use std::process::{ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, bail};
use process_wrap::tokio::{ChildWrapper, CommandWrap, KillOnDrop};
use tokio::io::{self, AsyncBufReadExt, AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
#[cfg(unix)]
use tokio::signal::unix::{SignalKind, signal};
use tokio::sync::mpsc::{self, Receiver, UnboundedSender};
use tokio::task::JoinHandle;
use tokio::time::{sleep, timeout};

use super::relay::{Line, Relay};
use crate::exit::Exit;

/// Far past what any client takes, so that only a line that never ends meets it.
const MAX_LINE_BYTES: u64 = 256 << 20;
/// How long a server has to end by itself, and again once it is told to.
const GRACE: Duration = Duration::from_millis(1500);

/// Why the relaying ended.
enum Ending {
    /// The server closed its output while the client was still there.
    ServerLeft,
    /// The client left, or the proxy was told to stop.
    Dismissed,
}

/// Runs the server behind `relay` until either side is done.
pub async fn serve(command: &[OsString], mut relay: Relay) -> Result<Exit> {
    let interrupted = interruption()?;
    let mut child = spawn(command)?;
    let (to_server, _) = writer(child.stdin().take().context("the server has no input")?);
    let mut from_server = reader(child.stdout().take().context("the server has no output")?);
    let (to_client, written) = writer(io::stdout());
    let mut from_client = reader(io::stdin());

    // A side that has gone is noticed when it is read, so a line for it is simply dropped.
    let mut to_server = Some(to_server);
    let mut interrupted = std::pin::pin!(interrupted);
    let mut grace = std::pin::pin!(sleep(Duration::MAX));
    let outcome = loop {
        tokio::select! {
            line = from_client.recv(), if to_server.is_some() => match line {
                Some(Ok(line)) => relay.hear_client(line),
                Some(Err(error)) => break Err(error),
                // The server may still answer what it has been asked.
                None => {
                    to_server = None;
                    grace.set(sleep(GRACE));
                }
            },
            line = from_server.recv() => match line {
                Some(Ok(line)) => relay.hear_server(line),
                Some(Err(error)) => break Err(error),
                None if to_server.is_some() => break Ok(Ending::ServerLeft),
                None => break Ok(Ending::Dismissed),
            },
            () = &mut grace => break Ok(Ending::Dismissed),
            () = &mut interrupted => break Ok(Ending::Dismissed),
        }
        for line in relay.outbox.drain(..) {
            let _ = match (line, &to_server) {
                (Line::ToClient(line), _) => to_client.send(line),
                (Line::ToServer(line), Some(to_server)) => to_server.send(line),
                (Line::ToServer(_), None) => continue,
            };
        }
    };

    drop(to_server);
    drop(to_client);
    let patience = if from_server.is_closed() { GRACE } else { Duration::ZERO };
    let status = end(&mut *child, patience).await;
    let _ = timeout(GRACE, written).await;
    match (outcome?, status) {
        (Ending::ServerLeft, Some(status)) if !status.success() => bail!("the server ended with {status}"),
        _ => Ok(Exit::Fine),
    }
}

/// Launchers such as npx start the real server as their own child, so all is kept in one group.
fn spawn(command: &[OsString]) -> Result<Box<dyn ChildWrapper>> {
    let (program, args) = command.split_first().context("no server is named")?;
    let mut command = CommandWrap::with_new(program, |command| {
        command.args(args).stdin(Stdio::piped()).stdout(Stdio::piped());
    });
    #[cfg(unix)]
    command.wrap(process_wrap::tokio::ProcessGroup::leader());
    #[cfg(windows)]
    command.wrap(process_wrap::tokio::JobObject);
    command.wrap(KillOnDrop).spawn().with_context(|| format!("{} cannot be started", program.display()))
}

/// Asks, then forces, and leaves nothing of the group behind. It gives the status of one that ended by itself.
async fn end(child: &mut dyn ChildWrapper, patience: Duration) -> Option<ExitStatus> {
    let status = timeout(patience, child.wait()).await.ok().and_then(Result::ok);
    #[cfg(unix)]
    let _ = timeout(GRACE, terminate(child)).await;
    let _ = child.start_kill();
    status
}

/// Waits for the whole group, since a launcher may be gone while its server is still tidying up.
#[cfg(unix)]
async fn terminate(child: &mut dyn ChildWrapper) {
    let _ = child.signal(SignalKind::terminate().as_raw_value());
    // This signal does nothing, but fails once nobody is left to get it.
    while child.try_wait().is_ok() && child.signal(SignalKind::child().as_raw_value()).is_ok() {
        sleep(Duration::from_millis(20)).await;
    }
}

#[cfg(unix)]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hangup = signal(SignalKind::hangup())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
            _ = hangup.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn interruption() -> io::Result<impl Future<Output = ()>> {
    Ok(async {
        let _ = tokio::signal::ctrl_c().await;
    })
}

fn reader(stream: impl AsyncRead + Send + Unpin + 'static) -> Receiver<io::Result<Vec<u8>>> {
    let (sender, receiver) = mpsc::channel(1);
    tokio::spawn(async move {
        let mut stream = BufReader::new(stream);
        loop {
            let mut line = Vec::new();
            let read = match (&mut stream).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).await {
                Ok(0) => break,
                Ok(length) if length as u64 == MAX_LINE_BYTES => {
                    Err(io::Error::other("a message is larger than 256 MiB"))
                }
                Ok(_) => Ok(line),
                Err(error) => Err(error),
            };
            if sender.send(read).await.is_err() {
                break;
            }
        }
    });
    receiver
}

/// Writing never holds up reading: a server that reads only after it has written would deadlock.
fn writer(
    mut stream: impl AsyncWrite + Send + Unpin + 'static,
) -> (UnboundedSender<Vec<u8>>, JoinHandle<io::Result<()>>) {
    let (sender, mut receiver) = mpsc::unbounded_channel::<Vec<u8>>();
    let task = tokio::spawn(async move {
        while let Some(mut line) = receiver.recv().await {
            if !line.ends_with(b"\n") {
                line.push(b'\n');
            }
            stream.write_all(&line).await?;
            stream.flush().await?;
        }
        Ok(())
    });
    (sender, task)
}
