//! Who answers when a session asks.

use std::pin::Pin;
use std::time::Duration;

use futures_lite::future;
use futures_timer::Delay;
use toolgate_protocol::{Pending, Resolve};

/// Whoever answers a session's asks. No lock is held while they decide. If the request expires first, their
/// future is dropped.
///
/// A closure from a [`Pending`] to a future of a [`Resolve`] is one:
///
/// ```
/// use toolgate::{Context, Pending, Policy, Resolve};
///
/// let session = Policy::from_text("manual")?.session(Context::default())?;
/// let session = session.with_approver(|request: Pending| async move {
///     Resolve { approve: request.call.tool == "search", ..Resolve::default() }
/// });
/// # Ok::<(), toolgate::Error>(())
/// ```
pub trait Approver: Send + Sync + 'static {
    /// Answers one request; its `id` and `request` are filled in afterwards. `None` leaves the request
    /// pending, for somebody to resolve later, and the call does not run now.
    fn ask(&self, request: Pending) -> Pin<Box<dyn Future<Output = Option<Resolve>> + Send + '_>>;
}

impl<F, Answer> Approver for F
where
    F: Fn(Pending) -> Answer + Send + Sync + 'static,
    Answer: Future<Output: Into<Option<Resolve>>> + Send,
{
    fn ask(&self, request: Pending) -> Pin<Box<dyn Future<Output = Option<Resolve>> + Send + '_>> {
        Box::pin(async move { self(request).await.into() })
    }
}

/// The answer when there is nobody to ask.
pub(crate) fn nobody() -> Resolve {
    Resolve { approve: false, no_approver: true, ..Resolve::default() }
}

pub(crate) enum Consulted {
    Answered(Box<Resolve>),
    LeftPending,
    TimedOut,
}

/// Puts a request to an approver, for at most `wait` milliseconds.
pub(crate) async fn consult(approver: Option<&dyn Approver>, request: Pending, wait: Option<u64>) -> Consulted {
    let Some(approver) = approver else { return Consulted::Answered(nobody().into()) };
    let answered = async {
        match approver.ask(request).await {
            Some(answer) => Consulted::Answered(answer.into()),
            None => Consulted::LeftPending,
        }
    };
    let Some(wait) = wait else { return answered.await };
    let timed_out = async {
        Delay::new(Duration::from_millis(wait)).await;
        Consulted::TimedOut
    };
    future::or(answered, timed_out).await
}
