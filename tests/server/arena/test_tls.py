import pytest
import trustme

from euchre_server.arena.tls import read_tls
from euchre_server.errors import UserError
from tests.harness import EUCHRE, ArenaProcess, Process


@pytest.fixture
def files(tmp_path):
    authority = trustme.CA()
    issued, other = authority.issue_cert("localhost"), authority.issue_cert("localhost")
    issued.cert_chain_pems[0].write_to_path(tmp_path / "cert")
    issued.private_key_pem.write_to_path(tmp_path / "key")
    other.private_key_pem.write_to_path(tmp_path / "other")
    (tmp_path / "damaged").write_bytes((tmp_path / "cert").read_bytes().replace(b"M", b"!"))
    return tmp_path


@pytest.mark.parametrize(
    ("certificate", "key", "words"),
    [
        ("cert", None, "needs both"),
        ("key", "cert", "has no certificate in PEM form"),
        ("cert", "cert", "has no private key in PEM form"),
        ("cert", "other", "is not the key of the certificate"),
        ("damaged", "key", "is damaged"),
    ],
)
def test_files_that_cannot_serve_are_refused_with_the_cause(files, certificate, key, words):
    with pytest.raises(UserError, match=words):
        read_tls(files / certificate, key and files / key)


def test_a_certificate_saved_by_notepad_is_accepted(files):
    saved = b"\xef\xbb\xbf" + (files / "cert").read_bytes().replace(b"\n", b"\r\n")
    (files / "cert").write_bytes(saved)
    assert read_tls(files / "cert", files / "key")


def test_only_a_client_that_trusts_the_certificate_gets_in(tmp_path, settled_data):
    with ArenaProcess(tmp_path, copy_of=settled_data, tls=True) as arena:

        def ladder(**variables):
            with Process([*EUCHRE, "ladder"], tmp_path, variables) as command:
                return command.wait(), command.out + command.err

        status, said = ladder(**arena.variables)
        assert status == 0 and "house:novice" in said
        status, said = ladder(EUCHRE_SERVER=arena.address)
        assert status == 1 and "set EUCHRE_CA" in said and said.count("\n") == 1
        status, said = ladder(EUCHRE_SERVER=f"localhost:{arena.port}")
        assert status == 1 and "grpcs://" in said
        assert "Traceback" not in arena.process.err
        assert all(line.startswith("{") for line in arena.process.err.splitlines())
