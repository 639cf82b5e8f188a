//! The results as a Markdown table.

use crate::{
    case::{Case, Revision},
    lab::Server,
    load::Sample,
};

/// The table's first two lines.
pub const HEADER: &str = "\
| Case | Server | CPU µs | Range | rmcp ÷ this | Requests/s | Core used | p99 ms | Peak RSS MiB |
|---|---|--:|--:|--:|--:|--:|--:|--:|";

/// One line for each server's runs of a case. The ratio is blank if rmcp is not among them.
pub fn rows(case: Case, revision: Revision, servers: &[(Server, Vec<Sample>)]) -> String {
    let cpu = |runs: &[Sample]| median(runs, |run| run.cpu_micros);
    let peer = servers.iter().find(|(server, _)| *server == Server::Rmcp);
    let mut label = format!("{}, {}", case.title(), revision.date());
    let row = |(server, runs): &(Server, Vec<Sample>)| {
        let cpus = sorted(runs, |run| run.cpu_micros);
        let cells = [
            std::mem::take(&mut label),
            server.title().into(),
            format!("{:.1}", cpu(runs)),
            format!("{:.1}–{:.1}", cpus[0], cpus[cpus.len() - 1]),
            peer.map_or(String::new(), |(_, peer)| format!("{:.2}", cpu(peer) / cpu(runs))),
            format!("{:.0}", median(runs, |run| run.per_second)),
            format!("{:.0}%", median(runs, |run| run.cpu_micros * run.per_second / 1e4)),
            format!("{:.2}", median(runs, |run| run.p99_millis)),
            format!("{:.1}", median(runs, |run| run.peak_mib)),
        ];
        format!("| {} |\n", cells.join(" | "))
    };
    servers.iter().map(row).collect()
}

/// The median of one figure over one run or more.
pub(crate) fn median<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> f64 {
    let figures = sorted(runs, figure);
    figures[(runs.len() - 1) / 2].midpoint(figures[runs.len() / 2])
}

fn sorted<T>(runs: &[T], figure: impl Fn(&T) -> f64) -> Vec<f64> {
    let mut figures: Vec<f64> = runs.iter().map(figure).collect();
    figures.sort_by(f64::total_cmp);
    figures
}
