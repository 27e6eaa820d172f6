//! Package managers, each with a signed repository of the world's skills, and a root folder of its own.
//!
//! A turn starts with the keys trusted and no list of packages, as ours does.

use aromba_tests::{World, run, write};

use crate::measure::{Contender, shell};

/// Makes the key that apt and pacman trust, signs with it, and stops the agent that gpg started.
fn with_gpg(world: &World, script: &str) {
    shell(
        world,
        &format!(
            "export GNUPGHOME=$PWD/gnupg; trap 'gpgconf --kill all' EXIT
             [ -d gnupg ] || {{ mkdir -m 700 gnupg; gpg -q --batch --passphrase '' --quick-gen-key bench ed25519; }}
             {script}"
        ),
    );
}

pub fn apt<'a>(world: &'a World, url: &str, skill: &str) -> Contender<'a> {
    with_gpg(
        world,
        r"mkdir -p debs deb/DEBIAN
          for name in $(ls skills); do
              rm -rf deb/opt; mkdir deb/opt; cp -r skills/$name deb/opt
              printf 'Package: %s\nVersion: 1.0.0\nArchitecture: all\nMaintainer: none\nDescription: A skill\n' $name \
                  > deb/DEBIAN/control
              dpkg-deb -Zgzip -b deb debs
          done
          cd debs; apt-ftparchive packages . > Packages; gzip -k Packages
          apt-ftparchive release . | gpg --clearsign > ../InRelease; mv ../InRelease .; gpg --export > ../apt.gpg",
    );
    let root = world.path("apt").display().to_string();
    write(world.path("apt.list"), format!("deb [signed-by={root}.gpg] {url}/debs ./\n"));
    write(
        world.path("apt.conf"),
        format!(
            r#"Dir "{root}"; Dir::Etc::SourceList "{root}.list"; Dir::State::status "{root}/var/lib/dpkg/status";
               DPkg::Options {{ "--root={root}"; "--log=/dev/null"; }};"#
        ),
    );
    let script = format!("export APT_CONFIG=$PWD/apt.conf; apt-get -qq update; apt-get -qq install {skill}");
    Contender::script(world, &script).after(|| {
        let folders = "etc/apt/preferences.d var/cache/apt/archives/partial var/lib/apt/lists/partial var/log/apt";
        shell(
            world,
            &format!("rm -rf apt; mkdir -p apt/var/lib/dpkg; cd apt; mkdir -p {folders}; : > var/lib/dpkg/status"),
        );
    })
}

pub fn pacman<'a>(world: &'a World, url: &str, skill: &str) -> Contender<'a> {
    with_gpg(
        world,
        r"mkdir -p pkgs pkg entries
          for name in $(ls skills); do
              file=$name-1.0.0-1-any.pkg.tar.gz
              rm -rf pkg/opt; mkdir pkg/opt entries/$name-1.0.0-1; cp -r skills/$name pkg/opt
              printf 'pkgname = %s\npkgver = 1.0.0-1\narch = any\n' $name > pkg/.PKGINFO
              tar -czf pkgs/$file -C pkg .PKGINFO opt; gpg --detach-sign pkgs/$file
              printf '%%%s%%\n%s\n\n' FILENAME $file NAME $name VERSION 1.0.0-1 DESC 'A skill' ARCH any \
                  CSIZE $(stat -c %s pkgs/$file) SHA256SUM $(sha256sum < pkgs/$file | cut -c -64) \
                  PGPSIG $(base64 -w 0 pkgs/$file.sig) > entries/$name-1.0.0-1/desc
          done
          tar -czf pkgs/skills.db -C entries $(ls entries); gpg --detach-sign pkgs/skills.db",
    );
    let (root, keys) = (world.path("pacman"), world.path("gnupg"));
    let (root, keys) = (root.display(), keys.display());
    write(
        world.path("pacman.conf"),
        format!(
            "[options]\nRootDir = {root}\nCacheDir = {root}/cache\nGPGDir = {keys}\nHookDir = {root}/cache\n\
             SigLevel = Required\n[skills]\nServer = {url}/pkgs\n"
        ),
    );
    Contender::program(world, "pacman", &["--config", "pacman.conf", "--noconfirm", "-Sy", skill])
        .after(|| shell(world, "rm -rf pacman; mkdir -p pacman/cache pacman/var/lib/pacman pacman/var/log"))
}

const TUF_REPOSITORY: &str = "
import datetime, pathlib
from securesystemslib.signer import CryptoSigner
from tuf.api.metadata import Metadata, Root, Snapshot, TargetFile, Targets, Timestamp
signer, expires = CryptoSigner.generate_ed25519(), datetime.datetime.now(datetime.UTC) + datetime.timedelta(days=1)
roles = {kind.type: kind(expires=expires) for kind in (Root, Targets, Snapshot, Timestamp)}
roles['root'].consistent_snapshot = False
for package in pathlib.Path('catalog/pkg').glob('*.tar.gz'):
    roles['targets'].targets[package.name] = TargetFile.from_file(package.name, str(package))
for name in roles:
    roles['root'].add_key(signer.public_key, name)
pathlib.Path('metadata').mkdir()
for name, role in roles.items():
    metadata = Metadata(role)
    metadata.sign(signer)
    metadata.to_file(f'metadata/{name}.json')
";

const TUF_CLIENT: &str = "
import sys, tarfile
from tuf.ngclient import Updater
url, package = sys.argv[1:]
updater = Updater('tuf', f'{url}/metadata/', 'tuf', f'{url}/catalog/pkg/', bootstrap=open('metadata/root.json', 'rb').read())
tarfile.open(updater.download_target(updater.get_targetinfo(package))).extractall('tuf')
";

/// `ci/bench` puts a Python that has the library first on the search path.
pub fn python_tuf<'a>(world: &'a World, url: &str, package: &str) -> Contender<'a> {
    run(world.command("python3").args(["-c", TUF_REPOSITORY])).ok();
    Contender::program(world, "python3", &["-c", TUF_CLIENT, url, package])
        .after(|| shell(world, "rm -rf tuf; mkdir tuf"))
}
