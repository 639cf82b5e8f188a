//! A run's connectors, and their credentials.

use std::collections::BTreeSet;

use ironfang_generated::{
    rig::{ConnectorPrepareInput, ConnectorPrepareOutput, ConnectorStatusOutput},
    types::{Connector, ConnectorClient, ConnectorStatus, EventType},
};
use jiff::ToSpan;
use serde::{Deserialize, Serialize};
use serde_json::json;
use sqlx::AnyConnection;
use toolcast_runtime::{Error, Result, Uuid};

use super::{deliveries, frames::SILENCE, gateway};
use crate::{
    hex,
    rig::{
        Rig, clipped, invalid, resources::Resource, secret, sql::sql, timeline::Open, within_limit,
    },
};

const MAX_CONNECTORS: u64 = 16;
const MAX_CONNECTIONS: u64 = 1000;

#[derive(Serialize, Deserialize)]
pub struct Registered {
    pub connector: Connector,
    pub organisation: String,
    credential: String,
    /// Which of the run's connections is its latest. An earlier one may linger, and may do nothing.
    connection: u64,
    /// The routes that it both may serve and has a target for.
    pub serving: Vec<String>,
}

impl Registered {
    async fn all(connection: &mut AnyConnection, run: Uuid) -> Result<Vec<Self>> {
        let query = sql("SELECT record FROM rig_connectors WHERE run_id = $1 ORDER BY id");
        query.text(run).all(connection).await
    }

    async fn holding(connection: &mut AnyConnection, credential: &str) -> Result<Self> {
        let query = sql("SELECT record FROM rig_connectors WHERE credential = $1").text(credential);
        query
            .one(connection)
            .await?
            .ok_or_else(|| invalid("The token is unknown, or has been used."))
    }
}

impl Rig {
    pub(in crate::rig) async fn connectors(
        &self,
        organisation: &str,
        run: Uuid,
    ) -> Result<ConnectorStatusOutput> {
        self.state(organisation, run).await?;
        let mut reader = self.reader().await?;
        let all = Registered::all(&mut reader, run).await?;
        let mut connectors = Vec::from_iter(all.into_iter().map(|it| it.connector));
        // A server that was killed recorded no disconnections.
        let cutoff = self.now().checked_sub(SILENCE)?;
        for connector in
            connectors.iter_mut().filter(|it| it.last_seen_at.is_some_and(|at| at < cutoff))
        {
            connector.status = ConnectorStatus::Offline;
        }
        let online =
            connectors.iter().filter(|it| it.status == ConnectorStatus::Online).count() as u64;
        let pending_deliveries = deliveries::pending(&mut reader, run).await?;
        Ok(ConnectorStatusOutput { connectors, online, pending_deliveries })
    }

    /// Lets a connector in, and returns the session token that it is to use from now on.
    pub(super) async fn sign_on(
        &self,
        token: String,
        offered: &[String],
        client: &ConnectorClient,
    ) -> Result<(Registered, String)> {
        let credential = hex::sha256(&token);
        let found = Registered::holding(&mut *self.reader().await?, &credential).await?;
        let mut open = self.open_active(&found.organisation, found.connector.run_id).await?;
        // Only now is it certain that nobody else is spending the same token.
        let mut registered = Registered::holding(&mut open.transaction, &credential).await?;
        let (connector, now, mut session) = (&mut registered.connector, open.now, token);
        if connector.bootstrap_used_at.is_none() {
            if connector.bootstrap_expires_at <= now {
                return Err(invalid("The token has expired."));
            }
            session = format!("ift_session_{}", secret()?);
            connector.bootstrap_used_at = Some(now);
            connector.session_expires_at = Some(open.state.run.expires_at);
        }
        if let Some(stray) = offered.iter().find(|route| !connector.routes.contains(route)) {
            let routes = connector.routes.join(", ");
            return Err(invalid(format!(
                "The token is not for the route `{stray}`, only for: {routes}."
            )));
        }
        let [version, os, arch] =
            [&client.version, &client.os, &client.arch].map(|it| clipped(it, 64));
        connector.client = Some(ConnectorClient { version, os, arch });
        connector.status = ConnectorStatus::Online;
        (connector.connected_at, connector.last_seen_at, connector.disconnected_at) =
            (Some(now), Some(now), None);
        registered.serving =
            connector.routes.iter().filter(|it| offered.contains(it)).cloned().collect();
        let data = json!({ "connector_id": connector.id, "name": connector.name, "routes": registered.serving });
        registered.credential = hex::sha256(&session);
        registered.connection = open.state.tally("connections");
        within_limit(registered.connection, MAX_CONNECTIONS, "connections from connectors")?;
        open.release_deliveries(registered.connector.id).await?;
        open.save_connector(&registered).await?;
        open.record(EventType::ConnectorConnected, None, data).await?;
        open.commit().await?;
        Ok((registered, session))
    }

