//! TLS settings that trust only the given roots, as libpq's do.

use std::sync::Arc;

use anyhow::{Context, ensure};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::client::{WebPkiServerVerifier, verify_server_cert_signed_by_trust_anchor};
use rustls::crypto::{CryptoProvider, WebPkiSupportedAlgorithms};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{ClientConfig, DigitallySignedStruct, RootCertStore, SignatureScheme};

use super::choose_tls_provider;
use super::security::{Roots, Verification};

pub fn client_config(verification: &Verification) -> anyhow::Result<ClientConfig> {
    choose_tls_provider();
    let provider = CryptoProvider::get_default().expect("it has just been chosen");
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(match &verification.roots {
        Roots::System => rustls_native_certs::load_native_certs().certs,
        Roots::Given(file) => certificates(file).context("cannot read sslrootcert")?,
    });
    ensure!(!roots.is_empty(), "sslrootcert holds no certificate");
    let roots = Arc::new(roots);
    let builder = ClientConfig::builder_with_provider(provider.clone()).with_safe_default_protocol_versions()?;
    let builder = if verification.checks_name {
        builder.with_webpki_verifier(WebPkiServerVerifier::builder_with_provider(roots, provider.clone()).build()?)
    } else {
        let algorithms = provider.signature_verification_algorithms;
        builder.dangerous().with_custom_certificate_verifier(Arc::new(AnyName { roots, algorithms }))
    };
    let Some((certificate, key)) = &verification.identity else { return Ok(builder.with_no_client_auth()) };
    let chain = certificates(certificate).context("cannot read sslcert")?;
    let key = pem(key).and_then(|pem| Ok(PrivateKeyDer::from_pem_slice(&pem)?)).context("cannot read sslkey")?;
    Ok(builder.with_client_auth_cert(chain, key)?)
}

fn certificates(path_or_text: &str) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    Ok(CertificateDer::pem_slice_iter(&pem(path_or_text)?).collect::<Result<_, _>>()?)
}

fn pem(path_or_text: &str) -> anyhow::Result<Vec<u8>> {
    if path_or_text.contains("-----BEGIN") {
        return Ok(path_or_text.into());
    }
    std::fs::read(path_or_text).with_context(|| path_or_text.to_owned())
}

/// `verify-ca`: the chain must lead to one of the roots, whichever host it names.
#[derive(Debug)]
struct AnyName {
    roots: Arc<RootCertStore>,
    algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for AnyName {
    fn verify_server_cert(
        &self,
        end_entity: &CertificateDer,
        intermediates: &[CertificateDer],
        _name: &ServerName,
        _ocsp_response: &[u8],
        now: UnixTime,
    ) -> Result<ServerCertVerified, rustls::Error> {
        let certificate = ParsedCertificate::try_from(end_entity)?;
        verify_server_cert_signed_by_trust_anchor(&certificate, &self.roots, intermediates, now, self.algorithms.all)?;
        Ok(ServerCertVerified::assertion())
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, rustls::Error> {
        rustls::crypto::verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
