//! Calls that ask the client. A handler runs again from the top after each round of answers.

use toolcast_runtime::{Answer, Call, Content, Message, Messages, Result, Roots};

use crate::generated::{errors::ErrorCode, questions::*};

pub struct Handlers;

impl Questions for Handlers {
    async fn ask_name(&self, call: &Call) -> Result<Content> {
        let person = accepted(call.ask(asks::user_name())?)?;
        Ok(format!("Hello, {}!", person.name).into())
    }

    async fn report_and_ask(&self, call: &Call) -> Result<Content> {
        call.progress(1.0, Some(2.0), Some("Ready to ask"));
        self.ask_name(call).await
    }

    async fn ask_model(&self, call: &Call) -> Result<Content> {
        let reply = call.ask(asks::capital_question())?;
        Ok(format!("{} says: {}", reply.model, reply.text).into())
    }

    async fn need_model(&self, call: &Call) -> Result<Content> {
        Ok(call.ask(asks::greeting())?.text.into())
    }

    async fn ask_roots(&self, call: &Call) -> Result<Content> {
        Ok(format!("You work in {}.", listed(call.ask(asks::client_roots())?)).into())
    }

    async fn ask_to_go_on(&self, call: &Call) -> Result<Content> {
        let ok = accepted(call.ask(asks::confirm())?)?.ok;
        // The runtime refuses altered request state before a handler runs.
        Ok(format!("state-ok: {}.", if ok { "going on" } else { "stopping" }).into())
    }

    async fn ask_together(&self, call: &Call) -> Result<Content> {
        // All three are asked before the first `?`, so they travel in one round.
        let person = call.ask(asks::user_name());
        let greeting = call.ask(asks::greeting());
        let roots = call.ask(asks::client_roots());
        let (name, greeting, roots) = (accepted(person?)?.name, greeting?.text, listed(roots?));
        Ok(format!("{greeting} {name} works in {roots}.").into())
    }

    async fn ask_in_turn(&self, call: &Call) -> Result<Content> {
        let name = accepted(call.ask(asks::user_name())?)?.name;
        let question = asks::colour().message(format!("Which colour do you like best, {name}?"));
        Ok(format!("{name} likes {}.", accepted(call.ask(question)?)?.color).into())
    }

    async fn ask_whoever_can(&self, call: &Call) -> Result<Content> {
        if call.can_ask(&asks::user_name()) {
            self.ask_name(call).await
        } else {
            self.need_model(call).await
        }
    }

    async fn run_if_agreed(&self, _: &Call) -> Result<Content> {
        Ok("You agreed.".into())
    }

    async fn demote_planet(&self, _: &Call, input: DemotePlanetInput) -> Result<Content> {
        Ok(format!("{} is now a dwarf planet.", input.name).into())
    }

    async fn open_conversation(&self, call: &Call) -> Result<Messages> {
        let subject = accepted(call.ask(asks::user_context())?)?.context;
        Ok(Message::user(format!("Let us talk about {subject}.")).into())
    }
}

/// The filled-in form, for a call that cannot go on without it.
pub fn accepted<T>(answer: Answer<T>) -> Result<T> {
    match answer {
        Answer::Accepted(form) => Ok(form),
        Answer::Declined | Answer::Cancelled => {
            Err(ErrorCode::Declined.error("The person did not answer."))
        }
    }
}

fn listed(Roots { roots }: Roots) -> String {
    roots.into_iter().map(|root| root.uri).collect::<Vec<_>>().join(", ")
}
