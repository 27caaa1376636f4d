//! The event that follows a model request.

use serde::{Deserialize, Serialize};
use serde_with::skip_serializing_none;

use super::Body;
use crate::{Amount, json};

/// A model's reply.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Response {
    /// What it said, apart from tool calls.
    pub text: Option<String>,
    /// The model, by which `prices` turns usage into cost.
    pub model: Option<String>,
    /// The tokens that it used.
    pub usage: Option<Usage>,
    /// What it cost, where the host knows.
    pub cost: Option<Amount>,
}

/// The tokens of one model request.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields))]
#[serde(deny_unknown_fields)]
pub struct Usage {
    /// All input tokens, the cached ones included.
    #[serde(alias = "input", default, deserialize_with = "json::count")]
    pub input_tokens: Option<u64>,
    /// Output tokens.
    #[serde(alias = "output", default, deserialize_with = "json::count")]
    pub output_tokens: Option<u64>,
    /// The input tokens that were read from a cache.
    #[serde(alias = "cached", default, deserialize_with = "json::count")]
    pub cached_tokens: Option<u64>,
}

/// A model's reply, with all that can be told of its usage.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields, rename = "Response"))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FullResponse {
    /// What it said, apart from tool calls.
    pub text: Option<String>,
    /// The model, by which `prices` turns usage into cost.
    pub model: Option<String>,
    /// The tokens that it used.
    pub usage: Option<FullUsage>,
    /// What it cost, where the host knows.
    pub cost: Option<Amount>,
}

/// The tokens of one model request, with those that a provider bills apart.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "typescript", derive(ts_rs::TS), ts(optional_fields, rename = "Usage"))]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FullUsage {
    /// All input tokens, with those that were read from a cache or written to one.
    #[serde(alias = "input", default, deserialize_with = "json::count")]
    pub input_tokens: Option<u64>,
    /// Output tokens.
    #[serde(alias = "output", default, deserialize_with = "json::count")]
    pub output_tokens: Option<u64>,
    /// The input tokens that were read from a cache.
    #[serde(alias = "cached", default, deserialize_with = "json::count")]
    pub cached_tokens: Option<u64>,
    /// The input tokens that were written to a cache.
    #[serde(alias = "cache_write", default, deserialize_with = "json::count")]
    pub cache_write_tokens: Option<u64>,
}

impl FullResponse {
    /// The body that a program from before this type would expect, wherever that has room for it.
    #[doc(hidden)]
    pub fn into_body(self) -> Body {
        if self.usage.as_ref().is_some_and(|usage| usage.cache_write_tokens.is_some()) {
            return Body::FullResponse(self);
        }
        let usage = self.usage.map(|FullUsage { input_tokens, output_tokens, cached_tokens, .. }| Usage {
            input_tokens,
            output_tokens,
            cached_tokens,
        });
        Body::Response(Response { text: self.text, model: self.model, usage, cost: self.cost })
    }
}

impl From<Response> for FullResponse {
    fn from(Response { text, model, usage, cost }: Response) -> Self {
        let usage = usage.map(|Usage { input_tokens, output_tokens, cached_tokens }| FullUsage {
            input_tokens,
            output_tokens,
            cached_tokens,
            cache_write_tokens: None,
        });
        Self { text, model, usage, cost }
    }
}
