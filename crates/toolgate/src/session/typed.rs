//! Tools whose arguments are a type of their own.

use std::pin::Pin;
use std::sync::Arc;

use futures_lite::future::block_on;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;
use toolgate_protocol::json::Object;
use toolgate_protocol::{Code, Decision, Task, Verdict};

use super::Session;
use super::inspection::{Inspection, Inspector};
use super::run::{self, CallError, Wrapped};

type LookUp<A> = dyn Fn(A) -> Pin<Box<dyn Future<Output = Value> + Send>> + Send + Sync;
type Test<E> = dyn Fn(&E) -> bool + Send + Sync;

/// A tool that takes an `A` and may fail with an `E`, on its way behind the gate.
///
/// ```
/// use serde_json::json;
/// use toolgate::{CallError, Context, Policy};
///
/// #[derive(serde::Deserialize)]
/// struct Refund {
///     order: u32,
/// }
///
/// let policy = "{ extends: full-auto, deny: [{ match: tool(refund), when: { $facts.mine: { eq: false } } }] }";
/// let session = Policy::from_text(policy)?.session(Context::default())?;
/// let refund = session
///     .tool("refund")
///     .facts(|refund: Refund| json!({ "mine": refund.order == 7 }))
///     .wrap(|refund| Ok::<_, String>(format!("refunded order {}", refund.order)));
///
/// assert!(refund(json!({ "order": 7 })).is_ok());
/// assert!(matches!(refund(json!({ "order": 8 })), Err(CallError::Denied(_))));
/// # Ok::<(), toolgate::Error>(())
/// ```
#[must_use = "a tool is behind the gate only once it is wrapped"]
pub struct TypedTool<A, E> {
    session: Session,
    name: String,
    facts: Option<Box<LookUp<A>>>,
    did_nothing: Box<Test<E>>,
}

impl Session {
    /// Begins to put a tool behind the gate whose arguments are a type of its own. Arguments that are no `A`, from the
    /// model or from an approver's edit, run nothing. The policy judges the JSON, so `A` should have no aliases.
    pub fn tool<A: DeserializeOwned, E>(&self, name: &str) -> TypedTool<A, E> {
        TypedTool { session: self.clone(), name: name.into(), facts: None, did_nothing: Box::new(|_| false) }
    }
}

impl<A: DeserializeOwned + 'static, E: 'static> TypedTool<A, E> {
    /// Looks up a JSON object for `$facts.` in conditions. It is asked again after an approval, with any edit.
    pub fn facts(self, look_up: impl Fn(A) -> Value + Send + Sync + 'static) -> Self {
        self.facts_async(move |args| std::future::ready(look_up(args)))
    }

    /// [`facts`](Self::facts), for a look-up that has to wait.
    pub fn facts_async<F>(self, look_up: impl Fn(A) -> F + Send + Sync + 'static) -> Self
    where
        F: Future<Output = Value> + Send + 'static,
    {
        Self { facts: Some(Box::new(move |args| Box::pin(look_up(args)))), ..self }
    }

    /// Tells the errors that come before the tool has done anything. Such a call gives back what it took of limits
    /// and budgets. A time-out is no such error, since the other side may have acted.
    pub fn gives_back_if(self, did_nothing: impl Fn(&E) -> bool + Send + Sync + 'static) -> Self {
        Self { did_nothing: Box::new(did_nothing), ..self }
    }

    /// As [`Session::wrap`].
    pub fn wrap<T: Serialize>(self, tool: impl Fn(A) -> Result<T, E>) -> impl Fn(Value) -> Result<T, CallError<E>> {
        move |args| block_on(self.run(args, |args| async { tool(args) }))
    }

    /// As [`Session::wrap_async`].
    pub fn wrap_async<T, Running>(
        self,
        tool: impl Fn(A) -> Running + Send + Sync + 'static,
    ) -> impl Fn(Value) -> Wrapped<T, E> + Clone
    where
        A: Send,
        E: Send,
        T: Serialize + Send + 'static,
        Running: Future<Output = Result<T, E>> + Send,
    {
        let shared = Arc::new((self, tool));
        move |args| {
            let shared = Arc::clone(&shared);
            Box::pin(async move { shared.0.run(args, &shared.1).await })
        }
    }

    async fn run<T: Serialize, Running: Future<Output = Result<T, E>>>(
        &self,
        args: Value,
        tool: impl FnOnce(A) -> Running,
    ) -> Result<T, CallError<E>> {
        let mut call = run::call::<E>(&self.name, args)?;
        call.facts = self.inspect(&call.args).await.map_err(unfit::<E>)?;
        let typed = |args: Value| async {
            match self.parse(args) {
                Ok(args) => tool(args).await.map_err(CallError::Failed),
                Err(why) => Err(unfit(why)),
            }
        };
        let did_nothing = |error: &CallError<E>| match error {
            CallError::Failed(error) => (self.did_nothing)(error),
            CallError::Denied(_) => true,
        };
        let outcome = self.session.see_through(call, Task::Run, Some(self), typed, did_nothing).await;
        outcome.result.ok_or(CallError::Denied(outcome.decision.into()))?
    }

    fn parse(&self, args: Value) -> Result<A, String> {
        serde_json::from_value(args).map_err(|error| format!("The arguments do not fit `{}`: {error}.", self.name))
    }
}

impl<A: DeserializeOwned + 'static, E: 'static> Inspector for TypedTool<A, E> {
    fn inspect(&self, args: &Object) -> Inspection {
        let facts = self.parse(args.clone().into()).map(|args| self.facts.as_ref().map(|look_up| look_up(args)));
        Box::pin(async {
            let Some(facts) = facts? else { return Ok(Object::new()) };
            match facts.await {
                Value::Object(facts) => Ok(facts),
                _ => Err("The tool's facts are no JSON object.".into()),
            }
        })
    }
}

fn unfit<E>(reason: String) -> CallError<E> {
    let result = Some(format!("This call did not run. {reason}"));
    CallError::Denied(Decision { result, ..Decision::new(Verdict::Deny, Code::InvalidArguments, reason) }.into())
}
