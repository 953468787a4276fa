"""Reading a page's forms as a browser would, so that one can be sent now, twice, or much later."""

from dataclasses import dataclass, field

from bs4 import BeautifulSoup


@dataclass(frozen=True)
class Form:
    page: str
    action: str
    fields: dict = field(repr=False)
    by_htmx: bool

    def send(self, client):
        headers = {"Referer": self.page} | ({"HX-Request": "true"} if self.by_htmx else {})
        return client.post(self.action, self.fields, headers=headers, follow=True)


def open_form(client, url, button, within="main", **typed):
    """What pressing the button with these words would send; None if the page has no such button."""
    reply = client.get(url, follow=True)
    page = reply.request["PATH_INFO"]
    part = BeautifulSoup(reply.text, "html.parser").select_one(within)
    pressable = part.select("button:not([disabled])") if part else []
    found = next((each for each in pressable if each.text.strip().startswith(button)), None)
    if found is None:
        return None

    form = found.find_parent("form")
    fields = values_in(form) if form else {}
    if found.get("name"):
        fields[found["name"]] = found.get("value", "")
    htmx_action = found.get("hx-post") or (form and form.get("hx-post"))
    action = htmx_action or found.get("formaction") or form.get("action") or page
    return Form(page, action, fields | typed, bool(htmx_action))


def values_in(part):
    values = {}
    for box in part.select("input[name]:not([type=file]), textarea[name], select[name]"):
        if box.name == "select":
            value = (box.select_one("option[selected]") or box.option)["value"]
        elif box.name == "textarea":
            value = box.text.removeprefix("\n")
        elif box.get("type") in ("checkbox", "radio"):
            if not box.has_attr("checked"):
                continue
            value = box.get("value", "on")
        else:
            value = box.get("value", "")
        values.setdefault(box["name"], []).append(value)
    return values
