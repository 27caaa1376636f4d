//! Sets TLS up from `sslmode` and `sslrootcert`.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustls::crypto::ring;
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;
use rustls::{ClientConfig, RootCertStore};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::settings::{Settings, SslMode};
use super::verifier::{Roots, Verifier};
use crate::store::StoreError;

/// The roots are read for each connection, so that a renewed file counts without a restart.
pub fn connector(settings: &Settings) -> Result<MakeRustlsConnect, StoreError> {
    #[expect(deprecated, reason = "the other provider takes minutes to build, and on Windows needs an assembler")]
    let provider = Arc::new(ring::default_provider());
    let verifier = Verifier {
        roots: roots(settings)?,
        checks_name: settings.ssl_mode == SslMode::VerifyFull,
        algorithms: provider.signature_verification_algorithms,
    };
    let mut config = ClientConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    config.alpn_protocols = vec![b"postgresql".into()];
    Ok(MakeRustlsConnect::new(config))
}

/// Where there are roots, the certificate is checked against them in any mode.
fn roots(settings: &Settings) -> Result<Option<Roots>, StoreError> {
    let file = match settings.ssl_root_cert.as_deref() {
        Some("system") => {
            let authorities = RootCertStore { roots: webpki_roots::TLS_SERVER_ROOTS.into() };
            return Ok(Some(Roots { authorities, certificates: Vec::new() }));
        }
        Some(file) => Some(file.into()),
        None => default_file().filter(|file| file.exists()),
    };
    match file {
        Some(file) => match read_roots(&file) {
            Ok(roots) => Ok(Some(roots)),
            Err(error) => Err(format!("the root certificates in {} cannot be read: {error}", file.display()).into()),
        },
        None if settings.ssl_mode >= SslMode::VerifyCa => {
            Err("this `sslmode` needs root certificates: give `sslrootcert` a file, or `system`".into())
        }
        None => Ok(None),
    }
}

fn default_file() -> Option<PathBuf> {
    if cfg!(windows) {
        Some(Path::new(&env::var_os("APPDATA")?).join("postgresql/root.crt"))
    } else {
        Some(env::home_dir()?.join(".postgresql/root.crt"))
    }
}

fn read_roots(file: &Path) -> Result<Roots, StoreError> {
    let certificates: Vec<_> = CertificateDer::pem_file_iter(file)?.collect::<Result<_, _>>()?;
    let mut authorities = RootCertStore::empty();
    authorities.add_parsable_certificates(certificates.iter().cloned());
    if authorities.is_empty() {
        return Err("it holds no certificate in PEM form".into());
    }
    Ok(Roots { authorities, certificates })
}
