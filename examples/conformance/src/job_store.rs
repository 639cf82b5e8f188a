//! Jobs in memory. Each waits for the answers it needs, then does its work in the background.

use std::{
    collections::VecDeque,
    sync::{Mutex, PoisonError},
};

use tokio::sync::watch;
use toolcast_runtime::{Result, Timestamp, Uuid};

use crate::generated::{
    errors::ErrorCode,
    types::{Approval, Job, JobError, JobResult, JobStatus, Signature},
};

/// Beyond this many jobs, the oldest is cancelled and forgotten.
const CAPACITY: usize = 1000;

/// The jobs, oldest first. The example has one caller, so they have no owners.
#[derive(Default)]
pub struct JobStore(Mutex<VecDeque<watch::Sender<Entry>>>);

/// What a job has been told, by the names of the product's `asks`.
#[derive(Clone, Default)]
pub struct Answers {
    pub approval: Option<Approval>,
    pub signature: Option<Signature>,
}

struct Entry {
    job: Job,
    answers: Answers,
}

impl JobStore {
    /// Starts a job whose `work` runs once all of `questions` are answered, and returns a summary.
    pub fn start<F>(
        &self,
        questions: &[&str],
        work: impl FnOnce(Answers) -> F + Send + 'static,
    ) -> Job
    where
        F: Future<Output = Result<String>> + Send + 'static,
    {
        let now = Timestamp::now();
        let job = Job {
            job_id: Uuid::new_v4(),
            status: if questions.is_empty() {
                JobStatus::Working
            } else {
                JobStatus::InputRequired
            },
            created_at: now,
            updated_at: now,
            questions: questions.iter().map(|&name| name.into()).collect(),
            result: None,
            error: None,
        };
        let entry = watch::Sender::new(Entry { job: job.clone(), answers: Answers::default() });
        let mut entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if entries.len() == CAPACITY
            && let Some(oldest) = entries.pop_front()
        {
            change(&oldest, Entry::cancel);
        }
        entries.push_back(entry.clone());
        tokio::spawn(run(entry, work));
        job
    }

    pub fn get(&self, id: Uuid) -> Result<Job> {
        Ok(self.find(id)?.borrow().job.clone())
    }

    pub fn answer(&self, id: Uuid, answers: Answers) -> Result<Job> {
        Ok(change(&self.find(id)?, |entry| entry.answer(answers)))
    }

    pub fn cancel(&self, id: Uuid) -> Result<Job> {
        Ok(change(&self.find(id)?, Entry::cancel))
    }

    fn find(&self, id: Uuid) -> Result<watch::Sender<Entry>> {
        let entries = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let found = entries.iter().find(|entry| entry.borrow().job.job_id == id).cloned();
        found.ok_or_else(|| ErrorCode::NotFound.error(format!("There is no job {id}.")))
    }
}

async fn run<F>(entry: watch::Sender<Entry>, work: impl FnOnce(Answers) -> F)
where
    F: Future<Output = Result<String>>,
{
    let outcome = async { work(reaches(&entry, JobStatus::Working).await).await };
    tokio::select! {
        outcome = outcome => { change(&entry, |entry| entry.finish(outcome)); }
        _ = reaches(&entry, JobStatus::Cancelled) => {}
    }
}

/// Waits until the job has `status`, and returns its answers so far.
async fn reaches(entry: &watch::Sender<Entry>, status: JobStatus) -> Answers {
    // This fails only when there is no sender, and `entry` is one.
    _ = entry.subscribe().wait_for(|entry| entry.job.status == status).await;
    entry.borrow().answers.clone()
}

/// Changes a job unless it has ended, and returns it.
fn change(entry: &watch::Sender<Entry>, change: impl FnOnce(&mut Entry)) -> Job {
    entry.send_modify(|entry| {
        if matches!(entry.job.status, JobStatus::Working | JobStatus::InputRequired) {
            change(entry);
            entry.job.updated_at = Timestamp::now();
        }
    });
    entry.borrow().job.clone()
}

impl Entry {
    fn answer(&mut self, given: Answers) {
        if given.approval.is_some() && self.settle("approval") {
            self.answers.approval = given.approval;
        }
        if given.signature.is_some() && self.settle("signature") {
            self.answers.signature = given.signature;
        }
        if self.job.questions.is_empty() {
            self.job.status = JobStatus::Working;
        }
    }

    /// Strikes a question off, and says whether the job was waiting for it.
    fn settle(&mut self, question: &str) -> bool {
        self.job.questions.extract_if(.., |name| name == question).count() > 0
    }

    fn cancel(&mut self) {
        self.job.status = JobStatus::Cancelled;
        self.job.questions.clear();
    }

    fn finish(&mut self, outcome: Result<String>) {
        match outcome {
            Ok(summary) => {
                self.job.status = JobStatus::Completed;
                self.job.result = Some(JobResult { summary });
            }
            Err(error) => {
                self.job.status = JobStatus::Failed;
                self.job.error =
                    Some(JobError { code: error.code().into(), message: error.message().into() });
            }
        }
    }
}
