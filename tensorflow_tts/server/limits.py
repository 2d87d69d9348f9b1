"""What a client of `serve` may ask for, and the error that refuses more."""

from http import HTTPStatus

from tensorflow_tts.core.errors import InputError

# OpenAI's limit.
MAX_CHARACTERS = 4096
# Home Assistant passes on a language model's whole answer, and cannot split it.
MAX_WYOMING_CHARACTERS = 20_000
# JSON may take 12 bytes for one character.
MAX_MESSAGE_BYTES = 256 * 1024
# Breaks, numbers and slow speech can make a short text last for hours.
MAX_AUDIO_SECONDS = 30 * 60
MAX_SAMPLE_RATE = 48_000
# Running and waiting ones together.
MAX_REQUESTS = 64
# For a client to send its text, or to take more audio. One that plays as it reads can be minutes
# behind, because the sockets' buffers hold that much.
CLIENT_SECONDS = 300
SHUTDOWN_SECONDS = 60


class RequestError(InputError):
    """A request to `serve` that is refused or has failed. Its message is for the client.

    Attributes:
        code: A name for programs to test.
        field: The field of the request that is at fault.
    """

    def __init__(
        self,
        message: str,
        code: str = "invalid_request",
        status: int = HTTPStatus.BAD_REQUEST,
        field: str | None = None,
    ) -> None:
        super().__init__(message)
        self.code, self.status, self.field = code, status, field


def too_large(what: str, limit: str, field: str | None = "input") -> RequestError:
    """Return the error for a request that is past a limit of size."""
    message = f"{what} is over the limit of {limit}. Split the text into several requests."
    return RequestError(message, "too_large", HTTPStatus.REQUEST_ENTITY_TOO_LARGE, field)


def too_slow() -> RequestError:
    """Return the error for a client that has kept the server waiting."""
    message = f"The client took more than {CLIENT_SECONDS} seconds to send its text or to read."
    return RequestError(message, "timeout", HTTPStatus.REQUEST_TIMEOUT)


def check_length(characters: int, limit: int) -> None:
    """Refuse a text of more than `limit` characters."""
    if characters > limit:
        raise too_large("The text", f"{limit:,} characters")


def check_duration(seconds: float) -> None:
    """Refuse speech that is too long."""
    if seconds > MAX_AUDIO_SECONDS:
        raise too_large("The speech", f"{MAX_AUDIO_SECONDS / 60:g} minutes")


def check_message_size(size: int) -> None:
    """Refuse the body of a request, or a part of a Wyoming event, by its number of bytes."""
    if size > MAX_MESSAGE_BYTES:
        raise too_large("The request", f"{MAX_MESSAGE_BYTES // 1024} KiB", None)
