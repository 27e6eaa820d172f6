//! When a chore runs, and for how long it may.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use crate::limits::LONGEST_CHORE_TIME;

const UNITS: [(char, u64); 3] = [('h', 3600), ('m', 60), ('s', 1)];

fn number_and_unit(text: &str) -> Option<(u64, char)> {
    let unit = text.chars().next_back()?;
    let number = text.strip_suffix(unit)?.parse::<u32>().ok().filter(|number| *number > 0)?;
    Some((number.into(), unit))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Schedule {
    /// A number that divides the hour, so that a timer and a cron line can both say it.
    Minutes(u64),
    /// A number that divides the day.
    Hours(u64),
    Hourly,
    Daily,
    Nightly,
    Weekly,
}

impl Schedule {
    pub fn period(self) -> Duration {
        Duration::from_mins(match self {
            Self::Minutes(minutes) => minutes,
            Self::Hours(hours) => hours * 60,
            Self::Hourly => 60,
            Self::Daily | Self::Nightly => 24 * 60,
            Self::Weekly => 7 * 24 * 60,
        })
    }

    pub fn in_words(self) -> String {
        match self {
            Self::Minutes(1) => "every minute".into(),
            Self::Minutes(minutes) => format!("every {minutes} minutes"),
            Self::Hours(hours) => format!("every {hours} hours"),
            named => named.to_string(),
        }
    }
}

impl FromStr for Schedule {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match (text, number_and_unit(text)) {
            ("hourly" | "1h" | "60m", _) => Ok(Self::Hourly),
            ("daily" | "24h" | "1d", _) => Ok(Self::Daily),
            ("nightly", _) => Ok(Self::Nightly),
            ("weekly" | "7d", _) => Ok(Self::Weekly),
            (_, Some((minutes, 'm'))) if 60 % minutes == 0 => Ok(Self::Minutes(minutes)),
            (_, Some((hours, 'h'))) if 24 % hours == 0 => Ok(Self::Hours(hours)),
            _ => Err(format!(
                "`{text}` is not a schedule: write hourly, daily, nightly, weekly, minutes that divide the hour (5m) \
                 or hours that divide the day (6h)"
            )),
        }
    }
}

impl fmt::Display for Schedule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Minutes(minutes) => write!(f, "{minutes}m"),
            Self::Hours(hours) => write!(f, "{hours}h"),
            Self::Hourly => f.write_str("hourly"),
            Self::Daily => f.write_str("daily"),
            Self::Nightly => f.write_str("nightly"),
            Self::Weekly => f.write_str("weekly"),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Timeout(pub Duration);

impl FromStr for Timeout {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        number_and_unit(text)
            .and_then(|(number, unit)| UNITS.iter().find(|(name, _)| *name == unit).map(|(_, each)| number * each))
            .map(Duration::from_secs)
            .filter(|time| *time <= LONGEST_CHORE_TIME)
            .map(Self)
            .ok_or_else(|| format!("`{text}` is not a timeout: write such as 90s, 30m or 2h, at most 24h"))
    }
}

impl fmt::Display for Timeout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let seconds = self.0.as_secs();
        let (unit, each) = UNITS.into_iter().find(|(_, each)| seconds.is_multiple_of(*each)).unwrap_or(('s', 1));
        write!(f, "{}{unit}", seconds / each)
    }
}

crate::stored_as_text!(Schedule);
crate::stored_as_text!(Timeout);
