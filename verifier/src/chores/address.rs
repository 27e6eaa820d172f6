//! `SKILL/CHORE`, as an owner types it.

use std::fmt;
use std::str::FromStr;

use aromba_catalog::chore::Chore;
use aromba_catalog::tool::Tool;
use aromba_catalog::{Error, Listing, Result, name, text};

/// A skill, or one of its chores or tools.
#[derive(Clone, Debug)]
pub struct Address {
    pub skill: String,
    pub member: Option<String>,
}

impl Address {
    /// The named chore, or all of a bare skill's.
    pub fn chores<'a>(&self, listing: &'a Listing) -> Result<Vec<&'a Chore>> {
        match self.member {
            None if !listing.chores.is_empty() => Ok(listing.chores.iter().collect()),
            _ => self.chore(listing).map(|chore| vec![chore]),
        }
    }

    pub fn chore<'a>(&self, listing: &'a Listing) -> Result<&'a Chore> {
        let names = listing.chores.iter().map(|chore| chore.name.as_str());
        let found = self.member.as_ref().and_then(|name| listing.chore(name));
        found.ok_or_else(|| self.unknown("unknown-chore", "chore", names.collect()))
    }

    pub fn tool<'a>(&self, listing: &'a Listing) -> Result<&'a Tool> {
        let names = listing.tools.iter().map(|tool| tool.name.as_str());
        let found = self.member.as_ref().and_then(|name| listing.tool(name));
        found.ok_or_else(|| self.unknown("unknown-tool", "tool", names.collect()))
    }

    fn unknown(&self, code: &'static str, noun: &str, known: Vec<&str>) -> Error {
        let skill = &self.skill;
        let all = || format!("it has {}", text::list(known.iter().map(|name| format!("{skill}/{name}"))));
        match &self.member {
            _ if known.is_empty() => {
                Error::new(code, format!("{skill} has no {noun}s"), format!("see `aromba-verify show {skill}`"))
            }
            None => Error::new(code, format!("name one {noun} of {skill}"), all()).usage(),
            Some(member) => {
                let near = text::nearest(member, known.iter().copied());
                let hint = near.map_or_else(all, |near| format!("did you mean `{skill}/{near}`?"));
                Error::new(code, format!("{skill} has no {noun} `{member}`"), hint)
            }
        }
    }
}

impl FromStr for Address {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (skill, member) = text.split_once('/').map_or((text, None), |(skill, member)| (skill, Some(member)));
        if name::is_name(skill) && member.is_none_or(name::is_tool_name) {
            Ok(Self { skill: skill.into(), member: member.map(Into::into) })
        } else {
            Err("write a skill's name, a `/` and one more name, such as nginx/config-check".into())
        }
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.skill)?;
        self.member.iter().try_for_each(|member| write!(f, "/{member}"))
    }
}
