//! Typed handlers, as generated code registers them.

use std::{
    collections::{BTreeMap, HashMap},
    marker::PhantomData,
    sync::Arc,
};

use futures_util::future::BoxFuture;
use serde::{Deserialize, Deserializer, Serialize, de::DeserializeOwned};
use serde_json::Value;

use crate::{Block, Call, Content, Error, Messages, Result, json::Json};

/// A product's typed handlers. The generated `product` function makes one.
pub struct Product {
    pub(crate) name: &'static str,
    pub(crate) methods: HashMap<&'static str, Arc<dyn Method>>,
}

impl Product {
    /// Starts the dispatch table of the product `name`.
    pub fn of<H: Send + Sync + 'static>(name: &'static str, handlers: H) -> Routes<H> {
        Routes { handlers: Arc::new(handlers), product: Self { name, methods: HashMap::new() } }
    }
}

/// A dispatch table that generated code is filling in.
pub struct Routes<H> {
    handlers: Arc<H>,
    product: Product,
}

impl<H: Send + Sync + 'static> Routes<H> {
    /// Adds the trait method `name`.
    #[must_use]
    pub fn route<I, O, F>(mut self, name: &'static str, method: F) -> Self
    where
        I: DeserializeOwned + 'static,
        O: IntoOutput + 'static,
        F: for<'a> Fn(&'a H, &'a Call, I) -> BoxFuture<'a, Result<O>> + Send + Sync + 'static,
    {
        let typed = Typed { handlers: self.handlers.clone(), method, types: PhantomData };
        self.product.methods.insert(name, Arc::new(typed));
        self
    }

    /// The finished product.
    pub fn finish(self) -> Product {
        self.product
    }
}

/// The input of an operation that has no fields.
pub type NoInput = serde::de::IgnoredAny;

/// What a client is typing into an argument of a prompt or a resource template.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Completion {
    /// The argument's name.
    pub argument: String,
    /// What has been typed so far.
    pub typed: String,
    /// The arguments that already have values.
    pub given: BTreeMap<String, String>,
}

/// Reads a field that is there as `Some`, even if it is `null`.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    field: D,
) -> Result<Option<T>, D::Error> {
    T::deserialize(field).map(Some)
}

/// What any kind of handler answers with. Results are stored in this form, so it must stay readable.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Output {
    Json(Json),
    Content(Vec<Block>),
    #[serde(skip)]
    Messages(Messages),
}

/// A typed handler's result.
pub trait IntoOutput {
    fn into_output(self) -> Result<Output>;
}

impl<T: Serialize> IntoOutput for T {
    fn into_output(self) -> Result<Output> {
        Json::of(&self).map(Output::Json)
    }
}

impl IntoOutput for Content {
    fn into_output(self) -> Result<Output> {
        Ok(Output::Content(self.0))
    }
}

impl IntoOutput for Messages {
    fn into_output(self) -> Result<Output> {
        Ok(Output::Messages(self))
    }
}

/// A trait method with its types erased.
pub(crate) trait Method: Send + Sync {
    fn call<'a>(&'a self, call: &'a Call, arguments: Value) -> BoxFuture<'a, Result<Output>>;
}

struct Typed<H, F, I, O> {
    handlers: Arc<H>,
    method: F,
    types: PhantomData<fn(I) -> O>,
}

impl<H, F, I, O> Method for Typed<H, F, I, O>
where
    H: Send + Sync,
    I: DeserializeOwned,
    O: IntoOutput,
    F: for<'a> Fn(&'a H, &'a Call, I) -> BoxFuture<'a, Result<O>> + Send + Sync,
{
    fn call<'a>(&'a self, call: &'a Call, arguments: Value) -> BoxFuture<'a, Result<Output>> {
        Box::pin(async move {
            // serde's message quotes the value, and arguments must stay out of the log.
            let input = serde_json::from_value(arguments).map_err(|_| {
                Error::internal("valid arguments do not fit the generated input type")
            })?;
            (self.method)(&self.handlers, call, input).await?.into_output()
        })
    }
}
