//! Side by side with the best peer for each job.

use std::fs;

use aromba_catalog::Digest;
use aromba_tests::{Draft, World, binary, write};
use rustix::thread::{CpuSet, sched_getaffinity, sched_getcpu, sched_setaffinity};

use crate::catalogs::{self, name};
use crate::managers;
use crate::measure::{Contender, heading, medians, medians_of_streaks, ms, ratio, ratio_heading, shell};
use crate::nginx::Nginx;

pub const BUILD: &[&str] =
    &["build", "skills", "--keys", "keys", "--sign-with", "secrets/release.key", "--out", "catalog"];

/// The same shell as a chore's, with nothing to do.
const SANDBOX: &str = "--unshare-all --ro-bind /usr /usr --ro-bind /etc /etc --symlink usr/bin /bin --symlink usr/lib /lib \
                       --symlink usr/lib64 /lib64 --proc /proc --dev /dev --tmpfs /tmp /bin/sh /dev/null";

fn bubblewrap<'a>(world: &World, more: &str) -> Contender<'a> {
    Contender::program(world, "bwrap", &Vec::from_iter(more.split_whitespace().chain(SANDBOX.split_whitespace())))
}

pub fn run() {
    let reading = Draft::new("reading").permissions("paths_read = ['/var/log']").chore("nothing", "green", "", "");
    let world = World::installed(&[catalogs::empty(), reading]);
    race_bubblewrap(&world, 40);

    let mut ours = Contender::verify(&world, &["run", "reading/nothing", "--once"]);
    let [time, peer] = medians_of_streaks(20, 50, [&mut ours, &mut bubblewrap(&world, "--ro-bind /var/log /var/log")]);
    println!("\nA chore that declares `/var/log`: {}, {:.2} of bubblewrap with that mount.", ms(time), time / peer);

    let all = sched_getaffinity(None).unwrap();
    let mut one = CpuSet::new();
    one.set(sched_getcpu());
    sched_setaffinity(None, &one).unwrap();
    let mut ours = Contender::verify(&world, &["run", "empty/nothing"]);
    let [time, peer] = medians_of_streaks(20, 50, [&mut ours, &mut bubblewrap(&world, "")]);
    println!("\nWith both held to one core: {}, {:.2} of bubblewrap.", ms(time), time / peer);
    sched_setaffinity(None, &all).unwrap();
}

/// `ci/bench` gives the benchmark a mount namespace of its own, so these mounts are never the machine's.
pub fn mounts() {
    let world = World::installed(&[catalogs::empty()]);
    shell(
        &world,
        "mkdir many; mount -t tmpfs many many; for at in $(seq 500); do mkdir many/$at; mount -t tmpfs one many/$at; done",
    );
    race_bubblewrap(&world, 4);
    shell(&world, "umount -l many");
}

fn race_bubblewrap(world: &World, turns: usize) {
    world.verify(&["chore", "on", "empty"]).ok();
    let mut peer = bubblewrap(world, "");
    let mut chore = Contender::verify(world, &["run", "empty/nothing"]);
    let mut tool = Contender::verify(world, &["tool", "empty/nothing"]);
    let mut bare = Contender::program(world, "unshare", &["-mpinuf", "/bin/sh", "/dev/null"]);
    let [chore, tool, peer, bare] = medians_of_streaks(turns, 50, [&mut chore, &mut tool, &mut peer, &mut bare]);
    ratio_heading();
    ratio("`run` of an empty green chore", chore, "bubblewrap", peer, 0.6);
    ratio("`tool`, likewise", tool, "bubblewrap", peer, 0.6);
    println!(
        "\n`unshare` and the shell, with the namespaces and no other wall: {}, {:.2} of bubblewrap.",
        ms(bare),
        bare / peer
    );
}

