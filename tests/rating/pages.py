"""What raters and creators do on a round's pages."""

from django.urls import reverse


def label(client, round_, card, name):
    return client.post(reverse("label_blind", args=[round_.pk]), {"card": card.pk, "label": name})


def disputes(client, round_, **query):
    return client.get(round_.get_absolute_url(), query).context["disputes"]


def settle(client, shown, name, **fields):
    """Sends the form of a dispute as it was shown, and returns the page that follows."""
    card = shown["card"]
    sent = {"card": card.pk, "seen": shown["seen"], "label": name, **fields}
    return client.post(reverse("settle_card", args=[card.round_id]), sent, follow=True)


def close(client, round_, warned_of=0):
    url = reverse("close_round", args=[round_.pk])
    headers = {"Referer": round_.get_absolute_url()}
    return client.post(url, {"warned_of": warned_of}, headers=headers, follow=True)
