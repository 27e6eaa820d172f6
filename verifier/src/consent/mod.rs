//! The owner's consent. It holds for one digest, and is the only way to an [`Approved`].

pub mod offer;
pub mod pin;
pub mod secrets;

use std::path::PathBuf;

use aromba_catalog::changes::{self, Change};
use aromba_catalog::trust::VerifiedPackage;
use aromba_catalog::{Digest, Error, Listing, Result};
use aromba_io::terminal;

use crate::store::{Record, Store};

// Consent that is given ahead, on the command line. A doc comment would replace each command's summary in its help.
#[derive(Clone, Default, clap::Args)]
pub struct Given {
    /// Answer yes where y/N would be asked
    #[arg(short, long)]
    pub yes: bool,
    /// Consent to the package with this digest, as `show` printed it, and refuse any other
    #[arg(long, value_name = "SHA256")]
    pub accept: Vec<Digest>,
    /// Read the PIN from this file; it counts together with --accept
    #[arg(long, value_name = "FILE")]
    pub pin_file: Option<PathBuf>,
}

/// A verified package, and what it would replace.
pub struct Proposal {
    pub package: VerifiedPackage,
    pub replaces: Option<Record>,
}

/// A package that the owner agreed to. Nothing else can be installed.
pub struct Approved(Proposal);

impl Approved {
    pub fn package(&self) -> &VerifiedPackage {
        &self.0.package
    }

    pub fn replaces(&self) -> Option<&Record> {
        self.0.replaces.as_ref()
    }
}

/// What a proposal takes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Bar {
    /// The very package that was approved before.
    Nothing,
    Yes,
    /// A yes from someone who saw the difference: `--yes` is not enough.
    SeenYes,
    Pin,
}

impl Proposal {
    pub fn listing(&self) -> &Listing {
        self.package.skill().listing()
    }

    pub fn changes(&self) -> Vec<Change> {
        self.replaces.iter().flat_map(|before| changes::between(&before.listing, self.listing())).collect()
    }

    pub fn is_repair(&self) -> bool {
        self.replaces
            .as_ref()
            .is_some_and(|before| before.sha256 == self.package.sha256() && before.listing == *self.listing())
    }

    /// An update with the same permissions shows only what changed; all else shows the whole offer.
    pub fn show_offer(&self, json: bool) {
        if self.is_repair() || (json && !terminal::is_attended()) {
            return;
        }
        let (listing, changes) = (self.listing(), self.changes());
        let mut page = match &self.replaces {
            Some(_) if !changes.iter().any(|change| change.needs_consent) => {
                offer::title(listing, listing.manifest.weight)
            }
            _ => offer::skill(listing, self.package.sha256()),
        };
        self.replaces.iter().for_each(|before| offer::difference(page.end(), &before.listing, &changes));
        page.end().say();
    }

    fn bar(&self) -> Bar {
        let differs = self.changes().iter().any(|change| change.needs_consent);
        match &self.replaces {
            _ if self.is_repair() => Bar::Nothing,
            Some(_) if !differs => Bar::Yes,
            _ if self.listing().needs_pin() => Bar::Pin,
            Some(_) => Bar::SeenYes,
            None => Bar::Yes,
        }
    }

    /// "install nginx 1.0.0", "update nginx 1.0.0 to 1.1.0".
    fn action(&self) -> String {
        match &self.replaces {
            Some(before) => format!("update {} to {}", before.listing, self.listing().manifest.version),
            None => format!("install {}", self.listing()),
        }
    }

    /// For `init`, where the PIN was chosen or typed with the offer on the screen.
    pub fn approve_with(self, _ticket: pin::Ticket) -> Approved {
        Approved(self)
    }
}

impl Given {
    /// The consent table, for one skill whose offer has been shown.
    pub fn approve(&self, store: &Store, proposal: Proposal) -> Result<Approved> {
        let (digest, action) = (proposal.package.sha256(), proposal.action());
        let accepted = self.accepts(&[digest], proposal.listing())?;
        let by_digest = format!("--accept {digest}");
        match proposal.bar() {
            Bar::Nothing => {}
            Bar::Yes => require_yes(accepted || self.yes, &action, "--yes")?,
            Bar::SeenYes => require_yes(accepted, &action, &format!("{by_digest}, as its permissions differ"))?,
            Bar::Pin => {
                let both = format!("{by_digest} --pin-file FILE");
                if !(terminal::is_attended() || (accepted && self.pin_file.is_some())) {
                    let message = format!("it takes the PIN to {action}");
                    return Err(Error::new("needs-pin", message, format!("run it at a terminal, or with {both}"))
                        .needs_consent());
                }
                // A PIN that is typed is the yes. One from a file says nothing about this package.
                require_yes(accepted || self.pin_file.is_none(), &action, &both)?;
                pin::check(store, self.pin_file.as_deref(), &action)?;
            }
        }
        Ok(Approved(proposal))
    }

    /// One yes for the members of a bundle that need no PIN. `digest` is the bundle's own, from `show`.
    pub fn approve_bundle(&self, bundle: &Listing, digest: Digest, members: Vec<Proposal>) -> Result<Vec<Approved>> {
        assert!(members.iter().all(|member| member.bar() == Bar::Yes), "members that need the PIN are left out");
        let mut accepted = true;
        for member in &members {
            accepted &= self.accepts(&[digest, member.package.sha256()], member.listing())?;
        }
        let action = format!("install {} of {}", aromba_catalog::text::count(members.len(), "member"), bundle.name());
        require_yes(accepted || self.yes, &action, "--yes")?;
        Ok(members.into_iter().map(Approved).collect())
    }

    /// Whether `--accept` names one of these digests. If it was given and names none, that is a refusal.
    pub fn accepts(&self, digests: &[Digest], listing: &Listing) -> Result<bool> {
        if self.accept.is_empty() || digests.iter().any(|digest| self.accept.contains(digest)) {
            return Ok(!self.accept.is_empty());
        }
        let message = format!("{listing} has the digest {}, which --accept does not name", digests[0]);
        Err(Error::new("digest-not-accepted", message, format!("read `aromba-verify show {}` again", listing.name())))
    }
}

/// Asks y/N unless the yes was `given`. `flags` say how to give it with no terminal.
pub fn require_yes(given: bool, action: &str, flags: &str) -> Result<()> {
    if given {
        Ok(())
    } else if !terminal::is_attended() {
        let hint = format!("run it at a terminal, or with {flags}");
        Err(Error::new("needs-consent", format!("it takes your yes to {action}"), hint).needs_consent())
    } else if terminal::confirm(format_args!("{}{}?", action[..1].to_uppercase(), &action[1..])) {
        Ok(())
    } else {
        Err(declined())
    }
}

pub const DECLINED: &str = "declined";

fn declined() -> Error {
    Error::new(DECLINED, "you said no, so nothing changed", "run it again if you change your mind").needs_consent()
}
