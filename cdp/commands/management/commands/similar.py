import sys
from typing import Any

from django.core.management.base import CommandParser

from cdp.accounts.models import USUAL_SIMILARITY
from cdp.commands.files import (
    FileCommand,
    add_sheet_options,
    load_sheet,
    run_to_end,
    scratch_workspace,
)
from cdp.refusal import Refusal
from datasets.importing.importer import import_responses
from datasets.sheets.errors import shortened
from datasets.similarity.checks import open_pairs, request_check


class Command(FileCommand):
    help = "List the near-duplicate responses in a sheet."

    def add_arguments(self, parser: CommandParser) -> None:
        add_sheet_options(parser)
        parser.add_argument(
            "--threshold",
            type=float,
            default=USUAL_SIMILARITY,
            help="lowest cosine similarity (default: %(default)s)",
        )

    def handle(self, *, threshold: float, as_json: bool, **options: Any) -> None:
        if not 0 < threshold <= 1:
            raise Refusal("The threshold is a number above 0 and at most 1.", "bad_option")
        # Likeness needs no item, so several items' responses may be compared, and criteria mean nothing.
        sheet = load_sheet(options | {"all_items": not options["item_id"]})
        rows = [row._replace(ticks=(), external_id="") for row in sheet]

        workspace = scratch_workspace()
        workspace.similarity_threshold = threshold
        workspace.save()
        item = workspace.items.create(title=options["sheet"].name)
        import_responses(item, rows, by=None)

        job = request_check(item)
        run_to_end(job)
        if job.cause:
            sys.exit(1)

        position = {
            pk: index for index, pk in enumerate(item.responses.order_by("pk").values_list("pk", flat=True))
        }
        pairs: list[dict[str, Any]] = [
            {"a": position[pair.first_id], "b": position[pair.second_id], "similarity": pair.similarity}
            | {"kind": pair.kind, "conflict": pair.is_conflict}
            for pair in open_pairs(item).select_related("first", "second")
        ]
        if as_json:
            self.print_json({"pairs": pairs})
            return

        for pair in pairs:
            conflict = ", and the labels conflict" if pair["conflict"] else ""
            self.stdout.write(f"{pair['similarity']:.2f} {pair['kind']}{conflict}")
            for row in (rows[pair["a"]], rows[pair["b"]]):
                self.stdout.write(f"  row {row.row}: {shortened(' '.join(row.content.parts), 100)}")
        self.stdout.write(f"Close pairs among {len(rows):,} responses: {len(pairs):,}.")
