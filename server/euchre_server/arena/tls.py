"""Reads the certificate and key with which an arena speaks TLS."""

import ssl
from pathlib import Path
from typing import NoReturn

import grpc

from euchre_server.errors import UserError
from euchre_server.typed_files import decode


def read_tls(certificate: Path | None, key: Path | None) -> grpc.ServerCredentials | None:
    """None if neither is given. gRPC would only say that it cannot bind, so they are tried here."""
    if certificate is None and key is None:
        return None
    if certificate is None or key is None:
        raise UserError("TLS needs both --tls-cert and --tls-key.")
    chain, secret = _pem(certificate, "CERTIFICATE"), _pem(key, "PRIVATE KEY")

    def no_password() -> NoReturn:
        raise UserError(f"{key} needs a password. Remove it with `openssl pkey -in {key}`.")

    try:
        ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(certificate, key, no_password)
    except ssl.SSLError as error:
        if error.reason in ("KEY_VALUES_MISMATCH", "NO_CERTIFICATE_ASSIGNED"):
            raise UserError(f"{key} is not the key of the certificate {certificate}.") from None
        raise UserError(f"{certificate} or {key} is damaged, or is not plain ASCII PEM.") from None
    return grpc.ssl_server_credentials([(secret, chain)])


def _pem(path: Path, kind: str) -> bytes:
    text = decode(path.read_bytes())
    if f"{kind}-----" not in text:
        raise UserError(f"{path} has no {kind.lower()} in PEM form (-----BEGIN {kind}-----).")
    return text.encode()
