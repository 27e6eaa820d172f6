//! Keeps systemd's timers in step with the records and settings. Without systemd, it words the cron lines.

mod units;

use std::fs;
use std::path::Path;
use std::process::Command;

use aromba_catalog::schedule::Schedule;
use aromba_catalog::{Error, Result};
use aromba_io::{PathContext, durable, files};

use crate::store::{Locked, Record, Store};
pub use units::Timer;

const UNITS: &str = "/etc/systemd/system";
/// Where systemd notes when a persistent timer last fired.
const STAMPS: &str = "/var/lib/systemd/timers";

impl Timer {
    fn for_chore(skill: &str, chore: &str, schedule: Schedule) -> Self {
        let name = format!("{}{chore}", names_of(skill));
        Self::new(name, format!("Aromba chore {skill}/{chore}"), &format!("run {skill}/{chore} --scheduled"), schedule)
    }

    pub fn refresh() -> Self {
        let description = "Aromba catalog refresh".into();
        let timer = Self::new("aromba-refresh".into(), description, "refresh", Schedule::Daily);
        // Spares the catalog's host a rush of all servers in one minute.
        Self { delay: "RandomizedDelaySec=4h\n", ..timer }
    }

    fn notify_retry() -> Self {
        let description = "Aromba notifications that are still to be delivered".into();
        let timer = Self::new("aromba-notify".into(), description, "notify retry", Schedule::Minutes(10));
        Self { condition: "ConditionDirectoryNotEmpty=/var/lib/aromba/outbox\n", ..timer }
    }

    fn new(name: String, description: String, arguments: &str, schedule: Schedule) -> Self {
        let arguments = arguments.split(' ').map(String::from).collect();
        Self { name, description, arguments, schedule, condition: "", delay: "" }
    }
}

/// How the units of a skill's chores are named. No name has a `_`, so those of two skills never mix.
fn names_of(skill: &str) -> String {
    format!("aromba-{skill}_")
}

pub fn uses_systemd(store: &Store) -> bool {
    store.is_system_wide() && Path::new("/run/systemd/system").is_dir()
}

/// The line for `crontab -e`, where no timer is written.
pub fn cron_line(store: &Store, timer: &Timer) -> Result<Option<String>> {
    if uses_systemd(store) {
        return Ok(None);
    }
    let mut command = vec![program()?];
    if !store.is_system_wide() {
        command.extend(["--prefix".into(), store.prefix().display().to_string()]);
    }
    Ok(Some(timer.cron_line(&command)))
}

/// [`cron_line`] for a chore, if it has a schedule.
pub fn cron_line_of(store: &Store, skill: &str, chore: &str, schedule: Option<Schedule>) -> Result<Option<String>> {
    schedule.map_or(Ok(None), |schedule| cron_line(store, &Timer::for_chore(skill, chore, schedule)))
}

/// Sets up the timers that every server has.
pub fn set_up(store: &Locked) -> Result<()> {
    if uses_systemd(store) { start(&[Timer::refresh(), Timer::notify_retry()], false) } else { Ok(()) }
}

/// Leaves a timer for each scheduled chore of the skill that is on, and no other. `record` is there if it may run.
pub fn follow(store: &Locked, skill: &str, record: Option<&Record>) -> Result<()> {
    if !uses_systemd(store) {
        return Ok(());
    }
    let mut wanted = Vec::new();
    for chore in record.iter().flat_map(|record| &record.listing.chores) {
        let choices = store.chore_settings(skill, &chore.name)?.choices;
        let schedule = choices.schedule_of(chore).filter(|_| choices.on);
        wanted.extend(schedule.map(|schedule| Timer::for_chore(skill, &chore.name, schedule)));
    }
    let mut stopped = false;
    for file in files::names_in(Path::new(UNITS))? {
        let name = file.strip_suffix(".service").filter(|name| name.starts_with(&names_of(skill)));
        if let Some(name) = name.filter(|name| wanted.iter().all(|timer| timer.name != *name)) {
            stopped |= stop(name)?;
        }
    }
    start(&wanted, stopped)
}

/// Gives the unit's text, if it is one that we wrote.
fn ours(unit: &str) -> Option<String> {
    fs::read_to_string(Path::new(UNITS).join(unit)).ok().filter(|text| text.starts_with(units::MARK))
}

fn enabling_link(timer: &str) -> std::path::PathBuf {
    Path::new(UNITS).join("timers.target.wants").join(timer)
}

/// A timer is enabled last, so that one whose start was cut short is started again.
fn start(wanted: &[Timer], must_reload: bool) -> Result<()> {
    let mut fresh = Vec::new();
    for one in wanted {
        let (service, timer) = (format!("{}.service", one.name), format!("{}.timer", one.name));
        for (unit, text) in [(&service, one.service_unit(&program()?)), (&timer, one.timer_unit())] {
            let path = Path::new(UNITS).join(unit);
            match ours(unit) {
                Some(present) if present == text => continue,
                None if path.symlink_metadata().is_ok() => {
                    let message = format!("{} is masked, or is not ours", path.display());
                    return Err(Error::new("unit-taken", message, "unmask it or move it away, and run this again"));
                }
                _ => files::remove(&enabling_link(&timer))?,
            }
            durable::replace(&path, 0o644, text.as_bytes())?;
        }
        fresh.extend((!enabling_link(&timer).exists()).then_some(timer));
    }
    if must_reload || !fresh.is_empty() {
        systemctl(&["daemon-reload"], &[])?;
    }
    if fresh.is_empty() {
        return Ok(());
    }
    systemctl(&["restart"], &fresh)?;
    systemctl(&["enable", "--no-reload"], &fresh)
}

/// A run that is under way is left to end. The service's file goes last, as it is what marks the work as not done.
fn stop(name: &str) -> Result<bool> {
    let (service, timer) = (format!("{name}.service"), format!("{name}.timer"));
    if ours(&service).is_none() {
        return Ok(false);
    }
    // Both complain of a unit that is not loaded, which is as good as stopped.
    let _ = systemctl(&["stop"], std::slice::from_ref(&timer));
    let _ = systemctl(&["reset-failed"], std::slice::from_ref(&service));
    let (units, stamp) = (Path::new(UNITS), Path::new(STAMPS).join(format!("stamp-{timer}")));
    let paths = [enabling_link(&timer), stamp, units.join(timer), units.join(service)];
    paths.iter().try_for_each(|path| files::remove(path)).map(|()| true)
}

pub fn systemctl(words: &[&str], units: &[String]) -> Result<()> {
    let output = Command::new("/usr/bin/systemctl").args(words).args(units).output().at("run", "systemctl")?;
    if output.status.success() {
        return Ok(());
    }
    let message = format!("`systemctl {}` failed: {}", words[0], String::from_utf8_lossy(&output.stderr).trim());
    Err(Error::new("systemd", message, "mend the cause, and run this again"))
}

fn program() -> Result<String> {
    Ok(std::env::current_exe().at("find", "aromba-verify")?.display().to_string())
}
