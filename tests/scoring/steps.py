"""What a creator does on the way to approval, through the pages."""

from django.urls import reverse

from datasets import sealing
from datasets.content import Content
from datasets.models import Origin
from datasets.responses import add_responses
from items.models import Item
from scoring.signoff.standing import standing_of
from tests.factories import WORDING, do_jobs

SECRET = "zugzwang"


def add_sealed(item, start=100):
    labelled = [
        (Content("7", f"{text}, {SECRET} {number}"), label)
        for number in range(start, start + 30)
        for label, text in WORDING.items()
    ]
    responses = add_responses(item, labelled, origin=Origin.WRITTEN, by=None, sealed=True)
    do_jobs()
    return responses


def post(client, name, pk, **fields):
    page = client.post(reverse(name, args=[pk]), fields, follow=True)
    do_jobs()
    return page


def text_of(client, name, pk):
    return client.get(reverse(name, args=[pk]), follow=True).text


def standing(item):
    return standing_of(Item.objects.get(pk=item.pk))


def stage(item):
    return standing(item).stage


def seal(client, item, **counts):
    return post(client, "sealed_set", item.pk, sealed_seen=sealing.all_sealed(item).count(), **counts)


def confirm(client, item):
    return post(client, "confirm", standing(item).run.pk)


def approve(client, item, **fields):
    return post(client, "approval", item.pk, run=standing(item).run.pk, **fields)
