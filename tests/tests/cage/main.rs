//! The confinement suite: each promise of `docs/cage.md`, seen from inside a real chore, under each identity.

mod calls;
mod fences;
mod host;
mod limits;
mod links;
mod reach;
mod stage;

#[test]
fn all_of_this_holds_on_debian_12s_own_kernel() {
    aromba_tests::machine::run_this_suite(&["aromba-publish", "aromba-verify"]);
}
