from django.urls import reverse


def test_an_action_sent_while_signed_out_returns_to_its_page_after_signing_in(client_of, item):
    action = reverse("restore_version", args=[item.pk, 1])
    page = f"http://testserver{reverse('version', args=[item.pk, 1])}"
    assert client_of(None).post(action, headers={"Referer": page}, follow=True).context["next"] == page
    elsewhere = client_of(None).post(action, headers={"Referer": "https://example.org/"}, follow=True)
    assert elsewhere.context["next"] == reverse("home")
