//! A decision as it goes over the wire: its fields, and the wording for an end user that follows from them.

use serde::ser::SerializeStruct;
use serde::{Serialize, Serializer};

use super::Decision;
use crate::{Code, Verdict};

impl Decision {
    /// What to tell an end user about an ask, a deny or a stop. It shows nothing of the policy, so it is made of
    /// the code alone. For words of your own, go by `code` and `rule`.
    pub fn user_message(&self) -> Option<&'static str> {
        Some(match (self.decision, self.code) {
            (Verdict::Allow, _) => return None,
            (Verdict::Ask, _) if self.role.is_some() => "This has been sent for approval.",
            (Verdict::Ask, _) => "This needs your approval.",
            (_, Code::Refused) => "This was not approved, so it was not done.",
            (_, Code::Expired) => "Nobody approved this in time, so it was not done.",
            (_, Code::NoApprover) => "This needs an approval that nobody can give now, so it was not done.",
            (_, Code::AlreadyStarted) => "This has already been started.",
            (_, Code::UsageLimit) => "This would go over a limit, so it was not done.",
            (_, Code::CostLimit | Code::TokenLimit) => "The assistant has reached its usage limit.",
            (_, Code::Halted) => "The assistant has been paused.",
            (_, Code::GateError | Code::CannotCount) => crate::wording::CANNOT,
            (Verdict::Deny, _) => "The assistant cannot do this.",
            (Verdict::Stop, _) => "The assistant had to stop.",
        })
    }
}

impl Serialize for Decision {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut fields = serializer.serialize_struct("Decision", 21)?;
        macro_rules! write_unless {
            ($is_absent:path: $($field:ident),*) => {$(
                if !$is_absent(&self.$field) {
                    fields.serialize_field(stringify!($field), &self.$field)?;
                }
            )*};
        }

        fields.serialize_field("decision", &self.decision)?;
        fields.serialize_field("code", &self.code)?;
        fields.serialize_field("reason", &self.reason)?;
        write_unless!(Option::is_none: rule, risk);
        write_unless!(Vec::is_empty: parts);
        write_unless!(Option::is_none: warning, limit, request);
        write_unless!(Vec::is_empty: also);
        write_unless!(Option::is_none: role, expires_at);
        write_unless!(Vec::is_empty: remember);
        write_unless!(Option::is_none: args, result, tools);
        write_unless!(Vec::is_empty: hidden);
        write_unless!(Option::is_none: notice);
        write_unless!(crate::is_false: shadow);
        write_unless!(Option::is_none: would);
        if let Some(message) = self.user_message() {
            fields.serialize_field("user_message", message)?;
        }
        fields.end()
    }
}
