//! The figures that Prometheus expects of any process. Only Linux has them to hand.

use std::fs;

use prometheus::{Counter, Gauge, Registry};

/// `USER_HZ`, which Linux fixes for its interfaces.
const TICKS_PER_SECOND: f64 = 100.0;

/// Adds the figures as they are now. `started` is in Unix seconds.
pub fn add_to(registry: &Registry, started: f64) -> prometheus::Result<()> {
    if let Some(seconds) = cpu_seconds() {
        let counter = Counter::new("process_cpu_seconds_total", "User and system CPU time.")?;
        counter.inc_by(seconds);
        registry.register(Box::new(counter))?;
    }
    let resident = figure("status", "VmRSS:").map(|kib| kib * 1024.0);
    let open = fs::read_dir("/proc/self/fd").ok().map(|files| files.count() as f64);
    for (name, help, value) in [
        ("process_start_time_seconds", "When the server started, in Unix time.", Some(started)),
        ("process_resident_memory_bytes", "Resident memory.", resident),
        ("process_open_fds", "Open file descriptors.", open),
        ("process_max_fds", "The limit on those.", figure("limits", "Max open files")),
    ] {
        if let Some(value) = value {
            let gauge = Gauge::new(name, help)?;
            gauge.set(value);
            registry.register(Box::new(gauge))?;
        }
    }
    Ok(())
}

fn cpu_seconds() -> Option<f64> {
    let stat = fs::read_to_string("/proc/self/stat").ok()?;
    // `utime` and `stime` are fields 14 and 15. The second is a name in brackets, with any text.
    let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
    Some(times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<f64>>()? / TICKS_PER_SECOND)
}

/// The first number on the line of a file that starts with `label`.
fn figure(file: &str, label: &str) -> Option<f64> {
    let text = fs::read_to_string(format!("/proc/self/{file}")).ok()?;
    text.lines().find_map(|line| line.strip_prefix(label)?.split_whitespace().next()?.parse().ok())
}
