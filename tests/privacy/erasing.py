"""Erasing as an admin does it: open the list, then send it back."""

import re

from django.apps import apps
from django.urls import reverse


def open_list(client, name, pk):
    """The address of the Erase page, and what its form would send untouched."""
    url = reverse(name, args=[pk])
    page = client.get(url).text
    return url, {
        "listed": re.findall(r'name="listed" value="(\w+)"', page),
        "copy": re.findall(r'name="copy" value="(\w+)" checked', page),
    }


def erase_as_listed(client, name, pk):
    return client.post(*open_list(client, name, pk), follow=True)


def everything_stored():
    return str([list(model._base_manager.values()) for model in apps.get_models()])
