//! The exports for JavaScript. Inputs are JSON text, so that they mean what they do in any other host.

use serde::Serialize;
use serde_wasm_bindgen::Serializer;
use wasm_bindgen::prelude::*;

use crate::ENGINE;

/// Room for a usual answer, so that writing one allocates once.
const ANSWER_BYTES: usize = 512;

/// Sends an event to a session, or a request to target 0, and returns the exact text of the answer.
#[wasm_bindgen]
pub fn call(target: u32, text: &str) -> String {
    let mut answer = Vec::with_capacity(ANSWER_BYTES);
    ENGINE.with_borrow_mut(|engine| engine.call(target, text.as_bytes(), &mut answer));
    String::from_utf8(answer).unwrap_throw()
}

/// Sends a request and returns its reply as a value. A failure is thrown as an `Error`, with the
/// protocol's error as its `detail`.
#[wasm_bindgen]
pub fn request(text: &str) -> Result<JsValue, JsValue> {
    let json = Serializer::json_compatible();
    match ENGINE.with_borrow_mut(|engine| engine.request(text.as_bytes())) {
        Ok(reply) => Ok(reply.serialize(&json)?),
        Err(detail) => {
            let error = js_sys::Error::new(&detail.message);
            js_sys::Reflect::set(&error, &"detail".into(), &detail.serialize(&json)?)?;
            Err(error.into())
        }
    }
}
