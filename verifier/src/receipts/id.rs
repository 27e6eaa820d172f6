//! A receipt's name: its time in UTC, and six random digits.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::Offset;
use rustix::rand::{GetRandomFlags, getrandom};
use serde::{Deserialize, Serialize};

const TIME: &str = "%Y%m%dT%H%M%S";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct Id(String);

impl Id {
    pub fn new(at: Timestamp) -> Self {
        let mut random = [0; 4];
        getrandom(&mut random[..3], GetRandomFlags::empty()).expect("Linux always has random numbers");
        Self(format!("{}-{:06x}", at.strftime(TIME), u32::from_le_bytes(random)))
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    fn time(&self) -> Option<Timestamp> {
        Offset::UTC.to_timestamp(DateTime::strptime(TIME, self.0.split_once('-')?.0).ok()?).ok()
    }

    /// Whether its second is an earlier one.
    pub fn is_from_before(&self, other: &Self) -> bool {
        self.time() < other.time()
    }

    pub fn is_older_than(&self, age: Duration) -> bool {
        self.time().is_some_and(|time| super::age(time) > age)
    }
}

impl FromStr for Id {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let id = Self(text.into());
        if id.time().is_some() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            Ok(id)
        } else {
            Err("a receipt's id looks like 20270102T031500-4f2a9c; `aromba-verify receipts` lists them".into())
        }
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
