"""The errors that kgx raises on purpose. Each message is one sentence for the user."""


class KgxError(Exception):
    """Base of every error that the user can act on."""


class InputError(KgxError):
    """An input is missing, unreadable or not what it should be."""


class OutputError(KgxError):
    """The output cannot be written."""


class ModelError(KgxError):
    """A model cannot be loaded, or cannot run on the chosen device."""


class WorkerError(KgxError):
    """A worker process or a cluster cannot do its part."""

    @staticmethod
    def caused_by(error: BaseException) -> KgxError:
        cause = " ".join(f"{type(error).__name__}: {error}".split()).rstrip(".")
        return error if isinstance(error, KgxError) else WorkerError(f"A worker failed with {cause}.")


class MissingExtraError(KgxError):
    """A feature needs packages that a plain install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(feature, extra)

    def __str__(self) -> str:
        feature, extra = self.args
        return f'{feature} needs the {extra} extra: run pip install ".[{extra}]" in the kgx source folder.'


class SkippedTextWarning(UserWarning):
    """Part of the input was left out."""
