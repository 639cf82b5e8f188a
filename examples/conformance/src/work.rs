//! Tools that start and follow jobs. The catalog's `jobs` mapping alone turns them into tasks.

use std::time::Duration;

use toolcast_runtime::{Call, Error, Result};

use crate::{
    generated::{errors::ErrorCode, types::Job, work::*},
    job_store::{Answers, JobStore},
    questions::accepted,
};

#[derive(Default)]
pub struct Handlers {
    jobs: JobStore,
}

impl Work for Handlers {
    async fn slow_compute(&self, _: &Call, input: SlowComputeInput) -> Result<Job> {
        Ok(self.jobs.start(&[], async move |_| {
            tokio::time::sleep(Duration::from_secs(input.seconds.into())).await;
            Ok(format!("Finished {}.", input.label))
        }))
    }

    async fn failing_job(&self, _: &Call) -> Result<Job> {
        Ok(self
            .jobs
            .start(&[], async |_| Err(ErrorCode::OutOfOrder.error("This job never works."))))
    }

    async fn protocol_error_job(&self, _: &Call) -> Result<Job> {
        Ok(self.jobs.start(&[], async |_| Err(Error::internal("this job always crashes"))))
    }

    async fn confirm_delete(&self, _: &Call, input: ConfirmDeleteInput) -> Result<Job> {
        Ok(self.jobs.start(&["approval"], async move |answers| {
            Ok(format!("Deleting {} is {}.", input.filename, verdict(&answers)))
        }))
    }

    async fn multi_input(&self, _: &Call) -> Result<Job> {
        Ok(self.jobs.start(&["approval", "signature"], async |answers| {
            let name = answers.signature.as_ref().map_or("nobody", |signature| &signature.name);
            Ok(format!("It is {} by {name}.", verdict(&answers)))
        }))
    }

    async fn test_tool_with_task(&self, call: &Call) -> Result<Job> {
        let name = accepted(call.ask(asks::signature())?)?.name;
        Ok(self.jobs.start(&[], async move |_| Ok(format!("Hello, {name}!"))))
    }

    async fn get_job(&self, _: &Call, input: GetJobInput) -> Result<Job> {
        self.jobs.get(input.job_id)
    }

    async fn answer_job(&self, _: &Call, input: AnswerJobInput) -> Result<Job> {
        let AnswerJobInput { job_id, approval, signature } = input;
        self.jobs.answer(job_id, Answers { approval, signature })
    }

    async fn cancel_job(&self, _: &Call, input: CancelJobInput) -> Result<Job> {
        self.jobs.cancel(input.job_id)
    }
}

fn verdict(answers: &Answers) -> &'static str {
    let is_approved = answers.approval.as_ref().is_some_and(|approval| approval.confirm);
    if is_approved { "approved" } else { "refused" }
}
