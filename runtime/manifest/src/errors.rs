//! Error codes: the runtime's own, and how any code is documented.

use serde::{Deserialize, Serialize};

/// A row of the troubleshooting table.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ErrorCode {
    /// The stable code.
    pub code: String,
    /// What happened.
    pub meaning: String,
    /// What to do about it.
    pub fix: String,
    /// Whether the same call may succeed later.
    pub retryable: bool,
}

macro_rules! runtime_codes {
    ($($variant:ident $code:literal $retryable:literal $meaning:literal $fix:literal)*) => {
        /// A code that the runtime itself can answer with.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum RuntimeCode {
            $(#[doc = $meaning] $variant,)*
        }

        impl RuntimeCode {
            /// Every code.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The code on the wire.
            pub const fn as_str(self) -> &'static str {
                match self { $(Self::$variant => $code,)* }
            }

            /// Whether the same call may succeed later.
            pub const fn retryable(self) -> bool {
                match self { $(Self::$variant => $retryable,)* }
            }

            /// Its row in the troubleshooting table.
            pub fn describe(self) -> ErrorCode {
                let (meaning, fix) = match self { $(Self::$variant => ($meaning, $fix),)* };
                ErrorCode {
                    code: self.as_str().into(),
                    meaning: meaning.into(),
                    fix: fix.into(),
                    retryable: self.retryable(),
                }
            }
        }
    };
}

runtime_codes! {
    InvalidArguments "invalid_arguments" false
        "The arguments do not fit the tool's input schema."
        "Correct each field that `fields` names, and call again."
    NotFound "not_found" false
        "Nothing with that id exists, or this connection may not see it."
        "Take the id from a list or create tool."
    ProductNotEnabled "product_not_enabled" false
        "The tool is in the catalog, but this server does not run its product."
        "Ask the server's operator to enable the product."
    Timeout "timeout" true
        "The call ran past the tool's time limit."
        "Try again. For a write that is not safe to repeat, first check whether it took effect."
    Internal "internal_error" false
        "The server met a fault of its own."
        "Give the request id to the server's operator."
    Unavailable "service_unavailable" true
        "The server cannot use its database or its files just now, or is stopping."
        "Try again shortly. If the error is not retryable, first check whether the write took effect."
    ConnectionRevoked "connection_revoked" false
        "The connection was disconnected. It comes with HTTP 401."
        "Connect again, if that was not meant."
    TenantAccessLost "tenant_access_lost" false
        "The person has left the organisation (HTTP 401), or has lost the permission that the tool needs."
        "Ask for the permission, or connect again and choose another organisation."
    PersonRequired "person_required" false
        "The tool is reserved for people, and this client acts for itself."
        "Call it through a connection that a person has approved."
    RateLimited "rate_limited" true
        "Calls are coming faster than the limit allows."
        "Wait until `resets_at`."
    ConcurrencyLimit "concurrency_limit" true
        "The connection or its organisation has too many calls under way."
        "Let some finish, then try again."
    ToolDisabled "tool_disabled" false
        "The server's operator has switched this tool off."
        "Ask the operator when it will be back."
    IdempotencyConflict "idempotency_conflict" false
        "The idempotency key was first used with other arguments, or by a call whose outcome is unknown."
        "Use a new key for each distinct write."
    AllowanceExhausted "free_allowance_exhausted" false
        "The call would go past the month's allowance, and pay as you go is off."
        "Wait until `resets_at`, or ask the server's operator for more."
    PaidUsagePaused "paid_usage_paused" false
        "The allowance is used up, and usage beyond it is paused."
        "Ask the server's operator to resume it."
    AccountBudgetExhausted "account_budget_exhausted" false
        "The call would take the organisation past its monthly spending limit."
        "Wait until `resets_at`, or ask the server's operator to raise the limit."
    ProductBudgetExhausted "product_budget_exhausted" false
        "The call would take this product past its monthly spending limit."
        "Wait until `resets_at`, or ask the server's operator to raise the limit."
    ConnectionBudgetExhausted "mcp_budget_exhausted" false
        "The call would take this connection past its own monthly budget."
        "Wait until `resets_at`, or ask the server's operator to raise the budget."
    OperationTooLarge "operation_too_large" false
        "The call would count more than any one call may."
        "Split it into smaller calls."
    BillingUnavailable "billing_temporarily_unavailable" true
        "Usage or an idempotency key cannot be recorded just now, so nothing was done."
        "Try again shortly."
    JobFailed "job_failed" false
        "The job behind a task ended without a result."
        "Read the message, and start another job."
    ClientCannotAnswer "client_cannot_answer" false
        "The call needs an answer that this client has no way to give."
        "Use a client that speaks revision 2026-07-28 and supports elicitation."
    Declined "declined" false
        "The person did not confirm the call, so nothing was done."
        "Do not repeat it unless they ask."
    UpstreamRejected "upstream_rejected" false
        "The API behind the tool refused the request."
        "Read `problem` or `body`, and change the arguments."
    UpstreamUnauthorized "upstream_unauthorized" false
        "The API behind the tool refused the server's credential."
        "Tell the server's operator."
    UpstreamRateLimited "upstream_rate_limited" true
        "The API behind the tool is receiving too many requests."
        "Wait, until `resets_at` if it is given, and try again."
    UpstreamUnavailable "upstream_unavailable" true
        "The API behind the tool could not be reached, or failed."
        "Try again. For a write that is not safe to repeat, first check whether it took effect."
    UpstreamInvalidReply "upstream_invalid_reply" false
        "The API behind the tool accepted the request, but its reply could not be used."
        "Do not repeat a write. Tell the server's operator."
    ResultTooLarge "result_too_large" false
        "The result is too large to return."
        "Ask for less, with a filter or a smaller page."
}
