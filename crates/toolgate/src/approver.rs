//! Who answers when a session asks.

use std::pin::Pin;

use toolgate_protocol::{Pending, Resolve};

/// Whoever answers a session's asks. No lock is held while they decide.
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
