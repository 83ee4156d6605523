"""Tests an implementation of Looma against a TLS 1.3 peer and the test vectors."""
