//! `chore set`.

use aromba_catalog::Result;
use aromba_catalog::error::Exit;
use aromba_catalog::params::Values;
use aromba_catalog::schedule::{Schedule, Timeout};
use aromba_io::terminal;
use serde_json::json;

use crate::chores::Address;
use crate::commands::Context;
use crate::hooks;
use crate::timers;

#[derive(clap::Args)]
#[command(after_help = "Example:\n  aromba-verify chore set git/unsaved folders=/srv folders=/var/www --schedule 6h")]
#[command(override_usage = "aromba-verify chore set [OPTIONS] <SKILL[/CHORE]> [KEY=VALUE]...")]
#[command(group = clap::ArgGroup::new("what").required(true).multiple(true))]
pub struct Args {
    /// With a bare skill, each of its chores takes the parameters that it has
    #[arg(value_name = "SKILL[/CHORE]")]
    chore: Address,
    /// A repeated key makes a list, and `KEY=` an empty one
    #[arg(value_name = "KEY=VALUE", value_parser = pair, group = "what")]
    params: Vec<(String, String)>,
    /// Such as 5m, 6h, hourly, daily, nightly or weekly
    #[arg(long, group = "what")]
    schedule: Option<Schedule>,
    /// Such as 90s, 30m or 2h
    #[arg(long, group = "what")]
    timeout: Option<Timeout>,
    /// Put a parameter, `schedule` or `timeout` back to its default
    #[arg(long, value_name = "KEY", group = "what")]
    unset: Vec<String>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("write KEY=VALUE")
}

pub fn run(context: &Context, args: Args) -> Result<Exit> {
    let store = context.store.lock()?;
    let record = store.installed(&args.chore.skill)?;
    let chores = args.chore.chores(&record.listing)?;
    let mut given = Values::new();
    for (key, value) in &args.params {
        given.entry(key.clone()).or_default().push(value.clone());
    }
    // A key that no chore has is kept for the first, which refuses it.
    let is_known = |key: &String| chores.iter().any(|chore| chore.params.contains_key(key));
    let unsets = |key: &str| args.unset.iter().any(|unset| unset == key);
    let unknown = args.unset.iter().filter(|key| !is_known(key) && !["schedule", "timeout"].contains(&key.as_str()));
    given.extend(unknown.map(|key| (key.clone(), Vec::new())));

    let mut checked = Vec::new();
    for chore in &chores {
        let mut choices = store.chore_settings(record.name(), &chore.name)?.choices;
        let was_due = choices.schedule_of(chore);
        choices.params.retain(|key, _| !unsets(key));
        let own = given.iter().filter(|(key, _)| chore.params.contains_key(*key) || !is_known(key));
        choices.params.extend(own.map(|(key, items)| (key.clone(), items.clone())));
        // A whole skill's schedule is for the chores that have one: no deploy gets a timer by the way.
        let schedule = args.schedule.filter(|_| args.chore.member.is_some() || was_due.is_some());
        choices.schedule = schedule.or(choices.schedule.filter(|_| !unsets("schedule")));
        choices.timeout = args.timeout.or(choices.timeout.filter(|_| !unsets("timeout")));
        checked.push((*chore, was_due, choices.checked(&record.listing, chore)?));
    }

    let (mut set, mut cron_lines) = (Vec::new(), Vec::new());
    for (chore, was_due, choices) in checked {
        let name = record.listing.address(chore);
        let moved = choices.schedule_of(chore).filter(|due| choices.on && Some(*due) != was_due);
        let cron = timers::cron_line_of(&store, record.name(), &chore.name, moved)?;
        let changed = store.choose(&record, chore, choices)?;
        if changed {
            terminal::done("Set", &name)
        } else {
            terminal::say(format_args!("{name} is unchanged"))
        }
        set.push(json!({ "name": name, "changed": changed, "cron": cron }));
        cron_lines.extend(cron);
    }
    hooks::skill_changed(&store, record.name())?;
    if !cron_lines.is_empty() {
        terminal::hint("no systemd timer is written here; replace the cron line with `crontab -e`");
    }
    context.answer(&json!({ "chores": set }), |page| cron_lines.iter().for_each(|line| _ = page.line(line)))
}
