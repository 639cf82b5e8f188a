//! The catalog that the tests serve, and its handlers.

use std::sync::Arc;

use serde_json::{Value, json};
use tokio::sync::Semaphore;
use toolcast_runtime::{BoxFuture, Builder, Call, Catalog, Product, Result, Server};

const CATALOG: &str = "
catalog: 1
server: { name: shop, title: Example Shop }
scopes:
  connect: { description: Connect., first: true, permission: membership }
  read: { description: Read orders., first: true, permission: orders.read }
  write: Change orders.
types:
  Who: { connection: string, subject: string, is_person: boolean, organisation: string,
         organisation_id: string, client: string, scope: string, input: json }
products:
  shop:
    prefix: false
    scope: read
    tools:
      me: { description: Me., effect: read, scope: connect, output: Who }
      look: { description: Look., effect: read, input: { text?: string }, output: Who, resource: 'shop://look' }
      save: { description: Save., effect: write, scope: write, output: Who }
      sign: { description: Sign., effect: write, people_only: true, output: Who }
      hold: { description: Wait., effect: read, output: Who }
      keep: { description: Wait and save., effect: write, timeout: 4s, output: Who }
  job:
    scope: read
    upstream: { url: 'UPSTREAM', auth: token-exchange }
    jobs: { get: get, poll: 25ms }
    tools:
      start: { description: Start., http: POST /jobs, task: optional }
      get: { description: Get., http: 'GET /jobs/{id}', input: { id: string } }
";

/// A call of `hold` or `keep` adds a permit to `entered`, then waits for one of `released`.
pub struct Holds {
    pub entered: Semaphore,
    pub released: Semaphore,
}

pub fn builder(upstream: &str) -> (Builder, Arc<Holds>) {
    let compiled =
        toolcast_codegen::compile("catalog.yaml", &CATALOG.replace("UPSTREAM", upstream));
    let compiled = compiled.unwrap_or_else(|report| panic!("{report}"));
    let catalog = Catalog::new(compiled.manifest().clone(), compiled.documents());
    let holds = Arc::new(Holds { entered: Semaphore::new(0), released: Semaphore::new(0) });
    let routes = Product::of("shop", holds.clone()).route("hold", hold).route("keep", hold);
    let names = ["me", "look", "save", "sign"].into_iter();
    let routes = names.fold(routes, |routes, name| routes.route(name, describe_caller));
    (Server::builder(catalog).product(routes.finish()), holds)
}

fn hold<'a>(holds: &'a Arc<Holds>, call: &'a Call, input: Value) -> BoxFuture<'a, Result<Value>> {
    Box::pin(async move {
        holds.entered.add_permits(1);
        holds.released.acquire().await.unwrap().forget();
        describe_caller(holds, call, input).await
    })
}

fn describe_caller<'a>(
    _: &'a Arc<Holds>,
    call: &'a Call,
    input: Value,
) -> BoxFuture<'a, Result<Value>> {
    let caller = call.caller();
    Box::pin(std::future::ready(Ok(json!({
        "connection": caller.connection,
        "subject": caller.subject,
        "is_person": caller.is_person,
        "organisation": caller.organisation.name,
        "organisation_id": caller.organisation.id,
        "client": caller.client,
        "scope": caller.scopes.join(" "),
        "input": input,
    }))))
}
