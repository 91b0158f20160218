import _hashlib
import hashlib
import hmac

digest = _hashlib.new("SHA512-256", b"a")
twin = digest.copy()
twin.update(b"bc")
print(digest.name, digest.hexdigest(), twin.hexdigest(), _hashlib.openssl_shake_128(b"abc").hexdigest(5))
print(hmac.new(b"", b"text", hashlib.sha1).hexdigest(), hmac.digest(b"key", b"text", "md5").hex())
print(hashlib.pbkdf2_hmac("sha256", b"word", b"salt", 10, 8))
print(hashlib.scrypt(b"word", salt=b"s", n=4, r=1, p=1, dklen=8))
for name, data in ("absent", b""), ("md5", "text"):
    try:
        hashlib.new(name, data)
    except (ValueError, TypeError) as error:
        print(repr(error))
