//! `ironfang.connection.get`.

use ironfang_generated::{connection, types};
use toolcast_platform::Platform;
use toolcast_runtime::{Call, Result};

use crate::usage;

pub struct Connections(pub Platform);

impl connection::Connection for Connections {
    async fn connection_get(&self, call: &Call) -> Result<types::Connection> {
        let (caller, server) = (call.caller(), call.server());
        let catalog = server.catalog();
        let products =
            catalog.manifest.products.iter().filter(|product| !product.core).map(|product| {
                types::ConnectionProduct {
                    name: product.name.clone(),
                    title: product.title.clone(),
                    enabled: server.is_enabled(&product.name),
                }
            });
        let tallies = usage::statement(&self.0, call).await?.connection;
        let usage = self.0.meters().iter().map(|meter| {
            let tally = tallies.get(&meter.name).copied().unwrap_or_default();
            types::ConnectionUsage {
                meter: meter.name.clone(),
                used: tally.used,
                reserved: tally.reserved,
            }
        });
        Ok(types::Connection {
            connection_id: caller.connection.clone(),
            organisation: types::Organisation {
                id: caller.organisation.id.clone(),
                name: caller.organisation.name.clone(),
            },
            client_id: caller.client.clone(),
            scopes: caller.scopes.clone(),
            products: products.collect(),
            usage: usage.collect(),
        })
    }
}
