from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST

from cdp.accounts.access import Request
from cdp.pages.history import history_of, list_responses
from cdp.refusal import Refusal
from cdp.ui.paging import page_of
from criteria.versions import current_version
from datasets.sealing import all_sealed
from items import comments
from items.access import get_item
from items.forms import CommentForm
from items.models import Comment
from items.shelving import creators_of, tags_in
from proctor.links import assignments_using


def home(request: Request) -> HttpResponse:
    membership = request.user.memberships.order_by("-role", "pk").first()
    if membership is None:
        return render(request, "pages/no_workspace.html")
    return redirect("workspace", membership.workspace_id)


def item_overview(request: Request, item_id: int) -> HttpResponse:
    """Shows the item. Posting adds a comment."""
    item = get_item(request, item_id)
    form = CommentForm(request.POST or None)
    if form.is_valid():
        try:
            comments.add_comment(item, form.cleaned_data["text"], key=form.key, by=request.user)
            messages.success(request, "Your comment is posted.")
            return redirect(item)
        except Refusal as refusal:
            form.add_error("text", str(refusal))

    context = {
        "item": item,
        "version": current_version(item),
        "sealed_rows": all_sealed(item).count(),
        "creators": list(creators_of(item.workspace)),
        "tags": tags_in(item.workspace),
        "assignments": assignments_using(item),
        "form": form,
        "page": page_of(request, item.comments.exclude(text="").select_related("author"), 20),
    }
    return render(request, "pages/item.html", context)


@require_POST
def remove_comment(request: Request, comment_id: int) -> HttpResponse:
    comment = get_object_or_404(Comment, pk=comment_id)
    comment.item = get_item(request, comment.item_id)
    if comments.remove_comment(comment, by=request.user):
        messages.success(request, "The comment is removed.")
    else:
        messages.info(request, "That comment was already removed.")
    return redirect(comment.item)


def item_history(request: Request, item_id: int) -> HttpResponse:
    item = get_item(request, item_id)
    page = page_of(request, history_of(item), 30)
    list_responses(request, item, page)
    return render(request, "pages/history.html", {"item": item, "page": page})
