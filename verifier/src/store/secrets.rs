//! A skill's secrets: one file each, for that skill alone.

use std::collections::BTreeMap;

use aromba_catalog::manifest::Secret;
use aromba_catalog::{Error, Listing, Result, limits};
use aromba_io::{durable, files};

use super::{Locked, Store};

impl Store {
    pub fn has_secret(&self, skill: &str, secret: &Secret) -> bool {
        self.secrets(skill).join(&secret.name).exists()
    }

    /// The name and value of each declared secret that is set. Refuses if a required one is not.
    pub fn secret_values(&self, listing: &Listing) -> Result<BTreeMap<String, Vec<u8>>> {
        let skill = listing.name();
        let mut values = BTreeMap::new();
        for secret @ Secret { name, about, optional } in &listing.manifest.secrets {
            if self.has_secret(skill, secret) {
                let bytes = files::read(&self.secrets(skill).join(name), limits::SECRET)?;
                values.insert(name.clone(), String::from_utf8_lossy(&bytes).into_owned().into());
            } else if !optional {
                let hint = format!("run `aromba-verify secret set {skill} {name}`");
                return Err(Error::new("secret-missing", format!("{skill} needs the secret `{name}`: {about}"), hint));
            }
        }
        Ok(values)
    }
}

impl Locked<'_> {
    pub fn set_secret(&self, skill: &str, secret: &Secret, value: &str) -> Result<()> {
        let folder = self.secrets(skill);
        durable::make_folder(&folder, 0o700)?;
        durable::sweep(&folder)?;
        durable::replace(&folder.join(&secret.name), 0o600, value.as_bytes())
    }
}