pub fn install() {
    let world = catalogs::sources(1);
    let nginx = Nginx::serve(&world);
    let (catalog, skill) = (format!("{}/catalog", nginx.url), name(500));
    // The server has pinned the catalog, and has yet to see the index of a thousand.
    world.build(&[]).ok();
    world.init(&catalog).ok();
    shell(&world, "mv prefix pinned");
    world.release(&Vec::from_iter((1..1000).map(catalogs::skill)));

    // The script is told the package's name, so that it starts curl only once and never searches the index.
    let package =
        fs::read_dir(world.path("catalog/pkg")).unwrap().flatten().map(|file| file.file_name().into_string().unwrap());
    let package = package.filter(|file| file.starts_with(&skill)).min().unwrap();
    let sha256 = Digest::of(&fs::read(world.path("catalog/pkg").join(&package)).unwrap());
    let script = format!(
        "cd peer
         curl -fsS --remote-name-all {catalog}/index.json {catalog}/index.json.minisig \\
             {catalog}/pkg/{package} {catalog}/pkg/{package}.minisig
         minisign -qVm index.json -p ../keys/release.pub
         minisign -qVm {package} -p ../keys/release.pub
         echo '{sha256}  {package}' | sha256sum -c --quiet
         tar -xzf {package}"
    );
    let mut peer = Contender::script(&world, &script).after(|| shell(&world, "rm -rf peer; mkdir peer"));
    let ours = Contender::verify(&world, &["install", &skill, "--yes"]);
    let mut ours = ours.after(|| shell(&world, "rm -rf prefix; cp -a pinned prefix"));
    // A script that does not know the name must read the index first, and start curl again.
    let searching = format!(
        "cd peer
         curl -fsS -O {catalog}/index.json -O {catalog}/index.json.minisig
         minisign -qVm index.json -p ../keys/release.pub
         file=$(grep -om1 'pkg/{skill}-[^\"]*' index.json); digest=${{file##*-}}
         curl -fsS -o skill.tar.gz {catalog}/$file -o skill.tar.gz.minisig {catalog}/$file.minisig
         minisign -qVm skill.tar.gz -p ../keys/release.pub
         echo \"${{digest%%.*}}  skill.tar.gz\" | sha256sum -c --quiet
         tar -xzf skill.tar.gz"
    );
    let mut searching = Contender::script(&world, &searching).after(|| shell(&world, "rm -rf peer; mkdir peer"));
    let [time, peer, searching] = medians(200, [&mut ours, &mut peer, &mut searching]);
    ratio_heading();
    let work = "Cold refresh and durable install of one skill of 1,000";
    ratio(work, time, "curl, minisign, sha256sum and tar, with no fsync", searching, 0.5);
    ratio("Likewise", time, "the same, told the package's address beforehand", peer, 0.5);

    let mut pacman = managers::pacman(&world, &nginx.url, &skill);
    let mut apt = managers::apt(&world, &nginx.url, &skill);
    let mut tuf = managers::python_tuf(&world, &nginx.url, &package);
    let [time, others @ ..] = medians(15, [&mut ours, &mut pacman, &mut apt, &mut tuf]);
    for (name, theirs) in ["pacman", "apt", "python-tuf"].into_iter().zip(others) {
        ratio("Likewise", time, name, theirs, 0.5);
    }
    for root in ["pacman/opt", "apt/opt", "prefix/opt/aromba/skills"] {
        assert!(world.path(root).join(&skill).join("skill.toml").exists(), "nothing was installed in {root}");
    }
}

pub fn build() {
    let world = catalogs::sources(1000);
    write_hugo_site(&world, 1000);
    let pack = "ls skills | xargs -P 2 -n 500 sh -ec 'for name; do
                    tar -czf packed/$name.tar.gz -C skills/$name .
                    minisign -Sm packed/$name.tar.gz -s secrets/release.key
                done' sh";
    let mut packing = Contender::script(&world, pack).after(|| shell(&world, "rm -rf packed; mkdir packed"));
    let hugo = Contender::program(&world, "hugo", &["--quiet", "-s", "hugo"]);
    let mut hugo = hugo.after(|| shell(&world, "rm -rf hugo/public"));
    let first = Contender::program(&world, "aromba-publish", &[BUILD, &["--first-release"]].concat());
    let mut first = first.after(|| shell(&world, "rm -rf catalog"));
    let mut again =
        Contender::program(&world, "aromba-publish", BUILD).after(|| world.add(&catalogs::skill(500).version("1.0.1")));
    let mut restore = Contender::script(&world, "").after(|| world.add(&catalogs::skill(500)));

    let [packing, hugo, first, again, _] = medians(15, [&mut packing, &mut hugo, &mut first, &mut again, &mut restore]);
    ratio_heading();
    ratio(
        "`build` of 1,000 skills, with the site",
        first,
        "tar and minisign on two cores, plus Hugo",
        packing + hugo,
        0.2,
    );
    ratio("`build` with one skill changed", again, "our full build", first, 0.25);
}

/// A list, and a page for each skill that shows its sources without highlighting.
fn write_hugo_site(world: &World, count: usize) {
    write(
        world.path("hugo/config.toml"),
        "disableKinds = ['taxonomy', 'term']\n[markup.highlight]\ncodeFences = false\n",
    );
    write(
        world.path("hugo/layouts/index.html"),
        "{{ range .Site.RegularPages }}<a href={{ .RelPermalink }}>{{ .Title }}</a>{{ end }}",
    );
    write(world.path("hugo/layouts/_default/single.html"), "<h1>{{ .Title }}</h1>{{ .Content }}");
    for draft in (0..count).map(catalogs::skill) {
        let section =
            |(path, bytes): (String, Vec<u8>)| format!("## {path}\n```\n{}```\n", String::from_utf8_lossy(&bytes));
        let sources: String = draft.files().into_iter().map(section).collect();
        write(
            world.path(format!("hugo/content/{}.md", draft.name)),
            format!("---\ntitle: {}\n---\n{sources}", draft.name),
        );
    }
}

pub fn capability() {
    let world = World::with_keys();
    let nginx = Nginx::serve(&world);
    shell(&world, "head -c 141000000 /dev/urandom > model; cp /bin/true program");
    let [program, model] = ["program", "model"].map(|file| Digest::of(&fs::read(world.path(file)).unwrap()));
    let url = &nginx.url;
    let files = format!(
        "binary = '{url}/program'\nbinary_amd64 = '{program}'\nbinary_arm64 = '{program}'\n\
         model = '{url}/model'\nmodel_sha256 = '{model}'"
    );
    let draft = Draft::new("big").key("kind", "'capability'").permissions("network = true").table("capability", &files);
    world.release(&[draft.table("weight", "disk_mb = 142")]);
    world.init(&format!("{url}/catalog")).ok();
    world.set_pin();
    let offer = world.verify(&["show", "big", "--json"]).ok().json();
    shell(&world, "mv prefix pinned");

    let ours = Contender::verify(
        &world,
        &["install", "big", "--accept", offer["sha256"].as_str().unwrap(), "--pin-file", "pin"],
    );
    let mut ours = ours.after(|| shell(&world, "rm -rf prefix; cp -a pinned prefix"));
    let script = format!("curl -fsS -o copy {url}/model; openssl dgst -sha256 copy | grep -q {model}; sync copy");
    let mut peer = Contender::script(&world, &script).after(|| shell(&world, "rm -f copy"));
    let [time, peer] = medians(21, [&mut ours, &mut peer]);
    ratio_heading();
    let work = format!("Install a capability of 141 MB, PIN included, in {:.1} MB of memory", ours.peak_mb(&world));
    ratio(&work, time, "curl, openssl dgst and sync", peer, 0.6);
}

pub fn weight() {
    let world = World::installed(&[catalogs::empty()]);
    heading(&["Weight", "Measured", "Target"]);
    let size = fs::metadata(binary("aromba-verify")).unwrap().len() as f64 / 1e6;
    println!("| `aromba-verify`, stripped and static | {size:.2} MB | under 4 MB |");
    let peak = Contender::verify(&world, &["run", "empty/nothing", "--once"]).peak_mb(&world);
    println!("| Memory of a run, its largest process | {peak:.1} MB | under 8 MB |");
    let is_ours = |process: &fs::DirEntry| {
        let program = fs::read_link(process.path().join("exe"));
        program.is_ok_and(|program| program.parent() == binary("aromba-verify").parent())
    };
    println!(
        "| Processes between runs | {} | none |",
        fs::read_dir("/proc").unwrap().flatten().filter(is_ours).count()
    );
}
