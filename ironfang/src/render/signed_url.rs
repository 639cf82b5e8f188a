//! Links that render when they are fetched. A link holds its whole request, so nothing is stored.

use std::time::Duration;

use base64::{Engine, prelude::BASE64_URL_SAFE_NO_PAD as BASE64};
use ironfang_generated::{
    errors::ErrorCode,
    render::{
        SignedUrlCreateInput as Input, SignedUrlCreateInputKind as Kind,
        SignedUrlCreateInputSource as Source, SignedUrlCreateOutput,
    },
    types::ImageFormat,
};
use tokio::time::{Instant, sleep};
use toolcast_platform::{jobs::Status, usage::Owner};
use toolcast_runtime::{Call, Error, Result, Timestamp, Uuid};

use super::{
    Render,
    output::Output,
    templates::Templates,
    work::{Page, Work},
    worker::Job,
};

/// What the signature of such a link is for.
pub const LINK: &str = "render on demand";
/// Many proxies refuse a longer request line.
const MAX_URL_BYTES: usize = 8000;
const MAX_WAIT_FOR_A_WORKER: Duration = Duration::from_secs(10);
const POLL: Duration = Duration::from_millis(25);

impl Render {
    pub(super) async fn sign_url(
        &self,
        call: &Call,
        input: Input,
    ) -> Result<SignedUrlCreateOutput> {
        let organisation = &call.caller().organisation.id;
        check_kind(&input)?;
        self.queue.worker().engines.check(&self.linked_work(organisation, &input).await?)?;

        let expiry = self.platform.store.now() + i64::from(input.ttl_seconds);
        let request = BASE64.encode(serde_json::to_vec(&(organisation, input))?);
        let signature = self.platform.sign(&[LINK, &expiry.to_string(), &request]);
        let url = format!("{}/v1/r/{expiry}/{signature}?request={request}", self.platform.url);
        if url.len() > MAX_URL_BYTES {
            return Err(ErrorCode::InvalidArguments.error(format!(
                "The link would be over {MAX_URL_BYTES} bytes long. Shorten `url` or `variables`."
            )));
        }
        let url: url::Url = url.parse()?;
        Ok(SignedUrlCreateOutput {
            path: url[url::Position::BeforePath..].into(),
            url,
            expires_at: Timestamp::from_second(expiry)?,
        })
    }

    /// Renders the request of a link whose signature is good, as a job of no connection's.
    pub(super) async fn fetch(&self, request: &str) -> Result<Output> {
        let (organisation, input): (String, Input) =
            serde_json::from_slice(&BASE64.decode(request)?)?;
        let order =
            self.plain_order(Uuid::now_v7(), self.linked_work(&organisation, &input).await?)?;
        let job = self.admit_one(&Owner { organisation, connection: String::new() }, order).await?;
        let job = self.await_end(job).await.map_err(Error::internal)?;
        job.output.ok_or_else(|| match job.error {
            Some(error) => Error::new(error.code, error.message),
            None => ErrorCode::ConcurrencyLimit
                .error("The organisation's other renders are in the way."),
        })
    }

    async fn await_end(&self, mut job: Job) -> anyhow::Result<Job> {
        let started = Instant::now();
        while job.finished_at.is_none() {
            sleep(POLL).await;
            job = self.queue.get(job.id).await?.unwrap_or(job);
            if job.status == Status::Queued && started.elapsed() > MAX_WAIT_FOR_A_WORKER {
                job = self.queue.cancel(job).await?;
            }
        }
        Ok(job)
    }

    async fn linked_work(&self, organisation: &str, input: &Input) -> Result<Work> {
        let Source::TemplateId(id) = input.source else {
            return Ok(Work::Screenshot(Page::of(input)?));
        };
        let template = Templates::of(&self.platform.store, organisation).get(id).await?;
        template.work(&input.variables.clone().unwrap_or_default(), ImageFormat::Png)
    }
}

fn check_kind(input: &Input) -> Result<()> {
    let has_view = input.width.is_some() || input.height.is_some() || input.full_page;
    let problem = match (input.kind, &input.source) {
        (Kind::Screenshot, Source::TemplateId(_)) => "A `screenshot` link needs a `url`.",
        (Kind::Template, Source::Url(_)) => "A `template` link needs a `template_id`.",
        (Kind::Screenshot, _) if input.variables.is_some() => {
            "Only a `template` link takes `variables`."
        }
        (Kind::Template, _) if has_view => {
            "A template has its own size, so leave out `width`, `height` and `full_page`."
        }
        _ => return Ok(()),
    };
    Err(ErrorCode::InvalidArguments.error(problem))
}
