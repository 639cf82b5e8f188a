//! A run's inboxes, callbacks, mocks and routes.

use ironfang_generated::{
    errors::ErrorCode,
    types::{
        EventType, MockRule, ResourceSpecSetup, ResourceType, Run, RunResource, SuiteDefinition,
    },
};
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::AnyConnection;
use toolcast_runtime::{Result, Uuid};

use super::{Rig, invalid, mock, secret, sql::sql, timeline::Open, within_limit, word};

const MAX_RESOURCES: u64 = 64;

/// What a resource is to be, once checked.
#[derive(Serialize, Deserialize)]
pub struct Plan {
    pub name: String,
    pub r#type: ResourceType,
    pub route: Option<String>,
    pub rules: Vec<MockRule>,
}

impl Plan {
    pub fn new(name: &str, r#type: ResourceType, setup: Option<ResourceSpecSetup>) -> Result<Self> {
        use {ResourceSpecSetup as Setup, ResourceType as Type};
        let fault = |why: String| invalid(format!("Resource `{name}`: {why}."));
        let (route, rules) = match (r#type, setup) {
            (Type::Email | Type::Callback | Type::MockHttp, None) => (None, Vec::new()),
            (Type::Callback, Some(Setup::Connector(to))) => (Some(to.route), Vec::new()),
            (Type::ConnectorRoute, Some(Setup::Route(route))) => (Some(route), Vec::new()),
            (Type::MockHttp, Some(Setup::Rules(rules))) => (None, rules),
            (Type::MockHttp, Some(Setup::Openapi(api))) => {
                (None, mock::stand_in(&api).map_err(fault)?)
            }
            _ => {
                let takes = match r#type {
                    Type::Email => "takes no settings",
                    Type::Callback => "takes only `connector`",
                    Type::MockHttp => "takes only `rules` or `openapi`",
                    Type::ConnectorRoute => "needs `route`",
                };
                return Err(fault(format!("the type `{}` {takes}", word(r#type))));
            }
        };
        mock::check(&rules).map_err(fault)?;
        Ok(Self { name: name.into(), r#type, route, rules })
    }

    pub fn all(definition: &SuiteDefinition) -> Result<Vec<Self>> {
        let specs = definition.resources.iter();
        specs.map(|(name, spec)| Self::new(name, spec.r#type, spec.setup.clone())).collect()
    }
}

#[derive(Serialize, Deserialize)]
pub struct Resource {
    pub id: Uuid,
    pub run_id: Uuid,
    pub organisation: String,
    address: String,
    pub plan: Plan,
}

impl Resource {
    /// What an event says of it.
    pub fn label(&self) -> (Uuid, String) {
        (self.id, self.plan.name.clone())
    }

    pub async fn all(connection: &mut AnyConnection, run: Uuid) -> Result<Vec<Self>> {
        let query = sql("SELECT record FROM rig_resources WHERE run_id = $1 ORDER BY place");
        query.text(run).all(connection).await
    }

    pub async fn named(connection: &mut AnyConnection, run: Uuid, name: &str) -> Result<Self> {
        let query = sql("SELECT record FROM rig_resources WHERE run_id = $1 AND name = $2");
        let found = query.text(run).text(name).one(connection).await?;
        found.ok_or_else(|| ErrorCode::NotFound.error(format!("The run has no resource `{name}`.")))
    }
}

impl Rig {
    /// The resource of this type that a sender has addressed.
    pub(super) async fn addressed(&self, r#type: ResourceType, address: &str) -> Result<Resource> {
        let mut found: Option<Resource> = None;
        if address.bytes().all(|byte| byte.is_ascii_hexdigit()) {
            let query = sql("SELECT record FROM rig_resources WHERE address = $1").text(address);
            found = query.one(&mut *self.reader().await?).await?;
        }
        found.filter(|it| it.plan.r#type == r#type).ok_or_else(|| super::not_found("address"))
    }

    pub(super) fn describe(&self, run: &Run, resource: &Resource) -> Result<RunResource> {
        let (Resource { address, plan, .. }, at) = (resource, &self.addresses);
        let is_inbox = plan.r#type == ResourceType::Email;
        let folder = match plan.r#type {
            ResourceType::Callback => Some("hooks"),
            ResourceType::MockHttp => Some("mocks"),
            ResourceType::Email | ResourceType::ConnectorRoute => None,
        };
        Ok(RunResource {
            id: resource.id,
            run_id: run.id,
            name: plan.name.clone(),
            r#type: plan.r#type,
            email_address: is_inbox.then(|| format!("{address}@{}", at.mail_domain)),
            smtp_server: is_inbox.then(|| at.smtp.clone()),
            public_url: folder
                .map(|it| format!("{}/{it}/{address}", at.http).parse())
                .transpose()?,
            route_label: plan.route.clone(),
            rule_count: (plan.r#type == ResourceType::MockHttp).then_some(plan.rules.len() as u64),
            expires_at: run.expires_at,
        })
    }
}

impl Open<'_> {
    pub async fn allocate(&mut self, plan: Plan) -> Result<RunResource> {
        const INSERT: &str =
            "INSERT INTO rig_resources VALUES ($1, $2, $3, $4, $5) ON CONFLICT DO NOTHING";
        let place = self.state.tally("resources");
        within_limit(place, MAX_RESOURCES, "resources")?;
        let resource = Resource {
            id: Uuid::now_v7(),
            run_id: self.id(),
            organisation: self.state.run.organisation_id.clone(),
            address: secret()?,
            plan,
        };
        let Plan { name, r#type, route, .. } = &resource.plan;
        let insert = sql(INSERT).text(self.id()).text(name).number(place).text(&resource.address);
        if !insert.record(&resource)?.run(&mut self.transaction).await? {
            return Err(
                ErrorCode::Conflict.error(format!("The run already has a resource `{name}`."))
            );
        }
        let data = json!({ "type": r#type, "route": route });
        self.record(EventType::ResourceAllocated, Some(&resource), data).await?;
        self.rig.describe(&self.state.run, &resource)
    }
}
