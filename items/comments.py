"""What colleagues say to each other about an item."""

from django.db import transaction

from cdp.accounts.access import require_role
from cdp.accounts.models import Role, User
from cdp.refusal import Refusal
from items.editing import lock
from items.events import record
from items.models import MAX_COMMENT_CHARACTERS, Comment, Deed, Item


@transaction.atomic
def add_comment(item: Item, text: str, *, key: str, by: User) -> Comment:
    """Posts a comment. `key` names the sending, so one that is sent twice is posted once."""
    require_role(by, item.workspace_id)
    if not text.strip():
        raise Refusal("Write the comment first.", "empty")
    if len(text) > MAX_COMMENT_CHARACTERS:
        message = f"That has {len(text):,} characters, and a comment can have {MAX_COMMENT_CHARACTERS:,}."
        raise Refusal(message, "too_long")

    lock(item)
    return item.comments.get_or_create(author=by, key=key, defaults={"text": text})[0]


@transaction.atomic
def remove_comment(comment: Comment, *, by: User) -> bool:
    """Destroys one's own comment or, for an admin, anyone's. False if it was already removed."""
    require_role(by, comment.item.workspace_id, Role.CREATOR if comment.author == by else Role.ADMIN)

    # The empty row stays, so that sending its form again cannot bring it back.
    was_there = bool(Comment.objects.filter(pk=comment.pk).exclude(text="").update(text=""))
    if was_there:
        record(comment.item, Deed.COMMENT_REMOVED, by=by, name=comment.writer)
    return was_there
