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
    // The first four need programs that the machine lacks. The others are slow there, and test nothing of the kernel.
    let left_out = [
        "curl",
        "git",
        "capability",
        "held_up",
        "a_secret",
        "an_answer_without_end",
        "explain",
        "not_red",
        "options_patterns",
    ];
    aromba_tests::machine::run_this_suite(&["aromba-publish", "aromba-verify"], &left_out);
}
