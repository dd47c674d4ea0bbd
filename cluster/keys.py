"""A key for one run, without which any user of these machines could run code through Dask."""

from datetime import UTC, datetime, timedelta

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from distributed import Security

# Before now as well: Dask's own certificates start now, and a node with a slow clock refuses them.
_VALIDITY = timedelta(days=365)


def new_certificate_and_key() -> tuple[str, str]:
    """Self-signed, as PEM text."""
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "spreadlab")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=now - _VALIDITY,
        not_valid_after=now + _VALIDITY,
    ).add_extension(x509.SubjectAlternativeName([x509.DNSName("spreadlab")]), critical=False)
    pem, plain = serialization.Encoding.PEM, serialization.NoEncryption()
    return (
        certificate.sign(key, hashes.SHA256()).public_bytes(pem).decode(),
        key.private_bytes(pem, serialization.PrivateFormat.PKCS8, plain).decode(),
    )


def security_from(certificate: str, key: str) -> Security:
    """Admits only holders of the same key. Each argument is PEM text, or the path of its file."""
    of_roles = {
        f"tls_{role}_{part}": value
        for role in ("client", "scheduler", "worker")
        for part, value in (("cert", certificate), ("key", key))
    }
    return Security(require_encryption=True, tls_ca_file=certificate, **of_roles)
