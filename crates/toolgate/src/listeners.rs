//! Whoever wants to hear of a session's decisions and requests.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use toolgate_protocol::{DecisionNews, News, RequestNews};

type Listener = Arc<dyn Fn(&News) + Send + Sync>;

#[derive(Clone, Default)]
pub struct Listeners(Vec<Listener>);

impl Listeners {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn with_decisions(mut self, listener: impl Fn(&DecisionNews) + Send + Sync + 'static) -> Self {
        self.0.push(Arc::new(move |news| {
            if let News::Decision(news) = news {
                listener(news);
            }
        }));
        self
    }

    pub fn with_requests(mut self, listener: impl Fn(&RequestNews) + Send + Sync + 'static) -> Self {
        self.0.push(Arc::new(move |news| {
            if let News::Request(news) = news {
                listener(news);
            }
        }));
        self
    }

    /// What they hear of has happened, so a panic of theirs must not keep its answer from the caller.
    pub fn tell(&self, all: &[News]) {
        for news in all {
            for listener in &self.0 {
                if catch_unwind(AssertUnwindSafe(|| listener(news))).is_err() {
                    tracing::error!("a listener panicked");
                }
            }
        }
    }
}
