"""A store in an S3 bucket. It needs the `cluster` extra, and a service that honours conditional writes."""

import re
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from typing import Any, Self, TypeVar

import obstore.store
from obstore.exceptions import AlreadyExistsError, BaseError, GenericError, PreconditionError

from bookgist.errors import BadInput
from bookgist.store.base import Entry, Store, StoreError, get_each, is_key, parts_of

Result = TypeVar("Result")

_RETRY_SECONDS = 10.0
_READERS = 32
_UNSUPPORTED = ("NotImplemented", "501 Not Implemented")
# Each of these obstore settings is the variable of the same name, in capitals and after AWS_.
_SETTINGS = (
    "endpoint_url", "endpoint_url_s3", "region", "default_region",
    "virtual_hosted_style_request", "s3_express", "request_payer", "skip_signature", "unsigned_payload",
    "checksum_algorithm", "conditional_put", "disable_tagging", "disable_bulk_delete",
    "server_side_encryption", "sse_kms_key_id", "sse_bucket_key_enabled", "sse_customer_key_base64",
    "role_arn", "role_session_name", "web_identity_token_file", "metadata_endpoint", "imdsv1_fallback",
    "container_credentials_relative_uri", "container_credentials_full_uri",
    "container_authorization_token_file",
)  # fmt: skip


class S3Store:
    _failure: type[StoreError] = StoreError

    def __init__(self, url: str, bucket: obstore.store.S3Store) -> None:
        self.url, self.bucket = url, bucket

    @classmethod
    def at(cls, url: str, environ: Mapping[str, str]) -> Self:
        """Opens a bucket with the AWS_* variables of `environ`.

        For a setting that `environ` lacks, obstore itself falls back on the process's variables.
        """
        if not re.fullmatch(r"s3://[\w.-]+(/[^/?#%]+)*", url := url.strip().rstrip("/")):
            raise BadInput("BOOKGIST_STORE should look like s3://bucket/prefix.")
        allow_http = environ.get("AWS_ALLOW_HTTP", "").lower() in ("1", "true", "on", "yes", "y")
        if not allow_http and environ.get("AWS_ENDPOINT_URL", "").lower().startswith("http:"):
            raise BadInput("AWS_ENDPOINT_URL is not encrypted. Use https, or set AWS_ALLOW_HTTP=true.")
        try:
            bucket = obstore.store.S3Store.from_url(
                url,
                config=_config(environ),
                credential_provider=_keys(environ),
                # Given any of these options, obstore reads none of them from the environment.
                client_options={"read_timeout": "30s", "timeout": "1h", "allow_http": allow_http},
                retry_config={"max_retries": 0},  # its own retries would pass by `_before_write`
            )
        except (BaseError, ValueError) as error:
            raise BadInput(f"{url} or an AWS_* variable cannot be used ({_reason(error)}).") from None
        return cls(url, bucket)

    def get(self, key: str) -> bytes | None:
        def get() -> bytes | None:
            try:
                return bytes(self.bucket.get(key).bytes())
            except FileNotFoundError:
                return None

        return self._retry("read", key, get)

    def list(self, folder: str) -> Iterator[Entry]:
        def entries() -> Iterable[Entry]:
            return [
                Entry(found["path"], found["size"], found["last_modified"].timestamp())
                for page in self.bucket.list(folder or None, chunk_size=1000)
                for found in page
                if is_key(found["path"])
            ]

        return iter(self._retry("read", folder, entries))

    def put(self, key: str, data: bytes) -> None:
        self._write(key, lambda: self.bucket.put(key, data))

    def put_new(self, key: str, data: bytes) -> bool:
        # A write may succeed though its reply is lost. The random id lets the retry recognise its own object.
        writer = secrets.token_hex(16)

        def create() -> bool:
            try:
                self.bucket.put(key, data, mode="create", attributes={"writer": writer})
            except (AlreadyExistsError, PreconditionError):
                try:
                    found = self.bucket.get(key, options={"head": True}).attributes
                except FileNotFoundError:
                    raise GenericError("a rival write was still on its way") from None
                return any(name.lower() == "writer" and value == writer for name, value in found.items())
            return True

        return self._write(key, create)

    def delete(self, key: str) -> None:
        self._write(key, lambda: self.bucket.delete(key))

    def check_conditional_writes(self) -> None:
        """Raises unless the service honours If-None-Match and If-Match. Some accept them and write anyway."""
        key = f".probe-{secrets.token_hex(8)}"  # Listings leave out names that start with a dot.

        def is_written(mode: Any) -> bool:
            try:
                self.bucket.put(key, b"second", mode=mode)
            except (AlreadyExistsError, PreconditionError, NotImplementedError):
                return False
            except GenericError as error:
                if _reason(error) not in _UNSUPPORTED:
                    raise
                return False
            return True

        def honours() -> bool:
            self.bucket.delete(key)  # An earlier try may have left it.
            if not is_written("create") or is_written("create"):
                return False
            version = {"e_tag": self.bucket.put(key, b"first")["e_tag"]}
            return is_written(version) and not is_written(version)

        works = self._retry("write to", "", honours)
        self._retry("write to", "", lambda: self.bucket.delete(key))
        if not works:
            raise StoreError(
                f"The store {self.url} does not honour conditional writes (If-None-Match and If-Match), so "
                "one machine could overwrite another's answers and decisions. Use an S3 service that does."
            )

    def _before_write(self, key: str) -> None:
        """Raises to forbid a write. Called before every try."""

    def _keeps_trying(self, key: str, seconds: float, reason: str, passing: bool) -> bool:
        return passing and seconds < _RETRY_SECONDS

    def _write(self, key: str, operation: Callable[[], Result]) -> Result:
        def permitted() -> Result:
            self._before_write(key)
            return operation()

        return self._retry("write to", key, permitted)

    def _retry(self, verb: str, key: str, operation: Callable[[], Result]) -> Result:
        parts_of(key)
        failing_since, pause = None, 0.05
        while True:
            try:
                return operation()
            except (BaseError, OSError) as error:
                failing_since = failing_since or time.monotonic()
                # A refusal and a missing bucket have types of their own.
                passing = isinstance(error, GenericError) and _reason(error) not in _UNSUPPORTED
                if not self._keeps_trying(key, time.monotonic() - failing_since, _reason(error), passing):
                    raise self._failure(f"Cannot {verb} the store {self.url} ({_reason(error)}).") from None
            time.sleep(pause := min(2.0, 2 * pause))


