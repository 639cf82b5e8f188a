//! The `rig.*` tools.

use ironfang_generated::{
    rig::*,
    types::{ResourceSpecSetup, RunDetail},
};
use toolcast_runtime::{Call, Result};

use super::{resources::Plan, suites};

fn organisation(call: &Call) -> &str {
    &call.caller().organisation.id
}

impl Rig for super::Rig {
    async fn project_list(
        &self,
        call: &Call,
        input: ProjectListInput,
    ) -> Result<ProjectListOutput> {
        self.projects(organisation(call), input).await
    }

    async fn project_create(
        &self,
        call: &Call,
        input: ProjectCreateInput,
    ) -> Result<ProjectCreateOutput> {
        Ok(ProjectCreateOutput { project: self.add_project(organisation(call), input).await? })
    }

    async fn suite_list(&self, call: &Call, input: SuiteListInput) -> Result<SuiteListOutput> {
        self.suites(organisation(call), input).await
    }

    async fn suite_get(&self, call: &Call, input: SuiteGetInput) -> Result<SuiteGetOutput> {
        let mut reader = self.reader().await?;
        let (suite, version) =
            suites::current(&mut reader, organisation(call), input.suite_id).await?;
        Ok(SuiteGetOutput { suite, version })
    }

    async fn suite_upsert(
        &self,
        call: &Call,
        input: SuiteUpsertInput,
    ) -> Result<SuiteUpsertOutput> {
        self.save_suite(organisation(call), input).await
    }

    async fn run_create(&self, call: &Call, input: RunCreateInput) -> Result<RunDetail> {
        self.start(call.caller().into(), input).await
    }

    async fn run_get(&self, call: &Call, input: RunGetInput) -> Result<RunDetail> {
        self.detail(organisation(call), input.run_id).await
    }

    async fn run_finish(&self, call: &Call, input: RunFinishInput) -> Result<RunFinishOutput> {
        let state = self.finish(organisation(call), input).await?;
        Ok(RunFinishOutput { run: state.run, expectations: state.verdicts })
    }

    async fn run_cancel(&self, call: &Call, input: RunCancelInput) -> Result<RunCancelOutput> {
        Ok(RunCancelOutput {
            run: self.cancel(organisation(call), input.run_id, input.reason).await?,
        })
    }

    async fn resource_create(
        &self,
        call: &Call,
        input: ResourceCreateInput,
    ) -> Result<ResourceCreateOutput> {
        let setup = input.setup.map(|setup| match setup {
            ResourceCreateInputSetup::Connector(it) => ResourceSpecSetup::Connector(it),
            ResourceCreateInputSetup::Route(it) => ResourceSpecSetup::Route(it),
            ResourceCreateInputSetup::Rules(it) => ResourceSpecSetup::Rules(it),
            ResourceCreateInputSetup::Openapi(it) => ResourceSpecSetup::Openapi(it),
        });
        let plan = Plan::new(&input.name, input.r#type, setup)?;
        let mut open = self.open_active(organisation(call), input.run_id).await?;
        let resource = open.allocate(plan).await?;
        open.commit().await?;
        Ok(ResourceCreateOutput { resource })
    }

    async fn event_list(&self, call: &Call, input: EventListInput) -> Result<EventListOutput> {
        self.list(organisation(call), input).await
    }

    async fn event_wait(&self, call: &Call, input: EventWaitInput) -> Result<EventWaitOutput> {
        self.wait(organisation(call), input).await
    }

    async fn event_replay(
        &self,
        call: &Call,
        input: EventReplayInput,
    ) -> Result<EventReplayOutput> {
        let mut open = self.open_active(organisation(call), input.run_id).await?;
        let output = open.replay(input.event_id).await?;
        open.commit().await?;
        Ok(output)
    }

    async fn fault_add(&self, call: &Call, input: FaultAddInput) -> Result<FaultAddOutput> {
        let mut open = self.open_active(organisation(call), input.run_id).await?;
        let fault = open.arm(input).await?;
        open.commit().await?;
        Ok(FaultAddOutput { fault })
    }

    async fn fault_remove(
        &self,
        call: &Call,
        input: FaultRemoveInput,
    ) -> Result<FaultRemoveOutput> {
        let mut open = self.open(organisation(call), input.run_id).await?;
        let fault = open.disarm(input.fault_id).await?;
        open.commit().await?;
        Ok(FaultRemoveOutput { fault })
    }

    async fn connector_prepare(
        &self,
        call: &Call,
        input: ConnectorPrepareInput,
    ) -> Result<ConnectorPrepareOutput> {
        let mut open = self.open_active(organisation(call), input.run_id).await?;
        let output = open.prepare_connector(input).await?;
        open.commit().await?;
        Ok(output)
    }

    async fn connector_status(
        &self,
        call: &Call,
        input: ConnectorStatusInput,
    ) -> Result<ConnectorStatusOutput> {
        self.connectors(organisation(call), input.run_id).await
    }

    async fn evidence_export(
        &self,
        call: &Call,
        input: EvidenceExportInput,
    ) -> Result<EvidenceExportOutput> {
        self.export(organisation(call), input.run_id).await
    }

    async fn evidence_receipt(
        &self,
        call: &Call,
        input: EvidenceReceiptInput,
    ) -> Result<EvidenceReceiptOutput> {
        self.receipt(organisation(call), input.run_id).await
    }
}
