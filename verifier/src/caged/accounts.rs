//! Users and their homes, from the password file.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use aromba_catalog::Result;
use aromba_catalog::places::HOMES;
use aromba_io::PathContext;

use super::declared;

const PASSWORD_FILE: &str = "/etc/passwd";

pub struct Account {
    pub uid: u32,
    pub gid: u32,
    pub home: PathBuf,
    /// A service's home, such as `/var/www`, holds no file that a login would run.
    pub can_log_in: bool,
}

pub fn accounts() -> Result<Vec<Account>> {
    let file = fs::read(PASSWORD_FILE).at("read", PASSWORD_FILE)?;
    Ok(file.split(|&byte| byte == b'\n').filter_map(parse).collect())
}

fn parse(line: &[u8]) -> Option<Account> {
    let [_, _, uid, gid, _, home, shell] = line.split(|&byte| byte == b':').collect::<Vec<_>>()[..] else {
        return None;
    };
    let number = |field| str::from_utf8(field).ok()?.parse().ok();
    let can_log_in = !["/nologin", "/false", "/sync"].iter().any(|ending| shell.ends_with(ending.as_bytes()));
    Some(Account { uid: number(uid)?, gid: number(gid)?, home: OsStr::from_bytes(home).into(), can_log_in })
}

/// Every home where it really lies, with whether someone logs in there.
pub fn homes() -> Result<BTreeMap<PathBuf, bool>> {
    // Users of a directory service are not in the file.
    let usual = declared::expand_all(HOMES).into_iter().map(|home| (home, true));
    let mut homes = BTreeMap::new();
    for (home, can_log_in) in usual.chain(accounts()?.into_iter().map(|account| (account.home, account.can_log_in))) {
        if let Ok(real) = fs::canonicalize(home)
            && real.parent().is_some()
        {
            *homes.entry(real).or_default() |= can_log_in;
        }
    }
    Ok(homes)
}
