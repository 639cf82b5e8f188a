//! Each kind of result, resource and prompt.

use toolcast_runtime::{Block, Call, Completion, Content, Message, Messages, Result, Value};

use crate::{
    generated::{basics::*, errors::ErrorCode},
    planets,
};

pub struct Handlers;

impl Basics for Handlers {
    async fn test_simple_text(&self, _: &Call) -> Result<Content> {
        Ok("Here is a line of text.".into())
    }

    async fn test_image_content(&self, _: &Call) -> Result<Content> {
        Ok(pixel().into())
    }

    async fn test_audio_content(&self, _: &Call) -> Result<Content> {
        Ok(Block::audio("audio/wav", include_bytes!("../assets/silence.wav")).into())
    }

    async fn test_embedded_resource(&self, _: &Call) -> Result<Content> {
        Ok(note("test://note").into())
    }

    async fn test_multiple_content_types(&self, _: &Call) -> Result<Content> {
        Ok(Content(vec![Block::text("A pixel and a note:"), pixel(), note("test://note")]))
    }

    async fn resource_link(&self, _: &Call) -> Result<Content> {
        Ok(Block::link("test://planets/Earth", "Earth").into())
    }

    async fn test_error_handling(&self, _: &Call) -> Result<Content> {
        Err(ErrorCode::OutOfOrder.error("This tool never works."))
    }

    async fn panic(&self, _: &Call) -> Result<Content> {
        panic!("this handler always panics")
    }

    async fn test_tool_with_progress(&self, call: &Call) -> Result<Content> {
        for (done, message) in [(0.0, "Starting"), (50.0, "Halfway"), (100.0, "Finishing")] {
            call.progress(done, Some(100.0), Some(message));
        }
        Ok("Finished.".into())
    }

    async fn test_logging_tool(&self, call: &Call) -> Result<Content> {
        tracing::info!(request_id = %call.request_id(), "a line from a handler");
        Ok("Logged.".into())
    }

    async fn greet(&self, _: &Call, input: GreetInput) -> Result<Content> {
        Ok(format!("Hello, {}!", input.name).into())
    }

    async fn locate(&self, _: &Call, input: LocateInput) -> Result<Content> {
        Ok(format!("This call was for {}.", input.region).into())
    }

    async fn json_schema_2020_12_tool(&self, _: &Call, card: Value) -> Result<Content> {
        Ok(format!("This card is valid: {card}").into())
    }

    async fn record(&self, _: &Call, RecordInput { id }: RecordInput) -> Result<RecordOutput> {
        Ok(RecordOutput { data: format!("Record {id}"), id })
    }

    async fn test_prompt_with_arguments(
        &self,
        _: &Call,
        input: TestPromptWithArgumentsInput,
    ) -> Result<Messages> {
        Ok(Message::user(format!("Compare {} with {}.", input.arg1, input.arg2)).into())
    }

    async fn test_prompt_with_arguments_complete(
        &self,
        _: &Call,
        input: Completion,
    ) -> Result<Vec<String>> {
        let typed = input.typed.to_lowercase();
        let names = planets::all().map(|planet| planet.name);
        Ok(names.filter(|name| name.to_lowercase().starts_with(&typed)).collect())
    }

    async fn test_prompt_with_embedded_resource(
        &self,
        _: &Call,
        input: TestPromptWithEmbeddedResourceInput,
    ) -> Result<Messages> {
        let note = note(&input.resource_uri);
        Ok(Messages(vec![Message::user(note), Message::user("Summarise this note.")]))
    }

    async fn test_prompt_with_image(&self, _: &Call) -> Result<Messages> {
        Ok(Messages(vec![Message::user(pixel()), Message::user("What colour is this?")]))
    }
}

fn pixel() -> Block {
    Block::image("image/png", include_bytes!("../assets/pixel.png"))
}

fn note(uri: &str) -> Block {
    Block::resource(uri, "text/plain", "Remember to water the plants.")
}
