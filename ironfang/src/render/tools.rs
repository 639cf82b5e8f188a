//! The tools and the resource.

use ironfang_generated::{
    render::{self, *},
    types::{self, Delivery},
};
use toolcast_platform::usage::Money;
use toolcast_runtime::{Call, Content, Error, Result};

use super::{
    Render,
    delivery::{self, Destinations, Target, Webhook},
    qr,
    templates::{Template, Templates},
    work::{Page, Work},
};
use crate::{paging, usage};

impl Render {
    async fn start(
        &self,
        call: &Call,
        work: Work,
        external_id: Option<String>,
        delivery: Option<Delivery>,
    ) -> Result<types::Job> {
        let order = self.order(call, work, external_id, delivery).await?;
        let job = self.admit_one(&call.caller().into(), order).await?;
        self.show(call, &job).await
    }

    fn templates<'a>(&'a self, call: &'a Call) -> Templates<'a> {
        Templates::of(&self.platform.store, &call.caller().organisation.id)
    }

    fn destinations<'a>(&'a self, call: &'a Call) -> Destinations<'a> {
        Destinations::of(&self.platform.store, &call.caller().organisation.id)
    }
}

impl render::Render for Render {
    async fn screenshot_create(
        &self,
        call: &Call,
        input: ScreenshotCreateInput,
    ) -> Result<types::Job> {
        self.start(call, Work::Screenshot(Page::of(&input)?), input.external_id, input.delivery)
            .await
    }

    async fn pdf_create(&self, call: &Call, input: PdfCreateInput) -> Result<types::Job> {
        self.start(call, Work::Pdf(Page::of(&input)?), input.external_id, input.delivery).await
    }

    async fn bundle_create(&self, call: &Call, input: BundleCreateInput) -> Result<types::Job> {
        let work = Work::Bundle(Page::of(&input)?, input.outputs);
        self.start(call, work, input.external_id, input.delivery).await
    }

    async fn clip_create(&self, call: &Call, mut input: ClipCreateInput) -> Result<types::Job> {
        let external_id = input.external_id.take();
        self.start(call, Work::Clip(input), external_id, None).await
    }

    async fn qr_create(&self, call: &Call, input: QrCreateInput) -> Result<QrCreateOutput> {
        let code = qr::make(input).await?;
        self.platform.ledger.record(&call.caller().into(), "render.qr", 1).await?;
        Ok(code)
    }

    async fn template_list(
        &self,
        call: &Call,
        input: TemplateListInput,
    ) -> Result<TemplateListOutput> {
        let page = paging::Page::new(input.cursor, input.limit);
        let listed = self.templates(call).list(page).await?;
        let mut templates = Vec::from_iter(listed.iter().map(Template::describe));
        Ok(TemplateListOutput { next_cursor: page.cut(&mut templates, |it| it.id), templates })
    }

    async fn template_get(&self, call: &Call, input: TemplateGetInput) -> Result<types::Template> {
        Ok(self.templates(call).get(input.template_id).await?.describe())
    }

    async fn template_render(&self, call: &Call, input: TemplateRenderInput) -> Result<types::Job> {
        let template = self.templates(call).get(input.template_id).await?;
        let work = template.work(&input.variables.unwrap_or_default(), input.format)?;
        self.start(call, work, input.external_id, None).await
    }

    async fn batch_create(&self, call: &Call, input: BatchCreateInput) -> Result<types::Batch> {
        self.create_batch(call, input).await
    }

    async fn batch_get(&self, call: &Call, input: BatchGetInput) -> Result<types::Batch> {
        let jobs = self.queue.in_group(input.batch_id).await.map_err(Error::internal)?;
        self.show_batch(call, input.batch_id, &jobs).await
    }

    async fn job_get(&self, call: &Call, input: JobGetInput) -> Result<types::Job> {
        self.show(call, &self.own_job(call, input.job_id).await?).await
    }

    async fn job_cancel(&self, call: &Call, input: JobCancelInput) -> Result<types::Job> {
        let job = self.own_job(call, input.job_id).await?;
        self.show(call, &self.queue.cancel(job).await.map_err(Error::internal)?).await
    }

    async fn job_result(&self, call: &Call, input: JobResultInput) -> Result<Content> {
        self.result(&self.own_job(call, input.job_id).await?, input.inline).await
    }

    async fn signed_url_create(
        &self,
        call: &Call,
        input: SignedUrlCreateInput,
    ) -> Result<SignedUrlCreateOutput> {
        self.sign_url(call, input).await
    }

    async fn destination_list(
        &self,
        call: &Call,
        input: DestinationListInput,
    ) -> Result<DestinationListOutput> {
        let page = paging::Page::new(input.cursor, input.limit);
        let listed = self.destinations(call).list(page).await.map_err(Error::internal)?;
        let mut destinations = Vec::from_iter(listed.iter().map(|it| it.describe()));
        let next_cursor = page.cut(&mut destinations, |it| it.id);
        Ok(DestinationListOutput { destinations, next_cursor })
    }

    async fn destination_create(
        &self,
        call: &Call,
        input: DestinationCreateInput,
    ) -> Result<DestinationCreateOutput> {
        let webhook = Webhook::new(input.url)?;
        webhook.check_address(self.platform.egress.policy()).await?;
        let signing_secret = webhook.signing_secret();
        let added = self.destinations(call).add(input.name, Target::Webhook(webhook)).await;
        let types::Destination { id, r#type, name, url, enabled, created_at } =
            added.map_err(Error::internal)?.describe();
        Ok(DestinationCreateOutput { id, r#type, name, url, enabled, created_at, signing_secret })
    }

    async fn destination_test(
        &self,
        call: &Call,
        input: DestinationTestInput,
    ) -> Result<DestinationTestOutput> {
        let id = input.destination_id;
        let destination = self.destinations(call).get(id).await.map_err(Error::internal)?;
        let destination = destination.ok_or_else(|| delivery::not_found(id))?;
        let error = delivery::test(&self.platform, &destination).await.err();
        Ok(DestinationTestOutput { ok: error.is_none(), error })
    }

    async fn destination_delete(
        &self,
        call: &Call,
        input: DestinationDeleteInput,
    ) -> Result<DestinationDeleteOutput> {
        let id = input.destination_id;
        let deleted = self.destinations(call).delete(id).await.map_err(Error::internal)?;
        deleted
            .then_some(DestinationDeleteOutput { id, deleted })
            .ok_or_else(|| delivery::not_found(id))
    }

    async fn usage_get(&self, call: &Call) -> Result<types::RenderUsage> {
        let statement = usage::statement(&self.platform, call).await?;
        let meters =
            self.platform.meters().iter().filter(|meter| meter.name.starts_with("render."));
        let meters: Vec<_> = meters.map(|meter| usage::of_meter(&statement, meter)).collect();
        let charges = meters.iter().map(|meter| statement.terms.charge(&meter.id, meter.used));
        Ok(types::RenderUsage {
            period_start: statement.start,
            period_end: statement.end,
            mode: usage::mode(&statement),
            currency: usage::CURRENCY.into(),
            product: "render".into(),
            settled: charges.sum::<Money>().to_string(),
            meters,
        })
    }
}
