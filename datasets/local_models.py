"""Opening the small models that run on this computer."""

import os
from collections.abc import Callable
from typing import TypeVar

from cdp.llm.types import ProviderError

T = TypeVar("T")


class ModelUnavailable(ProviderError):
    """The model is not on this computer and could not be fetched."""


def load_cached_first(model_name: str, load: Callable[..., T]) -> T:
    """Calls `load(model_name, local_files_only=...)`, which should do its own Hugging Face imports."""
    # Read on import. With telemetry on, the hub's client makes a request even for a cached model.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    # Read when torch starts. Threads that spin while they wait make drafting ten times slower on a busy CPU.
    os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
    import huggingface_hub.utils
    import transformers

    transformers.logging.disable_progress_bar()
    transformers.logging.set_verbosity_error()
    huggingface_hub.utils.logging.set_verbosity_error()
    try:
        try:
            # Otherwise every start asks the hub for a newer version, and stalls when offline.
            return load(model_name, local_files_only=True)
        except (OSError, ValueError):
            return load(model_name, local_files_only=False)
    except Exception as error:  # The hub, its HTTP client and the weight readers share no base class.
        raise ModelUnavailable(
            f"The text model “{model_name}” could not be downloaded or opened: "
            "check its name and the internet connection, then try again."
        ) from error
