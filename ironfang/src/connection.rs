//! `ironfang.connection.get`.

use ironfang_generated::{connection, types};
use toolcast_runtime::{Call, Result};

pub struct Connections;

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
        Ok(types::Connection {
            connection_id: caller.connection.clone(),
            organisation: types::Organisation {
                id: caller.organisation.id.clone(),
                name: caller.organisation.name.clone(),
            },
            client_id: caller.client.clone(),
            scopes: caller.scopes.clone(),
            products: products.collect(),
            // No product that this server runs counts on a meter.
            usage: Vec::new(),
        })
    }
}
