use aromba_catalog::redact::redact;
use proptest::prelude::*;
use proptest::sample::select;

const NO_SECRETS: &[&str] = &[];

/// Text in which `{}` is a credential, by its place or by what stands before it.
const PLACES: &[&str] = &[
    "password={}",
    "DB_PASSWORD: \"{}\"",
    "{\"api_key\": \"{}\"}",
    "Authorization: Bearer {}",
    "ghp_{}",
    "POST https://api.telegram.org/bot123456789:AA{}/getUpdates",
    "postgres://app:{}@db.test/app",
    "https://ghp_{}:x-oauth-basic@git.test/app.git",
    "https://api.test/v1?token={}&page=2",
    "-----BEGIN OPENSSH PRIVATE KEY-----\n{}\n-----END OPENSSH PRIVATE KEY-----",
    "PRIVATE_KEY=-----BEGIN RSA PRIVATE KEY-----\n{}\n-----END RSA PRIVATE KEY-----",
    "secret: \"-----BEGIN PRIVATE KEY-----\n{}",
];

proptest! {
    #![proptest_config(crate::cases(500))]

    #[test]
    fn a_credential_is_gone_whatever_stands_around_it(
        place in select(PLACES), credential in "[A-Za-z0-9]{24,40}", before in r"(\PC{0,30}\n)?", after in r"( \PC{0,30})?",
    ) {
        let clean = redact(&format!("{before}{}{after}", place.replace("{}", &credential)), NO_SECRETS);
        prop_assert!(!clean.contains(&credential[..12]) && !clean.contains(&credential[12..]), "{}", clean);
    }

    #[test]
    fn a_skills_own_secret_is_gone_wherever_it_stands(secret in "[0-9é$*]{8,20}", around in r"\PC{0,20}") {
        let clean = redact(&format!("{around}{secret}{around}{secret}{secret}"), &[format!("{secret}\n")]);
        prop_assert!(!clean.contains(&secret), "{}", clean);
    }

    #[test]
    fn ordinary_output_is_left_alone(text in r"([a-z]{1,4}[ \n/:=]{1,2}|[0-9]{1,6}% |磁盘 ){0,30}") {
        prop_assert_eq!(redact(&text, NO_SECRETS), text);
    }
}

#[test]
fn a_key_ends_where_the_text_stops_looking_like_one() {
    let clean = |text: &str| aromba_catalog::redact::redact(text, &[] as &[&str]);
    let later = "sshd[2]: Failed login for root\nsshd[3]: Accepted login for root\nsshd[4]: Invalid user -----END\n";
    let forged = format!("sshd[1]: Invalid user -----BEGIN PRIVATE KEY from 192.0.2.1\n{later}");
    assert_eq!(clean(&forged), format!("sshd[1]: Invalid user [redacted]\n{later}"));

    let lines = [
        "-----BEGIN RSA PRIVATE KEY-----",
        "Proc-Type: 4,ENCRYPTED",
        "",
        &"Ab0+".repeat(16),
        "Ab0=",
        "-----END RSA PRIVATE KEY-----",
    ];
    let logged: String = lines.iter().map(|line| format!("app[7]: {line}\n")).collect();
    assert_eq!(clean(&format!("{logged}app[7]: ready\n")), "app[7]: [redacted]\napp[7]: ready\n");
    let composed = logged.replace("app[7]:", "web-1  |");
    assert_eq!(clean(&composed), "web-1  | [redacted]\n");
}
