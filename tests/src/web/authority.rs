//! A certificate authority that a test makes up.

use std::sync::Arc;

use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::ServerConfig;
use rustls::pki_types::PrivateKeyDer;

pub struct Authority {
    issuer: CertifiedIssuer<'static, KeyPair>,
    /// What its servers' certificates say. At first they are for `localhost` and `127.0.0.1`, and valid for ages.
    pub leaf: CertificateParams,
}

impl Default for Authority {
    fn default() -> Self {
        let mut own = CertificateParams::default();
        own.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
        own.distinguished_name.push(DnType::CommonName, "A test's own CA");
        Self {
            issuer: CertifiedIssuer::self_signed(own, KeyPair::generate().unwrap()).unwrap(),
            leaf: CertificateParams::new(["localhost".into(), "127.0.0.1".into()]).unwrap(),
        }
    }
}

impl Authority {
    /// The certificate for clients to trust.
    pub fn pem(&self) -> String {
        self.issuer.pem()
    }

    pub(super) fn server(&self) -> Arc<ServerConfig> {
        let key = KeyPair::generate().unwrap();
        let chain = vec![self.leaf.signed_by(&key, &self.issuer).unwrap().der().clone()];
        let key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        #[expect(deprecated, reason = "the same provider as the product's")]
        let provider = rustls::crypto::ring::default_provider();
        let builder = ServerConfig::builder_with_provider(provider.into()).with_safe_default_protocol_versions();
        Arc::new(builder.unwrap().with_no_client_auth().with_single_cert(chain, key).unwrap())
    }
}
