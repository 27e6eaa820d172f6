use std::fs;
use std::path::Path;

use aromba_tests::project;

fn stems(folder: &Path) -> impl Iterator<Item = String> {
    let paths = fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path());
    paths.map(|path| path.file_stem().unwrap().display().to_string())
}

#[test]
fn the_manual_names_every_official_skill_and_chore() {
    let (manual, skills) = (fs::read_to_string(project().join("docs/skills.md")).unwrap(), project().join("skills"));
    for skill in stems(&skills).filter(|name| skills.join(name).join("skill.toml").exists()) {
        let row = manual.lines().find(|line| line.starts_with(&format!("| `{skill}` |")));
        let row = row.unwrap_or_else(|| panic!("docs/skills.md has no row for {skill}"));
        for chore in stems(&skills.join(&skill).join("chores")) {
            assert!(row.contains(&format!("`{chore}`")), "docs/skills.md does not name {skill}/{chore}");
        }
    }
}
