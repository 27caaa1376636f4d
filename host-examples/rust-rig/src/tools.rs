//! Two ordinary rig tools. They know nothing of the gate.

use std::convert::Infallible;

use rig_agent::tool::{Tool, ToolContext};
use serde::Deserialize;
use serde_json::{Value, json};

pub struct LookUp;

#[derive(Deserialize)]
pub struct Order {
    order: u32,
}

impl Tool for LookUp {
    const NAME: &'static str = "look_up";
    type Args = Order;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Looks up an order".into()
    }

    fn parameters(&self) -> Value {
        json!({ "type": "object", "properties": { "order": { "type": "integer" } }, "required": ["order"] })
    }

    async fn call(&self, _: &mut ToolContext, Order { order }: Order) -> Result<String, Infallible> {
        println!("ran: look_up {order}");
        Ok(format!("Order {order} is one lamp, for 250."))
    }
}

pub struct Refund;

#[derive(Deserialize)]
pub struct Payment {
    order: u32,
    amount: f64,
}

impl Tool for Refund {
    const NAME: &'static str = "refund";
    type Args = Payment;
    type Output = String;
    type Error = Infallible;

    fn description(&self) -> String {
        "Refunds part or all of an order".into()
    }

    fn parameters(&self) -> Value {
        let properties = json!({ "order": { "type": "integer" }, "amount": { "type": "number" } });
        json!({ "type": "object", "properties": properties, "required": ["order", "amount"] })
    }

    async fn call(&self, _: &mut ToolContext, Payment { order, amount }: Payment) -> Result<String, Infallible> {
        println!("ran: refund {amount} of order {order}");
        Ok(format!("Refunded {amount} of order {order}."))
    }
}
