"""What a browser does by itself on a conversation's pages."""

import re


def post_on_load(client, page):
    """Sends the hidden forms that a page posts as it loads, and returns the page."""
    for url, inputs in re.findall(r'<form hidden\s+hx-post="(.+?)"(.+?)</form>', page.text, re.DOTALL):
        client.post(url, dict(re.findall(r'name="(\w+)" value="(.*?)"', inputs)))
    return page


def read(client, conversation):
    """Opens a conversation as its teacher."""
    return post_on_load(client, client.get(conversation.get_absolute_url()))
