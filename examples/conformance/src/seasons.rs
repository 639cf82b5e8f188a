//! Replaces the catalog while the server runs, which tells each listening client what changed.

use tokio::sync::Mutex;
use toolcast_runtime::{Call, Content, Result};

use crate::generated::{self, seasons::Seasons};

#[derive(Default)]
pub struct Handlers(Mutex<Withdrawn>);

#[derive(Default)]
struct Withdrawn {
    tool: bool,
    prompt: bool,
}

impl Seasons for Handlers {
    async fn toggle_tool(&self, call: &Call) -> Result<Content> {
        self.change(call, |withdrawn| withdrawn.tool = !withdrawn.tool).await
    }

    async fn toggle_prompt(&self, call: &Call) -> Result<Content> {
        self.change(call, |withdrawn| withdrawn.prompt = !withdrawn.prompt).await
    }

    async fn seasonal_tool(&self, _: &Call) -> Result<Content> {
        Ok("In season.".into())
    }
}

impl Handlers {
    async fn change(&self, call: &Call, change: impl FnOnce(&mut Withdrawn)) -> Result<Content> {
        let mut withdrawn = self.0.lock().await;
        change(&mut withdrawn);
        let mut catalog = generated::catalog();
        if withdrawn.tool {
            catalog.manifest.tools.retain(|tool| tool.operation.name != "seasonal_tool");
        }
        if withdrawn.prompt {
            catalog.manifest.prompts.retain(|prompt| prompt.operation.name != "seasonal_prompt");
        }
        call.server().replace(catalog)?;
        Ok("The season has changed.".into())
    }
}
