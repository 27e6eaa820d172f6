//! However an index is laid out or arrives, it is read and judged as the reference would.

use aromba_catalog::trust::{Body, SignedIndex, TrustedRoot, VerifiedIndex};
use aromba_catalog::{Digest, Result};
use aromba_tests::forge::Key;
use proptest::prelude::*;
use serde_json::json;

const TIME: &str = "2027-01-01T00:00:00Z";

fn fingerprint() -> Digest {
    Digest::of(b"a first root")
}

fn index(entries: &[String], between: &str) -> Vec<u8> {
    let (catalog, skills) = (fingerprint(), entries.join(&format!("{between},{between}")));
    let head =
        format!(r#""format":1,"catalog":"{catalog}","root":1,"serial":1,"published":"{TIME}","expires":"{TIME}""#);
    format!(r#"{{{head},"skills":[{skills}{between}],"later":{{"name":"none"}}}}"#).into()
}

fn signature(index: &[u8]) -> String {
    Key::made_up(1).sign(index, &format!("aromba index {} 1", fingerprint()))
}

/// The first `held` bytes are there at once, and the rest comes in pieces.
fn verify(index: &[u8], signature: &str, held: usize, piece: usize) -> Result<VerifiedIndex> {
    let keys = [Key::made_up(2).public(), Key::made_up(1).public()];
    let document = json!({ "format": 1, "version": 1, "published": TIME, "expires": TIME, "threshold": 1,
                           "root_keys": [], "release_keys": keys });
    let root = json!({ "fingerprint": fingerprint(), "sha256": fingerprint(), "document": document });
    let root: TrustedRoot = serde_json::from_value(root).unwrap();
    let mut bytes = Body::from(index[..held].to_vec());
    index[held..].chunks(piece).for_each(|piece| bytes.append(piece));
    VerifiedIndex::verify(&root, SignedIndex { bytes, signature: signature.into(), etag: None }, None)
}

/// A bundle's entry in one of three layouts, or a value that is no entry.
fn entry(name: &str, layout: u8) -> String {
    let rest = format!(
        r#""kind":"bundle","version":"1.0.0","min_aromba":"0.2.0","description":"{{\"name\":\"{name}","members":["x"]"#
    );
    match layout {
        0 => format!(r#"{{"name":"{name}",{rest}}}"#),
        1 => format!(r#"{{"inner":{{"name":"decoy"}},{rest},"name":"{name}"}}"#),
        2 => format!("{{\n  \"name\": \"{name}\",\n  {rest}\n}}"),
        _ => "[42]".into(),
    }
}

proptest! {
    #![proptest_config(crate::cases(200))]

    #[test]
    fn every_entry_is_found_in_any_order_and_layout(
        skills in prop::collection::btree_map("[a-c]{1,2}", prop_oneof![6 => Just(0), 1 => 1..4u8], 0..6)
            .prop_map(Vec::from_iter)
            .prop_shuffle(),
        between in "[ \n]{0,2}",
    ) {
        let bytes = index(&Vec::from_iter(skills.iter().map(|(name, layout)| entry(name, *layout))), &between);
        let index = verify(&bytes, &signature(&bytes), 0, 100).unwrap();
        let names = Vec::from_iter(skills.iter().filter(|(_, layout)| *layout < 3).map(|(name, _)| name.as_str()));
        prop_assert_eq!((index.skill_count(), &Vec::from_iter(index.names())), (skills.len(), &names));
        for name in names {
            let description = &index.get(name).unwrap().listing.manifest.description;
            prop_assert_eq!(description, &format!(r#"{{"name":"{name}"#));
        }
        prop_assert!(["decoy", "none"].iter().all(|name| index.find(name).unwrap().is_none()));
    }

    #[test]
    fn a_signature_counts_only_where_minisigns_own_verifier_takes_it(
        changed in prop::option::weighted(0.9, (any::<prop::sample::Index>(), "[A-Za-z0-9+/= \r\n]?")),
        held in 0..100usize,
        piece in 1..300usize,
    ) {
        let bytes = index(&[entry("a", 0)], "");
        let mut text = signature(&bytes);
        if let Some((at, new)) = changed {
            let at = at.index(text.len());
            text.replace_range(at..=at, &new);
        }
        let key = minisign_verify::PublicKey::from_base64(&Key::made_up(1).public()).unwrap();
        let theirs = minisign_verify::Signature::decode(&text).and_then(|signature| key.verify(&bytes, &signature, false));
        prop_assert_eq!(verify(&bytes, &text, held, piece).is_ok(), theirs.is_ok(), "{}", text);
    }
}

#[test]
fn a_signature_of_the_older_kind_is_refused() {
    let bytes = index(&[], "");
    let refusal = verify(&bytes, &signature(&bytes).replacen("\nRU", "\nRW", 1), 0, 100).err().unwrap();
    assert_eq!(refusal.code, "bad-signature");
}
