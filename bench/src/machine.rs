//! What Linux tells about the machine and its processes, and pinning to a core.

use std::{
    process::{Command, Stdio},
    time::Duration,
};

use anyhow::{Context, Result, ensure};

/// `USER_HZ`, the unit of times in /proc.
const TICK: Duration = Duration::from_millis(10);

/// The processor, the number of cores and the kernel.
pub fn describe() -> Result<String> {
    let model = field(&read("cpuinfo")?, "model name").unwrap_or(std::env::consts::ARCH).to_owned();
    let cores = std::thread::available_parallelism()?;
    Ok(format!("{model}, {cores} cores, Linux {}", read("sys/kernel/osrelease")?.trim()))
}

/// Keeps this process on one core, and with it those that it starts from now on.
pub fn pin_self(core: usize) -> Result<()> {
    let status = Command::new("taskset")
        .args(["--all-tasks", "--pid", "--cpu-list"])
        .args([core.to_string(), std::process::id().to_string()])
        .stdout(Stdio::null())
        .status()
        .context("cannot run taskset")?;
    ensure!(status.success(), "cannot run on core {core}");
    Ok(())
}

/// The user and system time of all of a process's threads.
pub(crate) fn cpu_time(pid: u32) -> Result<Duration> {
    let stat = read(&format!("{pid}/stat"))?;
    // The second field is the program's name, which may hold spaces. The times are the 14th and 15th.
    let (_, from_third) = stat.rsplit_once(") ").context("a process's stat has no name")?;
    let ticks = from_third.split(' ').skip(11).take(2).map(str::parse::<u32>);
    Ok(TICK * ticks.sum::<Result<u32, _>>()?)
}

/// One of the sizes in a process's status, such as `VmRSS`.
pub(crate) fn memory_mib(pid: u32, name: &str) -> Result<f64> {
    let status = read(&format!("{pid}/status"))?;
    let size = field(&status, name).with_context(|| format!("process {pid} has no {name}"))?;
    Ok(size.trim_end_matches(" kB").parse::<f64>()? / 1024.0)
}

fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let mut fields = text.lines().filter_map(|line| line.split_once(':'));
    fields.find(|(key, _)| key.trim() == name).map(|(_, value)| value.trim())
}

fn read(file: &str) -> Result<String> {
    std::fs::read_to_string(format!("/proc/{file}"))
        .with_context(|| format!("cannot read /proc/{file}; timing needs Linux"))
}
