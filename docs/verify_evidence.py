"""Checks an audit's evidence by the steps in evidence.md, with Python and OpenSSL 3 alone.

Usage: python3 verify_evidence.py BUNDLE PUBLIC_KEY_IN_BASE64
"""

import json
import subprocess
import sys
from base64 import b64decode
from hashlib import sha256
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

ED25519_DER_PREFIX = bytes.fromhex("302a300506032b6570032100")


def require(condition: bool, fault: str) -> None:
    if not condition:
        sys.exit(f"not valid: {fault}")


def is_signed(message: bytes, signature: bytes, key: bytes) -> bool:
    with TemporaryDirectory() as folder:
        files = {"message": message, "signature": signature, "key": ED25519_DER_PREFIX + key}
        for name, content in files.items():
            Path(folder, name).write_bytes(content)
        command = "openssl pkeyutl -verify -rawin -in message -sigfile signature"
        words = [*command.split(), "-pubin", "-keyform", "DER", "-inkey", "key"]
        return subprocess.run(words, cwd=folder, capture_output=True, check=False).returncode == 0


def verify(bundle: ZipFile, key: bytes) -> str:
    signed = bundle.read("manifest.json")
    signature = b64decode(json.loads(bundle.read("signature.json"))["signature"])
    require(is_signed(signed, signature, key), "the signature")

    manifest = json.loads(signed)
    paths = [file["path"] for file in manifest["files"]]
    require(bundle.namelist() == [*paths, "manifest.json", "signature.json"], "the list of files")
    for file in manifest["files"]:
        require(sha256(bundle.read(file["path"])).hexdigest() == file["sha256"], file["path"])

    for page in manifest["pages"]:
        node = sha256(b"\x00" + bundle.read(page["observation"])).digest()
        require(node.hex() == page["page_hash"], page["observation"])
        for step in page["merkle_proof"]:
            sibling = bytes.fromhex(step["hash"])
            pair = sibling + node if step["side"] == "left" else node + sibling
            node = sha256(b"\x01" + pair).digest()
        require(node.hex() == manifest["root_hash"], f"the proof of {page['url']}")
    return f"valid: root {manifest['root_hash']}"


if __name__ == "__main__":
    print(verify(ZipFile(sys.argv[1]), b64decode(sys.argv[2])))
