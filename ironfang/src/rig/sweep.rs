//! Expires the runs that nobody is looking at, and deletes old ones.

use std::time::Duration;

use ironfang_generated::types::Run;
use toolcast_runtime::{Error, Result};

use super::{Rig, log, sql::sql, timeline::State};

const INTERVAL: Duration = Duration::from_secs(30);
const RETENTION_MS: i64 = 30 * 24 * 60 * 60 * 1000;
const DELETIONS: [&str; 8] = [
    "DELETE FROM rig_resources WHERE run_id = $1",
    "DELETE FROM rig_events WHERE run_id = $1",
    "DELETE FROM rig_payloads WHERE run_id = $1",
    "DELETE FROM rig_fingerprints WHERE run_id = $1",
    "DELETE FROM rig_faults WHERE run_id = $1",
    "DELETE FROM rig_connectors WHERE run_id = $1",
    "DELETE FROM rig_deliveries WHERE run_id = $1",
    "DELETE FROM rig_runs WHERE id = $1",
];

pub(super) async fn run(rig: Rig) {
    loop {
        if let Err(error) = sweep(&rig).await {
            log(&error);
        }
        tokio::time::sleep(INTERVAL).await;
    }
}

/// A run that cannot be dealt with is logged, and does not hold up the others.
async fn sweep(rig: &Rig) -> Result<()> {
    const OLD: &str = "SELECT record FROM rig_runs
        WHERE status IN ('finished', 'cancelled', 'expired') AND expires_at <= $1 LIMIT 100";
    let now = rig.now().as_millisecond();
    let overdue = sql("SELECT record FROM rig_runs WHERE status = 'active' AND expires_at <= $1");
    let overdue: Vec<State> = overdue.number(now).all(&mut *rig.reader().await?).await?;
    for State { run, .. } in overdue {
        _ = rig.state(&run.organisation_id, run.id).await.inspect_err(log);
    }
    let mut has_deleted = true;
    while std::mem::take(&mut has_deleted) {
        let old = sql(OLD).number(now - RETENTION_MS);
        let old: Vec<State> = old.all(&mut *rig.reader().await?).await?;
        for State { run, .. } in old {
            has_deleted |= delete(rig, &run).await.inspect_err(log).is_ok();
        }
    }
    Ok(())
}

async fn delete(rig: &Rig, run: &Run) -> Result<()> {
    let mut transaction = rig.begin(&run.organisation_id).await?;
    for deletion in DELETIONS {
        sql(deletion).text(run.id).run(&mut transaction).await?;
    }
    transaction.commit().await.map_err(Error::internal)
}