@get_each.register(S3Store)
def _get_in_parallel(store: Store, keys: Iterable[str]) -> Iterator[bytes | None]:
    waiting = iter(keys)
    with ThreadPoolExecutor(_READERS) as pool:
        while batch := list(islice(waiting, 16 * _READERS)):
            yield from pool.map(store.get, batch)


def _config(environ: Mapping[str, str]) -> Any:
    return {f"aws_{name}": value for name in _SETTINGS if (value := environ.get(f"AWS_{name.upper()}"))}


def _keys(environ: Mapping[str, str]) -> Callable[[], Any] | None:
    """Returns a provider of the given keys. As plain settings, they would get the process's session token."""
    key, secret = environ.get("AWS_ACCESS_KEY_ID"), environ.get("AWS_SECRET_ACCESS_KEY")
    if not key and not secret:
        return None
    if not key or not secret:
        raise BadInput("Set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither.")
    token = environ.get("AWS_SESSION_TOKEN") or None
    return lambda: {"access_key_id": key, "secret_access_key": secret, "token": token, "expires_at": None}


def _reason(error: Exception) -> str:
    """Returns a short reason. The service's whole reply is not shown, as it can repeat the credentials."""
    text = str(error)
    found = re.search(r"<Code>(\w+)</Code>", text) or re.search(r"status code: (\d+[\w ]*)", text)
    return found[1] if found else text.partition("\n")[0].rpartition(" - ")[2][:200]