    /// Opens the run for a connection, unless the run has ended or the connector has come again.
    pub(super) async fn open_for(&self, peer: &Registered) -> Result<Open<'_>> {
        let mut open = self.open_active(&peer.organisation, peer.connector.run_id).await?;
        if Registered::holding(&mut open.transaction, &peer.credential).await?.connection
            != peer.connection
        {
            return Err(Error::new("superseded", "The connector has a newer connection."));
        }
        Ok(open)
    }
}

impl Open<'_> {
    pub async fn prepare_connector(
        &mut self,
        input: ConnectorPrepareInput,
    ) -> Result<ConnectorPrepareOutput> {
        within_limit(self.state.tally("connectors"), MAX_CONNECTORS, "connectors")?;
        let resources = Resource::all(&mut self.transaction, input.run_id).await?;
        let labels = BTreeSet::from_iter(resources.into_iter().filter_map(|it| it.plan.route));
        let asked = BTreeSet::from_iter(input.routes.unwrap_or_default());
        if let Some(unknown) = asked.difference(&labels).next() {
            return Err(invalid(format!("The run has no route `{unknown}`.")));
        }
        let routes = Vec::from_iter(if asked.is_empty() { labels } else { asked });
        if routes.is_empty() {
            return Err(invalid(
                "The run has no routes. Add a callback that has a `connector` first.",
            ));
        }
        let bootstrap_token = format!("ift_boot_{}", secret()?);
        let bootstrap_expires_at =
            self.now.checked_add(10.minutes())?.min(self.state.run.expires_at);
        let registered = Registered {
            connector: Connector {
                id: Uuid::now_v7(),
                run_id: input.run_id,
                name: input.name,
                routes: routes.clone(),
                status: ConnectorStatus::Pending,
                client: None,
                bootstrap_expires_at,
                bootstrap_used_at: None,
                session_expires_at: None,
                connected_at: None,
                last_seen_at: None,
                disconnected_at: None,
                created_at: self.now,
            },
            organisation: self.state.run.organisation_id.clone(),
            credential: hex::sha256(&bootstrap_token),
            connection: 0,
            serving: Vec::new(),
        };
        self.save_connector(&registered).await?;
        let gateway_url = self.rig.addresses.http.replacen("http", "ws", 1) + gateway::PATH;
        let mut command = format!("ironfang rig connect --gateway {gateway_url}");
        command.extend(
            routes.iter().map(|route| format!(" --route {route}=http://127.0.0.1:PORT/PATH")),
        );
        let connector = registered.connector;
        Ok(ConnectorPrepareOutput {
            connector,
            bootstrap_token,
            bootstrap_expires_at,
            gateway_url,
            routes,
            command,
        })
    }

    pub(super) async fn sign_off(&mut self, registered: &mut Registered) -> Result<()> {
        let connector = &mut registered.connector;
        (connector.status, connector.disconnected_at) = (ConnectorStatus::Offline, Some(self.now));
        let id = connector.id;
        self.release_deliveries(id).await?;
        self.save_connector(registered).await?;
        self.record(EventType::ConnectorDisconnected, None, json!({ "connector_id": id }))
            .await
            .map(drop)
    }

    pub async fn close_connectors(&mut self) -> Result<()> {
        for mut registered in Registered::all(&mut self.transaction, self.state.run.id).await? {
            if registered.connector.status == ConnectorStatus::Online {
                self.sign_off(&mut registered).await?;
            }
        }
        Ok(())
    }

    pub(super) async fn save_connector(&mut self, registered: &Registered) -> Result<()> {
        const SAVE: &str = "INSERT INTO rig_connectors VALUES ($1, $2, $3, $4)
            ON CONFLICT (run_id, id) DO UPDATE SET credential = $3, record = $4";
        let save =
            sql(SAVE).text(self.id()).text(registered.connector.id).text(&registered.credential);
        save.record(registered)?.run(&mut self.transaction).await.map(drop)
    }
}
