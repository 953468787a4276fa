"""The item that a command works on: an item file, or a bundle that CDP exported."""

import re
from pathlib import Path

from django.core.management.base import CommandParser

from cdp.commands.files import read_bytes, scratch_workspace
from cdp.refusal import Refusal
from cdp.text.decoding import decode
from cdp.transfer.bundle_format import Bundle
from cdp.transfer.bundle_import import import_bundle, read_bundle
from cdp.transfer.item_files import MAX_ITEM_FILE_BYTES, create_item, read_item_file
from datasets.sheets.table import MAX_UPLOAD_BYTES
from items.models import Item

_GZIP = b"\x1f\x8b"
_BUNDLE_MARK = re.compile(rb'"format"\s*:\s*"cdp-item"')


def add_item_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "item", type=Path, help="a JSON file with problem, answer and criteria, or an exported bundle"
    )


def load_item(path: Path, *, with_responses: bool = False) -> Item:
    """Stores the item in a new scratch workspace. `with_responses` takes a bundle's working set too."""
    data = read_bytes(path, MAX_UPLOAD_BYTES + 1)
    try:
        if data.startswith(_GZIP) or _BUNDLE_MARK.search(data):
            return _from_bundle(read_bundle(data), with_responses)
        return _from_item_file(data, with_responses)
    except Refusal as error:
        raise Refusal(f"{path}: {error}", error.code) from None


def _from_item_file(data: bytes, with_responses: bool) -> Item:
    if len(data) > MAX_ITEM_FILE_BYTES:
        raise Refusal(f"The file is larger than {MAX_ITEM_FILE_BYTES // 2**20} MB.", "too_large")
    described = read_item_file(decode(data))
    if with_responses:
        raise Refusal("An item file holds no responses. Give a sheet of them too.", "no_responses")
    return create_item(scratch_workspace(), described, by=None)


def _from_bundle(bundle: Bundle, with_responses: bool) -> Item:
    if not bundle.versions:
        raise Refusal("The item has no criteria. Write them, and export it again.", "no_criteria")

    # As in a run on its page, drafts that nobody has labelled and removed responses are left out.
    responses = [each for each in bundle.responses if with_responses and each.label and not each.archived_at]
    if with_responses and not responses:
        raise Refusal("The bundle has no labelled responses. Give a sheet of them too.", "no_responses")
    wanted = bundle.model_copy(update={"responses": responses, "runs": []})
    return import_bundle(scratch_workspace(), wanted, by=None)
