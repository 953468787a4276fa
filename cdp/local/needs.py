"""What a language model needs of this computer and of CDP, and whether they have it."""

import json
import os
import shutil
from contextlib import suppress
from pathlib import Path

from cdp.refusal import Refusal

GIGABYTE = 10**9
# Beside the weights: the libraries, and what the model has read.
WORKING_BYTES = 1.4 * GIGABYTE
# For the operating system and a browser.
SYSTEM_BYTES = 2 * GIGABYTE
# The database may be on the same disk.
SPARE_DISK_BYTES = GIGABYTE // 2
# A container's own limit, under cgroups 2 and 1.
MEMORY_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
# `network` runs their layers itself. Other kinds scale or attend in ways that it would silently leave out.
MODEL_TYPES = ("llama", "mistral", "qwen2", "qwen3", "smollm3")


def gigabytes(size: float) -> str:
    return f"{size / GIGABYTE:.1f} GB"


def memory_for(size_on_disk: int) -> float:
    """Weights come in 16 bits, and are held in 8."""
    return size_on_disk / 2 + WORKING_BYTES


def require_memory(size_on_disk: int) -> None:
    """Goes by all the memory, not by what is free just now, since the system can make room."""
    needed = memory_for(size_on_disk)
    needs = f"The model needs about {gigabytes(needed)} of memory"

    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    if installed < needed + SYSTEM_BYTES:
        raise Refusal(
            f"{needs}, and the system {gigabytes(SYSTEM_BYTES)}, but this computer has "
            f"{gigabytes(installed)}. Use a larger one, or name a smaller model in CDP_LOCAL_MODEL.",
            "little_memory",
        )
    if (limit := _container_limit()) < needed:
        raise Refusal(
            f"{needs}, but its container is allowed {gigabytes(limit)}. Raise that limit.", "little_memory"
        )


def require_disk(folder: Path, size: int) -> None:
    """Refuses unless the folder, which need not exist yet, has room for this much more."""
    existing = next(each for each in (folder, *folder.parents) if each.exists())
    free = shutil.disk_usage(existing).free
    if free < size + SPARE_DISK_BYTES:
        raise Refusal(
            f"The download needs {gigabytes(size + SPARE_DISK_BYTES)} free, but {existing} has "
            f"{gigabytes(free)}. Free some space, or set HF_HOME to a folder on another disk.",
            "little_disk",
        )


def require_supported(folder: Path) -> None:
    """Refuses a model whose numbers would come out wrong. A file that cannot be read fails on opening."""
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except (OSError, ValueError):
        return

    if config.get("model_type") not in MODEL_TYPES:
        why = f"its model_type is {config.get('model_type')}"
    elif config.get("sliding_window") and config.get("use_sliding_window", True):
        why = "it has a sliding window"
    elif config.get("quantization_config"):
        why = "its weights are quantised"
    else:
        return
    raise Refusal(
        f"CDP cannot run this model, because {why}. CDP_LOCAL_MODEL must name an unquantised chat model "
        f"with no sliding window, of one of these types: {', '.join(MODEL_TYPES)}.",
        "unsupported_model",
    )


def _container_limit() -> float:
    for file in MEMORY_LIMITS:
        # With no limit, the file is missing or says "max".
        with suppress(OSError, ValueError):
            return int(file.read_text())
    return float("inf")
