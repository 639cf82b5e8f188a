//! Runs a test on SQLite, and again on a PostgreSQL database of its own.

use sqlx::{AnyConnection, AssertSqlSafe, Connection};

/// Makes two tests of each `async fn(&[&str])`, which is given the options that choose the store.
macro_rules! on_both_stores {
    ($(#[$sqlite:meta])? $test:ident) => {
        mod $test {
            #[tokio::test]
            $(#[$sqlite])?
            async fn sqlite() {
                super::$test(&[]).await;
            }

            #[tokio::test]
            #[ignore = "needs PostgreSQL; scripts/test runs it"]
            async fn postgres() {
                crate::database::with_postgres(super::$test).await;
            }
        }
    };
}
pub(crate) use on_both_stores;

pub async fn with_postgres(test: impl AsyncFnOnce(&[&str])) {
    let cluster = std::env::var("TOOLCAST_TEST_POSTGRES")
        .expect("TOOLCAST_TEST_POSTGRES must be the URL of a PostgreSQL for tests");
    let name = format!("test_{}", uuid::Uuid::new_v4().simple());
    execute(&cluster, &format!("CREATE DATABASE {name}")).await;
    let mut url: url::Url = cluster.parse().unwrap();
    url.set_path(&name);
    test(&["--database-url", url.as_str()]).await;
    execute(&cluster, &format!("DROP DATABASE {name} WITH (FORCE)")).await;
}

/// Changes a server's store behind its back, as time or a fault would.
pub async fn tamper(server: &crate::harness::Server, store: &[&str], statement: &str) {
    execute(&url_of(server, store), statement).await;
}

/// The rows of a query on a server's store that selects a text and a number.
pub async fn select(
    server: &crate::harness::Server,
    store: &[&str],
    query: &'static str,
) -> Vec<(String, i64)> {
    sqlx::query_as(query).fetch_all(&mut connect(&url_of(server, store)).await).await.unwrap()
}

fn url_of(server: &crate::harness::Server, store: &[&str]) -> String {
    let sqlite = || format!("sqlite:{}", server.path("store.sqlite").display());
    store.last().map_or_else(sqlite, |url| (*url).into())
}

async fn execute(url: &str, statement: &str) {
    let mut connection = connect(url).await;
    sqlx::raw_sql(AssertSqlSafe(statement)).execute(&mut connection).await.unwrap();
    connection.close().await.unwrap();
}

async fn connect(url: &str) -> AnyConnection {
    sqlx::any::install_default_drivers();
    AnyConnection::connect(url).await.unwrap()
}
