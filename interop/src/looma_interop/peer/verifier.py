"""The verifier, with its cache and marks: protocol.md#verification and #key-record."""

import time
from contextlib import suppress

from looma_interop.peer import wots
from looma_interop.peer.certificates import Owner, Trust
from looma_interop.peer.header import Header
from looma_interop.peer.merkle import Tree, root_from_path
from looma_interop.peer.record import KeyRecord
from looma_interop.peer.signature import PURPOSE_TLS, Signature
from looma_interop.peer.wire import BAD_OFFLINE_SIG, Alert, Refusal, require, split
from looma_interop.peer.wots import Hasher, Suite

MAX_LIFETIME = 24 * 60 * 60


class Verifier:
    def __init__(self, trust: Trust, quota: int | None) -> None:
        self._trust = trust
        self._quota = quota
        self._cache: dict[tuple[bytes, bytes], KeyRecord] = {}
        self._server_owners: set[bytes] = set()
        self._marks: dict[Header, set[int]] = {}
        self.refused_batches: set[bytes] = set()

    def cache(self, data: bytes) -> None:
        record = KeyRecord.decode(data)
        self.check_record(record, self._trust.validate(record.chain, None))
        with suppress(Refusal):
            self._server_owners.add(self._trust.validate(record.chain, "server").owner_id)
        self._cache[record.header.owner_id, record.header.batch_id] = record

    def check_record(self, record: KeyRecord, owner: Owner) -> None:
        header, alert = record.header, Alert.DECRYPT_ERROR
        require(header.owner_id == owner.owner_id, alert, "owner_id is not the certificate's")
        require(owner.signed(header.signed_content, record.sig_lt), alert, "sig_lt is wrong")
        require(time.time() < header.valid_to, BAD_OFFLINE_SIG, "the batch has expired")
        lifetime = header.valid_to - header.valid_from
        require(0 < lifetime <= MAX_LIFETIME, BAD_OFFLINE_SIG, f"the lifetime is {lifetime} s")
        root = Tree(Hasher(header.pk_seed), record.leaves).root
        require(root == header.root, alert, "the leaves do not rebuild the root")

    def cached_batches(self, *, of_server: bool) -> list[bytes]:
        return [
            batch_id
            for owner_id, batch_id in self._cache
            if not of_server or owner_id in self._server_owners
        ]

    def verify(self, suite: Suite, owner: Owner, message: bytes, data: bytes) -> None:
        """Steps 2 to 6. Step 1 is the handshake's."""
        signature = Signature.decode(suite, data)
        try:
            self._verify(suite, owner, message, signature)
        except Refusal as refusal:
            if refusal.alert == BAD_OFFLINE_SIG:
                self.refused_batches.add(signature.batch_id)
            raise

    def _verify(self, suite: Suite, owner: Owner, message: bytes, signature: Signature) -> None:
        if signature.owner_id != owner.owner_id:
            raise Refusal(Alert.DECRYPT_ERROR, "the signature's owner_id is not the certificate's")
        if signature.fallback:
            header = Header.decode(signature.fallback.header)
        elif record := self._cache.get((signature.owner_id, signature.batch_id)):
            header = record.header
        else:
            raise Refusal(BAD_OFFLINE_SIG, "the batch of this hit is not cached")
        self.check_binding(suite, signature, header)
        self.check_usable(header)
        self.check_key(suite, owner, message, signature, header)
        self.mark(header, signature.index)

    def check_binding(self, suite: Suite, signature: Signature, header: Header) -> None:
        alert = Alert.DECRYPT_ERROR
        require(header.owner_id == signature.owner_id, alert, "the batch is another owner's")
        require(header.batch_id == signature.batch_id, alert, "batch_id is not the header's")
        require(header.suite == suite.scheme, alert, "the batch is of another suite")
        require(signature.index < 1 << header.height, alert, "the index is outside the batch")

    def check_usable(self, header: Header) -> None:
        now, alert = time.time(), BAD_OFFLINE_SIG
        require(header.valid_from <= now < header.valid_to, alert, "the batch is not valid now")
        require(header.valid_to - header.valid_from <= MAX_LIFETIME, alert, "it lives too long")
        if self._quota is not None and header not in self._marks:
            marked = sum(h.owner_id == header.owner_id and now < h.valid_to for h in self._marks)
            require(marked < self._quota, alert, "the owner's quota of marked batches is used up")

    def check_key(
        self, suite: Suite, owner: Owner, message: bytes, signature: Signature, header: Header
    ) -> None:
        hasher, index, alert = Hasher(header.pk_seed), signature.index, Alert.DECRYPT_ERROR
        digest = signature.digest(suite, PURPOSE_TLS, message)
        leaf = wots.leaf_from_signature(suite, hasher, index, digest, signature.wots_sig)
        evidence = f"digest {digest.hex()} gives leaf {leaf.hex()} at index {index}"
        if fallback := signature.fallback:
            root = root_from_path(hasher, leaf, index, fallback.auth_path)
            require(root == header.root, alert, f"{evidence}, which does not lead to the root")
            require(owner.signed(header.signed_content, fallback.sig_lt), alert, "sig_lt is wrong")
        else:
            leaves = split(self._cache[header.owner_id, header.batch_id].leaves, suite.n)
            require(leaf == leaves[index], alert, f"{evidence}, which is not the cached leaf")

    def mark(self, header: Header, index: int) -> None:
        marks = self._marks.setdefault(header, set())
        require(index not in marks, Alert.DECRYPT_ERROR, f"key {index} was used before")
        marks.add(index)
