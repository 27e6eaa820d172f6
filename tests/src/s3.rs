//! A real S3 server on loopback: rclone's.

use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{fs, thread};

use crate::tools;

/// Each folder in the one that it serves is a bucket. It runs until it is dropped. It caches what it has listed, so
/// change that folder only before it starts: told not to cache, it spins and can deadlock.
pub struct S3Server {
    process: Child,
    /// `http://127.0.0.1:PORT`.
    pub url: String,
}

impl S3Server {
    pub const ACCESS_KEY: &str = "test-access";
    pub const SECRET_KEY: &str = "test-secret-of-the-store";

    /// For `require!(S3Server::program())`. Debian's rclone is too old to serve.
    pub fn program() -> PathBuf {
        tools().join("bin/rclone")
    }

    pub fn serve(folder: &Path) -> Self {
        fs::create_dir_all(folder).unwrap();
        let mut process = Command::new(Self::program())
            .args(["serve", "s3", "--addr", "127.0.0.1:0", "--config", "/dev/null"])
            .args(["--auth-key", &format!("{},{}", Self::ACCESS_KEY, Self::SECRET_KEY)])
            .arg(folder)
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut log = BufReader::new(process.stderr.take().unwrap());
        let url = log.by_ref().lines().map_while(Result::ok).find_map(|line| {
            let (port, _) = line.split_once("http://127.0.0.1:")?.1.split_once('/')?;
            Some(format!("http://127.0.0.1:{port}"))
        });
        thread::spawn(move || io::copy(&mut log, &mut io::sink()));
        Self { process, url: url.expect("rclone did not start to serve") }
    }

    /// The section of an `rclone.conf` that makes this server the remote `name`.
    pub fn rclone_config(&self, name: &str) -> String {
        let (url, access, secret) = (&self.url, Self::ACCESS_KEY, Self::SECRET_KEY);
        format!(
            "[{name}]\ntype = s3\nprovider = Other\nendpoint = {url}\naccess_key_id = {access}\nsecret_access_key = {secret}\n"
        )
    }
}

impl Drop for S3Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
